//! Writes the folder of the GPU tests, and runs it. `docs/gpu.md` describes them.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::process::{Run, command, root};

const WITHOUT_A_GPU: &str = "sm_80,sm_90";

/// The variables tell the toolchain tests where their judges are.
pub fn run(judges: &[(&str, PathBuf)]) -> Result<()> {
    let folder = root().join("target/gpu");
    let (runner, trials) = (folder.join("run"), folder.join("trials"));
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    command("cargo build --locked --release --package ptxfix-gpu --target-dir target").run()?;
    fs::copy("target/release/ptxfix-gpu", &runner).context("cannot copy the runner")?;

    let own = Command::new(&runner).arg("--arch").read();
    let archs = env::var("PTXFIX_GPU_ARCH").ok().or(own.clone()).unwrap_or(WITHOUT_A_GPU.to_owned());
    let built = command("cargo test --locked --features judges --test toolchain -- --ignored --exact values::gpu::write_the_trials")
        .envs(judges.iter().cloned())
        .envs([("PTXFIX_GPU_TRIALS", trials.as_os_str()), ("PTXFIX_GPU_ARCH", OsStr::new(&archs))])
        .run();
    // What has been built still runs, so that one cubin that cannot be built hides no other result.
    let ran = Command::new(&runner).run();
    built.with_context(|| format!("{} lacks the trials or cubins that are named above", folder.display()))?;
    ensure!(trials.exists(), "the toolchain tests have written no trials");
    ran.with_context(|| match own {
        Some(arch) => format!("the trials fail on this machine's {arch}"),
        None => format!(
            "this machine has no GPU, so no trial has run. {} is complete, with cubins for {archs}: copy that folder \
             to a machine with such a GPU, and start `./run` in it",
            folder.display()
        ),
    })
}
