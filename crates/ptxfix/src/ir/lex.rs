//! The tokens of LLVM IR.

use std::borrow::Cow;

use super::module::Name;
use crate::span::{Span, line_end};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Token {
    /// A keyword, a type, a number or `#0`.
    Word,
    Global,
    Local,
    Comdat,
    Metadata,
    String,
    Mark(u8),
    End,
}

static IS_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut index = 0;
    while index < 256 {
        table[index] =
            matches!(index as u8, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | b'.' | b'-');
        index += 1;
    }
    table
};

#[inline(always)]
pub(crate) fn is_word_byte(byte: u8) -> bool {
    IS_WORD[usize::from(byte)]
}

#[inline(always)]
pub(crate) fn word_end(text: &[u8], mut at: usize) -> usize {
    while at < text.len() && is_word_byte(text[at]) {
        at += 1;
    }
    at
}

/// Past the closing quote. A string may span lines, so one that is never closed ends with its first.
#[inline]
pub(crate) fn string_end(text: &[u8], quote: usize) -> usize {
    memchr::memchr(b'"', &text[quote + 1..]).map_or_else(|| line_end(text, quote), |close| quote + close + 2)
}

/// The end of the name that follows a sigil.
#[inline]
pub(crate) fn name_end(text: &[u8], sigil: usize) -> usize {
    if text.get(sigil + 1) == Some(&b'"') { string_end(text, sigil + 1) } else { word_end(text, sigil + 1) }
}

pub(crate) fn block_comment_end(text: &[u8], start: usize) -> usize {
    memchr::memmem::find(&text[start + 2..], b"*/")
        .map_or_else(|| line_end(text, start), |close| start + close + 4)
}

/// What stands between a string's quotes.
pub(crate) fn inside(text: &[u8], string: Span) -> Span {
    let is_closed = string.len() > 1 && text[string.end() - 1] == b'"';
    Span::new(string.start() + 1, string.end() - usize::from(is_closed))
}

/// The byte that the string's contents spell at `at`, and how many bytes spell it.
pub(crate) fn unescape_at(contents: &[u8], at: usize) -> (u8, usize) {
    let hex = |digit: &u8| char::from(*digit).to_digit(16);
    match &contents[at..] {
        [b'\\', b'\\', ..] => (b'\\', 2),
        [b'\\', high, low, ..] => {
            hex(high).zip(hex(low)).map_or((b'\\', 1), |(high, low)| ((high * 16 + low) as u8, 3))
        }
        _ => (contents[at], 1),
    }
}

/// The name in a token that starts with a sigil.
pub(crate) fn decode(text: &[u8], token: Span) -> Cow<'_, [u8]> {
    let rest = Span::new(token.start() + 1, token.end());
    let contents = if rest.of(text).starts_with(b"\"") { inside(text, rest) } else { rest }.of(text);
    if !contents.contains(&b'\\') {
        return Cow::Borrowed(contents);
    }
    let (mut decoded, mut at) = (Vec::new(), 0);
    while at < contents.len() {
        let (byte, length) = unescape_at(contents, at);
        decoded.push(byte);
        at += length;
    }
    Cow::Owned(decoded)
}

pub(crate) fn global_name(text: &[u8], token: Span) -> Name<'_> {
    let rest = &token.of(text)[1..];
    match rest.first().filter(|first| first.is_ascii_digit()).and_then(|_| number(rest)) {
        Some(number) => Name::Number(number),
        None => Name::Text(decode(text, token)),
    }
}

pub(crate) fn number(word: &[u8]) -> Option<u32> {
    str::from_utf8(word).ok()?.parse().ok()
}

#[derive(Clone, Copy)]
pub(crate) struct Lexer<'a> {
    pub text: &'a [u8],
    /// The end of the last token.
    pub at: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a [u8], at: usize) -> Self {
        Self { text, at }
    }

    #[inline]
    pub fn peek(&self) -> (Token, Span) {
        let (text, mut start) = (self.text, self.at);
        let (token, end) = loop {
            let Some(&first) = text.get(start) else { return (Token::End, Span::at(self.at)) };
            match first {
                b' ' | b'\t' | b'\r' | b'\n' | 0 => start += 1,
                b';' => start = line_end(text, start),
                b'/' if text.get(start + 1) == Some(&b'*') => start = block_comment_end(text, start),
                b'"' => break (Token::String, string_end(text, start)),
                b'@' => break (Token::Global, name_end(text, start)),
                b'%' => break (Token::Local, name_end(text, start)),
                b'$' => break (Token::Comdat, name_end(text, start)),
                b'!' | b'^' => break (Token::Metadata, word_end(text, start + 1)),
                b'#' => break (Token::Word, word_end(text, start + 1)),
                _ if is_word_byte(first) => {
                    let end = word_end(text, start);
                    let has_exponent = text.get(end) == Some(&b'+') && matches!(text[end - 1], b'e' | b'E');
                    break (Token::Word, if has_exponent { word_end(text, end + 1) } else { end });
                }
                _ => break (Token::Mark(first), start + 1),
            }
        };
        (token, Span::new(start, end))
    }

    #[inline]
    pub fn next(&mut self) -> (Token, Span) {
        let (token, span) = self.peek();
        self.at = span.end();
        (token, span)
    }

    /// The next token's text.
    pub fn upcoming(&self) -> &'a [u8] {
        self.peek().1.of(self.text)
    }

    /// Takes the next token if it is spelled thus.
    pub fn eat(&mut self, spelling: &str) -> bool {
        let (_, span) = self.peek();
        let found = span.of(self.text) == spelling.as_bytes();
        if found {
            self.at = span.end();
        }
        found
    }

    /// Takes one token, or a whole group if it opens one.
    pub fn skip(&mut self) {
        const LONGEST_GROUP: usize = 4096;
        let mut depth = 0;
        for _ in 0..LONGEST_GROUP {
            match self.next().0 {
                Token::Mark(b'(' | b'[' | b'{' | b'<') => depth += 1,
                Token::Mark(b')' | b']' | b'}' | b'>') => depth -= 1,
                Token::End => return,
                _ => {}
            }
            if depth <= 0 {
                return;
            }
        }
    }

    /// Whether the next token stands on the same line as the last.
    pub fn stays_on_line(&self) -> bool {
        let (token, span) = self.peek();
        token != Token::End && !self.text[self.at..span.start()].contains(&b'\n')
    }

    /// Reads `addrspace(N)`, if it follows.
    pub fn address_space(&mut self) -> Option<u32> {
        (self.eat("addrspace") && self.eat("(")).then(|| {
            let space = number(self.next().1.of(self.text));
            self.eat(")");
            space.unwrap_or(0)
        })
    }
}
