//! What can be judged only once the whole module is read: the uses of globals, types, comdats and nodes.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::lex::{self, Kind, Token};
use ptxfix_syntax::ir::{Details, Instruction, Signature, Statement, StatementKind, Type, type_name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::locals::shown;
use super::{Checker, Fault};
use crate::analysis::ir::{self, Module, Name, Role};
use crate::target::dialects::Form;
use crate::text::{nearest, quoted};

#[derive(Default)]
pub(super) struct Deferred {
    /// Each `@name` that stands as a value, with its type.
    globals: Vec<(Span, Type)>,
    /// The first call of each intrinsic, by its `@name` and the call's type.
    intrinsics: Vec<(Span, Signature)>,
    /// The index in that list of the last one with each name.
    last_intrinsics: FxHashMap<Vec<u8>, usize>,
    /// Each `%name` that had no type when it was used.
    types: Vec<Span>,
    /// Each `!5` that is used, and each statement that defines one.
    node_uses: Vec<Span>,
    nodes: Vec<Span>,
    /// The value of each `retainedNodes`.
    retained: Vec<Span>,
    /// The `$name` of each definition.
    comdats: Vec<Span>,
    /// The first token of each statement that did not parse, since it may define that name.
    unread: Vec<Span>,
    pub first_opaque: Option<Span>,
    first_typed: Option<Span>,
    first_loose: Option<Span>,
}

impl<'a> Checker<'a> {
    #[inline]
    pub(super) fn defer(&mut self, statement: &Statement, details: &Details) {
        let (text, deferred) = (self.text, &mut self.deferred);
        for &(pointer, _) in &details.pointers {
            let is_typed = text[pointer.end() - 1] == b'*';
            if is_typed { &mut deferred.first_typed } else { &mut deferred.first_opaque }
                .get_or_insert(pointer);
        }
        let unknown = details
            .named_types
            .iter()
            .filter(|name| !str::from_utf8(name.of(text)).is_ok_and(|name| self.types.has(name)));
        deferred.types.extend(unknown);
        deferred.node_uses.extend(&details.node_numbers);
        match &statement.kind {
            StatementKind::Instruction(_)
            | StatementKind::Label
            | StatementKind::FunctionEnd
            | StatementKind::DebugRecord(_) => return,
            StatementKind::Function(header) if header.has_body => return,
            StatementKind::Other if text[statement.span.start()] == b'$' => {
                deferred.comdats.extend(statement.comdats.first())
            }
            StatementKind::TypeDefinition(_) if self.types.define(text, statement) => {
                let name = self.first_token(statement.span);
                self.report(
                    Fault::Redefined,
                    name,
                    format!("the type {} is defined twice", quoted(name.of(text))),
                );
            }
            _ => {}
        }
        self.found.has_more_than_bodies = true;
    }

    pub(super) fn defer_global(&mut self, token: Span, of: &Type) {
        self.deferred.globals.push((token, of.clone()));
    }

    pub(super) fn defer_intrinsic(&mut self, callee: Span, call: &Instruction) {
        let Deferred { intrinsics, last_intrinsics, .. } = &mut self.deferred;
        let (name, parameters) = (callee.of(self.text), call.operands.iter().map(|operand| &operand.of));
        let Some(result) =
            call.of.as_ref().filter(|_| call.call.as_ref().is_some_and(|call| !call.is_variadic))
        else {
            return;
        };
        let last = last_intrinsics.get(name).map(|&index| &intrinsics[index].1);
        if !last.is_some_and(|last| last.result == *result && last.parameters.iter().eq(parameters.clone())) {
            last_intrinsics.insert(name.to_vec(), intrinsics.len());
            intrinsics.push((
                callee,
                Signature { result: result.clone(), parameters: parameters.cloned().collect() },
            ));
        }
    }

    pub(super) fn defer_node(&mut self, statement: Span) {
        self.deferred.nodes.push(statement);
    }

    pub(super) fn defer_retained(&mut self, list: Span) {
        self.deferred.retained.push(list);
    }

    pub(super) fn defer_unread(&mut self, tokens: &[Token]) {
        let firsts = tokens.iter().enumerate().filter(|(index, token)| *index == 0 || token.starts_line);
        self.deferred.unread.extend(firsts.map(|(_, token)| token.span));
    }

    /// Notes two types that differ only in what their pointers point to, unless they are abbreviations of one.
    pub(super) fn loose_pointer(&mut self, at: Span, one: &Type, other: &Type) {
        let is_abbreviated = |of: &Type| self.types.unabbreviated(of) != of;
        if !is_abbreviated(one) && !is_abbreviated(other) {
            self.deferred.first_loose.get_or_insert(at);
        }
    }

    /// Takes over what another has found in the text that follows.
    pub fn append(&mut self, later: Self) {
        let (own, mut more) = (&mut self.deferred, later.deferred);
        own.globals.append(&mut more.globals);
        own.intrinsics.append(&mut more.intrinsics);
        own.types.append(&mut more.types);
        own.node_uses.append(&mut more.node_uses);
        own.nodes.append(&mut more.nodes);
        own.retained.append(&mut more.retained);
        own.comdats.append(&mut more.comdats);
        own.unread.append(&mut more.unread);
        own.first_opaque = own.first_opaque.or(more.first_opaque);
        own.first_typed = own.first_typed.or(more.first_typed);
        own.first_loose = own.first_loose.or(more.first_loose);
        self.types = later.types;
        self.found.defects.extend(later.found.defects);
        self.found.numberings.extend(later.found.numberings);
        self.found.readers.append(later.found.readers);
        self.found.has_more_than_bodies |= later.found.has_more_than_bodies;
    }

    /// Hands the module its types and its defects.
    pub fn finish(mut self, module: &mut Module<'a>) {
        let mut deferred = std::mem::take(&mut self.deferred);
        let in_doubt = FxHashSet::from_iter(deferred.unread.iter().map(|token| token.of(self.text)));
        self.symbols(module);
        self.global_types(module, &deferred);
        self.intrinsic_types(module, &deferred);
        self.nodes(&deferred, &in_doubt);
        let (text, mut reported) = (self.text, in_doubt);
        let comdats = FxHashSet::from_iter(deferred.comdats.iter().map(|&name| lex::decode(text, name)));
        let mut undefined = Vec::from_iter(
            module
                .comdats
                .iter()
                .filter(|(name, _)| !comdats.contains(*name))
                .map(|(_, uses)| (uses[0], "comdat")),
        );
        undefined.extend(
            deferred
                .types
                .iter()
                .filter(|name| !self.types.has(&type_name(name.of(text))))
                .map(|&name| (name, "type")),
        );
        undefined.sort_unstable();
        for (name, noun) in undefined.into_iter().filter(|(name, _)| reported.insert(name.of(text))) {
            self.report(
                Fault::UndefinedGlobal,
                name,
                format!("the module defines no {noun} {}", quoted(name.of(text))),
            );
        }
        deferred.first_loose = deferred.first_loose.or(self.deferred.first_loose);
        self.pointers(&deferred);
        self.comments();
        let Self { types, found, .. } = self;
        (module.types, module.validity) = (types, found);
    }

    fn symbols(&mut self, module: &Module<'a>) {
        const MOST_SEARCHES: usize = 8;
        let (text, mut searches) = (self.text, 0..MOST_SEARCHES);
        for symbol in
            module.symbols.iter().filter(|symbol| symbol.declaration.is_none() && !symbol.is_in_doubt())
        {
            let at = symbol.span();
            if symbol.shown().starts_with(b"llvm.")
                && symbol.references.iter().all(|found| found.role == Role::Callee)
            {
                self.form(Form::UNDECLARED_INTRINSIC, at);
                continue;
            }
            let meant = searches.next().and_then(|_| {
                nearest(at.of(text), module.declarations().map(|(_, found)| found.name.of(text)))
            });
            self.report(
                Fault::UndefinedGlobal,
                at,
                format!("the module neither defines nor declares {}", quoted(at.of(text))),
            )
            .suggest(meant);
        }
        let numbered = module.numbered_globals();
        let wrong = numbered.iter().zip(0..).find(|(symbol, number)| symbol.name != Name::Number(*number));
        wrong.into_iter().for_each(|(symbol, _)| self.form(Form::GLOBAL_GAP, symbol.span()));
    }

    fn global_types(&mut self, module: &Module<'a>, deferred: &Deferred) {
        let mut value_types = FxHashMap::default();
        for (token, used_as) in &deferred.globals {
            let Some(declaration) =
                module.named_by(*token).and_then(|id| module.symbols[id].declaration.as_ref())
            else {
                continue;
            };
            let value_type = || match declaration.kind {
                ir::Kind::Function => {
                    module.header(declaration).map(|(header, _)| Type::Function(header.signature.into()))
                }
                _ => module.global(declaration).map(|global| global.of),
            };
            let is_typed = matches!(used_as, Type::Pointer { pointee: Some(_), .. });
            let pointee = is_typed
                .then(|| value_types.entry(declaration.name).or_insert_with(value_type).clone())
                .flatten();
            // An alias is in the address space of what it stands for.
            if declaration.kind != ir::Kind::Alias {
                let of = Type::Pointer { space: declaration.address_space, pointee: pointee.map(Box::new) };
                self.agree(*token, used_as, declaration.name, &of);
            }
        }
    }

    fn intrinsic_types(&mut self, module: &Module<'a>, deferred: &Deferred) {
        let mut seen = FxHashSet::default();
        for (callee, called) in deferred
            .intrinsics
            .iter()
            .filter(|(callee, called)| seen.insert((callee.of(module.text), called)))
        {
            let Some(declaration) =
                module.named_by(*callee).and_then(|id| module.symbols[id].declaration.as_ref())
            else {
                continue;
            };
            let Some((header, _)) = module.header(declaration) else { continue };
            let declared_count = header.signature.parameters.len();
            let (called, declared) =
                (Type::Function(called.clone().into()), Type::Function(header.signature.into()));
            // LLVM 22 writes these calls anew, whatever the declaration says.
            let is_upgraded = callee.of(self.text).starts_with(b"@llvm.lifetime.") && declared_count == 2;
            if !is_upgraded && !self.types.are_alike(&called, &declared) {
                let message = format!(
                    "{} is called as {}, and declared as {}",
                    quoted(callee.of(self.text)),
                    shown(&called),
                    shown(&declared)
                );
                // Either may be the wrong one.
                self.report(Fault::Disagreement, declaration.name, message.clone());
                self.report(Fault::Disagreement, *callee, message).definition = declaration.name;
            }
        }
    }

    fn nodes(&mut self, deferred: &Deferred, in_doubt: &FxHashSet<&[u8]>) {
        let text = self.text;
        let number = |token: Span| lex::number(token.of(text)[1..].trim_ascii());
        let mut defined = FxHashMap::default();
        for &statement in &deferred.nodes {
            let name = self.first_token(statement);
            let value = Span::new(name.end(), statement.end());
            if let Some((first, _)) = number(name).and_then(|number| defined.insert(number, (name, value))) {
                self.report(
                    Fault::Redefined,
                    name,
                    format!("the node {} is defined twice", quoted(name.of(text))),
                )
                .definition = first;
            }
        }
        let mut reported = FxHashSet::default();
        for &name in &deferred.node_uses {
            if number(name).is_some_and(|number| !defined.contains_key(&number) && reported.insert(number))
                && !in_doubt.contains(name.of(text))
            {
                self.report(
                    Fault::UndefinedGlobal,
                    name,
                    format!("the module defines no node {}", quoted(name.of(text))),
                );
            }
        }
        let mut seen = FxHashSet::default();
        let node = |number: u32| defined.get(&number).map(|&(_, value)| value);
        let is_new = |list: &&Span| seen.insert(list.of(text)) && retains_entity(text, **list, node);
        if let Some(&list) = deferred.retained.iter().find(is_new) {
            self.form(Form::RETAINED_ENTITY, list);
        }
    }

    /// Release 15 goes by the first pointer that it meets. Later ones take each for `ptr`.
    fn pointers(&mut self, deferred: &Deferred) {
        deferred.first_opaque.into_iter().for_each(|at| self.form(Form::OPAQUE_POINTER, at));
        let loose = match (deferred.first_typed, deferred.first_opaque) {
            (Some(typed), Some(opaque)) => (typed < opaque).then_some(opaque),
            (Some(_), None) => deferred.first_loose,
            _ => None,
        };
        self.found.has_loose_pointers = loose.is_some();
        loose.into_iter().for_each(|at| self.form(Form::LOOSE_POINTERS, at));
    }

    fn comments(&mut self) {
        if let Some(comment) = lex::block_comments(self.text).next() {
            self.form(Form::BLOCK_COMMENT, comment);
        }
    }
}

/// The number of each `!5` in some metadata.
pub(crate) fn nodes_of_tuple(text: &[u8], tuple: Span) -> impl Iterator<Item = u32> {
    let nodes = lex::tokens(text, tuple).filter(|token| token.kind == Kind::Metadata);
    nodes.filter_map(|token| lex::number(token.span.of(text)[1..].trim_ascii()))
}

/// Whether a function's `retainedNodes` has more than variables and labels. `node` gives a number's definition.
pub(crate) fn retains_entity(text: &[u8], list: Span, node: impl Fn(u32) -> Option<Span>) -> bool {
    let members = nodes_of_tuple(text, list).filter_map(&node).flat_map(|tuple| nodes_of_tuple(text, tuple));
    let mut kinds = members
        .filter_map(&node)
        .filter_map(|member| lex::tokens(text, member).find(|token| token.kind == Kind::Metadata));
    kinds.any(|kind| !matches!(kind.span.of(text), b"!DILocalVariable" | b"!DILabel"))
}
