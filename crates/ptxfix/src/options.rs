//! What the caller chooses.

use std::fmt;
use std::str::FromStr;

use ptxfix_isa::Gpu;
use serde::{Deserialize, Serialize};

/// How to repair. The default is safe for every supported toolchain.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Options {
    /// The input's language. Without it, the content decides.
    pub language: Option<Language>,
    /// The LLVM release that will compile the output. IR is converted for it.
    pub llvm: Option<LlvmVersion>,
    /// NVIDIA's libNVVM will compile the output, in place of llc. [`Self::arch`] says which of its dialects.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub nvvm: bool,
    /// The CUDA toolkit that will assemble the output.
    pub cuda: Option<CudaVersion>,
    /// The GPU that will run the output. Without it, the one that the module names.
    pub arch: Option<Arch>,
    /// Leave alone whatever the toolchain already accepts.
    pub minimal: bool,
    /// Unresolved externs are expected, as with `ptxas -c`.
    pub relocatable: bool,
    /// When to call libdevice.
    pub libdevice: Libdevice,
    /// Turn a host triple into nvptx64, where the layouts agree.
    pub retarget: bool,
    /// The ids of rules to switch off.
    pub skip: Vec<String>,
    /// The ids of rules that may also make the repairs which guess or give something up, or `all`.
    pub allow: Vec<String>,
    /// The functions to make kernels of, by their plain or demangled names. What no kernel reaches is dropped.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub kernel: Vec<String>,
    /// Keep the prose, fences and `>` marks around the code in the output.
    #[serde(skip)]
    pub keep_wrapping: bool,
}

/// One option with its value, as the command line spells them. A switch has `true` or `false`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Setting {
    /// The flag's name without its dashes, such as `arch`.
    pub option: String,
    /// Such as `sm_80`. For `allow` and `kernel`, one more of them.
    pub value: String,
}

impl Setting {
    pub(crate) fn new(option: &str, value: impl fmt::Display) -> Self {
        Self { option: option.to_owned(), value: value.to_string() }
    }
}

/// The two languages that ptxfix reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Language {
    /// LLVM IR as text.
    #[serde(rename = "llvm-ir", alias = "ir")]
    LlvmIr,
    /// NVIDIA's PTX.
    #[serde(rename = "ptx")]
    Ptx,
}

/// When math calls become libdevice calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Libdevice {
    /// Where the toolchain cannot lower or resolve them. GCC's PTX, which has its own libm, only gets a warning.
    #[default]
    Auto,
    /// Also in GCC's PTX, and where llc would emit an approximate instruction.
    Always,
    /// Never: such calls are reported.
    Never,
}

/// A major LLVM release, from 14 to 22.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "u32")]
pub struct LlvmVersion(pub(crate) u32);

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
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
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

impl fmt::Display for CudaVersion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// A GPU such as `sm_80` or `sm_90a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Arch {
    number: u8,
    suffix: Option<char>,
}

impl Arch {
    pub(crate) fn gpu(self) -> Option<Gpu> {
        Gpu::named(self.to_string().as_bytes())
    }

    pub(crate) fn number(self) -> u32 {
        self.number.into()
    }

    pub(crate) fn is_newer_than_table(self) -> bool {
        Gpu::all().all(|gpu| gpu.number() < self.number.into())
    }
}

impl FromStr for Arch {
    type Err = String;

    /// Takes `sm_80`, `compute_80` and `80` alike.
    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.strip_prefix("sm_").or(text.strip_prefix("compute_")).unwrap_or(text);
        let digits = name.trim_end_matches(['a', 'f']);
        let number = digits.parse().map_err(|_| "expected a GPU such as sm_80 or sm_90a")?;
        Ok(Self { number, suffix: name[digits.len()..].chars().next() })
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "sm_{}{}", self.number, String::from_iter(self.suffix))
    }
}

/// Lets serde read and write some types as the text that the command line has for them.
macro_rules! as_text {
    ($($name:ident)*) => {$(
        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                text.parse()
            }
        }

        impl From<$name> for String {
            fn from(value: $name) -> Self {
                value.to_string()
            }
        }
    )*};
}

as_text!(CudaVersion Arch);
