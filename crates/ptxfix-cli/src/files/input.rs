//! Reads a file whole. A mapped one could change under the repair, or end the process by shrinking.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, Result};

const LIMIT: u64 = ptxfix::MAX_INPUT as u64;

pub struct Input {
    pub bytes: Vec<u8>,
    stamp: Option<Stamp>,
}

/// A regular file's size, and when it last changed.
#[derive(PartialEq)]
struct Stamp(u64, Option<SystemTime>);

impl Stamp {
    fn of(file: io::Result<Metadata>) -> Option<Self> {
        file.ok().filter(Metadata::is_file).map(|file| Self(file.len(), file.modified().ok()))
    }
}

pub fn read(path: &Path) -> Result<Input> {
    let input =
        if super::is_standard(path) { Input::of_stream(io::stdin(), 0) } else { Input::of_file(path) };
    input.with_context(|| format!("cannot read {}", super::name(path)))
}

impl Input {
    fn of_file(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let stamp = Stamp::of(file.metadata());
        let input = Self::of_stream(&file, stamp.as_ref().map_or(0, |Stamp(size, _)| *size))?;
        if Stamp::of(file.metadata()) != stamp {
            return Err(io::Error::other("another program is writing to it"));
        }
        Ok(Self { stamp, ..input })
    }

    fn of_stream(from: impl Read, expected: u64) -> io::Result<Self> {
        let mut bytes = Vec::new();
        if expected <= LIMIT {
            bytes.try_reserve_exact(expected as usize)?;
            #[cfg(target_os = "linux")]
            crate::memory::prefer_huge_pages(bytes.spare_capacity_mut());
            if from.take(LIMIT + 1).read_to_end(&mut bytes)? as u64 <= LIMIT {
                return Ok(Self { bytes, stamp: None });
            }
        }
        Err(io::Error::other("it is larger than 1 GiB, which is the limit"))
    }

    /// Whether a file still holds this. Clocks are coarse, so the bytes are compared. That takes time,
    /// so the stamp has the last word.
    pub(super) fn is_still_in(&self, path: &Path) -> bool {
        let is_untouched = || self.stamp.is_none() || Stamp::of(fs::metadata(path)) == self.stamp;
        is_untouched() && fs::read(path).is_ok_and(|bytes| bytes == self.bytes) && is_untouched()
    }
}
