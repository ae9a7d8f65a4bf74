//! What the scanner learns from LLVM IR.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::lex::{Lexer, Token};
use crate::ptx::architecture;
use crate::report::SymbolKind;
use crate::span::Span;
use crate::toolchain::Llc;

pub(crate) type SymbolId = usize;

/// A global's name, decoded. `@"1"` and `@1` are different symbols.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Name<'a> {
    Text(Cow<'a, [u8]>),
    Number(u32),
}

#[derive(Default)]
pub(crate) struct Module<'a> {
    pub text: &'a [u8],
    pub symbols: Vec<Symbol<'a>>,
    pub by_name: FxHashMap<Name<'a>, SymbolId>,
    /// The functions that have a body.
    pub functions: Vec<Function>,
    /// Every `$name` token, by decoded name.
    pub comdats: FxHashMap<Cow<'a, [u8]>, Vec<Span>>,
    pub asms: Vec<Asm>,
    /// The opcodes that some rule looks at.
    pub instructions: Vec<Instruction>,
    /// What stands between the quotes of `target triple`.
    pub triple: Option<Span>,
    /// The triple is being changed to NVPTX's.
    pub is_retargeted: bool,
    /// What stands between the quotes of `target datalayout`.
    pub data_layout: Option<Span>,
    /// What stands in each `attributes #N = { ... }`, by its `#N`.
    pub attribute_groups: FxHashMap<&'a [u8], Span>,
    /// It spells `ptr`, so LLVM 14 cannot read it.
    pub has_opaque_pointers: bool,
    /// The oldest measured release that reads all the attributes that it spells, or 0.
    pub oldest_reader: u32,
    pub has_full_debug_info: bool,
    /// An instruction stands outside any function.
    pub is_fragment: bool,
}

impl<'a> Module<'a> {
    pub fn find(&self, name: &[u8]) -> Option<SymbolId> {
        let by_name: &FxHashMap<Name<'_>, SymbolId> = &self.by_name;
        by_name.get(&Name::Text(Cow::Borrowed(name))).copied()
    }

    pub fn targets_nvptx(&self) -> bool {
        self.is_retargeted || self.triple.is_some_and(|triple| triple.of(self.text).starts_with(b"nvptx"))
    }

    /// Those of the releases that can read this text at all.
    pub fn readers(&self, llc: Llc) -> Llc {
        llc.from(self.oldest_reader.max(if self.has_opaque_pointers { 16 } else { 14 }))
    }

    /// What follows each `marker` in the attribute groups, up to a quote or a comma.
    fn attribute_values(&self, marker: &'static str) -> impl Iterator<Item = &'a str> {
        let text = self.text;
        let groups =
            self.attribute_groups.values().filter_map(move |group| str::from_utf8(group.of(text)).ok());
        groups
            .flat_map(move |group| group.split(marker).skip(1))
            .filter_map(|rest| rest.split(['"', ',']).next())
    }

    /// The `80` of the newest `sm_80` that a function asks for.
    pub fn architecture(&self) -> Option<&'a str> {
        self.attribute_values(r#""target-cpu"="sm_"#)
            .max_by_key(|arch| (architecture(arch.as_bytes()), *arch))
    }

    /// The 75 of the newest `+ptx75` that a function asks for.
    pub fn ptx_version(&self) -> Option<u32> {
        self.attribute_values("+ptx").filter_map(|version| version.parse().ok()).max()
    }

    /// Each instruction with one of these opcodes, and a lexer at its operands.
    pub fn instructions<'s>(
        &'s self,
        opcodes: &'s [&str],
    ) -> impl Iterator<Item = (Instruction, Lexer<'a>)> + 's {
        let found = self
            .instructions
            .iter()
            .filter(|found| opcodes.iter().any(|opcode| opcode.as_bytes() == found.opcode.of(self.text)));
        found.map(|&found| (found, Lexer::new(self.text, found.opcode.end())))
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

    /// Whether a function has an attribute that is spelled thus, itself or through a group.
    pub fn has_attribute(&self, function: &Function, spelling: &str) -> bool {
        let holds = |span: Span| memchr::memmem::find(span.of(self.text), spelling.as_bytes()).is_some();
        let mut tokens = Lexer::new(&self.text[..function.attributes.end()], function.attributes.start());
        let mut groups = std::iter::from_fn(|| Some(tokens.next()).filter(|(token, _)| *token != Token::End))
            .filter_map(|(_, span)| self.attribute_groups.get(span.of(self.text)));
        holds(function.attributes) || groups.any(|&group| holds(group))
    }
}

pub(crate) struct Symbol<'a> {
    pub name: Name<'a>,
    /// Nothing for a symbol that is only used.
    pub declaration: Option<Declaration>,
    /// Every mention but the declaration.
    pub references: Vec<Reference>,
    pub is_kernel: bool,
}

impl Symbol<'_> {
    /// Its name, unless it has only a number.
    pub fn text(&self) -> Option<&[u8]> {
        match &self.name {
            Name::Text(text) => Some(text),
            Name::Number(_) => None,
        }
    }

    /// Its name without the `\01` that tells llc to print the rest as it is.
    pub fn printed(&self) -> Option<&[u8]> {
        self.text().map(|text| text.strip_prefix(b"\x01").unwrap_or(text))
    }

    pub fn shown(&self) -> Cow<'_, [u8]> {
        match &self.name {
            Name::Text(text) => Cow::Borrowed(text),
            Name::Number(number) => Cow::Owned(number.to_string().into_bytes()),
        }
    }

    /// Its declaration's name, or else its first mention.
    pub fn span(&self) -> Span {
        self.declaration
            .as_ref()
            .map(|found| found.name)
            .or(self.references.first().map(|first| first.span))
            .unwrap_or_default()
    }

    pub fn kind(&self) -> Kind {
        let is_called = || self.references.iter().any(|reference| reference.role == Role::Callee);
        self.declaration
            .as_ref()
            .map_or_else(|| if is_called() { Kind::Function } else { Kind::Variable }, |found| found.kind)
    }

    pub fn described(&self) -> SymbolKind {
        match self.kind() {
            Kind::Function if self.is_kernel => SymbolKind::Kernel,
            Kind::Function => SymbolKind::Function,
            Kind::Variable => SymbolKind::Variable,
            Kind::Alias => SymbolKind::Alias,
        }
    }

    pub fn is_local(&self) -> bool {
        self.declaration.as_ref().is_some_and(|found| found.linkage == Linkage::Local)
    }

    pub fn is_defined(&self) -> bool {
        self.declaration.as_ref().is_some_and(|found| found.is_definition)
    }

    /// The mentions that reach the PTX.
    pub fn uses(&self) -> impl Iterator<Item = &Reference> {
        self.references
            .iter()
            .filter(|reference| matches!(reference.role, Role::Callee | Role::Operand | Role::Initializer))
    }
}

pub(crate) struct Declaration {
    pub kind: Kind,
    pub linkage: Linkage,
    pub is_definition: bool,
    /// The `@name` token.
    pub name: Span,
    /// All of it, but for a function's body.
    pub span: Span,
    /// The index in [`Module::functions`].
    pub body: Option<usize>,
    /// A variable's `global` or `constant`, an `alias` or an `ifunc`, or a function's first word.
    pub keyword: Span,
    /// The word that gives its linkage, if one does.
    pub linkage_word: Option<Span>,
    pub is_thread_local: bool,
    pub address_space: u32,
    /// It is in section `llvm.metadata`, which never reaches the PTX.
    pub is_metadata: bool,
    pub has_debug_info: bool,
}

/// In the order in which LLVM visits them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Variable,
    Function,
    /// Or an ifunc.
    Alias,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Linkage {
    /// `private` or `internal`.
    Local,
    LinkOnce,
    Weak,
    AvailableExternally,
    External,
}

#[derive(Clone, Copy)]
pub(crate) struct Reference {
    /// The `@name` token.
    pub span: Span,
    pub role: Role,
    /// The index in [`Module::functions`] of the body that it stands in.
    pub function: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Callee,
    Operand,
    Initializer,
    /// In a function's header, as its personality is, or in `llvm.used`. llc declares it, and no code uses it.
    Mention,
    Metadata,
    /// In a `uselistorder`, which is void once the symbol's uses change.
    UseListOrder,
}

pub(crate) struct Function {
    pub symbol: SymbolId,
    pub parameters: u32,
    pub returns_value: bool,
    /// Its `spir_kernel`.
    pub spir_kernel: Option<Span>,
    /// What stands between the parameters and the body.
    pub attributes: Span,
    pub has_alloca: bool,
}

pub(crate) struct Asm {
    /// What stands between the quotes.
    pub span: Span,
    /// `module asm`, which llc copies as it is.
    pub is_module_level: bool,
    pub function: Option<u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct Instruction {
    pub opcode: Span,
    pub function: Option<u32>,
}
