//! Installs the tools that judge ptxfix's output, and a corpus of real compiler output. Nothing of
//! them is in the repository.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::nvvm::descriptions::Descriptions;
use crate::process::{Run, command, has, tools};
use crate::toolchain::conda_forge;

/// Debian's packages, each with a program or a file that shows that it is there.
const COMPILERS: &[(&str, &str)] = &[
    ("llvm-14", "llc-14"),
    ("llvm-16", "llc-16"),
    ("llvm-19", "llc-19"),
    ("llvm-22", "llc-22"),
    ("llvm-14-runtime", "lli-14"),
    ("llvm-16-runtime", "lli-16"),
    ("llvm-19-runtime", "lli-19"),
    ("llvm-22-runtime", "lli-22"),
    ("llvm-22-dev", "/usr/include/llvm-22/llvm/IR/Intrinsics.td"),
    ("clang-16", "clang-16"),
    ("clang-22", "clang-22"),
    ("binutils", "ar"),
    ("libclc-22", LIBCLC),
    ("libomp-16-dev", OPENMP),
    ("gcc-12-offload-nvptx", "x86_64-linux-gnu-accel-nvptx-none-gcc-12"),
];
pub const LIBCLC: &str = "/usr/lib/clc/nvptx64--nvidiacl.bc";
const OPENMP: &str = "/usr/lib/llvm-16/lib/libomptarget-nvptx-sm_80.bc";
const GCC_LIBRARIES: &str = "/usr/lib/gcc/x86_64-linux-gnu/12/accel/nvptx-none";

/// The releases that Debian 12 lacks, with their packages in conda-forge. 7 is libNVVM's older dialect.
const BETWEEN: [(u32, &str); 6] = [
    (7, "llvmdev"),
    (15, "llvm-tools"),
    (17, "llvm-tools"),
    (18, "llvm-tools"),
    (20, "llvm-tools"),
    (21, "llvm-tools"),
];

/// Python's wheels, by the folder that they go to.
const WHEELS: [(&str, &str); 5] = [
    ("cuda12", "nvidia-cuda-nvcc-cu12==12.9.*"),
    (
        "cuda13",
        "nvidia-cuda-nvcc==13.5.* nvidia-cuda-nvdisasm==13.5.* nvidia-nvvm==13.5.* nvidia-cuda-crt==13.5.* \
         nvidia-cuda-runtime==13.5.* nvidia-cuda-nvrtc==13.5.* nvidia-cuda-cuobjdump==13.5.*",
    ),
    ("cccl", "nvidia-cuda-cccl==13.3.*"),
    ("triton", "triton==3.9.*"),
    (
        "front-ends",
        "numba-cuda==0.30.* numba==0.68.* llvmlite==0.50.* cuda-bindings==13.5.* cuda-core==1.3.* cuda-pathfinder==1.10.* \
         nvidia-cuda-runtime==13.5.* jax==0.10.2 jaxlib==0.10.2 ml_dtypes==0.7.* opt_einsum==3.4.* scipy==1.17.* \
         numpy==2.4.* packaging ziglang==0.17.*",
    ),
];
/// What the tests call each file, and where its wheel has it.
const FROM_WHEELS: [(&str, &str); 5] = [
    ("bin/ptxas-12", "cuda12/nvidia/cuda_nvcc/bin/ptxas"),
    ("bin/ptxas-13", "cuda13/nvidia/cu13/bin/ptxas"),
    ("bin/nvlink", "cuda13/nvidia/cu13/bin/nvlink"),
    ("bin/nvdisasm", "cuda13/nvidia/cu13/bin/nvdisasm"),
    ("libdevice.bc", "cuda12/nvidia/cuda_nvcc/nvvm/libdevice/libdevice.10.bc"),
];

fn debian(packages: &[(&str, &str)]) -> Result<()> {
    let is_there = |sign: &str| if sign.starts_with('/') { Path::new(sign).exists() } else { has(sign) };
    let missing: Vec<&str> =
        packages.iter().filter(|(_, sign)| !is_there(sign)).map(|(package, _)| *package).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let missing = missing.join(" ");
    let advice = || {
        format!(
            "the tests need these Debian 12 packages, or their programs on PATH: run `sudo apt-get install {missing}`"
        )
    };
    ensure!(has("apt-get"), advice());
    let sudo = if command("id -u").read().as_deref() == Some("0") { "" } else { "sudo" };
    command(&format!("{sudo} apt-get update -qq")).run().with_context(advice)?;
    command(&format!("{sudo} apt-get install -y -qq --no-install-recommends {missing}"))
        .env("DEBIAN_FRONTEND", "noninteractive")
        .run()
        .with_context(advice)
}

/// The folder that the toolchain tests know as `PTXFIX_JUDGES`.
pub fn compilers() -> Result<PathBuf> {
    debian(COMPILERS)?;
    let home = env::var_os("PTXFIX_JUDGES").map_or_else(|| tools().join("judges"), PathBuf::from);
    let contents = format!("{WHEELS:?} {BETWEEN:?}");
    if fs::read_to_string(home.join("complete")).is_ok_and(|installed| installed == contents) {
        return Ok(home);
    }
    fs::create_dir_all(home.join("bin"))?;
    for (folder, wheels) in WHEELS {
        command(&format!("python3 -m pip install --quiet --no-deps --upgrade {wheels} --target"))
            .arg(home.join(folder))
            .run()
            .context("ptxas, libdevice, CCCL, Triton, Numba, JAX and Zig come from wheels, which need Linux and Python's pip (`sudo apt-get install python3-pip`)")?;
    }
    for (name, source) in FROM_WHEELS {
        fs::copy(home.join(source), home.join(name))?;
    }
    for (release, package) in BETWEEN {
        let folder = conda_forge(&format!("llvm-{release}"), &format!("{package}={release}")).context(
            "the tests take some releases of LLVM from conda-forge: put micromamba, mamba or conda on PATH",
        )??;
        for tool in ["llvm-as", "llc", "lli"] {
            command("ln -sf").arg(folder.join(tool)).arg(home.join(format!("bin/{tool}-{release}"))).run()?;
        }
    }
    for library in ["libc", "libm", "libgomp", "libgfortran"] {
        let folder = home.join("corpus/gcc").join(library);
        fs::create_dir_all(&folder)?;
        command(&format!("ar x {GCC_LIBRARIES}/{library}.a")).current_dir(folder).run()?;
    }
    command(&format!("llvm-dis-16 {OPENMP} -o corpus/omptarget.ll")).current_dir(&home).run()?;
    command(&format!("llvm-dis-22 {LIBCLC} -o corpus/libclc.ll")).current_dir(&home).run()?;
    fs::write(home.join("complete"), contents)?;
    Ok(home)
}

/// Installs each llc, and the descriptions of the intrinsics. Gives the same folder as [`compilers`].
pub fn llvm_headers() -> Result<PathBuf> {
    debian(&[
        ("llvm-14-dev", "/usr/include/llvm-14/llvm/IR/Intrinsics.td"),
        ("llvm-16-dev", "/usr/include/llvm-16/llvm/IR/Intrinsics.td"),
        ("llvm-19-dev", "/usr/include/llvm-19/llvm/IR/Intrinsics.td"),
    ])?;
    compilers()
}

/// The JSON that a release's llvm-tblgen makes of its descriptions of the intrinsics.
pub fn intrinsics_dump(release: u32) -> Result<String> {
    let mut tblgen = if BETWEEN.iter().any(|&(own, _)| own == release) {
        let folder = conda_forge(&format!("llvmdev-{release}"), &format!("llvmdev={release}"));
        let folder = folder.context("put micromamba, mamba or conda on PATH")??;
        let (mut tblgen, headers) =
            (Command::new(folder.join("llvm-tblgen")), folder.with_file_name("include"));
        tblgen.args(["--dump-json", "-I"]).arg(&headers).arg(headers.join("llvm/IR/Intrinsics.td"));
        tblgen
    } else {
        command(&Descriptions::command(release))
    };
    tblgen.read().with_context(|| format!("cannot read the intrinsics of LLVM {release}"))
}

pub fn chromium() -> Result<PathBuf> {
    let find = || {
        let on_path = || {
            ["chromium", "chromium-browser", "google-chrome"]
                .into_iter()
                .find_map(|name| which::which(name).ok())
        };
        env::var_os("CHROMIUM").map(PathBuf::from).or_else(on_path)
    };
    if find().is_none() {
        debian(&[("chromium", "chromium")])?;
    }
    find().context("install Chromium, or set CHROMIUM to its path")
}

pub fn mdbook() -> Result<PathBuf> {
    if let Ok(found) = which::which("mdbook") {
        return Ok(found);
    }
    if let Some(bin) = conda_forge("mdbook", "mdbook") {
        return Ok(bin?.join("mdbook"));
    }
    let root = tools().join("mdbook-from-source");
    command("cargo install --locked mdbook --root").arg(&root).run()?;
    Ok(root.join("bin/mdbook"))
}

pub fn firefox() -> Result<PathBuf> {
    if let Some(given) = env::var_os("FIREFOX") {
        return Ok(given.into());
    }
    debian(&[("firefox-esr", "firefox-esr")])?;
    Ok(which::which("firefox-esr")?)
}

/// A folder for `PYTHONPATH`, with one release of a tool from PyPI.
pub fn python_tool(name: &str, release: &str) -> Result<PathBuf> {
    let home = tools().join(format!("{name}-{release}"));
    if !home.exists() {
        command(&format!("python3 -m pip install --quiet {name}=={release} --target")).arg(&home).run()?;
    }
    Ok(home)
}

/// A folder with MkDocs and Sphinx in `python`, and with Vite 5, 6 and 7, VitePress and Docusaurus in `node_modules`.
pub fn site_builders() -> Result<PathBuf> {
    const PYTHON: &str = "mkdocs==1.6.* mkdocs-material==9.8.* sphinx==9.0.*";
    const NODE: &str = "vite5@npm:vite@5.4 vite6@npm:vite@6.4 vite7@npm:vite@7.3 vitepress@1.6 \
        @docusaurus/core@3.10 @docusaurus/preset-classic@3.10 react@19 react-dom@19";
    let (home, contents) = (tools().join("builders"), format!("{PYTHON} {NODE}"));
    if fs::read_to_string(home.join("complete")).is_ok_and(|installed| installed == contents) {
        return Ok(home);
    }
    command(&format!("python3 -m pip install --quiet --upgrade {PYTHON} --target"))
        .arg(home.join("python"))
        .run()?;
    command(&format!("npm install --no-audit --no-fund --ignore-scripts {NODE} --prefix"))
        .arg(&home)
        .run()?;
    fs::write(home.join("complete"), contents)?;
    Ok(home)
}
