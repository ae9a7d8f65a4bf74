//! The edit list as changed lines. No diff algorithm is involved.

use std::ops::Range;

use ptxfix_syntax::Span;
use ptxfix_syntax::span::{line_end, line_start, lines};

use super::Outcome;
use crate::fix::Splice;

/// Unchanged lines on each side of a change in a patch.
const CONTEXT: usize = 3;

/// Whole lines of the input, and the whole lines of the output that take their place.
#[derive(Clone, Debug)]
pub struct Change {
    /// Lines of the input, from 0.
    pub old_lines: Range<usize>,
    /// Lines of the output, from 0.
    pub new_lines: Range<usize>,
    old: Span,
    edits: Range<usize>,
}

/// One edit: the bytes that it takes from the input, and those that it gives the output.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mark {
    /// In the input.
    pub old: Range<usize>,
    /// In the output.
    pub new: Range<usize>,
}

impl Outcome<'_> {
    /// Every edit, in order.
    pub fn marks(&self) -> Vec<Mark> {
        let (mut old_end, mut new_end) = (0, 0);
        let mark = |edit: &Splice| {
            let start = new_end + edit.span.start() - old_end;
            (old_end, new_end) = (edit.span.end(), start + edit.text.len());
            Mark { old: edit.span.range(), new: start..new_end }
        };
        self.repair.splices.iter().map(mark).collect()
    }

    /// The changed lines, in order. Changes that touch are one.
    pub fn changes(&self) -> Vec<Change> {
        let source = self.source();
        let mut groups: Vec<(Span, Range<usize>)> = Vec::new();
        for (index, edit) in self.repair.splices.iter().enumerate() {
            let last = groups.last_mut();
            let reached = last.as_ref().map_or(0, |(old, _)| old.end());
            let (start, end) = (edit.span.start(), edit.span.end());
            let first = if start < reached { reached } else { line_start(source, start) };
            let at_line_start = |offset: usize| offset == 0 || source[offset - 1] == b'\n';
            let ends_whole =
                at_line_start(end) && edit.text.last().map_or(at_line_start(start), |&byte| byte == b'\n');
            let end =
                if end < reached || ends_whole { end } else { (line_end(source, end) + 1).min(source.len()) };
            match last {
                Some((old, edits)) if first <= reached => {
                    (*old, edits.end) = (Span::new(old.start(), end.max(reached)), index + 1);
                }
                _ => groups.push((Span::new(first, end), index..index + 1)),
            }
        }

        let (mut reached, mut old_line, mut new_line) = (0, 0, 0);
        let change = |(old, edits): (Span, Range<usize>)| {
            let kept = count_lines([&source[reached..old.start()]]);
            let (old_start, new_start) = (old_line + kept, new_line + kept);
            old_line = old_start + count_lines([old.of(source)]);
            new_line =
                new_start + count_lines(crate::fix::pieces(source, old, &self.repair.splices[edits.clone()]));
            reached = old.end();
            Change { old_lines: old_start..old_line, new_lines: new_start..new_line, old, edits }
        };
        groups.into_iter().map(change).collect()
    }

    /// The edits as a unified diff of `path`, which `git apply` and `patch -p1` take.
    pub fn patch(&self, path: &str) -> Vec<u8> {
        let source = self.source();
        let changes = self.changes();
        let mut patch = Vec::new();
        if !changes.is_empty() {
            patch.extend(format!("--- {}\n+++ {}\n", header_path("a", path), header_path("b", path)).bytes());
        }
        for hunk in changes.chunk_by(|a, b| b.old_lines.start - a.old_lines.end <= 2 * CONTEXT) {
            let (first, last) = (&hunk[0], &hunk[hunk.len() - 1]);
            let before = first.old_lines.start.min(CONTEXT);
            let mut reached = (0..before).fold(first.old.start(), |at, _| line_start(source, at - 1));
            let after: Vec<Span> =
                lines(source, Span::new(last.old.end(), source.len())).take(CONTEXT).collect();
            let range = |from: usize, to: usize| {
                let count = before + to - from + after.len();
                format!("{},{count}", from - before + usize::from(count > 0))
            };
            let old = range(first.old_lines.start, last.old_lines.end);
            let header = format!("@@ -{old} +{} @@\n", range(first.new_lines.start, last.new_lines.end));
            patch.extend(header.bytes());
            for change in hunk {
                push_lines(&mut patch, b' ', &source[reached..change.old.start()]);
                push_lines(&mut patch, b'-', change.old.of(source));
                let pieces =
                    crate::fix::pieces(source, change.old, &self.repair.splices[change.edits.clone()]);
                push_lines(&mut patch, b'+', &Vec::from_iter(pieces).concat());
                reached = change.old.end();
            }
            push_lines(&mut patch, b' ', &source[reached..after.last().map_or(reached, |line| line.end())]);
        }
        patch
    }
}

fn count_lines<'a>(pieces: impl IntoIterator<Item = &'a [u8]>) -> usize {
    let (mut ended, mut open) = (0, false);
    for piece in pieces {
        ended += memchr::memchr_iter(b'\n', piece).count();
        open = piece.last().map_or(open, |&byte| byte != b'\n');
    }
    ended + usize::from(open)
}

fn push_lines(patch: &mut Vec<u8>, sign: u8, text: &[u8]) {
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        patch.push(sign);
        patch.extend_from_slice(line);
        if !line.ends_with(b"\n") {
            patch.extend_from_slice(b"\n\\ No newline at end of file\n");
        }
    }
}

/// A path as git writes it in a patch: in C quotes where it holds anything unusual.
fn header_path(side: &str, path: &str) -> String {
    let path = format!("{side}/{}", path.trim_start_matches("./").trim_start_matches('/'));
    let plain = |byte: u8| byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\\');
    if path.bytes().all(plain) {
        return path;
    }
    let spell = |byte: u8| {
        if plain(byte) || byte == b' ' { char::from(byte).into() } else { format!("\\{byte:03o}") }
    };
    format!("\"{}\"", path.bytes().map(spell).collect::<String>())
}
