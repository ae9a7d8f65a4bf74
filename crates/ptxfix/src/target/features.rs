//! Which `.version` a target or a feature needs, and which one a toolkit reads.

use std::fmt;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::options::CudaVersion;

// Syntax that has no word of its own, as `features.txt` calls it.
pub(crate) const ALIAS: &str = "<alias>";
pub(crate) const MASK: &str = "<address-mask>";
pub(crate) const SECTION_LABEL: &str = "<section-label>";
pub(crate) const LABEL_DIFFERENCE: &str = "<label-difference>";

/// A PTX ISA version.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Version(pub u32, pub u32);

/// The last minor version of PTX 1 to 9.
const LAST_MINORS: [u32; 9] = [5, 3, 2, 3, 1, 5, 8, 8, 5];

impl Version {
    pub const NEWEST: Self = Self(9, LAST_MINORS[8]);

    pub fn parse(text: &[u8]) -> Option<Self> {
        let (major, minor) = str::from_utf8(text).ok()?.split_once('.')?;
        Some(Self(major.parse().ok()?, minor.parse().ok()?))
    }

    /// The newest version that exists and is no newer than this one.
    pub fn real(self) -> Self {
        let major = self.0.clamp(1, Self::NEWEST.0);
        Self(major, LAST_MINORS[major as usize - 1]).min(self.max(Self(1, 0)))
    }

    /// The newest version that a toolkit's ptxas reads, where that is known.
    pub fn read_by(cuda: CudaVersion) -> Option<Self> {
        Some(match (cuda.major, cuda.minor) {
            (9, minor) => Self(6, minor.min(2)),
            (10, minor) => Self(6, 3 + minor.min(2)),
            (11, minor) => Self(7, minor.min(8)),
            (12, minor @ 0..=5) => Self(8, minor),
            (12, minor) => Self(8, minor.min(9) - 1),
            (13, minor) => Self(9, minor),
            _ => return None,
        })
    }

    /// The oldest version that has a target such as `sm_90a`, where that is known.
    pub fn of_target(target: &[u8]) -> Option<Self> {
        Some(match str::from_utf8(target).ok()?.split_once('_')?.1 {
            "10" | "11" | "12" | "13" => Self(1, 0),
            "20" | "21" => Self(2, 0),
            "30" => Self(3, 0),
            "35" => Self(3, 1),
            "32" | "50" => Self(4, 0),
            "37" | "52" => Self(4, 1),
            "53" => Self(4, 2),
            "60" | "61" | "62" => Self(5, 0),
            "70" => Self(5, 1),
            "72" => Self(6, 1),
            "75" => Self(6, 3),
            "80" => Self(7, 0),
            "86" => Self(7, 1),
            "87" => Self(7, 4),
            "89" | "90" => Self(7, 8),
            "90a" => Self(8, 0),
            "100" | "100a" | "101" | "101a" => Self(8, 6),
            "120" | "120a" => Self(8, 7),
            "100f" | "101f" | "103" | "103a" | "103f" | "120f" | "121" | "121a" | "121f" => Self(8, 8),
            "88" | "110" | "110a" | "110f" => Self(9, 0),
            "107" | "107a" | "107f" => Self(9, 4),
            _ => return None,
        })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

struct Pattern {
    version: Version,
    /// The mnemonic, which is empty for any, and the modifiers.
    words: Vec<&'static [u8]>,
    without: Vec<&'static [u8]>,
}

#[derive(Default)]
struct Table {
    patterns: Vec<Pattern>,
    words: FxHashSet<&'static [u8]>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    for (version, entries) in include_str!("features.txt").lines().filter_map(|line| line.split_once(' ')) {
        let Some(version) = Version::parse(version.as_bytes()) else { continue };
        for entry in entries.split(' ') {
            let mut parts = entry.as_bytes().split(|&byte| byte == b'-' && !entry.starts_with('<'));
            let (words, without) = (words(parts.next().unwrap_or_default()), parts.collect());
            table.words.extend(&words);
            table.patterns.push(Pattern { version, words, without });
        }
    }
    table
});

/// A mnemonic, which a directive lacks, and each modifier.
pub(crate) fn words(feature: &[u8]) -> Vec<&[u8]> {
    feature.split(|&byte| byte == b'.').map(<[u8]>::trim_ascii).collect()
}

/// The version that a feature needs at least, and whether all its words are known, so that it needs no more.
pub(crate) fn needs(feature: &[u8]) -> (Version, bool) {
    let used = words(feature);
    let matches = |pattern: &&Pattern| {
        (pattern.words[0].is_empty() || pattern.words[0] == used[0])
            && pattern.words[1..].iter().all(|word| used[1..].contains(word))
            && !pattern.without.iter().any(|word| used.contains(word))
    };
    let is_known = |word: &&[u8]| {
        let is_shape = matches!(word, [b'm', b'0'..=b'9', rest @ ..] if rest.iter().all(|byte| b"0123456789nk".contains(byte)));
        is_shape
            || TABLE.words.contains(*word)
            || [&b"%envreg"[..], b"%pm", b"collector::"].iter().any(|stem| word.starts_with(stem))
    };
    let version = TABLE.patterns.iter().filter(matches).map(|pattern| pattern.version).max();
    (version.unwrap_or_default(), used.iter().all(is_known))
}
