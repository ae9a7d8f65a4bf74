//! One line of the input or the output, cut into coloured and marked pieces.

use std::ops::Range;

use memchr::memchr_iter;
use ptxfix::Language;
use ptxfix::highlight;

use crate::protocol::{Line, Piece};

/// How many bytes of one line the diff shows. Exports are never cut.
const LONGEST: usize = 4000;

/// The line index has one entry for this many bytes. Counting line ends is far faster than listing them.
const BLOCK: usize = 1024;

/// The indexes of one text.
pub struct Side {
    /// How many line ends there are up to the end of each block.
    ends: Vec<usize>,
    lines: usize,
    marks: Vec<Range<usize>>,
}

impl Side {
    pub fn new(text: &[u8], mut marks: Vec<Range<usize>>) -> Self {
        let mut count = 0;
        let add = |block: &[u8]| {
            count += memchr_iter(b'\n', block).count();
            count
        };
        let ends = text.chunks(BLOCK).map(add).collect();
        marks.retain(|mark| !mark.is_empty());
        Self { ends, lines: count + usize::from(text.last().is_some_and(|&last| last != b'\n')), marks }
    }

    pub fn lines(&self) -> usize {
        self.lines
    }

    /// Where the line with this index starts.
    fn start(&self, text: &[u8], index: usize) -> usize {
        let block = self.ends.partition_point(|&ends| ends < index);
        let (from, passed) =
            ((block * BLOCK).min(text.len()), self.ends[..block].last().copied().unwrap_or(0));
        let mut starts = [0].into_iter().chain(memchr_iter(b'\n', &text[from..]).map(|at| from + at + 1));
        starts.nth(index - passed).unwrap_or(text.len())
    }

    /// The bytes of the line with this index, without its line end.
    pub fn range(&self, text: &[u8], index: usize) -> Range<usize> {
        let (start, end) = (self.start(text, index), self.start(text, index + 1));
        start..end - text[start..end].iter().rev().take_while(|byte| matches!(byte, b'\n' | b'\r')).count()
    }

    /// The most columns that a line can take. A tab takes up to four, and no character more than its bytes.
    pub fn width(&self, text: &[u8], index: usize) -> usize {
        let line = &text[self.range(text, index)];
        let ellipses = if line.len() > LONGEST { 2 } else { 0 };
        line.len().min(LONGEST) + ellipses + 3 * memchr_iter(b'\t', line).take(LONGEST).count()
    }

    pub fn line(&self, text: &[u8], index: usize, language: Language) -> Line {
        let whole = self.range(text, index);
        let marks = &self.marks[self.marks.partition_point(|mark| mark.end <= whole.start)..];
        // Of a very long line, the part around its first edit is shown.
        let first_mark = marks.first().filter(|mark| mark.start < whole.end && whole.len() > LONGEST);
        let start = first_mark.map_or(whole.start, |mark| mark.start.saturating_sub(60).max(whole.start));
        let shown = &text[start..whole.end.min(start + LONGEST)];
        let marks: Vec<Range<usize>> = marks
            .iter()
            .take_while(|mark| mark.start < start + shown.len())
            .map(|mark| mark.start.saturating_sub(start)..shown.len().min(mark.end.saturating_sub(start)))
            // A line that is new or gone as a whole has its own colour.
            .filter(|mark| mark.len() < shown.len())
            .collect();
        let classes = highlight(shown, language);

        let ranges = classes.iter().map(|(range, _)| range).chain(&marks);
        let mut cuts: Vec<usize> =
            ranges.flat_map(|range| [range.start, range.end]).chain([0, shown.len()]).collect();
        cuts.sort_unstable();
        cuts.dedup();
        let piece = |cut: &[usize]| Piece {
            text: visible(&String::from_utf8_lossy(&shown[cut[0]..cut[1]])),
            class: classes.iter().find(|(range, _)| range.contains(&cut[0])).map(|&(_, class)| class),
            is_marked: marks.iter().any(|mark| mark.contains(&cut[0])),
        };
        let ellipsis =
            |is_cut: bool| is_cut.then(|| Piece { text: "…".to_owned(), class: None, is_marked: false });
        let pieces = ellipsis(start > whole.start)
            .into_iter()
            .chain(cuts.windows(2).map(piece))
            .chain(ellipsis(start + shown.len() < whole.end));
        Line { number: index + 1, pieces: pieces.collect() }
    }
}

/// Gives a shape to the characters that have none, so that an edit to one can be seen.
fn visible(text: &str) -> String {
    let shape = |letter: char| match letter {
        '\t' => letter,
        '\0'..='\x1F' => char::from_u32(0x2400 + letter as u32).unwrap_or(letter),
        '\u{FEFF}' | '\u{200B}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => '◌',
        _ => letter,
    };
    text.chars().map(shape).collect()
}
