//! LLVM IR as a table of symbols and their mentions. Instructions are parsed again where a rule needs them.

mod atomic;
mod call;
mod collect;
mod join;
mod layout;
mod module;
mod naming;
mod reach;
mod stand_in;
mod startup;
mod symbol;
mod types;
mod validity;

pub(crate) use atomic::Atomic;
pub(crate) use call::{Call, Passed};
pub(crate) use layout::widest_laid_out;
pub(crate) use module::*;
pub(crate) use stand_in::StandIn;
pub(crate) use startup::Moment;
pub(crate) use symbol::*;
pub(crate) use types::{Types, result_of};
pub(crate) use validity::{
    Defect, Fault, Numbering, Terminator, Validity, is_minimum_flag, is_newer_literal, nodes_of_tuple,
    retains_entity,
};
