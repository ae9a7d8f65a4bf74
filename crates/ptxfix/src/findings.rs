//! What the rules write to, and what they read besides the module.

use rustc_hash::FxHashMap;

use crate::build::Command;
use crate::edit::{self, Edit, Text};
use crate::input::Census;
use crate::options::Options;
use crate::report::{Diagnostic, ExternalCall, Provider, Rename, Severity, Substitution};
use crate::rules::RuleId;
use crate::siblings::Exports;
use crate::span::Span;
use crate::toolchain::Llc;

/// The settings of one run.
pub(crate) struct Context<'a> {
    pub options: &'a Options,
    pub llc: Llc,
    /// The input, with what the scanners see as blanks.
    pub given: &'a [u8],
    pub census: Census,
    /// What ends a line of added text.
    pub newline: &'a str,
    /// Where the code ends, and added functions go.
    pub end: usize,
    /// The text has `[...]` gaps, so what it lacks proves nothing.
    pub excerpt: bool,
}

impl Context<'_> {
    pub fn runs(&self, rule: RuleId) -> bool {
        !self.options.skip.iter().any(|id| id == rule)
    }

    /// Whether PTX is a whole module, so that what it lacks is missing.
    pub fn is_whole(&self, module: &crate::ptx::Module<'_>) -> bool {
        !self.excerpt && !module.is_fragment()
    }

    /// Whether the toolkit may be older than a release.
    pub fn cuda_may_predate(&self, major: u32, minor: u32) -> bool {
        self.options.cuda.is_none_or(|cuda| (cuda.major, cuda.minor) < (major, minor))
    }

    /// Whether to make an edit, given whether the toolchain fails without it.
    pub fn wants(&self, needed: bool) -> bool {
        needed || !self.options.minimal
    }
}

#[derive(Default)]
pub(crate) struct Findings {
    pub edits: Vec<Edit>,
    pub renames: Vec<Rename>,
    pub substitutions: Vec<Substitution>,
    pub external_calls: Vec<ExternalCall>,
    pub diagnostics: Vec<Diagnostic>,
    pub commands: Vec<Command>,
    pub exports: Exports,
    /// Each name's index in `external_calls`.
    external_names: FxHashMap<String, usize>,
}

impl Findings {
    pub fn replace(&mut self, span: Span, text: impl AsRef<[u8]>) {
        self.edits.push(Edit { span, text: edit::text(text) });
    }

    /// Replaces a name. Where only its own punctuation kept it from a neighbour, as in `.u32.x`, a space now does.
    pub fn respell(&mut self, source: &[u8], name: Span, text: &Text, joins: impl Fn(u8) -> bool) {
        let gap = |one: Option<&u8>, other: Option<&u8>| {
            one.zip(other).is_some_and(|(&one, &other)| joins(one) && joins(other))
        };
        let before = gap(source[..name.start()].last(), text.first())
            && !gap(source[..name.start()].last(), name.of(source).first());
        let after = gap(text.last(), source.get(name.end())) && name.of(source).ends_with(b"\"");
        let text = if before || after {
            edit::text([&b" "[..usize::from(before)], text, &b" "[..usize::from(after)]].concat())
        } else {
            text.clone()
        };
        self.edits.push(Edit { span: name, text });
    }

    pub fn insert(&mut self, offset: usize, text: impl AsRef<[u8]>) {
        self.replace(Span::at(offset), text);
    }

    pub fn delete(&mut self, span: Span) {
        self.replace(span, "");
    }

    /// Repairs one slip that may occur many times, and reports the first.
    pub fn replace_all(&mut self, rule: RuleId, edits: &[(Span, &str)], message: &str, how: &str) {
        edits.iter().for_each(|&(span, text)| self.replace(span, text));
        if let Some(&(first, _)) = edits.first() {
            self.error(rule, first, format!("{message}{}", in_all(edits.len()))).repaired(how);
        }
    }

    /// Counts calls of a function that the output does not define.
    pub fn external_call(&mut self, name: &str, provider: Provider, span: Span, calls: usize) {
        let index = *self.external_names.entry(name.to_owned()).or_insert_with(|| {
            self.external_calls.push(ExternalCall {
                name: name.to_owned(),
                provider,
                line: 0,
                calls: 0,
                span,
            });
            self.external_calls.len() - 1
        });
        let row = &mut self.external_calls[index];
        row.calls += calls;
        row.span = std::cmp::min_by_key(row.span, span, |span| span.start());
    }

    pub fn report(
        &mut self,
        rule: RuleId,
        severity: Severity,
        span: Span,
        message: impl Into<String>,
    ) -> &mut Diagnostic {
        self.diagnostics.push_mut(Diagnostic {
            rule,
            severity,
            fixed: false,
            line: 0,
            column: 0,
            end_line: 0,
            end_column: 0,
            message: message.into(),
            help: None,
            span,
        })
    }

    pub fn error(&mut self, rule: RuleId, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.report(rule, Severity::Error, span, message)
    }

    pub fn warning(&mut self, rule: RuleId, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.report(rule, Severity::Warning, span, message)
    }

    pub fn note(&mut self, rule: RuleId, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.report(rule, Severity::Note, span, message)
    }
}

impl Diagnostic {
    /// Says what the user can do.
    pub(crate) fn advise(&mut self, help: impl Into<String>) {
        self.help = Some(help.into());
    }

    /// Says what was done.
    pub(crate) fn repaired(&mut self, how: impl Into<String>) {
        self.fixed = true;
        self.advise(how);
    }
}

impl Severity {
    /// An edit repairs an error, or only prevents one.
    pub(crate) fn of_edit(needed: bool) -> Self {
        if needed { Self::Error } else { Self::Note }
    }
}

/// A name as the tables hold it.
pub(crate) fn lossy(name: &[u8]) -> String {
    String::from_utf8_lossy(name).into_owned()
}

/// A name as a message quotes it: between backticks, with control characters spelled out.
pub(crate) fn quoted(name: impl AsRef<[u8]>) -> String {
    const LONGEST: usize = 300;
    let name = name.as_ref();
    let mut shown = String::from("`");
    for letter in String::from_utf8_lossy(&name[..name.len().min(LONGEST)]).chars() {
        if letter.is_control() || letter == '`' {
            shown += &format!("\\{:02X}", letter as u32);
        } else {
            shown.push(letter);
        }
    }
    shown + if name.len() > LONGEST { "…`" } else { "`" }
}

/// Ends a message that stands for several places.
pub(crate) fn in_all(count: usize) -> String {
    if count > 1 { format!(" ({count} places in all)") } else { String::new() }
}
