//! Builds the trials that `cargo xtask test gpu` runs. `docs/gpu.md` describes them.

mod math;
mod programs;
mod rehearsal;
mod suites;

use std::path::Path;
use std::{env, fs};

use ptxfix_gpu::{Launch, Trial};

use crate::judge::{Bench, Verdict, about, check_all, require};

/// What takes repaired IR to PTX.
#[derive(Clone, Copy, PartialEq)]
enum Compiler {
    Llc(u32),
    /// The same, with libdevice linked by `--link`.
    Linking(u32),
    Libnvvm,
}

const LLCS: &[Compiler] = &[Compiler::Llc(14), Compiler::Llc(16), Compiler::Llc(19), Compiler::Llc(22)];
const ALL: &[Compiler] =
    &[Compiler::Llc(14), Compiler::Llc(16), Compiler::Llc(19), Compiler::Llc(22), Compiler::Libnvvm];

const ALL_AND_LINKING: &[Compiler] = &[
    Compiler::Llc(14),
    Compiler::Llc(16),
    Compiler::Llc(19),
    Compiler::Llc(22),
    Compiler::Linking(14),
    Compiler::Linking(19),
    Compiler::Libnvvm,
];

impl Compiler {
    fn name(self) -> String {
        match self {
            Self::Llc(release) => format!("llc-{release}"),
            Self::Linking(release) => format!("llc-{release}-link"),
            Self::Libnvvm => "libnvvm".to_owned(),
        }
    }
}

/// A module as its compiler wrote it, and what it has to do once it is repaired.
struct Program {
    module: String,
    /// What `--allow` gets.
    allowed: &'static str,
    trial: Trial,
}

/// A program's name, the compilers that build it, and what makes it. Making it runs it on the host.
struct Recipe {
    name: String,
    compilers: &'static [Compiler],
    make: Box<dyn Fn() -> Verdict<Program> + Sync>,
}

impl Recipe {
    fn new(
        name: impl Into<String>,
        compilers: &'static [Compiler],
        make: impl Fn() -> Verdict<Program> + Sync + 'static,
    ) -> Self {
        Self { name: name.into(), compilers, make: Box::new(make) }
    }
}

fn recipes() -> Vec<Recipe> {
    [math::recipes(), suites::recipes(), programs::recipes()].into_iter().flatten().collect()
}

fn launch(kernel: &str, blocks: u32, threads: u32) -> Launch {
    Launch { kernel: kernel.to_owned(), blocks, threads }
}

impl Program {
    /// The flags that repair it.
    fn flags(&self, compiler: Compiler, arch: &str) -> String {
        let kernels = self.trial.plan.launches.iter().map(|launch| format!(" --kernel {}", launch.kernel));
        let compiler = match compiler {
            Compiler::Llc(release) => format!("--llvm {release}"),
            Compiler::Linking(release) => format!("--llvm {release} --link $LIBDEVICE"),
            Compiler::Libnvvm => "--nvvm".to_owned(),
        };
        format!("{compiler} --arch {arch} --retarget --allow {}{}", self.allowed, String::from_iter(kernels))
    }

    fn cubin(&self, compiler: Compiler, arch: &str) -> Verdict<Vec<u8>> {
        let kernel = &self.trial.plan.launches[0].kernel;
        Bench::new().write("k.ll", &self.module).build_cubin(&self.flags(compiler, arch), kernel)
    }
}

/// Writes a trial, with what `build` gives for each compiler and architecture as its cubins.
fn write_trial(
    folder: &Path,
    mut program: Program,
    compilers: &[Compiler],
    archs: &[&str],
    build: impl Fn(&Program, Compiler, &str) -> Verdict<Vec<u8>>,
) -> Verdict<()> {
    program.trial.plan.compilers = compilers.iter().map(|compiler| compiler.name()).collect();
    program.trial.write(folder).unwrap();
    let mut complaints = Vec::new();
    for arch in archs {
        fs::create_dir_all(folder.join(arch)).unwrap();
        for &compiler in compilers {
            let name = format!("{arch}/{}.cubin", compiler.name());
            match about(&name, || build(&program, compiler, arch)) {
                Ok(cubin) => fs::write(folder.join(name), cubin).unwrap(),
                Err(complaint) => complaints.push(complaint),
            }
        }
    }
    require(complaints.is_empty(), complaints.join("\n"))
}

#[test]
#[ignore = "`cargo xtask test gpu` runs it"]
fn write_the_trials() {
    let [folder, archs] = ["PTXFIX_GPU_TRIALS", "PTXFIX_GPU_ARCH"].map(|name| env::var(name).expect(name));
    let archs = Vec::from_iter(archs.split(','));
    check_all(&recipes(), |Recipe { name, compilers, make }| {
        about(name, || {
            write_trial(&Path::new(&folder).join(name), make()?, compilers, &archs, Program::cubin)
        })
    });
}
