//! What is known about a module of LLVM IR.

use std::borrow::Cow;

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{
    Attribute, Function as Header, Global, Instruction, Parser, Scalar, Statement, StatementKind, Type, lex,
};
use rustc_hash::FxHashMap;

use super::symbol::{Declaration, Kind, Name, Symbol};
use super::{Types, Validity};
use crate::analysis::namer::Namer;
use crate::analysis::{Flaw, SymbolId};
use crate::target::math::is_only_in_opencl;
use crate::target::names::clean;
use crate::target::{Llc, architecture};

#[derive(Default)]
pub(crate) struct Module<'a> {
    pub text: &'a [u8],
    pub flaws: Vec<Flaw>,
    pub symbols: Vec<Symbol<'a>>,
    pub by_name: FxHashMap<Name<'a>, SymbolId>,
    /// The functions that have a body.
    pub functions: Vec<Function>,
    /// Every instruction.
    pub sites: Vec<Site>,
    /// The indexes in `sites` of each opcode.
    pub(super) by_opcode: FxHashMap<&'a [u8], Vec<u32>>,
    /// Every `$name` token, by decoded name.
    pub comdats: FxHashMap<Cow<'a, [u8]>, Vec<Span>>,
    /// What stands between the quotes of each `module asm`.
    pub module_asm: Vec<Span>,
    pub inline_asm: Vec<Asm>,
    /// What stands between the quotes of `target triple`.
    pub triple: Option<Span>,
    /// What stands between the quotes of `target datalayout`.
    pub data_layout: Option<Span>,
    /// Each `attributes #N = { ... }`, by its `#N`.
    pub attribute_groups: FxHashMap<&'a [u8], Vec<Attribute>>,
    /// It spells `ptr`, so LLVM 14 cannot read it.
    pub has_opaque_pointers: bool,
    pub validity: Validity,
    /// Its metadata names clang as its producer.
    pub is_by_clang: bool,
    /// It has `!nvvmir.version`.
    pub has_nvvm_version: bool,
    /// It has OpenCL's metadata or calling conventions.
    pub has_opencl_marks: bool,
    pub has_debug_info: bool,
    pub has_full_debug_info: bool,
    /// Its debug info is only for `.file` and `.loc`.
    pub has_line_directives: bool,
    /// It spells an integer type of more than 128 bits.
    pub has_huge_integers: bool,
    /// It spells a float type wider than `double`.
    pub has_wide_floats: bool,
    pub types: Types,
    /// It is a piece of a module, with instructions outside any function.
    pub is_fragment: bool,
}

pub(crate) struct Function {
    pub symbol: SymbolId,
    pub parameters: u32,
    pub returns_value: bool,
    /// Its `spir_kernel`.
    pub spir_kernel: Option<Span>,
    /// Its own, and the names of its groups.
    pub attributes: Vec<Attribute>,
    pub has_alloca: bool,
    pub has_indirect_call: bool,
    /// A parameter or the result holds an integer of an odd width, or nothing at all.
    pub has_odd_signature: bool,
    /// From after the `{` to after the `}`. It is empty where the text stops before that.
    pub body: Span,
}

/// Enough of an instruction to tell whether it is worth parsing again.
pub(crate) struct Site {
    /// Where it starts.
    pub statement: u32,
    pub opcode: Span,
    /// The index in [`Module::functions`].
    pub function: Option<u32>,
    /// It has a flag, a predicate or an ordering.
    pub has_modifiers: bool,
    /// It has a scalar type of more than 64 bits.
    pub is_wide: bool,
    /// It has an integer type whose width no register has, or an operand of type `i1`.
    pub is_odd: bool,
}

/// Whether a type is an integer, or a vector of them, whose width no register has.
pub(crate) fn is_odd_integer(of: &Type) -> bool {
    matches!(of, Type::Value(Scalar::Int(bits), _) if !matches!(bits, 1 | 8 | 16 | 32 | 64 | 128))
}

pub(crate) fn is_kernel_convention(convention: &[u8]) -> bool {
    convention == b"ptx_kernel" || convention.strip_prefix(b"cc").map(<[u8]>::trim_ascii) == Some(b"71")
}

pub(super) fn is_huge_integer(of: &Type) -> bool {
    matches!(of, Type::Value(Scalar::Int(129..), _))
}

pub(crate) fn is_wide_float(of: &Type) -> bool {
    matches!(of, Type::Value(Scalar::Wide(_), _))
}

/// Some attributes, with the members of each of `groups` in the place of its `#0`.
pub(crate) fn expanded<'s>(
    text: &'s [u8],
    groups: &'s FxHashMap<&'s [u8], Vec<Attribute>>,
    attributes: &'s [Attribute],
) -> impl Iterator<Item = &'s Attribute> {
    attributes.iter().flat_map(|attribute| {
        groups.get(attribute.name.of(text)).map_or(std::slice::from_ref(attribute), Vec::as_slice)
    })
}

pub(crate) struct Asm {
    /// What stands between the quotes, as in the next.
    pub text: Span,
    pub constraints: Span,
    pub arguments: Vec<Span>,
    pub function: Option<u32>,
}

impl<'a> Module<'a> {
    pub fn find(&self, name: &[u8]) -> Option<SymbolId> {
        let by_name: &FxHashMap<Name<'_>, SymbolId> = &self.by_name;
        by_name.get(&Name::Text(Cow::Borrowed(name))).copied()
    }

    pub(super) fn intern(&mut self, name: Name<'a>) -> SymbolId {
        *self.by_name.entry(name).or_insert_with_key(|name| {
            self.symbols.push(Symbol {
                name: name.clone(),
                declaration: None,
                references: Vec::new(),
                is_kernel: false,
                called_as: Vec::new(),
            });
            self.symbols.len() - 1
        })
    }

    pub fn statement_at(&self, start: u32) -> Option<Statement> {
        Parser::starting_at(self.text, start as usize).next()
    }

    pub fn instruction_at(&self, start: u32) -> Option<Instruction> {
        match self.statement_at(start)?.kind {
            StatementKind::Instruction(instruction) => Some(instruction),
            _ => None,
        }
    }

    /// A variable's or an alias's declaration, in full.
    pub fn global(&self, declaration: &Declaration) -> Option<Box<Global>> {
        match self.statement_at(declaration.span.start() as u32)?.kind {
            StatementKind::Global(global) => Some(global),
            _ => None,
        }
    }

    /// A function's header, in full.
    pub fn header(&self, declaration: &Declaration) -> Option<(Box<Header>, Vec<Attribute>)> {
        let statement = self.statement_at(declaration.span.start() as u32)?;
        match statement.kind {
            StatementKind::Function(header) => Some((header, statement.attributes)),
            _ => None,
        }
    }

    /// The globals whose names are numbers, in the order of their declarations.
    pub fn numbered_globals(&self) -> Vec<&Symbol<'a>> {
        let numbered = self.declarations().map(|(symbol, _)| symbol).filter(|symbol| symbol.text().is_none());
        let mut numbered = Vec::from_iter(numbered);
        numbered.sort_by_cached_key(|symbol| symbol.span());
        numbered
    }

    /// Whether all of it parsed, so that its tables miss nothing.
    pub fn is_read_whole(&self) -> bool {
        self.flaws.iter().all(|flaw| !flaw.is_unread && !flaw.error.problem.is_about_nesting())
    }

    /// Its triple, if that is a CPU's or another GPU's.
    pub fn foreign_triple(&self) -> Option<Span> {
        let is_neutral = |triple: &[u8]| triple.starts_with(b"spir") || triple.starts_with(b"unknown");
        self.triple
            .filter(|triple| !triple.is_empty() && !self.targets_nvptx() && !is_neutral(triple.of(self.text)))
    }

    /// Whether it asks for the GPU at compile time, so that some of its code may never reach llc's output.
    pub fn reflects(&self) -> bool {
        self.find(b"__nvvm_reflect").or(self.find(b"llvm.nvvm.reflect")).is_some()
    }

    pub fn has_kernel(&self) -> bool {
        self.symbols.iter().any(|symbol| symbol.is_kernel && symbol.is_defined())
    }

    /// The sites that have one of some opcodes, in the order of the text.
    pub fn sites_of(&self, opcodes: &[&str]) -> impl Iterator<Item = &Site> + use<'_> {
        let lists = opcodes.iter().filter_map(|opcode| self.by_opcode.get(opcode.as_bytes()));
        let mut indexes = Vec::from_iter(lists.flatten().copied());
        indexes.sort_unstable();
        indexes.into_iter().map(|index| &self.sites[index as usize])
    }

    /// All the sites of the function that one stands in.
    pub fn sites_beside(&self, site: &Site) -> &[Site] {
        let (above, below) =
            self.sites.split_at(self.sites.partition_point(|other| other.statement < site.statement));
        let is_beside = |other: &&Site| other.function == site.function;
        let first = above.len() - above.iter().rev().take_while(is_beside).count();
        &self.sites[first..above.len() + below.iter().take_while(is_beside).count()]
    }

    /// Parses the instruction at each site.
    pub fn instructions<'s>(
        &self,
        sites: impl IntoIterator<Item = &'s Site>,
    ) -> impl Iterator<Item = (&'s Site, Instruction)> {
        sites.into_iter().filter_map(|site| Some((site, self.instruction_at(site.statement)?)))
    }

    pub fn targets_nvptx(&self) -> bool {
        self.triple.is_some_and(|triple| triple.of(self.text).starts_with(b"nvptx"))
    }

    /// Whether its triple says that it was written for a GPU that ptxfix builds for.
    pub fn is_for_gpu(&self) -> bool {
        self.targets_nvptx() || self.triple.is_some_and(|triple| triple.of(self.text).starts_with(b"spir"))
    }

    /// Whether it was written for libNVVM, whose defaults for fusing floats and for the scope of atomics it then relies
    /// on. A module for llc gets `!nvvmir.version` by linking libdevice, but keeps LLVM's own data layout.
    pub fn is_for_libnvvm(&self) -> bool {
        self.has_nvvm_version
            && self.data_layout.is_none_or(|layout| layout.of(self.text).starts_with(b"e-p:64:64:64"))
    }

    /// Whether it comes from OpenCL, so that a mangled `hadd` or `max` is that language's built-in function.
    pub fn is_opencl(&self) -> bool {
        let triple = self.triple.unwrap_or_default().of(self.text);
        self.has_opencl_marks
            || triple.starts_with(b"spir")
            || triple.ends_with(b"nvcl")
            || self.symbols.iter().filter_map(Symbol::text).any(is_only_in_opencl)
    }

    /// The triple, if it has 32-bit addresses.
    pub fn narrow_triple(&self) -> Option<Span> {
        self.triple.filter(|triple| triple.of(self.text).split(|&byte| byte == b'-').next() == Some(b"nvptx"))
    }

    /// Those of the releases that can read the output. One that the user has chosen can.
    pub fn readers(&self, llc: Llc) -> Llc {
        llc.from(self.validity.readers.releases().first)
    }

    /// Some attributes, with each group's members in its place.
    pub fn expanded<'s>(&'s self, attributes: &'s [Attribute]) -> impl Iterator<Item = &'s Attribute> {
        expanded(self.text, &self.attribute_groups, attributes)
    }

    /// The value of a function's attribute, which is empty for a word. A string's name has its quotes.
    pub fn attribute(&self, function: &Function, name: &str) -> Option<&'a [u8]> {
        let found =
            self.expanded(&function.attributes).find(|found| found.name.of(self.text) == name.as_bytes())?;
        Some(found.value.unwrap_or_default().of(self.text))
    }

    /// The values that any function or group gives an attribute.
    pub fn attribute_values(&self, name: &'static str) -> impl Iterator<Item = &'a str> {
        let own = self.functions.iter().map(|function| &function.attributes);
        let all = self.attribute_groups.values().chain(own).flatten();
        all.filter(move |found| found.name.of(self.text) == name.as_bytes())
            .filter_map(|found| str::from_utf8(found.value?.of(self.text)).ok())
    }

    /// The `80` of the newest `sm_80` that a function asks for.
    pub fn architecture(&self) -> Option<&'a str> {
        let named = self.attribute_values("\"target-cpu\"").filter_map(|cpu| cpu.strip_prefix("sm_"));
        named.max_by_key(|arch| (architecture(arch.as_bytes()), *arch))
    }

    /// The 75 of the newest `+ptx75` that a function asks for.
    pub fn ptx_version(&self) -> Option<u32> {
        let features = self.attribute_values("\"target-features\"").flat_map(|list| list.split(','));
        features.filter_map(|feature| feature.strip_prefix("+ptx")?.parse().ok()).max()
    }

    /// The name and the place of each use of a symbol whose name starts thus.
    pub fn uses_of(&self, prefix: &'static str) -> impl Iterator<Item = (&[u8], Span)> {
        let named = self.symbols.iter().filter_map(move |symbol| {
            Some((symbol.text().filter(|name| name.starts_with(prefix.as_bytes()))?, symbol))
        });
        named.flat_map(|(name, symbol)| symbol.uses().map(move |found| (name, found.span)))
    }

    /// Each symbol that has a declaration, with it.
    pub fn declarations(&self) -> impl Iterator<Item = (&Symbol<'a>, &Declaration)> {
        self.symbols.iter().filter_map(|symbol| Some((symbol, symbol.declaration.as_ref()?)))
    }

    /// Forgets some symbols. The others get new ids.
    pub fn remove(&mut self, is_gone: &[bool]) {
        let mut kept = 0;
        let mut ids = Vec::new();
        for &is_gone in is_gone {
            ids.push(kept);
            kept += usize::from(!is_gone);
        }
        let mut is_gone = is_gone.iter();
        self.symbols.retain(|_| is_gone.next() == Some(&false));
        self.functions.iter_mut().for_each(|function| function.symbol = ids[function.symbol]);
        self.by_name =
            self.symbols.iter().enumerate().map(|(id, symbol)| (symbol.name.clone(), id)).collect();
    }

    /// The symbol that an `@name` token stands for.
    pub fn named_by(&self, token: Span) -> Option<SymbolId> {
        let is_name = self.text[token.start()] == b'@' && lex::token(self.text, token.start()).span == token;
        is_name.then(|| self.by_name.get(&Name::of(self.text, token)).copied())?
    }

    /// A namer that knows the module's names.
    pub fn namer(&self) -> Namer {
        let mut namer = Namer::default();
        let names =
            self.symbols.iter().filter_map(Symbol::printed).chain(self.comdats.keys().map(|name| &name[..]));
        names.for_each(|name| namer.reserve(name, None));
        namer
    }

    /// Sorts symbols as LLVM visits them: variables, then functions, each in the module's order.
    pub fn sort_as_llvm(&self, ids: &mut [SymbolId]) {
        ids.sort_by_cached_key(|&id| (self.symbols[id].kind(), self.symbols[id].span()));
    }

    /// The names that llc would give the local symbols that it cleans. Inline asm may rely on them.
    pub fn names_from_llc(&self) -> Vec<(SymbolId, String)> {
        let is_cleaned = |symbol: &Symbol<'_>| {
            symbol.is_local()
                && symbol.kind() != Kind::Alias
                && symbol.text().is_some_and(|name| clean(name).as_bytes() != name)
        };
        let mut ids: Vec<SymbolId> =
            (0..self.symbols.len()).filter(|&id| is_cleaned(&self.symbols[id])).collect();
        self.sort_as_llvm(&mut ids);
        let mut namer = self.namer();
        ids.into_iter().map(|id| (id, namer.pick(&clean(&self.symbols[id].shown()), None))).collect()
    }
}
