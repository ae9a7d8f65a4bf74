//! Reads a long module on several cores.
//!
//! One reader goes through the text from the top, and others start below it, after the end of a function.
//! Where the first reaches such a part, it takes over the part's tables. If they could differ from
//! what it would find itself, it drops them and reads on. So the result never depends on the cores.

use ptxfix_syntax::Span;

use crate::cores;

pub(super) trait Reader: Send {
    /// Reads until a statement ends at or past an offset. Tells whether one ends right there, with no function open.
    ///
    /// A browser optimizes a wasm function only for its next call, so the loop should hold one call and no more.
    fn read_to(&mut self, end: usize) -> bool;

    /// Whether it has met something that could change how the text below reads, such as a syntax error.
    fn is_tainted(&self) -> bool;

    /// Takes over what another has read from here to `end`, and goes on from there. Or does nothing.
    fn join(&mut self, later: Self, end: usize);
}

/// Reads a text in so many parts. `start` gives a reader at the beginning of a stretch.
pub(super) fn read<R: Reader>(text: &[u8], count: usize, start: impl Fn(Span) -> R + Sync) -> R {
    let next_bound = |&last: &usize| {
        let from = last + text.len() / count;
        memchr::memmem::find(&text[from.min(text.len())..], b"\n}\n").map(|at| from + at + 2)
    };
    let mut bounds = Vec::from_iter(std::iter::successors(next_bound(&0), next_bound));
    bounds.push(text.len());
    bounds.dedup();
    let parts = Vec::from_iter(bounds.windows(2).map(|pair| Span::new(pair[0], pair[1])));

    let read_part = |part: Span| {
        let mut reader = start(part);
        let is_whole = reader.read_to(part.end()) || part.end() == text.len();
        (is_whole && !reader.is_tainted()).then_some(reader)
    };
    let mut first = start(Span::new(0, text.len()));
    cores::spread(&parts, read_part, |readers| {
        for part in &parts {
            let is_at_part = first.read_to(part.start());
            if first.is_tainted() {
                break;
            }
            if let Some(later) = readers.next().flatten().filter(|_| is_at_part) {
                first.join(later, part.end());
            }
        }
    });
    first.read_to(usize::MAX);
    first
}
