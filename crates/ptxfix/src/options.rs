//! What the caller chooses.

use serde::{Deserialize, Serialize};

use crate::build::LinkPaths;
use crate::siblings::Siblings;
use crate::toolchain::{CudaVersion, LlvmVersion};

/// How to repair. The default is safe for every supported toolchain.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Options {
    /// The input's language. Without it, the content decides.
    pub language: Option<Language>,
    /// The LLVM release that will compile the output.
    pub llvm: Option<LlvmVersion>,
    /// The CUDA toolkit that will assemble the output.
    pub cuda: Option<CudaVersion>,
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
    /// Keep the prose, fences and `>` marks around the code in the output.
    #[serde(skip)]
    pub keep_wrapping: bool,
    #[doc(hidden)]
    #[serde(skip)]
    pub link: LinkPaths,
    #[doc(hidden)]
    #[serde(skip)]
    pub siblings: Option<Siblings>,
    /// In PTX, report the kernels and exported variables that need a new name, and leave them.
    #[doc(hidden)]
    #[serde(skip)]
    pub keep_host_names: bool,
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
