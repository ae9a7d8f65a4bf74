//! What the page opens on, and what its example buttons load.

use ptxfix::MAIN_EXAMPLES;
use ptxfix_view::stored::Work;

/// The buttons' labels, and the texts that they load.
pub const BUTTONS: [(&str, &str); 3] = [
    ("Symbol names", MAIN_EXAMPLES[0]),
    ("Registers", MAIN_EXAMPLES[1]),
    ("libdevice math", MAIN_EXAMPLES[2]),
];

/// One module that needs all three repairs.
const TOUR: &str = include_str!("../tour.ll");

pub fn tour() -> Work {
    of(TOUR)
}

pub fn has(text: &[u8]) -> bool {
    MAIN_EXAMPLES.iter().chain([&TOUR]).any(|example| example.as_bytes() == text)
}

pub fn of(text: &str) -> Work {
    Work { text: text.into(), ..Work::default() }
}
