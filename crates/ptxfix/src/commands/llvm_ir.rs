//! From LLVM IR: where libdevice is called, a link and opt to inline it, and then llc and ptxas.

use super::files::Source;
use super::{Build, Command, Inlining, Unreferenced, invocation};
use crate::job::{Job, Setup};
use crate::options::Libdevice;
use crate::toolchain::TRIPLE;
use crate::toolchain::math::libdevice::{FAST_TANH, asks_for_precision};

pub(super) fn commands(job: &Job, build: &Build) -> Vec<Command> {
    let (setup, source) = (&job.setup, Source::new(job, build, "ll"));
    // llc has libdevice take the approximate square root, and before LLVM 22 no flag changes that. No llc has the
    // intrinsic that `__nv_fast_tanhf` calls. llvm-link drops a declaration that only inline asm uses. And
    // where ptxfix has to run anyway, linking there saves a command.
    let needs_ptxfix = build.functions.iter().any(|&name| asks_for_precision(name) || name == FAST_TANH)
        || build.unreferenced == Unreferenced::Declaration
        || source.save.is_some();
    let (first, mut module) = if build.functions.is_empty() {
        (source.save.clone(), source.path.clone())
    } else if needs_ptxfix {
        let linked = source.beside("linked.ll");
        (Some(link_with_ptxfix(job, build, &source).args(["-o", &linked])), linked)
    } else {
        let linked = source.beside("linked.bc");
        (Some(llvm_link(setup, build, &source.path).args(["-o", &linked])), linked)
    };
    let mut commands = Vec::from_iter(first);
    if let Some(inlining) = &build.inlining {
        let given = std::mem::replace(&mut module, source.beside("inlined.bc"));
        commands.push(opt(setup, inlining).args([&given, "-o", &module]));
    }
    let ptx = source.beside("linked.ptx");
    commands.push(llc(setup, build).args([&module, "-o", &ptx]));
    commands.push(ptxas(job, build, &source, &ptx));
    commands
}

pub(super) fn ptxas(job: &Job, build: &Build, source: &Source, ptx: &str) -> Command {
    Command::new("ptxas")
        .arg(format!("-arch={}", build.gpu))
        .args(job.options.relocatable.then_some("-c"))
        .args([ptx, "-o", &source.beside(if job.options.relocatable { "o" } else { "cubin" })])
}

/// Repairs the input again with libdevice, or else links the repaired text, which needs no other library any more.
fn link_with_ptxfix(job: &Job, build: &Build, source: &Source) -> Command {
    let mut job = job.clone();
    job.options.arch = build.gpu.parse().ok().or(job.options.arch);
    job.options.skip.retain(|rule| rule != "link-libdevice");
    let input = match job.setup.unsaved_input.clone().filter(|_| source.save.is_some()) {
        Some(input) => input,
        None => {
            job.libraries.clear();
            // On its own, the module would take a sibling's function for libm's.
            if build.has_siblings {
                job.options.libdevice = Libdevice::Never;
            }
            source.path.clone()
        }
    };
    let mut command = invocation::ptxfix(&job, &input).arg("--link").arg(job.setup.libdevice());
    command.program = job.setup.ptxfix.unwrap_or(command.program);
    command
}

/// Joins all of the module with a private copy of what it needs from libdevice.
fn llvm_link(setup: &Setup, build: &Build, module: &str) -> Command {
    let link = setup.llvm_tool("llvm-link").args(["--suppress-warnings", "--only-needed", "--internalize"]);
    match build.unreferenced {
        Unreferenced::Nothing => link.arg(module).arg(setup.libdevice()),
        // Of a plain input, llvm-link drops such a definition. Of an `--override` it keeps them all, and `--only-needed`
        // and `--internalize` start at the second one. It insists on a plain input too.
        _ => link.args(["/dev/null", "--override", module, "--override"]).arg(setup.libdevice()),
    }
}

fn opt(setup: &Setup, inlining: &Inlining) -> Command {
    let passes = if inlining.exempt.is_empty() { "always-inline" } else { "forceattrs,always-inline" };
    let exempt = inlining.exempt.iter().map(|name| format!("-force-remove-attribute={name}:alwaysinline"));
    setup.llvm_tool("opt").arg(format!("-passes={passes}")).args(exempt)
}

fn llc(setup: &Setup, build: &Build) -> Command {
    setup
        .llvm_tool("llc")
        .arg(format!("-mtriple={}", build.triple.unwrap_or(TRIPLE)))
        .arg(format!("-mcpu={}", build.cpu))
        .args(build.ptx.map(|version| format!("-mattr=+ptx{version}")))
        // llc ignores the module's data layout.
        .args(build.has_short_pointers.then_some("-nvptx-short-ptr"))
        // ptxas rejects the `.file` with a directory that LLVM 14 writes.
        .args(build.has_debug_info.then_some("-dwarf-directory=0"))
        .args(build.is_terse.then_some("-asm-verbose=false"))
}
