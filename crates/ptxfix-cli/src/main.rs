//! The `ptxfix` command.

use std::env;
use std::process::ExitCode;

fn main() -> ExitCode {
    let own_command = env::current_exe().map_or_else(|_| "ptxfix".into(), Into::into);
    ptxfix_cli::main(env::args_os().collect(), vec![own_command]).into()
}
