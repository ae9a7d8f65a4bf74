//! Finds the user's LLVM and CUDA.

use std::env;
use std::path::{Path, PathBuf};

use ptxfix::LlvmVersion;

/// What follows `llc` in the name of the one to use. Debian and Ubuntu install `llc-19`, and often no plain `llc`.
pub fn llvm_suffix(release: Option<LlvmVersion>) -> String {
    let chosen = release.map(|release| format!("-{release}"));
    let newest_first = (14..=22).rev().map(|release| format!("-{release}")).filter(|_| release.is_none());
    let mut suffixes = chosen.into_iter().chain([String::new()]).chain(newest_first);
    suffixes.find(|suffix| which::which(format!("llc{suffix}")).is_ok()).unwrap_or_default()
}

/// The folders that may hold a CUDA toolkit, the likeliest first.
fn toolkits() -> impl Iterator<Item = PathBuf> {
    let named = ["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(env::var_os).map(PathBuf::from);
    let around_ptxas = which::which("ptxas")
        .ok()
        .and_then(|ptxas| Some(ptxas.canonicalize().ok()?.parent()?.parent()?.to_owned()));
    named.chain(around_ptxas).chain(["/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"].map(PathBuf::from))
}

pub fn libdevice() -> Option<PathBuf> {
    const NAME: &str = "libdevice.10.bc";
    let in_toolkits = toolkits().map(|toolkit| toolkit.join("nvvm/libdevice").join(NAME));
    in_toolkits
        .chain([Path::new("/usr/lib/nvidia-cuda-toolkit/libdevice").join(NAME), PathBuf::from(NAME)])
        .find(|path| path.is_file())
}
