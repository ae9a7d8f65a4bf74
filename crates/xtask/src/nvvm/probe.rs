//! Finds the oldest GPU and PTX for which an llc compiles a module.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use crate::process::path_with;

pub struct Llc {
    pub program: PathBuf,
    /// Each has all that those before it have.
    plain: Vec<u32>,
    /// Such as `90a`.
    specific: Vec<String>,
    versions: Vec<u32>,
}

impl Llc {
    /// Takes the llc of a release from the judges' folder, or else from `PATH`.
    pub fn new(judges: &Path, release: u32) -> Result<Self> {
        let program = which::which_in(format!("llc-{release}"), Some(path_with(judges)?), ".")?;
        let help =
            Command::new(&program).args(["-mtriple=nvptx64", "-mcpu=help"]).stdin(Stdio::null()).output()?;
        let help = String::from_utf8_lossy(&help.stderr);
        let named = |prefix: &'static str| {
            help.lines().filter_map(move |line| line.split_whitespace().next()?.strip_prefix(prefix))
        };
        let numbers = |prefix, oldest| {
            let all =
                named(prefix).filter_map(|digits| digits.parse().ok()).filter(|&number| number >= oldest);
            Vec::from_iter(std::collections::BTreeSet::from_iter(all))
        };
        let mut specific = Vec::from_iter(named("sm_").filter(|name| name.ends_with('a')).map(str::to_owned));
        specific.sort_by_key(|name| (name.len(), name.clone()));
        specific.dedup();
        Ok(Self { program, plain: numbers("sm_", 50), specific, versions: numbers("ptx", 40) })
    }

    /// The PTX, if llc writes any.
    fn compile(&self, module: &str, gpu: impl std::fmt::Display, ptx: Option<u32>) -> Option<String> {
        let mut llc = Command::new(&self.program);
        llc.args(["-mtriple=nvptx64-nvidia-cuda", &format!("-mcpu=sm_{gpu}")]);
        llc.args(ptx.map(|version| format!("-mattr=+ptx{version}"))).env("LLVM_DISABLE_SYMBOLIZATION", "1");
        let mut child =
            llc.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
        child.stdin.take()?.write_all(module.as_bytes()).ok()?;
        let done = child.wait_with_output().ok().filter(|done| done.status.success())?;
        Some(String::from_utf8_lossy(&done.stdout).into_owned())
    }

    /// A cell of the table.
    pub fn needs(&self, module: &str) -> Result<String> {
        let (&oldest, &newest) = self.plain.first().zip(self.plain.last()).context("llc lists no GPU")?;
        let latest = self.versions.last().copied();
        let works = |gpu: &str, ptx| self.compile(module, gpu, ptx).is_some();
        let (cell, first) = match self.compile(module, newest, latest) {
            Some(ptx) if ptx.contains("llvm.nvvm.") => return Ok("-".to_owned()),
            Some(_) if works(&oldest.to_string(), None) => return Ok("0".to_owned()),
            Some(_) => {
                let from = self.plain[self.plain.partition_point(|gpu| !works(&gpu.to_string(), latest))];
                (if from == oldest { 0 } else { from }.to_string(), from.to_string())
            }
            None if works(&oldest.to_string(), latest) => ("<70".to_owned(), oldest.to_string()),
            None => {
                let gpus = Vec::from_iter(self.specific.iter().filter(|gpu| works(gpu, latest)).cloned());
                let Some(first) = gpus.first() else { return Ok("?".to_owned()) };
                (gpus.join(","), first.clone())
            }
        };
        if works(&first, None) {
            return Ok(cell);
        }
        let version = self.versions[self.versions.partition_point(|&version| !works(&first, Some(version)))];
        Ok(format!("{cell}/{version}"))
    }
}
