//! Why a file has no text.

use std::fmt;

/// The last release whose bitcode is known.
pub(crate) const NEWEST: u32 = 22;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Why bitcode cannot be read. The message says what to do instead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The file ends in the middle of a block.
    Truncated,
    /// The file contradicts the format in this way.
    Damaged(&'static str),
    /// A code that no release up to 22 writes: what it stands for, and its number.
    Unknown(&'static str, u64),
    /// This release, which is after 22, wrote the file.
    Newer(u32),
    /// The file is valid, and has this, which the reader does not print.
    Unsupported(&'static str),
    /// The text would be far larger than any compiler's is for a file of this size.
    TooLarge,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const USE_LLVM_DIS: &str = "Turn it into text first: `llvm-dis input.bc -o input.ll`.";
        const COPY_AGAIN: &str = "Write it again, or copy it again as a binary file. If `llvm-dis` does read it, give the text from that.";
        match self {
            Self::Truncated => write!(f, "This LLVM bitcode is damaged: it is cut short. {COPY_AGAIN}"),
            Self::Damaged(how) => write!(f, "This LLVM bitcode is damaged: {how}. {COPY_AGAIN}"),
            Self::Unknown(what, code) => write!(
                f,
                "This LLVM bitcode is damaged, or newer than LLVM {NEWEST}: it has an unknown {what}, number {code}. \
                 {USE_LLVM_DIS}"
            ),
            Self::Newer(release) => write!(
                f,
                "This bitcode is from LLVM {release}, which is newer than the releases that ptxfix reads, 7 to \
                 {NEWEST}. Turn it into text first: `llvm-dis-{release} input.bc -o input.ll`."
            ),
            Self::Unsupported(what) => {
                write!(f, "This LLVM bitcode has {what}, which ptxfix does not read. {USE_LLVM_DIS}")
            }
            Self::TooLarge => write!(
                f,
                "This LLVM bitcode is damaged or too large: reading it would take hundreds of times its size, or more \
                 than 2 GiB. {USE_LLVM_DIS}"
            ),
        }
    }
}

impl std::error::Error for Error {}

/// The entry of a table that the file names by its index.
pub(crate) fn entry<T>(table: &[T], index: u64) -> Result<&T> {
    let entry = usize::try_from(index).ok().and_then(|index| table.get(index));
    entry.ok_or(Error::Damaged("a record refers to something that does not exist"))
}

/// The word for a code, from a list that starts with the word for 0.
pub(crate) fn word(words: &[&'static str], what: &'static str, code: u64) -> Result<&'static str> {
    entry(words, code).copied().map_err(|_| Error::Unknown(what, code))
}
