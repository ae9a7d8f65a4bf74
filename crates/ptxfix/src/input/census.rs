//! One pass that rules out the rare things, each of which would otherwise cost a search of the whole text.

use wide::{i16x8, u8x16};

/// What a text may hold. A `false` is certain.
#[derive(Clone, Copy)]
pub(crate) struct Census {
    /// A byte past ASCII, a NUL or a vertical tab.
    pub has_odd_bytes: bool,
    /// Three backticks or tildes.
    pub has_fence: bool,
    /// Three dots.
    pub has_dots: bool,
}

impl Census {
    pub fn of(text: &[u8]) -> Self {
        let (chunks, rest) = text.as_chunks::<16>();
        let last = std::array::from_fn(|index| rest.get(index).copied().unwrap_or(b' '));
        let (mut odd, mut fences, mut gaps) = (u8x16::splat(0), i16x8::splat(0), i16x8::splat(0));
        let [nul, tab] = [0, 0x0B].map(u8x16::splat);
        let [dots, ticks, tildes] =
            [b'.', b'`', b'~'].map(|sign| i16x8::splat(i16::from_ne_bytes([sign; 2])));
        for part in [chunks, &[last]] {
            for chunk in part {
                let bytes = u8x16::from_array(*chunk);
                // Only each byte's top bit counts.
                odd |= bytes | bytes.simd_eq(nul) | bytes.simd_eq(tab);
                // Of three equal bytes, two fill one of these lanes.
                let pairs: i16x8 = wide::bytemuck::cast(bytes);
                fences |= pairs.simd_eq(ticks) | pairs.simd_eq(tildes);
                gaps |= pairs.simd_eq(dots);
            }
        }
        Self { has_odd_bytes: odd.to_bitmask() != 0, has_fence: fences.any(), has_dots: gaps.any() }
    }
}
