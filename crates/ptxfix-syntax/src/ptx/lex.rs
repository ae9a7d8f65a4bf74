//! The lexical shapes of PTX. Each function takes an offset and returns where the shape ends.
//!
//! There is no stream of tokens, because where an illegal name ends depends on its position.

use crate::span::line_end;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Name,
    /// May be part of a name that some compiler wrote, though ptxas would not read it so.
    Loose,
    Blank,
    Other,
}

static CLASSES: [Class; 256] = {
    let mut classes = [Class::Other; 256];
    let mut index = 0;
    while index < 256 {
        classes[index] = match index as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' => Class::Name,
            b' ' | b'\t' | b'\r' | b'\n' | 0x0C | 0 | 0x1A => Class::Blank,
            b',' | b';' | b'[' | b']' | b'(' | b')' | b'{' | b'}' | b'=' | b'"' => Class::Other,
            // These come from markup and escapes, and never from a compiler.
            b'&' | b'\\' | b'`' | b'\'' | 0..=0x1F => Class::Other,
            _ => Class::Loose,
        };
        index += 1;
    }
    classes
};

#[inline]
fn run(text: &[u8], mut at: usize, class: Class) -> usize {
    while at < text.len() && CLASSES[usize::from(text[at])] == class {
        at += 1;
    }
    at
}

/// The byte at an offset, or a line end past the end of the text.
#[inline]
pub fn byte(text: &[u8], at: usize) -> u8 {
    text.get(at).copied().unwrap_or(b'\n')
}

/// A letter, a digit, `_` or `$`.
#[inline]
pub fn is_name_byte(byte: u8) -> bool {
    CLASSES[usize::from(byte)] == Class::Name
}

/// Whether a name, legal or not, can hold this byte.
#[inline]
pub fn is_loose(byte: u8) -> bool {
    matches!(CLASSES[usize::from(byte)], Class::Name | Class::Loose)
}

#[inline]
pub fn blanks(text: &[u8], at: usize) -> usize {
    run(text, at, Class::Blank)
}

/// A comment or a line marker, if one starts here. A comment that never ends is none.
#[inline]
pub fn comment(text: &[u8], at: usize) -> Option<usize> {
    match byte(text, at) {
        b'/' => after_slash(text, at),
        b'#' => line_marker(text, at),
        _ => None,
    }
}

fn after_slash(text: &[u8], at: usize) -> Option<usize> {
    match byte(text, at + 1) {
        b'/' => Some(line_end(text, at)),
        b'*' => memchr::memmem::find(&text[at + 2..], b"*/").map(|close| at + close + 4),
        _ => None,
    }
}

/// `# 12 "k.ptx"` or `#line 12 "k.ptx"`, as a preprocessor leaves them.
fn line_marker(text: &[u8], at: usize) -> Option<usize> {
    let start = blanks(text, at + 1);
    let number = blanks(text, if text[start..].starts_with(b"line") { start + 4 } else { start });
    let quote = blanks(text, word(text, number));
    (byte(text, number).is_ascii_digit() && byte(text, quote) == b'"' && !text[at..quote].contains(&b'\n'))
        .then(|| line_end(text, quote))
}

/// Blanks and comments.
#[inline]
pub fn trivia(text: &[u8], at: usize) -> usize {
    let end = blanks(text, at);
    if matches!(byte(text, end), b'/' | b'#') { comments(text, end) } else { end }
}

fn comments(text: &[u8], mut at: usize) -> usize {
    while let Some(end) = comment(text, at) {
        at = blanks(text, end);
    }
    at
}

/// A string. A backslash escapes nothing, and one that is never closed ends with its line.
pub fn string(text: &[u8], at: usize) -> usize {
    match memchr::memchr2(b'"', b'\n', &text[at + 1..]) {
        Some(close) => at + 1 + close + usize::from(text[at + 1 + close] == b'"'),
        None => text.len(),
    }
}

/// Letters, digits, `_` and `$`.
#[inline]
pub fn word(text: &[u8], at: usize) -> usize {
    run(text, at, Class::Name)
}

pub fn decimal_digits(text: &[u8], at: usize) -> usize {
    at + text[at..].iter().take_while(|byte| byte.is_ascii_digit()).count()
}

/// A decimal integer that ends its operand, if one starts here. Most constants are of this kind.
#[inline]
pub fn lone_integer(text: &[u8], at: usize) -> Option<usize> {
    let end = decimal_digits(text, at);
    (matches!(text[at..end], [_] | [b'1'..=b'9', ..]) && matches!(byte(text, end), b',' | b';' | b']'))
        .then_some(end)
}

/// As much as ptxas reads as one identifier.
#[inline]
pub fn identifier(text: &[u8], at: usize) -> usize {
    word(text, at + usize::from(byte(text, at) == b'%'))
}

/// Words that dots and `::` join, such as `ld.shared::cta.u32`.
#[inline]
pub fn opcode(text: &[u8], mut at: usize) -> usize {
    loop {
        at = word(text, at);
        match byte(text, at) {
            b'.' => at += 1,
            b':' if byte(text, at + 1) == b':' => at += 2,
            // The ratio in `.sp::2:4`.
            b':' if at > 0 && text[..at - 1].ends_with(b".sp::") => at += 1,
            _ => return at,
        }
    }
}

/// What starts like a number, with a fraction and a signed exponent if it has them.
pub fn number(text: &[u8], at: usize) -> usize {
    let end = opcode(text, at);
    let is_mantissa = |digits: &[u8]| digits.iter().all(|&byte| byte.is_ascii_digit() || byte == b'.');
    match (&text[at..end], byte(text, end)) {
        ([mantissa @ .., b'e' | b'E'], b'+' | b'-') if is_mantissa(mantissa) => word(text, end + 1),
        _ => end,
    }
}

/// The digits and the base of an integer.
pub(super) fn digits(word: &[u8]) -> Option<(&[u8], u32)> {
    let (digits, base) = match word.strip_suffix(b"U").unwrap_or(word) {
        [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
        [b'0', b'b' | b'B', digits @ ..] => (digits, 2),
        digits @ [b'0', ..] => (digits, 8),
        digits => (digits, 10),
    };
    let is_digit = |&digit: &u8| {
        if base == 16 { digit.is_ascii_hexdigit() } else { (b'0'..b'0' + base as u8).contains(&digit) }
    };
    (!digits.is_empty() && digits.iter().all(is_digit)).then_some((digits, base))
}

/// The value of an integer. One that is too large gives the largest.
pub fn integer(word: &[u8]) -> Option<u32> {
    if word == b"WARP_SZ" {
        return Some(32);
    }
    let (digits, base) = digits(word)?;
    Some(u32::from_str_radix(str::from_utf8(digits).ok()?, base).unwrap_or(u32::MAX))
}

pub fn is_number(word: &[u8]) -> bool {
    match word {
        [b'0', b'f' | b'F', bits @ ..] => bits.len() == 8 && bits.iter().all(u8::is_ascii_hexdigit),
        [b'0', b'd' | b'D', bits @ ..] => bits.len() == 16 && bits.iter().all(u8::is_ascii_hexdigit),
        [b'0'..=b'9' | b'.', ..] => {
            let is_float = || str::from_utf8(word).is_ok_and(|word| word.parse::<f64>().is_ok());
            digits(word).is_some() || !word.iter().all(u8::is_ascii_digit) && is_float()
        }
        _ => false,
    }
}

/// As much as a careless emitter could have meant as one name: `a.b`, `f@v`, `vec<int, 2>::at`, `"a b"`.
pub fn loose_name(text: &[u8], mut at: usize) -> usize {
    if byte(text, at) == b'"' {
        return string(text, at);
    }
    at = word(text, at);
    while is_loose(byte(text, at)) && comment(text, at).is_none() {
        at = match text[at] {
            b'<' => angle_brackets(text, at).unwrap_or(at + 1),
            b':' if byte(text, at + 1) == b':' => at + 2,
            b':' => break,
            b'/' if byte(text, at + 1) == b'*' => break,
            _ => at + 1,
        };
    }
    at
}

fn angle_brackets(text: &[u8], at: usize) -> Option<usize> {
    const LONGEST: usize = 1024;
    let mut depth = 0;
    for (offset, &byte) in text[at..].iter().enumerate().take(LONGEST) {
        match byte {
            b'<' => depth += 1,
            b'>' if depth == 1 => return Some(at + offset + 1),
            b'>' => depth -= 1,
            b';' | b'\n' => break,
            _ => {}
        }
    }
    None
}

/// What follows the dot after a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selector {
    /// `.x`, of a vector.
    Element,
    /// `.b0` or `.h10`, in a video instruction.
    Part,
}

pub fn selector(word: &[u8]) -> Option<Selector> {
    match word {
        [b'x' | b'y' | b'z' | b'w' | b'r' | b'g' | b'b' | b'a'] => Some(Selector::Element),
        [b'b' | b'h', digits @ ..]
            if (1..=4).contains(&digits.len())
                && digits.iter().all(|digit| (b'0'..=b'7').contains(digit)) =>
        {
            Some(Selector::Part)
        }
        _ => None,
    }
}

/// The width of a type such as `u32` or `f16x2`, and whether it is a float. Opaque types have no width.
pub fn data_type(word: &[u8]) -> Option<(u8, bool)> {
    let is_float = match word {
        b"pred" => return Some((1, false)),
        b"texref" | b"samplerref" | b"surfref" => return Some((0, false)),
        b"f16x2" | b"bf16x2" | b"tf32" => return Some((32, true)),
        b"bf16" => return Some((16, true)),
        b"f32x2" => return Some((64, true)),
        [b'b' | b's' | b'u', ..] => false,
        [b'f', ..] => true,
        _ => return None,
    };
    let bits = match &word[1..] {
        b"8" => 8,
        b"16" => 16,
        b"32" => 32,
        b"64" => 64,
        b"128" => 128,
        _ => return None,
    };
    Some((bits, is_float))
}
