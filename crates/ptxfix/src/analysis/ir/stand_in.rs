//! What serves an extern of the C or C++ runtime, given the functions that the program replaces.

use super::Kind;
use super::Module;
use crate::analysis::SymbolId;
use crate::toolchain::library::Item;
use crate::toolchain::{runtime, supplied};

pub(crate) enum StandIn {
    /// The program's own `operator new` or `operator delete`, which the library's other forms call.
    Own(SymbolId),
    Supplied(&'static Item),
}

impl Module<'_> {
    /// Nothing for a symbol that the module defines, or that ptxfix has no function for.
    pub fn stand_in_for(&self, id: SymbolId) -> Option<StandIn> {
        let symbol = &self.symbols[id];
        let name = symbol.printed().filter(|_| !symbol.is_defined() && symbol.kind() == Kind::Function)?;
        let families = [supplied::EXACT, supplied::STATICS, supplied::STREAMS];
        let (_, function) = families.into_iter().find_map(|families| supplied::find(families, name))?;
        let own = supplied::defaults_to(name).find_map(|callee| self.definition_of(callee));
        Some(own.map_or(StandIn::Supplied(function), StandIn::Own))
    }

    pub fn definition_of(&self, name: &str) -> Option<SymbolId> {
        self.find(name.as_bytes()).filter(|&id| self.symbols[id].is_defined())
    }
}

impl StandIn {
    /// The program's definitions that the stand-in would call: a replaced operator, or those that have the name of one of
    /// the driver's functions, such as `malloc`.
    pub fn own_callees(&self, module: &Module) -> Vec<SymbolId> {
        match self {
            Self::Own(id) => vec![*id],
            Self::Supplied(function) => {
                let externs = function.closure().into_iter().filter(|item| runtime::is_in_driver(item.name));
                externs.filter_map(|item| module.definition_of(item.name)).collect()
            }
        }
    }
}
