//! What the scanner learns from PTX.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::findings::quoted;
use crate::naming::{Fault, Place, has_filler};
use crate::report::SymbolKind;
use crate::span::Span;

pub(crate) type SymbolId = usize;

#[derive(Default)]
pub(crate) struct Module<'a> {
    pub text: &'a [u8],
    pub header: Header,
    pub symbols: Vec<Symbol<'a>>,
    /// Every mention of a [tracked](Symbol::tracked) symbol but its first declaration.
    pub uses: Vec<Use>,
    /// Names that no declaration explains.
    pub undeclared: Vec<Undeclared>,
    pub conflicts: Vec<Conflict>,
    /// Each `.func` and `.entry` header.
    pub prototypes: Vec<Prototype>,
    /// Each statement that declares variables of the module, or has an initializer.
    pub variables: Vec<Variables>,
    /// Each distinct opcode, directive, special register and piece of syntax that may need a newer
    /// `.version`, with its first place.
    pub features: FxHashMap<&'a [u8], Span>,
    pub slips: Vec<Slip>,

    /// Each declaration that does not end as it should, and a symbol that it seems to declare.
    pub broken: Vec<(Span, SymbolId)>,
    pub asm_copies: Vec<AsmCopy>,
    /// The stems of `.branchtargets L<3>`, which stand for labels without spelling them.
    pub label_ranges: Vec<&'a [u8]>,
    pub producer: Option<Producer>,
}

impl Module<'_> {
    /// Whether this is a piece of a module, which is not to blame for what it leaves out.
    pub fn is_fragment(&self) -> bool {
        self.header.version.is_none()
    }

    pub fn has_narrow_addresses(&self) -> bool {
        self.header.address_size.is_some_and(|size| size.of(self.text) == b"32")
    }

    /// The symbols of the module that share a name, so that a use could mean either.
    pub fn defined_twice(&self) -> impl Iterator<Item = SymbolId> {
        let pairs = self.conflicts.iter().filter_map(|conflict| match *conflict {
            Conflict::Duplicate { first, second } => Some([first, second]),
            _ => None,
        });
        pairs
            .filter(|pair| {
                pair.iter().all(|&id| self.symbols[id].is_global() && !self.symbols[id].span.is_empty())
            })
            .flatten()
    }

    /// The first use of each symbol that the module does not define, and how many uses it has.
    pub fn calls_of_externs(&self) -> FxHashMap<SymbolId, (Span, usize)> {
        let mut calls = FxHashMap::default();
        let is_real = |found: &&Use| !matches!(found.role, Role::Marker | Role::Redeclaration | Role::Debug);
        let is_extern: Vec<bool> = self.symbols.iter().map(|symbol| !symbol.is_defined).collect();
        for found in self.uses.iter().filter(|found| is_extern[found.symbol()]).filter(is_real) {
            calls.entry(found.symbol()).or_insert((found.span, 0)).1 += 1;
        }
        calls
    }

    /// The index in [`Self::variables`] of the statement around an offset.
    pub fn statement_at(&self, offset: usize) -> Option<usize> {
        let index = self.variables.partition_point(|statement| statement.span.end() <= offset);
        self.variables.get(index).filter(|statement| statement.span.start() <= offset).map(|_| index)
    }

    /// For each of [`Self::variables`], the statements that declare what its initializers name.
    pub fn initializer_graph(&self) -> Vec<Vec<usize>> {
        let mut graph = vec![Vec::new(); self.variables.len()];
        for found in self.uses.iter().filter(|found| found.role == Role::Initializer) {
            let declared = self.symbols[found.symbol()].span.start();
            if let (Some(from), Some(to)) =
                (self.statement_at(found.span.start()), self.statement_at(declared))
            {
                graph[from].push(to);
            }
        }
        graph
    }

    /// A meaning as a message names it.
    pub fn describe(&self, meaning: Meaning) -> String {
        match meaning {
            Meaning::Symbol(id) => {
                format!("the {} {}", self.symbols[id].described(), quoted(self.symbols[id].name))
            }
            Meaning::Builtin => "the built-in of that name".to_owned(),
        }
    }
}

#[derive(Default)]
pub(crate) struct Header {
    /// The operand of `.version`.
    pub version: Option<Span>,
    /// The `sm_80` of `.target`.
    pub target: Option<Span>,
    /// The operand of `.address_size`.
    pub address_size: Option<Span>,
    /// The `, debug` of `.target`.
    pub debug: Option<Span>,
    /// Where the last of these three directives ends.
    pub end: usize,
    /// One of them stands inside braces.
    pub is_nested: bool,
    /// There is a section that satisfies `, debug`.
    pub has_debug_section: bool,
}

/// A piece of syntax that ptxas rejects, and that the scanner reads as it was meant.
#[derive(Clone, Copy)]
pub(crate) enum Slip {
    /// A `;` that ends no statement.
    Semicolon(Span),
    /// The first `%` of `%%tid`.
    Percent(Span),
    /// A second `.version`, `.target` or `.address_size`, with its operand and the first one's. The two
    /// are the same for an `.address_size` that only a later header has.
    Header { directive: Span, operand: Span, first: Span },
    /// The number of a `.file` that an earlier one has too.
    FileIndex(Span),
    /// The strings of a `.file`, where there are two or one holds a quote.
    File { first: Span, second: Option<Span> },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Producer {
    Llc,
    Gcc,
}

#[derive(Clone)]
pub(crate) struct Symbol<'a> {
    /// For a range, its stem.
    pub name: &'a [u8],
    /// Its first bytes. Rules that ask of every symbol read these, and not the text, which has left the cache.
    pub lead: [u8; 4],
    pub has_filler: bool,
    /// The name in the first declaration. Empty for a symbol of the IR around inline asm.
    pub span: Span,
    /// The type in that declaration, with its dot.
    pub type_span: Span,
    pub kind: Kind,
    pub linkage: Linkage,
    pub is_defined: bool,
    pub is_array: bool,
    /// The `N` of `name<N>`.
    pub range: Option<u32>,
    pub fault: Option<Fault>,
    /// The index in [`Module::prototypes`] of the function that it is declared in.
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

impl<'a> Symbol<'a> {
    pub fn new(name: &'a [u8], span: Span, kind: Kind) -> Self {
        Self {
            name,
            lead: std::array::from_fn(|index| name.get(index).copied().unwrap_or(0)),
            has_filler: has_filler(name),
            span,
            type_span: Span::default(),
            kind,
            linkage: Linkage::Internal,
            is_defined: true,
            is_array: false,
            range: None,
            fault: None,
            function: None,
            scope: 0,
            asm: None,
            tracked: true,
            below: None,
        }
    }

    #[inline]
    pub fn starts_with(&self, prefix: &str) -> bool {
        self.lead.iter().zip(prefix.bytes()).all(|(&own, wanted)| own == wanted)
            && (prefix.len() <= self.lead.len() || self.name.starts_with(prefix.as_bytes()))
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

    pub(super) fn place(&self, in_kernel_header: bool) -> Place {
        if self.is_global() || self.kind == Kind::Label {
            Place::Module
        } else if in_kernel_header {
            Place::KernelParameter
        } else {
            Place::Local
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Variable(Space),
    Function,
    Kernel,
    Register(RegisterType),
    Label,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Global,
    Shared,
    Const,
    Local,
    Param,
}

impl Space {
    pub(super) fn named(word: &[u8]) -> Option<Self> {
        match word {
            b"global" | b"tex" => Some(Self::Global),
            b"shared" => Some(Self::Shared),
            b"const" => Some(Self::Const),
            b"local" => Some(Self::Local),
            b"param" => Some(Self::Param),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RegisterType {
    /// 1 for a predicate, 0 where unknown.
    pub bits: u8,
    pub is_float: bool,
    pub is_vector: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Linkage {
    Internal,
    Visible,
    Weak,
    Common,
    Extern,
}

/// The position that a name stands in. It limits what the name can mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// `@p`
    Guard,
    /// An instruction's first operand.
    Destination,
    Source,
    /// `[a]`
    Address,
    Callee,
    /// In a call's parentheses.
    Argument,
    /// What an indirect call or branch may reach.
    Table,
    Branch,
    Initializer,
    /// In `.alias` or `.calltargets`.
    Function,
    /// In a `.section` or a `.loc`.
    Debug,
    /// In one of GCC's marker comments.
    Marker,
    /// A later prototype, or the definition after one.
    Redeclaration,
}

#[derive(Clone, Copy)]
pub(crate) struct Use {
    /// The name. For a member of a range, the stem.
    pub span: Span,
    symbol: u32,
    pub role: Role,
    pub asm: Option<u32>,
}

impl Use {
    pub(super) fn new(span: Span, symbol: SymbolId, role: Role, asm: Option<u32>) -> Self {
        Self { span, symbol: symbol as u32, role, asm }
    }

    pub fn symbol(&self) -> SymbolId {
        self.symbol as usize
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Undeclared {
    pub span: Span,
    pub role: Role,
    pub asm: Option<u32>,
}

/// One thing that a name could mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    Symbol(SymbolId),
    /// A special register, `WARP_SZ`, the `_` sink or a number.
    Builtin,
}

#[derive(Clone, Copy)]
pub(crate) enum Conflict {
    /// At some use, ptxas finds `hider`, which cannot stand there. `meant` can.
    Hidden { hider: SymbolId, meant: Meaning },
    /// At this use, ptxas silently takes `hider`, though `hidden` could stand there too.
    Captured { at: Span, hider: SymbolId, hidden: Meaning },
    /// This use has two meanings, and ptxas accepts neither as the text stands.
    Ambiguous { at: Span, one: SymbolId, other: Meaning },
    /// One block declares a name twice.
    Duplicate { first: SymbolId, second: SymbolId },
}

pub(crate) struct Prototype {
    pub symbol: SymbolId,
    /// The first directive to the `;`, or to the end of the header where a body follows.
    pub span: Span,
    /// Where the parameters end.
    pub signature_end: usize,
    pub kind: Kind,
    pub linkage: Option<(Linkage, Span)>,
    pub has_body: bool,
    pub no_return: Option<Span>,
    pub results: Range<SymbolId>,
    pub parameters: Range<SymbolId>,
}

pub(crate) struct Variables {
    /// The first directive to the `;`.
    pub span: Span,
    pub linkage: Linkage,
    /// Where the first name is, and whose it is.
    pub first: (Span, SymbolId),

    pub has_initializer: bool,
}

/// The statements between `// begin inline asm` and `// end inline asm`.
#[derive(Clone, Copy)]
pub(crate) struct AsmCopy {
    pub span: Span,
    /// The block that it stands in.
    pub scope: u32,
    /// It closes the braces that it opens, and no others.
    pub is_balanced: bool,
}

/// The 90 of `sm_90a`.
pub(crate) fn architecture(target: &[u8]) -> u32 {
    let digits = target.iter().filter(|byte| byte.is_ascii_digit());
    digits.fold(0, |sum: u32, digit| sum.saturating_mul(10).saturating_add(u32::from(digit - b'0')))
}
