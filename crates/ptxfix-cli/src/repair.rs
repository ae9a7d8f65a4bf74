//! The main command: read, repair, write, report.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ptxfix::Outcome;
use ptxfix::internal::report_json;

use crate::arguments::Arguments;
use crate::{Status, files, link, render};

pub fn run(arguments: &Arguments) -> Result<Status> {
    let standard_input = [PathBuf::from(files::STANDARD)];
    ensure!(
        !arguments.files.is_empty() || !io::stdin().is_terminal(),
        "give a file of LLVM IR or PTX, or pipe one in; see `ptxfix --help`"
    );
    let paths = if arguments.files.is_empty() { &standard_input[..] } else { &arguments.files };
    ensure!(
        arguments.output.is_none() || paths.len() == 1,
        "-o takes one input; for several, use --in-place"
    );
    ensure!(
        !arguments.in_place || !paths.iter().any(|path| files::is_standard(path)),
        "--in-place needs a file, not standard input"
    );
    if let Some(report) = &arguments.report {
        let overwritten = paths.iter().chain(&arguments.output).find(|path| files::is_same(path, report));
        ensure!(overwritten.is_none(), "--report would overwrite {}", report.display());
    }

    let mut status = Status::Clean;
    let mut entries = Vec::new();
    for path in paths {
        let repaired = read(arguments, path).and_then(|outcome| {
            render::outcome(&files::name(path), &outcome);
            entries.extend(
                arguments.report.is_some().then(|| (path.display().to_string(), outcome.report().clone())),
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
    if let Some(report) = &arguments.report {
        files::write_json(report, &report_json(entries.iter().map(|(path, report)| (&path[..], report))))?;
    }
    Ok(status)
}

fn read(arguments: &Arguments, path: &Path) -> Result<Outcome<'static>> {
    let input = files::read(path)?;
    let mut options = arguments.repair.options();
    options.keep_wrapping = arguments.in_place
        || arguments.diff
        || arguments.check
        || arguments.output.as_ref().is_some_and(|output| files::is_same(output, path));
    options.link = link::paths(arguments, path);
    ptxfix::fix(input, &options).with_context(|| files::name(path))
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
