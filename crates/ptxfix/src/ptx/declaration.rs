//! Declarations of variables, registers and functions.

use std::ops::Range;

use super::fit::{Position, is_builtin};
use super::module::{
    Conflict, Kind, Linkage, Prototype, RegisterType, Role, Space, Symbol, SymbolId, Variables,
};
use super::scan::Scanner;
use super::scope::MOST_RIVALS;
use super::{features, lex};
use crate::naming::{self, Fault};
use crate::span::Span;

/// The directives in front of a declared name.
struct Prefix {
    kind: Option<Kind>,
    linkage: Option<(Linkage, Span)>,
    type_span: Span,
}

impl Prefix {
    fn symbol<'a>(&self, text: &'a [u8], name: Span, kind: Kind) -> Symbol<'a> {
        let linkage = self.linkage.map_or(Linkage::Internal, |(linkage, _)| linkage);
        Symbol {
            type_span: self.type_span,
            linkage,
            is_defined: linkage != Linkage::Extern,
            ..Symbol::new(name.of(text), name, kind)
        }
    }
}

impl<'a> Scanner<'a> {
    pub(super) fn declaration(&mut self) {
        let start = self.at;
        let prefix = self.prefix();
        match prefix.kind {
            Some(kind @ (Kind::Function | Kind::Kernel)) => self.function(start, &prefix, kind),
            Some(kind) => self.variables(start, &prefix, kind),
            None => {}
        }
    }

    fn variables(&mut self, start: usize, prefix: &Prefix, kind: Kind) {
        let (mut first, mut has_initializer, known) = (None, false, self.module.symbols.len());
        while let Some(symbol) = self.declarator(prefix, kind) {
            let declared = (symbol.span, self.add(symbol, false));
            first.get_or_insert(declared);

            if self.eat(b'=') {
                has_initializer = true;
                self.initializer();
            }
            if !self.eat(b',') {
                break;
            }
        }
        if !self.eat(b';') {
            self.note_broken(
                self.at,
                first.map(|(_, id)| id).into_iter().chain(known..self.module.symbols.len()),
            );
        }
        if let Some(first) = first.filter(|&(_, id)| has_initializer || self.module.symbols[id].is_global()) {
            let (span, linkage) =
                (Span::new(start, self.at), prefix.linkage.map_or(Linkage::Internal, |(linkage, _)| linkage));
            self.module.variables.push(Variables { span, linkage, first, has_initializer });
        }
    }

    /// Notes that a declaration goes wrong at an offset. A piece without a header may stop anywhere.
    fn note_broken(&mut self, at: usize, symbols: impl Iterator<Item = SymbolId>) {
        let (text, next) = (self.module.text, lex::trivia(self.module.text, at));
        if next < text.len() || self.module.header.end > 0 {
            self.module.broken.extend(symbols.map(|id| (Span::new(next, text.len().min(next + 1)), id)));
        }
    }

    fn prefix(&mut self) -> Prefix {
        let text = self.module.text;
        let mut prefix = Prefix { kind: None, linkage: None, type_span: Span::default() };
        let (mut register, mut is_pointer) = (RegisterType::default(), false);
        while let (dot, b'.') = self.peek() {
            let end = lex::word(text, dot + 1);
            let (word, span) = (&text[dot + 1..end], Span::new(dot, end));
            let next = lex::trivia(text, end);
            // After the type or `.func`, few directives can follow. Any other dot starts the name.
            let is_open =
                prefix.type_span.is_empty() && !matches!(prefix.kind, Some(Kind::Function | Kind::Kernel));
            let before = std::mem::replace(&mut self.at, end);
            match word {
                b"align" if lex::byte(text, next).is_ascii_digit() => self.at = lex::word(text, next),
                b"attribute" if lex::byte(text, next) == b'(' => {
                    self.skip_group(next, b'(', b')');
                    self.feature(Span::new(
                        lex::trivia(text, next + 1),
                        lex::opcode(text, lex::trivia(text, next + 1)),
                    ));
                }
                b"ptr" if prefix.kind == Some(Kind::Variable(Space::Param)) => is_pointer = true,
                _ if is_pointer && Space::named(word).is_some() => {}
                _ if !is_open || word.is_empty() => {
                    self.at = before;
                    break;
                }
                b"visible" => prefix.linkage = Some((Linkage::Visible, span)),
                b"extern" => prefix.linkage = Some((Linkage::Extern, span)),
                b"weak" => prefix.linkage = Some((Linkage::Weak, span)),
                b"common" => prefix.linkage = Some((Linkage::Common, span)),
                b"func" => prefix.kind = Some(Kind::Function),
                b"entry" => prefix.kind = Some(Kind::Kernel),
                b"reg" => prefix.kind = Some(Kind::Register(register)),
                b"v2" | b"v4" | b"v8" => register.is_vector = true,
                _ => match (Space::named(word), lex::data_type(word)) {
                    (Some(space), _) => prefix.kind = Some(Kind::Variable(space)),
                    (_, Some(found)) => {
                        ((register.bits, register.is_float), prefix.type_span) = (found, span);
                        if register.bits == 128 {
                            self.feature(span);
                        }
                    }
                    _ => self.feature(span),
                },
            }
        }
        if let Some(Kind::Register(declared)) = &mut prefix.kind {
            *declared = register;
        }
        prefix
    }

    fn skip_group(&mut self, from: usize, open: u8, close: u8) {
        let text = self.module.text;
        let mut depth = 0;
        let stop = (from..text.len()).find(|&at| {
            depth += i32::from(text[at] == open) - i32::from(text[at] == close);
            depth == 0 || text[at] == b';'
        });
        self.at = stop.map_or(text.len(), |stop| stop + usize::from(text[stop] == close));
    }

    /// Reads a name, however illegal, and the size of `name<size>`.
    pub(super) fn declared_name(&mut self, may_be_range: bool) -> (Span, Option<u32>) {
        let (text, start) = (self.module.text, self.peek().0);
        let mut end = lex::loose_name(text, start);
        while end > start && lex::byte(text, end) == b':' && lex::is_loose(lex::byte(text, end + 1)) {
            end = lex::loose_name(text, end + 1);
        }
        if end == start {
            return (Span::at(start), None);
        }
        self.at = end;
        if may_be_range {
            let apart = lex::blanks(text, end);
            let close = if lex::byte(text, apart) == b'<' { lex::loose_name(text, apart) } else { end };
            if let Some(inside) = text[start..close].strip_suffix(b">")
                && let Some(open @ 1..) = memchr::memrchr(b'<', inside)
                && let Some(size) = lex::integer(&inside[open + 1..])
            {
                self.at = close;
                return (Span::new(start, end.min(start + open)), Some(size));
            }
        }
        (Span::new(start, end), None)
    }

    fn declarator(&mut self, prefix: &Prefix, kind: Kind) -> Option<Symbol<'a>> {
        let (name, range) = self.declared_name(true);
        let mut symbol = Symbol { range, ..prefix.symbol(self.module.text, name, kind) };
        while let (open, b'[') = self.peek() {
            self.skip_group(open, b'[', b']');
            symbol.is_array = true;
        }
        (!name.is_empty()).then_some(symbol)
    }

    fn initializer(&mut self) {
        let text = self.module.text;
        let (mut braces, mut parentheses) = (0u32, 0u32);
        loop {
            // Tables are long runs of `12, `.
            while braces > 0
                && !self.has_lookalike
                && let Some(end) =
                    self.scopes.plain.operand(text, self.at).filter(|&end| text[end..].starts_with(b", "))
            {
                self.at = end + 2;
            }
            let (at, byte) = self.peek();
            if at == text.len() || byte == b';' || braces == 0 && matches!(byte, b',' | b'}') {
                return;
            }
            self.at = at + 1;
            let word_end = lex::word(text, at);
            let after = lex::byte(text, lex::blanks(text, word_end));
            match byte {
                b'{' => braces += 1,
                b'}' => braces -= 1,
                b'(' => parentheses += 1,
                b')' => parentheses = parentheses.saturating_sub(1),
                b',' => self.at = lex::blanks(text, self.at),
                b'+' => {}
                // `generic(g)` and `0xFF(g)` are operators.
                _ if word_end > at && after == b'(' => {
                    self.at = word_end;
                    if byte == b'0' {
                        self.syntax(features::MASK, Span::new(at, word_end));
                    }
                }
                // `filter_mode = nearest` sets a sampler's field.
                _ if word_end > at && after == b'=' => {
                    self.at = word_end;
                    self.eat(b'=');
                    self.token();
                }
                b'0'..=b'9'
                    if matches!(after, b',' | b'}')
                        && !self.has_builtin_name
                        && lex::is_number(&text[at..word_end]) =>
                {
                    self.at = word_end
                }
                _ => {
                    self.at = at;
                    self.name(Position { is_grouped: parentheses > 0, ..Position::new(Role::Initializer) });
                }
            }
        }
    }

    fn function(&mut self, start: usize, prefix: &Prefix, kind: Kind) {
        let text = self.module.text;
        let (results, results_end) = self.parameter_list();
        let (name, _) = self.declared_name(false);
        let (parameters, parameters_end) = self.parameter_list();
        let signature_end = self.at;
        let no_return = self.tuning_directives();
        let end = self.at;
        let has_body = self.eat(b'{');
        let is_ended = has_body || self.eat(b';');
        let end = if has_body { end } else { self.at };
        if has_body {
            // Functions do not nest. An excerpt may have lost the braces that close the last one.
            self.close_blocks();
        }
        if name.is_empty() {
            return;
        }

        let symbol = self.add(Symbol { is_defined: has_body, ..prefix.symbol(text, name, kind) }, false);
        let conflicts = self.module.conflicts.len();
        self.open_block();
        let outer = self.function.replace((self.module.prototypes.len() as u32, self.scopes.depth()));
        let [results, parameters] = [results, parameters].map(|list| -> Range<SymbolId> {
            let first = self.module.symbols.len();
            for parameter in list {
                self.add(parameter, kind == Kind::Kernel);
            }
            first..self.module.symbols.len()
        });
        if !(is_ended && results_end && parameters_end) {
            self.note_broken(signature_end, [symbol].into_iter().chain(results.start..parameters.end));
        }
        self.module.prototypes.push(Prototype {
            symbol,
            span: Span::new(start, end),
            signature_end,
            kind,
            linkage: prefix.linkage,
            has_body,
            no_return,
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

    /// Also tells whether it ends as it should.
    fn parameter_list(&mut self) -> (Vec<Symbol<'a>>, bool) {
        let mut parameters = Vec::new();
        if self.eat(b'(') {
            loop {
                let prefix = self.prefix();
                parameters.extend(prefix.kind.and_then(|kind| self.declarator(&prefix, kind)));
                if !self.eat(b',') {
                    break;
                }
            }
            return (parameters, self.eat(b')'));
        }
        (parameters, true)
    }

    /// `.maxntid 256, 1, 1`, `.noreturn` and their kind, between the parameters and the body. Gives the `.noreturn`.
    fn tuning_directives(&mut self) -> Option<Span> {
        let (text, mut no_return) = (self.module.text, None);
        loop {
            let (at, byte) = self.peek();
            match (byte, &text[at..lex::opcode(text, at)]) {
                (_, b".pragma") => self.pragma(),
                (_, b".visible" | b".extern" | b".weak" | b".func" | b".entry" | b".global" | b".reg") => {
                    return no_return;
                }
                (b'.', word) => {
                    self.at = at + word.len();
                    self.feature(Span::new(at, self.at));
                    no_return = no_return.or((word == b".noreturn").then(|| Span::new(at, self.at)));
                }
                (b'0'..=b'9', word) => self.at = at + word.len(),
                (b',', _) => self.at = at + 1,
                _ => return no_return,
            }
        }
    }

    /// Enters a declaration. A module's second declaration of a symbol is a use of the first.
    pub(super) fn add(&mut self, mut symbol: Symbol<'a>, in_kernel_header: bool) -> SymbolId {
        symbol.scope = self.scopes.current();
        self.matches.clear();
        self.scopes.lookup(&self.module.symbols, symbol.name, &mut self.matches);
        let earlier = self.matches.first().map(|&(id, _)| id).filter(|_| symbol.range.is_none());
        if let Some(id) = earlier
            && let first = &mut self.module.symbols[id]
            && first.is_global()
            && first.range.is_none()
            && symbol.is_global()
            && first.is_function() == symbol.is_function()
            && !(first.is_defined && symbol.is_defined)
        {
            if symbol.is_defined {
                (first.is_defined, first.kind) = (true, symbol.kind);
            }
            if symbol.linkage != Linkage::Extern
                && (symbol.linkage != Linkage::Internal || first.linkage == Linkage::Extern)
            {
                first.linkage = symbol.linkage;
            }
            self.record(symbol.span, id, Role::Redeclaration);
            return id;
        }

        let id = self.module.symbols.len();
        symbol.fault = naming::fault(symbol.name, symbol.place(in_kernel_header));
        symbol.function = self.function.map(|(index, _)| index);
        symbol.asm = self.asm;
        if matches!(symbol.fault, Some(Fault::Character(_) | Fault::LeadingDigit)) {
            self.longest_illegal = self.longest_illegal.max(symbol.name.len());
            self.has_lookalike |=
                matches!(symbol.name, [b'-' | b'0'..=b'9', ..]) || symbol.name.contains(&b'+');
        }
        let is_builtin = is_builtin(symbol.name);
        self.has_builtin_name |= is_builtin;
        self.has_lookalike |= is_builtin;
        let is_plain = symbol.is_register()
            && symbol.name.starts_with(b"%")
            && symbol.fault.is_none()
            && symbol.asm.is_none();
        let member =
            symbol.range.and_then(|size| self.scopes.member_of(&self.module.symbols, symbol.name, size));
        self.module.symbols.push(symbol);
        self.scopes.declare(&mut self.module.symbols, id);

        let symbols = &mut self.module.symbols;
        let hidden = earlier.or(symbols[id].below.map(|below| below as usize)).or(member);
        symbols[id].tracked = !is_plain || is_builtin || hidden.is_some();
        if let Some(size) = symbols[id].range.filter(|_| !symbols[id].tracked) {
            self.scopes.plain.set(symbols[id].name, size);
        }
        if let Some(first) = hidden.filter(|&first| symbols[first].scope == symbols[id].scope) {
            self.module.conflicts.push(Conflict::Duplicate { first, second: id });
            // The nearest may get a new name, and leave those below it in the way.
            let below = |&other: &SymbolId| symbols[other].below.map(|below| below as usize);
            let is_rival = |&other: &SymbolId| {
                symbols[other].scope == symbols[id].scope
                    && !(symbols[other].is_global() && symbols[id].is_global())
            };
            let others = std::iter::successors(below(&first), below).take(MOST_RIVALS).filter(is_rival);
            self.module.conflicts.extend(others.map(|first| Conflict::Duplicate { first, second: id }));
        }
        id
    }
}
