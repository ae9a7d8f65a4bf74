//! The asm strings as llc would print them, with the place in the IR that each byte comes from.

use std::rc::Rc;

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::lex;

use super::constraints;
use crate::analysis::ptx::Named;
use crate::analysis::{SymbolId, ir};
use crate::toolchain::Toolchain;

/// Starts what stands in for `$0`. Alone, that reads as a number. Glued to a name, it is part of it.
const OPERAND: &str = "0x0FEEDFACE";
/// Starts what stands in for `${:uid}`, which llc makes a number of its own in each asm.
const UID: &str = "0x0CAFEF00D";
/// A stand-in ends with the number of its string, and then that of its operand.
const COPY_DIGITS: usize = 8;
const OPERAND_DIGITS: usize = 3;

#[derive(Default)]
pub(crate) struct AsmText {
    pub bytes: Vec<u8>,
    pub origins: Rc<Origins>,
    /// All of `module asm`.
    pub module_level: Span,
    /// One for each of the module's inline asms.
    pub strings: Vec<Span>,
    /// Where a `$` stands that llc would take for a broken operand.
    pub lone_dollars: Vec<usize>,
    /// Where each `$0` stands, and what llc will put there.
    pub operands: Vec<(Span, Named)>,
    /// Each `$0` that has no constraint, with the number of those that its asm has.
    pub unmatched_operands: Vec<(Span, usize)>,
    /// The IR's symbols that asm can name, in the order of their ids in the PTX module.
    pub around: Vec<(SymbolId, Vec<u8>)>,
}

#[derive(Default)]
pub(crate) struct Origins {
    /// What spells each byte in the IR.
    spans: Vec<Span>,
    /// Where `module asm` ends. llc copies that as it is, so `$` is plain there.
    module_level_end: usize,
}

impl Origins {
    /// A span of the asm's text in the IR.
    pub fn locate(&self, span: Span) -> Span {
        let start = self.spans.get(span.start()).or(self.spans.last()).map_or(0, |first| first.start());
        Span::new(start, if span.is_empty() { start } else { self.spans[span.end() - 1].end() })
    }

    /// Spells text for the string that holds an offset.
    pub fn escape(&self, text: &[u8], at: usize) -> String {
        let text = String::from_utf8_lossy(text).replace('\\', "\\5C").replace('"', "\\22");
        if at < self.module_level_end { text } else { as_written(&text.replace('$', "$$")) }
    }
}

/// Puts the operands back for their stand-ins.
pub(crate) fn as_written(text: &str) -> String {
    let restore = |text: &str, mark: &str, spelled: fn(usize) -> String| {
        let mut parts = text.split(mark);
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |done, part| {
            let (digits, rest) = part.split_at_checked(COPY_DIGITS + OPERAND_DIGITS).unwrap_or_default();
            let index = digits.get(COPY_DIGITS..).and_then(|index| index.parse().ok());
            done + &spelled(index.unwrap_or_default()) + rest
        })
    };
    restore(&restore(text, UID, |_| "${:uid}".to_owned()), OPERAND, |index| format!("${index}"))
}

/// How many bytes of a text stand before its first operand.
pub(crate) fn before_operand(text: &[u8]) -> Option<usize> {
    memchr::memmem::find(text, OPERAND.as_bytes())
}

/// Whether llc fills in a part of a name.
pub(crate) fn is_filled_in(name: &[u8]) -> bool {
    [OPERAND, UID].iter().any(|mark| memchr::memmem::find(name, mark.as_bytes()).is_some())
}

impl AsmText {
    /// The end of each operand in a string.
    pub fn operand_ends(&self, string: Span) -> impl Iterator<Item = usize> {
        let starts = memchr::memmem::find_iter(string.of(&self.bytes), OPERAND);
        starts.map(move |start| string.start() + start + OPERAND.len() + COPY_DIGITS + OPERAND_DIGITS)
    }

    pub fn new(module: &ir::Module, llc: Toolchain) -> Self {
        let (mut this, mut origins) = (Self::default(), Vec::new());
        if module.module_asm.is_empty() && module.inline_asm.is_empty() {
            return this;
        }
        let end_string = |this: &mut Self, origins: &mut Vec<Span>, string: Span| {
            this.bytes.push(b'\n');
            origins.push(Span::at(string.end()));
        };
        for &string in &module.module_asm {
            let (bytes, spans) = unescaped(module.text, string);
            this.bytes.extend(bytes);
            origins.extend(spans);
            end_string(&mut this, &mut origins, string);
        }
        this.module_level = Span::new(0, this.bytes.len());
        for (asm, _) in &module.inline_asm {
            let start = this.bytes.len();
            this.expand(module.text, asm, llc, &mut origins);
            this.strings.push(Span::new(start, this.bytes.len()));
            end_string(&mut this, &mut origins, asm.text);
        }
        this.origins = Rc::new(Origins { spans: origins, module_level_end: this.module_level.end() });

        let symbols = module.symbols.iter().enumerate();
        let named = symbols.filter_map(|(id, symbol)| Some((id, symbol.printed()?.to_vec())));
        this.around = named.filter(|(_, name)| !name.is_empty() && !name.starts_with(b"llvm.")).collect();
        this.around.extend(module.names_from_llc().into_iter().map(|(id, name)| (id, name.into_bytes())));
        this
    }

    /// Appends an inline asm, with what llc would put for each `$`.
    fn expand(&mut self, text: &[u8], asm: &ptxfix_ir::InlineAsm, llc: Toolchain, origins: &mut Vec<Span>) {
        let (bytes, spans) = unescaped(text, asm.text);
        let (constraints, copy) = (constraints::of_operands(asm.constraints.of(text)), self.strings.len());
        let stand_in = |mark: &str, index: usize| {
            format!("{mark}{copy:0COPY_DIGITS$}{:0OPERAND_DIGITS$}", index.min(999))
        };
        let uid = stand_in(UID, 0);
        // Of the alternatives in `$(a$|b$)`, llc prints the first.
        let (mut alternative, mut index) = (None, 0);
        while index < bytes.len() {
            let rest = &bytes[index..];
            let number = operand_number(rest);
            let operand = number.map_or_else(String::new, |number| stand_in(OPERAND, number));
            let (printed, length): (&[u8], usize) = match rest {
                [b'$', b'$', ..] => (b"$", 2),
                [b'$', b'(', ..] => (b"", 2),
                [b'$', b'|', ..] => (if alternative.is_some() { b"" } else { b"|" }, 2),
                [b'$', b')', ..] => (if alternative.is_some() { b"" } else { b"}" }, 2),
                [b'$', b'{', ..] => {
                    let length = memchr::memchr(b'}', rest).map_or(2, |close| close + 1);
                    match &rest[..length] {
                        b"${:uid}" => (uid.as_bytes(), length),
                        b"${:private}" => (b"L", length),
                        b"${:comment}" => (b"//", length),
                        _ => (operand.as_bytes(), length),
                    }
                }
                [b'$', b'0'..=b'9', ..] => (
                    operand.as_bytes(),
                    1 + rest[1..].iter().take_while(|byte| byte.is_ascii_digit()).count(),
                ),
                _ => (&rest[..1], 1),
            };
            if alternative.is_none_or(|number| number == 0) {
                self.lone_dollars.extend((printed == b"$" && length == 1).then_some(self.bytes.len()));
                if let Some(number) = number.filter(|_| printed == operand.as_bytes()) {
                    let at = Span::new(self.bytes.len(), self.bytes.len() + printed.len());
                    // A modifier, as in `${0:n}`, changes what is printed.
                    let value = constraints::value(&constraints, number, &asm.arguments);
                    let named = constraints::operand(&constraints, number, value, llc)
                        .filter(|_| !rest[..length].contains(&b':'));
                    self.operands.push((at, named.unwrap_or(Named::Anything)));
                    self.unmatched_operands
                        .extend((number >= constraints.len()).then_some((at, constraints.len())));
                }
                self.bytes.extend_from_slice(printed);
                origins.resize(self.bytes.len(), spans[index].to(spans[index + length - 1]));
            }
            alternative = match rest {
                [b'$', b'(', ..] => Some(0),
                [b'$', b'|', ..] => alternative.map(|number| number + 1),
                [b'$', b')', ..] => None,
                _ => alternative,
            };
            index += length;
        }
    }
}

/// The 2 of a `$2` or a `${2:n}` at the start of a text.
fn operand_number(text: &[u8]) -> Option<usize> {
    let after_dollar = text.strip_prefix(b"$").filter(|rest| rest.first().is_some_and(u8::is_ascii_digit));
    let rest = text.strip_prefix(b"${").or(after_dollar)?;
    let digits = &rest[..rest.iter().take_while(|byte| byte.is_ascii_digit()).count()];
    Some(str::from_utf8(digits).ok()?.parse().unwrap_or(0))
}

/// A string's bytes, and what spells each.
fn unescaped(text: &[u8], string: Span) -> (Vec<u8>, Vec<Span>) {
    let mut at = string.start();
    let next = || {
        let (byte, length) = (at < string.end()).then(|| lex::unescape_at(&text[..string.end()], at))?;
        at += length;
        Some((byte, Span::new(at - length, at)))
    };
    std::iter::from_fn(next).unzip()
}
