//! Something that PTX declares.

use ptxfix_isa::{Class, Type};
use ptxfix_syntax::Span;
use ptxfix_syntax::ptx::{Declarator, Linkage, Space, Storage};

use crate::report::SymbolKind;
use crate::toolchain::names::Illegality;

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
    pub layout: Layout,
    pub passing: Passing,
    /// It has `.attribute(.managed)` or the like.
    pub has_attribute: bool,
    /// It has a kernel parameter's `.ptr`.
    pub is_pointer: bool,
    /// How many operands name it.
    pub mentions: u32,
    /// The `N` of `name<N>`.
    pub range: Option<u32>,
    pub fault: Option<Illegality>,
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
    Register,
    Label,
}

/// What a register, a variable or a parameter holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub of_type: Type,
    /// 1 for a scalar.
    pub lanes: u8,
    /// An array's number of elements, which is 0 where it is left open.
    pub length: Option<u32>,
    pub alignment: u32,
}

impl Layout {
    pub fn scalar(of_type: Type) -> Self {
        Self { of_type, lanes: 1, length: None, alignment: of_type.bits().div_ceil(8) }
    }

    pub(super) fn new(text: &[u8], storage: &Storage, declarator: &Declarator) -> Self {
        // A format such as `.bf16` is no type for a declaration, and a rule changes it to plain bits.
        let spelled = Type::named(&storage.data_type.of(text)[1..]).unwrap_or(Type::B32);
        let as_bits = Type::of(Class::Bits, spelled.bits()).filter(|_| spelled.class() == Class::Format);
        let of_type = as_bits.unwrap_or(spelled);
        let lanes = storage.lanes.unwrap_or(1);
        let mut dimensions = declarator.dimensions.iter().copied();
        let initialized = || Some(declarator.initializer.as_ref()?.lengths.first()?.1);
        let first =
            dimensions.next().map(|first| if first == 0 { initialized().unwrap_or(0) } else { first });
        let alignment = storage.alignment.unwrap_or(of_type.bits().div_ceil(8).max(1) * u32::from(lanes));
        Self {
            of_type,
            lanes,
            length: first.map(|first| dimensions.fold(first, u32::saturating_mul)),
            alignment,
        }
    }

    pub fn bytes(self) -> u64 {
        u64::from(self.of_type.bits() / 8) * u64::from(self.lanes) * u64::from(self.length.unwrap_or(1))
    }

    /// The bytes that some variables take one after another, each at its alignment.
    pub fn total(layouts: impl IntoIterator<Item = Self>) -> u64 {
        let add = |end: u64, next: Self| end.next_multiple_of(next.alignment.max(1).into()) + next.bytes();
        layouts.into_iter().fold(0, add)
    }
}

/// `.v2 .b32`, or `.b8[16]`
impl std::fmt::Display for Layout {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let lanes = if self.lanes > 1 { format!(".v{} ", self.lanes) } else { String::new() };
        let length = self.length.map_or(String::new(), |length| format!("[{length}]"));
        write!(f, "{lanes}{}{length}", self.of_type)
    }
}

/// Where a symbol stands in its function's header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Passing {
    None,
    Parameter,
    Result,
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
            layout: Layout::scalar(Type::B32),
            passing: Passing::None,
            has_attribute: false,
            is_pointer: false,
            mentions: 0,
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
        self.kind == Kind::Register
    }

    /// Whether it is declared with a type such as `.bf16`, for which its layout has plain bits.
    pub fn has_format(&self, text: &[u8]) -> bool {
        let spelled = self.type_span.of(text).strip_prefix(b".");
        let of_type = self.layout.of_type;
        of_type.class() == Class::Bits && spelled.is_some_and(|name| name != of_type.name().as_bytes())
    }

    pub fn is_function(&self) -> bool {
        matches!(self.kind, Kind::Function | Kind::Kernel)
    }

    /// Whether it belongs to the module. A fragment's registers and labels do not, even outside braces.
    pub fn is_global(&self) -> bool {
        match self.kind {
            Kind::Function | Kind::Kernel => true,
            Kind::Variable(space) => self.scope == 0 && space != Space::Param,
            Kind::Register | Kind::Label => false,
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
            Kind::Register => SymbolKind::Register,
            Kind::Label => SymbolKind::Label,
        }
    }

    /// Whether an operand that fits one would fit the other.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        let shape = |symbol: &Self| (symbol.layout.of_type.bits(), symbol.layout.lanes);
        self.kind == other.kind && (!self.is_register() || shape(self) == shape(other))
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
