//! From LLVM IR with libNVVM. That is a library, so the `ptxfix` command calls it.

use super::files::Source;
use super::{Build, Command, llvm_ir};
use crate::job::Job;

pub(super) fn commands(job: &Job, build: &Build) -> Vec<Command> {
    let source = Source::new(job, build, "ll");
    let ptx = source.beside("linked.ptx");
    let arguments = ["libnvvm", &source.path, "--arch", &build.gpu, "--libdevice-path"];
    let compile = Command::new("ptxfix").args(arguments).arg(job.setup.libdevice()).args(["-o", &ptx]);
    source.save.clone().into_iter().chain([compile, llvm_ir::ptxas(job, build, &source, &ptx)]).collect()
}
