//! Joins the tables of a later part of a module to those of the text above it.

use std::collections::hash_map::Entry;

use ptxfix_syntax::Span;
use ptxfix_syntax::ptx::Parser;

use super::binder::Binder;
use super::module::{AsmCopy, Module, Prototype, Role, Undeclared, Use};
use super::symbol::Symbol;
use crate::analysis::SymbolId;
use crate::analysis::parts::{self, Reader};
use crate::cores;
use crate::error::Error;
use crate::target::features;

impl<'a> Module<'a> {
    pub fn read(text: &'a [u8]) -> Result<Self, Error> {
        Self::read_in(text, cores::parts_for(text))
    }

    fn read_in(text: &'a [u8], count: usize) -> Result<Self, Error> {
        let start = |stretch: Span| {
            let mut parser = Parser::new(text);
            parser.continue_with(text, stretch, false);
            Part { parser, binder: Binder::new(text) }
        };
        parts::read(text, count, start).binder.finish()
    }

    /// Reads on one core, and records each use in a stretch, an ordinary register's too.
    pub fn read_watching(text: &'a [u8], watched: Span) -> Result<Self, Error> {
        let mut binder = Binder::new(text);
        binder.watched = watched;
        binder.read(&mut Parser::new(text), usize::MAX);
        binder.finish()
    }
}

struct Part<'a> {
    parser: Parser<'a>,
    binder: Binder<'a>,
}

impl Reader for Part<'_> {
    fn read_to(&mut self, end: usize) -> bool {
        let binder = &mut self.binder;
        binder.read(&mut self.parser, end);
        self.parser.offset() == end && binder.scopes.depth() == 0
    }

    fn is_tainted(&self) -> bool {
        let binder = &self.binder;
        !binder.module.flaws.is_empty() || binder.is_too_deep || binder.has_odd_name
    }

    fn join(&mut self, later: Self, end: usize) {
        if self.binder.is_independent_of(&later.binder) {
            self.binder.append(later.binder);
            let text = self.binder.module.text;
            self.parser.continue_with(text, Span::new(end, text.len()), false);
        }
    }
}

impl<'a> Binder<'a> {
    fn has_nothing_pending(&self) -> bool {
        self.asm.is_none() && self.branches.is_empty() && self.local_functions.is_empty()
    }

    /// Whether a later part, which knew nothing of this one, has lost nothing by that. The names that it
    /// has left undeclared are bound at the end of the module, like any that come before their declaration.
    fn is_independent_of(&self, later: &Self) -> bool {
        let (symbols, module) = (&self.module.symbols, &later.module);
        let agrees = |symbol: &Symbol<'a>| {
            let known = self.scopes.lookup(symbols, symbol.name).next();
            known.is_none_or(|(id, _)| symbols[id].is_declared_again_by(symbol))
        };
        self.has_nothing_pending()
            && later.has_nothing_pending()
            && !self.module.has_narrow_addresses()
            && self.module.defined_twice().next().is_none()
            && module.conflicts.is_empty()
            && module.header.end == 0
            && !module.features.contains_key(features::ALIAS.as_bytes())
            && module.symbols.iter().all(agrees)
    }

    fn append(&mut self, later: Self) {
        let (functions, copies) = (self.module.prototypes.len() as u32, self.module.asm_copies.len() as u32);
        let blocks = self.scopes.skip_blocks(&later.scopes);
        let in_copy = |asm: Option<u32>| asm.map(|copy| copy + copies);
        let in_block = |scope: u32| if scope == 0 { 0 } else { scope + blocks };
        let Module {
            symbols,
            uses,
            undeclared,
            prototypes,
            variables,
            definitions,
            opcodes,
            suspects,
            calls,
            tables,
            features,
            files,
            asm_copies,
            label_ranges,
            like_new_names,
            producer,
            header,
            ..
        } = later.module;

        let mut ids: Vec<SymbolId> = Vec::with_capacity(symbols.len());
        self.module.symbols.reserve(symbols.len());
        for symbol in symbols {
            let (function, asm) = (symbol.function.map(|index| index + functions), in_copy(symbol.asm));
            let below = symbol.below.map(|below| ids[below as usize] as u32);
            ids.push(self.adopt(Symbol { function, asm, below, scope: in_block(symbol.scope), ..symbol }));
        }
        let module = &mut self.module;
        module.uses.extend(
            uses.iter()
                .map(|found| Use::new(found.span, ids[found.symbol()], found.role, in_copy(found.asm))),
        );
        module
            .undeclared
            .extend(undeclared.iter().map(|&name| Undeclared { asm: in_copy(name.asm), ..name }));
        module.prototypes.extend(prototypes.into_iter().map(|found| {
            // Parameters are new symbols, in a row.
            let start = ids
                .get(found.results.start)
                .copied()
                .filter(|_| found.results.start < found.parameters.end)
                .unwrap_or(0);
            let middle = start + found.results.len();
            Prototype {
                symbol: ids[found.symbol],
                results: start..middle,
                parameters: middle..middle + found.parameters.len(),
                ..found
            }
        }));
        for mut statement in variables {
            statement.names.iter_mut().for_each(|(_, id)| *id = ids[*id]);
            module.variables.push(statement);
        }
        module
            .asm_copies
            .extend(asm_copies.iter().map(|&copy| AsmCopy { scope: in_block(copy.scope), ..copy }));
        features
            .into_iter()
            .for_each(|(name, places)| module.features.entry(name).or_default().extend(places));
        for (name, later) in opcodes {
            match module.opcodes.entry(name) {
                Entry::Occupied(own) => own.into_mut().absorb(later),
                Entry::Vacant(free) => _ = free.insert(later),
            }
        }
        module.definitions.extend(definitions);
        module.suspects.extend(suspects);
        module.calls.extend(calls);
        module.tables.extend(tables);
        self.unsettled.extend(later.unsettled);
        module.files.extend(files);
        module.like_new_names.extend(like_new_names);
        module.label_ranges.extend(label_ranges);
        module.producer = module.producer.or(producer);
        module.header.has_debug_section |= header.has_debug_section;
    }

    /// Enters a symbol of a later part, and gives its id here.
    fn adopt(&mut self, symbol: Symbol<'a>) -> SymbolId {
        let (symbols, is_visible) = (&mut self.module.symbols, symbol.scope == 0);
        if is_visible && let Some((id, _)) = self.scopes.lookup(symbols, symbol.name).next() {
            symbols[id].absorb(&symbol);
            self.module.uses.push(Use::new(symbol.span, id, Role::Redeclaration, symbol.asm));
            return id;
        }
        let id = symbols.len();
        symbols.push(symbol);
        if is_visible {
            self.scopes.declare(symbols, id);
        }
        id
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// All that rules read, in an order of its own.
    fn tables(module: &Module<'_>) -> String {
        let name = |id: SymbolId| module.symbols[id].span;
        let mut rows = Vec::new();
        for found in &module.symbols {
            let Symbol { span, kind, linkage, is_defined, function, scope, asm, tracked, .. } = found;
            rows.push(format!("{:?}", (span, kind, linkage, is_defined, function, scope, asm, tracked)));
        }
        rows.extend(
            module
                .uses
                .iter()
                .map(|found| format!("{:?}", (found.span, name(found.symbol()), found.role, found.asm))),
        );
        rows.extend(
            module.undeclared.iter().map(|found| format!("{:?}", (found.span, found.role, found.asm))),
        );
        for found in &module.prototypes {
            let parameters = Vec::from_iter(found.results.clone().chain(found.parameters.clone()).map(name));
            rows.push(format!("{:?}", (found.span, name(found.symbol), found.results.len(), parameters)));
        }
        rows.extend(
            module.variables.iter().map(|found| format!("{:?}", (found.span, name(found.names[0].1)))),
        );
        rows.extend(module.features.iter().map(|found| format!("{found:?}")));
        rows.extend(module.opcodes.iter().map(|(name, found)| format!("{:?}", (name, &found.places))));
        rows.extend(module.suspects.iter().map(|found| format!("{:?}", found.instruction.opcode)));
        rows.extend(
            module
                .asm_copies
                .iter()
                .map(|found| format!("{:?}", (found.span, found.scope, found.is_balanced))),
        );
        rows.push(format!(
            "{:?}",
            (module.conflicts.len(), module.flaws.len(), module.header.repeated.len())
        ));
        rows.sort();
        rows.join("\n")
    }

    #[test]
    fn the_tables_do_not_depend_on_the_number_of_parts() {
        let function = |name: &str, body: &str| {
            format!(
                ".visible .func (.param .b32 r) {name}(.param .b64 a)\n{{\n.reg .b32 %r<3>;\n// begin inline asm\n\
                 {{ .reg .b32 t; mov.u32 t, %r1; }}\n// end inline asm\nL: ld.u32 %r2, [g];\n{body}\nbra L;\n}}\n"
            )
        };
        let header = ".version 7.8\n.target sm_80\n.global .u32 g;\n.visible .func (.param .b32 r) last(.param .b64 a);\n";
        let bodies = [
            "call last;",
            ".reg .b64 g; ld.u32 %r1, [g];",
            "mov.u32 %r9, 1",
            "ld.shared.u32 %r1, [g]; add.s64 %r1, 1, 2;",
            "{\n}",
            "x.y: bra x.y;",
            "/*\n}\n*/",
        ];
        let middles = [
            "",
            ".global .u64 p = g;\n",
            ".global .u32 g;\n",
            ".global .u32 %r1;\n",
            ".version 7.8\n",
            ".alias last, one;\n",
        ];
        for (body, middle) in bodies.into_iter().flat_map(|body| middles.map(|middle| (body, middle))) {
            let text = [
                header,
                &function("one", ""),
                &function("two", body),
                middle,
                &function("three", ""),
                &function("last", ""),
            ]
            .concat();
            let read = |count| tables(&Module::read_in(text.as_bytes(), count).unwrap());
            (2..8).for_each(|count| assert_eq!(read(count), read(1), "{count} parts of\n{text}"));
        }
    }
}
