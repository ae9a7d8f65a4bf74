//! Math functions: what a name asks for, and what libdevice has for it. Both languages share this.

pub(crate) mod libdevice;
mod mangled;
mod operation;
mod types;

pub(crate) use operation::{Body, Operation, Style, Target};
pub(crate) use types::{Scalar, Signature, Type};
