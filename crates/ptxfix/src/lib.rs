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
//!
//! [`fix`] repairs one module. A [`Job`] also says what the files and tools around it are called, and which
//! [`Library`] to take definitions from. [`fix_together`] repairs the modules of one program. [`explain`] answers an error message that comes without code.

#![warn(missing_docs)]

// What all the layers share.
mod error;
mod job;
mod options;
mod report;

// The layers. Each uses only those before it: input, toolchain, analysis, fix, link, rules, commands, run, describe, explain.
mod analysis;
mod commands;
mod cores;
mod describe;
mod explain;
mod fix;
mod highlight;
mod input;
mod link;
mod rules;
mod run;
mod toolchain;

use std::borrow::Cow;

pub use commands::{Argument, BuildPlan, Command};
pub use describe::Description;
pub use error::Error;
pub use explain::{Answer, Explanation, Log, LoggedError, Recipe, explain};
pub use highlight::{Class, highlight};
pub use input::MAX_INPUT;
pub use job::{Job, Setup};
pub use link::{Library, join_ptx};
pub use options::{Arch, CudaVersion, Language, Libdevice, LlvmVersion, Options, Setting};
pub use report::{
    Diagnostic, ExternalCall, Provider, Rename, Report, Severity, SourceLocation, Substitution, SymbolKind,
    report_json,
};
pub use rules::{MAIN_EXAMPLES, RULE_TITLES, RULE_TOPICS, RULES, RULES_BY_TOPIC, Rule};
pub use run::{Change, Mark, Outcome, RenameMap, fix_together};

/// Repairs one module or fragment.
///
/// # Errors
///
/// Fails when the input is not LLVM IR, as text or bitcode, nor PTX, or is past a limit. Faults inside such
/// text are no failure: they are in [`Outcome::report`].
pub fn fix<'a>(input: impl Into<Cow<'a, [u8]>>, options: &Options) -> Result<Outcome<'a>, Error> {
    Job::new(options.clone()).fix(input)
}
