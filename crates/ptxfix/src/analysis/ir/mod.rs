//! The model of LLVM IR from `ptxfix-ir`, and the questions about it that take knowledge of GPUs and their toolchains.

mod atomic;
mod call;
mod flushing;
mod layout;
mod lines;
mod loops;
mod module;
mod naming;
mod operation;
mod origins;
mod reach;
mod stack;
mod stand_in;
mod startup;

pub(crate) use atomic::Atomic;
pub(crate) use call::{Call, Passed};
pub(crate) use flushing::{DENORMAL_MODES, is_flushing};
pub(crate) use layout::Sizes;
pub(crate) use loops::{may_be_endless, promises_to_end};
pub(crate) use module::{Module, described, is_bfloat, is_odd_integer, is_wide_float, on_all_cores};
pub(crate) use operation::Operation;
pub(crate) use ptxfix_ir::{
    Body, Declaration, Function, InstructionRef, Kind, Linkage, Name, Reference, Role, Symbol,
};
pub(crate) use stand_in::StandIn;
pub(crate) use startup::Moment;
