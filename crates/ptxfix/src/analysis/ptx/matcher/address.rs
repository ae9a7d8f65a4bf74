//! Addresses, and the handles of textures and surfaces.

use ptxfix_isa::{Address, Class};
use ptxfix_syntax::ptx::{Literal, Operand, OperandKind, Space};

use super::{Matcher, Reason, Term, Verdict};
use crate::analysis::ptx::{Declared, Kind, Layout, Named, Passing};
use crate::toolchain::special::Special;

fn can_hold_address(register: Layout) -> bool {
    let is_integer = matches!(register.of_type.class(), Class::Bits | Class::Integer);
    is_integer && register.of_type.bits() <= 64 && register.lanes == 1
}

impl Matcher<'_> {
    pub(super) fn address(&self, operand: &Operand, whole: &Term, address: &Address) -> Verdict {
        match &operand.kind {
            OperandKind::Address(parts) => match &parts[..] {
                [base @ Operand { kind: OperandKind::Name(_) | OperandKind::Constant, .. }] => {
                    self.base(&self.term(base), address)
                }
                _ => whole.refuse(Reason::Shape),
            },
            OperandKind::Element(_, index) => {
                let declared = whole.named.declared();
                whole.require(
                    declared.is_none_or(|found| found.layout.length.is_some() || found.at.is_empty()),
                    Reason::Shape,
                )?;
                self.base(whole, address)?;
                index.iter().try_for_each(|index| self.handle(&self.term(index), 8))
            }
            _ => whole.refuse(Reason::Shape),
        }
    }

    fn base(&self, term: &Term, address: &Address) -> Verdict {
        term.require(term.sign.is_none(), Reason::Sign)?;
        match term.named {
            Named::Undeclared | Named::Anything => Ok(()),
            Named::Literal(Literal::Integer(_)) => {
                term.require(address.space == Some("local") || address.is_tensor_memory, Reason::Absolute)
            }
            Named::Declared(found, None) => match found.kind {
                Kind::Register => self.base_register(term, found.layout, address),
                Kind::Variable(space) => self.base_variable(term, found, space, address),
                _ => term.refuse(Reason::Base),
            },
            Named::Special(Special::Scalar(2..), None) => term.require(!self.is_strict, Reason::Base),
            _ => term.refuse(Reason::Base),
        }
    }

    fn base_register(&self, term: &Term, register: Layout, address: &Address) -> Verdict {
        let bits = register.of_type.bits();
        term.require(can_hold_address(register) && (bits == 32 || !address.is_tensor_memory), Reason::Base)?;
        term.require(bits >= 32 || !self.is_strict, Reason::Base)?;
        let is_large = address.needs_64_bits && address.space.is_none_or(|space| space == "global");
        term.require(bits != 32 || !is_large || self.has_narrow_addresses, Reason::NarrowAddress)
    }

    fn base_variable(&self, term: &Term, variable: Declared, space: Space, address: &Address) -> Verdict {
        let is_reached = match address.space {
            _ if variable.layout.of_type.class() == Class::Opaque || address.is_tensor_memory => {
                return Ok(());
            }
            Some(wanted) => wanted == space.name(),
            None => !matches!(space, Space::Const | Space::Param),
        };
        term.require(is_reached, Reason::Space(address.space))?;
        match variable.passing {
            Passing::Parameter => term.require(!address.is_written, Reason::Direction),
            Passing::Result => term.require(address.is_written, Reason::Direction),
            Passing::None => {
                term.require(space != Space::Param || self.instruction.guard.is_none(), Reason::Argument)
            }
        }
    }

    /// A name, a number or an integer register.
    pub(super) fn handle(&self, term: &Term, fewest_bits: u32) -> Verdict {
        let is_usable = match term.named {
            Named::Declared(found, _) if found.kind == Kind::Register => {
                can_hold_address(found.layout) && found.layout.of_type.bits() >= fewest_bits
            }
            Named::Declared(found, _) => matches!(found.kind, Kind::Variable(_)),
            Named::Literal(literal) => !literal.is_float(),
            Named::Sink => false,
            Named::Special(..) | Named::Undeclared | Named::Anything => true,
        };
        term.require(is_usable, Reason::Base)
    }
}

/// A variable that stands for a texture, a sampler or a surface has to be declared as one.
pub(super) fn of_its_kind(term: &Term, operand: &str) -> Verdict {
    let wanted = match operand {
        "texture" => "texref",
        "sampler" => "samplerref",
        "surface" => "surfref",
        _ => return Ok(()),
    };
    // The type of a variable of the IR is not known.
    let variable = term.named.declared().filter(|found| found.kind != Kind::Register && !found.at.is_empty());
    term.require(variable.is_none_or(|found| found.layout.of_type.name() == wanted), Reason::Handle(wanted))
}
