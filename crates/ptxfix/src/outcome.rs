//! The result of a run.

use std::borrow::Cow;
use std::io;
use std::ops::Range;

use crate::build::Command;
use crate::edit::{self, Edit};
use crate::findings::Findings;
use crate::input::Source;
use crate::report::{Diagnostic, Provider, Report};
use crate::siblings::Exports;
use crate::sort;
use crate::span::Span;
use crate::{diff, position};

/// The repaired text, and the report on it.
#[derive(Debug)]
pub struct Outcome<'a> {
    pub(crate) source: Cow<'a, [u8]>,
    pub(crate) edits: Vec<Edit>,
    converted: bool,
    code: Span,
    report: Report,
    commands: Vec<Command>,
    exports: Exports,
}

impl<'a> Outcome<'a> {
    pub(crate) fn new(source: Source<'a>, findings: Findings) -> Self {
        let Findings {
            mut edits,
            mut renames,
            mut substitutions,
            mut external_calls,
            mut diagnostics,
            commands,
            exports,
            ..
        } = findings;
        edit::settle(&mut edits, &source.given);
        sort::by(&mut renames, |row| row.span.start());
        sort::by(&mut substitutions, |row| row.span.start());
        sort::by(&mut external_calls, |row| row.span.start());
        sort::by(&mut diagnostics, |row| row.span.start());

        let mut wanted = Vec::new();
        wanted.extend(renames.iter_mut().map(|row| (row.span.start(), &mut row.line, None)));
        wanted.extend(substitutions.iter_mut().map(|row| (row.span.start(), &mut row.line, None)));
        wanted.extend(external_calls.iter_mut().map(|row| (row.span.start(), &mut row.line, None)));
        for row in &mut diagnostics {
            wanted.push((row.span.start(), &mut row.line, Some(&mut row.column)));
            wanted.push((row.span.end(), &mut row.end_line, Some(&mut row.end_column)));
        }
        position::locate(&source.given, wanted);

        let report = Report {
            language: source.language,
            needs_libdevice: external_calls.iter().any(|call| call.provider == Provider::Libdevice),
            renames,
            substitutions,
            external_calls,
            diagnostics,
            next_steps: commands.iter().map(Command::to_string).collect(),
        };
        Self {
            source: source.given,
            edits,
            converted: source.converted,
            code: source.wrapping.code,
            report,
            commands,
            exports,
        }
    }

    /// The tables and diagnostics.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The commands that [`Report::next_steps`] prints.
    pub fn commands(&self) -> &[Command] {
        &self.commands
    }

    /// Whether the repaired text differs from the input.
    pub fn is_changed(&self) -> bool {
        self.converted || !self.edits.is_empty()
    }

    /// The repaired text.
    pub fn text(&self) -> Vec<u8> {
        edit::apply(&self.source, Span::new(0, self.source.len()), &self.edits)
    }

    /// Writes the repaired text without building it in memory.
    ///
    /// # Errors
    ///
    /// Passes on the writer's.
    pub fn write_text(&self, mut to: impl io::Write) -> io::Result<()> {
        edit::pieces(&self.source, Span::new(0, self.source.len()), &self.edits)
            .try_for_each(|piece| to.write_all(piece))
    }

    /// The edits as a unified diff of `path`, which `git apply` and `patch -p1` take.
    pub fn patch(&self, path: &str) -> Vec<u8> {
        diff::patch(self, path)
    }
}

/// The input as the edits see it: UTF-16 is UTF-8 by now.
pub fn source<'a>(outcome: &'a Outcome<'_>) -> &'a [u8] {
    &outcome.source
}

/// The bytes of [`source`] that a diagnostic is about.
pub fn diagnostic_span(diagnostic: &Diagnostic) -> Range<usize> {
    diagnostic.span.range()
}

/// The bytes of [`source`] that are code. The rest is prose or a log that was pasted with it.
pub fn code_span(outcome: &Outcome<'_>) -> Range<usize> {
    outcome.code.range()
}

/// What the module's siblings have to know. It is filled in only under [`Options::siblings`](crate::Options::siblings).
pub fn exports<'a>(outcome: &'a Outcome<'_>) -> &'a Exports {
    &outcome.exports
}
