//! The types that instructions and declarations name.

use std::fmt;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Predicate,
    Bits,
    Integer,
    Float,
    /// A format that no register has, such as `.bf16`. It lives in a `.b` register of its width.
    Format,
    /// A texture, a sampler or a surface.
    Opaque,
}

use Class::*;

#[rustfmt::skip]
const TYPES: [(&str, u8, Class); 59] = [
    ("pred", 1, Predicate),
    ("b8", 8, Bits), ("b16", 16, Bits), ("b32", 32, Bits), ("b64", 64, Bits), ("b128", 128, Bits),
    ("u8", 8, Integer), ("u16", 16, Integer), ("u32", 32, Integer), ("u64", 64, Integer),
    ("s8", 8, Integer), ("s16", 16, Integer), ("s32", 32, Integer), ("s64", 64, Integer),
    ("f16", 16, Float), ("f16x2", 32, Float), ("f32", 32, Float), ("f64", 64, Float),
    ("texref", 0, Opaque), ("samplerref", 0, Opaque), ("surfref", 0, Opaque),
    ("b1", 1, Format), ("b2", 2, Format), ("b4", 4, Format), ("u2", 2, Format), ("u4", 4, Format),
    ("s2", 2, Format), ("s4", 4, Format),
    ("u8x4", 32, Format), ("s8x4", 32, Format), ("u16x2", 32, Format), ("s16x2", 32, Format),
    ("bf16", 16, Format), ("bf16x2", 32, Format), ("tf32", 32, Format), ("f32x2", 64, Format),
    ("e4m3", 8, Format), ("e4m3x2", 16, Format), ("e4m3x4", 32, Format),
    ("e5m2", 8, Format), ("e5m2x2", 16, Format), ("e5m2x4", 32, Format),
    ("e2m3", 8, Format), ("e2m3x2", 16, Format), ("e2m3x4", 32, Format),
    ("e3m2", 8, Format), ("e3m2x2", 16, Format), ("e3m2x4", 32, Format),
    ("e2m1", 4, Format), ("e2m1x2", 8, Format), ("e2m1x4", 16, Format), ("e2m1p4x4", 32, Format),
    ("ue8m0", 8, Format), ("ue8m0x2", 16, Format), ("ue8m0x4", 32, Format),
    ("ue4m3", 8, Format), ("ue5m3", 8, Format), ("ue5m3x2", 16, Format), ("s2f6x2", 16, Format),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(u8);

impl Type {
    pub const PRED: Self = Self(0);
    pub const B32: Self = Self(3);
    pub const F16X2: Self = Self(15);

    pub fn all() -> impl Iterator<Item = Self> {
        (0..TYPES.len() as u8).map(Self)
    }

    /// By its name without the dot.
    pub fn named(name: &[u8]) -> Option<Self> {
        static BY_NAME: LazyLock<FxHashMap<&[u8], Type>> =
            LazyLock::new(|| Type::all().map(|found| (found.name().as_bytes(), found)).collect());
        BY_NAME.get(name).copied()
    }

    /// The first type that has a class and a width: of the integers, the unsigned one.
    pub fn of(class: Class, bits: u32) -> Option<Self> {
        Self::all().find(|found| found.class() == class && found.bits() == bits)
    }

    pub fn name(self) -> &'static str {
        TYPES[usize::from(self.0)].0
    }

    #[inline]
    pub fn bits(self) -> u32 {
        TYPES[usize::from(self.0)].1.into()
    }

    #[inline]
    pub fn class(self) -> Class {
        TYPES[usize::from(self.0)].2
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, ".{}", self.name())
    }
}
