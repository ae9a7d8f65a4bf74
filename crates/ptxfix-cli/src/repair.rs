//! The main command: read, repair, write, report.

use std::collections::HashSet;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use ptxfix::{Job, Library, Outcome, fix_together, report_json};

use crate::arguments::Arguments;
use crate::files::{Identity, Input, Place};
use crate::rename_map::RenameMap;
use crate::{Status, explain, files, libraries, render, sarif, setup, tools};

pub fn run(arguments: &Arguments) -> Result<Status> {
    let standard_input = [PathBuf::from(files::STANDARD)];
    let paths = if arguments.files.is_empty() { &standard_input[..] } else { &arguments.files };
    check_usage(arguments, paths)?;
    check_destinations(arguments, paths)?;
    let libraries = libraries::read(&arguments.repair.link)?;

    let mut status = Status::Clean;
    let inputs = paths.iter().map(|path| read(arguments, path).map(|input| (path.as_path(), input)));
    let inputs: Vec<(&Path, Input)> =
        inputs.filter_map(|input| input.map_err(|error| status = render::failure(&error)).ok()).collect();
    let jobs: Vec<Job> = inputs.iter().map(|(path, _)| job(arguments, path, &libraries)).collect();
    let open = if arguments.check { RenameMap::read } else { RenameMap::open };
    let mut map = arguments.rename_map.as_deref().map(open).transpose()?.unwrap_or_default();
    let modules = Vec::from_iter(inputs.iter().map(|(_, input)| &input.bytes[..]).zip(&jobs));
    let outcomes = fix_together(&modules, &mut map.names);
    // Saved first, so that no file has a name that the map lacks.
    map.save()?;

    let (mut reports, mut replaced) = (Vec::new(), HashSet::new());
    let identities = Vec::from_iter(inputs.iter().map(|(path, _)| Identity::of(path)));
    for (((path, input), outcome), identity) in inputs.iter().zip(&outcomes).zip(identities) {
        let outcome = outcome.as_ref().map_err(|error| refusal(path, input, error));
        let repaired = outcome.and_then(|outcome| {
            render::outcome(&files::name(path), outcome);
            reports.push((*path, outcome.report()));
            // A file may be given twice, or under two names.
            if !arguments.in_place || replaced.insert(identity) {
                write(arguments, path, input, outcome)?;
            }
            Ok(outcome.report().has_errors() || arguments.check && outcome.is_changed())
        });
        status = status.max(match repaired {
            Ok(true) => Status::Faults,
            Ok(false) => Status::Clean,
            Err(error) => render::failure(&error),
        });
    }
    if let Some(to) = &arguments.report {
        let names: Vec<_> = reports.iter().map(|&(path, report)| (path.to_string_lossy(), report)).collect();
        files::write_json(to, None, &report_json(names.iter().map(|(name, report)| (&name[..], *report))))?;
    }
    if let Some(to) = &arguments.sarif {
        files::write_json(to, None, &sarif::log(&reports, status != Status::Failure))?;
    }
    Ok(status)
}

/// A log gets its answer. That goes to standard error, since standard output is for code.
fn refusal(path: &Path, input: &Input, error: &ptxfix::Error) -> anyhow::Error {
    match explain::answer_to_refused(&input.bytes) {
        Some(answer) => {
            render::print(&answer);
            anyhow!(
                "{}: This is an error message without the code, so nothing is repaired.",
                files::name(path)
            )
        }
        None => anyhow!("{}: {error}", files::name(path)),
    }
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
    Ok(())
}

/// No output may take the place of an input or of another output. In one stream, they follow each other.
fn check_destinations(arguments: &Arguments, paths: &[PathBuf]) -> Result<()> {
    let has_text = !arguments.in_place && !arguments.check;
    let text = has_text.then(|| arguments.output.as_deref().unwrap_or(Path::new(files::STANDARD)));
    let may_replace_input = text.is_some_and(|path| !Place::is_stream(path));
    let outputs = [
        ("the repaired text", text),
        ("--rename-map", arguments.rename_map.as_deref()),
        ("--report", arguments.report.as_deref()),
        ("--sarif", arguments.sarif.as_deref()),
    ];
    let outputs = Vec::from_iter(outputs.into_iter().filter_map(|(what, path)| {
        let path = path?;
        Some((what, if files::is_standard(path) { Path::new("/dev/stdout") } else { path }))
    }));
    let replaced = paths.iter().map(PathBuf::as_path).filter(|_| arguments.in_place);
    for written in outputs.iter().map(|&(_, path)| path).chain(replaced) {
        libraries::protect(&arguments.repair.link, written)?;
    }
    for (index, &(flag, written)) in outputs.iter().enumerate().skip(usize::from(may_replace_input)) {
        let name = written.display();
        ensure!(
            !paths.iter().any(|input| files::is_same(input, written)),
            "{flag} would overwrite the input {name}"
        );
        for &(other, path) in &outputs[..index] {
            let is_one_stream = Place::is_stream(path) && Place::is_stream(written);
            ensure!(
                is_one_stream || !files::is_same(path, written),
                "{flag} would overwrite {other} in {name}"
            );
        }
    }
    Ok(())
}

fn read(arguments: &Arguments, path: &Path) -> Result<Input> {
    // Asked first, since opening a pipe waits for a writer.
    ensure!(
        !arguments.in_place || !Place::is_stream(path),
        "--in-place needs a regular file, and {} is none",
        path.display()
    );
    let input = files::read(path)?;
    ensure!(
        !(replaces(arguments, path) && ptxfix_bitcode::is_bitcode(&input.bytes)),
        "{} is bitcode, and ptxfix writes text, so it is not replaced; give -o with another file, such as `fixed.ll`",
        path.display()
    );
    Ok(input)
}

/// Whether the repair takes the place of its input.
fn replaces(arguments: &Arguments, path: &Path) -> bool {
    arguments.in_place || arguments.output.as_ref().is_some_and(|output| files::is_same(path, output))
}

fn job(arguments: &Arguments, path: &Path, libraries: &[Arc<Library>]) -> Job {
    let mut job = Job::new(arguments.repair.options());
    job.options.keep_wrapping = replaces(arguments, path) || arguments.diff || arguments.check;
    job.setup = setup::setup(arguments, path, libraries);
    job.libraries = libraries.to_vec();
    tools::name_llvm(&mut job);
    job
}

fn write(arguments: &Arguments, path: &Path, input: &Input, outcome: &Outcome<'_>) -> Result<()> {
    let standard_output = Path::new(files::STANDARD);
    if arguments.check || arguments.in_place && !outcome.is_changed() {
        Ok(())
    } else if arguments.diff {
        let format = outcome.was_utf16().then_some("UTF-16").or(outcome.was_bitcode().then_some("bitcode"));
        if let Some(format) = format {
            let name = render::printable(&files::name(path));
            render::print(&format!(
                "note: {name} is {format}, so this diff is of its text and no tool can apply it; use -o for the repair\n"
            ));
        }
        files::write(standard_output, |to| to.write_all(&outcome.patch(&files::name(path))))
    } else {
        let destination =
            if arguments.in_place { path } else { arguments.output.as_deref().unwrap_or(standard_output) };
        files::replace(destination, replaces(arguments, path).then_some(input), |to| outcome.write_text(to))
    }
}
