//! What the rules write to. It applies `--skip`, `--allow` and `--minimal`, and a diagnostic is `fixed` only if
//! its fix was accepted here.

use std::rc::Rc;

use ptxfix_isa::Gpu;
use ptxfix_syntax::Span;

use super::context::Context;
use super::edit::{Edit, Fix, Piece};
use super::edit_set::EditSet;
use super::finding::Finding;
use super::render::{Splice, apply};
use super::settled::Settled;
use crate::analysis::asm::{Origins, as_written};
use crate::report::{Diagnostic, Rename, Severity, Substitution};

/// The text that a check's spans refer to.
#[derive(Clone)]
pub(crate) enum Frame {
    /// What the user gave.
    Given,
    /// The code in that.
    Code,
    /// The code's inline asm.
    Asm(Rc<Origins>),
}

pub(crate) struct Findings<'a> {
    cx: &'a Context<'a>,
    pub frame: Frame,
    /// Why no fix is accepted, if none is.
    withheld: Option<&'static str>,
    /// The text is not one that the remaining rules could judge.
    pub is_stopped: bool,
    /// The output builds only with flags that plain llc lacks.
    pub needs_commands: bool,
    /// The code is to be converted, after all other edits.
    pub will_convert: bool,
    /// The GPU that the commands have to name, in place of the user's or the module's.
    pub build_for: Option<Gpu>,
    /// The edits of the given text, and those of the code.
    pub cleanings: EditSet,
    edits: EditSet,
    /// The edits that the code has had before it was read again.
    settled: Settled,
    // The spans of these three refer to the given text.
    pub diagnostics: Vec<Diagnostic>,
    pub renames: Vec<Rename>,
    pub substitutions: Vec<Substitution>,
}

impl<'a> Findings<'a> {
    pub fn new(cx: &'a Context<'a>, withheld: Option<&'static str>) -> Self {
        Self {
            cx,
            frame: Frame::Given,
            withheld,
            is_stopped: false,
            needs_commands: false,
            will_convert: false,
            build_for: None,
            cleanings: EditSet::default(),
            edits: EditSet::default(),
            settled: Settled::default(),
            diagnostics: Vec::new(),
            renames: Vec::new(),
            substitutions: Vec::new(),
        }
    }

    /// Reports a finding, and tells whether its fix is made.
    pub fn add(&mut self, mut finding: Finding) -> bool {
        match finding.fix.take() {
            Some(fix) => self.add_together(vec![finding], fix),
            None if self.cx.runs(finding.rule) => self.report(finding, false),
            None => false,
        }
    }

    pub fn add_all(&mut self, findings: impl IntoIterator<Item = Finding>) {
        findings.into_iter().for_each(|finding| _ = self.add(finding));
    }

    /// The same for findings of one rule that one fix repairs. The help of each says what that does.
    pub fn add_together(&mut self, mut findings: Vec<Finding>, fix: Fix) -> bool {
        findings.retain(|finding| self.cx.runs(finding.rule));
        let Some(worst) = findings.iter().map(|finding| finding.severity).min() else { return false };
        if findings.iter().any(|finding| finding.is_guess && !self.cx.allows(finding.rule)) {
            for mut finding in findings {
                let (rule, how) = (finding.rule, finding.help.take().unwrap_or_default());
                let help = format!("with `--allow {rule}`, this is {how}");
                self.report(finding.advise(help).remedied_by("allow", rule), false);
            }
            return false;
        }
        // What is wrapped around the code is no fault of the code, and still has to go.
        let is_preventive = worst != Severity::Error
            && !matches!(self.frame, Frame::Given)
            && !findings.iter().any(|finding| finding.is_requested);
        let refusal = if is_preventive && self.cx.options.minimal {
            let warnings = findings.into_iter().filter(|finding| finding.severity != Severity::Note);
            findings = warnings.map(|finding| finding.remedied_by("minimal", false)).collect();
            Some("without --minimal, this is repaired")
        } else if self.tidy(fix) {
            None
        } else {
            self.withheld.or(Some("its repair overlaps another, so it is left to you"))
        };
        for finding in findings {
            self.report(
                if let Some(why) = refusal { finding.advise(why) } else { finding },
                refusal.is_none(),
            );
        }
        refusal.is_none()
    }

    /// Makes edits that follow from earlier fixes, and need no diagnostic of their own. Tells whether it could.
    pub fn tidy(&mut self, fix: Fix) -> bool {
        match &self.frame {
            _ if self.withheld.is_some() => false,
            Frame::Given => self.cleanings.accept(fix),
            Frame::Code => self.edits.accept(fix),
            Frame::Asm(origins) => self.edits.accept(fix.carried_back(origins)),
        }
    }

    fn report(&mut self, finding: Finding, fixed: bool) -> bool {
        let Finding {
            rule,
            severity,
            places,
            subject,
            message,
            help,
            declaration,
            covers,
            remedy,
            is_unchecked,
            ..
        } = finding;
        let (subject, help) = (subject.map(|name| self.shown(name)), help.map(|help| self.shown(help)));
        let message = self.shown(message);
        for place in places {
            self.diagnostics.push(Diagnostic {
                rule,
                severity,
                fixed,
                line: 0,
                column: 0,
                end_line: 0,
                end_column: 0,
                subject: subject.clone(),
                message: message.clone(),
                help: help.clone(),
                span: self.locate(place),
                declaration: declaration.map(|name| self.locate(name)),
                covers: covers.iter().map(|&place| self.locate(place)).collect(),
                remedy: remedy.clone(),
                is_unchecked,
            });
        }
        fixed
    }

    pub fn has_edits(&self) -> bool {
        self.will_convert
            || !self.edits.is_empty()
            || !self.cleanings.is_empty()
            || !self.settled.splices.is_empty()
    }

    /// Makes the edits so far. From here on, spans of the code refer to the text that this gives.
    pub fn rewritten(&mut self, code: &[u8]) -> Option<Vec<u8>> {
        let splices = std::mem::take(&mut self.edits).render(code);
        let text = (!splices.is_empty()).then(|| apply(code, &splices))?;
        self.settled = self.settled.then(code, splices);
        Some(text)
    }

    /// All the edits of the code as it was first read, given the text that the last ones refer to.
    pub fn splices(&mut self, code: &[u8]) -> Vec<Splice> {
        let last = std::mem::take(&mut self.edits).render(code);
        self.ending_with(code, last)
    }

    /// The same where the last ones are no fixes.
    pub fn ending_with(&self, code: &[u8], last: Vec<Splice>) -> Vec<Splice> {
        if self.settled.splices.is_empty() { last } else { self.settled.then(code, last).splices }
    }

    /// The offsets in the code at which lines are left out.
    pub fn gaps(&self) -> Vec<usize> {
        self.cx.reading.gaps().into_iter().map(|gap| self.settled.forward(gap)).collect()
    }

    /// A span of the code in the given text.
    pub fn locate_code(&self, span: Span) -> Span {
        self.cx.reading.locate(self.settled.back(span))
    }

    pub fn list_rename(&mut self, row: Rename) {
        self.renames.push(Rename {
            span: self.locate(row.span),
            from: self.shown(row.from),
            to: self.shown(row.to),
            ..row
        });
    }

    pub fn list_substitution(&mut self, row: Substitution) {
        self.substitutions.push(Substitution { span: self.locate(row.span), ..row });
    }

    fn locate(&self, span: Span) -> Span {
        match &self.frame {
            Frame::Given => span,
            Frame::Code => self.locate_code(span),
            Frame::Asm(origins) => self.locate_code(origins.locate(span)),
        }
    }

    fn shown(&self, text: String) -> String {
        if matches!(self.frame, Frame::Asm(_)) { as_written(&text) } else { text }
    }
}

impl Fix {
    /// Turns a fix of inline asm into one of the IR that holds it.
    pub(super) fn carried_back(self, origins: &Origins) -> Self {
        let carry = |Edit { span, text }: Edit| {
            let piece = |piece: &Piece| match piece {
                Piece::Literal(literal) => Piece::literal(origins.escape(literal, span.start())),
                Piece::Source(copied) => Piece::Source(origins.locate(*copied)),
            };
            Edit { span: origins.locate(span), text: text.iter().map(piece).collect() }
        };
        Self { edits: self.edits.into_iter().map(carry).collect() }
    }
}
