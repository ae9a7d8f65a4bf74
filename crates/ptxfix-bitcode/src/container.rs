//! The top level of a file: who wrote it, its module, and the table of its symbols' names.

use crate::bitstream::{Block, Entry};
use crate::budget::Budget;
use crate::error::{Error, NEWEST, Result};

const MAGIC: &[u8] = b"BC\xC0\xDE";
/// Starts the header that Apple's targets put before the bitcode.
const WRAPPER_MAGIC: &[u8] = b"\xDE\xC0\x17\x0B";

const MODULE_BLOCK: u64 = 8;
const IDENTIFICATION_BLOCK: u64 = 13;
const STRING_TABLE_BLOCK: u64 = 23;

/// Whether some bytes start as a bitcode file does.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(WRAPPER_MAGIC)
}

/// The release of LLVM that wrote a file. Apple's compilers and Zig do not name one, and count as recent.
#[derive(Clone, Copy)]
pub(crate) struct Release(Option<u32>);

impl Release {
    pub fn is_before(self, other: u32) -> bool {
        self.0.is_some_and(|own| own < other)
    }
}

pub(crate) struct Container<'a> {
    pub release: Release,
    pub module: Block<'a>,
    pub string_table: &'a [u8],
}

pub(crate) fn open<'a>(file: &'a [u8], budget: &'a Budget) -> Result<Container<'a>> {
    let bytes = unwrapped(file)?.strip_prefix(MAGIC).ok_or(Error::Damaged("it has no magic number"))?;
    let mut top = Block::top_level(bytes, budget);
    let (mut release, mut module, mut string_table) = (None, None, None);
    // The header of a block has 8 bytes. Less than that is padding.
    while top.bytes_left() >= 8 {
        let block = match top.next() {
            Ok(Some(Entry::Block(block))) => block,
            // What follows the last table that is needed does not matter.
            _ if string_table.is_some() => break,
            Ok(None) if module.is_some() => break,
            Ok(_) => return Err(Error::Damaged("it has a record outside of any block")),
            Err(error) => return Err(error),
        };
        match block.id {
            IDENTIFICATION_BLOCK => release = Some(identify(block)?),
            MODULE_BLOCK if module.is_some() => return Err(Error::Unsupported("more than one module")),
            MODULE_BLOCK => module = Some(block),
            STRING_TABLE_BLOCK => string_table = block.records()?.first().map(|record| record.blob),
            _ => {}
        }
    }
    let module = module.ok_or(Error::Truncated)?;
    let release = release.ok_or(Error::Unsupported("the format of a release before 3.8"))?;
    let string_table = string_table.or(release.is_before(6).then_some(&[])).ok_or(Error::Truncated)?;
    Ok(Container { release, module, string_table })
}

/// The bitcode inside the wrapper, if the file has one.
fn unwrapped(file: &[u8]) -> Result<&[u8]> {
    if !file.starts_with(WRAPPER_MAGIC) {
        return Ok(file);
    }
    let [_magic, _version, offset, size, ..] = file.as_chunks().0 else { return Err(Error::Truncated) };
    let [offset, size] = [offset, size].map(|&field| u32::from_le_bytes(field) as usize);
    file.get(offset..).and_then(|rest| rest.get(..size)).ok_or(Error::Truncated)
}

/// Reads a producer such as `LLVM22.1.2-rust-1.95.0-stable`.
fn identify(block: Block) -> Result<Release> {
    const PRODUCER: u64 = 1;
    const EPOCH: u64 = 2;
    let mut release = None;
    for record in block.records()? {
        if record.code == PRODUCER {
            let producer = String::from_utf8_lossy(&record.from(0).bytes()).into_owned();
            release =
                producer.strip_prefix("LLVM").and_then(|version| version.split('.').next()?.parse().ok());
        }
        match release {
            Some(release) if release > NEWEST => return Err(Error::Newer(release)),
            _ if record.code == EPOCH && record.optional(0) != 0 => {
                return Err(Error::Unknown("epoch of the format", record.optional(0)));
            }
            _ => {}
        }
    }
    Ok(Release(release))
}
