//! Flattens nested edits to splices, which do not overlap and hold plain text.

use std::sync::Arc;

use ptxfix_syntax::Span;

use super::edit::{Piece, encloses};
use super::edit_set::{Accepted, EditSet};

#[derive(Clone, Debug)]
pub(crate) struct Splice {
    pub span: Span,
    pub text: Arc<[u8]>,
}

impl EditSet {
    /// The splices in order. What an edit copies to where it already stands is in none of them.
    pub fn render(self, source: &[u8]) -> Vec<Splice> {
        let edits = self.into_sorted();
        let (mut splices, mut reached) = (Vec::new(), 0);
        for accepted in &edits {
            if accepted.edit.span.start() >= reached {
                let mut pieces = Vec::new();
                expand(&edits, accepted, &mut Vec::new(), &mut pieces);
                flatten(source, accepted.edit.span, pieces, &mut splices);
                reached = accepted.edit.span.end();
            }
        }
        splices.retain(|splice| splice.span.of(source) != &*splice.text);
        splices
    }
}

/// Gives an edit's text with the edits inside its copies made. A fix is not made again inside its own
/// copies, which is what lets it move text. `active` holds those that are being made.
fn expand(all: &[Accepted], outer: &Accepted, active: &mut Vec<usize>, pieces: &mut Vec<Piece>) {
    active.push(outer.fix);
    for piece in outer.edit.text.iter() {
        let Piece::Source(copied) = *piece else {
            pieces.push(piece.clone());
            continue;
        };
        let mut reached = copied.start();
        let from = &all[all.partition_point(|inner| inner.edit.span.start() < copied.start())..];
        for inner in from.iter().take_while(|inner| inner.edit.span.start() < copied.end()) {
            let span = inner.edit.span;
            if span.start() >= reached && encloses(copied, span) && !active.contains(&inner.fix) {
                pieces.push(Piece::Source(Span::new(reached, span.start())));
                expand(all, inner, active, pieces);
                reached = span.end();
            }
        }
        pieces.push(Piece::Source(Span::new(reached, copied.end())));
    }
    active.pop();
}

fn flatten(source: &[u8], span: Span, pieces: Vec<Piece>, splices: &mut Vec<Splice>) {
    if let [Piece::Literal(text)] = &pieces[..] {
        return splices.push(Splice { span, text: text.clone() });
    }
    let (mut rest, mut text) = (span, Vec::new());
    for piece in pieces {
        match piece {
            Piece::Source(kept) if rest.contains(kept) && !kept.is_empty() => {
                let span = Span::new(rest.start(), kept.start());
                splices.push(Splice { span, text: std::mem::take(&mut text).into() });
                rest = Span::new(kept.end(), rest.end());
            }
            Piece::Source(copied) => text.extend_from_slice(copied.of(source)),
            Piece::Literal(literal) => text.extend_from_slice(&literal),
        }
    }
    splices.push(Splice { span: rest, text: text.into() });
}

/// The edited text of `within`, piece by piece. The splices lie inside it.
pub(crate) fn pieces<'a>(
    source: &'a [u8],
    within: Span,
    splices: &'a [Splice],
) -> impl Iterator<Item = &'a [u8]> {
    let mut copied = within.start();
    let rest = splices.last().map_or(copied, |splice| splice.span.end());
    let edited = splices.iter().flat_map(move |splice| {
        let kept = &source[copied..splice.span.start()];
        copied = splice.span.end();
        [kept, &splice.text]
    });
    edited.chain([&source[rest..within.end()]])
}

pub(crate) fn apply(source: &[u8], splices: &[Splice]) -> Vec<u8> {
    pieces(source, Span::new(0, source.len()), splices).collect::<Vec<_>>().concat()
}
