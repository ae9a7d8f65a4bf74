//! The spaces that web pages and word processors put into code, and that neither tool reads.

use std::borrow::Cow;

use crate::options::Language;
use crate::span::{Span, line_end};
use crate::{ir, ptx};

const VERTICAL_TAB: u8 = 0x0B;
/// The zero-width space, and a byte order mark left by joining files.
const INVISIBLE: [&[u8; 3]; 2] = [b"\xE2\x80\x8B", b"\xEF\xBB\xBF"];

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
            rest if INVISIBLE.iter().any(|bytes| rest.starts_with(*bytes)) => (3, Some("")),
            _ => (1, None),
        };
        found.extend(replacement.map(|replacement| (Span::new(at, at + length), replacement)));
        at += length;
    }
    found
}

/// Web pages break long names with invisible characters. The scanners would read two words where the
/// output has one, so this moves those characters to the front of their word, in the input and in its
/// blanked copy alike.
pub(super) fn move_out_of_words(found: &mut [(Span, &str)], given: &mut Cow<'_, [u8]>, code: &mut [u8]) {
    let joins = |byte: &u8| !byte.is_ascii_whitespace() && !b"\"{}()[],;".contains(byte);
    let is_same_word = |text: &[u8], one: Span, next: Span| text[one.end()..next.start()].iter().all(joins);
    let mut rest = found;
    while let Some(&(first, replacement)) = rest.first() {
        let pairs = rest.windows(2).take_while(|pair| {
            pair.iter().all(|found| found.1.is_empty()) && is_same_word(code, pair[0].0, pair[1].0)
        });
        let (word, after) = rest.split_at_mut(1 + pairs.count());
        rest = after;
        if !replacement.is_empty() {
            continue;
        }
        let start = first.start() - code[..first.start()].iter().rev().take_while(|byte| joins(byte)).count();
        let end = word[word.len() - 1].0.end();
        let letters: Vec<u8> = code[start..end].iter().copied().filter(joins).collect();
        if letters.is_empty() || !code.get(end).is_some_and(joins) && word.len() == 1 {
            continue;
        }
        let middle = end - letters.len();
        for (at, (span, _)) in (start..middle).step_by(3).zip(word) {
            *span = Span::new(at, at + 3);
            given.to_mut()[span.range()].copy_from_slice(INVISIBLE[0]);
        }
        given.to_mut()[middle..end].copy_from_slice(&letters);
        code[start..middle].fill(b' ');
        code[middle..end].copy_from_slice(&letters);
    }
}
