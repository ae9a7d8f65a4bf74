//! Finds code behind a prefix that each of its lines has.

use ptxfix_syntax::Span;

use super::detect::{Guess, guess, guess_line};
use super::line;
use super::reading::Litter;

/// Lines with one kind of prefix.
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

/// What the prefixes of a diff with `@@` lines are called.
pub(super) const PATCH: &str = "a diff's marks";

const KINDS: [Kind; 5] = [
    Kind { name: PATCH, opens: |line| line.starts_with(b"@@ -"), cut: in_hunk },
    Kind {
        name: "the `+` of a diff",
        opens: |_| true,
        cut: |line| prefix(line.starts_with(b"+").then_some(1)),
    },
    Kind { name: "the `>` of a quotation", opens: |_| true, cut: |line| prefix(quote_marks(line)) },
    Kind { name: "timestamps", opens: |_| true, cut: |line| prefix(timestamp(line)) },
    Kind { name: "line numbers", opens: |_| true, cut: |line| prefix(line_number(line)) },
];

/// The longest run that holds code, provided that no code stands outside the runs of its kind. Also gives
/// where each other one starts.
pub(super) fn find(text: &[u8]) -> Option<(Run, Vec<usize>)> {
    KINDS.iter().find_map(|kind| {
        let mut modules = joined(text, runs(text, kind)?);
        let longest = (0..modules.len()).max_by_key(|&index| modules[index].lines.len())?;
        Some((modules.remove(longest), modules.iter().map(|other| other.lines.start()).collect()))
    })
}

/// Leaves the runs that hold code, and joins each to the one above, unless it starts a module or a file.
fn joined(text: &[u8], runs: Vec<Run>) -> Vec<Run> {
    let mut modules: Vec<Run> = Vec::new();
    for run in runs {
        let code = stripped(text, &run);
        let is_code = holds_code(&code);
        let goes_on = run.name != PATCH
            && (is_code || code.trim_ascii().ends_with(b"}"))
            && !line::all(&code).any(line::starts_module);
        match modules.last_mut().filter(|_| goes_on) {
            Some(above) => {
                above.cuts.push((Span::new(above.lines.end(), run.lines.start()), Litter::Interruption));
                above.cuts.extend(run.cuts);
                above.lines = above.lines.to(run.lines);
            }
            None => modules.extend(is_code.then_some(run)),
        }
    }
    modules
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

/// The start of a run, without its prefixes.
fn stripped(text: &[u8], run: &Run) -> Vec<u8> {
    const ENOUGH_LINES: usize = 2000;
    let rests = run.cuts.iter().filter(|(_, litter)| *litter == Litter::Prefix).take(ENOUGH_LINES);
    rests.flat_map(|(cut, _)| line::all(&text[cut.end()..]).next()).collect::<Vec<_>>().concat()
}

fn holds_code(stripped: &[u8]) -> bool {
    let has_further_prefix = || {
        line::all(stripped).any(|line| {
            let rests = KINDS.iter().filter_map(|kind| (kind.cut)(line)).map(|(length, _)| &line[length..]);
            rests.into_iter().any(|rest| matches!(guess_line(rest), Some(Guess::Code(_))))
        })
    };
    guess(stripped).is_some_and(|found| found != Guess::Log) || has_further_prefix()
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
        [b'-' | b'\\', ..] => Some((line.len(), Litter::Interruption)),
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
