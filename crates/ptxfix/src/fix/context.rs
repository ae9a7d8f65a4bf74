//! What a rule reads besides the module.

use std::sync::Arc;

use ptxfix_ir::dialects::OLDEST;
use ptxfix_isa::{Gpu, Version};
use rustc_hash::{FxHashMap, FxHashSet};

use super::finding::RuleId;
use crate::analysis::namer::NameSet;
use crate::analysis::{SymbolId, ir, ptx};
use crate::input::Reading;
use crate::job::Job;
use crate::options::{Arch, Options};
use crate::report::Severity;
use crate::toolchain::operations::Backend;
use crate::toolchain::{Toolchain, architecture, known_to_llc};

#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub job: &'a Job,
    pub options: &'a Options,
    /// The compiler that will take IR, whichever releases can read the input.
    pub toolchain: Toolchain,
    pub reading: &'a Reading<'a>,
    /// What ends a line of added text.
    pub newline: &'static str,
    /// The text has gaps, so what it lacks proves nothing.
    pub is_excerpt: bool,
    pub siblings: &'a Siblings,
    /// The input is IR that was written for a CPU, and `--retarget` moves it to the GPU. A rule that withholds an edit
    /// from such a module goes by the option, since a second run, which finds the GPU's triple, has to withhold it too.
    pub is_retargeted: bool,
}

/// What the other modules of the program have settled.
#[derive(Clone, Debug, Default)]
pub(crate) struct Siblings {
    /// Some are repaired in this call.
    pub exist: bool,
    /// The new name of each exported symbol that has one.
    pub renames: FxHashMap<Vec<u8>, String>,
    /// What nothing else may be renamed to. Each module's namer shares it, since a copy would cost more than the repair.
    pub taken: Arc<NameSet>,
    /// What one of them defines and exports, once all have been read.
    pub defined: Option<FxHashSet<Vec<u8>>>,
}

impl<'a> Context<'a> {
    pub fn new(job: &'a Job, reading: &'a Reading<'a>, siblings: &'a Siblings) -> Self {
        let toolchain = job.options.llvm.map_or(Toolchain::ANY_LLC, |llvm| Toolchain::llc(llvm.0));
        Self {
            job,
            options: &job.options,
            toolchain,
            reading,
            newline: reading.newline(),
            is_excerpt: !reading.gaps().is_empty(),
            siblings,
            is_retargeted: false,
        }
    }

    /// Adds what follows from the input, which is IR.
    pub fn for_ir(&self, module: &ir::Module) -> Self {
        let toolchain =
            if self.options.nvvm { Toolchain::libnvvm(self.capability(module)) } else { self.toolchain };
        Self { toolchain, is_retargeted: self.options.retarget && !module.is_for_gpu(), ..*self }
    }

    pub fn runs(&self, rule: RuleId) -> bool {
        !self.options.skip.iter().any(|id| id == rule)
    }

    /// Whether a rule may guess.
    pub(super) fn allows(&self, rule: RuleId) -> bool {
        self.options.allow.iter().any(|id| id == rule || id == "all")
    }

    /// The GPU that the user has named.
    pub fn arch(&self) -> Option<Arch> {
        self.options.arch.or_else(|| self.job.setup.arch.as_ref()?.parse().ok())
    }

    /// The GPU that the user has named, if the table has it.
    pub fn gpu(&self) -> Option<Gpu> {
        self.arch()?.gpu()
    }

    /// The GPU that the user or else the module names, if the table has it.
    pub fn gpu_of(&self, module: &ir::Module) -> Option<Gpu> {
        match self.arch() {
            Some(arch) => arch.gpu(),
            None => Gpu::named(format!("sm_{}", module.architecture?).as_bytes()),
        }
    }

    /// The GPU of a module that names none: sm_80, or the newest of a toolkit that is too old for that.
    pub fn default_gpu(&self) -> Gpu {
        let [oldest, newer @ ..] =
            [b"sm_70", b"sm_75", b"sm_80"].map(|name| Gpu::named(name).expect("the table has it"));
        newer.into_iter().rfind(|gpu| self.cuda_reads(gpu.version())).unwrap_or(oldest)
    }

    /// The newest PTX that the user's toolkit reads, if they have named one.
    pub fn newest_version(&self) -> Option<Version> {
        self.options.cuda.and_then(|cuda| Version::read_by(cuda.major, cuda.minor))
    }

    /// The PTX that llc writes for a GPU unless it is asked for another.
    pub fn written_by_llc(&self, gpu: Option<Gpu>) -> Version {
        let gpu = gpu.unwrap_or_else(|| self.default_gpu());
        self.options.llvm.and_then(|llvm| known_to_llc(llvm, gpu)).unwrap_or(gpu).version()
    }

    pub fn cuda_reads(&self, version: Version) -> bool {
        self.newest_version().is_none_or(|newest| version <= newest)
    }

    /// Whether the user has named a toolkit before a major release.
    pub fn cuda_predates(&self, major: u32) -> bool {
        self.options.cuda.is_some_and(|cuda| cuda.major < major)
    }

    /// Whether PTX is a whole module, so that what it lacks is missing.
    pub fn is_whole(&self, module: &ptx::Module) -> bool {
        !self.is_excerpt && !module.is_fragment()
    }

    /// Whether the toolkit may be older than a release.
    pub fn cuda_may_predate(&self, major: u32, minor: u32) -> bool {
        self.options.cuda.is_none_or(|cuda| (cuda.major, cuda.minor) < (major, minor))
    }

    /// How bad it is that nothing defines a function. With `ptxas -c`, the link may yet.
    pub fn severity_of_extern(&self) -> Severity {
        Severity::of_edit(!self.options.relocatable)
    }

    /// How bad a construct is that builds, and then does something else than on a CPU. Its author may have meant that
    /// for a GPU, but `--retarget` would change the program.
    pub fn severity_of_doubt(&self) -> Severity {
        if self.is_retargeted { Severity::Error } else { Severity::Warning }
    }

    /// The 80 of the `sm_80` that the user or else the module names, or else of the default GPU.
    pub fn capability(&self, module: &ir::Module) -> u32 {
        let in_module = || module.architecture.map(|name| architecture(name.as_bytes()));
        self.arch().map(Arch::number).or_else(in_module).unwrap_or_else(|| self.default_gpu().number())
    }

    /// The number of the oldest GPU that the user's ptxas has. Release 12 starts at sm_50, and 13 at sm_75.
    pub fn oldest_capability(&self) -> u32 {
        if self.cuda_predates(13) { 50 } else { 75 }
    }

    /// The number of the GPU that the commands build for in place of one that is too old for ptxas.
    pub fn fallback_capability(&self) -> u32 {
        self.default_gpu().number().min(75)
    }

    /// The number of the GPU that the commands build for.
    pub fn built_capability(&self, module: &ir::Module) -> u32 {
        let named = self.capability(module);
        if self.arch().is_some() || named >= self.oldest_capability() {
            named
        } else {
            self.fallback_capability()
        }
    }

    /// The back end that the output has to suit: the chosen one, or else the newest llc that reads the module.
    pub fn backend(&self, module: &ir::Module) -> Backend {
        let newest = Toolchain::llc(module.verification.limits.releases().last.max(OLDEST));
        Backend {
            toolchain: self.toolchain.chosen().unwrap_or(newest),
            capability: self.built_capability(module),
        }
    }

    /// Whether other modules may use what this one exports.
    pub fn keeps_exports(&self) -> bool {
        self.options.relocatable || self.siblings.exist
    }

    /// Whether a symbol is an extern that nothing but ptxfix will define.
    pub fn may_supply(&self, module: &ir::Module, id: SymbolId) -> bool {
        let symbol = &module.symbols[id];
        !self.options.relocatable
            && symbol.declaration.as_ref().is_some_and(|found| !found.is_definition)
            && !self.is_excerpt
            && !module.is_fragment
            && module.narrow_triple().is_none()
            && symbol.printed().is_some_and(|name| !self.is_in_sibling(name))
    }

    /// Whether the program has a symbol of this name, so that it is no library's.
    pub fn is_in_sibling(&self, name: &[u8]) -> bool {
        self.siblings.defined.as_ref().is_some_and(|all| all.contains(name))
            || self.siblings.renames.contains_key(name)
    }
}
