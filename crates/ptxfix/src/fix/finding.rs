//! A fault that a rule has found, with its repair if it has one.

use ptxfix_syntax::Span;

use super::edit::Fix;
use crate::report::Severity;
use crate::text::lossy;

pub(crate) type RuleId = &'static str;

#[must_use]
pub(crate) struct Finding {
    pub(super) rule: RuleId,
    pub(super) severity: Severity,
    /// Each becomes a diagnostic.
    pub(super) places: Vec<Span>,
    pub(super) subject: Option<String>,
    pub(super) message: String,
    /// What was done, where there is a fix, and else what to do.
    pub(super) help: Option<String>,
    pub(super) fix: Option<Fix>,
}

impl Finding {
    pub fn new(rule: RuleId, severity: Severity, at: Span, message: impl Into<String>) -> Self {
        Self {
            rule,
            severity,
            places: vec![at],
            subject: None,
            message: message.into(),
            help: None,
            fix: None,
        }
    }

    /// Names the symbol or the word at fault, which a tool's message may quote too.
    pub fn about(self, name: impl AsRef<[u8]>) -> Self {
        Self { subject: Some(lossy(name.as_ref())), ..self }
    }

    /// Gives all the places that have this fault.
    pub fn at_each(self, places: impl IntoIterator<Item = Span>) -> Self {
        Self { places: places.into_iter().collect(), ..self }
    }

    /// Says what the user can do.
    pub fn advise(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Gives the fix, and says what it does.
    pub fn repair(self, how: impl Into<String>, fix: Fix) -> Self {
        Self { fix: Some(fix), ..self.advise(how) }
    }
}

impl Severity {
    /// An edit repairs an error, or only prevents one.
    pub(crate) fn of_edit(is_needed: bool) -> Self {
        if is_needed { Self::Error } else { Self::Note }
    }
}
