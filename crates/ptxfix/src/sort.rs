//! Sorting by a number. Every caller shares one copy of the algorithm, which keeps the wasm small.

/// Sorts stably.
pub(crate) fn by<T>(items: &mut [T], key: impl Fn(&T) -> usize) {
    by_wide(items, |item| key(item) as u64);
}

/// The same, for a key made of several numbers.
pub(crate) fn by_wide<T>(items: &mut [T], key: impl Fn(&T) -> u64) {
    if !items.is_sorted_by_key(&key) {
        items.sort_by_cached_key(key);
    }
}
