//! Finds the user's LLVM and CUDA.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use ptxfix::Job;

use crate::files;

/// The releases of llc on PATH, with what follows `llc` in their names: a plain one, and then the newest first.
/// Debian and Ubuntu install `llc-19`, and often no plain `llc`.
static INSTALLED: LazyLock<Vec<(u32, String)>> = LazyLock::new(|| {
    let suffixed = (14..=22).rev().map(|release| (release, format!("-{release}")));
    let mut found =
        Vec::from_iter(suffixed.filter(|(_, suffix)| which::which(format!("llc{suffix}")).is_ok()));
    // Where there is no choice, its release does not matter, and asking takes time.
    if let Some(plain) = which::which("llc").ok().filter(|_| !found.is_empty()) {
        let is_same = |suffix: &str| {
            which::which(format!("llc{suffix}")).is_ok_and(|twin| files::is_same(&twin, &plain))
        };
        let asked = || version(&mut Command::new(&plain), LLVM_MARKER).ok()?.split('.').next()?.parse().ok();
        let release =
            found.iter().find(|(_, suffix)| is_same(suffix)).map(|&(release, _)| release).or_else(asked);
        found.insert(0, (release.unwrap_or(u32::MAX), String::new()));
    }
    found
});

/// Tells a job what LLVM's tools are called here.
pub fn name_llvm(job: &mut Job) {
    let setup = &mut job.setup;
    match job.options.llvm.map(|release| format!("-{release}")) {
        Some(suffix) if which::which(format!("llc{suffix}")).is_ok() => setup.llvm_suffix = suffix,
        Some(_) => {}
        None => {
            setup.llvm_installed.clone_from(&INSTALLED);
            setup.llvm_suffix = INSTALLED.first().map(|(_, suffix)| suffix.clone()).unwrap_or_default();
        }
    }
}

/// The folders that may hold a CUDA toolkit, the likeliest first. `ptxas` is one that was chosen.
fn toolkits(ptxas: Option<&Path>) -> impl Iterator<Item = PathBuf> {
    let around = |ptxas: &Path| Some(ptxas.canonicalize().ok()?.parent()?.parent()?.to_owned());
    let named = ["CUDA_HOME", "CUDA_PATH"]
        .into_iter()
        .filter_map(env::var_os)
        .filter(|home| !home.is_empty())
        .map(PathBuf::from);
    let on_path = which::which("ptxas").ok().and_then(|ptxas| around(&ptxas));
    ptxas
        .and_then(around)
        .into_iter()
        .chain(named)
        .chain(on_path)
        .chain(["/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"].map(PathBuf::from))
}

pub fn libdevice(ptxas: Option<&Path>) -> Option<PathBuf> {
    const NAME: &str = "libdevice.10.bc";
    let in_toolkits = toolkits(ptxas).map(|toolkit| toolkit.join("nvvm/libdevice").join(NAME));
    in_toolkits
        .chain([Path::new("/usr/lib/nvidia-cuda-toolkit/libdevice").join(NAME), PathBuf::from(NAME)])
        .find(|path| path.is_file())
}

/// Each copy of one of CUDA's programs: on PATH, and then in the toolkits.
pub fn in_cuda(program: &str) -> impl Iterator<Item = PathBuf> {
    let in_toolkits =
        toolkits(None).filter_map(move |toolkit| which::which(toolkit.join("bin").join(program)).ok());
    which::which_all(program).into_iter().flatten().chain(in_toolkits)
}

pub const LLVM_MARKER: &str = "LLVM version ";
pub const CUDA_MARKER: &str = "release ";

/// The number that follows `marker` in what a program prints for `--version`.
pub fn version(command: &mut Command, marker: &str) -> Result<String> {
    let program = PathBuf::from(command.get_program());
    let printed = command
        .arg("--version")
        .stdin(Stdio::null())
        .output()
        .with_context(|| format!("cannot run {}", program.display()))?;
    let printed = String::from_utf8_lossy(&printed.stdout);
    let number = printed
        .split_once(marker)
        .and_then(|(_, rest)| rest.split(|letter: char| !letter.is_ascii_digit() && letter != '.').next());
    Ok(number.with_context(|| format!("`{} --version` prints no version", program.display()))?.to_owned())
}
