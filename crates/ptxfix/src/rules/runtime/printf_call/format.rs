//! C's format strings, and the part of them that the driver's `vprintf` implements.
//!
//! CUDA's programming guide lists that part: the flags `#`, ` `, `0`, `+` and `-`, a width in digits or `*`, a precision
//! in digits, the sizes `h`, `l` and `ll`, the conversions `%cdiouxXpeEfgGaAs`, and at most 32 arguments.

use std::ops::Range;

use crate::rules::prelude::*;

pub(super) const MOST_ARGUMENTS: usize = 32;

/// A format that `vprintf` prints as C does.
pub(super) struct Supported {
    pub format: Vec<u8>,
    /// The indexes of the 64-bit arguments that the format reads as an `int`. A CPU then reads their low half.
    pub narrowed: Vec<usize>,
}

/// The parts of one `%-8.3lf`.
struct Conversion<'a> {
    range: Range<usize>,
    flags: &'a [u8],
    width: &'a [u8],
    /// With its dot.
    precision: &'a [u8],
    size: &'a [u8],
    /// Nothing where the format ends before it.
    letter: Option<u8>,
}

fn conversions(format: &[u8]) -> impl Iterator<Item = Conversion<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + memchr::memchr(b'%', &format[at..])?;
        at = start + 1;
        let mut take = |bytes: &[u8]| {
            let part = &format[at..];
            let length = part.iter().take_while(|byte| bytes.contains(byte)).count();
            at += length;
            &part[..length]
        };
        let [flags, width, precision, size] =
            [&b"#0 +-'I"[..], b"0123456789*$", b".0123456789*$", b"hlLqjzZt"].map(&mut take);
        let letter = format.get(at).copied();
        at += usize::from(letter.is_some());
        Some(Conversion { range: start..at, flags, width, precision, size, letter })
    })
}

impl Conversion<'_> {
    fn is_integer(&self) -> bool {
        self.letter.is_some_and(|letter| b"diouxX".contains(&letter))
    }

    fn is_float(&self) -> bool {
        self.letter.is_some_and(|letter| b"eEfgGaA".contains(&letter))
    }

    /// Whether `vprintf` has it, or another spelling of it.
    fn has_equal(&self) -> bool {
        let is_number = |part: &[u8]| part.iter().all(u8::is_ascii_digit);
        let has_size = match self.letter {
            _ if self.is_integer() => {
                matches!(self.size, b"" | b"h" | b"ll" | [b'l' | b'L' | b'q' | b'j' | b'z' | b'Z' | b't'])
            }
            _ if self.is_float() => matches!(self.size, b"" | b"l" | b"L"),
            Some(b'c' | b's' | b'p' | b'%') => self.size.is_empty(),
            _ => false,
        };
        has_size
            && !self.flags.iter().any(|flag| b"'I".contains(flag))
            && (self.width == b"*" || is_number(self.width))
            && is_number(self.precision.get(1..).unwrap_or_default())
    }

    /// The size that `vprintf` needs for an argument, or nothing if the argument does not suit the conversion.
    fn size_for(&self, argument: &Type) -> Option<&[u8]> {
        let is_long = matches!(argument, Type::Pointer { .. } | Type::Value(Scalar::Int(64), _));
        match (argument, self.size) {
            (Type::Value(scalar, _), size) if scalar.is_float() => {
                self.is_float().then_some(if size == b"L" { b"" } else { size })
            }
            _ if self.is_float() => None,
            _ if matches!(self.letter, Some(b's' | b'p')) => is_long.then_some(b""),
            (Type::Pointer { .. }, b"" | b"h") => None,
            (_, b"" | b"h") => Some(self.size),
            (_, b"l") if is_long => Some(b"l"),
            _ => Some(if is_long { b"ll" } else { b"" }),
        }
    }
}

/// The format in `vprintf`'s spelling, given the types of the arguments after it, or why there is none.
pub(super) fn supported(format: &[u8], arguments: &[Type]) -> Result<Supported, String> {
    let (mut supported, mut copied) = (Supported { format: Vec::new(), narrowed: Vec::new() }, 0);
    let mut arguments = arguments.iter().enumerate();
    for conversion in conversions(format) {
        let shown = quoted(&format[conversion.range.clone()]);
        if !conversion.has_equal() {
            return Err(format!("`vprintf` has no {shown}"));
        }
        if conversion.letter == Some(b'%') {
            continue;
        }
        let mut next = || match arguments.next() {
            Some((MOST_ARGUMENTS, _)) => Err(too_many()),
            argument => argument.ok_or_else(|| format!("{shown} has no argument")),
        };
        let mismatch = |ty: &Type| format!("{shown} is given `{ty}`");
        let mut ints = Vec::new();
        if conversion.width == b"*" {
            ints.push(next()?);
        }
        let (index, argument) = next()?;
        let size = conversion.size_for(argument).ok_or_else(|| mismatch(argument))?;
        if (conversion.is_integer() || conversion.letter == Some(b'c')) && !size.starts_with(b"l") {
            ints.push((index, argument));
        }
        for (index, ty) in ints {
            match ty {
                Type::Value(Scalar::Int(32), _) => {}
                Type::Value(Scalar::Int(_), _) => supported.narrowed.push(index),
                _ => return Err(mismatch(ty)),
            }
        }
        let Conversion { range, flags, width, precision, .. } = &conversion;
        let precision: &[u8] = if *precision == b"." { b".0" } else { precision };
        supported.format.extend([&format[copied..=range.start], flags, width, precision, size].concat());
        copied = range.end - 1;
    }
    supported.format.extend(&format[copied..]);
    Ok(supported)
}

/// Whether `vprintf` can take a value of this type, once a float is widened.
pub(super) fn is_passed(ty: &Type) -> bool {
    matches!(
        ty,
        Type::Pointer { .. }
            | Type::Value(Scalar::Int(32 | 64) | Scalar::Half | Scalar::Float | Scalar::Double, None)
    )
}

pub(super) fn too_many() -> String {
    format!("`vprintf` takes at most {MOST_ARGUMENTS} arguments")
}

/// The first conversion in some text that C has and `vprintf` does not read as it stands.
pub(super) fn first_lacking(text: &[u8]) -> Option<&[u8]> {
    let is_lacking = |conversion: &Conversion| {
        conversion.letter.is_some_and(|letter| b"diouxXeEfFgGaAcspn".contains(&letter))
            && !(conversion.has_equal() && matches!(conversion.size, b"" | b"h" | b"l" | b"ll"))
    };
    conversions(text).find(is_lacking).map(|conversion| &text[conversion.range])
}
