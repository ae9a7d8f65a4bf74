//! What the page shows of an outcome, and what it stores. There is no browser type here.
//!
//! The worker holds a [`Document`]. The page holds no large text: it sends a [`protocol::Request`]
//! for the few rows that are in view.

mod document;
mod findings;
mod hover;
mod layout;
mod line;
mod markdown;
pub mod protocol;
pub mod setting;
pub mod stored;
mod summary;
mod tables;
mod verdict;

pub use document::{Document, base_name, command_line, input_name, output_name};

/// The largest input that the page takes, in bytes.
pub const MAX_PAGE_INPUT: usize = 128 << 20;

/// What the page calls the libdevice that the user has given it.
pub const LIBDEVICE: &str = "libdevice.10.bc";
