//! Where a name ends, however illegal it is.

use rustc_hash::FxHashSet;

use super::lex;
use super::parser::Parser;
use crate::error::Parsed;
use crate::{Span, SyntaxErrorKind};

/// The declared names that ptxas would not read whole. In an operand, `a-4` is a name only if it is among them.
#[derive(Default)]
pub(super) struct Spellings<'a> {
    pub names: FxHashSet<&'a [u8]>,
    longest: usize,
}

impl<'a> Spellings<'a> {
    pub fn insert(&mut self, name: &'a [u8]) {
        if lex::identifier(name, 0) < name.len() || name.first().is_some_and(u8::is_ascii_digit) {
            self.names.insert(name);
            self.longest = self.longest.max(name.len());
        }
    }

    /// The end of the longest one that stands at `start`.
    #[inline]
    pub fn at(&self, text: &[u8], start: usize) -> Option<usize> {
        if self.names.is_empty() { None } else { self.longest_at(text, start) }
    }

    fn longest_at(&self, text: &[u8], start: usize) -> Option<usize> {
        let last = with_colons(&text[..text.len().min(start + self.longest)], start);
        let can_end = |&end: &usize| match lex::byte(text, end) {
            b'.' => selector(text, end).is_some(),
            next => {
                !lex::is_loose(next)
                    || b"+-|/".contains(&next) && !lex::byte(text, end + 1).is_ascii_alphabetic()
            }
        };
        (start + 1..=last).rev().filter(can_end).find(|&end| self.names.contains(&text[start..end]))
    }
}

/// A loose name, in which a single `:` is no label's end.
fn with_colons(text: &[u8], start: usize) -> usize {
    let mut end = lex::loose_name(text, start);
    while end > start && lex::byte(text, end) == b':' && lex::is_loose(lex::byte(text, end + 1)) {
        end = lex::loose_name(text, end + 1);
    }
    end
}

/// The end of the `.x` or `.b0` that follows a name, if one does.
fn selector(text: &[u8], name_end: usize) -> Option<usize> {
    let dot = lex::trivia(text, name_end);
    let end = (lex::byte(text, dot) == b'.').then(|| lex::word(text, dot + 1))?;
    (lex::selector(&text[dot + 1..end]).is_some() && lex::byte(text, end) != b'.').then_some(end)
}

/// The size in a `<4>` at `open`, and where that ends.
fn range_size(text: &[u8], open: usize) -> Option<(u32, usize)> {
    let start = (lex::byte(text, open) == b'<').then(|| lex::trivia(text, open + 1))?;
    let end = lex::word(text, start);
    let close = lex::trivia(text, end);
    let is_closed = lex::byte(text, close) == b'>' && lex::loose_name(text, close + 1) == close + 1;
    Some((lex::integer(&text[start..end]).filter(|_| is_closed)?, close + 1))
}

impl Parser<'_> {
    /// Reads a label, if one stands at the cursor. `end` is where an opcode there would end.
    #[inline]
    pub(super) fn label(&mut self, mut end: usize) -> Option<Span> {
        let (text, start) = (self.text, self.at);
        if lex::is_loose(lex::byte(text, end)) {
            end = lex::loose_name(text, start);
        }
        let colon = lex::trivia(text, end);
        (end > start && lex::byte(text, colon) == b':').then(|| {
            self.seek(colon + 1);
            self.spellings.insert(&text[start..end]);
            Span::new(start, end)
        })
    }

    /// Reads a name in a place where no operator can follow it.
    pub(super) fn whole_name(&mut self) -> Parsed<Span> {
        let start = self.peek().0;
        let end = with_colons(self.text, start);
        if end == start || is_unclosed_string(&self.text[start..end]) {
            return Err(self.expected("a name"));
        }
        Ok(self.take(start, end))
    }

    /// Reads a name, and the size of `name<size>`.
    pub(super) fn name_or_range(&mut self) -> Parsed<(Span, Option<u32>)> {
        let (text, name) = (self.text, self.whole_name()?);
        let inner =
            memchr::memrchr(b'<', name.of(text)).filter(|&open| open > 0).map(|open| name.start() + open);
        for (stem_end, open) in
            [(name.end(), self.peek().0)].into_iter().chain(inner.map(|open| (open, open)))
        {
            if let Some((size, end)) = range_size(text, open) {
                self.seek(end);
                return Ok((Span::new(name.start(), stem_end), Some(size)));
            }
        }
        // No compiler gives a name both a `%` and an angle bracket, so that is a range gone wrong.
        if let Some(bracket) =
            memchr::memchr2(b'<', b'>', name.of(text)).filter(|_| text[name.start()] == b'%')
        {
            self.seek(name.start() + bracket);
            return Err(self.expected("a count such as `<4>`"));
        }
        Ok((name, None))
    }

    /// Whether a name starts at an offset of an operand.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn starts_name(&self, at: usize) -> bool {
        let text = self.text;
        match lex::byte(text, at) {
            b'0'..=b'9' | b'.' => !is_meant_as_number(text, at),
            b'%' => lex::is_loose(lex::byte(text, at + 1)),
            first => lex::is_name_byte(first) || matches!(first, b'"' | b'@' | 0x80..),
        }
    }

    /// Reads the name in an operand, with its selector.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn operand_name(&mut self) -> Parsed<Span> {
        let (text, mut start) = (self.text, self.peek().0);
        let end = if let Some(end) = self.spellings.at(text, start) {
            end
        } else {
            if !self.starts_name(start) {
                return Err(self.expected("a name"));
            }
            if matches!(text[start..], [b'%', b'%', next, ..] if lex::is_name_byte(next)) {
                self.slip(Span::new(start, start + 1), SyntaxErrorKind::DoublePercent);
                start += 1;
            }
            let end = undeclared_end(text, start);
            if is_unclosed_string(&text[start..end]) {
                return Err(self.expected("a name"));
            }
            end
        };
        self.seek(end);
        if self.peek().1 == b'.' {
            self.seek(selector(text, end).unwrap_or(end));
        }
        Ok(Span::new(start, self.at))
    }
}

fn is_unclosed_string(token: &[u8]) -> bool {
    matches!(token, [b'"'] | [b'"', .., 0..=b'!' | b'#'..])
}

/// Where a name ends that is legal, or whose declaration has not been seen.
#[inline]
fn undeclared_end(text: &[u8], start: usize) -> usize {
    let legal = lex::identifier(text, start);
    let goes_on = match lex::byte(text, legal) {
        b'.' | b'@' | b'%' | b'<' | b':' | 0x80.. => true,
        b'-' => !matches!(lex::byte(text, legal + 1), b'0'..=b'9' | b' ' | b'%'),
        _ => legal == start,
    };
    if !goes_on {
        return legal;
    }
    let end = lex::loose_name(text, start);
    let is_quoted = text[start] == b'"';
    (legal..end).find(|&at| !is_quoted && matches!(text[at], b'+' | b'|')).unwrap_or(end)
}

/// `1.0f` and `1u` are C's numbers, and `1st` is a name.
fn is_meant_as_number(text: &[u8], at: usize) -> bool {
    if lex::lone_integer(text, at).is_some() {
        return true;
    }
    let word = &text[at..lex::number(text, at)];
    let suffix = || word.iter().rev().take_while(|byte| b"fFuUlL".contains(byte)).count();
    let has_bad_digits =
        matches!(word, [b'0', b'f' | b'F' | b'd' | b'D' | b'0'..=b'9', b'0'..=b'9' | b'A'..=b'F', ..]);
    let goes_on = matches!(lex::byte(text, at + word.len()), b'@' | 0x80..);
    !goes_on && (has_bad_digits || lex::is_number(word) || lex::is_number(&word[..word.len() - suffix()]))
}
