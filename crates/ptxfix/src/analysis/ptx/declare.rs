//! Enters variables, registers and functions in the table.

use std::ops::Range;

use ptxfix_syntax::Span;
use ptxfix_syntax::ptx::{self, Declarator, Linkage, Storage};

use super::binder::Binder;
use super::module::{Conflict, Definition, Prototype, Role, Variables};
use super::named::is_builtin;
use super::position::Position;
use super::scope::MOST_RIVALS;
use super::symbol::{Kind, Layout, Passing, Symbol};
use crate::analysis::SymbolId;
use crate::toolchain::names::{self, Place};
use crate::toolchain::{limits, ptx_features, special};

impl<'a> Binder<'a> {
    fn variable(&mut self, storage: &Storage, declarator: &Declarator) -> Symbol<'a> {
        let text = self.module.text;
        let layout = Layout::new(text, storage, declarator);
        if layout.of_type.bits() == 128 || storage.data_type.of(text) == b".f16x2" {
            self.feature(storage.data_type);
        }
        storage.attribute.into_iter().for_each(|word| self.feature(word));
        Symbol {
            type_span: storage.data_type,
            range: declarator.range,
            layout,
            has_attribute: storage.attribute.is_some(),
            is_pointer: storage.is_pointer,
            ..Symbol::new(
                declarator.name.of(text),
                declarator.name,
                storage.space.map_or(Kind::Register, Kind::Variable),
            )
        }
    }

    fn linkage(&mut self, spelled: Option<(Linkage, Span)>) -> Linkage {
        let Some((linkage, word)) = spelled else { return Linkage::Internal };
        if matches!(linkage, Linkage::Weak | Linkage::Common) {
            self.feature(word);
        }
        linkage
    }

    pub(super) fn variables(&mut self, span: Span, statement: &ptx::Variables) {
        let linkage = self.linkage(statement.linkage);
        let (mut names, mut has_initializer) = (Vec::new(), false);
        for declarator in &statement.declarators {
            let symbol = self.variable(&statement.storage, declarator);
            if declarator.initializer.is_some() || self.scopes.depth() == 0 {
                self.module.definitions.push(Definition {
                    declarator: declarator.clone(),
                    kind: symbol.kind,
                    layout: symbol.layout,
                    linkage,
                });
            }
            let id =
                self.declare(Symbol { linkage, is_defined: linkage != Linkage::Extern, ..symbol }, false);
            if declarator.initializer.is_some() || self.module.symbols[id].is_global() {
                names.push((declarator.name, id));
            }
            let Some(initializer) = &declarator.initializer else { continue };
            has_initializer = true;
            initializer.mask.into_iter().for_each(|mask| self.syntax(ptx_features::MASK, mask));
            for &(name, is_grouped) in &initializer.names {
                self.bind(name, Position { is_grouped, ..Position::new(Role::Initializer) });
            }
        }
        if !names.is_empty() {
            self.module.variables.push(Variables { span, linkage, names, has_initializer });
        }
    }

    pub(super) fn function(&mut self, span: Span, function: &ptx::Function) {
        let ptx::Function { name, linkage, has_body, signature_end, ref directives, .. } = *function;
        let text = self.module.text;
        function.attribute.into_iter().for_each(|word| self.feature(word));
        for directive in directives {
            if text[directive.name.start()] == b'"' {
                self.pragma(directive.name)
            } else {
                self.feature(directive.name)
            }
        }
        if has_body {
            // Functions do not nest. An excerpt may have lost the braces that close the last one.
            self.close_blocks();
        }
        let kind = if function.is_kernel { Kind::Kernel } else { Kind::Function };
        let own = self.linkage(linkage);
        let symbol = Symbol { linkage: own, is_defined: has_body, ..Symbol::new(name.of(text), name, kind) };
        let symbol = self.declare_function(symbol);

        let conflicts = self.module.conflicts.len();
        self.open_block();
        let outer = self.function.replace((self.module.prototypes.len() as u32, self.scopes.depth()));
        let [results, parameters] =
            [(&function.results, Passing::Result), (&function.parameters, Passing::Parameter)].map(
                |(list, passing)| -> Range<SymbolId> {
                    let first = self.module.symbols.len();
                    for (storage, declarator) in list {
                        let parameter = self.variable(storage, declarator);
                        self.declare(Symbol { passing, ..parameter }, function.is_kernel);
                    }
                    first..self.module.symbols.len()
                },
            );
        let layouts = self.module.symbols[parameters.clone()].iter().map(|parameter| parameter.layout);
        if function.is_kernel
            && (limits::OLD_PARAMETERS + 1..=limits::PARAMETERS).contains(&Layout::total(layouts))
        {
            self.syntax(ptx_features::LARGE_PARAMETERS, name);
        }
        let header = if has_body { Span::new(span.start(), function.header_end) } else { span };
        self.module.prototypes.push(Prototype {
            symbol,
            span: header,
            signature_end,
            kind,
            linkage,
            has_body,
            directives: directives.clone(),
            results,
            parameters,
        });
        if !has_body {
            // ptxas lets a prototype repeat a parameter's name.
            self.module.conflicts.truncate(conflicts);
            self.function = outer;
            self.close_block();
        }
    }

    fn declare_function(&mut self, symbol: Symbol<'a>) -> SymbolId {
        let (name, symbols) = (symbol.name, &mut self.module.symbols);
        let local = self.local_functions.remove(name);
        if let Some(id) = local
            && self.scopes.lookup(symbols, name).next().is_none()
        {
            self.scopes.declare(symbols, id);
        }
        let id = self.declare(symbol, false);
        if self.module.symbols[id].scope != 0 {
            self.local_functions.insert(name, id);
        }
        id
    }

    /// A label in a section may have a symbol's name. Debug data then cannot tell the two apart, so they are one here.
    pub(super) fn section_label(&mut self, name: Span) {
        let spelling = name.of(self.module.text);
        let known = self.scopes.lookup(&self.module.symbols, spelling).next();
        match known.filter(|&(id, _)| self.module.symbols[id].is_global()) {
            Some((id, _)) => self.record(name, id, Role::Debug),
            None => _ = self.declare(Symbol::new(spelling, name, Kind::Label), false),
        }
    }

    /// Enters a declaration. A module's second declaration of a symbol is a use of the first.
    pub fn declare(&mut self, mut symbol: Symbol<'a>, in_kernel_header: bool) -> SymbolId {
        symbol.scope = self.scopes.current();
        let symbols = &mut self.module.symbols;
        let nearest = self.scopes.lookup(symbols, symbol.name).next();
        let earlier = nearest.map(|(id, _)| id).filter(|_| symbol.range.is_none());
        if let Some(id) = earlier.filter(|&id| symbols[id].is_declared_again_by(&symbol)) {
            symbols[id].absorb(&symbol);
            self.record(symbol.span, id, Role::Redeclaration);
            return id;
        }

        let place = match () {
            () if symbol.is_global() || symbol.kind == Kind::Label => Place::Module,
            () if in_kernel_header => Place::KernelParameter,
            () => Place::Local,
        };
        symbol.fault = names::fault(symbol.name, place);
        symbol.function = self.function.map(|(index, _)| index);
        symbol.asm = self.asm;
        self.note_name(&symbol);
        let symbols = &mut self.module.symbols;
        let member = symbol.range.and_then(|size| self.scopes.member_of(symbols, symbol.name, size));
        let id = symbols.len();
        symbols.push(symbol);
        self.scopes.declare(symbols, id);

        let symbol = &mut symbols[id];
        let hidden = earlier.or(symbol.below.map(|below| below as usize)).or(member);
        let is_ordinary = symbol.is_register() && symbol.name.starts_with(b"%") && symbol.fault.is_none();
        symbol.tracked = !is_ordinary || symbol.asm.is_some() || is_builtin(symbol.name) || hidden.is_some();
        if let Some(first) = hidden.filter(|&first| symbols[first].scope == symbols[id].scope) {
            self.note_duplicates(first, id);
        }
        id
    }

    /// Notes what is special about a name while it is at hand.
    fn note_name(&mut self, symbol: &Symbol<'a>) {
        let (name, is_range) = (symbol.name, symbol.range.is_some());
        let before_dot = memchr::memchr(b'.', name).map(|dot| &name[..dot]);
        self.has_builtin_name |=
            is_builtin(name) || before_dot.is_some_and(is_builtin) || is_range && special::has_stem(name);
        self.has_illegal_name |= symbol.fault.is_some();
        self.has_register_like_name |= if symbol.scope == 0 {
            is_range || symbol.starts_with("%") || symbol.is_register()
        } else {
            is_range && !symbol.starts_with("%")
        };
        if names::has_filler(name) && !symbol.span.is_empty() {
            self.module.like_new_names.push((name, symbol.range));
        }
    }

    fn note_duplicates(&mut self, first: SymbolId, second: SymbolId) {
        let symbols = &self.module.symbols;
        // The nearest may get a new name, and leave those below it in the way.
        let below = |&other: &SymbolId| symbols[other].below.map(|below| below as usize);
        let is_rival = |&other: &SymbolId| {
            symbols[other].scope == symbols[second].scope
                && !(symbols[other].is_global() && symbols[second].is_global())
        };
        let others = std::iter::successors(below(&first), below).take(MOST_RIVALS).filter(is_rival);
        let rivals = [first].into_iter().chain(others);
        self.module.conflicts.extend(rivals.map(|first| Conflict::Duplicate { first, second }));
    }
}
