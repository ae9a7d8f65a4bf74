//! LLVM IR: a tolerant scanner that builds a symbol table, and the rewriting that works on it.

pub(crate) mod asm;
mod body;
pub(crate) mod call;
mod compute;
mod correction;
pub(crate) mod intrinsics;
pub(crate) mod lex;
mod module;
pub(crate) mod redirect;
pub(crate) mod rename;
mod scan;
pub(crate) mod types;
pub(crate) mod wrapper;
pub(crate) mod writer;

pub(crate) use module::*;
pub(crate) use scan::scan;
