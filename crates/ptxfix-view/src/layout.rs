//! Which lines each row of the diff shows. Rows are computed, never stored, so a huge file costs
//! only as much as its changes.

use std::ops::Range;

use ptxfix::Change;

use crate::protocol::{Mode, Place, View};

/// Unchanged lines that stay in view on each side of a change.
const CONTEXT: usize = 3;
/// A fold takes a row itself, so it is not worth it for fewer lines.
const SHORTEST_FOLD: usize = 4;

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
}

impl Layout {
    pub fn new(view: &View, changes: &[Change], old_lines: usize) -> Self {
        let mut layout = Self { view: view.clone(), segments: Vec::new(), changes: Vec::new(), rows: 0 };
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
                layout.push(Kind::Changed, change.old_lines.clone(), change.new_lines.clone());
                (old, new) = (change.old_lines.end, change.new_lines.end);
            }
        }
        layout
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

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn slot(&self, row: usize) -> Slot {
        let Segment { first_row, kind, old, new } =
            &self.segments[self.segments.partition_point(|segment| segment.first_row <= row) - 1];
        let offset = row - first_row;
        let (old_line, is_changed) = (old.clone().nth(offset), *kind == Kind::Changed);
        match (kind, self.view.mode) {
            (Kind::Fold(index), _) => Slot::Fold { index: *index, lines: old.len() },
            (_, Mode::Output) => Slot::Lines { old: None, new: new.clone().nth(offset), is_changed },
            (Kind::Changed, Mode::Unified) => Slot::Lines {
                old: old_line,
                new: offset.checked_sub(old.len()).map(|rest| new.start + rest),
                is_changed,
            },
            _ => Slot::Lines { old: old_line, new: new.clone().nth(offset), is_changed },
        }
    }

    /// Where a line of the input is.
    pub fn locate(&self, line: usize) -> Option<Place> {
        let segment = self.segments.get(self.segments.partition_point(|segment| segment.old.end <= line))?;
        let offset = line - segment.old.start;
        let offset = if self.view.mode == Mode::Output {
            offset.min(segment.new.len().saturating_sub(1))
        } else {
            offset
        };
        Some(Place {
            row: segment.first_row + offset,
            unfold: if let Kind::Fold(index) = segment.kind { Some(index) } else { None },
        })
    }

    pub fn change(&self, index: usize) -> Option<Place> {
        self.changes.get(index).map(|&row| Place { row, unfold: None })
    }
}
