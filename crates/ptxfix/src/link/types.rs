//! Named types. One that the module has too, with the same structure, is shared. Any other is copied under a free name.

use std::cell::RefCell;
use std::sync::Arc;

use ptxfix_syntax::ir::{StatementKind, Type, lex};
use ptxfix_syntax::text::lossy;
use rustc_hash::FxHashMap;

use super::Linker;
use super::statement::Edits;
use crate::analysis::ir::Symbol;
use crate::fix::LibrarySymbol;

/// For some named types of a library, the module's that they are taken to be.
type Pairs = FxHashMap<Arc<str>, Arc<str>>;

fn type_of(symbol: &Symbol) -> Option<Type> {
    let declaration = symbol.declaration.as_ref()?;
    let function = declaration.header().map(|header| Type::Function(header.signature.clone()));
    function.or_else(|| Some(declaration.global()?.ty.clone()))
}

impl Linker<'_> {
    /// Shares the types in which the module declares some symbols, whatever the library calls them.
    pub(super) fn unify_signatures(&mut self, wanted: &[LibrarySymbol]) {
        for &id in wanted {
            let declared = self
                .symbol(id)
                .text()
                .and_then(|name| type_of(&self.module.symbols[self.module.find(name)?]));
            if let Some((defined, declared)) = type_of(self.symbol(id)).zip(declared) {
                self.unify(id.library, defined, declared);
            }
        }
    }

    /// If a type of a library has the structure of one of the module, shares all the named types in it.
    fn unify(&mut self, library: usize, theirs: Type, ours: Type) {
        let pairs = self.pairs_in(library, theirs, ours).unwrap_or_default();
        self.type_names.extend(pairs.into_iter().map(|(theirs, ours)| ((library, theirs), ours.to_string())));
    }

    fn pairs_in(&self, library: usize, theirs: Type, ours: Type) -> Option<Pairs> {
        let (mut pairs, mut open) = (Pairs::default(), vec![(theirs, ours)]);
        while let Some((theirs, ours)) = open.pop() {
            if let (Type::Named(their_name), Type::Named(our_name)) = (&theirs, &ours) {
                let settled = self.type_names.get(&(library, their_name.clone())).map(String::as_str);
                match settled.or(pairs.get(their_name).map(|name| &**name)) {
                    Some(known) if known == &**our_name => {}
                    None if self.module.types.has(our_name) => {
                        pairs.insert(their_name.clone(), our_name.clone());
                        let their_body = self.libraries[library].types.resolved(&theirs);
                        // An opaque type resolves to itself. The library's fits any body, and the module's none.
                        if *their_body != theirs {
                            open.push((their_body.clone(), self.module.types.resolved(&ours).clone()));
                        }
                    }
                    _ => return None,
                }
                continue;
            }
            let is_opaque = self.module.has_opaque_pointers;
            let ((their_shape, their_parts), (our_shape, our_parts)) =
                (split(&theirs, is_opaque), split(&ours, is_opaque));
            if their_shape != our_shape || their_parts.len() != our_parts.len() {
                return None;
            }
            open.extend(their_parts.into_iter().zip(our_parts));
        }
        Some(pairs)
    }

    /// The `%name` that a library's type has in the module.
    pub(super) fn type_name(&mut self, library: usize, name: &Arc<str>) -> String {
        let key = (library, name.clone());
        if !self.type_names.contains_key(&key) {
            self.unify(library, Type::Named(name.clone()), Type::Named(name.clone()));
        }
        if let Some(known) = self.type_names.get(&key) {
            return known.clone();
        }
        let source = &self.libraries[library];
        let definition = source.outline().find_map(|statement| match &statement.kind {
            StatementKind::TypeDefinition { name: own, name_span, .. } if own == name => {
                Some((statement, *name_span))
            }
            _ => None,
        });
        let Some((statement, token)) = definition else { return name.to_string() };
        // A number would have to fit into the module's sequence.
        let stem = lossy(&lex::decode(source.text, token));
        let stem = if lex::number(stem.as_bytes()).is_some() { format!("type.{stem}") } else { stem };
        let free =
            self.free_name('%', &stem, |free| !self.module.types.has(&lex::encode('%', free.as_bytes())));
        let new = lex::encode('%', free.as_bytes());
        self.taken.insert(format!("%{free}"));
        self.type_names.insert(key, new.clone());
        let mut edits = Edits::default();
        edits.replace(token, &new);
        let copy = self.copy_statement(library, &self.in_full(library, statement), edits);
        self.sections.types.push(copy);
        new
    }
}

/// A type without the types right inside it, and those types. With opaque pointers, a pointee is none of them.
fn split(ty: &Type, is_opaque: bool) -> (Type, Vec<Type>) {
    match *ty {
        Type::Pointer { space, ref pointee } => {
            let pointee = pointee.as_deref().filter(|_| !is_opaque);
            (Type::Pointer { space, pointee: None }, Vec::from_iter(pointee.cloned()))
        }
        _ => {
            let parts = RefCell::new(Vec::new());
            let shape = ty.map_parts(&|part| {
                parts.borrow_mut().push(part.clone());
                Type::BYTE
            });
            (shape, parts.into_inner())
        }
    }
}
