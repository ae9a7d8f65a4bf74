//! Runs the trials in the folder `trials` beside this program. `docs/gpu.md` describes them.

mod child;
mod compare;
mod driver;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use ptxfix_gpu::Trial;

use driver::Gpu;

const USAGE: &str = "usage: run [WORD]...   run the trials whose names have one of the words, or all of them
       run --arch      print the architecture of this machine's GPU";
const NO_GPU: &str = "there is no GPU to run on. Copy this program's folder to a machine with an NVIDIA GPU and its \
    driver, and start the program there; it needs nothing else";

fn main() -> ExitCode {
    let arguments = Vec::from_iter(env::args().skip(1));
    let result = match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        [child::FLAG, trial, cubin, answers] => child::main(trial.as_ref(), cubin.as_ref(), answers.as_ref()),
        ["--arch"] => print_arch(),
        ref words => run(words),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn open_gpu() -> Result<Gpu> {
    Gpu::open().or_else(|error| bail!("{NO_GPU}\n  ({error:#})"))
}

fn print_arch() -> Result<ExitCode> {
    println!("sm_{}", open_gpu()?.capability()?);
    Ok(ExitCode::SUCCESS)
}

fn run(words: &[&str]) -> Result<ExitCode> {
    ensure!(!words.iter().any(|word| word.starts_with('-')), USAGE);
    let seconds = env::var("PTXFIX_GPU_SECONDS").map_or(Ok(60), |seconds| seconds.parse());
    let limit = Duration::from_secs(seconds.context("PTXFIX_GPU_SECONDS is no whole number")?);
    let trials = env::current_exe()?.with_file_name("trials");
    let mut names = names_in(&trials)?;
    names.retain(|name| words.is_empty() || words.iter().any(|word| name.contains(word)));
    ensure!(!names.is_empty(), "{} has no trial to run\n{USAGE}", trials.display());

    let gpu = open_gpu()?;
    let capability = gpu.capability()?;
    println!("{}, sm_{capability}", gpu.name()?);
    let (mut passed, mut failed) = (0, 0);
    let mut report = |name: &str, result: Result<()>| match result {
        Ok(()) => {
            passed += 1;
            println!("ok      {name}");
        }
        Err(error) => {
            failed += 1;
            println!("FAILED  {name}\n    {}", format!("{error:#}").trim_end().replace('\n', "\n    "));
        }
    };
    for name in &names {
        let folder = trials.join(name);
        match Trial::read(&folder).and_then(|trial| Ok((trial, cubins_for(capability, &folder)?))) {
            Ok((trial, cubins)) => trial.plan.compilers.iter().for_each(|compiler| {
                let outcome = child::run(&folder, &cubins.join(format!("{compiler}.cubin")), limit);
                report(
                    &format!("{name} by {compiler}"),
                    outcome.and_then(|found| compare::with_host(&trial, &found)),
                );
            }),
            Err(error) => report(name, Err(error)),
        }
    }
    println!("{passed} passed, {failed} failed");
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The folders in a folder, sorted.
fn names_in(folder: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))? {
        let entry = entry?;
        if entry.path().is_dir() {
            names.push(entry.file_name().to_string_lossy().into_owned());
        }
    }
    names.sort();
    Ok(names)
}

/// The folder of a trial's cubins that suits a GPU best. A cubin runs on its own architecture, and on the later
/// ones of the same major version.
fn cubins_for(capability: u32, trial: &Path) -> Result<PathBuf> {
    let built = names_in(trial)?;
    let mut suitable = (capability / 10 * 10..=capability).rev().map(|number| format!("sm_{number}"));
    let best = suitable.find(|arch| built.contains(arch)).with_context(|| {
        format!(
            "no cubin suits this GPU: it is sm_{capability}, and they are for {}. Build them with \
             `PTXFIX_GPU_ARCH=sm_{capability} cargo xtask test gpu`",
            built.join(", ")
        )
    })?;
    Ok(trial.join(best))
}
