//! Holds an instruction's operands against its signatures, by ptxas's rules.
//!
//! The functions that each operand passes through are inlined, except in the page, whose size counts more.

mod address;
mod mismatch;
mod value;
mod vector;

use ptxfix_isa::{self as isa, Shape, Signature};
use ptxfix_syntax::Span;
use ptxfix_syntax::ptx::{Instruction, Literal, Operand, OperandKind};

use super::module::Module;
use super::named::{Binding, Named};
pub(crate) use mismatch::{Mismatch, Reason};
pub(super) use value::is_predicate;
pub(crate) use value::{holds, takes_literal};

pub(super) struct Matcher<'m> {
    pub text: &'m [u8],
    pub instruction: &'m Instruction,
    /// In the order of the text. A name without one may be any name.
    pub bindings: &'m [Binding],
    /// Also refuse what ptxas accepts and nobody would mean.
    pub is_strict: bool,
    /// The module has `.address_size 32`.
    pub has_narrow_addresses: bool,
}

/// A name or a constant, with the signs around it.
#[derive(Clone, Copy)]
struct Term {
    span: Span,
    named: Named,
    /// The `!` or the `-` before a name.
    sign: Option<u8>,
    has_offset: bool,
}

/// The part of an operand that is at fault.
struct Fault {
    at: Span,
    named: Named,
    reason: Reason,
}

type Verdict = Result<(), Fault>;

impl Term {
    fn require(&self, holds: bool, reason: Reason) -> Verdict {
        if holds { Ok(()) } else { Err(Fault { at: self.span, named: self.named, reason }) }
    }

    fn refuse(&self, reason: Reason) -> Verdict {
        self.require(false, reason)
    }
}

impl<'m> Matcher<'m> {
    pub fn new<'t: 'm>(module: &Module<'t>, instruction: &'m Instruction, bindings: &'m [Binding]) -> Self {
        let has_narrow_addresses = module.has_narrow_addresses();
        Self { text: module.text, instruction, bindings, is_strict: false, has_narrow_addresses }
    }

    /// The index of the first signature that fits, or what is wrong by the one that comes closest.
    pub fn find<'s>(&self, signatures: &'s [Signature]) -> Result<usize, Mismatch<'s>> {
        let Instruction { guard, opcode, mnemonic, ref operands } = *self.instruction;
        let whole = |at, named, reason| Mismatch {
            signature: 0,
            number: 0,
            at,
            named,
            reason,
            wanted: None,
            is_tolerated: false,
        };
        if let Some((guard, named)) = guard.map(|guard| (guard, self.named(guard)))
            && !is_predicate(named)
            && !matches!(named, Named::Undeclared | Named::Anything)
        {
            return Err(whole(guard, named, Reason::Guard));
        }
        // A call's operands follow its callee.
        if mnemonic.of(self.text) == b"call" && !signatures.is_empty() {
            return Ok(0);
        }
        let mut closest: Option<Mismatch<'s>> = None;
        let signatures = signatures.iter().enumerate();
        for (index, signature) in signatures.filter(|(_, found)| found.operands.len() == operands.len()) {
            let Some(mismatch) = self.first_misfit(index, signature) else { return Ok(index) };
            closest = closest.filter(|closest| closest.progress() >= mismatch.progress()).or(Some(mismatch));
        }
        Err(closest.unwrap_or_else(|| match self.lost_comma() {
            Some(at) => whole(at, Named::Anything, Reason::LostComma),
            None => whole(opcode, Named::Anything, Reason::Count),
        }))
    }

    fn first_misfit<'s>(&self, index: usize, signature: &'s Signature) -> Option<Mismatch<'s>> {
        let mut tolerated = None;
        for ((operand, outer), number) in self.instruction.operands.iter().zip(&signature.operands).zip(1..) {
            let Err((Fault { at, named, reason }, wanted)) = self.operand(operand, outer, signature) else {
                continue;
            };
            let is_tolerated = outer.is_unchecked || wanted.is_unchecked;
            let mismatch =
                Mismatch { signature: index, number, at, named, reason, wanted: Some(wanted), is_tolerated };
            if !is_tolerated {
                return Some(mismatch);
            }
            tolerated.get_or_insert(mismatch);
        }
        tolerated
    }

    /// A fault comes with the innermost operand of the signature that it goes against.
    fn operand<'s>(
        &self,
        operand: &Operand,
        wanted: &'s isa::Operand,
        signature: &Signature,
    ) -> Result<(), (Fault, &'s isa::Operand)> {
        let term = self.term(operand);
        let verdict = match (&wanted.shape, &operand.kind) {
            (_, OperandKind::Constant | OperandKind::Name(_)) if matches!(term.named, Named::Anything) => {
                Ok(())
            }
            (Shape::Scalar(value), _) => self.scalar(operand, &term, value, signature),
            (Shape::Vector(value, count), _) => self.vector(operand, &term, value, *count),
            (Shape::Address(address), _) => self.address(operand, &term, address),
            (Shape::Group(wanted), OperandKind::Address(parts)) if parts.len() == wanted.len() => {
                let mut pairs = parts.iter().zip(wanted);
                return pairs.try_for_each(|(part, wanted)| self.operand(part, wanted, signature));
            }
            (Shape::Handle, OperandKind::Name(_) | OperandKind::Constant) => {
                self.handle(&term, 64).and_then(|()| address::of_its_kind(&term, wanted.name))
            }
            (Shape::Sink, _) => term.require(matches!(term.named, Named::Sink), Reason::Shape),
            (Shape::Label, OperandKind::Name(_)) => self.label(&term),
            (Shape::Group(_) | Shape::Handle | Shape::Label, _) => term.refuse(Reason::Shape),
        };
        verdict.map_err(|fault| (fault, wanted))
    }

    /// Most instructions have three or four, and a signature asks for a bounded number.
    #[inline]
    fn binding(&self, start: usize) -> Option<&Binding> {
        self.bindings.iter().find(|found| found.name.start() == start)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn named(&self, name: Span) -> Named {
        self.binding(name.start()).map_or(Named::Undeclared, |found| found.named)
    }

    /// For an operand in brackets or braces, only the span says anything.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn term(&self, operand: &Operand) -> Term {
        let span = operand.span;
        let plain = |named| Term { span, named, sign: None, has_offset: false };
        match operand.kind {
            OperandKind::Name(name) | OperandKind::Element(name, _) => Term {
                sign: Some(self.text[span.start()])
                    .filter(|sign| span.start() < name.start() && b"!-".contains(sign)),
                has_offset: self.text[name.end()..span.end()].contains(&b'+'),
                ..plain(self.named(name))
            },
            OperandKind::Constant => match self.binding(span.start()) {
                Some(asm_operand) => {
                    Term { has_offset: span.of(self.text).contains(&b'+'), ..plain(asm_operand.named) }
                }
                None => plain(Named::Literal(Literal::of(span.of(self.text)))),
            },
            _ => plain(Named::Undeclared),
        }
    }

    /// A register with brackets after it, which reads as an element of an array.
    fn lost_comma(&self) -> Option<Span> {
        const MOST_OPERANDS: usize = 16;
        self.instruction.operands.iter().take(MOST_OPERANDS).find_map(|operand| match operand.kind {
            OperandKind::Element(name, _) => {
                self.named(name).declared().filter(|found| found.layout.length.is_none()).map(|_| name)
            }
            _ => None,
        })
    }
}
