//! Skims a function's body. Bodies are nearly all of a module, and only a few things in them
//! matter, so this jumps between the bytes that can start one and makes no tokens of the rest.

use wide::u8x16;

use super::lex;
use super::module::{Asm, Instruction};
use super::scan::Scanner;
use crate::math::Scalar;
use crate::span::{Span, line_end};

/// A global, a string, a comment, a brace, or the place before an opcode.
const LANDMARKS: [u8; 8] = *b"@\";/{}=\n";

#[inline]
fn next_landmark(text: &[u8], mut at: usize) -> Option<usize> {
    while let Some(chunk) = text[at..].first_chunk::<16>() {
        let chunk = u8x16::from_array(*chunk);
        let found = LANDMARKS
            .iter()
            .fold(u8x16::splat(0), |found, &byte| found | chunk.simd_eq(u8x16::splat(byte)))
            .to_bitmask();
        if found != 0 {
            return Some(at + found.trailing_zeros() as usize);
        }
        at += 16;
    }
    text[at..].iter().position(|byte| LANDMARKS.contains(byte)).map(|offset| at + offset)
}

/// Whether an instruction's first float type is wider than `double`.
fn is_wide(operands: &[u8]) -> bool {
    const LONGEST_FLAGS: usize = 96;
    let mut words =
        operands[..operands.len().min(LONGEST_FLAGS)].split(|byte| matches!(byte, b' ' | b'\t' | b'>'));
    words.find_map(Scalar::float_named).is_some_and(|scalar| scalar.bits() > 64)
}

impl Scanner<'_> {
    /// Reads from after the opening brace to after the closing one.
    pub(super) fn body(&mut self) {
        let text = self.module.text;
        let (mut at, mut depth) = (self.lexer.at, 1);
        self.maybe_opcode(at);
        while depth > 0 {
            let Some(found) = next_landmark(text, at) else { return self.lexer.at = text.len() };
            at = found + 1;
            match text[found] {
                b'@' => {
                    at = lex::name_end(text, found);
                    self.operand(Span::new(found, at));
                }
                b'"' => {
                    at = lex::string_end(text, found);
                    self.maybe_asm(Span::new(found, at));
                }
                b';' => at = line_end(text, found),
                b'/' if text.get(at) == Some(&b'*') => at = lex::block_comment_end(text, found),
                b'{' => depth += 1,
                b'}' => depth -= 1,
                // An excerpt may have lost the closing brace.
                b'\n'
                    if matches!(
                        text[at..],
                        [b'd', b'e', b'f', b'i', b'n', b'e', b' ', ..]
                            | [b'd', b'e', b'c', b'l', b'a', b'r', b'e', b' ', ..]
                    ) =>
                {
                    break;
                }
                _ => self.maybe_opcode(at),
            }
        }
        self.lexer.at = at;
    }

    /// Records the word at `at`, or after the spaces there, if it is an opcode that a rule looks at.
    #[inline]
    pub(super) fn maybe_opcode(&mut self, mut at: usize) {
        let text = self.module.text;
        while matches!(text.get(at), Some(b' ' | b'\t')) {
            at += 1;
        }
        // Most lines start with `%`, `store`, `br` or `ret`.
        let Some(b'a' | b'c' | b'f' | b'l' | b's' | b'u') = text.get(at) else { return };
        let end = lex::word_end(text, at);
        let is_wanted = match &text[at..end] {
            b"alloca" => {
                self.function
                    .into_iter()
                    .for_each(|index| self.module.functions[index as usize].has_alloca = true);
                true
            }
            b"load" | b"store" => text[end..].trim_ascii_start().starts_with(b"atomic"),
            b"frem" | b"fpext" | b"fence" | b"cmpxchg" | b"atomicrmw" | b"udiv" | b"sdiv" | b"urem"
            | b"srem" | b"uitofp" | b"sitofp" | b"fptoui" | b"fptosi" => true,
            b"fadd" | b"fsub" | b"fmul" | b"fdiv" | b"fcmp" | b"fptrunc" => is_wide(&text[end..]),
            _ => false,
        };
        if is_wanted && matches!(text.get(end), Some(b' ' | b'\t')) {
            self.module
                .instructions
                .push(Instruction { opcode: Span::new(at, end), function: self.function });
        }
    }

    /// Records a string if `asm` and its flags stand before it.
    pub(super) fn maybe_asm(&mut self, string: Span) {
        let mut before = self.module.text[..string.start()].trim_ascii_end();
        for flag in ["unwind", "inteldialect", "alignstack", "sideeffect"] {
            before = before.strip_suffix(flag.as_bytes()).map_or(before, <[u8]>::trim_ascii_end);
        }
        if before.strip_suffix(b"asm").is_some_and(|rest| {
            !rest.last().is_some_and(|&byte| lex::is_word_byte(byte) || matches!(byte, b'%' | b'@'))
        }) {
            let span = lex::inside(self.module.text, string);
            self.module.asms.push(Asm { span, is_module_level: false, function: self.function });
        }
    }
}
