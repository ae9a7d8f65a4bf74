//! Math functions: what a name asks for, and what libdevice has for it. Both languages share this.

mod catalog;
pub(crate) mod libdevice;
mod mangled;
mod note;
mod operation;

pub(crate) use catalog::Correction;
pub(crate) use mangled::is_only_in_opencl;
pub(crate) use operation::{Body, MathLanguage, Operation, Style, Target};
