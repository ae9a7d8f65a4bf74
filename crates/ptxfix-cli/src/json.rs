//! The file that `--report` writes.

use std::io::{self, Write};
use std::path::Path;

use ptxfix::Report;
use serde::Serialize;

/// Fields may be added under one schema number. None is removed or changes its meaning.
const SCHEMA: u32 = 1;

#[derive(Serialize)]
pub struct Entry {
    pub path: String,
    #[serde(flatten)]
    pub report: Report,
}

impl Entry {
    pub fn new(path: &Path, report: Report) -> Self {
        Self { path: path.display().to_string(), report }
    }
}

pub fn write(to: &mut dyn Write, files: &[Entry]) -> io::Result<()> {
    #[derive(Serialize)]
    struct Document<'a> {
        schema: u32,
        files: &'a [Entry],
    }
    serde_json::to_writer_pretty(&mut *to, &Document { schema: SCHEMA, files })?;
    writeln!(to)
}
