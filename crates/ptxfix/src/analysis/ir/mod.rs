//! LLVM IR as a table of symbols and their mentions. Instructions are parsed again where a rule needs them.

mod call;
mod collect;
mod join;
mod module;
mod naming;
mod reach;
mod symbol;

pub(crate) use call::{Call, Passed};
pub(crate) use module::*;
pub(crate) use symbol::*;
