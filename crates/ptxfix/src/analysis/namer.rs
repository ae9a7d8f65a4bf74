//! Hands out names that are not taken.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::toolchain::names::{has_filler, split_index};

/// Names that are taken, `name<N>` ranges included.
#[derive(Clone, Debug, Default)]
pub(crate) struct NameSet {
    names: FxHashSet<Vec<u8>>,
    /// The size of the largest range of each stem.
    ranges: FxHashMap<Vec<u8>, u32>,
    /// The lowest index with which each stem occurs in `names`.
    lowest: FxHashMap<Vec<u8>, u32>,
}

impl NameSet {
    pub fn insert(&mut self, name: &[u8], range: Option<u32>) {
        if let Some(size) = range {
            let largest = self.ranges.entry(name.to_vec()).or_default();
            *largest = size.max(*largest);
            return;
        }
        self.names.insert(name.to_vec());
        if let Some((stem, index)) = split_index(name) {
            let lowest = self.lowest.entry(stem.to_vec()).or_insert(index);
            *lowest = index.min(*lowest);
        }
    }

    pub fn overlaps(&self, name: &[u8], range: Option<u32>) -> bool {
        if let Some(size) = range {
            return self.ranges.contains_key(name)
                || self.lowest.get(name).is_some_and(|&index| index < size);
        }
        let in_range = |(stem, index): (&[u8], u32)| self.ranges.get(stem).is_some_and(|&size| index < size);
        self.names.contains(name) || split_index(name).is_some_and(in_range)
    }
}

/// Hands out names as LLVM's symbol table does: one that is taken gets the next value of a counter
/// that the whole module shares.
#[derive(Clone, Default)]
pub(crate) struct Namer {
    taken: NameSet,
    /// The names that the other modules of the program have.
    pub elsewhere: Arc<NameSet>,
    counter: usize,
}

impl Namer {
    /// Keeps a name of the input from being handed out. Only one with the filler ever could be.
    pub fn reserve(&mut self, name: &[u8], range: Option<u32>) {
        if has_filler(name) {
            self.taken.insert(name, range);
        }
    }

    /// Starts counting anew, so that local symbols get LLVM's numbers whatever exported ones used up.
    pub fn restart(&mut self) {
        self.counter = 0;
    }

    pub fn pick(&mut self, wanted: &str, range: Option<u32>) -> String {
        let finish = |name: String| {
            // The stem of a range must not end in a digit.
            if range.is_some() && name.ends_with(|last: char| last.is_ascii_digit()) {
                name + "_"
            } else {
                name
            }
        };
        let mut name = finish(wanted.to_owned());
        while [&self.taken, &self.elsewhere].iter().any(|names| names.overlaps(name.as_bytes(), range)) {
            self.counter += 1;
            name = finish(format!("{wanted}{}", self.counter));
        }
        self.taken.insert(name.as_bytes(), range);
        name
    }
}
