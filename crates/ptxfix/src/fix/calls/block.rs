//! Instructions that are added inside the user's own functions.

use memchr::memmem;
use ptxfix_syntax::Span;
use ptxfix_syntax::ir::lex;

use super::redirect::Redirects;
use crate::fix::{Fix, Piece};
use crate::text::lossy;

const STEM: &str = "%ptxfix.";

impl<'m> Redirects<'m> {
    /// A name for an added value. Since it has one, no numbered value moves.
    pub fn temporary(&mut self) -> String {
        let last = self.temporaries.get_or_insert_with(|| last_temporary(self.module.text));
        *last += 1;
        temporary(*last)
    }

    /// What goes between a statement and one that is added beside it.
    pub fn line_break(&self, statement: Span) -> String {
        line_break(self.module.text, self.cx.newline, statement)
    }

    /// Starts the instructions that are to take a statement's place.
    pub fn block(&mut self, statement: Span) -> Block<'_, 'm> {
        Block { instructions: Vec::new(), separator: self.line_break(statement), redirects: self }
    }
}

pub(crate) fn temporary(number: usize) -> String {
    format!("{STEM}{number}")
}

pub(crate) fn line_break(text: &[u8], newline: &str, statement: Span) -> String {
    let start = statement.start();
    let indent = text[..start].iter().rev().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    match text[..start - indent].last() {
        None | Some(b'\n') => format!("{newline}{}", lossy(&text[start - indent..start])),
        _ => " ".to_owned(),
    }
}

/// Text that was repaired before may have some already.
pub(crate) fn last_temporary(text: &[u8]) -> usize {
    let number = |at: usize| lex::number(&lex::token(text, at).span.of(text)[STEM.len()..]);
    memmem::find_iter(text, STEM).filter_map(number).max().unwrap_or(0) as usize
}

pub(crate) struct Block<'a, 'm> {
    /// Each with the name of its value.
    instructions: Vec<(String, Vec<Piece>)>,
    separator: String,
    redirects: &'a mut Redirects<'m>,
}

impl Block<'_, '_> {
    /// Adds an instruction, and gives the name of its value.
    pub fn emit(&mut self, instruction: impl IntoIterator<Item = Piece>) -> String {
        self.instructions.push_mut((self.redirects.temporary(), instruction.into_iter().collect())).0.clone()
    }

    /// The same for an instruction with one operand.
    pub fn around(&mut self, before: String, operand: Piece, after: String) -> Piece {
        Piece::literal(self.emit([Piece::literal(before), operand, Piece::literal(after)]))
    }

    /// The last instruction takes over the statement's `result`, and gives its own name back.
    pub fn replacing(mut self, statement: Span, result: Option<Span>) -> Fix {
        let (_, last) = self.instructions.pop().expect("a block has an instruction");
        self.redirects.temporaries = self.redirects.temporaries.map(|count| count - 1);
        let earlier = self.instructions.into_iter().flat_map(|(name, instruction)| {
            [Piece::literal(name + " = ")]
                .into_iter()
                .chain(instruction)
                .chain([Piece::literal(&self.separator)])
        });
        let assignment = result.into_iter().flat_map(|name| [Piece::Source(name), Piece::literal(" = ")]);
        Fix::rewriting(statement, earlier.chain(assignment).chain(last))
    }
}
