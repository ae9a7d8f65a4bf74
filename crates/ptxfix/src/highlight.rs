//! Syntax colours for one line, from the scanners' own lexers.

use std::ops::Range;

use crate::ir::lex::{Lexer, Token};
use crate::ir::types::starts_type;
use crate::options::Language;
use crate::ptx::lex;

/// What a stretch of text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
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
    let (mut found, mut lexer) = (Vec::new(), Lexer::new(line, 0));
    loop {
        let (before, is_type) = (lexer.at, starts_type(&lexer));
        let (token, span) = lexer.next();
        let skipped = before..if token == Token::End { line.len() } else { span.start() };
        let comment = line[skipped.clone()].iter().position(|byte| matches!(byte, b';' | b'/'));
        found.extend(comment.map(|offset| (before + offset..skipped.end, Class::Comment)));
        let class = match (token, span.of(line)) {
            (Token::End, _) => return found,
            (Token::Mark(_), _) => continue,
            (Token::Global | Token::Comdat, _) => Class::Symbol,
            (Token::Local, _) => Class::Register,
            (Token::Metadata, _) | (_, [b'#', ..]) => Class::Metadata,
            (Token::String, _) | (_, [b'0'..=b'9' | b'-', ..]) => Class::Literal,
            _ if is_type => Class::Type,
            _ => Class::Keyword,
        };
        found.push((span.range(), class));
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
