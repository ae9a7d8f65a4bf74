//! Something that PTX declares.

use ptxfix_syntax::Span;
use ptxfix_syntax::ptx::{Linkage, Space};

use crate::report::SymbolKind;
use crate::target::names::Fault;

#[derive(Clone)]
pub(crate) struct Symbol<'a> {
    /// For a range, its stem.
    pub name: &'a [u8],
    /// The name in the first declaration. Empty for a symbol of the IR around inline asm.
    pub span: Span,
    /// The type in that declaration, with its dot.
    pub type_span: Span,
    pub kind: Kind,
    pub linkage: Linkage,
    pub is_defined: bool,
    pub array: Option<Array>,
    /// The `N` of `name<N>`.
    pub range: Option<u32>,
    pub fault: Option<Fault>,
    /// The number of the function that it is declared in. In a module, that is its index in
    /// [`Module::prototypes`](super::Module::prototypes).
    pub function: Option<u32>,
    /// A number for its block. 0 is the module.
    pub scope: u32,
    /// The index of the inline asm that declares it.
    pub asm: Option<u32>,
    /// Whether its uses are recorded. Those of an ordinary `%` register that hides nothing are
    /// not, since no rule renames it, and they are most of a module.
    pub tracked: bool,
    /// The declaration of the same spelling that was visible before this one.
    pub below: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Variable(Space),
    Function,
    Kernel,
    Register(RegisterType),
    Label,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RegisterType {
    /// 1 for a predicate, 0 for an opaque type.
    pub bits: u8,
    pub is_float: bool,
    pub is_vector: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Array {
    /// 0 where it is left open.
    pub length: u32,
    pub alignment: u32,
}

impl<'a> Symbol<'a> {
    pub fn new(name: &'a [u8], span: Span, kind: Kind) -> Self {
        Self {
            name,
            span,
            type_span: Span::default(),
            kind,
            linkage: Linkage::Internal,
            is_defined: true,
            array: None,
            range: None,
            fault: None,
            function: None,
            scope: 0,
            asm: None,
            tracked: true,
            below: None,
        }
    }

    pub fn starts_with(&self, prefix: &str) -> bool {
        self.name.starts_with(prefix.as_bytes())
    }

    pub fn is_register(&self) -> bool {
        matches!(self.kind, Kind::Register(_))
    }

    pub fn is_function(&self) -> bool {
        matches!(self.kind, Kind::Function | Kind::Kernel)
    }

    /// Whether it belongs to the module. A fragment's registers and labels do not, even outside braces.
    pub fn is_global(&self) -> bool {
        match self.kind {
            Kind::Function | Kind::Kernel => true,
            Kind::Variable(space) => self.scope == 0 && space != Space::Param,
            Kind::Register(_) | Kind::Label => false,
        }
    }

    /// Whether the host or the linker looks it up by name.
    pub fn is_exported(&self) -> bool {
        self.kind == Kind::Kernel || self.linkage != Linkage::Internal
    }

    pub fn described(&self) -> SymbolKind {
        match self.kind {
            Kind::Variable(Space::Param) => SymbolKind::Parameter,
            Kind::Variable(_) => SymbolKind::Variable,
            Kind::Function => SymbolKind::Function,
            Kind::Kernel => SymbolKind::Kernel,
            Kind::Register(_) => SymbolKind::Register,
            Kind::Label => SymbolKind::Label,
        }
    }

    pub(super) fn is_declared_again_by(&self, later: &Self) -> bool {
        self.is_global()
            && later.is_global()
            && self.range.is_none()
            && self.is_function() == later.is_function()
            && !(self.is_defined && later.is_defined)
    }

    /// Takes over what a later declaration adds.
    pub(super) fn absorb(&mut self, later: &Self) {
        if later.is_defined {
            (self.is_defined, self.kind) = (true, later.kind);
        }
        if later.linkage != Linkage::Extern
            && (later.linkage != Linkage::Internal || self.linkage == Linkage::Extern)
        {
            self.linkage = later.linkage;
        }
    }
}
