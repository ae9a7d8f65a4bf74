//! The step of `build` that puts libdevice's PTX into the PTX that calls it.

use anyhow::Result;
use ptxfix::Options;

use crate::arguments::Join;
use crate::{Status, files, render};

pub fn run(arguments: &Join) -> Result<Status> {
    let joined =
        ptxfix::join_ptx(&files::read(&arguments.file)?.bytes, &files::read(&arguments.library)?.bytes)?;
    // The module has had its own repair. This one raises `.version` where the library's instructions need that.
    let mut options = Options::default();
    options.minimal = true;
    options.relocatable = true;
    options.libdevice = ptxfix::Libdevice::Never;
    let outcome = ptxfix::fix(joined, &options)?;
    files::write(&arguments.output, |to| outcome.write_text(to))?;
    if outcome.report().has_errors() {
        render::problems(&files::name(&arguments.output), &outcome);
        return Ok(Status::Faults);
    }
    Ok(Status::Clean)
}
