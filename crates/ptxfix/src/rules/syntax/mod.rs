//! The rules of the topic "Syntax and pasted text".

pub(super) mod asm_operand;
pub(super) mod broken_declaration;
pub(super) mod double_percent;
pub(super) mod file_directive;
pub(super) mod foreign_directive;
pub(super) mod lone_dollar;
pub(super) mod missing_semicolon;
pub(super) mod negative_offset;
pub(super) mod parenthesized_name;
pub(super) mod pasted_text;
pub(super) mod stray_bytes;
pub(super) mod stray_semicolon;
pub(super) mod syntax_error;
