//! How an operand fails its instruction.

use ptxfix_isa::Operand;
use ptxfix_syntax::Span;

use crate::analysis::ptx::Named;

#[derive(Clone, Copy)]
pub(crate) struct Mismatch<'s> {
    /// The index of the signature that comes closest.
    pub signature: usize,
    /// The operand's, from 1. It is 0 for the instruction as a whole.
    pub number: usize,
    /// The operand, or the part of it that is at fault.
    pub at: Span,
    pub named: Named,
    pub reason: Reason,
    pub wanted: Option<&'s Operand>,
    /// ptxas does not check that operand.
    pub is_tolerated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    /// No signature has so many operands.
    Count,
    /// No comma stands between a register and an address.
    LostComma,
    /// The guard is no predicate.
    Guard,
    /// It is another kind of operand: a constant for a result, say, or a register for an address.
    Shape,
    /// The vector has this many elements.
    Length(usize),
    /// The register or the constant has another type.
    Type,
    /// The constant is not among the allowed ones.
    Range,
    /// The element does not go with its neighbour.
    Mixed(Span),
    /// It has a `!` or a `-` that it cannot have here.
    Sign,
    /// It has a `.x` or a `.b0` that it cannot have here.
    Selector,
    /// It cannot be the base of an address.
    Base,
    /// It is no `.texref`, or whichever type this names.
    Handle(&'static str),
    /// The address is a number, which only local memory takes.
    Absolute,
    /// The address has 32 bits and needs 64.
    NarrowAddress,
    /// The variable is not in this state space. Nothing stands for a generic address.
    Space(Option<&'static str>),
    /// A function's parameter is written, or its result is read.
    Direction,
    /// A call's argument is reached under a guard or through its address.
    Argument,
}

impl Mismatch<'_> {
    /// How far the match has come. The signature that gets furthest is the one that was meant.
    pub(super) fn progress(&self) -> (bool, usize, u8) {
        let depth = match self.reason {
            Reason::Shape => 0,
            Reason::Length(_) => 1,
            _ => 2,
        };
        (self.is_tolerated, self.number, depth)
    }
}
