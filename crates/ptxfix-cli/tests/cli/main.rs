//! The command as a user runs it. These tests need no LLVM and no CUDA, but a POSIX shell.
#![cfg(unix)]

mod compatibility;
mod explain;
mod files;
mod libraries;
mod limits;
mod output;
mod renames;
mod sarif;
mod shell;
mod stand_in;
mod verify;
