//! Another program's exit status as this one's.

use std::process::{ExitCode, ExitStatus};

/// A program that a signal ended gives 128 and its number, as in a shell.
pub fn passed_on(status: ExitStatus) -> ExitCode {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return ExitCode::from(128 + signal as u8);
    }
    ExitCode::from(status.code().map_or(u8::MAX, |code| u8::try_from(code).unwrap_or(u8::MAX)))
}
