//! Repairs a module, and takes it to machine code, or to PTX that needs no linking, with the user's own tools.

use std::fs;

use anyhow::{Context, Result, bail, ensure};
use object::{Object, ObjectSection};
use ptxfix::Argument;

use crate::arguments::Build;
use crate::render::{self, printable};
use crate::toolchain::{self, Toolchain};
use crate::{Status, files, libraries};

pub fn run(arguments: &Build) -> Result<Status> {
    ensure!(!files::is_same(&arguments.file, &arguments.output), "-o would overwrite the input");
    let (input, name) = (files::read(&arguments.file)?.bytes, files::name(&arguments.file));
    libraries::protect(&arguments.repair.link, &arguments.output)?;
    let mut tools = Toolchain::find(&arguments.tools, &arguments.repair, &input, &name)?;
    libraries::protect(&Vec::from_iter(tools.job.setup.libdevice.iter().map(Into::into)), &arguments.output)?;
    let wants_ptx =
        arguments.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ptx"));
    tools.job.setup.wants_ptx = wants_ptx;
    // A program that loads PTX through the driver needs no toolkit.
    let is_assembled = match tools.ptxas() {
        Ok(_) => true,
        Err(_) if wants_ptx => false,
        Err(missing) => return Err(missing),
    };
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
    let Some((assembling, before)) = outcome.commands().split_last() else {
        return refuse("ptxfix has no commands for this text");
    };
    for step in before.iter().chain(is_assembled.then_some(assembling)) {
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

    let [.., Argument::Word(ptx), _, Argument::Word(result)] = &assembling.arguments[..] else {
        bail!("the last step names no file");
    };
    let read = |file: &str| fs::read(folder.path().join(file)).context("the last step wrote no file");
    // An object may hold only variables.
    if is_assembled && functions(&read(result)?)? == 0 && !tools.job.options.relocatable {
        return refuse("the cubin has no code, since the module has no kernel; name one with --kernel");
    } else if !is_assembled {
        say("unchecked", "there is no ptxas to try the PTX with");
    }
    let built = read(if wants_ptx { ptx } else { result })?;
    files::write(&arguments.output, |to| to.write_all(&built))?;
    say("built", &printable(&format!("{} ({} bytes)", arguments.output.display(), built.len())));
    Ok(Status::Clean)
}

/// Each has a section of its own.
fn functions(cubin: &[u8]) -> Result<usize> {
    let file = object::File::parse(cubin).context("the last step wrote no cubin")?;
    Ok(file.sections().filter(|section| section.name().is_ok_and(|name| name.starts_with(".text."))).count())
}
