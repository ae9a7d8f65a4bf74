//! Carries the edits of the code over to the given text.

use ptxfix_syntax::Span;

use crate::fix::Splice;
use crate::input::{Litter, Reading};

/// Joins the splices of the code with the cleanings of the given text.
pub(super) fn in_given(reading: &Reading, edits: Vec<Splice>, cleanings: Vec<Splice>) -> Vec<Splice> {
    let is_kept = |litter: Litter| {
        let first = reading.cuts_of(&[litter]).next().map(|cut| cut.span);
        first.is_some_and(|span| !cleanings.iter().any(|cleaning| cleaning.span == span))
    };
    let (has_prefix, has_returns) = (is_kept(Litter::Prefix), is_kept(Litter::LoneReturn));
    let carry = |splice: Splice| {
        let prefix = if has_prefix { reading.prefix_at(splice.span.start()) } else { &[] };
        carried(reading, splice, prefix, has_returns)
    };
    let mut all: Vec<Splice> = edits.into_iter().map(carry).collect();
    // Edits that touch in the code may reach for the same litter.
    let mut reached = 0;
    for splice in &mut all {
        splice.span = Span::new(splice.span.start().max(reached), splice.span.end().max(reached));
        reached = splice.span.end();
    }
    // A cleaning inside an edit goes with the text that the edit replaces.
    let is_free = |cleaning: &Splice| {
        let next = all.get(all.partition_point(|edit| edit.span.end() <= cleaning.span.start()));
        next.is_none_or(|edit| edit.span.start() >= cleaning.span.end())
    };
    let cleanings: Vec<Splice> = cleanings.into_iter().filter(is_free).collect();
    all.extend(cleanings);
    all.sort_by_cached_key(|splice| splice.span);
    all
}

/// Gives added lines the prefix and the line end that the others keep.
fn carried(reading: &Reading, Splice { span, text }: Splice, prefix: &[u8], has_returns: bool) -> Splice {
    let starts_line = |offset: usize| matches!(reading.code[..offset].last(), None | Some(b'\n'));
    let is_whole_lines =
        starts_line(span.start()) && starts_line(span.end()) && matches!(text.last(), None | Some(b'\n'));
    let span = match () {
        () if is_whole_lines => {
            Span::new(reading.before_litter(span.start()), reading.before_litter(span.end()))
        }
        () if starts_line(span.end()) => {
            Span::new(reading.after_litter(span.start()), reading.after_litter(span.end()))
        }
        () => reading.locate(span),
    };
    if prefix.is_empty() && !has_returns {
        return Splice { span, text };
    }
    let mut spelled = Vec::new();
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        spelled.extend(if is_whole_lines { prefix } else { &[] });
        spelled.extend(line.iter().map(|&byte| if has_returns && byte == b'\n' { b'\r' } else { byte }));
        spelled.extend(if !is_whole_lines && line.ends_with(b"\n") { prefix } else { &[] });
    }
    Splice { span, text: spelled.into() }
}
