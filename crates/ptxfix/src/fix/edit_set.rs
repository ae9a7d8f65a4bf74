//! Decides which fixes go together.
//!
//! Two edits compose where they are the same, or where one lies inside text that the other removes or
//! copies. Any other overlap turns the later fix away whole.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use ptxfix_syntax::Span;

use super::edit::{Edit, Fix, encloses};

/// Sorts an edit before those that lie inside it, and insertions at one offset in the order that they came.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    start: u32,
    is_replacement: bool,
    end: Reverse<u32>,
    layer: Layer,
    arrival: i32,
}

/// Of the edits of one span, from the outermost to the innermost.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Layer {
    #[default]
    Removal,
    /// It copies the span, and adds something.
    Wrapper,
    Replacement,
}

pub(super) struct Accepted {
    pub edit: Edit,
    /// The number of its fix.
    pub fix: usize,
}

#[derive(Default)]
pub(crate) struct EditSet {
    edits: BTreeMap<Key, Accepted>,
    /// The end of each outermost replacement, by its start.
    outermost: BTreeMap<usize, usize>,
    fixes: usize,
}

impl EditSet {
    pub fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }

    /// Takes all of a fix's edits, or none.
    pub fn accept(&mut self, fix: Fix) -> bool {
        if !fix.edits.iter().all(|edit| self.near(edit.span).all(|other| composes(edit, other))) {
            return false;
        }
        self.fixes += 1;
        for edit in fix.edits {
            if !self.near(edit.span).any(|other| other.span == edit.span && other.text == edit.text) {
                self.insert(edit);
            }
        }
        true
    }

    /// The edits that may overlap a span.
    fn near(&self, span: Span) -> impl Iterator<Item = &Edit> {
        let outer = self.outermost.range(..=span.start()).next_back().filter(|&(_, &end)| end > span.start());
        let first = |start: usize| Key { start: start as u32, end: Reverse(u32::MAX), ..Key::default() };
        let (from, to) = (outer.map_or(span.start(), |(&start, _)| start), span.end().max(span.start() + 1));
        self.edits.range(first(from)..first(to)).map(|(_, accepted)| &accepted.edit)
    }

    fn insert(&mut self, edit: Edit) {
        let (span, count) = (edit.span, self.edits.len() as i32);
        let (layer, arrival) = match () {
            () if span.is_empty() => (Layer::Replacement, count),
            () if edit.is_removal() => (Layer::Removal, count),
            // A later wrapper goes around an earlier one.
            () if edit.lets_through(span) => (Layer::Wrapper, -count),
            () => (Layer::Replacement, count),
        };
        let (start, end) = (span.start() as u32, Reverse(span.end() as u32));
        let key = Key { start, is_replacement: !span.is_empty(), end, layer, arrival };
        self.edits.insert(key, Accepted { edit, fix: self.fixes });

        let is_inside =
            self.outermost.range(..=span.start()).next_back().is_some_and(|(_, &end)| end >= span.end());
        if !is_inside && !span.is_empty() {
            self.outermost.extract_if(span.range(), |_, _| true).for_each(drop);
            self.outermost.insert(span.start(), span.end());
        }
    }

    /// In the order of the text, each before those inside it.
    pub(super) fn into_sorted(self) -> Vec<Accepted> {
        self.edits.into_values().collect()
    }
}

fn composes(one: &Edit, other: &Edit) -> bool {
    let goes_through =
        |outer: &Edit, inner: &Edit| encloses(outer.span, inner.span) && outer.lets_through(inner.span);
    one.span.end() <= other.span.start()
        || other.span.end() <= one.span.start()
        || one.span == other.span && one.text == other.text
        || goes_through(one, other)
        || goes_through(other, one)
}

#[cfg(test)]
mod tests {
    use super::super::edit::Piece;
    use super::*;

    const TEXT: &[u8] = b"one two three";
    fn word(word: &str) -> Span {
        let start = memchr::memmem::find(TEXT, word.as_bytes()).unwrap();
        Span::new(start, start + word.len())
    }

    /// Gives the text, and which fixes were taken.
    fn apply<const N: usize>(fixes: [Fix; N]) -> (String, [bool; N]) {
        let mut set = EditSet::default();
        let taken = fixes.map(|fix| set.accept(fix));
        let mut text = TEXT.to_vec();
        for splice in set.render(TEXT).iter().rev() {
            text.splice(splice.span.range(), splice.text.iter().copied());
        }
        (String::from_utf8(text).unwrap(), taken)
    }

    #[test]
    fn an_edit_follows_the_text_that_another_copies_or_moves() {
        let rename = || Fix::replacing(word("two"), "2");
        let swap =
            || Fix::rewriting(word("one two"), [Piece::Source(word("two")), Piece::Source(word("one"))]);
        assert_eq!(apply([rename(), swap()]), ("2one three".to_owned(), [true; 2]));
        assert_eq!(apply([swap(), rename()]), ("2one three".to_owned(), [true; 2]));

        let mut moved = Fix::deleting([word(" two")]);
        moved.rewrite(Span::at(TEXT.len()), [Piece::Source(word(" two"))]);
        assert_eq!(apply([moved, rename()]), ("one three 2".to_owned(), [true; 2]));
    }

    #[test]
    fn an_overlap_turns_a_whole_fix_away() {
        let mut both = Fix::replacing(word("one"), "1");
        both.replace(word("three"), "3");
        let first = || Fix::replacing(word("two three"), "rest");
        assert_eq!(apply([first(), both]), ("one rest".to_owned(), [true, false]));
        assert_eq!(apply([first(), Fix::deleting([word("one two")])]).1, [true, false]);
        assert_eq!(apply([first(), Fix::replacing(word("two three"), "other")]).1, [true, false]);
        assert_eq!(apply([first(), first()]), ("one rest".to_owned(), [true; 2]));
    }

    #[test]
    fn a_later_wrapper_goes_around_an_earlier_one() {
        let wrap = |after| Fix::rewriting(word("two"), [Piece::Source(word("two")), Piece::literal(after)]);
        let beside = Fix::replacing(Span::at(word("two").end()), "}");
        assert_eq!(
            apply([beside, wrap(";"), Fix::replacing(word("two"), "2"), wrap("!")]).0,
            "one 2;!} three"
        );
    }
}
