//! What the statements mean: which declaration each name is bound to, and who uses what.

pub(crate) mod asm;
pub(crate) mod graph;
pub(crate) mod ir;
pub(crate) mod namer;
mod parts;
pub(crate) mod ptx;

use ptxfix_syntax::{Span, SyntaxError};

/// An index into a module's symbols.
pub(crate) type SymbolId = usize;

/// A syntax error, with the statement that has it.
#[derive(Clone, Copy)]
pub(crate) struct Flaw {
    pub error: SyntaxError,
    pub statement: Span,
    /// The statement could not be read at all.
    pub is_unread: bool,
}

impl Flaw {
    fn all(errors: &[SyntaxError], statement: Span, is_unread: bool) -> impl Iterator<Item = Self> {
        errors.iter().map(move |&error| Self { error, statement, is_unread })
    }
}
