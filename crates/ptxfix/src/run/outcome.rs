//! The result of a run.

use std::borrow::Cow;
use std::io;
use std::ops::Range;

use ptxfix_syntax::Span;

use super::passes::Results;
use super::{position, splices};
use crate::commands::{BuildPlan, Command};
use crate::fix::{self, Findings, Splice};
use crate::input::{Given, Layout, Reading};
use crate::link;
use crate::options::Language;
use crate::report::{Provider, Report};

/// The repaired text, and the report on it.
#[derive(Debug)]
pub struct Outcome<'a> {
    source: Cow<'a, [u8]>,
    was_utf16: bool,
    was_bitcode: bool,
    pub(crate) repair: Repair,
}

/// An outcome without its text.
#[derive(Debug)]
pub(crate) struct Repair {
    /// The text, the diff and the marks all derive from these.
    pub splices: Vec<Splice>,
    pub report: Report,
    /// Where the code stands in the given text.
    pub layout: Layout,
    /// Where the code is wrapped in other text, the edits that leave the code alone.
    unwrapping: Option<Vec<Splice>>,
    pub results: Results,
}

impl Repair {
    pub(super) fn syntax_errors(&self) -> usize {
        self.report.diagnostics.iter().filter(|diagnostic| diagnostic.rule == "syntax-error").count()
    }

    pub(super) fn new(
        reading: &Reading,
        language: Language,
        out: Findings<'_>,
        mut results: Results,
    ) -> Self {
        let external_calls = std::mem::take(&mut results.externals);
        let mut report = Report {
            language,
            needs_libdevice: external_calls.iter().any(|call| call.provider == Provider::Libdevice),
            renames: out.renames,
            substitutions: out.substitutions,
            external_calls,
            diagnostics: out.diagnostics,
            next_steps: Vec::new(),
            source_hint: results.source_hint,
        };
        if !report.has_errors() {
            report.next_steps = results.commands().iter().map(Command::to_string).collect();
        }
        position::fill_in(&mut report, reading);
        let in_code = std::mem::take(&mut results.splices);
        let cleanings = out.cleanings.render(reading.given);
        let unwrapping =
            (reading.prefix.is_some() || reading.surroundings.is_some()).then(|| cleanings.clone());
        let splices = splices::in_given(reading, in_code, cleanings);
        Self { splices, report, layout: reading.layout(), unwrapping, results }
    }
}

impl<'a> Outcome<'a> {
    pub(super) fn new(given: Given<'a>, repair: Repair) -> Self {
        Self { source: given.text, was_utf16: given.was_utf16, was_bitcode: given.was_bitcode, repair }
    }

    /// The tables and diagnostics.
    pub fn report(&self) -> &Report {
        &self.repair.report
    }

    /// The commands that take the output to machine code. [`Report::next_steps`] prints them once no error remains.
    pub fn commands(&self) -> &[Command] {
        self.repair.results.commands()
    }

    /// How to build the output, and what that assumes. There is none for text that is not for a GPU at all.
    pub fn build_plan(&self) -> Option<&BuildPlan> {
        self.repair.results.plan.as_ref()
    }

    /// The input that offsets refer to. It is the caller's, unless that was UTF-16 or bitcode and this is its text.
    pub fn source(&self) -> &[u8] {
        &self.source
    }

    /// Whether the input was bitcode, so that the repaired text cannot take its place.
    pub fn was_bitcode(&self) -> bool {
        self.was_bitcode
    }

    /// Whether the input was UTF-16, so that no patch of its text applies to it.
    pub fn was_utf16(&self) -> bool {
        self.was_utf16
    }

    /// Whether the input has a log, a fence or the like around its code, or a prefix on each line.
    pub fn is_wrapped(&self) -> bool {
        self.repair.unwrapping.is_some()
    }

    /// The input without its [wrapping](Self::is_wrapped), and with no repair.
    pub fn unwrapped_source(&self) -> Vec<u8> {
        fix::apply(&self.source, self.repair.unwrapping.as_deref().unwrap_or_default())
    }

    /// The lines of the output, from 0, that hold what was copied from [libraries](crate::Job::libraries).
    pub fn linked_lines(&self) -> Option<Range<usize>> {
        let text = self.repair.results.is_linked.then(|| self.text())?;
        let block = link::last_block(&text)?;
        let line_at = |offset: usize| memchr::memchr_iter(b'\n', &text[..offset]).count();
        Some(line_at(block.start())..line_at(block.end()) + 1)
    }

    /// The bytes of [`Self::source`] that hold the code. The rest is prose or a log that was pasted with it.
    pub fn code(&self) -> Range<usize> {
        self.repair.layout.stretch.range()
    }

    /// Whether the code has no header or has gaps, so that it may not build even without an error.
    pub fn is_piece(&self) -> bool {
        self.repair.results.is_piece
    }

    /// Where the input is IR with no kernel, the names that [`Options::kernel`](crate::Options::kernel) could give, the likeliest first.
    pub fn kernel_candidates(&self) -> &[String] {
        &self.repair.results.candidates
    }

    /// Whether the repaired text differs from the input.
    pub fn is_changed(&self) -> bool {
        self.was_utf16 || !self.repair.splices.is_empty()
    }

    /// The repaired text.
    pub fn text(&self) -> Vec<u8> {
        fix::apply(&self.source, &self.repair.splices)
    }

    /// Writes the repaired text without building it in memory.
    ///
    /// # Errors
    ///
    /// Passes on the writer's.
    pub fn write_text(&self, mut to: impl io::Write) -> io::Result<()> {
        fix::pieces(&self.source, Span::new(0, self.source.len()), &self.repair.splices)
            .try_for_each(|piece| to.write_all(piece))
    }
}
