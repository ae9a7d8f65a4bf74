//! The word at an offset of LLVM IR. Each declaration starts a line or stands in a header, so a search finds it.

use memchr::memmem;
use ptxfix_syntax::Span;
use ptxfix_syntax::ir::lex;
use ptxfix_syntax::span::{line_end, line_start, lines};

use super::{Meaning, instruction};
use crate::text::lossy;

fn tokens(text: &[u8], line: Span) -> impl Iterator<Item = Span> {
    let next =
        move |from: usize| Some(lex::token(&text[..line.end()], from).span).filter(|token| !token.is_empty());
    std::iter::successors(next(line.start()), move |token| next(token.end()))
}

pub(super) fn word_at(text: &[u8], at: usize) -> Option<(Span, Meaning)> {
    let line = Span::new(line_start(text, at), line_end(text, at));
    let token = tokens(text, line).find(|token| token.range().contains(&at))?;
    match token.of(text) {
        [b'"', ..] if tokens(text, line).any(|word| word.of(text) == b"asm") => {
            opcode_in_asm(text, token, at)
        }
        name @ [b'%' | b'@' | b'!' | b'#', _, ..] => {
            let local = function_around(text, at)
                .filter(|_| name[0] == b'%')
                .and_then(|body| declaration(text, body, name));
            let found = local.or_else(|| {
                declaration(text, Span::new(0, text.len()), name)
                    .filter(|found| name[0] != b'%' || is_type(text, *found))
            })?;
            (found != token).then_some((token, Meaning::Declared(found)))
        }
        _ => None,
    }
}

fn is_type(text: &[u8], name: Span) -> bool {
    tokens(text, Span::new(name.end(), line_end(text, name.end())))
        .nth(1)
        .is_some_and(|word| word.of(text) == b"type")
}

fn function_around(text: &[u8], at: usize) -> Option<Span> {
    let start = memmem::rfind(&text[..at], b"\ndefine ")
        .map(|end| end + 1)
        .or(text.starts_with(b"define ").then_some(0))?;
    let end = memmem::find(&text[start..], b"\n}").map_or(text.len(), |length| start + length);
    (at < end).then(|| Span::new(start, end))
}

fn declaration(text: &[u8], within: Span, name: &[u8]) -> Option<Span> {
    let mut candidates = lines(text, within).filter(|line| memmem::find(line.of(text), &name[1..]).is_some());
    candidates.find_map(|line| {
        let words: Vec<Span> = tokens(text, line).collect();
        let spelled = |index: usize| words.get(index).map_or(&[][..], |word| word.of(text));
        let index = match spelled(0) {
            // A header declares its function and its parameters, and no type.
            b"define" | b"declare" => (1..words.len()).find(|&index| {
                let is_parameter = name[0] == b'%'
                    && matches!(spelled(index + 1), b"," | b")")
                    && !matches!(spelled(index - 1), b"(" | b",");
                spelled(index) == name && (is_parameter || name[0] == b'@' && spelled(index + 1) == b"(")
            }),
            b"attributes" => (spelled(1) == name).then_some(1),
            first if first == name => (spelled(1) == b"=").then_some(0),
            _ => (name[0] == b'%'
                && line.of(text).trim_ascii_start().starts_with(&[&name[1..], b":"].concat()))
            .then_some(0),
        };
        words.get(index?).copied()
    })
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
