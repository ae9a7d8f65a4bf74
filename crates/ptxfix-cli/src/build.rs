//! Repairs a module, and takes it to machine code with the user's own tools.

use std::fs;

use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSection};
use ptxfix::Argument;

use crate::arguments::Build;
use crate::render::{self, printable};
use crate::toolchain::{self, Toolchain};
use crate::{Status, files};

pub fn run(arguments: &Build) -> Result<Status> {
    ensure!(!files::is_same(&arguments.file, &arguments.output), "-o would overwrite the input");
    let (input, name) = (files::read(&arguments.file)?.bytes, files::name(&arguments.file));
    let tools = Toolchain::find(&arguments.tools, arguments.repair.options(), &input, &name)?;
    let say = |label: &str, text: &str| render::print(&format!("{label:11}{text}\n"));
    let refuse = |why: &str| {
        say("not built", why);
        Ok(Status::Faults)
    };

    let outcome = tools.job.fix(&input[..])?;
    render::findings(&name, &outcome);
    if outcome.report().has_errors() {
        return refuse("an error remains");
    }
    tools.found.iter().for_each(|(label, text)| say(label, text));
    tools.libdevice_for(outcome.report())?.into_iter().for_each(|path| say("libdevice", &path));

    let folder = tools.folder(&outcome.text())?;
    for step in outcome.commands() {
        // The little module that a step may read is in the report's `next_steps`. Here it would bury the command.
        let mut shown = step.clone();
        shown.stdin = None;
        say("running", &printable(&shown.to_string()));
        let done = tools.execute(step, folder.path())?;
        if let Some(complaint) = toolchain::complaint(step, &done) {
            let hint = toolchain::hint(&complaint).map_or(String::new(), |hint| format!("\n    {hint}"));
            return refuse(&(complaint + &hint));
        }
        Some(toolchain::printed(&done))
            .filter(|lines| !lines.is_empty())
            .into_iter()
            .for_each(|lines| say("it says", &lines));
    }

    let Some(Argument::Word(result)) = outcome.commands().last().and_then(|step| step.arguments.last())
    else {
        return refuse("ptxfix has no commands for this text");
    };
    let built = fs::read(folder.path().join(result)).context("the last step wrote no file")?;
    // An object may hold only variables.
    let functions = functions(&built)?;
    if functions == 0 && !tools.job.options.relocatable {
        return refuse("the cubin has no code, since the module has no kernel; name one with --kernel");
    }
    files::write(&arguments.output, |to| to.write_all(&built))?;
    say("built", &printable(&format!("{} ({} bytes)", arguments.output.display(), built.len())));
    Ok(Status::Clean)
}

/// Each has a section of its own.
fn functions(cubin: &[u8]) -> Result<usize> {
    let file = object::File::parse(cubin).context("the last step wrote no cubin")?;
    Ok(file.sections().filter(|section| section.name().is_ok_and(|name| name.starts_with(".text."))).count())
}
