//! The releases of LLVM and CUDA that the output must suit.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A major LLVM release, from 14 to 22.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "u32")]
pub struct LlvmVersion(u32);

impl TryFrom<u32> for LlvmVersion {
    type Error = String;

    fn try_from(major: u32) -> Result<Self, String> {
        if (14..=22).contains(&major) {
            Ok(Self(major))
        } else {
            Err(format!(
                "ptxfix knows LLVM 14 to 22, not {major}; leave the version out to be safe for all of them"
            ))
        }
    }
}

impl FromStr for LlvmVersion {
    type Err = String;

    /// Takes `19` and `19.1.7` alike.
    fn from_str(text: &str) -> Result<Self, String> {
        let major = text.split('.').next().and_then(|major| major.parse::<u32>().ok());
        major.ok_or("expected an LLVM release such as 19")?.try_into()
    }
}

impl fmt::Display for LlvmVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The measured releases (14, 16, 19 and 22) between which the user's llc lies. One that was not
/// measured is assumed to have the faults of both its neighbours.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Llc {
    oldest: u32,
    newest: u32,
}

impl Llc {
    pub fn new(version: Option<LlvmVersion>) -> Self {
        let (oldest, newest) = match version.map(|version| version.0) {
            None => (14, 22),
            Some(15) => (14, 16),
            Some(17 | 18) => (16, 19),
            Some(20 | 21) => (19, 22),
            Some(measured) => (measured, measured),
        };
        Self { oldest, newest }
    }

    /// Leaves out the releases before one, unless that leaves none.
    pub fn from(self, release: u32) -> Self {
        Self { oldest: release.clamp(self.oldest, self.newest), ..self }
    }

    pub fn may_predate(self, release: u32) -> bool {
        self.oldest < release
    }

    pub fn may_reach(self, release: u32) -> bool {
        self.newest >= release
    }
}

/// A CUDA toolkit release such as 12.9.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct CudaVersion {
    pub(crate) major: u32,
    pub(crate) minor: u32,
}

impl FromStr for CudaVersion {
    type Err = String;

    /// Takes `12` (which is 12.0), `12.9` and `12.9.86`.
    fn from_str(text: &str) -> Result<Self, String> {
        let mut parts = text.split('.').map(str::parse::<u32>);
        match (parts.next(), parts.next().unwrap_or(Ok(0))) {
            (Some(Ok(major @ 9..=99)), Ok(minor @ 0..=99)) => Ok(Self { major, minor }),
            _ => Err("expected a CUDA release from 9.0 on, such as 12.9".to_owned()),
        }
    }
}

impl TryFrom<String> for CudaVersion {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<CudaVersion> for String {
    fn from(version: CudaVersion) -> Self {
        version.to_string()
    }
}

impl fmt::Display for CudaVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}
