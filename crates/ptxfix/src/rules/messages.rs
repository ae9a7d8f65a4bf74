//! Phrases of llc, ptxas and nvlink that several faults cause.

pub(super) const SYNTAX: &[&str] = &["Parsing error"];
pub(super) const BAD_NAME: &[&str] = &["Parsing error", "unsupported characters", "non-ASCII character"];
pub(super) const NOT_LOWERED: &[&str] = &["no libcall", "Undefined external symbol", "Cannot select"];
pub(super) const UNRESOLVED: &[&str] =
    &["Unresolved extern", "Undefined reference", "Prototype doesn't match"];
pub(super) const DUPLICATE: &[&str] =
    &["Duplicate definition", "Inconsistent redefinition", "redefinition of"];
pub(super) const UNKNOWN: &[&str] =
    &["Unknown symbol", "requires call prototype", "Invalid initial value symbol"];
/// ptxas has taken a name for another symbol than the one that was meant.
pub(super) const WRONG_BINDING: &[&str] = &[
    "Label expected",
    "32-Bit compilation",
    "32-bit address",
    "Arguments mismatch",
    "State space mismatch",
    "as address operand",
    "Illegal branch target",
    "video selector",
];
