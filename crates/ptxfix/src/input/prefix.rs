//! Finds code behind a prefix that each of its lines has.

use ptxfix_syntax::Span;

use super::detect::{Guess, guess, guess_line};
use super::line;
use super::reading::Litter;

/// Consecutive lines with one kind of prefix.
pub(super) struct Run {
    pub lines: Span,
    pub name: &'static str,
    pub cuts: Vec<(Span, Litter)>,
}

struct Kind {
    name: &'static str,
    /// Whether a run can start with this line.
    opens: fn(&[u8]) -> bool,
    /// How much of a line is no code, if it belongs to the run.
    cut: fn(&[u8]) -> Option<(usize, Litter)>,
}

const KINDS: [Kind; 5] = [
    Kind { name: "a diff's marks", opens: |line| line.starts_with(b"@@ -"), cut: in_hunk },
    Kind { name: "a diff's marks", opens: |_| true, cut: |line| prefix(line.starts_with(b"+").then_some(1)) },
    Kind { name: "the `>` of a quotation", opens: |_| true, cut: |line| prefix(quote_marks(line)) },
    Kind { name: "timestamps", opens: |_| true, cut: |line| prefix(timestamp(line)) },
    Kind { name: "line numbers", opens: |_| true, cut: |line| prefix(line_number(line)) },
];

/// The longest run that holds code, provided that no code stands outside the runs of its kind.
pub(super) fn find(text: &[u8]) -> Option<Run> {
    KINDS.iter().find_map(|kind| {
        let mut runs = runs(text, kind)?;
        runs.retain(|run| holds_code(text, run));
        runs.into_iter().max_by_key(|run| run.lines.len())
    })
}

fn runs(text: &[u8], kind: &Kind) -> Option<Vec<Run>> {
    let (mut runs, mut is_open) = (Vec::<Run>::new(), false);
    for line in line::spans(text) {
        let bytes = line.of(text);
        let Some((length, litter)) = (kind.cut)(bytes).filter(|_| is_open || (kind.opens)(bytes)) else {
            if matches!(guess_line(bytes), Some(Guess::Code(_))) && !line::is_echo(text, line) {
                return None;
            }
            is_open &= bytes.trim_ascii().is_empty();
            continue;
        };
        if !std::mem::replace(&mut is_open, true) {
            // A diff that starts at the first line leaves nothing out above it.
            let is_top =
                litter == Litter::Hunk && bytes.split(|byte| b" ,".contains(byte)).any(|word| word == b"+1");
            let lines = Span::at(if is_top { line.end() } else { line.start() });
            runs.push(Run { lines, name: kind.name, cuts: Vec::new() });
            if is_top {
                continue;
            }
        }
        let run = runs.last_mut()?;
        run.lines = run.lines.to(line);
        run.cuts.push((Span::new(line.start(), line.start() + length), litter));
    }
    Some(runs)
}

fn holds_code(text: &[u8], run: &Run) -> bool {
    const ENOUGH_LINES: usize = 2000;
    let rests = run.cuts.iter().filter(|(_, litter)| *litter == Litter::Prefix).take(ENOUGH_LINES);
    let stripped =
        rests.flat_map(|(cut, _)| line::all(&text[cut.end()..]).next()).collect::<Vec<_>>().concat();
    let has_further_prefix = || {
        line::all(&stripped).any(|line| {
            let rests = KINDS.iter().filter_map(|kind| (kind.cut)(line)).map(|(length, _)| &line[length..]);
            rests.into_iter().any(|rest| matches!(guess_line(rest), Some(Guess::Code(_))))
        })
    };
    guess(&stripped).is_some_and(|found| found != Guess::Log) || has_further_prefix()
}

fn prefix(length: Option<usize>) -> Option<(usize, Litter)> {
    length.map(|length| (length, Litter::Prefix))
}

fn count(line: &[u8], is_wanted: impl Fn(u8) -> bool) -> usize {
    line.iter().take_while(|&&byte| is_wanted(byte)).count()
}

/// Takes in the one space that sets a prefix apart.
fn with_space(line: &[u8], end: usize) -> usize {
    end + usize::from(line.get(end) == Some(&b' '))
}

fn in_hunk(line: &[u8]) -> Option<(usize, Litter)> {
    match line {
        [b' ' | b'+', ..] => Some((1, Litter::Prefix)),
        [b'-' | b'\\', ..] => Some((line.len(), Litter::RemovedLine)),
        [b'@', b'@', b' ', ..] => Some((line.trim_ascii_end().len(), Litter::Hunk)),
        _ => None,
    }
}

/// `> ` or `> > `
fn quote_marks(line: &[u8]) -> Option<usize> {
    let lead = &line[..count(line, |byte| matches!(byte, b'>' | b' '))];
    lead.iter().rposition(|&byte| byte == b'>').map(|last| with_space(line, last + 1))
}

/// `2025-03-01T10:00:01.1234567Z `, `[10:00:01] ` or `2025-03-01 10:00:01 `
fn timestamp(line: &[u8]) -> Option<usize> {
    let word = |from: usize| {
        from + count(&line[from..], |byte| byte.is_ascii_digit() || b"[]-:.,+TZ".contains(&byte))
    };
    let has_time = |end: usize| line[..end].iter().filter(|&&byte| byte == b':').count() >= 2;
    let ends = [word(0), word(with_space(line, word(0)))];
    let end =
        ends.into_iter().find(|&end| has_time(end) && line.get(end).is_none_or(u8::is_ascii_whitespace))?;
    matches!(line, [b'0'..=b'9', ..] | [b'[', b'0'..=b'9', ..]).then(|| with_space(line, end))
}

/// `12: `, `12 | `, `12 `, or `cat -n`'s number and tab.
fn line_number(line: &[u8]) -> Option<usize> {
    let start = count(line, |byte| byte == b' ');
    let end = start + count(&line[start..], |byte| byte.is_ascii_digit());
    let length = match line[end..] {
        _ if end == start => return None,
        [b'\t', ..] => end + 1,
        [b':' | b'|', ..] => with_space(line, end + 1),
        [b' ', b'|', ..] => with_space(line, end + 2),
        [] | [b' ' | b'\r' | b'\n', ..] => with_space(line, end),
        _ => return None,
    };
    Some(length)
}
