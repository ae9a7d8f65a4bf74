//! What a name in an operand stands for, apart from the table of symbols.

use ptxfix_syntax::Span;
use ptxfix_syntax::ptx::Literal;
use ptxfix_syntax::ptx::lex::{self, Selector};

use super::symbol::{Kind, Layout, Passing, Symbol};
use crate::toolchain::special::{self, Special};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Named {
    Declared(Declared, Option<Selector>),
    Special(Special, Option<Selector>),
    Literal(Literal),
    /// `_`
    Sink,
    /// A name that the text does not declare. It may be any name.
    Undeclared,
    /// An operand of inline asm that could be any text.
    Anything,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Declared {
    pub kind: Kind,
    pub layout: Layout,
    pub passing: Passing,
    /// The name in the declaration. It is empty for what inline asm gets from the IR.
    pub at: Span,
    /// For an operand of inline asm, the letter that has chosen its register.
    pub constraint: Option<char>,
}

impl Declared {
    #[inline]
    pub fn of(symbol: &Symbol) -> Self {
        let Symbol { kind, layout, passing, span, .. } = *symbol;
        Self { kind, layout, passing, at: span, constraint: None }
    }

    #[inline]
    pub fn with(self, selector: Option<Selector>) -> Named {
        Named::Declared(self, selector)
    }
}

impl Named {
    /// The meaning of a name that [`is_builtin`].
    pub(super) fn builtin(name: &[u8], selector: Option<Selector>) -> Self {
        match special::register(name) {
            Some(special) => Self::Special(special, selector),
            None if name == b"_" => Self::Sink,
            None => Self::Literal(Literal::of(name)),
        }
    }

    pub fn declared(self) -> Option<Declared> {
        if let Self::Declared(declared, _) = self { Some(declared) } else { None }
    }
}

/// Whether the name means something without a declaration.
pub(super) fn is_builtin(name: &[u8]) -> bool {
    matches!(name, b"_" | b"WARP_SZ") || special::register(name).is_some() || lex::is_number(name)
}

/// A name in an instruction, with its selector.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Binding {
    pub name: Span,
    pub named: Named,
}
