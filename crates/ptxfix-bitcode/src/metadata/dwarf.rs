//! The words for the constants of debug info, from the table `dwarf.txt`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::container::Release;
use crate::spelling::words_of_mask;

/// The numbers and the words of each table.
static TABLES: LazyLock<FxHashMap<&str, Vec<(u64, String)>>> = LazyLock::new(|| {
    let mut tables = FxHashMap::<_, Vec<_>>::default();
    for line in include_str!("dwarf.txt").lines().filter(|line| !line.starts_with('#')) {
        let mut words = line.split(' ');
        let (Some(table), Some(prefix)) = (words.next(), words.next()) else { continue };
        let entry = |word: &str| {
            let (number, word) = word.split_once('=')?;
            Some((u64::from_str_radix(number, 16).ok()?, format!("{}{word}", prefix.trim_matches('-'))))
        };
        tables.entry(table).or_default().extend(words.filter_map(entry));
    }
    tables
});

fn entries(table: &str) -> impl Iterator<Item = (u64, &'static str)> {
    TABLES.get(table).into_iter().flatten().map(|(number, word)| (*number, word.as_str()))
}

/// LLVM reads a number wherever it reads one of DWARF's words.
pub(super) fn word_or_number(table: &str, number: u64) -> String {
    entries(table)
        .find(|&(own, _)| own == number)
        .map_or_else(|| number.to_string(), |(_, word)| word.to_owned())
}

/// The flags of a mask, such as `DIFlagPublic | DIFlagPrototyped`.
pub(super) fn flags(table: &str, mask: u64, release: Release) -> String {
    // Up to LLVM 8 these bits have other names. As numbers, each release reads them.
    const RENAMED: u64 = 1 << 24 | 1 << 26;
    let known = entries(table).filter(|(bits, _)| bits & RENAMED == 0 || !release.is_before(9));
    let (words, rest) = words_of_mask(mask, known);
    let rest = (rest != 0 || words.is_empty()).then(|| rest.to_string());
    Vec::from_iter(words.into_iter().chain(rest.as_deref())).join(" | ")
}
