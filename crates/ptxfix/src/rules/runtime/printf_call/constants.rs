//! The string constants that calls of `printf` pass as formats, and their respelling for `vprintf`.

use std::collections::BTreeMap;

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Value, ValueKind, lex};
use rustc_hash::FxHashSet;

use super::{RULE, format, format_index};
use crate::analysis::SymbolId;
use crate::analysis::ir::{Module, Role};
use crate::fix::Fix;
use crate::rules::Rewrite;
use crate::target::names::FILLER;
use crate::text::quoted;

/// A call's format argument, where that is the start of a constant string.
pub(super) struct Constant {
    id: SymbolId,
    /// The whole argument, and the `@name` in it.
    argument: Span,
    mention: Span,
    /// Up to its first zero.
    pub text: Vec<u8>,
}

impl Constant {
    pub fn read(module: &Module<'_>, argument: &Value) -> Option<Self> {
        let mention = start_of_global(module.text, argument)?;
        let id = module.named_by(mention)?;
        Some(Self { id, argument: argument.span, mention, text: string(module, id)? })
    }
}

/// The `@name` of the global whose first byte a constant points to.
fn start_of_global(text: &[u8], value: &Value) -> Option<Span> {
    match &value.kind {
        ValueKind::Global => Some(value.span),
        ValueKind::Expression { opcode, operands, .. } => {
            let (base, indexes) = operands.split_first()?;
            let keeps_address = matches!(opcode.of(text), b"bitcast" | b"addrspacecast" | b"getelementptr")
                && indexes.iter().all(|index| index.value.span.of(text) == b"0");
            keeps_address.then(|| start_of_global(text, &base.value))?
        }
        _ => None,
    }
}

/// The contents of a `constant c"..."`, up to its first zero.
fn string(module: &Module<'_>, id: SymbolId) -> Option<Vec<u8>> {
    let declaration = module.symbols[id].declaration.as_ref()?;
    let value = declaration.value.filter(|value| value.of(module.text).starts_with(b"c\""))?;
    let bytes = lex::decode(module.text, value);
    let end = memchr::memchr(0, &bytes).filter(|_| declaration.keyword.of(module.text) == b"constant")?;
    Some(bytes[..end].to_vec())
}

/// Each call that has a constant format, with the format as `vprintf` spells it if it has a spelling.
fn calls(module: &Module<'_>) -> Vec<(Constant, Option<Vec<u8>>)> {
    let mut calls = Vec::new();
    for (symbol, index) in module.symbols.iter().filter_map(|symbol| Some((symbol, format_index(symbol)?))) {
        for reference in symbol.references.iter().filter(|found| found.role == Role::Callee) {
            let Some(call) = module.instruction_at(reference.statement) else { continue };
            let Some((format, arguments)) = call.operands.get(index..).and_then(<[_]>::split_first) else {
                continue;
            };
            let Some(constant) = Constant::read(module, &format.value) else { continue };
            let types = Vec::from_iter(arguments.iter().map(|argument| argument.of.clone()));
            let supported = format::supported(&constant.text, &types)
                .ok()
                .filter(|_| types.iter().all(format::is_passed));
            calls.push((constant, supported.map(|supported| supported.format)));
        }
    }
    calls
}

/// A conversion that `vprintf` lacks, in a string that a call may get as its format at run time.
pub(super) fn lacking_in_other_strings(module: &Module<'_>) -> Option<String> {
    let formats = FxHashSet::from_iter(calls(module).into_iter().map(|(constant, _)| constant.mention));
    module.symbols.iter().enumerate().find_map(|(id, symbol)| {
        symbol.uses().find(|found| !formats.contains(&found.span))?;
        let conversion = quoted(format::first_lacking(&string(module, id)?)?);
        Some(format!("its format may be {}, and `vprintf` has no {conversion}", quoted(symbol.shown())))
    })
}

/// Gives each format the spelling that `vprintf` reads. C reads that alike, so it is right wherever the call goes.
pub(super) fn respell(pass: &mut Rewrite<'_, '_>) {
    let module = pass.module;
    let mut by_string: BTreeMap<SymbolId, Vec<(Constant, Vec<u8>)>> = BTreeMap::new();
    for (constant, respelled) in calls(module) {
        if let Some(respelled) = respelled.filter(|respelled| *respelled != constant.text) {
            by_string.entry(constant.id).or_default().push((constant, respelled));
        }
    }
    if by_string.is_empty() || !pass.is_whole() {
        return;
    }
    let mut namer = module.namer();
    for (id, calls) in by_string {
        let symbol = &module.symbols[id];
        let Some(global) = symbol.declaration.as_ref().and_then(|found| module.global(found)) else {
            continue;
        };
        let Some(value) = &global.value else { continue };
        let (mut fix, mut copies) = (Fix::default(), Vec::new());
        // A string that has other uses stays as it is, and the calls get copies.
        let is_private = symbol.is_local() && symbol.references.len() == calls.len();
        let in_place = is_private.then(|| &calls[0].1);
        in_place
            .into_iter()
            .for_each(|text| fix.replace(global.type_span.to(value.span), typed_string(text)));
        for (constant, text) in &calls {
            resize(module.text, constant.argument, text.len() + 1, &mut fix);
            if in_place != Some(text) {
                let name = namer.pick(&format!("ptxfix{FILLER}format"), None);
                let space = match global.address_space {
                    0 => String::new(),
                    space => format!("addrspace({space}) "),
                };
                copies.push(format!("@{name} = private {space}constant {}", typed_string(text)));
                fix.replace(constant.mention, format!("@{name}"));
            }
        }
        let (constant, text) = &calls[0];
        let message = format!("`vprintf` does not read the format {} as C does", quoted(&constant.text));
        let finding =
            RULE.finding(pass.cx.severity_of_extern(), constant.mention, message).about(symbol.shown());
        if pass.out.add(finding.repair(format!("now {}", quoted(text)), fix)) && !copies.is_empty() {
            pass.redirects.append(copies);
        }
    }
}

/// Corrects the length in each `[8 x i8]` of a constant expression.
fn resize(text: &[u8], expression: Span, length: usize, fix: &mut Fix) {
    let tokens = Vec::from_iter(lex::tokens(text, expression).map(|token| token.span));
    for pair in tokens.windows(2).filter(|pair| pair[1].of(text) == b"x") {
        fix.replace(pair[0], length.to_string());
    }
}

/// Such as `[3 x i8] c"a\0A\00"`.
fn typed_string(text: &[u8]) -> String {
    let spelled = |&byte: &u8| match byte {
        b' '..=b'~' if !b"\"\\".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    format!("[{} x i8] c\"{}\\00\"", text.len() + 1, String::from_iter(text.iter().map(spelled)))
}
