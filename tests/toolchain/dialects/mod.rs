//! What each release reads, and IR that is converted for it.

mod libnvvm;
mod programs;
mod slips;
mod table;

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

/// Takes IR that is ready for libNVVM to machine code, and gives the PTX.
pub fn with_libnvvm(gpu: &str, module: impl AsRef<[u8]>) -> Verdict<String> {
    let library = crate::judge::home().join("cuda12/nvidia/cuda_nvcc/nvvm/lib64/libnvvm.so");
    Bench::new().write("in.ll", module).run(&format!(
        "ptxfix libnvvm in.ll --arch {gpu} --libdevice-path $LIBDEVICE --libnvvm '{}' -o in.ptx \
         && ptxas-12 -O0 -arch={gpu} in.ptx -o out && cat in.ptx",
        library.display()
    ))
}

/// The flags that convert for a release.
pub fn flags_for(release: u32) -> String {
    if release == 7 { "--nvvm --arch sm_80".to_owned() } else { format!("--llvm {release}") }
}

/// The headings and the bodies of a file of samples.
fn samples(file: &'static str) -> Vec<(&'static str, &'static str)> {
    file.split("\n= ").skip(1).map(|entry| entry.split_once('\n').unwrap()).collect()
}
