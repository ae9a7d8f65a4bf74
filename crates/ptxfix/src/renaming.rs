//! A rule's wish to rename a symbol, and how the outcome is reported. Both languages share this.

use crate::findings::{Context, Findings, lossy, quoted};
use crate::report::{Rename, Severity, SymbolKind};
use crate::rules::{RuleId, exported_rename};
use crate::span::Span;

pub(crate) struct Request {
    pub rule: RuleId,
    pub severity: Severity,
    /// Completes a sentence whose subject is the symbol.
    pub reason: String,
    /// What follows from that. It goes on after the reason.
    pub consequence: &'static str,
}

/// A symbol as the report names it.
pub(crate) struct Subject<'a> {
    pub name: &'a [u8],
    pub kind: SymbolKind,
    pub span: Span,
    pub is_exported: bool,
    pub is_defined: bool,
}

impl Request {
    pub fn new(
        rule: RuleId,
        severity: Severity,
        reason: impl Into<String>,
        consequence: &'static str,
    ) -> Self {
        Self { rule, severity, reason: reason.into(), consequence }
    }

    pub fn message(&self, subject: &Subject<'_>) -> String {
        format!("{} {} {}{}", subject.kind, quoted(subject.name), self.reason, self.consequence)
    }

    pub fn granted(
        &self,
        cx: &Context<'_>,
        out: &mut Findings,
        subject: &Subject<'_>,
        to: &str,
        uses: usize,
    ) {
        out.report(self.rule, self.severity, subject.span, self.message(subject))
            .repaired(format!("renamed to {}", quoted(to)));
        exported_rename::flag(cx, out, subject, to);
        out.renames.push(Rename {
            from: lossy(subject.name),
            to: to.to_owned(),
            kind: subject.kind,
            exported: subject.is_exported,
            line: 0,
            uses,
            reason: self.reason.clone(),
            span: subject.span,
        });
    }

    /// Reports a symbol that keeps its name because not all of its uses are certain.
    pub fn refused(&self, out: &mut Findings, subject: &Subject<'_>) {
        if self.severity != Severity::Note {
            out.report(self.rule, self.severity, subject.span, self.message(subject))
                .advise("rename it yourself: the text does not show all of its uses, and a rename must reach every one");
        }
    }
}
