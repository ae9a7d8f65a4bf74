//! The declarations that are visible at one point of the text.
//!
//! All kinds of symbol share one namespace, and a declaration applies from its own position to the
//! closing brace.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;

use super::symbol::Symbol;
use crate::analysis::SymbolId;
use crate::toolchain::names::split_index;

/// How many declarations of one name a lookup weighs. It keeps the binding linear.
pub(super) const MOST_RIVALS: usize = 8;

/// A declaration that a name matches, and how many bytes of the name the declaration spells.
pub(super) type Match = (SymbolId, usize);

type Table<'a> = FxHashMap<Key<'a>, u32>;

/// A name as a key. Most are a few bytes long, and compare faster without a call to `memcmp`.
#[derive(Eq)]
struct Key<'a>(&'a [u8]);

impl PartialEq for Key<'_> {
    fn eq(&self, other: &Self) -> bool {
        match self.0.len() {
            ..8 => self.0.iter().eq(other.0),
            _ => self.0 == other.0,
        }
    }
}

impl Hash for Key<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write(self.0);
    }
}

#[derive(Default)]
pub(super) struct Scopes<'a> {
    /// The innermost declaration of each name. [`Symbol::below`] leads outward.
    names: Table<'a>,
    /// The innermost declaration of each name with a `%`. These are asked for most, and a small table answers sooner.
    registers: Table<'a>,
    /// Some name in `registers` has ended with a digit. Until then, `%r1` can only be a member of a range.
    has_numbered_register: bool,
    /// The innermost declaration of each range, by its stem.
    ranges: Table<'a>,
    declared: Vec<SymbolId>,
    /// Each open block's number, and where its part of `declared` starts.
    blocks: Vec<(u32, usize)>,
    opened: u32,
}

impl<'a> Scopes<'a> {
    pub fn current(&self) -> u32 {
        self.blocks.last().map_or(0, |&(number, _)| number)
    }

    pub fn depth(&self) -> usize {
        self.blocks.len()
    }

    pub fn open(&mut self) {
        self.opened += 1;
        self.blocks.push((self.opened, self.declared.len()));
    }

    /// Counts the blocks of a later part as opened. Gives what to add to their numbers.
    pub fn skip_blocks(&mut self, later: &Self) -> u32 {
        self.opened += later.opened;
        self.opened - later.opened
    }

    pub fn close(&mut self, symbols: &[Symbol<'a>]) {
        let Some((_, start)) = self.blocks.pop() else { return };
        while let Some(id) = (self.declared.len() > start).then(|| self.declared.pop()).flatten() {
            let symbol = &symbols[id];
            let table = self.table(symbol);
            match symbol.below {
                Some(below) => table.insert(Key(symbol.name), below),
                None => table.remove(&Key(symbol.name)),
            };
        }
    }

    /// The symbols that the innermost block has declared so far.
    pub fn in_block(&self) -> &[SymbolId] {
        &self.declared[self.blocks.last().map_or(0, |&(_, start)| start)..]
    }

    fn table(&mut self, symbol: &Symbol<'a>) -> &mut Table<'a> {
        match symbol.name {
            _ if symbol.range.is_some() => &mut self.ranges,
            [b'%', ..] => &mut self.registers,
            _ => &mut self.names,
        }
    }

    pub fn declare(&mut self, symbols: &mut [Symbol<'a>], id: SymbolId) {
        let symbol = &mut symbols[id];
        symbol.scope = self.current();
        self.has_numbered_register |= matches!(symbol.name, [b'%', .., b'0'..=b'9']);
        symbol.below = self.table(symbol).insert(Key(symbol.name), id as u32);
        self.declared.push(id);
    }

    /// A visible symbol that has the name of a member of `stem<size>`, among the latest declared.
    pub fn member_of(&self, symbols: &[Symbol<'a>], stem: &[u8], size: u32) -> Option<SymbolId> {
        const LATEST: usize = 64;
        let is_member = |symbol: &Symbol<'a>| {
            // A name that is declared before its range is compared as it is spelled.
            symbol.name.strip_prefix(stem).is_some_and(|digits| !matches!(digits, [b'0', _, ..]))
                && split_index(symbol.name).is_some_and(|(found, index)| found == stem && index < size)
        };
        self.declared.iter().rev().take(LATEST).copied().find(|&id| is_member(&symbols[id]))
    }

    /// What `name` matches, innermost first.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn lookup<'s>(&self, symbols: &'s [Symbol<'a>], name: &'a [u8]) -> Matches<'s> {
        let member = split_index(name);
        let range = member.and_then(|(stem, _)| self.ranges.get(&Key(stem)).copied());
        let exact = match name {
            [b'%', ..] if member.is_some() && !self.has_numbered_register => None,
            [b'%', ..] => self.registers.get(&Key(name)),
            _ => self.names.get(&Key(name)),
        };
        Matches {
            symbols,
            exact: exact.copied(),
            range,
            index: member.map_or(0, |(_, index)| index),
            budget: MOST_RIVALS,
        }
    }
}

/// Walks outward along the declarations of a name, and along the ranges of its stem.
pub(super) struct Matches<'s> {
    symbols: &'s [Symbol<'s>],
    exact: Option<u32>,
    range: Option<u32>,
    /// The number that the name ends with.
    index: u32,
    budget: usize,
}

impl Iterator for Matches<'_> {
    type Item = Match;

    #[inline]
    fn next(&mut self) -> Option<Match> {
        loop {
            self.budget = self.budget.checked_sub(1)?;
            // A later declaration has a higher id.
            let inner = if self.exact > self.range { &mut self.exact } else { &mut self.range };
            let id = (*inner)? as usize;
            let symbol = &self.symbols[id];
            *inner = symbol.below;
            if symbol.range.is_none_or(|size| self.index < size) {
                return Some((id, symbol.name.len()));
            }
        }
    }
}
