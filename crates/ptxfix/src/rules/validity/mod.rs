//! The rules of the topic "What llvm-as refuses".

pub(super) mod bad_alignment;
pub(super) mod bad_constant;
pub(super) mod broken_block;
pub(super) mod redefined_value;
pub(super) mod undefined_value;
pub(super) mod value_number;
pub(super) mod wrong_type;
