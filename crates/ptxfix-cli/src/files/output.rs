//! Writes to a stream, or replaces a file whole.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};

use super::draft::Draft;
use super::{Input, Place, STANDARD};

pub fn write(path: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    replace(path, None, contents)
}

/// Writes to a file that has been read, unless another program has changed it since.
pub fn replace(
    path: &Path,
    read: Option<&Input>,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let stream = |to: &mut dyn Write| {
        let mut to = BufWriter::with_capacity(1 << 16, to);
        contents(&mut to)?;
        to.flush()
    };
    let written = Place::of(path).and_then(|place| match place {
        Place::StandardOutput => stream(&mut io::stdout().lock()),
        Place::StandardError => stream(&mut io::stderr().lock()),
        Place::Stream => stream(&mut File::options().append(true).open(path)?),
        Place::File(path) => {
            let mut draft = Draft::beside(&path)?;
            stream(draft.file())?;
            draft.finish(read)
        }
    });
    match written {
        // A reader that has seen enough, as `head` soon has, is no failure.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        _ if super::is_standard(path) => written.context("cannot write to standard output"),
        _ => written.with_context(|| format!("cannot write {}", path.display())),
    }
}

pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    write(Path::new(STANDARD), |to| to.write_all(text.as_ref()))
}

pub fn write_json(path: &Path, read: Option<&Input>, value: &impl serde::Serialize) -> Result<()> {
    replace(path, read, |to| {
        serde_json::to_writer_pretty(&mut *to, value)?;
        writeln!(to)
    })
}
