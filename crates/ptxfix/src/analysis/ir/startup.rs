//! The lists of functions that a CPU's loader runs when a program starts or ends.

use super::Module;
use super::{Declaration, Kind};
use crate::analysis::SymbolId;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Moment {
    Load,
    Unload,
}

/// The sections of ELF, Mach-O and COFF whose entries the loader calls.
const SECTIONS: [(&str, Moment); 11] = [
    (".preinit_array", Moment::Load),
    (".init_array", Moment::Load),
    (".ctors", Moment::Load),
    ("__DATA,__mod_init_func", Moment::Load),
    (".CRT$XI", Moment::Load),
    (".CRT$XC", Moment::Load),
    (".fini_array", Moment::Unload),
    (".dtors", Moment::Unload),
    ("__DATA,__mod_term_func", Moment::Unload),
    (".CRT$XP", Moment::Unload),
    (".CRT$XT", Moment::Unload),
];

impl Module<'_> {
    pub fn section(&self, variable: &Declaration) -> Option<&[u8]> {
        let section =
            variable.global()?.properties.iter().find(|property| property.word.text == "section")?;
        Some(self.spelling(section.value?))
    }

    /// Whether a variable is in the section `llvm.metadata`, which never reaches the PTX.
    pub fn is_metadata(&self, variable: &Declaration) -> bool {
        self.section(variable) == Some(b"llvm.metadata")
    }

    /// Each variable that lists at least one such function: LLVM's own two lists, and those in a loader's section.
    pub fn startup_lists(&self) -> Vec<(SymbolId, Moment)> {
        let moment = |id: SymbolId| {
            let symbol = &self.symbols[id];
            let declaration =
                symbol.declaration.as_ref().filter(|declaration| declaration.kind == Kind::Variable)?;
            let moment = match symbol.text() {
                Some(b"llvm.global_ctors") => Moment::Load,
                Some(b"llvm.global_dtors") => Moment::Unload,
                _ => {
                    // A priority may follow the name, as in `.init_array.00101` and `.CRT$XCU`.
                    let section = self.section(declaration)?;
                    SECTIONS.iter().find(|(name, _)| section.starts_with(name.as_bytes()))?.1
                }
            };
            self.statement(declaration.statement.span)?.globals().next().map(|_| (id, moment))
        };
        (0..self.symbols.len()).filter_map(moment).collect()
    }
}
