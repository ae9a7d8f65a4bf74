//! The tokens of LLVM IR.

use std::borrow::Cow;

use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A keyword or a type.
    Word,
    Number,
    String,
    /// `name:`, with its colon. The fields of debug metadata are these too.
    Label,
    /// `@name`
    Global,
    /// `%name`
    Local,
    /// `$name`
    Comdat,
    /// `!name` or `!0`, or a `!` alone.
    Metadata,
    /// `#0`, or a debug record's `#dbg_value`.
    Hash,
    /// `^0`
    Summary,
    /// `...`
    Dots,
    Mark(u8),
    /// A string or a comment that never ends, up to the end of its line.
    Unclosed,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
    /// A line ends between the last token and this one.
    pub starts_line: bool,
}

const NAME: u8 = 1;
const WORD: u8 = 2;
const DIGIT: u8 = 4;
const SPACE: u8 = 8;

/// The classes of each byte. A name may hold `-$.`, and a keyword may not.
static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut index = 0;
    while index < 256 {
        classes[index] = match index as u8 {
            b'0'..=b'9' => NAME | WORD | DIGIT,
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => NAME | WORD,
            b'$' | b'.' | b'-' => NAME,
            b' ' | b'\t' | 0 => SPACE,
            _ => 0,
        };
        index += 1;
    }
    classes
};

#[inline]
fn run(text: &[u8], mut at: usize, class: u8) -> usize {
    while at < text.len() && CLASSES[usize::from(text[at])] & class != 0 {
        at += 1;
    }
    at
}

/// Whether a name can hold this byte without quotes.
#[inline]
pub fn is_name_byte(byte: u8) -> bool {
    CLASSES[usize::from(byte)] & NAME != 0
}

pub(super) fn line_end(text: &[u8], from: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text[from..]).map_or(text.len(), |at| from + at)
}

/// Past the closing quote. A string may span lines.
pub fn string_end(text: &[u8], quote: usize) -> Option<usize> {
    memchr::memchr(b'"', &text[quote + 1..]).map(|close| quote + close + 2)
}

/// The first token from an offset on.
#[inline(always)]
pub fn token(text: &[u8], from: usize) -> Token {
    let (mut start, mut starts_line) = (from, false);
    loop {
        start = run(text, start, SPACE);
        let Some(&first) = text.get(start) else {
            return Token { kind: Kind::End, span: Span::at(start), starts_line };
        };
        let (kind, end) = match first {
            b'a'..=b'z' => word(text, start),
            b',' | b'=' | b'(' | b')' | b'<' | b'>' => (Kind::Mark(first), start + 1),
            b'%' => named(text, start, Kind::Local),
            b'\n' | b'\r' => {
                (start, starts_line) = (start + 1, true);
                continue;
            }
            b';' | b'/' if let Some(end) = comment_end(text, start) => {
                start = end;
                continue;
            }
            _ => shape(text, start, first),
        };
        return Token { kind, span: Span::new(start, end), starts_line };
    }
}

/// The tokens of a stretch.
pub fn tokens(text: &[u8], within: Span) -> impl Iterator<Item = Token> {
    let text = &text[..within.end()];
    let all =
        std::iter::successors(Some(token(text, within.start())), |last| Some(token(text, last.span.end())));
    all.take_while(|token| token.kind != Kind::End)
}

/// Each `/* */` in a stretch.
pub fn block_comments(text: &[u8], within: Span) -> impl Iterator<Item = Span> {
    let (text, mut at) = (&text[..within.end()], within.start());
    let last = memchr::memmem::find_iter(&text[at..], b"/*").last().map(|last| at + last);
    std::iter::from_fn(move || {
        loop {
            let mark = at + memchr::memchr3(b'"', b';', b'/', text.get(at..=last?)?)?;
            at = past_mark(text, mark);
            if text[mark] == b'/' && at > mark + 1 {
                return Some(Span::new(mark, at));
            }
        }
    })
}

/// Past the string or the comment that starts at a byte, or else past that byte.
fn past_mark(text: &[u8], mark: usize) -> usize {
    if text[mark] == b'"' { string_end(text, mark) } else { comment_end(text, mark) }.unwrap_or(mark + 1)
}

/// A comment that never ends is none.
#[inline(never)]
fn comment_end(text: &[u8], start: usize) -> Option<usize> {
    match text[start..] {
        [b';', ..] => Some(line_end(text, start)),
        [b'/', b'*', ..] => memchr::memmem::find(&text[start + 2..], b"*/").map(|close| start + close + 4),
        _ => None,
    }
}

/// A keyword or a type, unless a colon makes it a label.
#[inline]
fn word(text: &[u8], start: usize) -> (Kind, usize) {
    let word = run(text, start, WORD);
    let end = run(text, word, NAME);
    match text[start..word] {
        _ if text.get(end) == Some(&b':') => (Kind::Label, end + 1),
        [b'u' | b's' | b'f', b'0', b'x', ..] => (Kind::Number, word),
        _ => (Kind::Word, word),
    }
}

#[inline]
fn named(text: &[u8], sigil: usize, kind: Kind) -> (Kind, usize) {
    match run(text, sigil + 1, NAME) {
        end if end > sigil + 1 => (kind, end),
        end if text.get(end) == Some(&b'"') => quoted(text, end, kind),
        end => (Kind::Mark(text[sigil]), end),
    }
}

#[inline(never)]
fn quoted(text: &[u8], quote: usize, kind: Kind) -> (Kind, usize) {
    string_end(text, quote).map_or_else(|| (Kind::Unclosed, line_end(text, quote)), |end| (kind, end))
}

/// The rarer tokens. Inlined, they would slow the common ones.
#[inline(never)]
fn shape(text: &[u8], start: usize, first: u8) -> (Kind, usize) {
    match first {
        b'@' => named(text, start, Kind::Global),
        b'!' => (Kind::Metadata, metadata_name_end(text, start + 1)),
        b'#' => (Kind::Hash, run(text, start + 1, WORD)),
        b'^' => (Kind::Summary, run(text, start + 1, DIGIT)),
        b'"' => match quoted(text, start, Kind::String) {
            (Kind::String, end) if text.get(end) == Some(&b':') => (Kind::Label, end + 1),
            string => string,
        },
        b'/' if text.get(start + 1) == Some(&b'*') => (Kind::Unclosed, line_end(text, start)),
        b'+' if run(text, start + 1, DIGIT) > start + 1 => (Kind::Number, number_end(text, start)),
        // How releases after 22 spell these floats.
        b'+' | b'-' if matches!(&text[start + 1..run(text, start + 1, NAME)], b"inf" | b"qnan") => {
            (Kind::Number, run(text, start + 1, NAME))
        }
        b'A'..=b'Z' | b'_' => word(text, start),
        _ if !is_name_byte(first) => (Kind::Mark(first), start + 1),
        _ => {
            let end = run(text, start, NAME);
            match text[start..] {
                _ if text.get(end) == Some(&b':') => (Kind::Label, end + 1),
                [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => (Kind::Number, number_end(text, start)),
                [b'$', ..] => named(text, start, Kind::Comdat),
                [b'.', b'.', b'.', ..] => (Kind::Dots, start + 3),
                _ => (Kind::Mark(first), start + 1),
            }
        }
    }
}

fn metadata_name_end(text: &[u8], mut at: usize) -> usize {
    // A node's number may stand apart from its `!`.
    if matches!(text[at..], [b' ', b'0'..=b'9', ..]) {
        return run(text, at + 1, DIGIT);
    }
    loop {
        at = run(text, at, NAME);
        if text.get(at) != Some(&b'\\') {
            return at;
        }
        at += 1;
    }
}

/// The `x` of `<2x float>` is no part of the number.
fn number_end(text: &[u8], start: usize) -> usize {
    if matches!(text[start..], [b'0', b'x', next, ..] if next.is_ascii_hexdigit() || b"KLMHR".contains(&next))
    {
        return run(text, start, WORD);
    }
    let whole = run(text, start + 1, DIGIT);
    if text.get(whole) != Some(&b'.') {
        return whole;
    }
    let fraction = run(text, whole + 1, DIGIT);
    match text[fraction..] {
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] | [b'e' | b'E', b'0'..=b'9', ..] => {
            run(text, fraction + 2, DIGIT)
        }
        _ => fraction,
    }
}

/// What stands between a string's quotes.
pub fn inside(text: &[u8], string: Span) -> Span {
    let is_closed = string.len() > 1 && text[string.end() - 1] == b'"';
    Span::new(string.start() + 1, string.end() - usize::from(is_closed))
}

/// The byte that the string's contents spell at `at`, and how many bytes spell it.
pub fn unescape_at(contents: &[u8], at: usize) -> (u8, usize) {
    let hex = |digit: &u8| char::from(*digit).to_digit(16);
    match &contents[at..] {
        [b'\\', b'\\', ..] => (b'\\', 2),
        [b'\\', high, low, ..] => {
            hex(high).zip(hex(low)).map_or((b'\\', 1), |(high, low)| ((high * 16 + low) as u8, 3))
        }
        _ => (contents[at], 1),
    }
}

/// The bytes of a string's token, or the name in a token that starts with a sigil or ends with a label's colon.
pub fn decode(text: &[u8], token: Span) -> Cow<'_, [u8]> {
    let rest = match token.of(text) {
        [.., b':'] => Span::new(token.start(), token.end() - 1),
        [b'"', ..] => token,
        _ => Span::new(token.start() + 1, token.end()),
    };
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

/// Some bytes as a string's token.
pub fn quote(bytes: &[u8]) -> String {
    let escaped = |&byte: &u8| match byte {
        b' '..=b'~' if !b"\"\\".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    format!("\"{}\"", String::from_iter(bytes.iter().map(escaped)))
}

/// A name as a token, with quotes only if it needs them.
pub fn encode(sigil: char, name: &[u8]) -> String {
    let is_plain = name.first().is_some_and(|first| !first.is_ascii_digit())
        && name.iter().all(|&byte| is_name_byte(byte));
    format!("{sigil}{}", if is_plain { spelled(name) } else { quote(name) })
}

/// Some IR as a string. Bytes that are no UTF-8 can stand only between quotes, where an escape means the same.
pub fn spelled(code: &[u8]) -> String {
    let mut spelled = String::with_capacity(code.len());
    for chunk in code.utf8_chunks() {
        spelled += chunk.valid();
        chunk.invalid().iter().for_each(|byte| spelled += &format!("\\{byte:02X}"));
    }
    spelled
}

/// A literal that is not negative, in decimal or as `u0x10`.
#[inline]
pub fn integer(literal: &[u8]) -> Option<u64> {
    let (digits, radix) = literal.strip_prefix(b"u0x").map_or((literal, 10), |digits| (digits, 16));
    let add = |sum: u64, digit: &u8| {
        sum.checked_mul(radix.into())?.checked_add(char::from(*digit).to_digit(radix)?.into())
    };
    digits.iter().try_fold(0, add)
}

#[inline]
pub fn number(digits: &[u8]) -> Option<u32> {
    let add = |sum: u32, digit: &u8| sum.checked_mul(10)?.checked_add(char::from(*digit).to_digit(10)?);
    digits.iter().try_fold(0, add).filter(|_| !digits.is_empty())
}
