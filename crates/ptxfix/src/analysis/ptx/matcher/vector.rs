//! Vectors. ptxas holds each element against its neighbour, and then the vector as a whole against the type.

use ptxfix_isa::{Class, Constant, Pair, Type, Value};
use ptxfix_syntax::ptx::lex::Selector;
use ptxfix_syntax::ptx::{Literal, Operand, OperandKind};

use super::value::{holds, takes_literal};
use super::{Matcher, Reason, Term, Verdict};
use crate::analysis::ptx::{Kind, Named};
use crate::toolchain::special::Special;

#[derive(Clone, Copy, PartialEq)]
enum Element {
    Register(Type),
    Literal(Literal),
}

impl Element {
    fn goes_with(self, other: Self) -> bool {
        match (self, other) {
            // In a vector, a predicate counts as 32 bits.
            (Self::Register(Type::PRED), Self::Register(Type::B32))
            | (Self::Register(Type::B32), Self::Register(Type::PRED)) => true,
            (Self::Register(one), Self::Register(other)) => holds(one, other, false),
            (Self::Literal(one), Self::Literal(other)) => one.is_float() == other.is_float(),
            (Self::Register(register), Self::Literal(literal))
            | (Self::Literal(literal), Self::Register(register)) => {
                register.class() == Class::Bits || (register.class() == Class::Float) == literal.is_float()
            }
        }
    }
}

impl Matcher<'_> {
    pub(super) fn vector(&self, operand: &Operand, term: &Term, value: &Value, count: usize) -> Verdict {
        let whole = |of_type, lanes: u8, may_be_wider| {
            term.require(usize::from(lanes) == count, Reason::Length(lanes.into()))?;
            term.require(self.takes_element(&Value { may_be_wider, ..*value }, of_type), Reason::Type)
        };
        match (&operand.kind, term.named) {
            (OperandKind::Vector(parts), _) => self.vector_of(parts, term, value, count),
            (OperandKind::Pair(parts), _) if value.pair != Pair::Never => {
                self.vector(&parts[0], &self.term(&parts[0]), &Value { pair: Pair::Never, ..*value }, count)?;
                self.second_result(parts, value)
            }
            (OperandKind::Name(_), Named::Undeclared) => Ok(()),
            (OperandKind::Name(_), Named::Declared(found, None))
                if found.kind == Kind::Register && found.layout.lanes > 1 =>
            {
                whole(found.layout.of_type, found.layout.lanes, value.may_be_wider)
            }
            (OperandKind::Name(_), Named::Special(Special::Vector, None)) if !value.is_result => {
                whole(Special::Vector.of_type(), 4, true)
            }
            (OperandKind::Name(_), Named::Sink) if value.may_be_sink => Ok(()),
            (OperandKind::Name(_) | OperandKind::Constant, _) if count == 1 && value.has_optional_braces => {
                self.value(term, value, None)
            }
            _ => term.refuse(Reason::Shape),
        }
    }

    pub(super) fn vector_of(&self, parts: &[Operand], whole: &Term, value: &Value, count: usize) -> Verdict {
        whole.require(parts.len() == count, Reason::Length(parts.len()))?;
        let mut elements = Vec::with_capacity(count);
        for part in parts {
            let term = self.term(part);
            term.require(matches!(part.kind, OperandKind::Name(_) | OperandKind::Constant), Reason::Shape)?;
            elements.extend(self.element(&term, value)?.map(|element| (term, element)));
        }
        let fits = |element: Element| match element {
            Element::Register(register) => self.takes_element(value, register),
            Element::Literal(literal) => takes_literal(value.of_type, literal),
        };
        if value.may_be_mixed {
            let mut registers =
                elements.iter().filter(|(_, element)| matches!(element, Element::Register(_)));
            return registers.try_for_each(|&(term, element)| term.require(fits(element), Reason::Type));
        }
        for pair in elements.windows(2).filter(|pair| !pair[0].1.goes_with(pair[1].1)) {
            // Of the two, the one that the type rules out is at fault.
            let mismatch = pair.iter().find(|(_, element)| !fits(*element));
            mismatch.map_or_else(
                || pair[1].0.refuse(Reason::Mixed(pair[0].0.span)),
                |(term, _)| term.refuse(Reason::Type),
            )?;
        }
        let Some(&(first, element)) = elements.first() else {
            let is_all_sinks = parts.iter().all(|part| matches!(self.term(part).named, Named::Sink));
            return whole.require(!is_all_sinks, Reason::Shape);
        };
        // Elements that differ make a vector of plain bits, and so do elements that are not known.
        let is_uniform = elements.len() == count && elements.iter().all(|(_, other)| *other == element);
        let as_a_whole = match element {
            Element::Register(register) if !is_uniform && !self.is_strict => {
                Some(Element::Register(Type::of(Class::Bits, register.bits()).unwrap_or(Type::B32)))
            }
            Element::Literal(_)
                if elements.iter().any(|(_, other)| matches!(other, Element::Register(_))) =>
            {
                None
            }
            _ => Some(element),
        };
        first.require(as_a_whole.is_none_or(fits), Reason::Type)
    }

    fn takes_element(&self, value: &Value, register: Type) -> bool {
        let wanted = value.of_type;
        let is_tolerated = match (register.class(), wanted.class()) {
            // Unlike a scalar, a vector of integers serves the opcode's float.
            (Class::Integer, Class::Float) => {
                value.is_spelled && register.bits() == wanted.bits() && wanted != Type::F16X2
            }
            (Class::Predicate, _) => !value.is_spelled && wanted == Type::B32,
            _ => false,
        };
        self.takes_register(value, register) || is_tolerated && !self.is_strict
    }

    /// Gives nothing for an element whose type is not known.
    fn element(&self, term: &Term, value: &Value) -> Result<Option<Element>, super::Fault> {
        term.require(term.sign.is_none(), Reason::Sign)?;
        term.require(!term.has_offset, Reason::Shape)?;
        let tolerated = || term.require(!self.is_strict, Reason::Shape).map(|()| None);
        match term.named {
            Named::Undeclared | Named::Anything | Named::Literal(Literal::Mixed) => Ok(None),
            Named::Sink if value.is_result => Ok(None),
            Named::Literal(literal) => term
                .require(value.constant != Constant::Never, Reason::Shape)
                .map(|()| Some(Element::Literal(literal))),
            Named::Declared(found, selector) if found.kind == Kind::Register => {
                term.require(
                    (found.layout.lanes > 1) == (selector == Some(Selector::Element)),
                    Reason::Shape,
                )?;
                term.require(found.layout.of_type != Type::PRED || !self.is_strict, Reason::Type)?;
                Ok(Some(Element::Register(found.layout.of_type)))
            }
            Named::Declared(found, _)
                if found.layout.length.is_some() || !matches!(found.kind, Kind::Variable(_)) =>
            {
                term.refuse(Reason::Shape).map(|()| None)
            }
            Named::Special(..) if !value.is_result => Ok(None),
            Named::Declared(..) | Named::Special(..) | Named::Sink => tolerated(),
        }
    }
}
