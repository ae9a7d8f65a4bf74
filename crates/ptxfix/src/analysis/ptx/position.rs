//! Where a name stands, and whether one of its meanings can stand there.
//!
//! This matters only where a name has several. A refusal turns a use away from what ptxas would pick.

use ptxfix_syntax::Span;
use ptxfix_syntax::ptx::{Instruction, Space};

use super::matcher::{Matcher, is_predicate};
use super::module::{Module, Producer, Role};
use super::named::{Binding, Named};
use super::symbol::Kind;

#[derive(Clone, Copy)]
pub(super) struct Position<'i> {
    pub role: Role,
    /// The instruction that has the name in an operand.
    pub instruction: Option<&'i Instruction>,
    /// Inside `generic(a)`.
    pub is_grouped: bool,
    /// In a call whose last operand says what it may reach.
    pub is_indirect: bool,
}

pub(super) enum Fit {
    Natural,
    /// ptxas accepts it, though nobody would mean it: a function as a term of a sum, say.
    Tolerated,
    Refused,
}

impl Position<'_> {
    pub fn new(role: Role) -> Self {
        Self { role, instruction: None, is_grouped: false, is_indirect: false }
    }

    fn opcode<'t>(&self, module: &Module<'t>) -> &'t [u8] {
        self.instruction.map_or(&[], |found| found.opcode.of(module.text))
    }

    pub fn reads_parameter(&self, module: &Module) -> bool {
        let signatures =
            module.opcodes.get(self.opcode(module)).map_or(&[][..], |found| &found.signatures[..]);
        self.role == Role::Address && signatures.iter().any(|found| found.space == Some("param"))
    }

    pub fn fit(&self, module: &Module, name: Span, named: Named, in_asm: bool) -> Fit {
        // llc reads the warp size in 32 bits and never spells it in an initializer.
        if matches!(named, Named::Literal(_))
            && name.of(module.text) == b"WARP_SZ"
            && module.producer == Some(Producer::Toolchain)
            && !in_asm
            && (self.role != Role::Source || self.opcode(module).ends_with(b"64"))
        {
            return Fit::Refused;
        }
        let Some((instruction, opcode)) = self.instruction.zip(module.opcodes.get(self.opcode(module)))
        else {
            return if self.admits(named) { Fit::Natural } else { Fit::Refused };
        };
        let bindings = [Binding { name, named }];
        let find = |is_strict| {
            Matcher { is_strict, ..Matcher::new(module, instruction, &bindings) }.find(&opcode.signatures)
        };
        match () {
            () if opcode.signatures.is_empty() || find(true).is_ok() => Fit::Natural,
            () if find(false).err().is_none_or(|mismatch| mismatch.is_tolerated) => Fit::Tolerated,
            () => Fit::Refused,
        }
    }

    /// For the positions that the table of instructions does not describe.
    fn admits(&self, named: Named) -> bool {
        let kind = match named {
            Named::Declared(declared, None) => declared.kind,
            Named::Literal(_) => return self.role == Role::Initializer && !self.is_grouped,
            _ => return false,
        };
        match (self.role, kind) {
            (Role::Guard, _) => is_predicate(named),
            (Role::Callee, Kind::Register) => self.is_indirect && !is_predicate(named),
            (Role::Callee | Role::Initializer | Role::Function, Kind::Function | Kind::Kernel) => true,
            (Role::Argument, Kind::Register | Kind::Variable(Space::Param)) => true,
            (Role::Table | Role::Initializer, Kind::Variable(space)) => space != Space::Param,
            (Role::Table | Role::Branch, Kind::Label) => true,
            _ => false,
        }
    }
}
