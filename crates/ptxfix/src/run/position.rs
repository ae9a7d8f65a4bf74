//! Byte offsets to lines and UTF-16 columns.

use crate::input::{Litter, Reading};
use crate::report::Report;

/// Sorts the report's tables, and gives each row its place.
pub(super) fn fill_in(report: &mut Report, reading: &Reading) {
    report.renames.sort_by_cached_key(|row| row.span.start());
    report.substitutions.sort_by_cached_key(|row| row.span.start());
    report.diagnostics.sort_by_cached_key(|row| row.span.start());

    let mut declared = vec![0; report.diagnostics.len()];
    let mut wanted = Vec::new();
    wanted.extend(report.renames.iter_mut().map(|row| (row.span.start(), &mut row.line, None)));
    wanted.extend(report.substitutions.iter_mut().map(|row| (row.span.start(), &mut row.line, None)));
    wanted.extend(report.external_calls.iter_mut().map(|row| (row.span.start(), &mut row.line, None)));
    for (row, line) in report.diagnostics.iter_mut().zip(&mut declared) {
        wanted.extend(row.declaration.map(|name| (name.start(), line, None)));
        wanted.push((row.span.start(), &mut row.line, Some(&mut row.column)));
        wanted.push((row.span.end(), &mut row.end_line, Some(&mut row.end_column)));
    }
    let line_end = if reading.cuts_of(&[Litter::LoneReturn]).next().is_some() { b'\r' } else { b'\n' };
    locate(reading.given, line_end, wanted);
    for (row, line) in report.diagnostics.iter_mut().zip(declared).filter(|&(_, line)| line > 0) {
        row.message += &format!("; it is declared on line {line}");
    }
}

/// Resolves the offsets in one pass over the text, however long its lines are.
fn locate(text: &[u8], line_end: u8, mut wanted: Vec<(usize, &mut usize, Option<&mut usize>)>) {
    wanted.sort_by_cached_key(|(offset, ..)| *offset);
    let (mut reached, mut line, mut column) = (0, 1, 1);
    for (offset, line_slot, column_slot) in wanted {
        let mut passed = &text[reached..offset];
        if let Some(last) = memchr::memrchr(line_end, passed) {
            line += memchr::memchr_iter(line_end, passed).count();
            (passed, column) = (&passed[last + 1..], 1);
        }
        column += String::from_utf8_lossy(passed).encode_utf16().count();
        reached = offset;
        *line_slot = line;
        if let Some(slot) = column_slot {
            *slot = column;
        }
    }
}
