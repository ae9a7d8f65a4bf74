//! What the page opens on, and what its example buttons load.

use ptxfix::internal::RULES;
use ptxfix_view::stored::Work;

/// The buttons' labels, and the rules whose examples they load.
pub const BUTTONS: [(&str, &str); 3] =
    [("Symbol names", "illegal-name"), ("Registers", "bare-register"), ("libdevice math", "libdevice-math")];

/// One module that needs all three repairs.
pub fn tour() -> Work {
    Work { text: include_str!("../tour.ll").to_owned(), ..Work::default() }
}

pub fn of_rule(id: &str) -> Work {
    let text = RULES.iter().find(|rule| rule.id == id).map_or("", |rule| rule.example);
    Work { text: text.to_owned(), ..Work::default() }
}
