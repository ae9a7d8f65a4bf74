//! The `ptxfix` command.

mod arguments;
mod files;

mod link;
mod render;
mod repair;
mod tools;

use std::process::ExitCode;

use clap::Parser;

/// The exit status. The worst of a call's files counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Clean = 0,
    Faults = 1,
    Failure = 2,
}

fn main() -> ExitCode {
    let status = repair::run(&arguments::Arguments::parse()).unwrap_or_else(|error| render::failure(&error));
    ExitCode::from(status as u8)
}
