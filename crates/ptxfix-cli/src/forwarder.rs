//! `ptxfix-ptxas`: `ptxfix ptxas` as one word, since clang and Triton take only a path.

use std::process::{Command, ExitCode};
use std::{env, io};

mod status;

fn main() -> ExitCode {
    let run = || -> io::Result<_> {
        let ptxfix = env::current_exe()?.with_file_name(format!("ptxfix{}", env::consts::EXE_SUFFIX));
        Command::new(ptxfix).arg("ptxas").args(env::args_os().skip(1)).status()
    };
    run().map_or_else(
        |error| {
            eprintln!("error: cannot run the `ptxfix` beside ptxfix-ptxas: {error}");
            ExitCode::from(2)
        },
        status::passed_on,
    )
}
