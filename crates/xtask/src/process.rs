//! Running other programs.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub fn root() -> PathBuf {
    let manifest = env::var_os("CARGO_MANIFEST_DIR").unwrap_or_else(|| env!("CARGO_MANIFEST_DIR").into());
    Path::new(&manifest).ancestors().nth(2).map(Path::to_owned).unwrap_or_default()
}

/// Where the tools that the tasks install go.
pub fn tools() -> PathBuf {
    root().join("target/tools")
}

pub fn has(program: &str) -> bool {
    which::which(program).is_ok()
}

/// A command from its words. Add paths, which may hold spaces, with `arg`.
pub fn command(line: &str) -> Command {
    let mut words = line.split_whitespace();
    let program = words.next().unwrap_or_default();
    // On Windows, `npm` is `npm.cmd`.
    let mut command = Command::new(which::which(program).unwrap_or_else(|_| program.into()));
    command.args(words);
    command
}

pub fn path_with(folder: &Path) -> Result<OsString> {
    let path = env::var_os("PATH").unwrap_or_default();
    Ok(env::join_paths([folder.to_owned()].into_iter().chain(env::split_paths(&path)))?)
}

fn line_of(command: &Command) -> String {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default();
    Vec::from_iter([program].into_iter().chain(command.get_args()).map(OsStr::to_string_lossy)).join(" ")
}

pub trait Run {
    /// Prints the command, and runs it.
    fn run(&mut self) -> Result<()>;
    /// Names the command only if it fails.
    fn run_quietly(&mut self) -> Result<()>;
    /// Its standard output, if it succeeds.
    fn read(&mut self) -> Option<String>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        eprintln!("$ {}", line_of(self));
        self.run_quietly()
    }

    fn run_quietly(&mut self) -> Result<()> {
        let line = line_of(self);
        let status = self.status().with_context(|| format!("cannot start `{line}`: is it installed?"))?;
        ensure!(status.success(), "`{line}` failed ({status})");
        Ok(())
    }

    fn read(&mut self) -> Option<String> {
        let done = self.output().ok().filter(|done| done.status.success())?;
        Some(String::from_utf8_lossy(&done.stdout).trim().to_owned())
    }
}
