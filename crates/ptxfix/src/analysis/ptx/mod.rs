//! PTX as a table of symbols and their uses.

mod binder;
mod call;
mod declare;
mod deferred;
mod demand;
mod doubt;
mod header;
mod instruction;
mod join;
mod markers;
mod matcher;
mod module;
mod named;
mod position;
mod resolve;
mod scope;
mod symbol;

pub(crate) use binder::Binder;
pub(crate) use call::{Argument, Call, Table};
pub(crate) use demand::Demand;
pub(crate) use header::{Directive, HeaderLine};
pub(crate) use instruction::Bound;
pub(crate) use matcher::{Mismatch, Reason, holds, takes_literal};
pub(crate) use module::*;
pub(crate) use named::{Declared, Named};
pub(crate) use ptxfix_syntax::ptx::{Linkage, Space};
pub(crate) use symbol::*;
