//! Binds each name in an operand to its declaration, and records where that is in doubt.

use rustc_hash::FxHashMap;

use super::features;
use super::fit::{Demand, Position, is_builtin};
use super::lex::{self, Selector};
use super::module::{Conflict, Kind, Meaning, Role, Slip, Space, SymbolId, Undeclared, Use};
use super::scan::Scanner;
use super::scope::{MOST_RIVALS, Match};
use crate::naming::{is_name_byte, split_parameter};
use crate::span::Span;

/// One way to read an operand.
#[derive(Clone, Copy)]
struct Reading {
    meaning: Meaning,
    /// The name, or the stem of a range's member.
    span: Span,
    selector: Option<Selector>,
    /// Where the operand ends when read this way.
    end: usize,
}

/// A branch whose block has not ended. Only then is its label known.
pub(super) struct PendingBranch {
    span: Span,
    asm: Option<u32>,
    /// What ptxas finds under that name, where that is no label.
    hider: Option<SymbolId>,
}

impl Scanner<'_> {
    /// Reads the name at the cursor.
    #[inline]
    pub(super) fn name(&mut self, position: Position) {
        let (text, start) = (self.module.text, self.at);
        let end = lex::identifier(text, start);
        // Nearly every operand is one legal name with one declaration.
        if !lex::is_loose(lex::byte(text, end)) || !self.has_lookalike && text[end] == b'+' {
            self.matches.clear();
            self.scopes.lookup(&self.module.symbols, &text[start..end], &mut self.matches);
            if let [(id, length)] = self.matches[..]
                && !(self.has_builtin_name && is_builtin(&text[start..end]))
            {
                self.at = end;
                return self.record(Span::new(start, start + length), id, position.role);
            }
        }
        self.doubtful_name(position, end);
    }

    #[inline]
    pub(super) fn record(&mut self, span: Span, id: SymbolId, role: Role) {
        if self.module.symbols[id].tracked {
            self.module.uses.push(Use::new(span, id, role, self.asm));
        }
    }

    fn doubtful_name(&mut self, position: Position, legal_end: usize) {
        let (text, start) = (self.module.text, self.at);
        let mut readings = self.illegal_readings(start, legal_end);
        let is_illegal = !readings.is_empty();
        if !is_illegal
            && text[start..].starts_with(b"%%")
            && lex::byte(text, start + 2) != b'%'
            && !text[..start].ends_with(b"%")
        {
            self.module.slips.push(Slip::Percent(Span::new(start, start + 1)));
            self.at += 1;
            return self.name(position);
        }
        let next = lex::byte(text, legal_end);
        // Beside a declared `a-b`, `a` minus `b` is no operand. Beside `a.x`, the element of `a` is one.
        if legal_end > start
            && (!is_illegal || next == b'.')
            && !(matches!(next, b'@' | b'%') || next >= 0x80)
        {
            self.add_readings(Span::new(start, legal_end), &mut readings);
        }
        match readings[..] {
            [] => self.undeclared_name(position, legal_end),
            [only] => self.take(only, position.role),
            _ => self.choose(&readings, position),
        }
    }

    /// The readings of the longest declared name here that goes on past where ptxas stops.
    fn illegal_readings(&mut self, start: usize, legal_end: usize) -> Vec<Reading> {
        let text = self.module.text;
        let mut readings = Vec::new();
        if self.longest_illegal > 0 {
            const INDEX_DIGITS: usize = 10;
            let window = &text[..text.len().min(start + self.longest_illegal + INDEX_DIGITS)];
            let ends = (legal_end + 1..=lex::loose_name(window, start)).rev();
            for end in
                ends.filter(|&end| !is_name_byte(lex::byte(text, end)) && lex::byte(text, end).is_ascii())
            {
                self.add_readings(Span::new(start, end), &mut readings);
                if !readings.is_empty() {
                    break;
                }
            }
        }
        readings
    }

    fn add_readings(&mut self, name: Span, readings: &mut Vec<Reading>) {
        let text = self.module.text;
        let dot = lex::blanks(text, name.end());
        let (mut selector, mut end) = (None, name.end());
        if lex::byte(text, dot) == b'.' {
            let word_end = lex::word(text, dot + 1);
            match lex::selector(&text[dot + 1..word_end]) {
                Some(found) if lex::byte(text, word_end) != b'.' => (selector, end) = (Some(found), word_end),
                _ if dot == name.end() => return,
                _ => {}
            }
        }
        self.matches.clear();
        self.scopes.lookup(&self.module.symbols, name.of(text), &mut self.matches);
        let symbols = &self.module.symbols;
        let possible =
            self.matches.iter().filter(|&&(id, _)| selector.is_none() || symbols[id].is_register());
        readings.extend(possible.map(|&(id, length)| Reading {
            meaning: Meaning::Symbol(id),
            span: Span::new(name.start(), name.start() + length),
            selector,
            end,
        }));
        if is_builtin(name.of(text)) {
            readings.push(Reading { meaning: Meaning::Builtin, span: name, selector, end });
        }
    }

    fn take(&mut self, reading: Reading, role: Role) {
        self.at = reading.end;
        match reading.meaning {
            Meaning::Symbol(id) => self.record(reading.span, id, role),
            Meaning::Builtin if self.module.text[reading.span.start()] == b'%' => self.feature(reading.span),
            Meaning::Builtin => {}
        }
    }

    fn undeclared_name(&mut self, position: Position, legal_end: usize) {
        let (text, start) = (self.module.text, self.at);
        let is_number = text[start].is_ascii_digit()
            && lex::is_number(&text[start..lex::number(text, start)])
            || text[start] == b'.' && lex::byte(text, start + 1).is_ascii_digit();
        if is_number {
            self.at = lex::number(text, start);
        } else if &text[start..legal_end] == b"%"
            || legal_end == start && !matches!(text[start], b'.' | b'"' | b'@' | 0x80..)
        {
            self.at += 1; // An operator.
        } else {
            let stop =
                (legal_end..text.len()).find(|&at| matches!(text[at], b'+' | b'|' | b';' | b',' | b'\n'));
            self.at = lex::loose_name(&text[..stop.unwrap_or(text.len())], start).max(start + 1);
            let is_cast = text[start] == b'.' && lex::data_type(&text[start + 1..self.at]).is_some();
            if !is_cast {
                self.module.undeclared.push(Undeclared {
                    span: Span::new(start, self.at),
                    role: position.role,
                    asm: self.asm,
                });
            }
        }
    }

    /// Picks among several readings. The first is the one that ptxas would take.
    fn choose(&mut self, readings: &[Reading], position: Position) {
        let module = &self.module;
        let at = Span::new(self.at, readings[0].end);
        let demand = Demand::new(module, position, at.end(), self.asm.is_some());
        let mut fitting = readings.to_vec();
        fitting.retain(|reading| match reading.meaning {
            Meaning::Symbol(id) => demand.admits(module.symbols[id].kind, reading.selector),
            Meaning::Builtin => demand.admits_builtin(reading.span.of(module.text), reading.selector),
        });
        let symbol = |reading: &Reading| match reading.meaning {
            Meaning::Symbol(id) => Some(&module.symbols[id]),
            Meaning::Builtin => None,
        };
        let Some(first) = fitting.first().copied() else { return self.take(readings[0], position.role) };

        // Of one block's duplicates, inline asm means its own, and `ld.param` means the parameter.
        let twins = || {
            fitting
                .iter()
                .filter(|twin| symbol(twin).map(|twin| twin.scope) == symbol(&first).map(|first| first.scope))
        };
        let only = |is_meant: &dyn Fn(&Reading) -> bool| {
            let mut meant = twins().filter(|twin| is_meant(twin));
            meant.next().filter(|_| meant.next().is_none()).copied()
        };
        let all_in_asm = twins().all(|twin| symbol(twin).is_some_and(|twin| twin.asm.is_some()));
        let settled = only(&|twin| all_in_asm && symbol(twin).is_some_and(|twin| twin.asm == self.asm))
            .or_else(|| {
                only(&|twin| {
                    demand.reads_parameter()
                        && symbol(twin).is_some_and(|twin| twin.kind == Kind::Variable(Space::Param))
                })
            });
        let chosen = settled.unwrap_or(first);
        let is_twin = |reading: &Reading| {
            symbol(reading).map(|one| one.scope) == symbol(&chosen).map(|other| other.scope)
        };
        let rival = fitting
            .iter()
            .find(|rival| rival.meaning != chosen.meaning && !(settled.is_some() && is_twin(rival)));

        let mut conflicts = Vec::new();
        for skipped in readings.iter().take_while(|reading| reading.meaning != chosen.meaning) {
            if let Meaning::Symbol(hider) = skipped.meaning
                && !is_twin(skipped)
                && skipped.selector == chosen.selector
            {
                conflicts.push(Conflict::Hidden { hider, meant: chosen.meaning });
            }
        }
        if let (Meaning::Symbol(id), Some(rival)) = (chosen.meaning, rival) {
            let hider = &module.symbols[id];
            let is_register = |reading: &Reading| symbol(reading).is_some_and(|symbol| symbol.is_register());
            if is_twin(rival)
                || rival.selector != chosen.selector
                || rival.meaning == Meaning::Builtin && hider.fault.is_some()
            {
                conflicts.push(Conflict::Ambiguous { at, one: id, other: rival.meaning });
            } else if match hider.kind {
                // One register over another is plain scoping, unless llc chose the outer one's name.
                Kind::Register(_) if is_register(rival) => {
                    hider.asm.is_some()
                        && symbol(rival).is_some_and(|outer| outer.asm.is_none() && outer.range.is_some())
                        && !at
                            .of(module.text)
                            .ends_with(&[symbol(rival).map_or(&[][..], |outer| outer.name), b"0"].concat())
                }
                Kind::Register(_) => true,
                // So is a parameter over a global, with the same exception.
                _ => {
                    position.role == Role::Source
                        && (split_parameter(hider.name).is_some() || hider.name.starts_with(b"__local_depot"))
                }
            } {
                conflicts.push(Conflict::Captured { at, hider: id, hidden: rival.meaning });
            }
        }
        self.module.conflicts.append(&mut conflicts);
        self.take(chosen, position.role);
    }

    pub(super) fn branch_to(&mut self, span: Span) {
        self.matches.clear();
        self.scopes.lookup(&self.module.symbols, span.of(self.module.text), &mut self.matches);
        let hider =
            self.matches.first().map(|&(id, _)| id).filter(|&id| self.module.symbols[id].kind != Kind::Label);
        self.branches.push(PendingBranch { span, asm: self.asm, hider });
    }

    /// Binds the branches from `first` on to the labels of the innermost block. The rest stay pending.
    pub(super) fn bind_branches(&mut self, first: usize) {
        if first == self.branches.len() {
            return;
        }
        let mut by_asm: Option<FxHashMap<_, SymbolId>> = None;
        for mut branch in self.branches.split_off(first) {
            let (symbols, name) = (&self.module.symbols, branch.span.of(self.module.text));
            self.matches.clear();
            self.scopes.lookup(symbols, name, &mut self.matches);
            self.matches.retain(|&(id, _)| symbols[id].scope == self.scopes.current());
            let mut labels =
                self.matches.iter().map(|&(id, _)| id).filter(|&id| symbols[id].kind == Kind::Label);
            let Some(mut label) = labels.next() else {
                branch.hider = branch.hider.or(self.matches.first().map(|&(id, _)| id));
                self.branches.push(branch);
                continue;
            };
            if let Some(other) = labels.next() {
                let by_asm = by_asm.get_or_insert_with(|| {
                    let labels = self.scopes.in_block().iter().filter(|&&id| symbols[id].kind == Kind::Label);
                    labels.map(|&id| ((symbols[id].name, symbols[id].asm), id)).collect()
                });
                let is_apart = symbols[label].asm != symbols[other].asm;
                match by_asm.get(&(name, branch.asm)).filter(|_| is_apart) {
                    Some(&own) => label = own,
                    None => self.module.conflicts.push(Conflict::Ambiguous {
                        at: branch.span,
                        one: label,
                        other: Meaning::Symbol(other),
                    }),
                }
            }
            // Once the nearest has another name, ptxas finds the one below it.
            let hiders =
                std::iter::successors(branch.hider, |&id| symbols[id].below.map(|below| below as usize));
            let hiders = hiders
                .take(MOST_RIVALS)
                .take_while(|&id| Some(id) == branch.hider || symbols[id].kind != Kind::Label);
            for hider in hiders.filter(|&hider| symbols[hider].scope != symbols[label].scope) {
                self.module.conflicts.push(Conflict::Hidden { hider, meant: Meaning::Symbol(label) });
            }
            self.module.uses.push(Use::new(branch.span, label, Role::Branch, branch.asm));
        }
    }

    pub(super) fn abandon_branches(&mut self) {
        let lost = self.branches.drain(..).map(|branch| Undeclared {
            span: branch.span,
            role: Role::Branch,
            asm: branch.asm,
        });
        self.module.undeclared.extend(lost);
    }

    /// Binds what only the whole module explains: debug data, marker comments and uses that precede
    /// their declaration.
    pub(super) fn bind_late_names(&mut self) {
        let text = self.module.text;
        // Debug data reaches into functions, for their labels, parameters and variables.
        let mut inner: FxHashMap<&[u8], SymbolId> = FxHashMap::default();
        if self.module.undeclared.iter().any(|name| name.role == Role::Debug) {
            let symbols = self.module.symbols.iter().enumerate().rev();
            inner.extend(
                symbols.filter(|(_, symbol)| !symbol.is_register()).map(|(id, symbol)| (symbol.name, id)),
            );
        }
        for name in std::mem::take(&mut self.module.undeclared) {
            let mut find = |span: Span| -> Option<Match> {
                self.matches.clear();
                self.scopes.lookup(&self.module.symbols, span.of(text), &mut self.matches);
                let global = self
                    .matches
                    .iter()
                    .find(|&&(id, _)| name.role == Role::Debug || self.module.symbols[id].is_global());
                let local = || {
                    inner.get(span.of(text)).filter(|_| name.role == Role::Debug).map(|&id| (id, span.len()))
                };
                global.copied().or_else(local)
            };
            let whole = (name.span, find(name.span));
            let minus = name.span.range().find(|&at| text[at] == b'-').filter(|_| name.role == Role::Debug);
            let difference = minus.map(|at| {
                [Span::new(name.span.start(), at), Span::new(at + 1, name.span.end())]
                    .map(|part| (part, find(part)))
            });
            let parts = match (whole.1, &difference) {
                (Some((one, _)), Some([(_, Some((other, _))), (_, Some(_))])) => {
                    self.module.conflicts.push(Conflict::Ambiguous {
                        at: name.span,
                        one,
                        other: Meaning::Symbol(*other),
                    });
                    &[whole][..]
                }
                (None, Some(parts)) => {
                    self.syntax(features::LABEL_DIFFERENCE, name.span);
                    &parts[..]
                }
                _ => &[whole][..],
            };
            for &(span, found) in parts {
                match found {
                    Some((id, length)) => self.module.uses.push(Use::new(
                        Span::new(span.start(), span.start() + length),
                        id,
                        name.role,
                        name.asm,
                    )),
                    None if name.role == Role::Marker || span.is_empty() || lex::is_number(span.of(text)) => {
                    }
                    None => self.module.undeclared.push(Undeclared { span, ..name }),
                }
            }
        }
    }
}
