//! The two ways to read a text: as it stands, or as a paste with code somewhere in it.

use ptxfix_syntax::Span;

use super::reading::{Litter, Reading};
use super::{Given, block, detect, line, prefix, spaces, stretch};
use crate::error::Error;
use crate::options::Language;

/// Takes all of the text for code. Gives nothing where its language does not show.
pub(crate) fn as_it_stands<'a>(
    given: &'a Given,
    language: Option<Language>,
) -> Option<(Reading<'a>, Language)> {
    let mut reading = with_line_ends(given);
    let language = language.or_else(|| detect::language(&reading.code).ok())?;
    reading.cut(spaces::find(&reading, language));
    Some((reading, language))
}

/// Takes off whatever the code is wrapped in.
pub(crate) fn unwrapped<'a>(
    given: &'a Given,
    language: Option<Language>,
) -> Result<(Reading<'a>, Language), Error> {
    /// A quoted fence around a numbered listing takes two.
    const MOST_LAYERS: usize = 4;
    let mut reading = with_line_ends(given);
    for _ in 0..MOST_LAYERS {
        let had_block = enter_block(&mut reading);
        if !strip_prefix(&mut reading) && !had_block {
            break;
        }
    }
    let language = match language {
        Some(chosen) => detect::confirm(&reading.code, chosen)?,
        None => detect::language(&reading.code)?,
    };

    // A quote in the prose above would throw off the search for spaces outside strings.
    let start = stretch::start(&reading.code, language);
    reading.pass_over(Vec::from_iter(line::first_foreign(&reading.code, Span::new(0, start), language)));
    narrow(&mut reading, start, None);
    reading.cut(spaces::find(&reading, language));
    reading.cut(line::gaps(&reading.code));
    let end = stretch::end(&reading.code, language);
    let below = Span::new(end, reading.code.len());
    reading.pass_over(Vec::from_iter(line::first_foreign(&reading.code, below, language)));
    narrow(&mut reading, 0, Some(end));
    Ok((reading, language))
}

/// Reads a text that has only carriage returns as lines.
fn with_line_ends<'a>(given: &'a Given) -> Reading<'a> {
    let mut reading = Reading::new(given);
    if !reading.code.contains(&b'\n') {
        let returns = memchr::memchr_iter(b'\r', &reading.code);
        reading.cut(returns.map(|at| (Span::new(at, at + 1), Litter::LoneReturn)).collect());
    }
    reading
}

fn enter_block(reading: &mut Reading) -> bool {
    let Some(found) = block::find(&reading.code) else { return false };
    reading.pass_over(found.others);
    reading.escape = found.escape.map(|at| reading.after_litter(at)).or(reading.escape);
    let has_narrowed = reading.narrow(found.code, found.surroundings);
    reading.cut(shifted(found.cuts, found.code));
    has_narrowed
}

fn strip_prefix(reading: &mut Reading) -> bool {
    let Some((run, others)) = prefix::find(&reading.code) else { return false };
    reading.pass_over(others);
    narrow(reading, run.lines.start(), Some(run.lines.end()));
    reading.prefix.get_or_insert(run.name);
    reading.cut(shifted(run.cuts, run.lines))
}

/// Gives cuts their offsets in the stretch that holds them.
fn shifted(cuts: impl IntoIterator<Item = (Span, Litter)>, stretch: Span) -> Vec<(Span, Litter)> {
    let shift = |span: Span| Span::new(span.start() - stretch.start(), span.end() - stretch.start());
    cuts.into_iter().map(|(span, litter)| (shift(span), litter)).collect()
}

fn narrow(reading: &mut Reading, start: usize, end: Option<usize>) {
    let (code, end) = (&reading.code, end.unwrap_or(reading.code.len()));
    let has_log = line::all(&code[..start]).chain(line::all(&code[end..])).any(detect::is_log_line);
    reading.narrow(Span::new(start, end), if has_log { "an error log" } else { "other text" });
}
