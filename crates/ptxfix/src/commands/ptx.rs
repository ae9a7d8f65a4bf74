//! From PTX: ptxas alone, or where libdevice is called, two objects and nvlink, or one joined PTX file.

use super::files::Source;
use super::llvm_ir::ptxas;
use super::{Build, Command, capability, libdevice};
use crate::job::Job;
use crate::toolchain::math::libdevice::FAST_TANH;
use crate::toolchain::{TRIPLE, registers};

pub(super) fn commands(job: &Job, build: &Build) -> Vec<Command> {
    let source = Source::new(job, build, "ptx");
    let mut commands = Vec::from_iter(source.save.clone());
    let arch = format!("-arch={}", build.gpu);
    if build.functions.is_empty() {
        commands.push(ptxas(job, build, &source, &source.path));
        return commands;
    } else if job.setup.wants_ptx {
        // The library's code has to suit the module's own `.target`. Every llc knows these.
        let target = [75, 70, 60].into_iter().find(|&known| known <= build.target).unwrap_or(50);
        let (library, joined) =
            (compile_library(job, build, target, &source, &mut commands), source.beside("linked.ptx"));
        commands.push(Command::new("ptxfix").args(["join", &source.path, &library, "-o", &joined]));
        commands.push(ptxas(job, build, &source, &joined));
        return commands;
    }

    // Every llc knows sm_75, and ptxas builds that for any later GPU.
    let mut library_ptx = compile_library(job, build, capability(&build.gpu).min(75), &source, &mut commands);
    if job.options.relocatable {
        // Another module may bring the same functions, and none of LLVM's tools makes a definition weak.
        // nvlink takes the copy with the fewest registers, so the internal ones have to be weak too.
        let script = "s/^[.]visible/.weak/; s/^[.]func/.weak .func/";
        let strong = std::mem::replace(&mut library_ptx, source.beside("libdevice.weak.ptx"));
        commands.push(Command::new("sed").args([script, &strong]).printing_to(&library_ptx));
    }
    let limit = registers::limit(&build.launch_bounds);
    let assemble = |ptx: &str, object: &str| {
        let limit = limit.map(|count| format!("--device-function-maxrregcount={count}"));
        Command::new("ptxas").args([&arch, "-c"]).args(limit).args([ptx, "-o", object])
    };
    let (library, object) = (source.beside("libdevice.o"), source.beside("o"));
    let result = source.beside(if job.options.relocatable { "linked.o" } else { "cubin" });
    let nvlink = Command::new("nvlink").arg(&arch).args(job.options.relocatable.then_some("-r"));
    commands.extend([
        assemble(&library_ptx, &library),
        assemble(&source.path, &object),
        nvlink.args([&object, &library, "-o", &result]),
    ]);
    commands
}

/// Adds the commands that take the functions in use to PTX for a GPU such as 75, and gives that file.
fn compile_library(
    job: &Job,
    build: &Build,
    target: u32,
    source: &Source,
    commands: &mut Vec<Command>,
) -> String {
    let (bitcode, ptx) = (source.beside("libdevice.bc"), source.beside("libdevice.ptx"));
    commands.extend(libdevice::extract(&job.setup, &build.functions, &bitcode));
    let target = if build.functions.contains(&FAST_TANH) { target.min(70) } else { target };
    let llc = job.setup.llvm_tool("llc").arg(format!("-mtriple={TRIPLE}"));
    let version = build.ptx.map(|version| format!("-mattr=+ptx{version}"));
    commands.push(llc.arg(format!("-mcpu=sm_{target}")).args(version).args([&bitcode, "-o", &ptx]));
    ptx
}
