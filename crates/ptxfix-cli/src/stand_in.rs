//! Stands in for ptxas: repairs a copy of the PTX, and runs the real one on that.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use ptxfix::{Arch, Job, Language, fix_together};

use crate::rename_map::RenameMap;
use crate::{files, render, status, tools};

/// Lists each `ptxas` that has been tried. One that turns out to be this program picks the next.
const TRIED: &str = "PTXFIX_TRIED";
/// The flags whose value may name a file that is no input.
const FILE_FLAGS: [&str; 6] = ["-o", "--output-file", "-optf", "--options-file", "-e", "--entry"];
const ARCH_FLAGS: [&str; 2] = ["-arch", "--gpu-name"];

fn setting(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty() && value != "0")
}

/// The GPU in `-arch=sm_80`, `--gpu-name sm_80` and the like. As for ptxas, the last one counts.
fn arch(arguments: &[OsString]) -> Option<Arch> {
    let words: Vec<&str> =
        arguments.iter().flat_map(|word| word.to_str().unwrap_or_default().splitn(2, '=')).collect();
    let value = words.windows(2).rfind(|pair| ARCH_FLAGS.contains(&pair[0]))?[1];
    value.trim_start_matches("lto_").parse().ok()
}

pub fn run(arguments: &[OsString]) -> Result<ExitCode> {
    let mut tried: Vec<PathBuf> = setting(TRIED).iter().flat_map(env::split_paths).collect();
    let candidates = setting("PTXFIX_PTXAS")
        .map_or_else(|| tools::in_cuda("ptxas").collect(), |chosen| vec![PathBuf::from(chosen)]);
    let ptxas = candidates.into_iter().find(|candidate| !tried.contains(candidate));
    let ptxas =
        ptxas.context("cannot find the real ptxas: put it on PATH, or set CUDA_HOME or PTXFIX_PTXAS")?;
    tried.push(ptxas.clone());
    let tried = env::join_paths(tried)?;

    let is_input = |&index: &usize| {
        (arguments[index] == files::STANDARD || Path::new(&arguments[index]).is_file())
            && !arguments[..index].last().is_some_and(|flag| FILE_FLAGS.iter().any(|known| flag == known))
    };
    // What cannot be read is for ptxas to complain of.
    let inputs: Vec<(usize, files::Contents)> = (0..arguments.len())
        .filter(is_input)
        .filter_map(|index| Some((index, files::read(Path::new(&arguments[index])).ok()?)))
        .collect();
    let map_path = setting("PTXFIX_RENAME_MAP");
    let mut job = Job::default();
    job.options.minimal = true;
    job.options.arch = arch(arguments);
    let allowed = setting("PTXFIX_ALLOW").unwrap_or_default();
    job.options.allow = allowed.to_string_lossy().split_terminator(',').map(str::to_owned).collect();
    job.options.relocatable = arguments.iter().any(|flag| flag == "-c" || flag == "--compile-only");
    job.keep_host_names = map_path.is_none() && setting("PTXFIX_RENAME_EXPORTED").is_none();
    // Nothing links libdevice after this, so a call to it would be just as unresolved.
    job.options.skip = vec!["libdevice-math".to_owned()];
    if !inputs.is_empty() {
        job.options.cuda = tools::version(Command::new(&ptxas).env(TRIED, &tried), tools::CUDA_MARKER)
            .ok()
            .and_then(|version| version.parse().ok());
    }
    let mut map = map_path.map(|path| RenameMap::open(Path::new(&path))).transpose()?.unwrap_or_default();
    let modules: Vec<_> = inputs.iter().map(|(_, input)| (&input[..], &job)).collect();
    let outcomes = inputs
        .iter()
        .zip(fix_together(&modules, &mut map.names))
        .filter_map(|(&(index, _), outcome)| Some((index, outcome.ok()?)));
    let outcomes: Vec<_> =
        outcomes.filter(|(_, outcome)| outcome.report().language == Language::Ptx).collect();
    map.save()?;

    let (mut passed, mut folders) = (arguments.to_vec(), Vec::new());
    for (index, input) in &inputs {
        let original = Path::new(&arguments[*index]);
        let repaired = outcomes.iter().find(|(repaired, outcome)| repaired == index && outcome.is_changed());
        // Standard input has been read, so it needs a copy either way.
        if repaired.is_none() && !files::is_standard(original) {
            continue;
        }
        let folder = folders.push_mut(tempfile::tempdir().context("cannot make a temporary folder")?);
        let copy = folder.path().join(original.file_name().unwrap_or_default());
        files::write(&copy, |to| match repaired {
            Some((_, outcome)) => outcome.write_text(to),
            None => to.write_all(input),
        })?;
        passed[*index] = copy.into();
        repaired.inspect(|(_, outcome)| render::summary_of_repairs(&files::name(original), outcome.report()));
    }
    let status = Command::new(&ptxas)
        .args(passed)
        .env(TRIED, tried)
        .status()
        .with_context(|| format!("cannot run {}", ptxas.display()))?;
    for (index, outcome) in outcomes.iter().filter(|_| !status.success()) {
        render::problems(&files::name(Path::new(&arguments[*index])), outcome);
    }
    Ok(status::passed_on(status))
}
