//! Finds what would make linked code mean something else than it does in its library.

use ptxfix_syntax::ir::Owner;
use ptxfix_syntax::text::quoted;

use super::symbols::is_for_the_host;
use super::{Linker, definition, last_block};
use crate::analysis::ir::{Kind, Module, Symbol};
use crate::analysis::{SymbolId, graph};
use crate::fix::LibrarySymbol;

fn is_mutable(symbol: &Symbol) -> bool {
    symbol.declaration.as_ref().is_some_and(|own| own.has_keyword("global"))
}

/// How two declarations of one name differ, where the types of the uses would not show that.
fn disagreement(one: &Symbol, other: &Symbol) -> Option<&'static str> {
    let (one, other) = (one.declaration.as_ref()?, other.declaration.as_ref()?);
    let parameters = 0..one.header().map_or(0, |header| header.parameters.len() as u32);
    let differs = |index| {
        let [one, other] =
            [one, other].map(|own| own.statement.attribute(Owner::Parameter(index), "byval").is_some());
        one != other
    };
    match (one.kind, other.kind) {
        (Kind::Function, Kind::Variable) | (Kind::Variable, Kind::Function) => {
            Some("only one of them has it as a function")
        }
        (Kind::Function, Kind::Function) if parameters.into_iter().any(differs) => {
            Some("only one of them passes a parameter `byval`")
        }
        _ => None,
    }
}

impl Linker<'_> {
    /// Compares a library's view of a name with the module's, and with the definition that it gets.
    pub(super) fn check_agreement(
        &mut self,
        id: LibrarySymbol,
        own: Option<SymbolId>,
        defined: Option<LibrarySymbol>,
    ) {
        let others = own.map(|own| ("the module".to_owned(), &self.module.symbols[own]));
        let others = others
            .into_iter()
            .chain(defined.map(|found| (quoted(self.file_name(found.library)), self.symbol(found))));
        for (place, other) in Vec::from_iter(others) {
            if let Some(how) = disagreement(self.symbol(id), other) {
                let (library, name) = (quoted(self.file_name(id.library)), quoted(other.shown()));
                self.obstacles.push(format!("{library} and {place} disagree on {name}: {how}"));
            }
        }
    }

    /// Checks a pointer type in a library's code. The code may have offsets that follow from its size.
    pub(super) fn check_pointer(&mut self, library: usize, space: u32) {
        let is_short = |module: &Module| module.layout_has(&format!("p{space}:32"));
        if space != 0 && is_short(&self.libraries[library]) != is_short(self.module) {
            let name = quoted(self.file_name(library));
            self.obstacles.push(format!(
                "{name} and the module give pointers into the address space {space} different sizes"
            ));
        }
    }

    /// Checks each library that something is copied from.
    pub(super) fn check_libraries(&mut self) {
        for index in self.used_libraries() {
            let (library, name) = (&self.libraries[index], quoted(self.file_name(index)));
            if library.narrow_triple().is_some() != self.module.narrow_triple().is_some() {
                self.obstacles
                    .push(format!("one of {name} and the module has 32-bit addresses, and the other 64"));
            } else if let Some(shared) = self.used_at_startup(index) {
                self.obstacles.push(format!(
                    "a global constructor or destructor of {name} uses {}",
                    quoted(shared.shown())
                ));
            }
        }
    }

    /// Something of the linked module that a library's constructors or destructors may change or call. They are not copied.
    fn used_at_startup(&self, index: usize) -> Option<&Symbol<'_>> {
        let library = &self.libraries[index];
        let lists = Some(library.startup_lists()).filter(|lists| !lists.is_empty())?;
        let is_in_module = |&id: &SymbolId| {
            let symbol = &library.symbols[id];
            let public = symbol.text().filter(|_| !symbol.is_local() && !symbol.is_intrinsic());
            let elsewhere =
                public.and_then(|name| definition(self.cx, name)).filter(|found| found.library != index);
            let own = public.and_then(|name| self.module.find(name)).map(|own| &self.module.symbols[own]);
            is_mutable(symbol) && self.copied.contains(&LibrarySymbol { library: index, symbol: id })
                || own.is_some_and(|own| {
                    own.is_defined() && !own.is_local() && (is_mutable(own) || !symbol.is_defined())
                })
                || elsewhere.is_some_and(|found| self.used_libraries().contains(&found.library))
        };
        let touched = graph::walk(&library.edges(), lists.iter().map(|&(list, _)| list)).order;
        touched.into_iter().find(is_in_module).map(|id| &library.symbols[id])
    }

    /// The names of the copied variables of which the program may have another copy: in another module, or from an
    /// earlier run on this one. libdevice never writes to its own.
    pub(super) fn split_variables(&self) -> Vec<String> {
        let earlier = last_block(self.module.text).filter(|_| self.is_first_link);
        let is_split = |id: &&LibrarySymbol| {
            let symbol = self.symbol(**id);
            let twin =
                symbol.text().and_then(|name| self.module.find(name)).map(|twin| &self.module.symbols[twin]);
            is_mutable(symbol)
                && !self.cx.job.libraries[id.library].is_libdevice()
                && (symbol.is_local() || !is_for_the_host(&self.libraries[id.library], symbol))
                && (self.cx.keeps_exports()
                    || twin.zip(earlier).is_some_and(|(twin, block)| block.contains(twin.span())))
        };
        self.copied.iter().filter(is_split).map(|&id| quoted(self.symbol(id).shown())).collect()
    }
}
