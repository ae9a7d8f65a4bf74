//! The lexical shapes of PTX. Each function takes an offset and returns where the shape ends.
//!
//! The wasm is optimized for size, which inlines nothing unless told to. Hence `inline(always)` on the hot paths.

use wide::u8x16;

use crate::naming::is_name_byte;
use crate::span::line_end;

const NAME: u8 = 1;
/// May be part of a name that some compiler wrote, though ptxas would not read it so.
const LOOSE: u8 = 2;
const BLANK: u8 = 4;
const OPCODE: u8 = 8;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut index = 0;
    while index < 256 {
        classes[index] = match index as u8 {
            byte if is_name_byte(byte) => NAME | LOOSE | OPCODE,
            b'.' => LOOSE | OPCODE,
            b' ' | b'\t' | b'\r' | b'\n' | 0x0C | 0 | 0x1A => BLANK,
            b',' | b';' | b'[' | b']' | b'(' | b')' | b'{' | b'}' | b'=' | b'"' => 0,
            _ => LOOSE,
        };
        index += 1;
    }
    classes
};

#[inline(always)]
fn is(byte: u8, class: u8) -> bool {
    CLASSES[usize::from(byte)] & class != 0
}

#[inline(always)]
fn run(text: &[u8], mut at: usize, class: u8) -> usize {
    while at < text.len() && is(text[at], class) {
        at += 1;
    }
    at
}

/// One bit for each byte that a name may hold.
#[inline(always)]
fn name_mask(chunk: &[u8; 16]) -> u32 {
    let chunk = u8x16::from_array(*chunk);
    let within = |bytes: u8x16, first: u8, last: u8| {
        let offset = bytes - u8x16::splat(first);
        offset.min(u8x16::splat(last - first)).simd_eq(offset)
    };
    let (letters, digits) = (within(chunk | u8x16::splat(0x20), b'a', b'z'), within(chunk, b'0', b'9'));
    let signs = chunk.simd_eq(u8x16::splat(b'_')) | chunk.simd_eq(u8x16::splat(b'$'));
    (letters | digits | signs).to_bitmask()
}

/// The end of a run of name bytes, and of dots too if asked, sixteen bytes at a time.
#[inline]
fn name_run(text: &[u8], mut at: usize, with_dots: bool) -> usize {
    while let Some(chunk) = text.get(at..).and_then(<[u8]>::first_chunk) {
        let dots =
            if with_dots { u8x16::from_array(*chunk).simd_eq(u8x16::splat(b'.')).to_bitmask() } else { 0 };
        let length = (name_mask(chunk) | dots).trailing_ones() as usize;
        at += length;
        if length < 16 {
            return at;
        }
    }
    run(text, at, if with_dots { OPCODE } else { NAME })
}

/// The byte at an offset, or a line end past the end of the text.
#[inline(always)]
pub(crate) fn byte(text: &[u8], at: usize) -> u8 {
    text.get(at).copied().unwrap_or(b'\n')
}

#[inline(always)]
pub(crate) fn is_loose(byte: u8) -> bool {
    is(byte, LOOSE)
}

#[inline(always)]
pub(crate) fn blanks(text: &[u8], at: usize) -> usize {
    run(text, at, BLANK)
}

/// A comment, if one starts here.
#[inline(always)]
pub(crate) fn comment(text: &[u8], at: usize) -> Option<usize> {
    if byte(text, at) == b'/' { after_slash(text, at) } else { None }
}

#[inline(never)]
fn after_slash(text: &[u8], at: usize) -> Option<usize> {
    match text.get(at..at + 2)? {
        b"//" => Some(line_end(text, at)),
        b"/*" => {
            Some(memchr::memmem::find(&text[at + 2..], b"*/").map_or(text.len(), |close| at + close + 4))
        }
        _ => None,
    }
}

/// Blanks and comments.
#[inline]
pub(crate) fn trivia(text: &[u8], mut at: usize) -> usize {
    loop {
        at = blanks(text, at);
        match comment(text, at) {
            Some(end) => at = end,
            None => return at,
        }
    }
}

/// A string. A backslash escapes nothing, and one that is never closed ends with its line.
pub(crate) fn string(text: &[u8], at: usize) -> usize {
    match memchr::memchr2(b'"', b'\n', &text[at + 1..]) {
        Some(close) => at + 1 + close + usize::from(text[at + 1 + close] == b'"'),
        None => text.len(),
    }
}

/// Letters, digits, `_` and `$`.
#[inline(always)]
pub(crate) fn word(text: &[u8], at: usize) -> usize {
    name_run(text, at, false)
}

/// As much as ptxas reads as one identifier.
#[inline(always)]
pub(crate) fn identifier(text: &[u8], at: usize) -> usize {
    word(text, at + usize::from(byte(text, at) == b'%'))
}

/// A mnemonic with its modifiers, such as `ld.shared::cta.u32`.
#[inline(always)]
pub(crate) fn opcode(text: &[u8], mut at: usize) -> usize {
    loop {
        at = name_run(text, at, true);
        if text.get(at..at + 2) != Some(b"::") {
            return at;
        }
        at += 2;
    }
}

/// A number, with a fraction and a signed exponent if it has them.
pub(crate) fn number(text: &[u8], at: usize) -> usize {
    let end = run(text, at, OPCODE);
    let decimal = || text[at..end - 1].iter().all(|&byte| byte.is_ascii_digit() || byte == b'.');
    if matches!(byte(text, end), b'+' | b'-') && matches!(text[end - 1], b'e' | b'E') && decimal() {
        word(text, end + 1)
    } else {
        end
    }
}

#[inline]
pub(crate) fn is_number(word: &[u8]) -> bool {
    word.first().is_some_and(u8::is_ascii_digit) && is_literal(word)
}

fn is_literal(word: &[u8]) -> bool {
    let word = word.strip_suffix(b"U").unwrap_or(word);
    match word {
        [b'0', b'x' | b'X' | b'f' | b'F' | b'd' | b'D' | b'b' | b'B', digits @ ..] if !digits.is_empty() => {
            digits.iter().all(u8::is_ascii_hexdigit)
        }
        [b'0'..=b'9', .., b'0'..=b'9' | b'.'] | [b'0'..=b'9'] => {
            let is_signed_exponent =
                |at: usize| matches!(word[at], b'+' | b'-') && matches!(word[at - 1], b'e' | b'E');
            (0..word.len()).all(|at| b"0123456789.eE".contains(&word[at]) || is_signed_exponent(at))
        }
        _ => false,
    }
}

pub(crate) fn integer(word: &[u8]) -> Option<u32> {
    let word = str::from_utf8(word.trim_ascii()).ok()?;
    match word.as_bytes() {
        [b'0', b'x' | b'X', ..] => u32::from_str_radix(&word[2..], 16).ok(),
        [b'0', _, ..] => u32::from_str_radix(word, 8).ok(),
        _ => word.parse().ok(),
    }
}

/// As much as a careless emitter could have meant as one name: `a.b`, `f@v`, `vec<int, 2>::at`, `"a b"`.
pub(crate) fn loose_name(text: &[u8], mut at: usize) -> usize {
    if byte(text, at) == b'"' {
        return string(text, at);
    }
    at = word(text, at);
    while is_loose(byte(text, at)) && comment(text, at).is_none() {
        at = match text[at] {
            b'<' => angle_brackets(text, at).unwrap_or(at + 1),
            b':' if byte(text, at + 1) == b':' => at + 2,
            b':' => break,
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
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Selector {
    /// `.x`, of a vector.
    Element,
    /// `.b0` or `.h10`, in a video instruction.
    Part,
}

pub(crate) fn selector(word: &[u8]) -> Option<Selector> {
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
pub(crate) fn data_type(word: &[u8]) -> Option<(u8, bool)> {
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
