//! Reads from the repaired module what its commands depend on, and whether it needs any.

use ptxfix_ir::{Emission, dialects};
use ptxfix_isa::{Gpu, Version};
use ptxfix_syntax::text::lossy;

use super::{Build, BuildPlan, Inlining, Unreferenced, capability, gpu, libnvvm, llvm_ir, plan, ptx};
use crate::analysis::{self, SymbolId, graph, ir};
use crate::fix::Context;
use crate::fix::builder::HELPER_PREFIX;
use crate::link;
use crate::report::Provider;
use crate::rules::{External, IrPass, PtxPass};
use crate::toolchain::{Feature, known_to_llc, newest_ptx_of};

/// What libdevice is compiled to for a module of PTX, unless the toolkit is older.
const LIBDEVICE_PTX: Version = Version(7, 0);

/// The 75 of PTX 7.5.
fn number(Version(major, minor): Version) -> u32 {
    major * 10 + minor
}

fn libdevice_functions(externals: &[External]) -> Vec<&str> {
    let in_libdevice = externals.iter().filter(|found| found.provider == Provider::Libdevice);
    in_libdevice.map(|found| &found.name[..]).collect()
}

pub(crate) fn for_ptx(pass: &PtxPass) -> BuildPlan {
    let (job, module, functions) = (pass.cx.job, pass.module, libdevice_functions(&pass.externals));
    let is_plain = functions.is_empty() && pass.out.build().is_plain();
    let of_libdevice = pass.cx.newest_version().map_or(LIBDEVICE_PTX, |newest| newest.min(LIBDEVICE_PTX));
    let named =
        pass.gpu.map(|gpu| gpu.to_string()).or(pass.target.map(|target| lossy(target.of(module.text))));
    let kernels =
        module.prototypes.iter().filter(|found| found.kind == analysis::ptx::Kind::Kernel && found.has_body);
    let gpu =
        gpu(pass.cx, pass.out.build().gpu, named.as_ref().and_then(|name| Some(name.split_once('_')?.1)));
    let build = Build {
        gpu,
        functions,
        is_edited: pass.out.has_edits(),
        ptx: Some(number(of_libdevice)),
        target: named.as_deref().map_or(0, capability),
        launch_bounds: kernels.map(|kernel| kernel.launch_bounds(module.text)).collect(),
        ..Build::default()
    };
    let needed = pass.version.map(|own| if build.functions.is_empty() { own } else { own.max(of_libdevice) });
    BuildPlan {
        first_cuda: plan::first_cuda(needed, &build.gpu),
        ..BuildPlan::new(pass.cx, ptx::commands(job, &build), &build.gpu, is_plain)
    }
}

pub(crate) fn for_ir(pass: &IrPass) -> BuildPlan {
    let (job, module, functions) = (pass.cx.job, pass.module, libdevice_functions(pass.externals));
    let is_edited = pass.out.has_edits() || pass.is_converted || pass.cx.reading.was_bitcode;
    let has_short_pointers = module.layout_has("p3:32");
    let gpu = gpu(pass.cx, pass.out.build().gpu, module.architecture);
    if job.options.nvvm {
        let build = Build { gpu, is_edited, ..Build::default() };
        return BuildPlan::new(pass.cx, libnvvm::commands(job, &build), &build.gpu, true);
    }
    let cpu = cpu(pass.cx, &gpu);
    let releases = module.verification.limits.releases();
    let installed = || job.setup.llvm_installed.iter().map(|&(release, _)| release.min(dialects::NEWEST));
    let reader = installed()
        .position(|release| releases.has(release) && !pass.out.is_ruled_out(release))
        .or_else(|| installed().position(|release| releases.has(release)));
    let has_debug_info = module.has_debug_info()
        || module.emits(Emission::DirectivesOnly) && !pass.toolchain().supports(Feature::LineDirectives);
    // Without a triple of its own, llc compiles a kernel for the host.
    let is_plain = !has_short_pointers
        && !has_debug_info
        && !pass.needs_inlining()
        && (module.targets_nvptx() || !module.has_kernel())
        && cpu == gpu
        && reader.is_none_or(|index| index == 0)
        && functions.is_empty()
        && pass.out.build().is_plain();
    let build = Build {
        ptx: ptx_version(pass.cx, module, pass.out.build().ptx, &cpu),
        inlining: inlining(pass, !functions.is_empty()),
        unreferenced: if functions.is_empty() { Unreferenced::Nothing } else { unreferenced(pass) },
        gpu,
        cpu,
        functions,
        is_edited,
        triple: module
            .triple
            .and_then(|triple| str::from_utf8(triple.value).ok())
            .filter(|triple| !(triple.is_empty() || triple.starts_with("spir") || triple.starts_with("un"))),
        has_debug_info,
        has_short_pointers,
        is_terse: pass.out.build().is_terse,
        has_siblings: pass.cx.siblings.exist,
        ..Build::default()
    };
    let mut job = job.clone();
    if let Some(index) = reader {
        job.setup.llvm_suffix = job.setup.llvm_installed[index].1.clone();
    }
    BuildPlan {
        llvm: job.setup.finds_releases.then(|| plan::llc_releases(pass, &build.cpu, build.ptx)).flatten(),
        ..BuildPlan::new(pass.cx, llvm_ir::commands(&job, &build), &build.gpu, is_plain)
    }
}

/// The GPU to name to llc. For one that it does not know, it would write PTX for its oldest.
fn cpu(cx: &Context, gpu: &str) -> String {
    let nearest =
        Gpu::named(gpu.as_bytes()).zip(cx.options.llvm).and_then(|(gpu, llvm)| known_to_llc(llvm, gpu));
    nearest.map_or(gpu.to_owned(), |nearest| nearest.to_string())
}

/// The version that the module asks for or needs, as far as the tools have it, unless the GPU needs a newer one.
fn ptx_version(cx: &Context, module: &ir::Module, needed: Option<u32>, gpu: &str) -> Option<u32> {
    let wanted = module.ptx_version().max(needed).max(module.has_debug_info().then_some(75))?;
    let read = cx.newest_version().map(number);
    let version = cx.options.llvm.map(newest_ptx_of).into_iter().chain(read).fold(wanted, u32::min);
    (version >= number(Gpu::named(gpu.as_bytes())?.version())).then_some(version)
}

/// How opt inlines, where a wrapper needs that or where there is code of libdevice to inline.
fn inlining(pass: &IrPass, calls_libdevice: bool) -> Option<Inlining> {
    let (module, linked) = (pass.module, link::last_block(pass.module.text));
    let has_library_code = calls_libdevice || linked.is_some();
    // A function loses this attribute when libdevice is inlined into it, and llc then lowers its math otherwise.
    let is_unsafe = || module.functions_with("\"unsafe-fp-math\"").any(|(_, value)| value == "true");
    if !pass.needs_inlining() && (!has_library_code || is_unsafe()) {
        return None;
    }
    let is_exempt = |own: &&ir::Function| {
        !module.symbols[own.symbol].starts_with(HELPER_PREFIX)
            && !linked.is_some_and(|block| block.contains(own.statement.span))
    };
    let name = |own: &ir::Function| {
        pass.plan.names.get(&own.symbol).cloned().or(module.symbols[own.symbol].text().map(lossy))
    };
    let inlined = module.functions_with("alwaysinline").map(|(function, _)| function);
    Some(Inlining { exempt: inlined.filter(is_exempt).filter_map(name).collect() })
}

fn unreferenced(pass: &IrPass) -> Unreferenced {
    let symbols = &pass.module.symbols;
    let is_unused_extern = |&id: &SymbolId| {
        let is_used = symbols[id].references.iter().any(|found| found.role != ir::Role::Metadata);
        symbols[id]
            .declaration
            .as_ref()
            .is_some_and(|own| own.kind == ir::Kind::Variable && !own.is_definition && !is_used)
    };
    if pass.asm.mentions.keys().any(is_unused_extern) {
        return Unreferenced::Declaration;
    }
    let is_discardable = |id: &SymbolId| {
        let linkage = symbols[*id].declaration.as_ref().map(|own| own.linkage);
        matches!(linkage, Some(ir::Linkage::Local | ir::Linkage::LinkOnce))
    };
    let kept = graph::walk(&pass.module.edges(), (0..symbols.len()).filter(|id| !is_discardable(id))).order;
    if kept.len() < symbols.len() { Unreferenced::Definition } else { Unreferenced::Nothing }
}
