//! What a feature asks of `.version` and `.target`.

use std::fmt;

use crate::{Gpu, Gpus, Version};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Need {
    /// The lowest `.version`.
    pub version: Version,
    /// The targets that have it.
    pub gpus: Gpus,
}

impl Need {
    pub const NOTHING: Self = Self { version: Version(1, 0), gpus: Gpus::ALL };

    /// What two features need together.
    pub fn and(self, other: Self) -> Self {
        Self { version: self.version.max(other.version), gpus: self.gpus & other.gpus }
    }

    /// The lowest `.version` on one target. What starts at sm_89, the conversions of FP8, came to that GPU later than to
    /// sm_90.
    pub fn version_on(self, gpu: Gpu) -> Version {
        let is_late = gpu.number() == 89 && self.gpus.lowest() == [gpu];
        if is_late { self.version.max(Version(8, 1)) } else { self.version }
    }

    /// Reads `7.8 sm_90`, `8.6 sm_100f|sm_110f`, or either part alone.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        text.split_whitespace().try_fold(Self::NOTHING, |need, word| match Version::parse(word.as_bytes()) {
            Some(version) => Some(Self { version, ..need }),
            None => {
                let add = |gpus: Gpus, name: &str| Some(gpus | Gpu::named(name.as_bytes())?.and_later());
                Some(Self { gpus: word.split('|').try_fold(Gpus::NONE, add)?, ..need })
            }
        })
    }
}

/// `PTX 7.8, sm_90`
impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let version = (self.version > Version::OLDEST_CHECKED).then(|| format!("PTX {}", self.version));
        let gpus: Vec<String> = self.gpus.lowest().iter().map(Gpu::to_string).collect();
        let gpus = (self.gpus != Gpus::ALL).then(|| gpus.join(" or "));
        match (version, gpus) {
            (Some(version), Some(gpus)) => write!(f, "{version}, {gpus}"),
            (Some(only), None) | (None, Some(only)) => f.write_str(&only),
            (None, None) => write!(f, "PTX {}, sm_20", Version::OLDEST_CHECKED),
        }
    }
}
