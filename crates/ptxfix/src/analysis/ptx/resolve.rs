//! Binds each name in an operand to its declaration, and records where that is in doubt.

use ptxfix_syntax::Span;
use ptxfix_syntax::ptx::Space;
use ptxfix_syntax::ptx::lex::{self, Selector};

use super::binder::Binder;
use super::instruction::Opcode;
use super::module::{Conflict, Meaning, Module, Role, Undeclared, Use};
use super::named::{Declared, Named, is_builtin};
use super::position::{Fit, Position};
use super::scope::Match;
use super::symbol::{Kind, Symbol};
use crate::analysis::SymbolId;
use crate::toolchain::names::split_parameter;

/// One way to read an operand.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    meaning: Meaning,
    /// The name, or the stem of a range's member.
    span: Span,
    selector: Option<Selector>,
}

impl Reading {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn named(&self, module: &Module) -> Named {
        match self.meaning {
            Meaning::Symbol(id) => Declared::of(&module.symbols[id]).with(self.selector),
            Meaning::Builtin => Named::builtin(self.span.of(module.text), self.selector),
        }
    }
}

impl<'a> Binder<'a> {
    /// Binds a name, and gives what it means. A native build inlines it, since returning that costs as much as the lookup.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn bind(&mut self, name: Span, position: Position<'_>) -> (Option<SymbolId>, Named) {
        if let Some((id, length)) = self.only_match(name.of(self.module.text)) {
            self.mention(Span::new(name.start(), name.start() + length), id, position.role);
            return (Some(id), Declared::of(&self.module.symbols[id]).with(None));
        }
        let Some(reading) = self.reading(name, position) else { return (None, Named::Undeclared) };
        let id = if let Meaning::Symbol(id) = reading.meaning { Some(id) } else { None };
        (id, reading.named(&self.module))
    }

    /// The one declaration of a name that can mean nothing else, as nearly all names are. With how much of it that spells.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn only_match(&self, name: &'a [u8]) -> Option<Match> {
        let mut matches = self.scopes.lookup(&self.module.symbols, name);
        // Only an illegal name has a dot, so only that can match a name with a selector.
        let may_have_selector = self.has_illegal_name && name.contains(&b'.');
        matches.next().filter(|_| !self.has_builtin_name && !may_have_selector && matches.next().is_none())
    }

    /// Chooses a name's reading, and records the use.
    #[inline(never)]
    fn reading(&mut self, name: Span, position: Position<'_>) -> Option<Reading> {
        let text = self.module.text;
        self.readings.clear();
        self.add_readings(name, None);
        // Beside a declared `a.x`, the element of `a` is an operand too.
        if let Some(dot) = name.of(text).iter().rposition(|&byte| byte == b'.').map(|dot| name.start() + dot)
            && let Some(selector) = lex::selector(&text[dot + 1..name.end()])
            && let Some(end) = (name.start()..=dot).find(|&end| lex::trivia(text, end) == dot)
        {
            self.add_readings(Span::new(name.start(), end), Some(selector));
        }
        let reading = match self.readings[..] {
            [] => {
                self.module.undeclared.push(Undeclared { span: name, role: position.role, asm: self.asm });
                return None;
            }
            [only] => only,
            _ => {
                if let Some(opcode) = position.instruction.map(|found| found.opcode.of(text)) {
                    self.module.opcodes.entry(opcode).or_insert_with(|| Opcode::new(opcode));
                }
                let choice = Choice {
                    module: &self.module,
                    readings: &self.readings,
                    at: name,
                    position,
                    asm: self.asm,
                };
                let (reading, mut conflicts) = choice.make();
                self.module.conflicts.append(&mut conflicts);
                reading
            }
        };
        match reading.meaning {
            Meaning::Symbol(id) => self.mention(reading.span, id, position.role),
            Meaning::Builtin if text[name.start()] == b'%' => self.feature(reading.span),
            Meaning::Builtin => {}
        }
        Some(reading)
    }

    #[inline]
    fn mention(&mut self, span: Span, id: SymbolId, role: Role) {
        self.record(span, id, role);
        self.module.symbols[id].mentions += 1;
    }

    #[inline]
    pub(super) fn record(&mut self, span: Span, id: SymbolId, role: Role) {
        if self.module.symbols[id].tracked || self.watched.contains(span) {
            self.module.uses.push(Use::new(span, id, role, self.asm));
        }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn add_readings(&mut self, name: Span, selector: Option<Selector>) {
        let (spelling, symbols) = (name.of(self.module.text), &self.module.symbols);
        for (id, length) in self.scopes.lookup(symbols, spelling) {
            if selector.is_none() || symbols[id].is_register() {
                let span = Span::new(name.start(), name.start() + length);
                self.readings.push(Reading { meaning: Meaning::Symbol(id), span, selector });
            }
        }
        if (self.readings.is_empty() || self.has_builtin_name) && is_builtin(spelling) {
            self.readings.push(Reading { meaning: Meaning::Builtin, span: name, selector });
        }
    }
}

/// A name with several readings. The first is the one that ptxas would take.
struct Choice<'c> {
    module: &'c Module<'c>,
    readings: &'c [Reading],
    at: Span,
    position: Position<'c>,
    asm: Option<u32>,
}

impl<'c> Choice<'c> {
    fn symbol(&self, reading: &Reading) -> Option<&'c Symbol<'c>> {
        match reading.meaning {
            Meaning::Symbol(id) => Some(&self.module.symbols[id]),
            Meaning::Builtin => None,
        }
    }

    /// Whether one block declares both.
    fn are_twins(&self, one: &Reading, other: &Reading) -> bool {
        self.symbol(one).map(|found| found.scope) == self.symbol(other).map(|found| found.scope)
    }

    fn make(&self) -> (Reading, Vec<Conflict>) {
        let module = self.module;
        // What ptxas only tolerates counts where it is ptxas's own reading, and is no rival to another.
        let fits = |(index, reading): &(usize, Reading)| match self.position.fit(
            module,
            self.at,
            reading.named(module),
            self.asm.is_some(),
        ) {
            Fit::Natural => true,
            Fit::Tolerated => *index == 0 && self.symbol(reading).is_none_or(|found| found.fault.is_none()),
            Fit::Refused => false,
        };
        let fitting = self.readings.iter().copied().enumerate().filter(fits);
        let fitting = Vec::from_iter(fitting.map(|(_, reading)| reading));
        let Some(&first) = fitting.first() else { return (self.readings[0], Vec::new()) };
        let settled = self.among_twins(&fitting);
        let chosen = settled.unwrap_or(first);

        let mut conflicts = Vec::new();
        for skipped in self.readings.iter().take_while(|reading| reading.meaning != chosen.meaning) {
            if let Meaning::Symbol(hider) = skipped.meaning
                && !self.are_twins(skipped, &chosen)
                && skipped.selector == chosen.selector
            {
                conflicts.push(Conflict::Hidden { hider, meant: chosen.meaning });
            }
        }
        let is_rival = |rival: &&Reading| {
            rival.meaning != chosen.meaning && !(settled.is_some() && self.are_twins(rival, &chosen))
        };
        conflicts.extend(fitting.iter().find(is_rival).and_then(|rival| self.conflict(&chosen, rival)));
        (chosen, conflicts)
    }

    /// Of one block's duplicates, inline asm means its own, and `ld.param` means the parameter.
    fn among_twins(&self, fitting: &[Reading]) -> Option<Reading> {
        let twins = || fitting.iter().filter(|twin| self.are_twins(twin, &fitting[0]));
        let only = |is_meant: &dyn Fn(&Symbol) -> bool| {
            let mut meant = twins().filter(|twin| self.symbol(twin).is_some_and(is_meant));
            meant.next().filter(|_| meant.next().is_none()).copied()
        };
        let all_in_asm = twins().all(|twin| self.symbol(twin).is_some_and(|twin| twin.asm.is_some()));
        only(&|twin| all_in_asm && twin.asm == self.asm).or_else(|| {
            only(&|twin| {
                self.position.reads_parameter(self.module) && twin.kind == Kind::Variable(Space::Param)
            })
        })
    }

    /// What it means that a second reading fits too.
    fn conflict(&self, chosen: &Reading, rival: &Reading) -> Option<Conflict> {
        let Meaning::Symbol(id) = chosen.meaning else { return None };
        let (at, hider) = (self.at, &self.module.symbols[id]);
        if self.are_twins(rival, chosen)
            || rival.selector != chosen.selector
            || rival.meaning == Meaning::Builtin && hider.fault.is_some()
        {
            return Some(Conflict::Ambiguous { at, one: id, other: rival.meaning });
        }
        let is_captured = match (hider.kind, self.symbol(rival).filter(|outer| outer.is_register())) {
            // One register over another is plain scoping, unless llc chose the outer one's name.
            (Kind::Register, Some(outer)) => {
                hider.asm.is_some()
                    && outer.asm.is_none()
                    && outer.range.is_some()
                    && !at.of(self.module.text).ends_with(&[outer.name, b"0"].concat())
            }
            (Kind::Register, None) => true,
            // So is a parameter over a global, with the same exception.
            _ => {
                self.position.role == Role::Source
                    && (split_parameter(hider.name).is_some() || hider.name.starts_with(b"__local_depot"))
            }
        };
        is_captured.then_some(Conflict::Captured { at, hider: id, hidden: rival.meaning })
    }
}
