//! What the page opens on, and what its list of examples loads.

use ptxfix::MAIN_EXAMPLES;
use ptxfix_view::stored::Work;

/// Each label, and the text that it loads.
pub const ALL: [(&str, &str); 4] = [
    ("Symbol names", MAIN_EXAMPLES[0]),
    ("Registers", MAIN_EXAMPLES[1]),
    ("libdevice math", MAIN_EXAMPLES[2]),
    ("All three", TOUR),
];

/// One module that needs all three repairs.
const TOUR: &str = include_str!("../tour.ll");

pub fn tour() -> Work {
    of(TOUR)
}

pub fn has(text: &[u8]) -> bool {
    ALL.iter().any(|(_, example)| example.as_bytes() == text)
}

pub fn of(text: &str) -> Work {
    Work { text: text.into(), ..Work::default() }
}
