//! `ptxfix-ptxas`: `ptxfix ptxas` as one word, since clang and Triton take only a path.

use std::process::{Command, ExitCode};
use std::{env, io};

fn forward() -> io::Result<ExitCode> {
    let mut ptxfix =
        Command::new(env::current_exe()?.with_file_name(format!("ptxfix{}", env::consts::EXE_SUFFIX)));
    ptxfix.arg("ptxas").args(env::args_os().skip(1));
    // It takes this process over, so that signals reach it.
    #[cfg(unix)]
    return Err(std::os::unix::process::CommandExt::exec(&mut ptxfix));
    #[cfg(not(unix))]
    std::process::exit(ptxfix.status()?.code().unwrap_or(2));
}

fn main() -> ExitCode {
    forward().unwrap_or_else(|error| {
        eprintln!("error: cannot run the `ptxfix` beside ptxfix-ptxas: {error}");
        ExitCode::from(2)
    })
}
