//! What each release reads, and IR that is converted for it.

mod libnvvm;
mod programs;
mod slips;
mod spelling;
mod table;

use regex::Regex;

use crate::judge::{Bench, Verdict, require};

/// Release 7 stands for libNVVM's older dialect.
pub const EVERY_RELEASE: [u32; 10] = [7, 14, 15, 16, 17, 18, 19, 20, 21, 22];

/// A warning counts as a refusal, since it means that the debug info is dropped.
pub fn assemble(release: u32, flags: &str, module: impl AsRef<[u8]>) -> Verdict<()> {
    let bench = Bench::new();
    bench.write("in.ll", module);
    let mut command = bench.command(format!("llvm-as-{release}"));
    let done = command.args(flags.split_whitespace()).arg("in.ll").output().unwrap();
    let printed = String::from_utf8_lossy(&done.stderr);
    require(done.status.success() && printed.is_empty(), format!("llvm-as-{release}: {printed:.600}"))
}

/// Takes IR that is ready for libNVVM to `in.ptx`.
pub fn libnvvm(gpu: &str, module: impl AsRef<[u8]>) -> Verdict<Bench> {
    let (bench, library) =
        (Bench::new(), crate::judge::home().join("cuda12/nvidia/cuda_nvcc/nvvm/lib64/libnvvm.so"));
    // libNVVM loops forever on some modules.
    let seconds = 5 + module.as_ref().len() / 2000;
    bench.write("in.ll", module).run(&format!(
        "ulimit -t {seconds}; ptxfix libnvvm in.ll --arch {gpu} --libdevice-path $LIBDEVICE --libnvvm '{}' -o in.ptx",
        library.display()
    ))?;
    Ok(bench)
}

/// Takes it on to machine code, and gives the PTX.
pub fn with_libnvvm(gpu: &str, module: impl AsRef<[u8]>) -> Verdict<String> {
    libnvvm(gpu, module)?.run(&format!("ptxas-12 -O0 -arch={gpu} in.ptx -o out && cat in.ptx"))
}

/// A converted module with plain instructions in place of the NVVM intrinsics that a conversion adds.
pub fn with_plain_instructions(module: &str) -> String {
    const EQUALS: [(&str, &str); 4] = [
        (r"(?m)^declare .*@llvm\.nvvm\.(\w+\.rn\.[fd]|atomic\.cas|membar\.\w+).*", ""),
        (r"call void @llvm\.nvvm\.membar\.\w+\(\)", "fence seq_cst"),
        (r"call (\w+) @llvm\.nvvm\.(add|mul)\.rn\.[fd]\(\w+ (\S+), \w+ (\S+)\)", "f$2 $1 $3, $4"),
        (
            r"(\S+) = call (\w+) @llvm\.nvvm\.atomic\.cas\S+\((.*)\)",
            "$1.pair = cmpxchg $3 monotonic monotonic\n  $1 = extractvalue { $2, i1 } $1.pair, 0",
        ),
    ];
    replaced(module, &EQUALS)
}

/// The same for the host's lli, which has the host's libm in place of libdevice.
pub fn without_gpu(module: &str) -> String {
    replaced(&with_plain_instructions(module), &[(r"(?m)^target .*|ptx_kernel", ""), ("@__nv_", "@")])
}

fn replaced(text: &str, patterns: &[(&str, &str)]) -> String {
    let replace = |text: String, (pattern, new): &(&str, &str)| {
        Regex::new(pattern).unwrap().replace_all(&text, *new).into_owned()
    };
    patterns.iter().fold(text.to_owned(), replace)
}

/// The flags that convert for a release.
pub fn flags_for(release: u32) -> String {
    if release == 7 { "--nvvm --arch sm_80".to_owned() } else { format!("--llvm {release}") }
}

/// The headings and the bodies of a file of samples.
pub fn samples(file: &'static str) -> Vec<(&'static str, &'static str)> {
    file.split("\n= ").skip(1).map(|entry| entry.split_once('\n').unwrap()).collect()
}
