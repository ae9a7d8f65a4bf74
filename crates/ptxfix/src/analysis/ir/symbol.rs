//! A global of LLVM IR, and its mentions.

use std::borrow::Cow;

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Signature, Type, lex};

use crate::report::SymbolKind;

/// The name of a global, a value or a label, decoded. `@"1"` and `@1` are different symbols.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Name<'a> {
    Text(Cow<'a, [u8]>),
    Number(u32),
}

impl<'a> Name<'a> {
    /// Takes a token with a sigil, or a label with its colon.
    #[inline]
    pub fn of(text: &'a [u8], token: Span) -> Self {
        // A label has no sigil, so whatever stands before it takes that place.
        let token = match token.of(text) {
            [.., b':'] => Span::new(token.start() - 1, token.end() - 1),
            _ => token,
        };
        lex::number(&token.of(text)[1..]).map_or_else(|| Self::Text(lex::decode(text, token)), Self::Number)
    }
}

pub(crate) struct Symbol<'a> {
    pub name: Name<'a>,
    /// Nothing for a symbol that is only used.
    pub declaration: Option<Declaration>,
    /// Every mention but the declaration.
    pub references: Vec<Reference>,
    pub is_kernel: bool,
    /// The types of its calls, up to the second one that differs. A variadic one lists only `...`.
    pub called_as: Vec<Signature>,
}

impl Symbol<'_> {
    pub(super) fn note_call<'t>(
        &mut self,
        result: &Type,
        parameters: impl Iterator<Item = &'t Type> + Clone,
    ) {
        let is_same =
            |known: &Signature| known.result == *result && known.parameters.iter().eq(parameters.clone());
        if self.called_as.len() < 2 && !self.called_as.iter().any(is_same) {
            self.called_as
                .push(Signature { result: result.clone(), parameters: parameters.cloned().collect() });
        }
    }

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
        self.declaration.as_ref().map_or_else(
            || if self.has(Role::Callee) { Kind::Function } else { Kind::Variable },
            |found| found.kind,
        )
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

    pub fn has(&self, role: Role) -> bool {
        self.references.iter().any(|reference| reference.role == role)
    }

    /// Whether it may be defined by a statement that did not parse.
    pub fn is_in_doubt(&self) -> bool {
        self.declaration.is_none() && self.has(Role::Unread)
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
    /// The index in [`Module::functions`](super::Module::functions).
    pub body: Option<usize>,
    /// A variable's `global` or `constant`, an `alias` or an `ifunc`, or a function's first word.
    pub keyword: Span,
    /// The word that gives its linkage, if one does.
    pub linkage_word: Option<Span>,
    /// The initializer, or what an alias stands for.
    pub value: Option<Span>,
    pub is_thread_local: bool,
    pub address_space: u32,
    /// It is in section `llvm.metadata`, which never reaches the PTX.
    pub is_metadata: bool,
    /// What stands between the quotes of a variable's `section`.
    pub section: Option<Span>,
    pub has_debug_info: bool,
    /// It is a variable that is an integer of an odd width.
    pub has_odd_type: bool,
}

/// In the order in which LLVM visits them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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
    /// The index in [`Module::functions`](super::Module::functions) of the body that it stands in.
    pub function: Option<u32>,
    /// Where its statement starts.
    pub statement: u32,
    /// A fix makes it a copy of the declaration's name, so it follows a rename by itself.
    pub is_copy: bool,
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
    /// The name in a second declaration.
    Redeclaration,
    /// In a statement that did not parse.
    Unread,
}
