//! What a build of the output assumes: a GPU, and the releases of the tools that take it.

use ptxfix_ir::dialects::{NEWEST, OLDEST};
use ptxfix_isa::{Gpu, Version};

use super::Command;
use crate::fix::Context;
use crate::options::{CudaVersion, LlvmVersion};
use crate::report::Provider;
use crate::rules::IrPass;
use crate::rules::convert::Goal;
use crate::toolchain::{Toolchain, cuda, llc_knows, newest_ptx_of, nvvm};

/// How the output becomes machine code.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BuildPlan {
    /// The commands, even where plain `llc -mcpu` and `ptxas -arch` would do.
    pub commands: Vec<Command>,
    /// The GPU that they build for, such as `sm_90a`.
    pub gpu: String,
    /// For IR, the first and the last release of llc that compile it with these commands. It is worked out only under
    /// [`Setup::finds_releases`](crate::Setup::finds_releases), and is missing where the tables have no such release.
    pub llvm: Option<(u32, u32)>,
    /// For PTX, the first release of CUDA that assembles it, if the tables have that.
    pub first_cuda: Option<CudaVersion>,
    /// The last release of CUDA that has the GPU, if a later one has dropped it.
    pub last_cuda: Option<CudaVersion>,
    /// Plain llc and ptxas would do, so the report leaves the commands out.
    pub(crate) is_implied: bool,
}

impl BuildPlan {
    /// `is_plain` says that llc and ptxas need nothing but the GPU's name.
    pub(super) fn new(cx: &Context, commands: Vec<Command>, gpu: &str, is_plain: bool) -> Self {
        Self {
            commands,
            gpu: gpu.to_owned(),
            last_cuda: Gpu::named(gpu.as_bytes()).and_then(Gpu::dropped_by).and_then(cuda::last_before),
            is_implied: is_plain && !cx.job.setup.always,
            ..Self::default()
        }
    }

    /// The commands that the user has to be told.
    pub(crate) fn stated_commands(&self) -> &[Command] {
        if self.is_implied { &[] } else { &self.commands }
    }
}

/// The first toolkit that reads a version of PTX and has a GPU.
pub(super) fn first_cuda(version: Option<Version>, gpu: &str) -> Option<CudaVersion> {
    let gpu = Gpu::named(gpu.as_bytes())?;
    cuda::first_assembling(version?.max(gpu.version()))
}

/// The chosen release of llc, or else the newest unbroken run of those that compile the output for a GPU. `ptx` is
/// the 75 of a PTX 7.5 that the commands ask for.
pub(super) fn llc_releases(pass: &IrPass, gpu: &str, ptx: Option<u32>) -> Option<(u32, u32)> {
    if let Some(LlvmVersion(chosen)) = pass.cx.options.llvm {
        return Some((chosen, chosen));
    }
    let gpu = Gpu::named(gpu.as_bytes())?;
    let compiles = |&release: &u32| {
        let choosing = Context { toolchain: Toolchain::llc(release), ..*pass.cx };
        pass.toolchain().may_be(release)
            && !pass.out.is_ruled_out(release)
            && llc_knows(LlvmVersion(release), gpu)
            && ptx.is_none_or(|ptx| ptx <= newest_ptx_of(LlvmVersion(release)))
            && has_intrinsics(pass, release, gpu)
            && Goal::is_needless(&choosing, pass.module)
    };
    let last = (OLDEST..=NEWEST).rev().find(compiles)?;
    Some(((OLDEST..last).rev().take_while(compiles).last().unwrap_or(last), last))
}

fn has_intrinsics(pass: &IrPass, release: u32, gpu: Gpu) -> bool {
    let called = pass.externals.iter().filter(|external| external.provider == Provider::Native);
    called.map(|external| &external.name).all(|name| match name.strip_prefix(nvvm::PREFIX) {
        // A branch on `__nvvm_reflect` may guard a call that this GPU lacks.
        Some(name) => nvvm::needs(name)
            .iter()
            .any(|&(own, need)| own == release && (need.is_met_by(gpu) || pass.module.reflects())),
        None => name
            .strip_prefix("llvm.")
            .is_none_or(|name| Toolchain::llc(release).has_intrinsic(name.as_bytes())),
    })
}
