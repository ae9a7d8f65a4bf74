//! Whether a finding is what a message is about.

use ptxfix_syntax::Span;
use ptxfix_syntax::ptx::lex;
use ptxfix_syntax::span::{line_end, line_start};
use ptxfix_syntax::text::lossy;

use super::message::Line;
use crate::report::{Diagnostic, Provider, Severity};
use crate::rules::messages::Slot;
use crate::run::Outcome;

/// How many bytes of a line are looked at. A module may be one line, with a finding in every statement.
const REACH: usize = 2000;

/// The rule whose one note stands for all the calls that fail until libdevice is linked.
const LINK: &str = "link-libdevice";

/// Why a finding is taken for the cause. The later ones weigh more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    /// Nothing speaks against it.
    Possible,
    /// No other rule knows the message as well.
    OnlyCause,
    /// The message's line uses the finding's subject.
    UsedOnLine,
    OnLine,
    Subject,
    SubjectOnLine,
}

/// `words` are what the message has in the slots of the finding's rule. Gives nothing where it is about another
/// subject or another place.
pub(super) fn weigh(
    line: Option<Line>,
    words: &[(Slot, &str)],
    is_only_rule: bool,
    found: &Diagnostic,
    outcome: &Outcome,
) -> Option<Evidence> {
    let case = Case { line, found, subject: found.subject.as_deref().unwrap_or_default(), outcome };
    let mut is_subject = false;
    for &(slot, word) in words {
        if !case.fits(slot, word) {
            return None;
        }
        is_subject |= match slot {
            Slot::Name | Slot::Math => true,
            // Every dotted name has a `.`.
            Slot::Part => word.contains(is_in_name),
            Slot::Token => word == case.subject,
            Slot::Opcode => false,
        };
    }
    match (case.place(), case.line) {
        (Some(_), _) if is_subject => Some(Evidence::SubjectOnLine),
        (Some(place), _) => Some(place),
        // The toolchain accepts what a note is about.
        _ if found.severity == Severity::Note && found.rule != LINK => None,
        (None, None) if is_subject => Some(Evidence::Subject),
        (None, None) if is_only_rule => Some(Evidence::OnlyCause),
        (None, None) => Some(Evidence::Possible),
        // The line may be that of another version of the text.
        (None, Some(_)) => is_subject.then_some(Evidence::Possible),
    }
}

struct Case<'a> {
    /// The message's.
    line: Option<Line>,
    found: &'a Diagnostic,
    subject: &'a str,
    outcome: &'a Outcome<'a>,
}

impl Case<'_> {
    fn fits(&self, slot: Slot, word: &str) -> bool {
        match (slot, self.line) {
            (Slot::Name, _) => self.subject == word || self.links(word),
            (Slot::Part, _) => is_part(word, self.subject),
            (Slot::Math, _) => is_same_operation(word, self.subject),
            (Slot::Token, Some(line)) => {
                self.places_on(line).any(|at| self.text(Span::new(at, line.span.end())).contains(word))
            }
            (Slot::Token, None) => self.own_line().contains(word),
            (Slot::Opcode, Some(line)) => self.text(line.span).contains(word),
            // Only a line with a `;` is PTX, or has inline asm. What llc generates does not show in the IR.
            (Slot::Opcode, None) => !self.own_line().contains(';') || self.own_line().contains(word),
        }
    }

    fn links(&self, name: &str) -> bool {
        let mut calls = self.outcome.report().external_calls.iter();
        self.found.rule == LINK && calls.any(|call| call.name == name && call.provider == Provider::Libdevice)
    }

    /// Where the finding's places start on a line, or reach it.
    fn places_on(&self, Line { span: line, .. }: Line) -> impl Iterator<Item = usize> {
        let places = [&self.found.span].into_iter().chain(&self.found.covers);
        let on_line = places.filter(move |place| place.start() < line.end() && line.start() <= place.end());
        on_line.map(move |place| place.start().max(line.start()))
    }

    fn place(&self) -> Option<Evidence> {
        let line = self.line?;
        if self.places_on(line).next().is_some() {
            return Some(Evidence::OnLine);
        }
        // A finding about one `add` says nothing about another.
        let is_mnemonic = !ptxfix_isa::forms_of(self.subject).is_empty();
        (!is_mnemonic && has_word(&self.text(line.span), self.subject)).then_some(Evidence::UsedOnLine)
    }

    fn own_line(&self) -> String {
        let (source, at) = (self.outcome.source(), self.found.span.start());
        let start = at.saturating_sub(REACH);
        let near = &source[start..source.len().min(at + REACH)];
        lossy(&near[line_start(near, at - start)..line_end(near, at - start)])
    }

    fn text(&self, span: Span) -> String {
        let text = span.of(self.outcome.source());
        lossy(&text[..text.len().min(REACH)])
    }
}

fn is_in_name(letter: char) -> bool {
    letter == '%' || letter.is_ascii() && lex::is_name_byte(letter as u8)
}

fn has_word(text: &str, word: &str) -> bool {
    let stands_alone = |(at, _): (usize, &str)| {
        !text[..at].ends_with(is_in_name) && !text[at + word.len()..].starts_with(is_in_name)
    };
    !word.is_empty() && text.match_indices(word).any(stands_alone)
}

/// ptxas stops at the first token of a name that it cannot take: `.count` in `hit.count`, or `2` in `2d`.
fn is_part(token: &str, name: &str) -> bool {
    if token.starts_with(is_in_name) {
        return name == token || token.parse::<u64>().is_ok() && name.starts_with(token);
    }
    let is_whole = |(at, _): (usize, &str)| {
        !token.ends_with(is_in_name) || !name[at + token.len()..].starts_with(is_in_name)
    };
    !token.is_empty() && name.match_indices(token).any(is_whole)
}

/// llc names the node (`fexp`) or the library function (`expf`, `__powidf2`) for `llvm.exp.f32` or `expf`.
fn is_same_operation(printed: &str, subject: &str) -> bool {
    // A node may go on with its memory access, as in `Load<(load acquire`.
    let printed = printed.split('<').next().unwrap_or(printed).to_ascii_lowercase();
    let operation = subject.strip_prefix("llvm.").and_then(|rest| rest.split('.').next());
    let operations = match operation.unwrap_or(subject) {
        "sincos" => vec!["sincos", "sin", "cos"],
        "powi" => vec!["powi", "pow"],
        "frem" => vec!["frem", "fmod"],
        name => vec![name, name.strip_suffix('f').unwrap_or(name)],
    };
    let spellings = [("", ""), ("f", ""), ("", "f"), ("", "l"), ("__", "sf2"), ("__", "df2")];
    let mut stems =
        spellings.iter().filter_map(|(before, after)| printed.strip_prefix(before)?.strip_suffix(after));
    stems.any(|stem| operations.contains(&stem))
}
