//! PTX: a tolerant scanner that builds a symbol table, and the renaming that works on it.

mod declaration;
mod directive;
pub(crate) mod features;
mod fit;
mod instruction;
pub(crate) mod lex;
mod module;
mod plain;
pub(crate) mod rename;
mod resolve;
mod scan;
mod scope;
pub(crate) mod special;

pub(crate) use module::*;
pub(crate) use scan::{scan, scan_asm};
