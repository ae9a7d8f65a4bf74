use ptxfix_syntax::ir::Value;

use crate::analysis::ir::{Module, Role, Symbol};
use crate::rules::prelude::*;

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

fn check(pass: &mut Rewrite) {
    let module = pass.module;
    for name in ["llvm.load.relative.i32", "llvm.load.relative.i64"] {
        let Some(id) = module.find(name.as_bytes()).filter(|_| module.has_opaque_pointers) else { continue };
        let wrapper = module.symbols[id].call_types().next().and_then(|call| reader(&call.parameters));
        let Some(route) = wrapper.map(|wrapper| pass.redirects.through("ptxfix_load_address", None, wrapper))
        else {
            continue;
        };
        let mut reads = Vec::from_iter(module.symbols[id].uses().filter_map(|mention| {
            let call = module.call_to(mention)?;
            Some((module.symbol_of(&call.instruction()?.operands.first()?.value)?, mention.span))
        }));
        reads.sort_by_cached_key(|&read| read);
        for reads in reads.chunk_by(|one, next| one.0 == next.0) {
            let (symbol, places) =
                (&module.symbols[reads[0].0], Vec::from_iter(reads.iter().map(|&(_, at)| at)));
            let is_only_read =
                symbol.references.iter().filter(|found| found.role == Role::Operand).count() == places.len();
            let Some(mut fix) = with_addresses(module, symbol).filter(|_| symbol.is_local() && is_only_read)
            else {
                continue;
            };
            places.iter().for_each(|&place| fix.replace(place, format!("@{}", route.callee)));
            let shown = quoted(symbol.shown());
            let message = format!("{shown} holds distances between addresses, which PTX cannot compute");
            let fix = fix.take_route(route.clone(), Some(id), &places);
            let finding = RULE.error(symbol.span(), message).about(symbol.shown());
            pass.out.add(finding.repair("now holds the addresses", fix));
        }
    }
}

/// An entry is twice as large as it was, so it lies twice as far in.
fn reader(parameters: &[Type]) -> Option<Code> {
    let (mut builder, parameters) = Builder::new(Dialect::default(), parameters);
    let [table, offset] = &parameters[..] else { return None };
    let doubled = builder.binary("shl", offset, 1);
    let entry = builder.emit(table.ty.clone(), format!("getelementptr i8, {table}, {doubled}"));
    let address = builder.emit(table.ty.clone(), format!("load {}, {entry}, align 8", table.ty));
    Some(builder.finish(Some(address)))
}

/// The operands of a constant expression that has an opcode.
fn operands_of(opcode: Opcode, value: &Value) -> Option<&[Operand]> {
    Some(&value.expression().filter(|expression| expression.opcode == opcode)?.operands)
}

/// The address with its type, in an entry that is `trunc (sub (ptrtoint ADDRESS, ptrtoint TABLE))`.
fn address_in(module: &Module, table: &Symbol, entry: &Operand) -> Option<Span> {
    let [address, base] =
        operands_of(Opcode::Sub, &operands_of(Opcode::Trunc, &entry.value)?.first()?.value)?
    else {
        return None;
    };
    let [address, base] =
        [address, base].map(|operand| operands_of(Opcode::PtrToInt, &operand.value)?.first());
    let is_from_table =
        module.symbols[module.symbol_of(&base?.value)?].name == table.name && entry.ty == Type::int(32);
    is_from_table.then_some(address?.type_span.to(address?.value.span))
}

/// Rewrites a table whose every entry is the distance from the table to an address.
fn with_addresses(module: &Module, table: &Symbol) -> Option<Fix> {
    let declaration = table.declaration.as_ref()?;
    let (global, value, mut addresses) = (declaration.global()?, declaration.value()?, Vec::new());
    value.elements(module.text, &mut |entry| addresses.push(address_in(module, table, &entry)));
    let addresses: Vec<Span> = addresses.into_iter().collect::<Option<_>>()?;
    let count = table.references.iter().filter(|mention| mention.role == Role::Initializer).count();
    if addresses.len() != count || count == 0 || global.ty != Type::Array(count as u64, Type::int(32).into())
    {
        return None;
    }
    let entries = addresses.iter().enumerate().flat_map(|(index, &address)| {
        [Piece::literal(if index == 0 { "[" } else { ", " }), Piece::Source(address)]
    });
    // What follows the initializer is at most an alignment, which is too small now.
    let pieces = entries.chain([Piece::literal("], align 8")]);
    let mut fix = Fix::rewriting(value.span.to(declaration.statement.span), pieces);
    fix.replace(global.type_span, format!("[{count} x ptr]"));
    Some(fix)
}
