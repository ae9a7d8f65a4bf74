//! What the commands call their files and tools.

use super::{Argument, Build, Command, invocation};
use crate::job::{Job, Setup};

impl Setup {
    pub(super) fn llvm_tool(&self, name: &str) -> Command {
        Command::new(format!("{name}{}", self.llvm_suffix))
    }

    pub(super) fn libdevice(&self) -> Argument {
        let in_toolkit = Argument::InToolkit("nvvm/libdevice/libdevice.10.bc");
        self.libdevice.as_deref().map_or(in_toolkit, |path| as_operand(path).into())
    }
}

/// The file that holds the repaired text. The commands write theirs beside it.
pub(super) struct Source {
    pub path: String,
    /// What writes it, if nothing has yet.
    pub save: Option<Command>,
}

impl Source {
    pub fn new(job: &Job, build: &Build, extension: &str) -> Self {
        let existing = |path: &str| Self { path: as_operand(path), save: None };
        match (&job.setup.file, &job.setup.unsaved_input) {
            (Some(file), _) => existing(file),
            (None, Some(input)) if build.is_edited => {
                let path = existing(input).beside(&format!("fixed.{extension}"));
                Self { save: Some(invocation::ptxfix(job, input).args(["-o", &path])), path }
            }
            (None, Some(input)) => existing(input),
            (None, None) => existing(&format!("fixed.{extension}")),
        }
    }

    /// Its path with another extension.
    pub fn beside(&self, extension: &str) -> String {
        let split = self.path.rsplit_once('.').filter(|(_, own)| !own.contains('/'));
        format!("{}.{extension}", split.map_or(&self.path[..], |(stem, _)| stem))
    }
}

/// Keeps a tool from reading a path as a flag or a response file.
pub(super) fn as_operand(path: &str) -> String {
    if path.starts_with(['-', '@']) { format!("./{path}") } else { path.to_owned() }
}
