//! The main command: read, repair, write, report.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ptxfix::{Job, Outcome, fix_together, report_json};

use crate::arguments::Arguments;
use crate::rename_map::RenameMap;
use crate::{Status, files, link, render, sarif, tools};

pub fn run(arguments: &Arguments) -> Result<Status> {
    let standard_input = [PathBuf::from(files::STANDARD)];
    let paths = if arguments.files.is_empty() { &standard_input[..] } else { &arguments.files };
    check_usage(arguments, paths)?;

    let mut status = Status::Clean;
    let inputs = paths.iter().map(|path| files::read(path).map(|input| (path.as_path(), input)));
    let inputs: Vec<(&Path, files::Contents)> =
        inputs.filter_map(|input| input.map_err(|error| status = render::failure(&error)).ok()).collect();
    let jobs: Vec<Job> = inputs.iter().map(|(path, _)| job(arguments, path)).collect();
    let open = if arguments.check { RenameMap::read } else { RenameMap::open };
    let mut map = arguments.rename_map.as_deref().map(open).transpose()?.unwrap_or_default();
    let outcomes =
        fix_together(&Vec::from_iter(inputs.iter().map(|(_, input)| &input[..]).zip(&jobs)), &mut map.names);
    // Saved first, so that no file has a name that the map lacks.
    map.save()?;

    let mut reports = Vec::new();
    for (&(path, _), outcome) in inputs.iter().zip(outcomes) {
        let repaired = outcome.with_context(|| files::name(path)).and_then(|outcome| {
            render::outcome(&files::name(path), &outcome);
            reports.extend(
                (arguments.report.is_some() || arguments.sarif.is_some())
                    .then(|| (path, outcome.report().clone())),
            );
            write(arguments, path, &outcome)?;
            Ok(outcome.report().has_errors() || arguments.check && outcome.is_changed())
        });
        status = status.max(match repaired {
            Ok(true) => Status::Faults,
            Ok(false) => Status::Clean,
            Err(error) => render::failure(&error),
        });
    }
    if let Some(to) = &arguments.report {
        let names: Vec<_> = reports.iter().map(|(path, report)| (path.to_string_lossy(), report)).collect();
        files::write_json(to, &report_json(names.iter().map(|(name, report)| (&name[..], *report))))?;
    }
    if let Some(to) = &arguments.sarif {
        files::write_json(to, &sarif::log(&reports, status != Status::Failure))?;
    }
    Ok(status)
}

fn check_usage(arguments: &Arguments, paths: &[PathBuf]) -> Result<()> {
    ensure!(
        !arguments.files.is_empty() || !io::stdin().is_terminal(),
        "give a file of LLVM IR or PTX, or pipe one in; see `ptxfix --help`"
    );
    ensure!(
        arguments.output.is_none() || paths.len() == 1,
        "-o takes one input; for several, use --in-place"
    );
    ensure!(
        !arguments.in_place || !paths.iter().any(|path| files::is_standard(path)),
        "--in-place needs a file, not standard input"
    );
    let mut in_use: Vec<&PathBuf> = paths.iter().chain(&arguments.output).collect();
    for (flag, written) in [
        ("--rename-map", &arguments.rename_map),
        ("--report", &arguments.report),
        ("--sarif", &arguments.sarif),
    ] {
        let Some(written) = written else { continue };
        ensure!(
            !in_use.iter().any(|path| files::is_same(path, written)),
            "{flag} would overwrite {}",
            written.display()
        );
        in_use.push(written);
    }
    Ok(())
}

fn job(arguments: &Arguments, path: &Path) -> Job {
    let mut job = Job::new(arguments.repair.options());
    job.options.keep_wrapping = arguments.in_place
        || arguments.diff
        || arguments.check
        || arguments.output.as_ref().is_some_and(|output| files::is_same(output, path));
    job.setup = link::setup(arguments, path);
    tools::name_llvm(&mut job);
    job
}

fn write(arguments: &Arguments, path: &Path, outcome: &Outcome<'_>) -> Result<()> {
    let standard_output = Path::new(files::STANDARD);
    if arguments.check || arguments.in_place && !outcome.is_changed() {
        Ok(())
    } else if arguments.diff {
        files::write(standard_output, |to| to.write_all(&outcome.patch(&files::name(path))))
    } else {
        let destination =
            if arguments.in_place { path } else { arguments.output.as_deref().unwrap_or(standard_output) };
        files::write(destination, |to| outcome.write_text(to))
    }
}
