//! What happens before a signal such as Ctrl-C's ends the process: the running tool gets it too, and
//! temporary files are removed.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Context;
use tempfile::TempDir;

/// A signal takes this lock and never gives it back.
static UNFINISHED: Mutex<Unfinished> =
    Mutex::new(Unfinished { is_watched: false, paths: Vec::new(), tool: None });

struct Unfinished {
    is_watched: bool,
    /// Their names are random, so those that are gone already can stay in the list.
    paths: Vec<PathBuf>,
    /// Its process id.
    tool: Option<u32>,
}

fn unfinished() -> MutexGuard<'static, Unfinished> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

fn watched() -> io::Result<MutexGuard<'static, Unfinished>> {
    let mut unfinished = unfinished();
    if !std::mem::replace(&mut unfinished.is_watched, true) {
        #[cfg(unix)]
        unix::watch()?;
    }
    Ok(unfinished)
}

/// Makes a temporary file or folder.
pub fn removes<T: AsRef<Path>>(make: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let mut unfinished = watched()?;
    make().inspect(|made| unfinished.paths.push(made.as_ref().to_owned()))
}

pub fn temporary_folder() -> anyhow::Result<TempDir> {
    removes(tempfile::tempdir).context("cannot make a temporary folder")
}

/// Does something that must not stop halfway.
pub fn put_off<T>(work: impl FnOnce() -> T) -> T {
    let _held = unfinished();
    work()
}

/// Runs a tool that does not outlive this process.
pub fn run<T>(command: &mut Command, wait: impl FnOnce(Child) -> io::Result<T>) -> io::Result<T> {
    #[cfg(target_os = "linux")]
    unix::tie_to_this_process(command);
    let child = {
        let mut unfinished = watched()?;
        command.spawn().inspect(|child| unfinished.tool = Some(child.id()))?
    };
    let result = wait(child);
    unfinished().tool = None;
    result
}

#[cfg(unix)]
#[allow(unsafe_code)]
mod unix {
    use std::{fs, io, mem, ptr, thread};

    use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
    use signal_hook::iterator::Signals;

    pub fn watch() -> io::Result<()> {
        let fatal = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ];
        let mut signals = Signals::new(fatal.into_iter().filter(|&signal| !is_ignored(signal)))?;
        // Once SIGXFSZ is caught, the write that passes `ulimit -f` fails like one to a full disk.
        let watch = move || signals.forever().filter(|&signal| signal != SIGXFSZ).for_each(end_by);
        thread::Builder::new().spawn(watch).map(drop)
    }

    /// As under `nohup`.
    fn is_ignored(signal: i32) -> bool {
        // SAFETY: zeros are a valid `sigaction`, and without a new action the call only fills that in.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            libc::sigaction(signal, ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
        }
    }

    fn end_by(signal: i32) {
        let unfinished = super::unfinished();
        let tool = unfinished.tool.and_then(|id| Pid::from_raw(id.cast_signed()));
        if let Some((tool, signal)) = tool.zip(Signal::from_named_raw(signal)) {
            _ = kill_process(tool, signal).and_then(|()| waitpid(Some(tool), WaitOptions::empty()));
        }
        for path in &unfinished.paths {
            _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
        }
        _ = signal_hook::low_level::emulate_default_handler(signal);
    }

    /// SIGKILL cannot be caught and passed on, so the kernel is asked to.
    #[cfg(target_os = "linux")]
    pub fn tie_to_this_process(command: &mut std::process::Command) {
        let tie = || Ok(rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?);
        // SAFETY: between fork and exec, this makes one system call and allocates nothing.
        unsafe { std::os::unix::process::CommandExt::pre_exec(command, tie) };
    }
}
