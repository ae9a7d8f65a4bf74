//! What the modules of one program tell each other, so that their exported names agree.

use rustc_hash::FxHashMap;

use crate::naming::Namer;
use crate::report::SymbolKind;

/// What the other modules have settled.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Siblings {
    /// The new name of each exported symbol that has one.
    pub renames: FxHashMap<Vec<u8>, String>,
    /// Further names that nothing may be renamed to.
    pub taken: Vec<Vec<u8>>,
}

impl Siblings {
    pub(crate) fn reserve(&self, namer: &mut Namer) {
        let names = self.renames.values().map(String::as_bytes).chain(self.taken.iter().map(Vec::as_slice));
        names.for_each(|name| namer.reserve(name, None));
    }
}

/// What one module has to tell the others.
#[derive(Clone, Debug, Default)]
pub struct Exports {
    /// Each exported symbol that got a new name: the old one, the new one and what it is.
    pub renames: Vec<(Vec<u8>, String, SymbolKind)>,
    /// Its names that a rename elsewhere could also arrive at.
    pub taken: Vec<Vec<u8>>,
}
