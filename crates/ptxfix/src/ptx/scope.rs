//! The declarations that are visible at the scanner's position.
//!
//! All kinds of symbol share one namespace, and a declaration applies from its own position to the
//! closing brace.

use rustc_hash::FxHashMap;

use super::module::{Symbol, SymbolId};
use super::plain::PlainRanges;
use crate::naming::split_index;
use crate::sort;

/// How many declarations of one name a lookup weighs. It keeps the scan linear.
pub(super) const MOST_RIVALS: usize = 8;

/// A declaration that a name matches, and how many bytes of the name the declaration spells.
pub(super) type Match = (SymbolId, usize);

#[derive(Default)]
pub(super) struct Scopes<'a> {
    /// The innermost declaration of each name. [`Symbol::below`] leads outward.
    names: FxHashMap<&'a [u8], u32>,
    /// The same for the stems of ranges.
    ranges: FxHashMap<&'a [u8], u32>,
    declared: Vec<SymbolId>,
    /// Each open block's number, and where its part of `declared` starts.
    blocks: Vec<(u32, usize)>,
    opened: u32,
    /// Some range has no `%`, so any name may be a member of one.
    has_bare_range: bool,
    pub plain: PlainRanges,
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

    pub fn close(&mut self, symbols: &[Symbol<'a>]) {
        let Some((_, start)) = self.blocks.pop() else { return };
        while let Some(id) = (self.declared.len() > start).then(|| self.declared.pop()).flatten() {
            let symbol = &symbols[id];
            if symbol.range.is_some() {
                self.plain.set(symbol.name, 0);
            }
            let table = self.table(symbol);
            match symbol.below {
                Some(below) => table.insert(symbol.name, below),
                None => table.remove(symbol.name),
            };
        }
    }

    /// The symbols that the innermost block has declared so far.
    pub fn in_block(&self) -> &[SymbolId] {
        &self.declared[self.blocks.last().map_or(0, |&(_, start)| start)..]
    }

    fn table(&mut self, symbol: &Symbol<'a>) -> &mut FxHashMap<&'a [u8], u32> {
        if symbol.range.is_some() { &mut self.ranges } else { &mut self.names }
    }

    pub fn declare(&mut self, symbols: &mut [Symbol<'a>], id: SymbolId) {
        let symbol = &mut symbols[id];
        symbol.scope = self.current();
        symbol.below = self.table(symbol).insert(symbol.name, id as u32);
        self.declared.push(id);
        self.has_bare_range |= symbol.range.is_some() && !symbol.name.starts_with(b"%");
        // It may hide a member of a range.
        if symbol.name.starts_with(b"%") {
            self.plain.set(split_index(symbol.name).map_or(symbol.name, |(stem, _)| stem), 0);
        }
    }

    /// A visible symbol that has the name of a member of `stem<size>`, among the latest declared.
    pub fn member_of(&self, symbols: &[Symbol<'a>], stem: &[u8], size: u32) -> Option<SymbolId> {
        const LATEST: usize = 64;
        let is_member = |symbol: &Symbol<'a>| {
            symbol.name.starts_with(stem)
                && split_index(symbol.name).is_some_and(|(found, index)| found == stem && index < size)
        };
        self.declared.iter().rev().take(LATEST).copied().find(|&id| is_member(&symbols[id]))
    }

    /// Appends what `name` matches, innermost first.
    #[inline]
    pub fn lookup(&self, symbols: &[Symbol<'a>], name: &[u8], matches: &mut Vec<Match>) {
        let outward = |first: Option<&u32>| {
            std::iter::successors(first.copied(), |&id| symbols[id as usize].below)
                .take(MOST_RIVALS)
                .map(|id| id as usize)
        };
        let start = matches.len();
        for id in outward(self.names.get(name)) {
            matches.push((id, name.len()));
        }
        if let Some((stem, index)) = split_index(name).filter(|_| self.has_bare_range || name[0] == b'%') {
            let exact = matches.len();
            let members = outward(self.ranges.get(stem)).filter(|&id| symbols[id].range > Some(index));
            matches.extend(members.map(|id| (id, stem.len())));
            if exact > start {
                sort::by(&mut matches[start..], |&(id, _)| usize::MAX - id);
            }
        }
    }
}
