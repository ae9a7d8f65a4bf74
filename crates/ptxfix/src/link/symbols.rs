//! Decides what each name in a library stands for, and copies variables and declarations.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{PartKind, Statement, lex};
use ptxfix_syntax::text::{lists, lossy, quoted};

use super::statement::Edits;
use super::{Linker, definition};
use crate::analysis::ir::{Declaration, Kind, Linkage, Module, Symbol};
use crate::fix::LibrarySymbol;
use crate::toolchain::math::libdevice;
use crate::toolchain::names::{illegality_in_ir, legalize};

impl<'l> Linker<'l> {
    pub(super) fn symbol(&self, id: LibrarySymbol) -> &'l Symbol<'l> {
        &self.libraries[id.library].symbols[id.symbol]
    }

    /// The `@name` that a library's symbol has in the module. Its definition or declaration is queued if that is needed.
    pub(super) fn symbol_name(&mut self, id: LibrarySymbol) -> String {
        let symbol = self.symbol(id);
        let Some(name) = symbol.text().filter(|_| !symbol.is_local()) else { return self.private_copy(id) };
        let own = self.module.find(name);
        let is_own_local = own.is_some_and(|own| self.module.symbols[own].is_local());
        let is_overridden =
            own.is_some_and(|own| !is_own_local && !self.module.symbols[own].lacks_definition());
        let is_put_off = libdevice::has(name) && !self.takes_libdevice;
        let found = definition(self.cx, name).filter(|_| !is_overridden && !is_put_off);
        if !libdevice::has(name) {
            self.check_agreement(id, own.filter(|_| !is_own_local), found);
        }
        match (found, own) {
            (Some(found), Some(own)) if !is_own_local => {
                if !self.defined.contains(&own) {
                    self.defined.push(own);
                    self.names.insert(found, lossy(name));
                    self.queue.push_back(found);
                }
            }
            (Some(found), _) => return self.private_copy(found),
            (None, _) if is_own_local => self.obstacles.push(format!(
                "{} needs the extern {}, and the module has a private symbol of that name",
                quoted(self.file_name(id.library)),
                quoted(name)
            )),
            (None, Some(own)) if self.module.symbols[own].declaration.is_some() => {}
            (None, _) => self.declare(id, name),
        }
        lex::encode('@', name)
    }

    /// Names a definition that the module does not refer to itself. Any legal name that is free will do.
    fn private_copy(&mut self, id: LibrarySymbol) -> String {
        if !self.names.contains_key(&id) {
            let symbol = self.symbol(id);
            let stem = match symbol.text() {
                Some(name) if illegality_in_ir(name).is_none() => lossy(name),
                Some(name) => legalize(name),
                None => "unnamed".to_owned(),
            };
            // A name that a library exports or imports is kept free for that.
            let is_public = |library: &Module, name: &str| {
                library.find(name.as_bytes()).is_some_and(|other| !library.symbols[other].is_local())
            };
            let name = self.free_name('@', &stem, |name| {
                let is_own = !symbol.is_local() && symbol.text() == Some(name.as_bytes());
                self.module.find(name.as_bytes()).is_none()
                    && (is_own || !self.libraries.iter().any(|library| is_public(library, name)))
            });
            self.taken.insert(format!("@{name}"));
            self.names.insert(id, name);
            self.queue.push_back(id);
        }
        lex::encode('@', self.names[&id].as_bytes())
    }

    /// `stem`, or else `stem_1` and so on: the first that is not taken and passes a test.
    pub(super) fn free_name(&self, sigil: char, stem: &str, is_free: impl Fn(&str) -> bool) -> String {
        let mut candidates =
            std::iter::once(stem.to_owned()).chain((1u64..).map(|suffix| format!("{stem}_{suffix}")));
        candidates
            .find(|name| !self.taken.contains(&format!("{sigil}{name}")) && is_free(name))
            .unwrap_or_default()
    }

    /// Declares an extern of a library, unless that is done already.
    fn declare(&mut self, id: LibrarySymbol, name: &[u8]) {
        let symbol = self.symbol(id);
        if !self.taken.insert(format!("@{}", lossy(name))) {
            return;
        }
        let text = match &symbol.declaration {
            // Since LLVM 18, an intrinsic needs none.
            None => return,
            Some(found) if !found.is_definition => {
                self.copy_statement(id.library, &self.in_full(id.library, found.statement), Edits::default())
            }
            Some(found) => self.declaration_for(id.library, found),
        };
        self.sections.declarations.push(text);
    }

    /// Declares what a library defines, where another module's definition counts, or where the copy is put off.
    fn declaration_for(&mut self, library: usize, defined: &Declaration) -> String {
        let name = lex::spelled(self.libraries[library].spelling(defined.name));
        let statement = self.in_full(library, defined.statement);
        let mut copy = |span| self.copy_span(library, &statement, span, Edits::default());
        match (defined.header(), defined.global()) {
            (Some(header), _) => {
                let parameters =
                    Vec::from_iter(header.parameters.iter().map(|parameter| copy(parameter.type_span)));
                format!("declare {} {name}({})", copy(header.type_span), parameters.join(", "))
            }
            (_, global) => {
                let ty = global.map(|global| copy(global.type_span)).unwrap_or_default();
                format!("{name} = external addrspace({}) global {ty}", defined.address_space)
            }
        }
    }

    /// Copies a definition that has been given its name.
    pub(super) fn copy_symbol(&mut self, id: LibrarySymbol) {
        let Some(declaration) = &self.symbol(id).declaration else { return };
        let statement = self.in_full(id.library, declaration.statement);
        let mut edits = self.header_edits(id, declaration, &statement);
        edits.replace(declaration.name, self.copied_name(id));
        self.copied.push(id);
        let header = self.copy_statement(id.library, &statement, edits);
        match declaration.body {
            Some(index) => {
                let body = self.copy_body(id.library, index);
                self.sections.functions.push(format!("{header}\n{body}}}"));
            }
            None => self.sections.variables.push(header),
        }
    }

    /// The module's own spelling of a name that it declares, which need not be UTF-8, and else the name that was picked.
    fn copied_name(&self, id: LibrarySymbol) -> String {
        let exported = self.symbol(id).text().filter(|name| lossy(name) == self.names[&id]);
        lex::encode('@', exported.unwrap_or(self.names[&id].as_bytes()))
    }

    /// Makes a definition internal, and takes it out of its comdat.
    fn header_edits(&self, id: LibrarySymbol, declaration: &Declaration, statement: &Statement) -> Edits {
        let (library, mut edits) = (&self.libraries[id.library], Edits::default());
        let properties = declaration.header().map(|header| &header.properties);
        let properties =
            properties.or(declaration.global().map(|global| &global.properties)).into_iter().flatten();
        properties
            .filter(|property| property.word.text == "comdat")
            .for_each(|comdat| edits.delete(comdat.span));
        let linkage = match is_for_the_host(library, self.symbol(id)) {
            _ if declaration.linkage == Linkage::Local => return edits,
            // Another module of the program may get a copy too, and the linker then takes one of them.
            true if self.cx.keeps_exports() && declaration.linkage == Linkage::External => "weak",
            true => return edits,
            false => "internal",
        };
        match (declaration.linkage_word, declaration.header()) {
            (Some(word), _) => edits.replace(word.span, linkage),
            (None, Some(header)) => edits.replace(Span::at(header.keyword.end()), format!(" {linkage}")),
            (None, None) => edits.replace(
                Span::at(lex::token(library.text, declaration.name.end()).span.end()),
                format!(" {linkage}"),
            ),
        }
        for part in statement.parts.iter().filter(|_| linkage == "internal") {
            if matches!(part.kind, PartKind::Keyword(word) if lists("hidden protected dllexport dso_preemptable", word))
            {
                edits.delete_word(library.text, part.span);
            }
        }
        edits
    }
}

/// Whether a symbol is a variable that the host may look up and set, as `llvm.used` or `llvm.compiler.used` says.
pub(super) fn is_for_the_host(library: &Module, symbol: &Symbol) -> bool {
    let lists =
        ["llvm.used", "llvm.compiler.used"].into_iter().filter_map(|name| library.find(name.as_bytes()));
    let mut lists = lists.filter_map(|list| library.symbols[list].declaration.as_ref());
    symbol.kind() == Kind::Variable
        && lists.any(|list| symbol.references.iter().any(|mention| mention.statement == list.statement.span))
}
