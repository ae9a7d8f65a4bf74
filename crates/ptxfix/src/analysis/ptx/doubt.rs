//! Which names may occur in the statements that did not parse.

use ptxfix_syntax::ptx::lex::is_name_byte;
use rustc_hash::FxHashSet;

use crate::toolchain::names::split_index;

/// The words of those statements. Where a name ends in them is unknown, so each of its words is looked up.
#[derive(Default)]
pub(crate) struct Doubt<'a> {
    words: FxHashSet<&'a [u8]>,
    /// The `r` of each `r12`, which may be a member of a range.
    stems: FxHashSet<&'a [u8]>,
    has_any: bool,
    /// One of them starts with a directive.
    has_declaration: bool,
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| !is_name_byte(byte)).filter(|word| !word.is_empty())
}

impl<'a> Doubt<'a> {
    pub(super) fn add(&mut self, statement: &'a [u8]) {
        self.has_any = true;
        self.has_declaration |= statement.starts_with(b".");
        self.words.extend(words(statement));
        self.stems.extend(words(statement).filter_map(split_index).map(|(stem, _)| stem));
    }

    pub(super) fn absorb(&mut self, Self { words, stems, has_any, has_declaration }: Self) {
        self.words.extend(words);
        self.stems.extend(stems);
        self.has_any |= has_any;
        self.has_declaration |= has_declaration;
    }

    pub fn may_declare(&self, name: &[u8]) -> bool {
        self.has_declaration && self.covers(name)
    }

    /// Whether they may declare or use this name, or a range that has it, or a member of its range.
    pub fn covers(&self, name: &[u8]) -> bool {
        self.has_any
            && words(name).all(|word| {
                self.words.contains(word)
                    || self.stems.contains(word)
                    || split_index(word).is_some_and(|(stem, _)| self.words.contains(stem))
            })
    }
}
