//! Turns the bitcode of LLVM 7 to 22 into the text of the IR, as llvm-dis does.
//!
//! The text is in the dialect of the release that wrote the bitcode, and nothing is upgraded or verified. Releases 8 to
//! 13 are the exception: they get the dialect of 14, the oldest llc that ptxfix knows. libdevice is bitcode of LLVM 3.8,
//! which is read too, unless it has debug info.
//!
//! Only what llvm-dis drops by default is dropped: the order of use lists. ThinLTO's summary is no part of the IR.

// From the bits up to the text. Each module uses only those in the groups before it.
mod budget;
mod error;
mod numbers;
mod spelling;

mod bitstream;
mod container;

mod attributes;
mod flags;
mod module;
mod types;

mod constants;
mod function;
mod globals;
mod metadata;
mod printer;
mod scope;

pub use container::is_bitcode;
pub use error::Error;

/// The text of the module that a bitcode file holds.
///
/// # Errors
///
/// Fails when the file is damaged, is from a release after 22, or has something that only other targets use. Time and
/// memory are bounded by a multiple of the file's size.
pub fn to_text(bitcode: &[u8]) -> Result<String, Error> {
    let budget = budget::Budget::for_input(bitcode.len());
    printer::print(&module::Module::read(container::open(bitcode, &budget)?, &budget)?)
}
