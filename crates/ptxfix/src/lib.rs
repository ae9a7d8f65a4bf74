//! Repairs LLVM IR and PTX that `llc` or `ptxas` reject: bytes and options in, an outcome out.
//!
//! ```
//! let ptx = b".version 7.8\n.target sm_75\n.global .u32 hit.count;\n";
//! let outcome = ptxfix::fix(&ptx[..], &ptxfix::Options::default())?;
//!
//! assert_eq!(outcome.text(), b".version 7.8\n.target sm_75\n.global .u32 hit_$_count;\n");
//! assert_eq!(outcome.report().renames[0].from, "hit.count");
//! assert!(!outcome.report().has_errors());
//! # Ok::<(), ptxfix::Error>(())
//! ```
//!
//! Only the edits change, and a second run changes nothing. What the text cannot decide is
//! reported as a [`Diagnostic`] and left alone.

#![warn(missing_docs)]

mod build;
mod diff;
mod edit;
mod error;
mod findings;
mod graph;
mod highlight;
mod input;
mod ir;
mod math;
mod naming;
mod options;
mod outcome;
mod pipeline;
mod position;
mod ptx;
mod renaming;
mod report;
mod rules;
mod siblings;
mod sort;
mod span;
mod toolchain;

use std::borrow::Cow;

pub use build::{Argument, Command};
pub use error::Error;
pub use options::{Language, Libdevice, Options};
pub use outcome::Outcome;
pub use report::{Diagnostic, ExternalCall, Provider, Rename, Report, Severity, Substitution, SymbolKind};
pub use toolchain::{CudaVersion, LlvmVersion};

/// What this workspace's own front ends need. It is not public API, and changes without notice.
#[doc(hidden)]
pub mod internal {
    pub use crate::build::{LinkPaths, command_line};
    pub use crate::diff::{Change, Mark, changes, marks};
    pub use crate::highlight::{Class, highlight};
    pub use crate::naming::is_legal;
    pub use crate::outcome::{code_span, diagnostic_span, exports, source};
    pub use crate::report::report_json;
    pub use crate::rules::{MAIN_EXAMPLES, RULES, Rule, TITLES};
    pub use crate::siblings::{Exports, Siblings};
}

/// The largest input that [`fix`] takes, in bytes.
pub const MAX_INPUT: usize = 1 << 30;

/// Repairs one module or fragment.
///
/// # Errors
///
/// Fails when the input is not the text of LLVM IR or PTX, or is past a limit. Faults inside such
/// text are no failure: they are in [`Outcome::report`].
pub fn fix<'a>(input: impl Into<Cow<'a, [u8]>>, options: &Options) -> Result<Outcome<'a>, Error> {
    let source = input::read(input.into(), options)?;
    let findings = pipeline::run(&source, options)?;
    Ok(Outcome::new(source, findings))
}
