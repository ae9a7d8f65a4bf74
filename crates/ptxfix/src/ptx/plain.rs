//! Recognizes, with no lookup, the operands and opcodes that tell the scanner nothing new.
//!
//! Nearly all of a compiler's PTX is opcodes that came before, and registers such as `%rd12` from a
//! range that hides nothing. Both caches here may forget: the scanner then takes its general path.

use super::lex;

const ONES: u64 = u64::from_le_bytes([1; 8]);

/// How many of these bytes are digits, up to seven, and a number that orders them as their value does.
#[inline(always)]
fn digits(bytes: [u8; 8]) -> (usize, u64) {
    let values = u64::from_le_bytes(bytes) ^ (ONES * u64::from(b'0'));
    // Adding 118 sets the top bit of each byte that is above 9.
    let others = (values.wrapping_add(ONES * 118) | values) & (ONES * 0x80) | 1 << 63;
    let count = others.trailing_zeros() / 8;
    (count as usize, values.swap_bytes() >> 8 >> (56 - 8 * count))
}

/// The sizes of the visible ranges whose members' uses are not recorded. It holds those with one or
/// two small letters after the `%`, as all compilers name them.
pub(super) struct PlainRanges([u64; 1024]);

impl Default for PlainRanges {
    fn default() -> Self {
        Self([0; 1024])
    }
}

#[inline(always)]
fn slot(first: u8, second: u8) -> usize {
    usize::from(first & 31) << 5 | usize::from(second & 31)
}

impl PlainRanges {
    /// A size of 0 forgets the stem.
    pub fn set(&mut self, stem: &[u8], size: u32) {
        let slot = match *stem {
            [b'%', first @ b'a'..=b'z'] => slot(first, 0),
            [b'%', first @ b'a'..=b'z', second @ b'a'..=b'z'] => slot(first, second),
            _ => return,
        };
        // One digit to a byte, as `digits` gives them.
        let places =
            std::iter::successors(Some(size.min(9_999_999)), |&rest| (rest > 9).then_some(rest / 10));
        self.0[slot] = places.enumerate().map(|(place, rest)| u64::from(rest % 10) << (8 * place)).sum();
    }

    /// Where a member of one, an integer, or a float such as `0f3F800000` ends, if one starts at
    /// `at`. The caller checks that no more of a name follows.
    #[inline(always)]
    pub fn operand(&self, text: &[u8], at: usize) -> Option<usize> {
        let bytes: &[u8; 11] = text.split_at_checked(at)?.1.first_chunk()?;
        let ([_, from_second @ .., _, _], [_, _, from_third @ .., _], [_, _, _, from_fourth @ ..]) =
            (bytes, bytes, bytes);
        match *bytes {
            [b'%', first @ b'a'..=b'z', second, ..] => {
                let has_second = second.is_ascii_lowercase();
                let stem = 2 + usize::from(has_second);
                let (count, index) = digits(*if has_second { from_fourth } else { from_third });
                (count > 0 && index < self.0[slot(first, second * u8::from(has_second))])
                    .then_some(at + stem + count)
            }
            [b'0', b'f' | b'd' | b'x', ..] => Some(lex::word(text, at)),
            [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => Some(at + 1 + digits(*from_second).0),
            _ => None,
        }
    }
}

/// The short opcodes that were seen lately.
pub(super) struct SeenOpcodes([u128; 1024]);

impl Default for SeenOpcodes {
    fn default() -> Self {
        Self([0; 1024])
    }
}

impl SeenOpcodes {
    /// Notes the opcode that ends `before`, and tells whether it is known to have come earlier.
    #[inline(always)]
    pub fn repeats(&mut self, before: &[u8], length: usize) -> bool {
        let Some(bytes) = before.last_chunk().filter(|_| (1..=16).contains(&length)) else { return false };
        let key = u128::from_le_bytes(*bytes) >> (128 - 8 * length);
        let hash = (key as u64).wrapping_add((key >> 61) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        std::mem::replace(&mut self.0[(hash >> 54) as usize], key) == key
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_member_is_known_up_to_the_size_of_its_range() {
        let mut ranges = PlainRanges::default();
        for size in [1, 10, 987, 1_234_567] {
            ranges.set(b"%rd", size);
            let end = |name: String| ranges.operand(format!("{name:30}").as_bytes(), 0);
            let last = format!("%rd{}", size - 1);
            assert_eq!(end(last.clone()), Some(last.len()));
            assert_eq!([end(format!("%rd{size}")), end("%rd".into()), end("%r0".into())], [None; 3]);
        }
    }
}
