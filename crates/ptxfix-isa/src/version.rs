//! The versions of PTX.

use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(pub u32, pub u32);

/// The last minor version of PTX 1 to 9.
const LAST_MINORS: [u32; 9] = [5, 3, 2, 3, 1, 5, 8, 8, 5];

impl Version {
    /// PTX 1 has rules of its own, which the table leaves out.
    pub const OLDEST_CHECKED: Self = Self(2, 0);
    pub const NEWEST: Self = Self(9, LAST_MINORS[8]);

    pub fn parse(text: &[u8]) -> Option<Self> {
        let (major, minor) = str::from_utf8(text).ok()?.split_once('.')?;
        Some(Self(major.parse().ok()?, minor.parse().ok()?))
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (1..).zip(LAST_MINORS).flat_map(|(major, last)| (0..=last).map(move |minor| Self(major, minor)))
    }

    /// The newest version that exists and is no newer than this one.
    pub fn real(self) -> Self {
        Self::all().take_while(|&real| real <= self).last().unwrap_or(Self(1, 0))
    }

    /// The newest version that the ptxas of a CUDA release reads, where that is known.
    pub fn read_by(major: u32, minor: u32) -> Option<Self> {
        Some(match (major, minor) {
            (9, _) => Self(6, minor.min(2)),
            (10, _) => Self(6, 3 + minor.min(2)),
            (11, _) => Self(7, minor.min(8)),
            (12, 0..=5) => Self(8, minor),
            (12, _) => Self(8, minor.min(9) - 1),
            (13, _) => Self(9, minor),
            _ => return None,
        })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}
