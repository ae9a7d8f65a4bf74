//! An input of ptxas, and the temporary copy that it may read instead.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::files::{self, Place};
use crate::interrupt;
use crate::render::{self, printable};

pub struct Source {
    /// Its place among the arguments.
    pub index: usize,
    pub name: String,
    /// Empty if it cannot be read.
    pub bytes: Vec<u8>,
    file_name: OsString,
    copy: OnceCell<(TempDir, PathBuf)>,
}

impl Source {
    pub fn read(index: usize, path: &Path) -> Result<Self> {
        let file_name = path.file_name().unwrap_or_default().to_owned();
        let source =
            Self { index, name: files::name(path), bytes: Vec::new(), file_name, copy: OnceCell::new() };
        // A pipe can be read only once, so ptxas needs all of it in a file, even what is past the limit.
        if Place::is_stream(path) {
            files::write(source.copy()?, |to| {
                let mut from: Box<dyn Read> = if files::is_standard(path) {
                    Box::new(io::stdin())
                } else {
                    Box::new(File::open(path)?)
                };
                io::copy(&mut from, to).map(drop)
            })
            .with_context(|| format!("cannot copy {}", source.name))?;
        }
        match files::read(if source.has_copy() { source.copy()? } else { path }) {
            Ok(input) => Ok(Self { bytes: input.bytes, ..source }),
            Err(error) => {
                let note = format!("ptxfix: {} goes to ptxas as it is: {}", source.name, error.root_cause());
                render::print(&(printable(&note) + "\n"));
                Ok(source)
            }
        }
    }

    pub fn has_copy(&self) -> bool {
        self.copy.get().is_some()
    }

    /// The place for the copy. It has the input's own name, since ptxas records that, and not its folder.
    pub fn copy(&self) -> Result<&Path> {
        if let Some((_, path)) = self.copy.get() {
            return Ok(path);
        }
        let folder = interrupt::temporary_folder()?;
        let path = folder.path().join(&self.file_name);
        Ok(&self.copy.get_or_init(|| (folder, path)).1)
    }
}
