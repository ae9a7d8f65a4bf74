//! Reads a long module on several cores.
//!
//! One reader goes through the text from the top, and others start below it, after the end of a function.
//! Where the first reaches such a part, it takes over the part's tables. If they could differ from
//! what it would find itself, it drops them and reads on. So the result never depends on the cores.

use std::thread;

use ptxfix_syntax::Span;

/// For less text than this, a thread costs more than it saves.
const SHORTEST_PART: usize = 1 << 20;

pub(super) trait Reader<'a>: Send {
    /// Starts at the beginning of a stretch, with nothing known.
    fn new(text: &'a [u8], stretch: Span) -> Self;

    /// Reads until a statement ends at or past an offset. Tells whether one ends right there, with no
    /// syntax error so far and no function open.
    fn read_to(&mut self, end: usize) -> bool;

    /// Takes over what another has read from here to `end`, and goes on from there. Or does nothing.
    fn join(&mut self, later: Self, end: usize);
}

pub(super) fn read<'a, R: Reader<'a>>(text: &'a [u8]) -> R {
    read_in(text, count_for(text))
}

/// How many parts a text is worth.
pub(crate) fn count_for(text: &[u8]) -> usize {
    // A browser has no threads, and says so here.
    let cores = || thread::available_parallelism().map_or(1, usize::from);
    let most = text.len() / SHORTEST_PART;
    if most > 1 { most.min(cores()) } else { 1 }
}

/// Works on the first part here, and on each other in a thread of its own.
pub(crate) fn map<T: Send>(parts: &[Span], work: impl Fn(Span) -> T + Sync) -> Vec<T> {
    thread::scope(|scope| {
        let work = &work;
        let start = |&part: &Span| thread::Builder::new().spawn_scoped(scope, move || work(part)).ok();
        let threads = Vec::from_iter(parts.iter().skip(1).map(start));
        let finish = |(&part, thread): (_, Option<thread::ScopedJoinHandle<'_, T>>)| {
            thread.and_then(|thread| thread.join().ok()).unwrap_or_else(|| work(part))
        };
        parts.iter().zip([None].into_iter().chain(threads)).map(finish).collect()
    })
}

pub(super) fn read_in<'a, R: Reader<'a>>(text: &'a [u8], count: usize) -> R {
    let function_end = |from: usize| memchr::memmem::find(&text[from..], b"\n}\n").map(|at| from + at + 2);
    let mut bounds: Vec<usize> =
        (1..count).filter_map(|index| function_end(text.len() / count * index)).collect();
    bounds.push(text.len());
    bounds.dedup();

    let mut first = R::new(text, Span::new(0, text.len()));
    thread::scope(|scope| {
        let start = |part: Span| {
            let read = move || {
                let mut reader = R::new(text, part);
                (reader.read_to(part.end()) || part.end() == text.len()).then_some(reader)
            };
            Some((part, thread::Builder::new().spawn_scoped(scope, read).ok()?))
        };
        let parts: Vec<_> = bounds.windows(2).filter_map(|pair| start(Span::new(pair[0], pair[1]))).collect();
        for (part, thread) in parts {
            if first.read_to(part.start())
                && let Ok(Some(later)) = thread.join()
            {
                first.join(later, part.end());
            }
        }
    });
    first.read_to(usize::MAX);
    first
}
