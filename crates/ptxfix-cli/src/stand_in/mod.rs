//! Stands in for ptxas: repairs a copy of the PTX, and runs the real one on that.

mod flags;
mod messages;
mod real;
mod source;

use std::env;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ExitStatus, Stdio};

use anyhow::{Context, Result, ensure};
use ptxfix::{Job, Language, Outcome, SymbolKind, fix_together};

use self::messages::Translator;
use self::real::Ptxas;
use self::source::Source;
use crate::arguments::allowable;
use crate::rename_map::RenameMap;
use crate::{files, interrupt, render};

fn setting(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty() && value != "0")
}

fn allowed_rules() -> Result<Vec<String>> {
    let list = setting("PTXFIX_ALLOW").unwrap_or_default().to_string_lossy().into_owned();
    let checked = |id: &str| {
        let is_known = allowable().any(|known| known == id);
        ensure!(is_known, "PTXFIX_ALLOW names `{id}`, which is no rule; `ptxfix explain` lists them");
        Ok(id.to_owned())
    };
    list.split(',').map(str::trim).filter(|id| !id.is_empty()).map(checked).collect()
}

pub fn run(arguments: &[OsString]) -> Result<u8> {
    let ptxas = Ptxas::find()?;
    let sources = flags::inputs(arguments).map(|index| Source::read(index, Path::new(&arguments[index])));
    let sources: Vec<Source> = sources.collect::<Result<_>>()?;
    let outcomes = repair(&sources, arguments, &ptxas)?;

    let kernels = outcomes.iter().flatten().flat_map(|outcome| &outcome.report().renames);
    let mut passed = flags::with_entries(arguments, kernels.filter(|row| row.kind == SymbolKind::Kernel));
    let mut translators = Vec::new();
    for (source, outcome) in sources.iter().zip(&outcomes) {
        let repaired = outcome.as_ref().filter(|outcome| outcome.is_changed());
        if let Some(outcome) = repaired {
            files::write(source.copy()?, |to| outcome.write_text(to))?;
            render::summary_of_repairs(&source.name, outcome.report());
        }
        if source.has_copy() {
            passed[source.index] = source.copy()?.into();
            translators.push(Translator::new(source.copy()?, &source.name, repaired));
        }
    }

    let mut command = ptxas.command();
    command.args(passed).stderr(if translators.is_empty() { Stdio::inherit() } else { Stdio::piped() });
    let status = interrupt::run(&mut command, |child| relay(child, &translators))
        .with_context(|| format!("cannot run {}", ptxas.path.display()))?;
    for (source, outcome) in sources.iter().zip(&outcomes).filter(|_| !status.success()) {
        outcome.iter().for_each(|outcome| render::problems(&source.name, outcome));
    }
    Ok(passed_on(status))
}

/// The outcome for each source that is PTX. Any other is for ptxas to complain of.
fn repair<'a>(
    sources: &'a [Source],
    arguments: &[OsString],
    ptxas: &Ptxas,
) -> Result<Vec<Option<Outcome<'a>>>> {
    if sources.is_empty() {
        return Ok(Vec::new());
    }
    let map_path = setting("PTXFIX_RENAME_MAP");
    let mut job = Job::default();
    job.options.minimal = true;
    job.options.arch = flags::arch(arguments);
    job.options.cuda = ptxas.release();
    job.options.allow = allowed_rules()?;
    job.options.relocatable = arguments.iter().any(|flag| flag == "-c" || flag == "--compile-only");
    job.keep_host_names = map_path.is_none() && setting("PTXFIX_RENAME_EXPORTED").is_none();
    // Nothing links libdevice after this, so a call to it would be just as unresolved.
    job.options.skip = vec!["libdevice-math".to_owned()];

    let mut map = map_path.map(|path| RenameMap::open(Path::new(&path))).transpose()?.unwrap_or_default();
    let modules = Vec::from_iter(sources.iter().map(|source| (&source.bytes[..], &job)));
    let outcomes = fix_together(&modules, &mut map.names);
    map.save()?;
    let is_ptx = |outcome: &Outcome<'_>| outcome.report().language == Language::Ptx;
    Ok(outcomes.into_iter().map(|outcome| outcome.ok().filter(is_ptx)).collect())
}

/// Passes on what ptxas says, as if it had read the user's files.
fn relay(mut ptxas: Child, translators: &[Translator<'_>]) -> io::Result<ExitStatus> {
    if let Some(messages) = ptxas.stderr.take() {
        for message in BufReader::new(messages).split(b'\n') {
            let message = String::from_utf8_lossy(&message?).into_owned();
            let message = translators.iter().fold(message, |message, own| own.translated(&message));
            // With standard error gone, ptxas still has to be read to its end.
            _ = writeln!(io::stderr(), "{message}");
        }
    }
    ptxas.wait()
}

/// A program that a signal ended gives 128 and its number, as in a shell.
fn passed_on(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal as u8;
    }
    status.code().map_or(u8::MAX, |code| u8::try_from(code).unwrap_or(u8::MAX))
}
