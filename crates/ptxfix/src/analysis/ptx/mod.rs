//! PTX as a table of symbols and their uses.

mod binder;
mod declare;
mod deferred;
mod doubt;
mod fit;
mod header;
mod join;
mod markers;
mod module;
mod operands;
mod resolve;
mod scope;
mod symbol;

pub(crate) use binder::Binder;
pub(crate) use header::{Directive, HeaderLine};
pub(crate) use module::*;
pub(crate) use ptxfix_syntax::ptx::{Linkage, Space};
pub(crate) use symbol::*;
