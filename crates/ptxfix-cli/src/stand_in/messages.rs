//! Turns the places in ptxas's messages about a copy into those of the user's file.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::Path;

use ptxfix::{Mark, Outcome};

pub struct Translator<'a> {
    copy: String,
    name: &'a str,
    /// Nothing where the copy is the same as the input.
    repair: Option<&'a Outcome<'a>>,
    /// Most runs have no message that needs them.
    lines: OnceCell<Lines<'a>>,
}

impl<'a> Translator<'a> {
    pub fn new(copy: &Path, name: &'a str, repair: Option<&'a Outcome<'a>>) -> Self {
        Self { copy: copy.display().to_string(), name, repair, lines: OnceCell::new() }
    }

    /// `ptxas FILE, line 7; error : ...` is the usual form, and some advice has `around line 7`.
    pub fn translated(&self, message: &str) -> String {
        let leads = [&format!("{}, line ", self.copy)[..], " around line "];
        let renumbered = leads.into_iter().find_map(|lead| {
            let (before, rest) = message.split_once(lead)?;
            let after = rest.trim_start_matches(|letter: char| letter.is_ascii_digit());
            let (repair, line) = (self.repair?, rest.strip_suffix(after)?.parse().ok()?);
            Some(format!(
                "{before}{lead}{}{after}",
                self.lines.get_or_init(|| Lines::of(repair)).in_input(line)
            ))
        });
        renumbered.as_deref().unwrap_or(message).replace(&self.copy, self.name)
    }
}

struct Lines<'a> {
    repair: &'a Outcome<'a>,
    output: Vec<u8>,
    marks: Vec<Mark>,
    /// Where each line of the input starts, and each of the output.
    old: Vec<usize>,
    new: Vec<usize>,
}

fn line_starts(text: &[u8]) -> Vec<usize> {
    let later = text.iter().enumerate().filter(|(_, byte)| **byte == b'\n').map(|(at, _)| at + 1);
    [0].into_iter().chain(later).collect()
}

fn line(starts: &[usize], number: usize, end: usize) -> Range<usize> {
    let start_of = |index: usize| starts.get(index).copied().unwrap_or(end);
    start_of(number.saturating_sub(1))..start_of(number)
}

impl<'a> Lines<'a> {
    fn of(repair: &'a Outcome<'a>) -> Self {
        let output = repair.text();
        Self {
            repair,
            marks: repair.marks(),
            old: line_starts(repair.source()),
            new: line_starts(&output),
            output,
        }
    }

    fn in_input(&self, number: usize) -> usize {
        let bytes = line(&self.new, number, self.output.len());
        let mut origins =
            bytes.clone().filter(|&at| !self.output[at].is_ascii_whitespace()).map(|at| self.origin(at));
        let line_of = |offset: usize| self.old.partition_point(|&start| start <= offset);
        match origins.find(Result::is_ok).unwrap_or(self.origin(bytes.start)) {
            Ok(offset) => line_of(offset),
            Err(edit) => self.moved_from(&self.output[bytes], line_of(edit)).unwrap_or(line_of(edit)),
        }
    }

    /// Where a byte of the output stands in the input, or else the edit that has written it.
    fn origin(&self, offset: usize) -> Result<usize, usize> {
        match self.marks[..self.marks.partition_point(|mark| mark.new.start <= offset)].last() {
            Some(mark) if offset < mark.new.end => Err(mark.old.start),
            Some(mark) => Ok(mark.old.end + offset - mark.new.end),
            None => Ok(offset),
        }
    }

    /// A line that an edit has written may be a declaration from further down.
    fn moved_from(&self, written: &[u8], first: usize) -> Option<usize> {
        let (source, renames) = (self.repair.source(), &self.repair.report().renames);
        let written = String::from_utf8_lossy(written.trim_ascii()).trim_end_matches(';').to_owned();
        let written = renames.iter().fold(written, |text, row| text.replace(&row.to, &row.from));
        (first..=self.old.len()).find(|&number| {
            source[line(&self.old, number, source.len())].trim_ascii_start().starts_with(written.as_bytes())
        })
    }
}
