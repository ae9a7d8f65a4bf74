//! Reading within the limit, and writing so that a failure loses nothing.

mod draft;
mod input;
mod output;
mod place;

use std::path::Path;

pub use input::{Input, read};
pub use output::{print, replace, write, write_json};
pub use place::{Identity, Place, has_other_names, is_same};

/// Stands for standard input or standard output.
pub const STANDARD: &str = "-";

pub fn is_standard(path: &Path) -> bool {
    path == Path::new(STANDARD)
}

pub fn name(path: &Path) -> String {
    if is_standard(path) { "<stdin>".to_owned() } else { path.display().to_string() }
}
