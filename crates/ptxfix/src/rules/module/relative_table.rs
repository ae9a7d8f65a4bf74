use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Scalar, Type};

use crate::analysis::ir::{Call, Module, Reference, Role, Symbol};
use crate::fix::calls::{Dialect, Wrapper, Writer};
use crate::fix::{Fix, Piece};
use crate::rules::{Check, Phase, Rewrite, Rule};
use crate::text::quoted;

pub(crate) const RULE: Rule = Rule {
    id: "relative-table",
    title: "A table of offsets from its own address",
    repairs: true,
    rejection: "Circular dependency found in global variable set",
    explanation: "For position-independent code, a host's optimizer turns a `switch` that picks a string into a table of \
        32-bit distances, which `llvm.load.relative` reads. A PTX initializer cannot subtract addresses.\n\n\
        The table gets the addresses themselves, and each read becomes a plain load.",
    example: ir_example!(
        r#"@no = private constant [3 x i8] c"no\00"
@answers = private constant [1 x i32] [i32 trunc (i64 sub (i64 ptrtoint (ptr @no to i64), i64 ptrtoint (ptr @answers to i64)) to i32)]

define ptx_kernel void @answer(ptr %out, i64 %offset) {
  %text = call ptr @llvm.load.relative.i64(ptr @answers, i64 %offset)
  store ptr %text, ptr %out
  ret void
}

declare ptr @llvm.load.relative.i64(ptr, i64)
"#
    ),
    options: "",
    messages: &[&["Circular dependency found in global variable set"]],
    checks: &[(Phase::Lowering, Check::Rewrite(check))],
};

fn check(pass: &mut Rewrite<'_, '_>) {
    let module = pass.module;
    for name in ["llvm.load.relative.i32", "llvm.load.relative.i64"] {
        let Some(id) = module.find(name.as_bytes()).filter(|_| module.has_opaque_pointers) else { continue };
        let reads = Vec::from_iter(
            module.symbols[id].uses().filter_map(|found| Some((found.span, Call::to(module, found)?))),
        );
        let Some((_, model)) = reads.first() else { continue };
        let Some(route) = reader(&model.signature.parameters)
            .map(|wrapper| pass.redirects.through("ptxfix_load_address", None, wrapper))
        else {
            continue;
        };
        let table_of = |call: &Call| module.named_by(*call.arguments.first()?);
        let mut tables = Vec::from_iter(reads.iter().filter_map(|(_, call)| table_of(call)));
        tables.sort_unstable();
        tables.dedup();
        for table in tables {
            let symbol = &module.symbols[table];
            let places = Vec::from_iter(
                reads.iter().filter(|(_, call)| table_of(call) == Some(table)).map(|&(at, _)| at),
            );
            let is_only_read =
                symbol.references.iter().filter(|found| found.role == Role::Operand).count() == places.len();
            let Some(mut fix) = with_addresses(module, symbol).filter(|_| symbol.is_local() && is_only_read)
            else {
                continue;
            };
            places.iter().for_each(|&place| fix.replace(place, format!("@{}", route.callee)));
            let message = format!(
                "{} holds distances between addresses, which PTX cannot compute",
                quoted(symbol.shown())
            );
            if pass.out.add(
                RULE.error(symbol.span(), message)
                    .about(symbol.shown())
                    .repair("now holds the addresses", fix),
            ) {
                pass.redirects.take(&route, Some(id), &places);
            }
        }
        pass.redirects.retire(id, None, pass.out);
    }
}

/// An entry is twice as large as it was, so it lies twice as far in.
fn reader(parameters: &[Type]) -> Option<Wrapper> {
    let (mut writer, parameters) = Writer::new(Dialect::default(), parameters);
    let [table, offset] = &parameters[..] else { return None };
    let doubled = writer.binary("shl", offset, 1);
    let entry = writer.emit(table.of.clone(), format!("getelementptr i8, {table}, {doubled}"));
    let address = writer.emit(table.of.clone(), format!("load {}, {entry}, align 8", table.of));
    Some(writer.finish(Some(address)))
}

/// Rewrites a table whose every entry is `trunc (sub (ptrtoint ADDRESS, ptrtoint TABLE))`.
fn with_addresses(module: &Module<'_>, table: &Symbol<'_>) -> Option<Fix> {
    let (text, declaration) = (module.text, table.declaration.as_ref()?);
    let global = module.global(declaration)?;
    let (Type::Array(length, element), value) = (&global.of, global.value.as_ref()?.span) else {
        return None;
    };
    let own = |found: &&Reference| found.role == Role::Initializer;
    let (opening, closing) =
        (&b"i32 trunc (i64 sub (i64 ptrtoint ("[..], &b" to i64), i64 ptrtoint (ptr "[..]);
    let starts =
        memchr::memmem::find_iter(value.of(text), opening).map(|at| value.start() + at + opening.len());
    let mut pieces = Vec::new();
    for (start, base) in starts.zip(table.references.iter().filter(own)) {
        let address = text
            .get(start..base.span.start())?
            .strip_suffix(closing)
            .filter(|_| value.contains(base.span))?;
        pieces.extend([
            Piece::literal(if pieces.is_empty() { "[" } else { ", " }),
            Piece::Source(Span::new(start, start + address.len())),
        ]);
    }
    let count = pieces.len() as u64 / 2;
    if **element != Type::scalar(Scalar::Int(32))
        || count != *length
        || table.references.iter().filter(own).count() as u64 != count
    {
        return None;
    }
    // What follows the initializer is at most an alignment, which is too small now.
    let rest = Span::new(value.end(), declaration.span.end());
    let mut fix = Fix::rewriting(value.to(rest), pieces.into_iter().chain([Piece::literal("], align 8")]));
    fix.replace(global.type_span, format!("[{length} x ptr]"));
    Some(fix)
}
