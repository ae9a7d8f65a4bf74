//! The code that a run has copied from libraries. The input has no lines for it, so what is found in it is shown at the
//! place in the input that first needed a library.

use ptxfix_syntax::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::finding::RuleId;
use crate::analysis::SymbolId;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct LibrarySymbol {
    /// An index into [`Job::libraries`](crate::Job::libraries).
    pub library: usize,
    pub symbol: SymbolId,
}

#[derive(Default)]
pub(crate) struct LinkedCode {
    /// The name that each copy has in the module.
    pub names: FxHashMap<LibrarySymbol, String>,
    /// Where the copies stand in the current text.
    pub block: Option<Span>,
    /// The place in the given text that stands for them.
    pub cause: Option<Span>,
    /// The rules are running once more, for code that their own repairs have made necessary.
    pub is_repeat: bool,
    /// A round before this one has added a wrapper that llc can compile only once it is inlined.
    pub has_wide_wrapper: bool,
    /// The rule and the message of each finding in the block, which is shown only once.
    pub(super) reported: FxHashSet<(RuleId, String)>,
}

impl LinkedCode {
    /// The place in the given text for a span of the current one, if that is linked code.
    pub(super) fn cause_of(&self, span: Span) -> Option<Span> {
        self.cause.filter(|_| self.block.is_some_and(|block| block.contains(span)))
    }
}
