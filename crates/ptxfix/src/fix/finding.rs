//! A fault that a rule has found, with its repair if it has one.

use std::fmt::Display;

use ptxfix_syntax::Span;

use super::edit::Fix;
use crate::options::Setting;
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
    /// The fix waits for `--allow`.
    pub(super) is_guess: bool,
    /// An option asks for the fix, so `--minimal` makes it too.
    pub(super) is_requested: bool,
    /// The declaration whose line the message ends with.
    pub(super) declaration: Option<Span>,
    pub(super) covers: Vec<Span>,
    pub(super) remedy: Option<Box<Setting>>,
    pub(super) is_unchecked: bool,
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
            is_guess: false,
            is_requested: false,
            declaration: None,
            covers: Vec::new(),
            remedy: None,
            is_unchecked: false,
        }
    }

    /// Names the symbol or the word at fault, which a tool's message may quote too.
    pub fn about(self, name: impl AsRef<[u8]>) -> Self {
        Self { subject: Some(lossy(name.as_ref())), ..self }
    }

    pub fn of_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// Gives all the places that have this fault.
    pub fn at_each(self, places: impl IntoIterator<Item = Span>) -> Self {
        Self { places: places.into_iter().collect(), ..self }
    }

    /// Gives the other places at which the tools complain of this one fault.
    pub fn covering(self, places: impl IntoIterator<Item = Span>) -> Self {
        Self { covers: places.into_iter().collect(), ..self }
    }

    /// Says what the user can do.
    pub fn advise(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Names the option under which this is repaired, or is no fault.
    pub fn remedied_by(self, option: &str, value: impl Display) -> Self {
        Self { remedy: Some(Box::new(Setting::new(option, value))), ..self }
    }

    /// Marks text that the tools may take or refuse, for all that ptxfix knows.
    pub fn unchecked(self) -> Self {
        Self { is_unchecked: true, ..self }
    }

    /// Gives the fix, and says what it does.
    pub fn repair(self, how: impl Into<String>, fix: Fix) -> Self {
        Self { fix: Some(fix), ..self.advise(how) }
    }

    /// Marks a fix that an option asks for.
    pub fn requested(self) -> Self {
        Self { is_requested: true, ..self }
    }

    /// Makes the repair wait for `--allow`, if it guesses or gives something up.
    pub fn guess_if(self, is_guess: bool) -> Self {
        Self { is_guess, ..self }
    }

    /// The same for a fix that guesses or gives something up. `how` completes "this is".
    pub fn guess(self, how: impl Into<String>, fix: Fix) -> Self {
        Self { fix: Some(fix), ..self.guessing(how) }
    }

    /// The same where several findings share the fix.
    pub fn guessing(self, how: impl Into<String>) -> Self {
        Self { is_guess: true, ..self.advise(how) }
    }

    /// Has the message say on which line its subject is declared, if the text declares it.
    pub fn declared_at(self, name: Span) -> Self {
        Self { declaration: Some(name).filter(|name| !name.is_empty()), ..self }
    }
}

impl Severity {
    /// An edit repairs an error, or only prevents one.
    pub(crate) fn of_edit(is_needed: bool) -> Self {
        if is_needed { Self::Error } else { Self::Note }
    }
}
