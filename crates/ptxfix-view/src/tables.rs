//! The two tables, filtered and a page at a time.

use ptxfix::{Rename, Report, Substitution};
use ptxfix_syntax::mangling::demangled;

use crate::protocol::{Page, RenameRow, SubstitutionRow, Window};

pub fn renames(report: &Report, filter: &str, window: Window) -> Page<RenameRow> {
    let words = |row: &Rename| {
        let exported = if row.exported { "exported" } else { "" };
        format!(
            "{} {} {} {exported} {} {}",
            row.from,
            row.to,
            row.kind,
            row.reason,
            demangled(&row.from).unwrap_or_default()
        )
    };
    page(&report.renames, filter, window, words, |row| RenameRow {
        from: shortened(&row.from),
        to: shortened(&row.to),
        demangled: demangled(&row.from).as_deref().map(shortened),
        kind: row.kind.to_string(),
        is_exported: row.exported,
        uses: row.uses,
        reason: row.reason.clone(),
        line: row.line,
    })
}

pub fn substitutions(report: &Report, filter: &str, window: Window) -> Page<SubstitutionRow> {
    let words = |row: &Substitution| format!("{} {} {}", row.from, row.to, row.signature);
    page(&report.substitutions, filter, window, words, |row| SubstitutionRow {
        from: shortened(&row.from),
        to: row.to.clone(),
        is_wrapped: row.wrapper.is_some(),
        signature: row.signature.clone(),
        calls: row.calls,
        note: row.note.clone(),
        line: row.line,
    })
}

fn page<T, Row>(
    all: &[T],
    filter: &str,
    window: Window,
    words: impl Fn(&T) -> String,
    row: impl Fn(&T) -> Row,
) -> Page<Row> {
    let filter = filter.trim().to_ascii_lowercase();
    let kept: Vec<&T> = all
        .iter()
        .filter(|item| filter.is_empty() || words(item).to_ascii_lowercase().contains(&filter))
        .collect();
    let first = window.first.min(kept.len().saturating_sub(1) / window.count.max(1) * window.count);
    Page {
        total: kept.len(),
        first,
        rows: kept[first..].iter().take(window.count).map(|item| row(item)).collect(),
    }
}

pub fn shortened(name: &str) -> String {
    name.char_indices().nth(1000).map_or_else(|| name.to_owned(), |(cut, _)| format!("{}…", &name[..cut]))
}
