//! Runs the real tools.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use object::{Object, ObjectSymbol, SymbolFlags};
use regex::bytes::Regex;

use crate::program::Program;

pub const RELEASES: [u32; 4] = [14, 16, 19, 22];

/// Where Debian has OpenCL's built-in functions, and OpenMP's device runtime.
pub const LIBCLC: &str = "/usr/lib/clc/nvptx64--nvidiacl.bc";
pub const OPENMP: &str = "/usr/lib/llvm-16/lib/libomptarget-nvptx-sm_80.bc";

/// What a tool printed when it refused.
pub type Verdict<T> = Result<T, String>;

pub fn home() -> PathBuf {
    std::env::var_os("PTXFIX_JUDGES")
        .expect("PTXFIX_JUDGES is not set: run these tests with `cargo xtask test`")
        .into()
}

pub fn libdevice() -> PathBuf {
    home().join("libdevice.bc")
}

/// The `ptxfix` binary that was built with these tests.
pub fn ptxfix() -> PathBuf {
    std::env::current_exe().unwrap().parent().unwrap().with_file_name("ptxfix")
}

/// A scratch folder to run tools in.
pub struct Bench(tempfile::TempDir);

impl Bench {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let path = std::env::var_os("PATH").unwrap();
        let folders = [self.path("bin"), ptxfix().with_file_name(""), home().join("bin")]
            .into_iter()
            .chain(std::env::split_paths(&path));
        let folders = Vec::from_iter(folders);
        // With a bare name and another PATH, std forks, which is slow once this process holds the corpus.
        let found = folders.iter().map(|folder| folder.join(program.as_ref())).find(|path| path.is_file());
        let mut command = Command::new(found.unwrap_or_else(|| program.as_ref().into()));
        command.current_dir(self.0.path()).env("PATH", std::env::join_paths(folders).unwrap());
        command.env("LIBDEVICE", libdevice()).env("LLVM_DISABLE_SYMBOLIZATION", "1");
        command
    }

    /// Runs a shell command, in which `$LIBDEVICE` is libdevice, and gives its standard output.
    pub fn run(&self, line: &str) -> Verdict<String> {
        let done = self.command("sh").args(["-c", line]).output().unwrap();
        let [output, errors] =
            [done.stdout, done.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert_ne!(done.status.code(), Some(127), "a judge is missing: {errors}");
        if done.status.success() {
            Ok(output)
        } else {
            Err(format!("`{line}`: {}: {errors:.600}{output:.600}", done.status))
        }
    }

    /// Has `ptxfix build` take `k.ll` to `k.cubin` with ptxas 12, and checks that the cubin has a kernel with
    /// `kernel` in its name, which may be mangled. A complaint has the errors, without the many notes among them.
    pub fn build_cubin(&self, flags: &str, kernel: &str) -> Verdict<Vec<u8>> {
        let toolkit = home().join("cuda12/nvidia/cuda_nvcc");
        self.run(&format!(
            "CUDA_HOME='{}' ptxfix build k.ll -o k.cubin --ptxas ptxas-12 {flags} 2> log \
             || {{ status=$?; grep -A4 -E '^(error|not built)' log || tail log; exit $status; }}",
            toolkit.display()
        ))?;
        let cubin = self.read("k.cubin");
        let file = object::File::parse(&cubin[..]).map_err(|error| format!("no cubin: {error}"))?;
        // In a cubin, this bit of `st_other` marks an entry point.
        let is_kernel = |symbol: &object::Symbol<'_, '_>| {
            matches!(symbol.flags(), SymbolFlags::Elf { st_other, .. } if st_other & 0x10 != 0)
                && symbol.size() > 0
        };
        let kernels = Vec::from_iter(file.symbols().filter(is_kernel).map(|symbol| symbol.name().unwrap()));
        require(kernels.iter().any(|name| name.contains(kernel)), format!("the kernels are {kernels:?}"))?;
        Ok(cubin)
    }
}

#[derive(Clone)]
pub struct Toolchain {
    /// Nothing for PTX input.
    pub llvm: Option<u32>,
    pub ptxas: u32,
    pub ptxas_flags: String,
}

impl Toolchain {
    pub fn ir(llvm: u32) -> Self {
        Self { llvm: Some(llvm), ..Self::ptx() }
    }

    pub fn ptx() -> Self {
        Self { llvm: None, ptxas: 12, ptxas_flags: "-arch=sm_80".to_owned() }
    }

    pub fn relocatable(self) -> Self {
        Self { ptxas_flags: self.ptxas_flags + " -c", ..self }
    }

    /// Takes IR or PTX to `in.ptx` and on to machine code, with libdevice where it is called.
    pub fn assemble(&self, source: &[u8]) -> Verdict<Bench> {
        let (bench, flags) = (Bench::new(), &self.ptxas_flags);
        let ptxas = format!("ptxas-{} {flags}", self.ptxas);
        let arch = flags.split(' ').find_map(|flag| flag.strip_prefix("-arch=")).unwrap();
        let calls = Vec::from_iter(libdevice_calls(source)).join(",");
        match self.llvm {
            Some(llvm) => {
                let link = if calls.is_empty() {
                    "cp in.ll linked".to_owned()
                } else {
                    format!(
                        "llvm-link-{llvm} --suppress-warnings --only-needed --internalize in.ll $LIBDEVICE -o linked"
                    )
                };
                bench
                    .write("in.ll", source)
                    .run(&format!("{link} && llc-{llvm} -mcpu={arch} -mattr=+ptx75 linked -o in.ptx"))?;
            }
            None => _ = bench.write("in.ptx", source),
        }
        if self.llvm.is_some() || calls.is_empty() || flags.contains(" -c") {
            bench.run(&format!("{ptxas} in.ptx -o out"))?;
        } else {
            let triple = "-mtriple=nvptx64-nvidia-cuda";
            bench.run(&format!(
                "opt-22 {triple} -passes=internalize,globaldce -internalize-public-api-list={calls} $LIBDEVICE | llc-22 {triple} -mcpu={arch} -o lib.ptx \
                 && {ptxas} -c lib.ptx -o lib.o && {ptxas} -c in.ptx -o in.o && nvlink -arch={arch} in.o lib.o -o out"
            ))?;
        }
        Ok(bench)
    }

    pub fn build(&self, source: &[u8]) -> Verdict<Program> {
        let bench = self.assemble(source)?;
        // Without `-c`, the code depends on the alphabetical order of the functions.
        bench.run(&format!(
            "ptxas-{} {} -c in.ptx -o in.o",
            self.ptxas,
            self.ptxas_flags.replace(" -c", "")
        ))?;
        Ok(Program::read(&bench.read("in.o"), &bench.read("in.ptx")))
    }
}

pub fn libdevice_calls(source: &[u8]) -> BTreeSet<String> {
    static DECLARATION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m-u)^\s*(?:declare|\.extern\s+\.func)[^;\n]*?\b(__nv_\w+)").unwrap());
    DECLARATION.captures_iter(source).map(|found| String::from_utf8_lossy(&found[1]).into_owned()).collect()
}

/// Checks every item, on all cores, and fails with all the complaints.
#[track_caller]
pub fn check_all<T: Sync>(items: &[T], check: impl Fn(&T) -> Verdict<()> + Sync) {
    assert!(!items.is_empty());
    let next = AtomicUsize::new(0);
    let work = || {
        std::iter::from_fn(|| items.get(next.fetch_add(1, Ordering::Relaxed)))
            .filter_map(|item| check(item).err())
            .collect::<Vec<_>>()
    };
    let complaints: Vec<String> = std::thread::scope(|scope| {
        let workers: Vec<_> =
            (0..std::thread::available_parallelism().unwrap().get()).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    assert!(
        complaints.is_empty(),
        "{} of {} fail:\n{}",
        complaints.len(),
        items.len(),
        complaints.join("\n")
    );
}

pub fn require(holds: bool, otherwise: impl Into<String>) -> Verdict<()> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

pub fn about<T>(subject: impl AsRef<Path>, verdict: impl FnOnce() -> Verdict<T>) -> Verdict<T> {
    verdict().map_err(|complaint| format!("{}: {complaint}", subject.as_ref().display()))
}
