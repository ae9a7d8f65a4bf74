//! The `ptxfix` command that stands for a set of options.

use super::Command;
use super::files::as_operand;
use crate::job::Job;
use crate::options::{Language, Libdevice, Options};

impl Options {
    /// The line for a POSIX shell that repairs `file` with these options.
    pub fn command_line(&self, file: &str) -> String {
        ptxfix(&Job::new(self.clone()), file).to_string()
    }
}

pub(super) fn ptxfix(job: &Job, file: &str) -> Command {
    let options = &job.options;
    let language = options.language.map(|language| if language == Language::Ptx { "ptx" } else { "ir" });
    let libdevice = match options.libdevice {
        Libdevice::Auto => None,
        Libdevice::Always => Some("always"),
        Libdevice::Never => Some("never"),
    };
    Command::new("ptxfix")
        .arg(as_operand(file))
        .args(flag("--language", language))
        .args(flag("--llvm", options.llvm))
        .args(options.nvvm.then_some("--nvvm"))
        .args(flag("--cuda", options.cuda))
        .args(flag("--arch", options.arch))
        .args(options.minimal.then_some("--minimal"))
        .args(options.relocatable.then_some("--relocatable"))
        .args(options.retarget.then_some("--retarget"))
        .args(flag("--libdevice", libdevice))
        .args(flag("--skip", &options.skip))
        .args(flag("--allow", &options.allow))
        .args(options.kernel.iter().flat_map(|name| match name.starts_with('-') {
            true => vec![format!("--kernel={name}")],
            false => vec!["--kernel".to_owned(), name.clone()],
        }))
        .args(flag("--link", job.libraries.iter().map(|library| as_operand(library.name()))))
}

/// The flag and a value, for each value.
fn flag(name: &str, values: impl IntoIterator<Item = impl ToString>) -> impl Iterator<Item = String> {
    values.into_iter().flat_map(move |value| [name.to_owned(), value.to_string()])
}
