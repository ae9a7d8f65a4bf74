//! The spaces that web pages and word processors put into code, and that neither tool reads.

use ptxfix_syntax::span::line_end;
use ptxfix_syntax::{Span, ir, ptx};

use super::reading::{Litter, Reading};
use crate::options::Language;

pub(super) const VERTICAL_TAB: u8 = 0x0B;

/// Each one outside strings and comments.
pub(super) fn find(reading: &Reading, language: Language) -> Vec<(Span, Litter)> {
    let (text, is_ir, mut at, mut found) = (&*reading.code, language == Language::LlvmIr, 0, Vec::new());
    while at < text.len() && !reading.is_plain {
        let (end, litter) = match text[at..] {
            [b'"', ..] if is_ir => (ir::lex::string_end(text, at).unwrap_or(text.len()), None),
            [b'"', ..] => (ptx::lex::string(text, at), None),
            [b';', ..] if is_ir => (line_end(text, at), None),
            [b'/', b'*' | b'/', ..] => (ptx::lex::comment(text, at).unwrap_or(text.len()), None),
            [VERTICAL_TAB, ..] => (at + 1, Some(Litter::FalseSpace)),
            [0xC2, 0xA0, ..] => (at + 2, Some(Litter::FalseSpace)),
            // The typographic spaces, the narrow no-break one and the ideographic one.
            [0xE2, 0x80, 0x80..=0x8A | 0xAF, ..] | [0xE3, 0x80, 0x80, ..] => {
                (at + 3, Some(Litter::FalseSpace))
            }
            // The zero-width space, and a byte order mark left by joining files.
            [0xE2, 0x80, 0x8B, ..] | [0xEF, 0xBB, 0xBF, ..] => (at + 3, Some(Litter::Invisible)),
            _ => (at + 1, None),
        };
        found.extend(litter.map(|litter| (Span::new(at, end), litter)));
        at = end;
    }
    found
}
