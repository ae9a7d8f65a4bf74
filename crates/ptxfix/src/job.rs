//! How one module is repaired: the user's options, and what the front end knows about its surroundings.

use std::sync::Arc;

use crate::link::Library;
use crate::options::Options;

/// The [`Options`] for one module, and what surrounds it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Job {
    /// How to repair.
    pub options: Options,
    /// What the build commands refer to.
    pub setup: Setup,
    /// What IR takes its missing definitions from. Where several define a name, the first one counts.
    pub libraries: Vec<Arc<Library>>,
    /// Report the kernels and exported variables that need a new name, and leave them. This is for a
    /// caller that cannot tell the host about a new one.
    pub keep_host_names: bool,
}

impl Job {
    /// A job that knows nothing of its surroundings.
    pub fn new(options: Options) -> Self {
        Self { options, ..Self::default() }
    }
}

/// The files, tools and GPU that the build commands refer to.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Setup {
    /// The file that holds the repaired text.
    pub file: Option<String>,
    /// The input file, where the repaired text went to no file. The commands then start by saving it.
    pub unsaved_input: Option<String>,
    /// libdevice's bitcode.
    pub libdevice: Option<String>,
    /// What follows the names of LLVM's tools, such as `-19`.
    pub llvm_suffix: String,
    /// Releases of LLVM, each with such a suffix. The commands for IR name the first that can compile it, if one can.
    pub llvm_installed: Vec<(u32, String)>,
    /// Give the commands even where plain llc and ptxas would do.
    pub always: bool,
    /// Work out which releases of llc compile the output, for [`BuildPlan::llvm`](crate::BuildPlan::llvm).
    pub finds_releases: bool,
    /// Have the last command assemble one PTX file that needs no linking, where it would else link objects.
    pub wants_ptx: bool,
    /// The path of the `ptxfix` command, if that is not on PATH.
    pub ptxfix: Option<String>,
    /// The GPU to build for, such as `sm_90`, where [`Options::arch`] names none.
    pub arch: Option<String>,
}
