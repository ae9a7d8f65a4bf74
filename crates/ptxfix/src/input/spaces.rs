//! The spaces that web pages and word processors put into code, and that neither tool reads.

use crate::options::Language;
use crate::span::{Span, line_end};
use crate::{ir, ptx};

const VERTICAL_TAB: u8 = 0x0B;

/// Each one outside strings and comments, with its replacement.
pub(super) fn find(text: &[u8], language: Language) -> Vec<(Span, &'static str)> {
    let mut found = Vec::new();

    let mut at = 0;
    while at < text.len() {
        let past = |closer: &[u8], from: usize| {
            memchr::memmem::find(&text[from..], closer)
                .map_or(text.len(), |close| from + close + closer.len())
        };
        let (length, replacement) = match &text[at..] {
            [b'"', ..] if language == Language::LlvmIr => (ir::lex::string_end(text, at) - at, None),
            [b'"', ..] => (ptx::lex::string(text, at) - at, None),
            [b'/', b'*', ..] => (past(b"*/", at + 2) - at, None),
            [b';', ..] if language == Language::LlvmIr => (line_end(text, at) - at, None),
            [b'/', b'/', ..] => (line_end(text, at) - at, None),
            [VERTICAL_TAB, ..] => (1, Some(" ")),
            [0xC2, 0xA0, ..] => (2, Some(" ")),
            // The typographic spaces, the narrow no-break one and the ideographic one.
            [0xE2, 0x80, 0x80..=0x8A | 0xAF, ..] | [0xE3, 0x80, 0x80, ..] => (3, Some(" ")),
            // The zero-width space, and a byte order mark left by joining files.
            [0xE2, 0x80, 0x8B, ..] | [0xEF, 0xBB, 0xBF, ..] => (3, Some("")),
            _ => (1, None),
        };
        found.extend(replacement.map(|replacement| (Span::new(at, at + length), replacement)));
        at += length;
    }
    found
}
