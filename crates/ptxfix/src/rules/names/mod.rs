//! The rules of the topic "Names and registers".

pub(super) mod ambiguous_name;
pub(super) mod bare_register;
pub(super) mod duplicate_name;
pub(super) mod exported_rename;
pub(super) mod generated_name;
pub(super) mod hidden_symbol;
pub(super) mod illegal_name;
pub(super) mod silent_capture;
pub(super) mod stale_name;
pub(super) mod undeclared_name;
