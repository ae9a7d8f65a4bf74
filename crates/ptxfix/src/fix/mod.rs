//! What a rule reports, the edits that repair it, and how the edits of all rules combine.

pub(crate) mod builder;
pub(crate) mod calls;
mod context;
mod edit;
mod edit_set;
mod finding;
mod findings;
mod linked;
pub(crate) mod names;
mod render;
mod settled;
mod variables;

pub(crate) use context::{Context, Siblings};
pub(crate) use edit::{Fix, Piece};
pub(crate) use finding::{Finding, RuleId};
pub(crate) use findings::{Findings, Frame};
pub(crate) use linked::{LibrarySymbol, LinkedCode};
pub(crate) use render::{Splice, apply, pieces};
