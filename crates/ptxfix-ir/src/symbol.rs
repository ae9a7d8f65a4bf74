//! A global of LLVM IR, and its mentions.

use std::borrow::Cow;

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Function, Global, Signature, Statement, StatementKind, Value, Word, lex};

/// An index into [`Module::symbols`](crate::Module::symbols).
pub type SymbolId = usize;

/// The name of a global, a value or a label, decoded. `@"1"` and `@1` are different symbols.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Name<'a> {
    Text(Cow<'a, [u8]>),
    Number(u32),
}

impl<'a> Name<'a> {
    /// Takes a token with a sigil, or a label with its colon.
    #[inline]
    pub fn of(text: &'a [u8], token: Span) -> Self {
        let digits = match token.of(text) {
            [digits @ .., b':'] | [_, digits @ ..] => digits,
            [] => &[],
        };
        lex::number(digits).map_or_else(|| Self::Text(lex::decode(text, token)), Self::Number)
    }

    pub fn number(&self) -> Option<u32> {
        if let Self::Number(number) = *self { Some(number) } else { None }
    }
}

pub struct Symbol<'a> {
    pub name: Name<'a>,
    /// Nothing for a symbol that is only used.
    pub declaration: Option<Declaration<'a>>,
    /// Every mention but the declaration, in the order of the text.
    pub references: Vec<Reference<'a>>,
    /// It has the convention `ptx_kernel`, or an annotation says so.
    pub is_kernel: bool,
    /// The number of a node such as `!{ptr @k, !"kernel", i32 1}`.
    pub kernel_annotation: Option<u32>,
}

impl<'a> Symbol<'a> {
    pub fn header(&self) -> Option<&'a Function> {
        self.declaration.as_ref()?.header()
    }

    pub fn starts_with(&self, prefix: &str) -> bool {
        self.text().is_some_and(|name| name.starts_with(prefix.as_bytes()))
    }

    pub fn is_intrinsic(&self) -> bool {
        self.starts_with("llvm.")
    }

    /// Each token that spells its name.
    pub fn tokens(&self) -> impl Iterator<Item = Span> {
        let declared = self.declaration.iter().map(|declaration| declaration.name);
        declared.chain(self.references.iter().map(|mention| mention.span))
    }

    /// The callee's token and the type of each call of it, but for a call that shares the last one's interned type.
    pub fn differing_calls(&self) -> impl Iterator<Item = (Span, &'a Signature)> {
        let mut last = None;
        let calls = self.references.iter().filter_map(|mention| Some((mention.span, mention.called_as?)));
        calls.filter(move |&(_, ty)| !last.replace(ty).is_some_and(|last| std::ptr::eq(last, ty)))
    }

    /// The types that it is called with, each at least once.
    pub fn call_types(&self) -> impl Iterator<Item = &'a Signature> {
        self.differing_calls().map(|(_, ty)| ty)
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
        let declared = self.declaration.as_ref().map(|declaration| declaration.name);
        declared.or(self.references.first().map(|first| first.span)).unwrap_or_default()
    }

    pub fn kind(&self) -> Kind {
        let by_use = || if self.has(Role::Callee) { Kind::Function } else { Kind::Variable };
        self.declaration.as_ref().map_or_else(by_use, |declaration| declaration.kind)
    }

    pub fn is_local(&self) -> bool {
        self.declaration.as_ref().is_some_and(|declaration| declaration.linkage == Linkage::Local)
    }

    pub fn is_defined(&self) -> bool {
        self.declaration.as_ref().is_some_and(|declaration| declaration.is_definition)
    }

    /// Whether the object file will lack its definition. An `available_externally` one only informs the optimizer.
    pub fn lacks_definition(&self) -> bool {
        self.declaration
            .as_ref()
            .is_none_or(|own| !own.is_definition || own.linkage == Linkage::AvailableExternally)
    }

    pub fn has(&self, role: Role) -> bool {
        self.references.iter().any(|reference| reference.role == role)
    }

    /// Whether it may be defined by a statement that did not parse.
    pub fn is_in_doubt(&self) -> bool {
        self.declaration.is_none() && self.has(Role::Unread)
    }

    /// The mentions that reach the PTX.
    pub fn uses(&self) -> impl Iterator<Item = &Reference<'a>> {
        self.references
            .iter()
            .filter(|reference| matches!(reference.role, Role::Callee | Role::Operand | Role::Initializer))
    }
}

pub struct Declaration<'a> {
    pub kind: Kind,
    pub linkage: Linkage,
    pub is_definition: bool,
    /// The `@name` token.
    pub name: Span,
    /// All of it, but for a function's body.
    pub statement: &'a Statement,
    /// The index in [`Module::functions`](crate::Module::functions).
    pub body: Option<usize>,
    /// The word that gives its linkage, if one does.
    pub linkage_word: Option<Word>,
    pub address_space: u32,
}

impl<'a> Declaration<'a> {
    pub(crate) fn new(statement: &'a Statement, body: Option<usize>) -> Option<Self> {
        let (kind, name, linkage_word, is_definition, address_space) = match &statement.kind {
            StatementKind::Function(header) => {
                (Kind::Function, header.name, header.linkage, header.has_body, 0)
            }
            StatementKind::Global(global) => {
                let is_alias = matches!(global.keyword.text, "alias" | "ifunc");
                let kind = if is_alias { Kind::Alias } else { Kind::Variable };
                (kind, global.name, global.linkage, global.value.is_some(), global.address_space)
            }
            _ => return None,
        };
        let linkage = match linkage_word.map_or("", |word| word.text) {
            "private" | "internal" => Linkage::Local,
            "linkonce" | "linkonce_odr" => Linkage::LinkOnce,
            "weak" | "weak_odr" | "common" => Linkage::Weak,
            "available_externally" => Linkage::AvailableExternally,
            _ => Linkage::External,
        };
        Some(Self { kind, linkage, is_definition, name, statement, body, linkage_word, address_space })
    }

    pub fn header(&self) -> Option<&'a Function> {
        if let StatementKind::Function(header) = &self.statement.kind { Some(header) } else { None }
    }

    /// Its syntax, if it declares a variable or an alias.
    pub fn global(&self) -> Option<&'a Global> {
        if let StatementKind::Global(global) = &self.statement.kind { Some(global) } else { None }
    }

    /// The initializer, or what an alias stands for.
    pub fn value(&self) -> Option<&'a Value> {
        self.global()?.value.as_ref()
    }

    /// Whether it is a `global`, a `constant`, an `alias` or an `ifunc`, whichever is asked.
    pub fn has_keyword(&self, keyword: &str) -> bool {
        self.global().is_some_and(|global| global.keyword.text == keyword)
    }

    pub fn has_linkage(&self, word: &str) -> bool {
        self.linkage_word.is_some_and(|own| own.text == word)
    }
}

/// In the order in which LLVM visits them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Variable,
    Function,
    /// Or an ifunc.
    Alias,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Linkage {
    /// `private` or `internal`.
    Local,
    LinkOnce,
    Weak,
    AvailableExternally,
    External,
}

#[derive(Clone, Copy)]
pub struct Reference<'a> {
    /// The `@name` token.
    pub span: Span,
    pub role: Role,
    /// The index in [`Module::functions`](crate::Module::functions) of the body that it stands in.
    pub function: Option<u32>,
    pub statement: Span,
    /// It names the function in a `blockaddress`.
    pub is_block_address: bool,
    /// The type of the call that it is the callee of.
    pub called_as: Option<&'a Signature>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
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
