//! Asks the user's own llc and ptxas, before and after the repair.

use anyhow::Result;
use ptxfix::RULES;

use crate::arguments::Verify;
use crate::toolchain::{self, Toolchain};
use crate::{Status, files, render};

/// Runs the commands on a text, and gives the complaint of the first that fails.
fn try_out(tools: &Toolchain, text: &[u8], steps: &[ptxfix::Command]) -> Result<Option<String>> {
    let folder = tools.folder(text)?;
    for step in steps {
        if let Some(complaint) = toolchain::complaint(step, &tools.execute(step, folder.path())?) {
            return Ok(Some(complaint));
        }
    }
    Ok(None)
}

pub fn run(arguments: &Verify) -> Result<Status> {
    let (input, name) = (files::read(&arguments.file)?.bytes, files::name(&arguments.file));
    let tools = Toolchain::find(&arguments.tools, &arguments.repair, &input, &name)?;
    tools.ptxas()?;
    let say = |label: &str, text: &str| files::print(format!("{label:11}{text}\n"));
    tools.found.iter().try_for_each(|(label, text)| say(label, text))?;

    let mut untouched = tools.job.clone();
    untouched.options.skip = RULES.iter().map(|rule| rule.id.to_owned()).collect();
    let (before, after) = (untouched.fix(&input[..])?, tools.job.fix(&input[..])?);
    if let Some(path) = tools.libdevice_for(before.report())?.or(tools.libdevice_for(after.report())?) {
        say("libdevice", &path)?;
    }

    let first =
        try_out(&tools, if before.was_bitcode() { before.source() } else { &input }, before.commands())?;
    say("before", first.as_deref().unwrap_or("accepted"))?;
    let steps = if after.commands().is_empty() { before.commands() } else { after.commands() };
    let second = if after.is_changed() { try_out(&tools, &after.text(), steps)? } else { first };
    say(
        "after",
        &match &second {
            Some(_) if !after.is_changed() => "the same: ptxfix has no repair for it".to_owned(),
            Some(complaint) => complaint.clone(),
            None => format!("accepted{}", if after.is_changed() { "" } else { ", with no edit" }),
        },
    )?;
    second.as_deref().and_then(toolchain::hint).into_iter().try_for_each(|hint| say("hint", hint))?;
    render::problems(&name, &after);
    Ok(if second.is_some() { Status::Faults } else { Status::Clean })
}
