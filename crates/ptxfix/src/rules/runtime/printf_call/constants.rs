//! The string constants that calls of `printf` pass as formats, and their respelling for `vprintf`.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Value, ValueKind, lex};
use rustc_hash::FxHashMap;

use super::origins::DataFlow;
use super::{RULE, format, format_index};
use crate::analysis::SymbolId;
use crate::analysis::ir::{Module, Reference, Role};
use crate::fix::Fix;
use crate::rules::Rewrite;
use crate::target::names::FILLER;
use crate::text::quoted;

/// The address of the start of a constant string.
pub(super) struct Constant {
    id: SymbolId,
    /// The expression or the instruction that spells the string's type, and the `@name` in it.
    whole: Span,
    mention: Span,
    /// Up to its first zero.
    pub text: Vec<u8>,
}

impl Constant {
    pub fn read(module: &Module<'_>, address: &Value, whole: Span) -> Option<Self> {
        let mention = start_of_global(module.text, address)?;
        let id = module.named_by(mention)?;
        Some(Self { id, whole, mention, text: string(module, id)? })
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

/// Each constant that is used only as a format, with its spelling for `vprintf` if all its calls agree on one.
fn formats(module: &Module<'_>) -> FxHashMap<Span, (Constant, Option<Vec<u8>>)> {
    let (mut formats, mut flow) = (FxHashMap::default(), DataFlow::default());
    for (symbol, index) in module.symbols.iter().filter_map(|symbol| Some((symbol, format_index(symbol)?))) {
        for reference in symbol.references.iter().filter(|found| found.role == Role::Callee) {
            let Some(call) = module.instruction_at(reference.statement) else { continue };
            let Some((format, arguments)) = call.operands.get(index..).and_then(<[_]>::split_first) else {
                continue;
            };
            let types = Vec::from_iter(arguments.iter().map(|argument| argument.of.clone()));
            let origins = flow.origins(module, reference, &format.value);
            for constant in origins.constants.into_iter().filter(|_| !origins.has_other_uses) {
                let supported = format::supported(&constant.text, &types)
                    .ok()
                    .filter(|_| types.iter().all(format::is_passed));
                let spelling = supported.map(|supported| supported.format);
                let (_, agreed) = formats.entry(constant.mention).or_insert((constant, spelling.clone()));
                agreed.take_if(|agreed| Some(&*agreed) != spelling.as_ref());
            }
        }
    }
    formats
}

/// Functions of the C library that neither keep nor copy the strings that they are given.
const ONLY_READING: [&[u8]; 11] = [
    b"puts",
    b"fputs",
    b"fwrite",
    b"perror",
    b"strlen",
    b"strcmp",
    b"strncmp",
    b"memcmp",
    b"bcmp",
    b"__assert_fail",
    b"__assertfail",
];

/// Whether a mention of a global is an argument of a call from which it cannot reach a format.
fn is_only_read(module: &Module<'_>, mention: &Reference) -> bool {
    let call = module.instruction_at(mention.statement).and_then(|instruction| instruction.call);
    let Some(callee) = call.and_then(|call| module.named_by(call.callee.span)).map(|id| &module.symbols[id])
    else {
        return false;
    };
    !callee.is_defined() && callee.text().is_some_and(|name| ONLY_READING.contains(&name))
}

/// A conversion that `vprintf` lacks, in a string that a call may get as its format at run time.
pub(super) fn lacking_in_other_strings(module: &Module<'_>) -> Option<String> {
    let (text, formats) = (module.text, formats(module));
    module.declarations().find_map(|(symbol, declaration)| {
        let strings = lex::tokens(text, declaration.value?).filter(|token| token.kind == lex::Kind::String);
        let contents = Vec::from_iter(strings.flat_map(|token| lex::decode(text, token.span).into_owned()));
        let conversion = quoted(format::first_lacking(&contents)?);
        symbol.uses().find(|found| !formats.contains_key(&found.span) && !is_only_read(module, found))?;
        Some(format!(
            "this format may come from {}, and `vprintf` has no {conversion}",
            quoted(symbol.shown())
        ))
    })
}

/// Gives each format the spelling that `vprintf` reads. C reads that alike, so it is right wherever the call goes.
pub(super) fn respell(pass: &mut Rewrite<'_, '_>) {
    let module = pass.module;
    let is_respelled = |(constant, text): (Constant, Option<Vec<u8>>)| {
        Some((text.filter(|text| *text != constant.text)?, constant))
    };
    let mut respelled = Vec::from_iter(formats(module).into_values().filter_map(is_respelled));
    if respelled.is_empty() || !pass.is_whole() {
        return;
    }
    respelled.sort_by_cached_key(|(_, constant)| (constant.id, constant.mention.start()));
    let mut namer = module.namer();
    for calls in respelled.chunk_by(|(_, one), (_, other)| one.id == other.id) {
        let id = calls[0].1.id;
        let symbol = &module.symbols[id];
        let Some(global) = symbol.declaration.as_ref().and_then(|found| module.global(found)) else {
            continue;
        };
        let Some(value) = &global.value else { continue };
        let (mut fix, mut copies) = (Fix::default(), Vec::new());
        // A string that has other uses stays as it is, and the calls get copies.
        let is_private = symbol.is_local() && symbol.references.len() == calls.len();
        let in_place = is_private.then(|| &calls[0].0);
        in_place
            .into_iter()
            .for_each(|text| fix.replace(global.type_span.to(value.span), typed_string(text)));
        for (text, constant) in calls {
            resize(module.text, constant.whole, text.len() + 1, &mut fix);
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
        let (text, constant) = &calls[0];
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
