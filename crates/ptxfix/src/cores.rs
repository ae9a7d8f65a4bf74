//! Spreads the parts of a long text over the cores.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::thread;

use ptxfix_syntax::Span;
use rayon_core::ThreadPoolBuilder;

/// For less text than this, a part costs more than it saves.
const SHORTEST_PART: usize = 1 << 20;
/// Parts of one length take different times. With several for each core, no core waits long for the last.
const PARTS_PER_CORE: usize = 8;

/// How many threads can run at once. Being constant in a browser, it keeps the pool out of the wasm.
fn available() -> usize {
    if cfg!(target_family = "wasm") { 1 } else { thread::available_parallelism().map_or(1, usize::from) }
}

/// How many parts a text is worth.
pub(crate) fn parts_for(text: &[u8]) -> usize {
    let most = text.len() / SHORTEST_PART;
    if most > 1 && available() > 1 { most.min(available() * PARTS_PER_CORE) } else { 1 }
}

/// Works on the parts in other threads, while `take` gets the results in this one, in the order of the parts.
/// Once `take` returns, no further part is begun.
pub(crate) fn spread<T: Send, R>(
    parts: &[Span],
    work: impl Fn(Span) -> T + Sync,
    take: impl FnOnce(&mut dyn Iterator<Item = T>) -> R,
) -> R {
    let is_split = parts.iter().any(|part| part.start() > 0);
    // Rayon's global pool would outlive the call, and panics where the system refuses a thread.
    let pool = || ThreadPoolBuilder::new().num_threads(available().min(parts.len())).build();
    let Some(Ok(pool)) = (is_split && available() > 1).then(pool) else {
        return take(&mut parts.iter().copied().map(work));
    };
    let (work, is_over) = (&work, &AtomicBool::new(false));
    pool.in_place_scope_fifo(|scope| {
        let start = |&part: &Span| {
            let (sender, result) = mpsc::sync_channel(1);
            scope.spawn_fifo(move |_| {
                if !is_over.load(Ordering::Relaxed) {
                    _ = sender.send(work(part));
                }
            });
            result
        };
        let results = Vec::from_iter(parts.iter().map(start));
        let taken = take(&mut results.into_iter().map_while(|result| result.recv().ok()));
        is_over.store(true, Ordering::Relaxed);
        taken
    })
}
