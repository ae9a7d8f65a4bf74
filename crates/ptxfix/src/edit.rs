//! The edit list, from which the text and the diff both derive.

use std::sync::Arc;

use crate::sort;
use crate::span::Span;

/// Replacement text. All uses of one renamed symbol share it.
pub(crate) type Text = Arc<[u8]>;

pub(crate) fn text(bytes: impl AsRef<[u8]>) -> Text {
    Arc::from(bytes.as_ref())
}

#[derive(Clone, Debug)]
pub(crate) struct Edit {
    pub span: Span,
    pub text: Text,
}

/// Sorts the edits. One that falls inside a larger edit is dropped: the text that it meant to
/// change is gone. Insertions at one offset keep their order.
pub(crate) fn settle(edits: &mut Vec<Edit>, source: &[u8]) {
    edits.retain(|edit| edit.span.of(source) != &*edit.text);
    // At one start, insertions come first, and then the longest edit.
    sort::by_wide(edits, |edit| {
        (edit.span.start() as u64) << 32 | u64::from((edit.span.len() as u32).wrapping_neg())
    });
    let mut reached = 0;
    edits.retain(|edit| {
        let free = edit.span.start() >= reached;
        if free {
            reached = edit.span.end();
        }
        free
    });
}

/// The edited text of `within`, piece by piece. `edits` are settled and lie inside it.
pub(crate) fn pieces<'a>(
    source: &'a [u8],
    within: Span,
    edits: &'a [Edit],
) -> impl Iterator<Item = &'a [u8]> {
    let mut copied = within.start();
    let rest = edits.last().map_or(copied, |edit| edit.span.end());
    let edited = edits.iter().flat_map(move |edit| {
        let kept = &source[copied..edit.span.start()];
        copied = edit.span.end();
        [kept, &edit.text]
    });
    edited.chain([&source[rest..within.end()]])
}

pub(crate) fn apply(source: &[u8], within: Span, edits: &[Edit]) -> Vec<u8> {
    let mut edited = Vec::with_capacity(pieces(source, within, edits).map(<[u8]>::len).sum());
    pieces(source, within, edits).for_each(|piece| edited.extend_from_slice(piece));
    edited
}
