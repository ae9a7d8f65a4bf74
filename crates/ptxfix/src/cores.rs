//! Spreads the parts of a long text over the cores.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::thread;

use rayon_core::ThreadPoolBuilder;

/// For less text than this, a part costs more than it saves.
const SHORTEST_PART: usize = 1 << 17;
/// Parts of one length take different times. With several for each core, no core waits long for the last.
const PARTS_PER_CORE: usize = 32;

/// How many threads can run at once. Being constant in a browser, it keeps the pool out of the wasm.
fn available() -> usize {
    if cfg!(target_family = "wasm") { 1 } else { thread::available_parallelism().map_or(1, usize::from) }
}

/// How many parts a text of so many bytes is worth.
pub(crate) fn parts_for(length: usize) -> usize {
    let most = length / SHORTEST_PART;
    if most > 1 && available() > 1 { most.min(available() * PARTS_PER_CORE) } else { 1 }
}

/// Frees the tables of a long text on another core, since that takes as long as some rules do.
pub(crate) fn free(tables: impl Send + 'static, text: &[u8]) {
    if parts_for(text.len()) > 1 {
        // Where the system refuses the thread, the tables are dropped here.
        _ = thread::Builder::new().spawn(move || drop(tables));
    }
}

/// Calls `work` on batches of some items that have about one length in bytes, and gives the results in order.
pub(crate) fn in_batches<I: Sync, T: Send>(
    items: &[I],
    length: fn(&I) -> usize,
    work: impl Fn(&[I]) -> T + Sync,
) -> Vec<T> {
    let total: usize = items.iter().map(length).sum();
    let (share, mut filled) = (total / parts_for(total) + 1, 0);
    let is_full = |item: &I| {
        filled = filled % share + length(item);
        filled >= share
    };
    spread(&Vec::from_iter(items.split_inclusive(is_full)), work, |results| results.collect())
}

/// Works on the parts in other threads, while `take` gets the results in this one, in the order of the parts.
/// Once `take` returns, no further part is begun.
pub(crate) fn spread<P: Copy + Send, T: Send, R>(
    parts: &[P],
    work: impl Fn(P) -> T + Sync,
    take: impl FnOnce(&mut dyn Iterator<Item = T>) -> R,
) -> R {
    // Rayon's global pool would outlive the call, and panics where the system refuses a thread.
    let pool = || ThreadPoolBuilder::new().num_threads(available().min(parts.len())).build();
    let Some(Ok(pool)) = (parts.len() > 1 && available() > 1).then(pool) else {
        return take(&mut parts.iter().copied().map(work));
    };
    let (work, is_over) = (&work, &AtomicBool::new(false));
    pool.in_place_scope_fifo(|scope| {
        let start = |&part: &P| {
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
