//! Integers and floats, as bitcode stores them and as IR spells them.

use crate::error::{Error, Result};

/// A signed number, which is stored with its sign in the lowest bit.
pub(crate) fn signed(stored: u64) -> i64 {
    match (stored >> 1, stored & 1) {
        (0, 1) => i64::MIN,
        (magnitude, 1) => -magnitude.cast_signed(),
        (magnitude, _) => magnitude.cast_signed(),
    }
}

/// An integer of some width in decimal. Each of its 64-bit words is stored as a signed number, the lowest first.
pub(crate) fn integer(stored: &[u64], width: u64, is_signed: bool) -> Result<String> {
    if let (&[only], 1..=64) = (stored, width) {
        let at_top = signed(only) << (64 - width);
        return Ok(match is_signed {
            true => (at_top >> (64 - width)).to_string(),
            false => (at_top.cast_unsigned() >> (64 - width)).to_string(),
        });
    }
    // The time of the division grows with the square of the width.
    if stored.len() > 64 {
        return Err(Error::Unsupported("an integer constant of more than 4096 bits"));
    }
    let mut words = Vec::from_iter(stored.iter().map(|&word| signed(word).cast_unsigned()));
    let (top, sign_bit) = (width.saturating_sub(1) / 64, width.saturating_sub(1) % 64);
    let has_top = words.len() as u64 == top + 1;
    let is_negative = is_signed && has_top && words.last().is_some_and(|word| word >> sign_bit & 1 == 1);
    if is_negative {
        negate(&mut words, sign_bit);
    }
    Ok(format!("{}{}", if is_negative { "-" } else { "" }, decimal(words)))
}

/// Takes the two's complement of a number whose sign is at this bit of its last word.
fn negate(words: &mut [u64], sign_bit: u64) {
    let mut carry = true;
    for word in &mut *words {
        (*word, carry) = (!*word).overflowing_add(carry.into());
    }
    if let Some(top) = words.last_mut() {
        *top &= u64::MAX >> (63 - sign_bit);
    }
}

fn decimal(mut words: Vec<u64>) -> String {
    const GROUP: u128 = 10u128.pow(19);
    let mut digits = String::new();
    while words.iter().any(|&word| word != 0) {
        let mut remainder = 0;
        for word in words.iter_mut().rev() {
            let dividend = remainder << 64 | u128::from(*word);
            (*word, remainder) = ((dividend / GROUP) as u64, dividend % GROUP);
        }
        digits.insert_str(0, &format!("{remainder:019}"));
    }
    format!("{:0>1}", digits.trim_start_matches('0'))
}

/// A constant of the floating-point type with this name.
pub(crate) fn float(ty: &str, stored: &[u64]) -> String {
    let word = |index: usize| stored.get(index).copied().unwrap_or(0);
    match ty {
        "half" => format!("0xH{:04X}", word(0) as u16),
        "bfloat" => format!("0xR{:04X}", word(0) as u16),
        "float" => double(widened(word(0) as u32)),
        "x86_fp80" => format!("0xK{:016X}{:04X}", word(0), word(1) as u16),
        "fp128" => format!("0xL{:016X}{:016X}", word(0), word(1)),
        "ppc_fp128" => format!("0xM{:016X}{:016X}", word(0), word(1)),
        _ => double(f64::from_bits(word(0))),
    }
}

/// IR spells a `float` as the `double` of the same value. A conversion would make a signaling NaN quiet.
fn widened(bits: u32) -> f64 {
    let (value, bits) = (f32::from_bits(bits), u64::from(bits));
    if value.is_nan() {
        f64::from_bits(bits >> 31 << 63 | 0x7FF << 52 | (bits & 0x7F_FFFF) << 29)
    } else {
        value.into()
    }
}

/// Seven digits where they give the exact value, and else the bits.
fn double(value: f64) -> String {
    let short = format!("{value:.6e}");
    match short.split_once('e') {
        Some((digits, exponent)) if short.parse() == Ok(value) => {
            let (sign, exponent) = exponent.strip_prefix('-').map_or(('+', exponent), |rest| ('-', rest));
            format!("{digits}e{sign}{exponent:0>2}")
        }
        _ => format!("0x{:016X}", value.to_bits()),
    }
}
