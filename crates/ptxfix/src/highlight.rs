//! Syntax colours for one line, from the parsers' own lexers.

use std::ops::Range;

use ptxfix_syntax::ir::keywords;
use ptxfix_syntax::ir::lex::{Kind, token};
use ptxfix_syntax::ptx::lex;

use crate::options::Language;

/// What a stretch of text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Class {
    Comment,
    Keyword,
    Type,
    Symbol,
    Register,
    Literal,
    Metadata,
}

/// The coloured stretches of a line, in order. A line is read on its own, so only the first of a block comment is one.
pub fn highlight(line: &[u8], language: Language) -> Vec<(Range<usize>, Class)> {
    match language {
        Language::LlvmIr => ir(line),
        Language::Ptx => ptx(line),
    }
}

fn ir(line: &[u8]) -> Vec<(Range<usize>, Class)> {
    let (mut found, mut at) = (Vec::new(), 0);
    loop {
        let next = token(line, at);
        let comment = line[at..next.span.start()].iter().position(|byte| matches!(byte, b';' | b'/'));
        found.extend(comment.map(|offset| (at + offset..next.span.start(), Class::Comment)));
        at = next.span.end();
        let class = match next.kind {
            Kind::End => return found,
            Kind::Mark(_) | Kind::Dots => continue,
            Kind::Global | Kind::Comdat => Class::Symbol,
            Kind::Local => Class::Register,
            Kind::Metadata | Kind::Hash | Kind::Summary => Class::Metadata,
            Kind::Unclosed if line[next.span.start()] == b'/' => Class::Comment,
            Kind::String | Kind::Number | Kind::Unclosed => Class::Literal,
            Kind::Word if keywords::starts_type(next.span.of(line)) && next.span.of(line) != b"target" => {
                Class::Type
            }
            Kind::Word | Kind::Label => Class::Keyword,
        };
        found.push((next.span.range(), class));
    }
}

fn ptx(line: &[u8]) -> Vec<(Range<usize>, Class)> {
    let (mut found, mut at, mut expects_opcode) = (Vec::new(), lex::blanks(line, 0), true);
    while let Some(&first) = line.get(at) {
        let word = lex::opcode(line, at + 1);
        let (end, class) = match (lex::comment(line, at), first) {
            (Some(end), _) => (end, Some(Class::Comment)),
            (_, b'"') => (lex::string(line, at), Some(Class::Literal)),
            (_, b'0'..=b'9') => (lex::number(line, at), Some(Class::Literal)),
            (_, b'%') => (word, Some(Class::Register)),
            (_, b'@') => (
                lex::identifier(
                    line,
                    at + line[at..].iter().take_while(|byte| b"@! ".contains(byte)).count(),
                ),
                Some(Class::Register),
            ),
            (_, b'.') => (
                word,
                Some(if lex::data_type(&line[at + 1..word]).is_some() {
                    Class::Type
                } else {
                    Class::Keyword
                }),
            ),
            _ if first.is_ascii_punctuation() && !matches!(first, b'_' | b'$') || !first.is_ascii() => {
                (at + 1, None)
            }
            _ => (
                word,
                Some(if expects_opcode && lex::byte(line, word) != b':' {
                    Class::Keyword
                } else {
                    Class::Symbol
                }),
            ),
        };
        expects_opcode = matches!(first, b';' | b':')
            || expects_opcode && (matches!(first, b'@' | b'{' | b'}') || class == Some(Class::Comment));
        found.extend(class.map(|class| (at..end, class)));
        at = lex::blanks(line, end);
    }
    found
}
