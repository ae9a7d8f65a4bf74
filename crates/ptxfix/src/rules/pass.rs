//! What the checks of one module share.

use ptxfix_ir::dialects;
use ptxfix_isa::{Gpu, Version};
use ptxfix_syntax::{Span, SyntaxErrorKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::asm::Asm;
use crate::analysis::{StatementError, SymbolId, ir, ptx};
use crate::fix::calls::Redirects;
use crate::fix::names::Plan;
use crate::fix::{Context, Finding, Findings, RuleId};
use crate::link;
use crate::options::Arch;
use crate::report::{Provider, Severity};
use crate::rules::convert;
use crate::toolchain::{Feature, Toolchain, newest_ptx_of};

/// A function that the output calls and does not define.
pub(crate) struct External {
    /// Its name in the output.
    pub name: String,
    /// Nothing where only a repair calls it.
    pub symbol: Option<SymbolId>,
    pub provider: Provider,
    /// The places in the input that lead to it, in order. There is at least one.
    pub places: Vec<Span>,
}

/// A module of PTX, or the inline asm of IR.
pub(crate) struct PtxPass<'p, 'o> {
    pub cx: &'p Context<'p>,
    pub module: &'p ptx::Module<'p>,
    pub out: &'p mut Findings<'o>,
    pub plan: Plan,
    /// The operands of `.version` and `.target` that stand for all the headers.
    pub stated_version: Option<Span>,
    pub target: Option<Span>,
    /// The version that the output states. For inline asm, the one that llc has to be asked for.
    pub version: Option<Version>,
    /// The output's target, if the table has it.
    pub gpu: Option<Gpu>,
    /// What the output asks of those two.
    pub demands: Vec<ptx::Demand>,
    /// The externs whose lack has a diagnostic already.
    pub explained: FxHashSet<SymbolId>,
    /// The externs that the output defines, each with the extern that its definition calls, if any.
    pub supplied: FxHashMap<SymbolId, Option<String>>,
    /// Filled in after [`Phase::Names`](super::Phase::Names).
    pub externals: Vec<External>,
    /// Uses that a repair binds to a symbol.
    pub rebound: Vec<(SymbolId, Span)>,
}

impl<'p, 'o> PtxPass<'p, 'o> {
    pub fn new(
        cx: &'p Context<'p>,
        module: &'p ptx::Module<'p>,
        plan: Plan,
        out: &'p mut Findings<'o>,
    ) -> Self {
        let target = module.header.later_target.or(module.header.target);
        Self {
            cx,
            module,
            out,
            plan,
            gpu: target.and_then(|span| Gpu::named(span.of(module.text))),
            demands: module.demands(),
            stated_version: module.header.version,
            target,
            version: module.header.version.and_then(|span| Version::parse(span.of(module.text))),
            explained: FxHashSet::default(),
            supplied: FxHashMap::default(),
            externals: Vec::new(),
            rebound: Vec::new(),
        }
    }

    /// Whether the table of instructions describes the module's version of PTX.
    pub fn has_table(&self) -> bool {
        let stated = self.stated_version.and_then(|span| Version::parse(span.of(self.module.text)));
        stated.is_none_or(|version| version >= Version::OLDEST_CHECKED)
    }

    /// Whether the text may use what is newer than the table.
    pub fn may_be_newer(&self) -> bool {
        let stated = self.stated_version.and_then(|span| Version::parse(span.of(self.module.text)));
        let is_new_cuda = self.cx.options.cuda.is_some()
            && self.cx.newest_version().is_none_or(|newest| newest > Version::NEWEST);
        stated.map_or(is_new_cuda, |version| version > Version::NEWEST)
    }

    pub fn toolchain(&self) -> ptxfix_isa::Toolchain {
        const NEWEST_CUDA: u32 = 13;
        let version = self.version.max(self.gpu.map(Gpu::version));
        let cuda = self.cx.options.cuda.map_or(NEWEST_CUDA, |cuda| cuda.major);
        ptxfix_isa::Toolchain { version, cuda: Some(cuda) }
    }

    /// The syntax errors that are the text's own fault.
    pub fn syntax_errors(&self) -> impl Iterator<Item = StatementError> + use<'p> {
        let module = self.module;
        let gaps = if module.is_asm { Vec::new() } else { self.cx.reading.gaps() };
        blamed(&module.syntax_errors, module.text, module.is_fragment(), gaps)
    }

    /// The places of one kind of slip.
    pub fn slips(&self, kind: SyntaxErrorKind) -> impl Iterator<Item = Span> + use<'p> {
        self.syntax_errors().filter(move |broken| broken.error.kind == kind).map(|broken| broken.error.span)
    }
}

/// What a check of IR gets before [`Phase::Syntax`](super::Phase::Syntax).
pub(crate) struct Rewrite<'p, 'o> {
    pub cx: &'p Context<'p>,
    pub module: &'p ir::Module<'p>,
    pub out: &'p mut Findings<'o>,
    pub redirects: Redirects<'p>,
}

impl Rewrite<'_, '_> {
    /// The compiler that will take the output, without the releases that cannot read it.
    pub fn toolchain(&self) -> Toolchain {
        self.module.narrowing(self.cx.toolchain)
    }

    /// Whether the text is a whole module that is meant for the GPU, so that its parts may be rearranged.
    pub fn is_whole(&self) -> bool {
        let is_for_gpu = self.cx.options.retarget || self.module.foreign_triple().is_none();
        is_for_gpu && !self.cx.is_excerpt && self.module.is_read_whole()
    }
}

/// What a check of IR gets from [`Phase::Syntax`](super::Phase::Syntax) on. A check changes the outcome only by adding
/// findings to `out` and by asking `plan` for names, and learns of earlier checks only through their findings.
pub(crate) struct IrPass<'p, 'o> {
    pub cx: &'p Context<'p>,
    pub module: &'p ir::Module<'p>,
    pub asm: &'p Asm<'p>,
    pub out: &'p mut Findings<'o>,
    /// Picks new names for symbols.
    pub plan: Plan,
    /// Builds wrappers and edits bodies, for a fix.
    pub redirects: Redirects<'p>,
    /// The functions that the output calls and does not define. It is empty up to [`Phase::Names`](super::Phase::Names).
    pub externals: &'p [External],
    /// The output is converted for the chosen toolchain, after all checks.
    pub is_converted: bool,
    /// What [`kernel_candidates`](super::kernel_candidates) gives for the module.
    pub candidates: Option<(Span, Vec<String>)>,
}

impl<'p> IrPass<'p, '_> {
    /// The syntax errors that are the text's own fault.
    pub fn syntax_errors(&self) -> impl Iterator<Item = StatementError> + use<'p> {
        blamed(&self.module.syntax_errors, self.module.text, self.module.is_fragment, self.out.gaps())
    }

    /// The compiler that will take the output, without the releases that cannot read it.
    pub fn toolchain(&self) -> Toolchain {
        self.module.narrowing(self.cx.toolchain)
    }

    /// For a construct that needs a feature: tells whether the [back end](Context::backend) lacks that, and rules out
    /// the releases of llc that do.
    pub fn needs_missing(&mut self, feature: Feature) -> bool {
        self.out.rule_out(|llc| !llc.supports(feature));
        !self.cx.backend(self.module).toolchain.supports(feature)
    }

    /// Whether the toolchain has an `llvm.*`, or the conversion stands in for it. `nvvm-intrinsic` looks closer at its own.
    pub fn has_intrinsic(&self, name: &[u8]) -> bool {
        let Some(name) = name.strip_prefix(b"llvm.") else { return false };
        match self.cx.toolchain.chosen() {
            Some(toolchain) => toolchain.has_intrinsic(name) || convert::replaces_intrinsic(self.cx, name),
            None => dialects::first_with_intrinsic(name).is_some(),
        }
    }

    /// The 80 of the `sm_80` that the output is built for.
    pub fn capability(&self) -> u32 {
        let chosen = self.out.build().gpu.map(Gpu::number).or(self.cx.arch().map(Arch::number));
        chosen
            .or(self.cx.gpu_of(self.module).map(Gpu::number))
            .unwrap_or_else(|| self.cx.default_gpu().number())
    }

    /// Has the commands ask llc for a PTX such as 75, and says so. Gives nothing where the GPU implies it.
    pub fn needing_ptx(&self, rule: RuleId, at: Span, cause: &str, number: u32) -> Option<Finding> {
        let (cx, needed) = (self.cx, Version(number / 10, number % 10));
        // libNVVM writes the newest that its toolkit reads.
        if cx.options.nvvm
            || needed <= cx.written_by_llc(self.out.build().gpu.or(self.cx.gpu_of(self.module)))
        {
            return None;
        }
        Some(asking_llc(cx, rule, at, cause, needed))
    }

    /// Whether the PTX will lack a symbol's definition.
    pub fn is_external(&self, id: SymbolId) -> bool {
        let symbol = &self.module.symbols[id];
        symbol.lacks_definition()
            && !symbol.is_in_doubt()
            && !self.asm.mentions.get(&id).is_some_and(|found| found.is_defined)
    }

    /// Whether llc can compile a wrapper, of this round or an earlier one, only once it is inlined.
    pub fn needs_inlining(&self) -> bool {
        self.redirects.needs_inlining() || self.out.linked.has_wide_wrapper
    }

    /// Whether the libraries can give libdevice's functions to the module.
    pub fn can_link(&self) -> bool {
        link::is_possible(self.cx, self.module) && self.cx.runs("link-libdevice")
    }

    pub fn may_supply(&self, id: SymbolId) -> bool {
        self.cx.may_supply(self.module, id) && !self.asm.mentions.contains_key(&id)
    }

    /// Whether a symbol is a function that the program expects from a library, and that only the IR names.
    pub fn is_library_call(&self, id: SymbolId) -> bool {
        let symbol = &self.module.symbols[id];
        !symbol.is_defined()
            && !symbol.is_in_doubt()
            && symbol.kind() == ir::Kind::Function
            && !self.asm.mentions.contains_key(&id)
            && !symbol.printed().is_some_and(|name| self.cx.is_in_sibling(name))
    }
}

/// A piece of a module may start and end anywhere, and a statement beside a gap may have its rest there.
fn blamed<'a>(
    syntax_errors: &'a [StatementError],
    text: &'a [u8],
    is_fragment: bool,
    gaps: Vec<usize>,
) -> impl Iterator<Item = StatementError> + 'a {
    syntax_errors.iter().copied().filter(move |broken| {
        let is_beside_gap = || {
            let start = text[..broken.statement.start()].trim_ascii_end().len();
            let end = text.len() - text[broken.statement.end()..].trim_ascii_start().len();
            gaps.get(gaps.partition_point(|&gap| gap < start)).is_some_and(|&gap| gap <= end)
        };
        let is_nesting = broken.error.kind.is_about_nesting();
        if gaps.is_empty() { !(is_nesting && is_fragment) } else { !is_nesting && !is_beside_gap() }
    })
}

/// The finding for IR that needs a version of PTX. It is an error if the user's tools lack that.
pub(super) fn asking_llc(cx: &Context, rule: RuleId, at: Span, cause: &str, needed: Version) -> Finding {
    let number = needed.0 * 10 + needed.1;
    let finding = |severity, rest: String| {
        Finding::new(rule, severity, at, format!("{cause} needs PTX {needed}{rest}"))
    };
    match (cx.options.llvm.filter(|&llvm| newest_ptx_of(llvm) < number), cx.options.cuda) {
        (Some(llvm), _) => {
            let help = "use a newer llc, or let ptxfix raise the `.version` of its output";
            finding(Severity::Error, format!(", which llc {llvm} cannot write")).advise(help)
        }
        (_, Some(cuda)) if !cx.cuda_reads(needed) => {
            finding(Severity::Error, format!(", which CUDA {cuda} does not read"))
                .advise("use a newer toolkit")
        }
        _ => finding(Severity::Note, String::new())
            .advise(format!("give llc `-mattr=+ptx{number}`, as the commands do"))
            .asking_for_ptx(number),
    }
}
