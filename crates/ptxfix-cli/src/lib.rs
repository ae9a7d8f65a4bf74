//! The `ptxfix` command, as a function for its executable and for the Python package. It has no other API.

mod arguments;
mod build;
mod explain;
mod files;
mod interrupt;
mod join;
mod libnvvm;
mod libraries;
#[cfg(target_os = "linux")]
mod memory;
mod paths;
mod rename_map;
mod render;
mod repair;
mod sarif;
mod setup;
mod stand_in;
mod toolchain;
mod tools;
mod verify;

use std::ffi::OsString;
use std::sync::OnceLock;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use crate::arguments::{Arguments, Command};

/// The exit status. The worst of a call's files counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Clean = 0,
    Faults = 1,
    Failure = 2,
}

impl From<Status> for u8 {
    fn from(status: Status) -> Self {
        status as Self
    }
}

/// The program and the first arguments that run this command once more.
static OWN_COMMAND: OnceLock<Vec<OsString>> = OnceLock::new();

fn run(words: &[OsString]) -> Result<u8> {
    let arguments = &Arguments::parse_from(words);
    match &arguments.command {
        None => repair::run(arguments).map(u8::from),
        Some(Command::Build(build)) => build::run(build).map(u8::from),
        Some(Command::Verify(verify)) => verify::run(verify).map(u8::from),
        Some(Command::Libnvvm(step)) => libnvvm::run(step).map(u8::from),
        Some(Command::Join(step)) => join::run(step).map(u8::from),
        // As they were given: the parser would swallow a `--`.
        Some(Command::Ptxas { .. }) => stand_in::run(&words[2..]),
        Some(Command::Explain { words }) => explain::run(words).map(u8::from),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Arguments::command(), "ptxfix", &mut script);
            files::print(script).map(|()| Status::Clean.into())
        }
    }
}

/// Runs a command line, which starts with the program's name, and gives its exit status. It may end the process itself.
/// `own_command` is what a step of `build` and `verify` runs in place of `ptxfix`.
pub fn main(words: Vec<OsString>, own_command: Vec<OsString>) -> u8 {
    OWN_COMMAND.get_or_init(|| own_command);
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    memory::grow_heaps_in_large_steps();
    run(&words).unwrap_or_else(|error| render::failure(&error).into())
}
