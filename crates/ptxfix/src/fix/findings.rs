//! What the rules write to. It applies `--skip`, `--allow` and `--minimal`, and a diagnostic is `fixed` only if
//! its fix was accepted here.

use std::rc::Rc;

use ptxfix_ir::dialects::{NEWEST, OLDEST};
use ptxfix_syntax::Span;
use rustc_hash::FxHashSet;

use super::context::Context;
use super::edit::{Addition, Edit, Fix, Piece};
use super::edit_set::EditSet;
use super::finding::{BuildFlags, Finding, RuleId};
use super::linked::LinkedCode;
use super::render::Splice;
use super::settled::Settled;
use crate::analysis::asm::{Origins, as_written};
use crate::analysis::ir::Symbol;
use crate::report::{Diagnostic, Rename, Severity, Substitution};
use crate::toolchain::Toolchain;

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
    is_stopped: bool,
    build: BuildFlags,
    /// The releases of llc that read the output and would not compile it as it is meant.
    ruled_out: FxHashSet<u32>,
    /// The names of the externs that have a diagnostic or a definition already.
    explained: FxHashSet<Vec<u8>>,
    /// What the accepted fixes add to the module, until it is written there.
    additions: Vec<Addition>,
    /// The edits of the given text, and those of the code.
    pub cleanings: EditSet,
    edits: EditSet,
    /// The edits that the code has had before it was read again.
    settled: Settled,
    pub linked: LinkedCode,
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
            build: BuildFlags::default(),
            ruled_out: FxHashSet::default(),
            explained: FxHashSet::default(),
            additions: Vec::new(),
            cleanings: EditSet::default(),
            edits: EditSet::default(),
            settled: Settled::default(),
            linked: LinkedCode::default(),
            diagnostics: Vec::new(),
            renames: Vec::new(),
            substitutions: Vec::new(),
        }
    }

    /// Reports a finding, and tells whether its fix is made.
    pub fn add(&mut self, mut finding: Finding) -> bool {
        match finding.fix.take() {
            Some(fix) => self.add_together(vec![finding], fix),
            None => self.report(finding, false),
        }
    }

    pub fn add_all(&mut self, findings: impl IntoIterator<Item = Finding>) {
        findings.into_iter().for_each(|finding| _ = self.add(finding));
    }

    /// Reports findings of one rule that one fix repairs, and tells whether that is made. The help of each says what it does.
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
            let finding = if let Some(why) = refusal { finding.advise(why) } else { finding };
            let is_minor = is_preventive && worst == Severity::Note && refusal.is_none();
            self.report(if is_minor { finding.minor() } else { finding }, refusal.is_none());
        }
        refusal.is_none()
    }

    /// Makes edits that follow from earlier fixes, and need no diagnostic of their own. Tells whether it could.
    pub fn tidy(&mut self, fix: Fix) -> bool {
        let Fix { edits, additions, renames, substitutions, defines } = fix;
        let edits = Fix { edits, ..Fix::default() };
        let is_accepted = match &self.frame {
            _ if self.withheld.is_some() => false,
            Frame::Given => self.cleanings.accept(edits),
            Frame::Code => self.edits.accept(edits),
            Frame::Asm(origins) => self.edits.accept(edits.carried_back(origins)),
        };
        if is_accepted {
            self.additions.extend(additions);
            self.explained.extend(defines);
            renames.into_iter().for_each(|row| self.list_rename(row));
            substitutions.into_iter().for_each(|row| self.list_substitution(row));
        }
        is_accepted
    }

    fn report(&mut self, mut finding: Finding, fixed: bool) -> bool {
        self.explained.extend(finding.explains.take().filter(|_| !fixed));
        self.is_stopped |= finding.stops && !fixed;
        self.build = self.build.and(finding.build);
        if !self.cx.runs(finding.rule) {
            return false;
        }
        let Finding { rule, severity, subject, message, help, declaration, covers, .. } = finding;
        let (subject, help) = (subject.map(|name| self.shown(name)), help.map(|help| self.shown(help)));
        let message = self.shown(message);
        for place in finding.places {
            let is_linked = self.is_linked(place);
            if is_linked && !self.linked.reported.insert((rule, message.clone()))
                || !is_linked && !fixed && self.is_reported_already(rule, severity, place)
            {
                continue;
            }
            self.diagnostics.push(Diagnostic {
                rule,
                severity,
                fixed,
                line: 0,
                column: 0,
                end_line: 0,
                end_column: 0,
                subject: subject.clone(),
                message: if is_linked { format!("in the linked code, {message}") } else { message.clone() },
                help: help.clone(),
                lasting_fix: finding.lasting_fix.clone().filter(|_| severity != Severity::Note && !is_linked),
                function: None,
                source: None,
                inlined_from: None,
                span: self.locate(place),
                declaration: declaration.filter(|&name| !self.is_linked(name)).map(|name| self.locate(name)),
                covers: covers.iter().map(|&place| self.locate(place)).collect(),
                remedy: finding.remedy.clone(),
                is_unchecked: finding.is_unchecked,
                is_minor: finding.is_minor || is_linked && fixed,
            });
        }
        fixed
    }

    fn is_linked(&self, place: Span) -> bool {
        match &self.frame {
            Frame::Given => false,
            Frame::Code => self.linked.cause_of(place).is_some(),
            Frame::Asm(origins) => self.linked.cause_of(origins.locate(place)).is_some(),
        }
    }

    /// When the rules run once more, they find again what they could not repair. Only an error can be new.
    fn is_reported_already(&self, rule: RuleId, severity: Severity, place: Span) -> bool {
        let is_same =
            |found: &Diagnostic| found.rule == rule && !found.fixed && found.span == self.locate(place);
        self.linked.is_repeat && (severity != Severity::Error || self.diagnostics.iter().any(is_same))
    }

    /// Whether a finding has ended the run.
    pub fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    /// What the findings so far need of the commands.
    pub fn build(&self) -> BuildFlags {
        self.build
    }

    /// Notes the releases of llc that would fail on the output, or compile it to something else. Unless one of them is
    /// chosen, that is no error, and only narrows the releases that [`BuildPlan`](crate::BuildPlan) names.
    pub fn rule_out(&mut self, fails: impl Fn(Toolchain) -> bool) {
        self.ruled_out.extend((OLDEST..=NEWEST).filter(|&release| fails(Toolchain::llc(release))));
    }

    pub fn is_ruled_out(&self, release: u32) -> bool {
        self.ruled_out.contains(&release)
    }

    /// Whether an extern of IR has a diagnostic or a definition already.
    pub fn has_explained(&self, symbol: &Symbol) -> bool {
        self.explained.contains(&*symbol.shown())
    }

    pub(super) fn take_additions(&mut self) -> Vec<Addition> {
        std::mem::take(&mut self.additions)
    }

    pub fn has_edits(&self) -> bool {
        !self.edits.is_empty() || !self.cleanings.is_empty() || !self.settled.splices.is_empty()
    }

    /// Takes the edits of the code that are accepted and not yet settled.
    pub fn take_splices(&mut self, code: &[u8]) -> Vec<Splice> {
        std::mem::take(&mut self.edits).render(code)
    }

    /// Notes that some edits of the code are made. From here on, spans of the code refer to the text that they give.
    pub fn settle(&mut self, code: &[u8], splices: Vec<Splice>) {
        self.settled = self.settled.then(code, splices);
    }

    /// All the edits of the code as it was first read, given the last ones and the text that they refer to.
    pub fn ending_with(&self, code: &[u8], last: Vec<Splice>) -> Vec<Splice> {
        if self.settled.splices.is_empty() { last } else { self.settled.then(code, last).splices }
    }

    /// The offsets in the code at which lines are left out.
    pub fn gaps(&self) -> Vec<usize> {
        self.cx.reading.gaps().into_iter().map(|gap| self.settled.forward(gap)).collect()
    }

    /// A span of the code in the given text.
    pub fn locate_code(&self, span: Span) -> Span {
        self.linked.cause_of(span).unwrap_or_else(|| self.cx.reading.locate(self.settled.back(span)))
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
        Self { edits: self.edits.into_iter().map(carry).collect(), ..self }
    }
}
