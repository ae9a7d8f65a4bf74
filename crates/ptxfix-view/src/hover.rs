//! The description of a word, by the lines and UTF-16 columns that the editor counts in.

use ptxfix::Outcome;

use crate::line::Side;
use crate::protocol::Hover;

pub fn at(outcome: &Outcome<'_>, input: &Side, line: usize, column: usize) -> Option<Hover> {
    let whole = input.range(outcome.source(), line.checked_sub(1)?);
    let text = &outcome.source()[whole.clone()];
    let column_of =
        |offset: usize| 1 + String::from_utf8_lossy(&text[..offset.min(text.len())]).encode_utf16().count();
    let offsets: Vec<usize> = (0..text.len()).collect();
    let offset = offsets.partition_point(|&offset| column_of(offset) < column);
    let found = outcome.describe(whole.start + offset)?;
    let [column, end_column] =
        [found.span.start, found.span.end].map(|end| column_of(end.saturating_sub(whole.start)));
    Some(Hover { column, end_column, rows: found.rows })
}
