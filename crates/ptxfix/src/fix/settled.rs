//! Edits that have been made, so that the text could be read again.

use ptxfix_syntax::Span;

use super::render::{Splice, pieces};

/// Leads from the first text to the current one, and back.
#[derive(Default)]
pub(super) struct Settled {
    /// Of the first text.
    pub splices: Vec<Splice>,
    /// Where each one's text stands in the current text.
    places: Vec<Span>,
}

impl Settled {
    fn new(splices: Vec<Splice>) -> Self {
        let (mut old, mut new) = (0, 0);
        let place = |splice: &Splice| {
            let start = new + splice.span.start() - old;
            (old, new) = (splice.span.end(), start + splice.text.len());
            Span::new(start, new)
        };
        Self { places: splices.iter().map(place).collect(), splices }
    }

    /// An offset that lies behind so many splices and inside none, in the first text.
    fn behind(&self, count: usize, offset: usize) -> usize {
        let before = count.checked_sub(1);
        before.map_or(offset, |last| self.splices[last].span.end() + offset - self.places[last].end())
    }

    /// A span of the current text in the first. What was added stands for what it replaced.
    pub fn back(&self, span: Span) -> Span {
        let before = self.places.partition_point(|place| place.end() <= span.start());
        let start = match self.places.get(before) {
            Some(place) if place.start() <= span.start() => self.splices[before].span.start(),
            _ => self.behind(before, span.start()),
        };
        let begun = self.places.partition_point(|place| place.start() < span.end());
        let end =
            self.behind(begun, span.end().max(self.places[..begun].last().map_or(0, |place| place.end())));
        Span::new(start, end.max(start))
    }

    /// An offset of the first text in the current one.
    pub fn forward(&self, offset: usize) -> usize {
        let before = self.splices.partition_point(|splice| splice.span.start() < offset).checked_sub(1);
        before.map_or(offset, |last| {
            self.places[last].end() + offset.saturating_sub(self.splices[last].span.end())
        })
    }

    /// These edits and then some of the current text, as one list. Those that touch become one.
    pub fn then(&self, current: &[u8], later: Vec<Splice>) -> Self {
        let (mut joined, mut own, mut other) = (Vec::new(), 0, 0);
        loop {
            let next = [self.places.get(own), later.get(other).map(|splice| &splice.span)];
            let Some(start) = next.into_iter().flatten().map(|span| span.start()).min() else { break };
            let (old_start, first_other, mut end) = (self.behind(own, start), other, start);
            loop {
                if let Some(place) = self.places.get(own).filter(|place| place.start() <= end) {
                    (own, end) = (own + 1, end.max(place.end()));
                } else if let Some(splice) = later.get(other).filter(|splice| splice.span.start() <= end) {
                    (other, end) = (other + 1, end.max(splice.span.end()));
                } else {
                    break;
                }
            }
            let text = pieces(current, Span::new(start, end), &later[first_other..other]).flatten().copied();
            joined.push(Splice { span: Span::new(old_start, self.behind(own, end)), text: text.collect() });
        }
        Self::new(joined)
    }
}

#[cfg(test)]
mod tests {
    use super::super::render::apply;
    use super::*;

    /// Every list of up to two splices of a text.
    fn all_edits(length: usize) -> Vec<Vec<Splice>> {
        let spans = (0..=length).flat_map(|start| (start..=length).map(move |end| Span::new(start, end)));
        let singles = Vec::from_iter(
            spans.flat_map(|span| ["", "XY"].map(|text| Splice { span, text: text.as_bytes().into() })),
        );
        let pairs = singles.iter().flat_map(|one| {
            let later = singles.iter().filter(|other| one.span.end() <= other.span.start());
            later.map(|other| vec![one.clone(), other.clone()])
        });
        pairs.chain(singles.iter().map(|one| vec![one.clone()])).collect()
    }

    #[test]
    fn two_rounds_of_edits_give_the_same_text_as_one() {
        let first = b"abc";
        for earlier in all_edits(first.len()) {
            let (current, settled) = (apply(first, &earlier), Settled::new(earlier));
            for later in all_edits(current.len()) {
                let last = apply(&current, &later);
                assert_eq!(apply(first, &settled.then(&current, later).splices), last);
            }
        }
    }

    #[test]
    fn a_span_goes_back_to_what_it_came_from() {
        let splice =
            |start, end, text: &str| Splice { span: Span::new(start, end), text: text.as_bytes().into() };
        // "one two three four" becomes "two 333 four".
        let settled = Settled::new(vec![splice(0, 4, ""), splice(8, 13, "333")]);
        let back = |start, end| settled.back(Span::new(start, end)).range();
        assert_eq!([back(0, 3), back(5, 6), back(0, 7), back(8, 12)], [4..7, 8..13, 4..13, 14..18]);
        assert_eq!([0, 5, 14].map(|offset| settled.forward(offset)), [0, 1, 8]);
    }
}
