//! Diagnostics on standard error, in rustc's style.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, IsTerminal, Write};
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use ptxfix::{Diagnostic, Outcome, Report, Severity};

use crate::Status;

/// How many diagnostics a terminal gets for one file. A pipe gets them all.
const MOST_ON_A_TERMINAL: usize = 20;
/// How many bytes of a long line are shown on each side of a finding.
const REACH: usize = 100;

/// Replaces what a terminal would obey, and not show.
pub fn printable(text: &str) -> String {
    let is_obeyed = |letter: char| {
        letter.is_control() && letter != '\t'
            || matches!(letter, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
    };
    text.replace(is_obeyed, "\u{FFFD}")
}

/// With standard error gone, there is nowhere to say so.
pub fn print(text: &str) {
    let _ = anstream::stderr().lock().write_all(text.as_bytes());
}

pub fn failure(error: &anyhow::Error) -> Status {
    let title = Level::ERROR.primary_title(printable(&format!("{error:#}")));
    print(&(Renderer::styled().render(&[Group::with_title(title)]) + "\n"));
    Status::Failure
}

/// One line for a build's log, and one for each name that the host has to learn.
pub fn summary_of_repairs(path: &str, report: &Report) {
    let repaired = report.diagnostics.iter().filter(|found| found.fixed).map(|found| found.rule);
    let rules: Vec<&str> = BTreeSet::from_iter(repaired).into_iter().collect();
    let mut lines = vec![format!("repaired a copy of {path}: {}", rules.join(", "))];
    lines.extend(
        report
            .renames
            .iter()
            .filter(|row| row.exported)
            .map(|row| format!("exported {} `{}` is now `{}`", row.kind, row.from, row.to)),
    );
    print(&lines.iter().map(|line| format!("ptxfix: {}\n", printable(line))).collect::<String>());
}

/// The errors and warnings that remain.
pub fn problems(path: &str, outcome: &Outcome<'_>) {
    let remaining =
        outcome.report().diagnostics.iter().filter(|found| !found.fixed && found.severity != Severity::Note);
    diagnostics(&printable(path), outcome.source(), remaining.collect());
}

fn diagnostics(path: &str, text: &[u8], mut shown: Vec<&Diagnostic>) {
    // A repair that is made in many places, as in each copy of some inline asm, is shown once.
    let mut repeats: HashMap<(&str, Option<&str>), usize> = HashMap::new();
    shown.retain(|found| {
        !found.fixed || *repeats.entry(repair(found)).and_modify(|count| *count += 1).or_default() == 0
    });
    let (is_terminal, count) = (io::stderr().is_terminal(), shown.len());
    if is_terminal {
        shown.sort_by_key(|found| (found.fixed, found.severity));
        shown.truncate(MOST_ON_A_TERMINAL);
        shown.sort_by_key(|found| (found.line, found.column));
    }
    let renderer = if is_terminal { Renderer::styled() } else { Renderer::plain() };
    for batch in shown.chunks(256) {
        print(
            &batch
                .iter()
                .map(|found| {
                    diagnostic(
                        &renderer,
                        path,
                        text,
                        found,
                        repeats.get(&repair(found)).filter(|_| found.fixed).map_or(0, |count| *count),
                    ) + "\n\n"
                })
                .collect::<String>(),
        );
    }
    if let hidden @ 1.. = count - shown.len() {
        print(&format!("{hidden} more not shown; --report FILE has them all\n"));
    }
}

/// Every diagnostic, a count, and the link commands.
pub fn outcome(path: &str, outcome: &Outcome<'_>) {
    findings(path, outcome);
    let report = outcome.report();
    if !report.next_steps.is_empty() {
        let heading = if report.needs_libdevice { "To link with libdevice:\n" } else { "To build:\n" };
        print(
            &report
                .next_steps
                .iter()
                .fold(heading.to_owned(), |all, step| format!("{all}  {}\n", printable(step))),
        );
    }
}

/// Every diagnostic, and a count.
pub fn findings(path: &str, outcome: &Outcome<'_>) {
    let (path, report) = (printable(path), outcome.report());
    if report.diagnostics.is_empty() {
        return;
    }
    diagnostics(&path, outcome.source(), report.diagnostics.iter().collect());

    let remaining = |severity| {
        report.diagnostics.iter().filter(|found| !found.fixed && found.severity == severity).count()
    };
    let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let repairs = counted(report.diagnostics.iter().filter(|found| found.fixed).count(), "repair");
    let closing = format!(
        "{path}: {repairs}; {} and {} remain\n",
        counted(remaining(Severity::Error), "error"),
        counted(remaining(Severity::Warning), "warning")
    );
    print(&closing);
}

fn repair(found: &Diagnostic) -> (&str, Option<&str>) {
    (&found.message, found.help.as_deref())
}

fn diagnostic(renderer: &Renderer, path: &str, text: &[u8], found: &Diagnostic, repeats: usize) -> String {
    let level = match found.severity {
        _ if found.fixed => Level::NOTE.with_name("fixed"),
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let (line, marked) = excerpt(text, found.span());
    let help = found.help.as_deref().map(printable);
    let (label, help) = if found.fixed {
        (help, (repeats > 0).then(|| format!("the same repair is made {} times", repeats + 1)))
    } else {
        (None, help)
    };
    // The renderer counts the column in what it is given, which is wrong for a line that was cut.
    let origin = line.starts_with('…').then(|| Origin::path(path).line(found.line).char_column(found.column));
    let snippet = Snippet::source(line).path(origin.is_none().then_some(path)).line_start(found.line);
    let snippet = snippet.annotation(AnnotationKind::Primary.span(marked).label(label));
    let group =
        level.primary_title(printable(&found.message)).id(found.rule).elements(origin).element(snippet);
    renderer
        .render(&[group
            .elements(help.map(|help| if found.fixed { Level::NOTE } else { Level::HELP }.message(help)))])
}

/// The first line of a span, cut down to size, and the span within it.
fn excerpt(text: &[u8], span: Range<usize>) -> (String, Range<usize>) {
    let is_line_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
    let before = &text[span.start.saturating_sub(REACH)..span.start];
    let (before, is_cut) = before
        .iter()
        .rposition(is_line_end)
        .map_or((before, span.start > REACH), |end| (&before[end + 1..], false));
    let rest = &text[span.start..text.len().min(span.start + 2 * REACH)];
    let (rest, goes_on) = rest
        .iter()
        .position(is_line_end)
        .map_or((rest, span.start + rest.len() < text.len()), |end| (&rest[..end], false));
    let (marked, after) = rest.split_at(span.len().min(rest.len()));
    let [before, marked, after] =
        [before, marked, after].map(|part| printable(&String::from_utf8_lossy(part)));
    let before = if is_cut { format!("…{before}") } else { before };
    let range = before.len()..before.len() + marked.len();
    (before + &marked + &after + if goes_on { "…" } else { "" }, range)
}
