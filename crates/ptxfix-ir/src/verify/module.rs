//! What can be judged only once the whole module is read: the uses of globals, types, comdats and nodes.

use std::cell::RefCell;

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Part, PartKind, StatementKind, Type, lex};
use ptxfix_syntax::text::{nearest, quoted};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Attached, ErrorKind, NodeUse, Verification, Verifier, shown};
use crate::dialects::Form;
use crate::metadata::NodeSummary;
use crate::{Kind, Module, Name, Role, graph};

/// What an item leaves to be checked against the others.
#[derive(Debug, Default)]
pub(crate) struct Deferred {
    /// Each `@name` that stands as a value, with its type.
    pub globals: Vec<(Span, Type)>,
    /// Each `%name` that had no type when the item was read.
    pub types: Vec<(Span, std::sync::Arc<str>)>,
    pub nodes: Vec<NodeUse>,
    /// The `!5` of each `retainedNodes`, with its number.
    pub retained: Vec<(Span, u32)>,
    pub attached: Vec<Attached>,
    /// The `!5` of each `llvm.experimental.noalias.scope.decl`, with its number.
    pub declared_scopes: Vec<(Span, u32)>,
    /// The name of each global that has a bare `comdat`.
    pub own_comdats: Vec<Span>,
    /// The callee of the first call that has each group of attributes, with the group's number.
    pub call_groups: Vec<(Span, u32)>,
    /// Each call that has no `!dbg`, from its callee on, with the number of its function's `DISubprogram`.
    pub unlocated: Vec<(Span, u32)>,
    /// The first token of each line that does not parse, since it may define that name.
    pub unread: Vec<Span>,
    pub first_opaque: Option<Span>,
    pub first_typed: Option<Span>,
    /// The first place at which two typed pointers disagree.
    pub first_loose: Option<Span>,
    pub first_record: Option<Span>,
    /// The first callee such as `@llvm.dbg.value`.
    pub first_debug_call: Option<Span>,
}

/// Joins what the items have, and checks what they have deferred. Also tells whether the module has loose pointers.
pub(crate) fn module(module: &Module) -> (Verification, bool) {
    let mut verifier = Verifier::new(module.text, module.types);
    for item in module.items {
        verifier.out.errors.extend_from_slice(&item.verification.errors);
        verifier.out.numberings.extend_from_slice(&item.verification.numberings);
        verifier.out.limits.append(item.verification.limits);
    }
    verifier.symbols(module);
    verifier.global_types(module);
    verifier.intrinsic_types(module);
    verifier.callee_pointers(module);
    verifier.redefined_nodes(module);
    verifier.definitions(module);
    verifier.recursive_types(module);
    verifier.uses_of_globals(module);
    verifier.global_use_lists(module);
    verifier.intrinsic_signatures(module);
    verifier.declared_scopes(module);
    verifier.function_attributes(module);
    verifier.attached_nodes(module);
    verifier.known_lists(module);
    verifier.debug_graph(module);
    if let Some((record, _)) = deferred(module)
        .find_map(|item| item.first_record)
        .zip(deferred(module).find_map(|item| item.first_debug_call))
    {
        let message = "a module cannot have both debug records and calls of `llvm.dbg.*`";
        verifier.report(ErrorKind::Metadata, record, message.to_owned());
    }
    let has_loose_pointers = verifier.pointers(module);
    if let Some(comment) = lex::block_comments(module.text, Span::new(0, module.text.len())).next() {
        verifier.form(Form::BLOCK_COMMENT, comment);
    }
    (verifier.out, has_loose_pointers)
}

fn deferred<'a>(module: &Module<'a>) -> impl Iterator<Item = &'a Deferred> {
    module.items.iter().map(|item| &item.deferred)
}

impl Verifier<'_> {
    #[inline]
    pub(super) fn part(&mut self, &Part { ref kind, span }: &Part) {
        match kind {
            PartKind::Pointer { is_typed: true, .. } => _ = self.deferred.first_typed.get_or_insert(span),
            PartKind::Pointer { .. } => _ = self.deferred.first_opaque.get_or_insert(span),
            PartKind::NamedType(name) if !self.types.has(name) => {
                self.deferred.types.push((span, name.clone()))
            }
            &PartKind::Node(number) => self.deferred.nodes.push(NodeUse { span, number, wanted: None }),
            PartKind::ProgramSpace(_) => self.form(Form::PROGRAM_SPACE, span),
            PartKind::Alignment => self.alignment(span),
            _ => {}
        }
    }

    /// Notes two types that differ only in what their pointers point to, unless they are abbreviations of one.
    pub(super) fn loose_pointer(&mut self, at: Span, one: &Type, other: &Type) {
        let is_abbreviated = |ty: &Type| self.types.unabbreviated(ty) != ty;
        if !is_abbreviated(one) && !is_abbreviated(other) {
            self.deferred.first_loose.get_or_insert(at);
        }
    }

    fn symbols(&mut self, module: &Module) {
        const MOST_SEARCHES: usize = 8;
        let (text, mut searches) = (self.text, 0..MOST_SEARCHES);
        for symbol in
            module.symbols.iter().filter(|symbol| symbol.declaration.is_none() && !symbol.is_in_doubt())
        {
            let at = symbol.span();
            if symbol.is_intrinsic() && symbol.references.iter().all(|mention| mention.role == Role::Callee) {
                self.form(Form::UNDECLARED_INTRINSIC, at);
                continue;
            }
            let meant = searches.next().and_then(|_| {
                nearest(at.of(text), module.declarations().map(|(_, declaration)| declaration.name.of(text)))
            });
            let message = format!("the module neither defines nor declares {}", quoted(at.of(text)));
            self.report(ErrorKind::UndefinedGlobal, at, message).suggest(meant);
        }
        let numbered = module.numbered_globals();
        let wrong = numbered.iter().zip(0..).find(|(symbol, number)| symbol.name != Name::Number(*number));
        wrong.into_iter().for_each(|(symbol, _)| self.form(Form::GLOBAL_GAP, symbol.span()));
    }

    fn global_types(&mut self, module: &Module) {
        for (token, used_as) in deferred(module).flat_map(|item| &item.globals) {
            let declaration = module.named_by(*token).and_then(|id| module.symbols[id].declaration.as_ref());
            // The text need not say which address space an alias is in.
            let Some(declaration) = declaration.filter(|declaration| declaration.kind != Kind::Alias) else {
                continue;
            };
            let pointee = match &declaration.statement.kind {
                _ if matches!(used_as, Type::Pointer { pointee: None, .. }) => None,
                StatementKind::Function(header) => Some(Type::Function(header.signature.clone())),
                _ => declaration.global().map(|global| global.ty.clone()),
            };
            let ty = Type::Pointer { space: declaration.address_space, pointee: pointee.map(Into::into) };
            self.agree(*token, used_as, declaration.name, &ty);
        }
    }

    /// Notes a call whose typed pointers point to other types than those of its callee do.
    fn callee_pointers(&mut self, module: &Module) {
        if deferred(module).all(|item| item.first_typed.is_none()) {
            return;
        }
        for symbol in &module.symbols {
            let Some(header) = symbol.header() else { continue };
            for (callee, called) in symbol.differing_calls() {
                let mut pairs = called.types().zip(header.signature.types());
                if let Some((one, other)) =
                    pairs.find(|(one, other)| one != other && self.types.are_alike(one, other))
                {
                    self.loose_pointer(callee, one, other);
                }
            }
        }
    }

    fn intrinsic_types(&mut self, module: &Module) {
        for symbol in module.symbols.iter().filter(|symbol| symbol.is_intrinsic()) {
            let Some(header) = symbol.header() else { continue };
            // LLVM 22 writes these calls anew, whatever the declaration says.
            if symbol.starts_with("llvm.lifetime.") && header.signature.parameters.len() == 2 {
                continue;
            }
            let (declared, mut seen) = (Type::Function(header.signature.clone()), FxHashSet::default());
            for (callee, called) in symbol.differing_calls() {
                if *called == *header.signature || called.is_variadic() || !seen.insert(called) {
                    continue;
                }
                let called = Type::Function(called.clone().into());
                if !self.types.are_alike(&called, &declared) {
                    let name = quoted(callee.of(self.text));
                    let (called, declared) = (shown(&called), shown(&declared));
                    let message = format!("{name} is called as {called}, and declared as {declared}");
                    // Either may be the wrong one.
                    self.report(ErrorKind::Disagreement, header.name, message.clone());
                    self.report(ErrorKind::Disagreement, callee, message).definition = header.name;
                }
            }
        }
    }

    fn redefined_nodes(&mut self, module: &Module) {
        let nodes = || module.items.iter().flat_map(|item| &item.nodes);
        let (text, mut firsts) = (self.text, FxHashMap::default());
        // The module has the last definition of each.
        let repeated = nodes().filter(|node| module.nodes[&node.number].statement != node.statement);
        for &NodeSummary { number, statement, .. } in repeated {
            firsts.entry(number).or_insert(statement);
        }
        for &NodeSummary { number, statement, .. } in nodes() {
            if let Some(first) = firsts.get(&number).filter(|&&first| first != statement) {
                let [name, first] =
                    [statement, *first].map(|statement| lex::token(text, statement.start()).span);
                let message = format!("the node {} is defined twice", quoted(name.of(text)));
                self.report(ErrorKind::Redefined, name, message).definition = first;
            }
        }
    }

    /// Each type, comdat and node that is used has a definition, and no type has two.
    fn definitions(&mut self, module: &Module) {
        let (text, mut types, mut comdats) = (self.text, FxHashSet::default(), FxHashSet::default());
        for statement in module.outline() {
            match &statement.kind {
                StatementKind::TypeDefinition { name, name_span, .. } if !types.insert(name) => {
                    let message = format!("the type {} is defined twice", quoted(&**name));
                    self.report(ErrorKind::Redefined, *name_span, message);
                }
                StatementKind::Comdat(name) if !comdats.insert(lex::decode(text, *name)) => {
                    self.report(
                        ErrorKind::Redefined,
                        *name,
                        format!("the comdat {} is defined twice", quoted(name.of(text))),
                    );
                }
                _ => {}
            }
        }
        let undefined_comdats = module.comdats.iter().filter(|(name, _)| !comdats.contains(*name));
        let mut undefined = Vec::from_iter(undefined_comdats.map(|(_, uses)| (uses[0], "comdat")));
        for item in deferred(module) {
            let missing = item.types.iter().filter(|(_, name)| !self.types.has(name));
            undefined.extend(missing.map(|&(at, _)| (at, "type")));
            let nodes = item.nodes.iter().filter(|used| module.node_kind(used.number).is_none());
            undefined.extend(nodes.map(|used| (used.span, "node")));
            let lone = item
                .own_comdats
                .iter()
                .filter(|&&name| module.is_read_whole() && !comdats.contains(&lex::decode(text, name)));
            undefined.extend(lone.map(|&name| (name, "comdat for")));
        }
        let key = |&token: &Span| (text[token.start()], Name::of(text, token));
        let mut excused = FxHashSet::from_iter(deferred(module).flat_map(|item| &item.unread).map(key));
        for (name, noun) in undefined.into_iter().filter(|(name, _)| excused.insert(key(name))) {
            let message = format!("the module defines no {noun} {}", quoted(name.of(text)));
            self.report(ErrorKind::UndefinedGlobal, name, message);
        }
        let mut seen = FxHashSet::default();
        let mut retained = deferred(module).flat_map(|item| &item.retained);
        let retaining = retained.find(|&&(_, tuple)| seen.insert(tuple) && module.retains_entity(tuple));
        if let Some(&(list, _)) = retaining {
            self.form(Form::RETAINED_ENTITY, list);
        }
    }

    /// No struct holds itself, other than through a pointer.
    fn recursive_types(&mut self, module: &Module) {
        let definitions = Vec::from_iter(module.outline().filter_map(|statement| match &statement.kind {
            StatementKind::TypeDefinition { name, name_span, body } => {
                Some((name, *name_span, body.as_ref()?))
            }
            _ => None,
        }));
        let indexes = FxHashMap::from_iter(definitions.iter().enumerate().map(|(index, own)| (own.0, index)));
        let held = |body: &Type| {
            let found = RefCell::new(Vec::new());
            body.holds(&|part| {
                if let Type::Named(name) = part {
                    found.borrow_mut().extend(indexes.get(name));
                }
                false
            });
            found.into_inner()
        };
        let edges = Vec::from_iter(definitions.iter().map(|own| held(own.2)));
        for (_, index) in graph::walk(&edges, 0..edges.len()).cycles {
            let (name, at, _) = definitions[index];
            self.report(
                ErrorKind::Type,
                at,
                format!("the type {} holds itself, so it has no size", quoted(&**name)),
            )
            .advise("make that member a pointer");
        }
    }

    /// Release 15 goes by the first pointer that it meets, and later ones take each for `ptr`. Tells whether only
    /// those can read the module.
    fn pointers(&mut self, module: &Module) -> bool {
        let first = |place: fn(&Deferred) -> Option<Span>| deferred(module).find_map(place);
        let first_opaque = first(|item| item.first_opaque);
        first_opaque.into_iter().for_each(|at| self.form(Form::OPAQUE_POINTER, at));
        let loose = match (first(|item| item.first_typed), first_opaque) {
            (Some(typed), Some(opaque)) => (typed < opaque).then_some(opaque),
            (Some(_), None) => first(|item| item.first_loose).or(self.deferred.first_loose),
            _ => None,
        };
        loose.into_iter().for_each(|at| self.form(Form::LOOSE_POINTERS, at));
        loose.is_some()
    }
}
