//! A module to take definitions from.

use std::fmt;

use ptxfix_ir::Items;
use ptxfix_syntax::text::{lossy, quoted};
use rustc_hash::FxHashMap;

use crate::analysis::SymbolId;
use crate::analysis::ir::{Linkage, Module, on_all_cores};
use crate::error::Error;
use crate::input::{self, Reading};
use crate::options::Language;

/// LLVM IR that is read once, for any number of [jobs](crate::Job::libraries) to link with.
pub struct Library {
    name: String,
    text: Vec<u8>,
    items: Items,
    exports: FxHashMap<Vec<u8>, Export>,
}

#[derive(Clone, Copy)]
pub(super) struct Export {
    pub symbol: SymbolId,
    /// Another library's definition may take its place.
    pub is_weak: bool,
}

impl Library {
    /// Reads text or bitcode. Messages and commands call it `name`, which is best its path.
    ///
    /// # Errors
    ///
    /// Fails unless the input is a whole module of LLVM IR for a GPU, and defines something for others to use.
    pub fn new(name: &str, input: &[u8]) -> Result<Self, Error> {
        let given = input::decode(input.into())?;
        // As for any input, text that parses is never unwrapped.
        let whole = input::as_it_stands(&given, None).map(read).transpose()?;
        let (text, items) = match whole.filter(|(_, items)| items.syntax_errors().next().is_none()) {
            Some(parsed) => parsed,
            None => read(input::unwrapped(&given, None)?)?,
        };
        let exports = exports(&Module::new(&text, &items))?;
        Ok(Self { name: name.to_owned(), text, items, exports })
    }

    /// The name that it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is NVIDIA's libdevice.
    pub fn is_libdevice(&self) -> bool {
        ["__nv_expf", "__nv_fast_sincosf", "__nv_byte_perm"]
            .iter()
            .all(|name| self.export(name.as_bytes()).is_some())
    }

    pub(super) fn export(&self, name: &[u8]) -> Option<Export> {
        self.exports.get(name).copied()
    }

    pub(super) fn module(&self) -> Module<'_> {
        Module::new(&self.text, &self.items)
    }
}

fn read((reading, language): (Reading, Language)) -> Result<(Vec<u8>, Items), Error> {
    if language == Language::Ptx {
        return Err(Error::new("This is PTX, and a library has to be LLVM IR or bitcode. nvlink links PTX."));
    }
    let items = Items::read(&reading.code, &on_all_cores);
    Ok((reading.code.into_owned(), items))
}

fn exports(module: &Module) -> Result<FxHashMap<Vec<u8>, Export>, Error> {
    if let Some(broken) = module.syntax_errors.first() {
        let line = 1 + memchr::memchr_iter(b'\n', &module.text[..broken.error.span.start()]).count();
        return Err(Error(format!(
            "This library has a syntax error on line {line}. Repair it first, on its own."
        )));
    } else if let Some(triple) = module.foreign_triple() {
        return Err(Error(format!(
            "This library is not for NVIDIA's GPUs: its triple is {}. Compile it for nvptx64, or convert it with \
             `ptxfix --retarget --relocatable`.",
            quoted(lossy(triple.value))
        )));
    }
    let export = |symbol: SymbolId| {
        let declaration = module.symbols[symbol].declaration.as_ref().filter(|found| found.is_definition)?;
        let name = module.symbols[symbol].text().filter(|name| !name.starts_with(b"llvm."))?;
        let is_weak = declaration.linkage != Linkage::External;
        (declaration.linkage != Linkage::Local).then(|| (name.to_vec(), Export { symbol, is_weak }))
    };
    let exports = FxHashMap::from_iter((0..module.symbols.len()).filter_map(export));
    if exports.is_empty() {
        return Err(Error::new("This library defines nothing that another module could use."));
    }
    Ok(exports)
}

impl fmt::Debug for Library {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Library").field("name", &self.name).finish_non_exhaustive()
    }
}
