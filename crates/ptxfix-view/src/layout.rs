//! Which lines each row of the diff shows. Rows are computed, never stored, so a huge file costs
//! only as much as its changes, unless it is wrapped.
//!
//! Heights and positions are counted in lines on the screen. A row that wraps takes several.

use std::ops::Range;

use ptxfix::Change;

use crate::protocol::{Mode, Page, View, Window};

/// Unchanged lines that stay in view on each side of a change.
const CONTEXT: usize = 3;
/// A fold takes a row itself, so it is not worth it for fewer lines.
const SHORTEST_FOLD: usize = 4;

/// The index of the fold that hides the linked code. No change has it.
pub const LINKED_FOLD: usize = u32::MAX as usize;

pub enum Slot {
    Fold { index: usize, lines: usize },
    Lines { old: Option<usize>, new: Option<usize>, is_changed: bool },
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Same,
    Fold(usize),
    Changed,
}

struct Segment {
    first_row: usize,
    kind: Kind,
    old: Range<usize>,
    new: Range<usize>,
}

pub struct Layout {
    pub view: View,
    segments: Vec<Segment>,
    /// The first row of each change.
    changes: Vec<usize>,
    rows: usize,
    /// Where each row starts, and then where the last ends. Empty if no row wraps.
    tops: Vec<usize>,
}

impl Layout {
    /// `linked` are the new lines that come from a library. `width` gives the columns of the wider of an old and a new line.
    pub fn new(
        view: &View,
        changes: &[Change],
        linked: Option<&Range<usize>>,
        old_lines: usize,
        width: impl Fn(Option<usize>, Option<usize>) -> usize,
    ) -> Self {
        let mut layout =
            Self { view: view.clone(), segments: Vec::new(), changes: Vec::new(), rows: 0, tops: Vec::new() };
        let (mut old, mut new) = (0, 0);
        for index in 0..=changes.len() {
            let change = changes.get(index);
            let kept = change.map_or(old_lines, |change| change.old_lines.start) - old;
            let (head, tail) =
                (if index == 0 { 0 } else { CONTEXT }, if change.is_some() { CONTEXT } else { 0 });
            let folds = view.mode != Mode::Output
                && kept >= head + tail + SHORTEST_FOLD
                && !view.unfolded.contains(&index);
            let parts = if folds {
                &[(Kind::Same, head), (Kind::Fold(index), kept - head - tail), (Kind::Same, tail)][..]
            } else {
                &[(Kind::Same, kept)]
            };
            for &(kind, lines) in parts {
                layout.push(kind, old..old + lines, new..new + lines);
                (old, new) = (old + lines, new + lines);
            }
            if let Some(change) = change {
                layout.changes.push(layout.rows);
                layout.push_change(change, linked);
                (old, new) = (change.old_lines.end, change.new_lines.end);
            }
        }
        if let Some(columns) = view.wrap_at {
            layout.tops.push(0);
            for row in 0..layout.rows {
                let height = match layout.slot(row) {
                    Slot::Lines { old, new, .. } => width(old, new).div_ceil(columns.max(1)).max(1),
                    Slot::Fold { .. } => 1,
                };
                layout.tops.push(layout.tops[row] + height);
            }
        }
        layout
    }

    fn push_change(
        &mut self,
        Change { old_lines: old, new_lines: new, .. }: &Change,
        linked: Option<&Range<usize>>,
    ) {
        let is_folded = self.view.mode != Mode::Output && !self.view.unfolded.contains(&LINKED_FOLD);
        match linked.filter(|linked| is_folded && new.start <= linked.start && linked.end <= new.end) {
            Some(linked) => {
                self.push(Kind::Changed, old.clone(), new.start..linked.start);
                self.push(Kind::Fold(LINKED_FOLD), old.end..old.end, linked.clone());
                self.push(Kind::Changed, old.end..old.end, linked.end..new.end);
            }
            None => self.push(Kind::Changed, old.clone(), new.clone()),
        }
    }

    fn push(&mut self, kind: Kind, old: Range<usize>, new: Range<usize>) {
        let rows = match (kind, self.view.mode) {
            (Kind::Fold(_), _) => 1,
            (Kind::Same, _) | (_, Mode::Output) => new.len(),
            (_, Mode::Split) => old.len().max(new.len()),
            (_, Mode::Unified) => old.len() + new.len(),
        };
        self.segments.push(Segment { first_row: self.rows, kind, old, new });
        self.rows += rows;
    }

    fn top(&self, row: usize) -> usize {
        self.tops.get(row).copied().unwrap_or(row)
    }

    /// The rows that reach into a window, each with its height.
    pub fn slots(&self, window: Window) -> Page<(Slot, usize)> {
        let total = self.top(self.rows);
        let start = window.first.min(total.saturating_sub(window.count));
        let first = self.tops.partition_point(|&top| top <= start).checked_sub(1).unwrap_or(start);
        let rows = (first..self.rows).take_while(|&row| self.top(row) < start + window.count);
        let rows = rows.map(|row| (self.slot(row), self.top(row + 1) - self.top(row))).collect();
        Page { total, first: self.top(first), rows }
    }

    fn slot(&self, row: usize) -> Slot {
        let Segment { first_row, kind, old, new } =
            &self.segments[self.segments.partition_point(|segment| segment.first_row <= row) - 1];
        let offset = row - first_row;
        let (old_line, is_changed) = (old.clone().nth(offset), *kind == Kind::Changed);
        match (kind, self.view.mode) {
            (Kind::Fold(index), _) => Slot::Fold { index: *index, lines: new.len() },
            (_, Mode::Output) => Slot::Lines { old: None, new: new.clone().nth(offset), is_changed },
            (Kind::Changed, Mode::Unified) => Slot::Lines {
                old: old_line,
                new: offset.checked_sub(old.len()).map(|rest| new.start + rest),
                is_changed,
            },
            _ => Slot::Lines { old: old_line, new: new.clone().nth(offset), is_changed },
        }
    }

    fn segment_of(&self, line: usize) -> Option<&Segment> {
        self.segments.get(self.segments.partition_point(|segment| segment.old.end <= line))
    }

    /// The fold that hides a line of the input.
    pub fn fold_around(&self, line: usize) -> Option<usize> {
        if let Kind::Fold(index) = self.segment_of(line)?.kind { Some(index) } else { None }
    }

    /// Where a line of the input is, if no fold hides it.
    pub fn locate(&self, line: usize) -> Option<usize> {
        let segment = self.segment_of(line)?;
        let last =
            if self.view.mode == Mode::Output { segment.new.len().saturating_sub(1) } else { usize::MAX };
        Some(self.top(segment.first_row + last.min(line - segment.old.start)))
    }

    /// Where the change with this index starts.
    pub fn change(&self, index: usize) -> Option<usize> {
        self.changes.get(index).map(|&row| self.top(row))
    }
}
