//! The GPUs that `.target` and `-arch` name.

use std::fmt;
use std::ops::{BitAnd, BitOr};

use crate::Version;

/// Each name after `sm_`, from the oldest, with the first version of PTX that has it.
#[rustfmt::skip]
const GPUS: [(&str, Version); 48] = [
    ("10", Version(1, 0)), ("11", Version(1, 0)), ("12", Version(1, 2)), ("13", Version(1, 2)),
    ("20", Version(2, 0)), ("21", Version(2, 0)),
    ("30", Version(3, 0)), ("32", Version(4, 0)), ("35", Version(3, 1)), ("37", Version(4, 1)),
    ("50", Version(4, 0)), ("52", Version(4, 1)), ("53", Version(4, 2)),
    ("60", Version(5, 0)), ("61", Version(5, 0)), ("62", Version(5, 0)),
    ("70", Version(5, 1)), ("72", Version(6, 1)), ("75", Version(6, 3)),
    ("80", Version(7, 0)), ("82", Version(6, 2)), ("86", Version(7, 1)), ("87", Version(7, 4)),
    ("88", Version(9, 0)), ("89", Version(7, 8)),
    ("90", Version(7, 8)), ("90a", Version(8, 0)),
    ("100", Version(8, 6)), ("100f", Version(8, 8)), ("100a", Version(8, 6)),
    ("101", Version(8, 6)), ("101f", Version(8, 8)), ("101a", Version(8, 6)),
    ("103", Version(8, 8)), ("103f", Version(8, 8)), ("103a", Version(8, 8)),
    ("107", Version(9, 4)), ("107f", Version(9, 4)), ("107a", Version(9, 4)),
    ("110", Version(9, 0)), ("110f", Version(9, 0)), ("110a", Version(9, 0)),
    ("120", Version(8, 7)), ("120f", Version(8, 8)), ("120a", Version(8, 7)),
    ("121", Version(8, 8)), ("121f", Version(8, 8)), ("121a", Version(8, 8)),
];

/// `sm_90`. With `f`, it has the features of its family too, and with `a` also those that are its alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Gpu(u8);

impl Gpu {
    /// From the oldest.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..GPUS.len() as u8).map(Self)
    }

    /// Takes `sm_80` and `compute_80` alike.
    pub fn named(name: &[u8]) -> Option<Self> {
        let name = name.strip_prefix(b"sm_").or(name.strip_prefix(b"compute_"))?;
        Self::all().find(|gpu| gpu.name().as_bytes() == name)
    }

    fn name(self) -> &'static str {
        GPUS[usize::from(self.0)].0
    }

    /// The 90 of `sm_90a`.
    pub fn number(self) -> u32 {
        self.name()
            .bytes()
            .filter(u8::is_ascii_digit)
            .fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0'))
    }

    /// The `a` of `sm_90a`.
    pub fn suffix(self) -> Option<char> {
        self.name().chars().find(char::is_ascii_alphabetic)
    }

    /// The first version of PTX that has it.
    pub fn version(self) -> Version {
        GPUS[usize::from(self.0)].1
    }

    /// The first major release of CUDA that makes no code for it. A `.target` may still name it.
    pub fn dropped_by(self) -> Option<u32> {
        match self.number() {
            ..30 | 82 => Some(9),
            30..35 => Some(11),
            35..50 => Some(12),
            50..75 | 101 => Some(13),
            _ => None,
        }
    }

    /// CUDA 13 calls sm_101 sm_110.
    fn chip(self) -> u32 {
        if self.number() == 101 { 110 } else { self.number() }
    }

    /// Whether a GPU can run PTX that has this one as its `.target`.
    pub fn runs_on(self, gpu: Self) -> bool {
        match self.suffix() {
            None => gpu.number() >= self.number() || gpu.chip() == self.chip(),
            Some('f') => gpu.chip() / 10 == self.chip() / 10 && gpu.chip() >= self.chip(),
            Some(_) => gpu.chip() == self.chip(),
        }
    }

    /// The targets that have all that this one has.
    pub fn and_later(self) -> Gpus {
        let is_as_specific = |other: Self| match self.suffix() {
            None => true,
            Some('f') => other.suffix().is_some(),
            suffix => other.suffix() == suffix,
        };
        Self::all().filter(|&other| self.runs_on(other) && is_as_specific(other)).collect()
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sm_{}", self.name())
    }
}

/// A set of GPUs, with one bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Gpus(u64);

impl Gpus {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self((1 << GPUS.len()) - 1);

    pub fn contains(self, gpu: Gpu) -> bool {
        self.0 >> gpu.0 & 1 == 1
    }

    pub fn iter(self) -> impl Iterator<Item = Gpu> {
        Gpu::all().filter(move |&gpu| self.contains(gpu))
    }

    /// The fewest members that stand for all, each with [those after it](Gpu::and_later).
    pub fn lowest(self) -> Vec<Gpu> {
        let (mut lowest, mut covered) = (Vec::new(), Self::NONE);
        // A chip with two names goes by the newer.
        for gpu in self.iter().filter(|gpu| gpu.chip() == gpu.number()) {
            if !covered.contains(gpu) {
                lowest.push(gpu);
                covered = covered | gpu.and_later();
            }
        }
        lowest
    }
}

impl FromIterator<Gpu> for Gpus {
    fn from_iter<I: IntoIterator<Item = Gpu>>(gpus: I) -> Self {
        Self(gpus.into_iter().fold(0, |bits, gpu| bits | 1 << gpu.0))
    }
}

impl BitAnd for Gpus {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Gpus {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
