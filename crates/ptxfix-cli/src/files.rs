//! Reading within the limit, and writing so that a failure loses nothing.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::ops::Deref;
use std::path::Path;

use anyhow::{Context, Result};
use memmap2::MmapOptions;

/// Stands for standard input or standard output.
pub const STANDARD: &str = "-";

pub fn is_standard(path: &Path) -> bool {
    path == Path::new(STANDARD)
}

pub fn is_same(one: &Path, other: &Path) -> bool {
    one == other && !is_standard(one)
        || one
            .canonicalize()
            .is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other && one.is_file()))
}

pub fn name(path: &Path) -> String {
    if is_standard(path) { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// A file's bytes.
pub type Contents = Box<dyn Deref<Target = [u8]>>;

pub fn read(path: &Path) -> Result<Contents> {
    const LARGE: u64 = 1 << 20;
    let limit = ptxfix::MAX_INPUT as u64;
    let too_large = || io::Error::other("it is larger than 1 GiB, which is the limit");
    let copy = |from: &mut dyn Read| -> io::Result<Contents> {
        let mut bytes = Vec::new();
        if from.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
            Err(too_large())
        } else {
            Ok(Box::new(bytes))
        }
    };
    let read = || -> io::Result<Contents> {
        if is_standard(path) {
            return copy(&mut io::stdin());
        }
        let mut file = File::open(path)?;
        match file.metadata()?.len() {
            size if size > limit => Err(too_large()),
            // Copying a large file would take a quarter of the run. Windows cannot replace one that is mapped.
            // SAFETY: ptxfix replaces files and never writes into one. A file that another program
            // shortens meanwhile ends this one with SIGBUS, before anything has been replaced.
            #[allow(unsafe_code)]
            LARGE.. if cfg!(unix) => Ok(Box::new(unsafe { MmapOptions::new().populate().map(&file) }?)),
            _ => copy(&mut file),
        }
    };
    read().with_context(|| format!("cannot read {}", name(path)))
}

/// A regular file is replaced whole or not at all.
pub fn write(path: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let stream = |to: &mut dyn Write| {
        let mut to = BufWriter::with_capacity(1 << 16, to);
        contents(&mut to)?;
        to.flush()
    };
    if is_standard(path) {
        // A reader that has seen enough, as `head` soon has, is no failure.
        return match stream(&mut io::stdout().lock()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => written.context("cannot write to standard output"),
        };
    }
    let written = match fs::metadata(path) {
        Ok(existing) if existing.is_file() => replace(path, &existing, stream),
        _ => File::create(path).and_then(|mut file| stream(&mut file)),
    };
    written.with_context(|| format!("cannot write {}", path.display()))
}

pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    write(Path::new(STANDARD), |to| to.write_all(text.as_ref()))
}

pub fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<()> {
    write(path, |to| {
        serde_json::to_writer_pretty(&mut *to, value)?;
        writeln!(to)
    })
}

fn replace(
    path: &Path,
    existing: &fs::Metadata,
    stream: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    if existing.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    // A symbolic link stays one.
    let path = path.canonicalize()?;
    let mut draft = tempfile::Builder::new().prefix(".ptxfix").tempfile_in(path.parent().unwrap_or(&path))?;
    stream(draft.as_file_mut())?;
    draft.as_file().set_permissions(existing.permissions())?;
    draft.as_file().sync_all()?;
    draft.persist(&path).map(drop).map_err(|failure| failure.error)
}
