//! The word at an offset of LLVM IR.

use ptxfix_ir::{Definitions, Pointed};
use ptxfix_syntax::Span;
use ptxfix_syntax::text::lossy;

use super::{Meaning, instruction};

pub(super) fn word_at(definitions: &Definitions, text: &[u8], at: usize) -> Option<(Span, Meaning)> {
    match definitions.at(text, at)? {
        Pointed::Name { token, definition } => Some((token, Meaning::Declared(definition))),
        Pointed::Asm(string) => opcode_in_asm(text, string, at),
    }
}

fn opcode_in_asm(text: &[u8], string: Span, at: usize) -> Option<(Span, Meaning)> {
    let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || b"._:".contains(byte);
    let mut start = at - text[string.start()..at].iter().rev().take_while(is_part).count();
    // The digits of an escape such as `\09` are no part of it.
    start += if text[start - 1] == b'\\' { 2 } else { 0 };
    let end = at + text[at..string.end()].iter().take_while(is_part).count();
    let word = (start <= at && at < end).then(|| Span::new(start, end))?;
    Some((word, Meaning::Rows(instruction::rows(&lossy(word.of(text)))?)))
}
