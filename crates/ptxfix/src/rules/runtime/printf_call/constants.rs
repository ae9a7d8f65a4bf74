//! The string constants that calls of `printf` pass as formats, and their respelling for `vprintf`.

use ptxfix_syntax::ir::{Value, lex};

use super::origins::origins;
use super::{RULE, format, format_index};
use crate::analysis::ir::{Module, Reference, Role};
use crate::rules::prelude::*;
use crate::toolchain::names::FILLER;

/// The address of the start of a constant string.
pub(super) struct Constant {
    id: SymbolId,
    /// The types on the way to the address that spell the string's length.
    typed: Vec<Typed>,
    /// The `@name`.
    mention: Span,
    /// Up to its first zero.
    pub text: Vec<u8>,
}

/// A type, and where it stands.
pub(super) struct Typed {
    ty: Type,
    span: Span,
}

impl Typed {
    /// The types in a cast or a `getelementptr` that keeps the address of its first operand. `own` is the one that it
    /// converts to or indexes. Nothing for any other operation.
    pub fn in_step(
        module: &Module,
        opcode: Opcode,
        own: Option<(&Type, Span)>,
        operands: &[Operand],
    ) -> Option<Vec<Self>> {
        let (base, indexes) = operands.split_first()?;
        let keeps_address = matches!(opcode, Opcode::BitCast | Opcode::AddrSpaceCast | Opcode::GetElementPtr)
            && indexes.iter().all(|index| index.value.is_zero(module.text));
        keeps_address.then(|| {
            let types = own.into_iter().chain([(&base.ty, base.type_span)]);
            types.map(|(ty, span)| Self { ty: ty.clone(), span }).collect()
        })
    }
}

impl Constant {
    /// Reads an address that is the start of a `constant c"..."`. `typed` has the types on the way to it so far.
    pub fn read(module: &Module, address: &Value, mut typed: Vec<Typed>) -> Option<Self> {
        if let Some(step) = address.expression() {
            let own = step.ty.as_ref().map(|ty| (ty, step.type_span));
            typed.extend(Typed::in_step(module, step.opcode, own, &step.operands)?);
            return Self::read(module, &step.operands[0].value, typed);
        }
        let id = module.symbol_of(address)?;
        let declaration =
            module.symbols[id].declaration.as_ref().filter(|own| own.has_keyword("constant"))?;
        let ValueKind::String(string) = declaration.value()?.kind else { return None };
        let bytes = lex::decode(module.text, string);
        Some(Self { id, typed, mention: address.span, text: bytes[..memchr::memchr(0, &bytes)?].to_vec() })
    }
}

/// Each constant that is used only as a format, with its spelling for `vprintf` if all its calls agree on one.
fn formats(module: &Module) -> FxHashMap<Span, (Constant, Option<Vec<u8>>)> {
    let mut formats = FxHashMap::default();
    for (symbol, index) in module.symbols.iter().filter_map(|symbol| Some((symbol, format_index(symbol)?))) {
        for reference in symbol.references.iter().filter(|found| found.role == Role::Callee) {
            let Some(call) = module.user(reference) else { continue };
            let Some((format, arguments)) = call.operands.get(index..).and_then(<[_]>::split_first) else {
                continue;
            };
            let types = Vec::from_iter(arguments.iter().map(|argument| argument.ty.clone()));
            let origins = origins(module, call, format);
            for constant in origins.constants.into_iter().filter(|_| !origins.has_other_uses) {
                let supported = format::supported(&constant.text, &types).ok();
                let supported = supported.filter(|_| types.iter().all(format::is_passed));
                let spelling = supported.map(|supported| supported.format);
                let (_, agreed) = formats.entry(constant.mention).or_insert((constant, spelling.clone()));
                agreed.take_if(|agreed| Some(&*agreed) != spelling.as_ref());
            }
        }
    }
    formats
}

/// Functions of the C library that neither keep nor copy the strings that they are given.
const ONLY_READING: &str = "puts fputs fwrite perror strlen strcmp strncmp memcmp bcmp __assert_fail \
    __assertfail";

/// Whether a mention of a global is an argument of a call from which it cannot reach a format.
fn is_only_read(module: &Module, mention: &Reference) -> bool {
    let callee = module.user(mention).and_then(|call| module.callee(&call));
    callee.is_some_and(|callee| {
        !callee.is_defined() && callee.text().is_some_and(|name| lists(ONLY_READING, name))
    })
}

/// Appends the bytes of each string in a constant.
fn add_strings(module: &Module, constant: &Value, contents: &mut Vec<u8>) {
    if let ValueKind::String(string) = constant.kind {
        contents.extend_from_slice(&lex::decode(module.text, string));
    }
    constant.elements(module.text, &mut |element| add_strings(module, &element.value, contents));
}

/// A conversion that `vprintf` lacks, in a string that a call may get as its format at run time.
pub(super) fn lacking_in_other_strings(module: &Module) -> Option<String> {
    let formats = formats(module);
    module.declarations().find_map(|(symbol, declaration)| {
        let mut contents = Vec::new();
        add_strings(module, declaration.value()?, &mut contents);
        let conversion = quoted(format::first_lacking(&contents)?);
        symbol.uses().find(|found| !formats.contains_key(&found.span) && !is_only_read(module, found))?;
        Some(format!(
            "this format may come from {}, and `vprintf` has no {conversion}",
            quoted(symbol.shown())
        ))
    })
}

/// Gives each format the spelling that `vprintf` reads. C reads that alike, so it is right wherever the call goes.
pub(super) fn respell(pass: &mut Rewrite) {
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
        let Some(global) = symbol.declaration.as_ref().and_then(|declaration| declaration.global()) else {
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
            constant.typed.iter().for_each(|typed| {
                fix.replace(typed.span, resized(&typed.ty, text.len() as u64 + 1).to_string())
            });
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
        let fix = if copies.is_empty() { fix } else { fix.add_lines(copies) };
        pass.out.add(finding.repair(format!("now {}", quoted(text)), fix));
    }
}

/// Gives an array, or a pointer to one, another length.
fn resized(ty: &Type, length: u64) -> Type {
    match ty {
        Type::Array(_, element) => Type::Array(length, element.clone()),
        Type::Pointer { space, pointee: Some(pointee) } => {
            Type::Pointer { space: *space, pointee: Some(resized(pointee, length).into()) }
        }
        _ => ty.clone(),
    }
}

/// Such as `[3 x i8] c"a\0A\00"`.
fn typed_string(text: &[u8]) -> String {
    format!("[{} x i8] c{}", text.len() + 1, lex::quote(&[text, b"\0"].concat()))
}
