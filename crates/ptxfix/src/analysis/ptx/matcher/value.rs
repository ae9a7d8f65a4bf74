//! Registers, constants and symbols as values.

use ptxfix_isa::{Class, Constant, Pair, Signature, Type, Value};
use ptxfix_syntax::ptx::lex::{self, Selector};
use ptxfix_syntax::ptx::{Literal, Operand, OperandKind, Space};

use super::{Matcher, Reason, Term, Verdict};
use crate::analysis::ptx::{Declared, Kind, Named, Passing};
use crate::toolchain::special::Special;

/// Whether a register can hold a type. A `.b` register serves each type of its width, and a `.b` type takes each.
#[inline]
pub(crate) fn holds(register: Type, wanted: Type, may_be_wider: bool) -> bool {
    let is_wide_enough = register.bits() == wanted.bits() || may_be_wider && register.bits() > wanted.bits();
    match (register.class(), wanted.class()) {
        _ if register == wanted => true,
        (Class::Bits, Class::Format) => register.bits() == wanted.bits(),
        (Class::Bits, Class::Bits | Class::Integer | Class::Float)
        | (Class::Integer | Class::Float, Class::Bits)
        | (Class::Integer, Class::Integer) => is_wide_enough,
        _ => false,
    }
}

/// An integer does not serve a float, and half precision has no constants.
pub(crate) fn takes_literal(wanted: Type, literal: Literal) -> bool {
    match (literal, wanted.class()) {
        (Literal::Mixed, _) => true,
        (Literal::Integer(_), class) => matches!(class, Class::Bits | Class::Integer | Class::Predicate),
        (Literal::Single | Literal::Double, Class::Float) => wanted.bits() >= 32 && wanted != Type::F16X2,
        (Literal::Single, Class::Bits) => wanted.bits() == 32,
        (Literal::Double, Class::Bits) => wanted.bits() == 64,
        _ => false,
    }
}

pub(in crate::analysis::ptx) fn is_predicate(named: Named) -> bool {
    named.declared().is_some_and(|found| found.kind == Kind::Register && found.layout.of_type == Type::PRED)
}

impl Matcher<'_> {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn scalar(
        &self,
        operand: &Operand,
        term: &Term,
        value: &Value,
        signature: &Signature,
    ) -> Verdict {
        match &operand.kind {
            OperandKind::Name(_) | OperandKind::Constant if value.pair != Pair::Required => {
                self.value(term, value, signature.space)
            }
            OperandKind::Element(..) if value.takes_symbol => self.value(term, value, signature.space),
            OperandKind::Pair(parts) if value.pair != Pair::Never => {
                self.value(&self.term(&parts[0]), value, None)?;
                self.second_result(parts, value)
            }
            OperandKind::Vector(parts) if value.has_optional_braces => self.vector_of(parts, term, value, 1),
            _ => term.refuse(Reason::Shape),
        }
    }

    /// The `p` of `d|p`.
    pub(super) fn second_result(&self, parts: &[Operand], first: &Value) -> Verdict {
        let [one, other] = [&parts[0], &parts[1]].map(|part| self.term(part));
        let may_be_sink = !matches!(one.named, Named::Sink);
        self.value(&other, &Value { of_type: Type::PRED, is_spelled: false, may_be_sink, ..*first }, None)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn value(&self, term: &Term, value: &Value, space: Option<&'static str>) -> Verdict {
        match term.sign {
            Some(b'!') => term.require(value.of_type == Type::PRED && !value.is_result, Reason::Sign)?,
            Some(_) => term.require(value.takes_part && !value.is_result, Reason::Sign)?,
            None => {}
        }
        match term.named {
            Named::Anything => Ok(()),
            Named::Literal(literal) => {
                term.require(value.constant != Constant::Never, Reason::Shape)?;
                term.require(takes_literal(value.of_type, literal), Reason::Type)?;
                let Literal::Integer(Some(number)) = literal else { return Ok(()) };
                term.require(value.limit.is_none_or(|limit| limit.allows(number)), Reason::Range)
            }
            _ if value.constant == Constant::Required => term.refuse(Reason::Shape),
            Named::Undeclared => Ok(()),
            Named::Sink => term.require(value.may_be_sink, Reason::Shape),
            Named::Special(special, selector) => self.special(term, value, special, selector),
            Named::Declared(declared, selector) if declared.kind == Kind::Register => {
                self.register(term, value, declared, selector)
            }
            Named::Declared(declared, _) => self.symbol(term, value, declared, space),
        }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn register(
        &self,
        term: &Term,
        value: &Value,
        declared: Declared,
        selector: Option<Selector>,
    ) -> Verdict {
        let register = declared.layout.of_type;
        match selector {
            None => term.require(declared.layout.lanes == 1, Reason::Shape)?,
            Some(Selector::Element) => term.require(declared.layout.lanes > 1, Reason::Selector)?,
            Some(Selector::Part) => term.require(value.takes_part, Reason::Selector)?,
        }
        term.require(!(term.has_offset && value.is_result), Reason::Shape)?;
        // ptxas does not look at the type in `%r+1`.
        term.require(self.takes_register(value, register) || term.has_offset && !self.is_strict, Reason::Type)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn takes_register(&self, value: &Value, register: Type) -> bool {
        let wanted = value.of_type;
        // ptxas takes an `.f16x2` for whatever type of the opcode is no float.
        let is_tolerated = || {
            let is_as_wide =
                wanted.bits() == 32 || wanted == Type::PRED || value.may_be_wider && wanted.bits() < 32;
            value.is_spelled && register == Type::F16X2 && is_as_wide && wanted.class() != Class::Float
        };
        holds(register, wanted, value.may_be_wider) || !self.is_strict && is_tolerated()
    }

    fn special(&self, term: &Term, value: &Value, special: Special, selector: Option<Selector>) -> Verdict {
        term.require(value.takes_special_register, Reason::Shape)?;
        let wanted = (special == Special::Vector).then_some(Selector::Element);
        term.require(selector == wanted, Reason::Selector)?;
        // Older PTX gave these fewer bits.
        let has_grown = special == Special::Vector || term.span.of(self.text) == b"%gridid";
        term.require(holds(special.of_type(), value.of_type, value.may_be_wider || has_grown), Reason::Type)
    }

    /// A variable, a function or a label, which stands for its address.
    fn symbol(&self, term: &Term, value: &Value, declared: Declared, space: Option<&'static str>) -> Verdict {
        let is_integer = matches!(value.of_type.class(), Class::Bits | Class::Integer);
        term.require(!value.is_result, Reason::Shape)?;
        match declared.kind {
            Kind::Variable(own) if value.takes_symbol => {
                term.require(is_integer, Reason::Shape)?;
                term.require(space.is_none_or(|space| space == own.name()), Reason::Space(space))?;
                term.require(own != Space::Param || declared.passing != Passing::None, Reason::Argument)?;
                let is_narrow = value.of_type.bits() == 32 || self.is_strict && value.of_type.bits() < 32;
                term.require(
                    !is_narrow || own != Space::Global || self.has_narrow_addresses,
                    Reason::NarrowAddress,
                )
            }
            Kind::Variable(_) => term.require(term.has_offset && is_integer, Reason::Shape),
            Kind::Function | Kind::Kernel => {
                let is_natural = value.takes_symbol
                    && is_integer
                    && (value.of_type.bits() == 64 || self.has_narrow_addresses);
                term.require(
                    space.is_none() && is_natural || !self.is_strict && value.is_spelled,
                    Reason::Shape,
                )
            }
            Kind::Label | Kind::Register => term.refuse(Reason::Shape),
        }
    }

    pub(super) fn label(&self, term: &Term) -> Verdict {
        let is_label = term.named.declared().is_some_and(|found| found.kind == Kind::Label);
        let is_name = matches!(term.named, Named::Undeclared) && !lex::is_number(term.span.of(self.text));
        term.require(is_label || is_name, Reason::Shape)
    }
}
