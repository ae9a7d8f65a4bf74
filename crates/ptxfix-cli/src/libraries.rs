//! Reads the files that `--link` names.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use ptxfix::Library;

use crate::files;

pub fn read(paths: &[PathBuf]) -> Result<Vec<Arc<Library>>> {
    let read_one = |path: &PathBuf| {
        ensure!(!files::is_standard(path), "--link needs a file, not standard input");
        let library = Library::new(&path.display().to_string(), &files::read(path)?.bytes);
        Ok(Arc::new(library.with_context(|| format!("cannot link {}", path.display()))?))
    };
    paths.iter().map(read_one).collect()
}

/// The path of the library that is libdevice. PTX cannot take code from it, but the commands for PTX can.
pub fn libdevice(libraries: &[Arc<Library>]) -> Option<&Path> {
    libraries.iter().find(|library| library.is_libdevice()).map(|library| Path::new(library.name()))
}

/// Refuses an output that would take a library's place.
pub fn protect(libraries: &[PathBuf], output: &Path) -> Result<()> {
    let is_library = libraries.iter().any(|library| files::is_same(library, output));
    ensure!(!is_library, "{} is a library to link with, and would be overwritten", output.display());
    Ok(())
}
