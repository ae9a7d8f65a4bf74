//! Copies the definitions that a module needs from libraries, to one block at its end.
//!
//! A definition is copied statement by statement. Each name, type, attribute group and node that a statement mentions is
//! given its name in the module there and then, and is queued to be copied too. So only what is reached comes along.

mod asm;
mod checks;
mod fold;
mod function;
mod integer;
mod library;
mod metadata;
mod ptx;
mod statement;
mod symbols;
mod types;

use std::collections::VecDeque;
use std::sync::Arc;

use memchr::memmem;
use ptxfix_syntax::Span;
use rustc_hash::{FxHashMap, FxHashSet};

pub use library::Library;
pub use ptx::join_ptx;

use self::fold::Answers;
use crate::analysis::SymbolId;
use crate::analysis::ir::Module;
use crate::fix::{Context, LibrarySymbol, LinkedCode};

/// The lines of comment around the linked code.
const BEGIN: &str = "; Begin of linked code";
const END: &str = "; End of linked code";

/// The last block of linked code in a text, from its first line to the end of its last.
pub(crate) fn last_block(text: &[u8]) -> Option<Span> {
    // Most texts have none, and only the forward search is vectorized.
    let end = memmem::find_iter(text, END.as_bytes()).last()?;
    Some(Span::new(memmem::rfind(&text[..end], BEGIN.as_bytes())?, end + END.len()))
}

/// Whether a module is whole and for the GPU, so that what it lacks can be added.
pub(crate) fn is_possible(cx: &Context, module: &Module) -> bool {
    !cx.job.libraries.is_empty()
        && !cx.is_excerpt
        && !module.is_fragment
        && module.is_read_whole()
        && (cx.options.retarget || module.foreign_triple().is_none())
}

/// The definition that a name gets: that of the first library which has a strong one, or else the first weak one.
pub(crate) fn definition(cx: &Context, name: &[u8]) -> Option<LibrarySymbol> {
    let exports = cx
        .job
        .libraries
        .iter()
        .enumerate()
        .filter_map(|(index, library)| Some((index, library.export(name)?)));
    let (library, export) =
        exports.min_by_key(|(_, export)| export.is_weak).filter(|_| !cx.is_in_sibling(name))?;
    Some(LibrarySymbol { library, symbol: export.symbol })
}

/// What linking adds to a module.
pub(crate) struct Linked {
    pub lines: Vec<String>,
    /// The symbols of the module that the lines define, so that their declarations have to go.
    pub defined: Vec<SymbolId>,
    pub function_count: usize,
    pub variable_count: usize,
    /// The file names of the libraries that the lines come from.
    pub sources: Vec<String>,
    /// The name that each copied symbol has in the module.
    pub names: FxHashMap<LibrarySymbol, String>,
    /// Why the lines would not mean what the library does.
    pub obstacles: Vec<String>,
    /// The variables, each between backticks, that the program may now have twice.
    pub split_variables: Vec<String>,
}

impl Linked {
    /// The lines as a block of their own.
    pub fn into_block(self) -> Vec<String> {
        [vec![BEGIN.to_owned(), String::new()], self.lines, vec![END.to_owned()]].concat()
    }

    /// The offset at which more lines join a block.
    pub fn end_of(block: Span) -> usize {
        block.end() - END.len()
    }
}

/// Copies the definitions of `wanted`, and all that they reach. `earlier` is what this run has linked already.
pub(crate) fn link(cx: &Context, module: &Module, wanted: &[LibrarySymbol], earlier: &LinkedCode) -> Linked {
    let libraries = Vec::from_iter(cx.job.libraries.iter().map(|library| library.module()));
    let mut linker = Linker {
        cx,
        module,
        libraries: &libraries,
        answers: Answers::new(cx, module),
        takes_libdevice: earlier.is_repeat,
        is_first_link: earlier.block.is_none(),
        names: earlier.names.clone(),
        asm_mentions: FxHashMap::default(),
        taken: FxHashSet::default(),
        queue: VecDeque::new(),
        copied: Vec::new(),
        defined: Vec::new(),
        type_names: FxHashMap::default(),
        group_numbers: FxHashMap::default(),
        node_numbers: FxHashMap::default(),
        obstacles: Vec::new(),
        sections: Sections::default(),
    };
    // A repair since then may have renamed or dropped a copy.
    linker.names.retain(|_, name| module.find(name.as_bytes()).is_some());
    linker.unify_signatures(wanted);
    for &symbol in wanted {
        linker.symbol_name(symbol);
    }
    while let Some(next) = linker.queue.pop_front() {
        let is_known = |other: &LibrarySymbol| other.library == next.library;
        if !linker.copied.iter().chain(earlier.names.keys()).any(is_known) {
            linker.copy_module_asm(next.library);
        }
        linker.copy_symbol(next);
    }
    linker.copy_annotations();
    linker.check_libraries();
    linker.finish()
}

struct Linker<'l> {
    cx: &'l Context<'l>,
    module: &'l Module<'l>,
    libraries: &'l [Module<'l>],
    answers: Answers,
    /// libdevice's functions wait until the rules for math have seen the calls of them.
    takes_libdevice: bool,
    /// This run has linked nothing yet.
    is_first_link: bool,

    names: FxHashMap<LibrarySymbol, String>,
    /// The names of the added symbols and types, each with its sigil.
    taken: FxHashSet<String>,
    queue: VecDeque<LibrarySymbol>,
    /// The definitions that are copied.
    copied: Vec<LibrarySymbol>,
    defined: Vec<SymbolId>,
    /// What [`asm::mentions`] gives, for each library whose asm has been met.
    asm_mentions: FxHashMap<usize, Vec<(Span, SymbolId)>>,
    // The keys of these three start with the index of a library.
    type_names: FxHashMap<(usize, Arc<str>), String>,
    /// A group has no number if none of its attributes is kept.
    group_numbers: FxHashMap<(usize, u32), Option<u64>>,
    /// A node has no number if it is left out.
    node_numbers: FxHashMap<(usize, u32), Option<u64>>,

    obstacles: Vec<String>,
    sections: Sections,
}

/// The text of what is added. Types come first, since LLVM needs the size of one where it is used.
#[derive(Default)]
struct Sections {
    types: Vec<String>,
    asm: Vec<String>,
    variables: Vec<String>,
    functions: Vec<String>,
    declarations: Vec<String>,
    groups: Vec<String>,
    nodes: Vec<String>,
}

impl Linker<'_> {
    fn file_name(&self, library: usize) -> String {
        let path = self.cx.job.libraries[library].name();
        path.rsplit(['/', '\\']).next().unwrap_or(path).to_owned()
    }

    /// The indexes of the libraries that something is copied from.
    fn used_libraries(&self) -> Vec<usize> {
        (0..self.libraries.len())
            .filter(|&library| self.copied.iter().any(|copied| copied.library == library))
            .collect()
    }

    fn finish(self) -> Linked {
        let sources = self.used_libraries().into_iter().map(|library| self.file_name(library)).collect();
        let split_variables = self.split_variables();
        let Sections { types, asm, variables, functions, declarations, groups, nodes } = self.sections;
        let function_count = functions.len();
        let paragraphs =
            [types, asm, variables].into_iter().chain(functions.into_iter().map(|function| vec![function]));
        let mut lines = Vec::new();
        for paragraph in
            paragraphs.chain([declarations, groups, nodes]).filter(|paragraph| !paragraph.is_empty())
        {
            lines.extend(paragraph.iter().flat_map(|text| text.lines()).map(str::to_owned));
            lines.push(String::new());
        }
        let variable_count = self.copied.len() - function_count;
        let Self { defined, names, obstacles, .. } = self;
        Linked { lines, defined, function_count, variable_count, sources, names, obstacles, split_variables }
    }
}
