//! Gives each name in an instruction its role.

use ptxfix_syntax::ptx::{Instruction, Operand, OperandKind};

use super::binder::Binder;
use super::fit::Position;
use super::module::Role;

impl Binder<'_> {
    pub(super) fn instruction(&mut self, instruction: &Instruction) {
        let Instruction { guard, opcode, mnemonic, operands } = instruction;
        self.feature(*opcode);
        if let Some(guard) = *guard {
            self.bind(guard, Position::new(Role::Guard));
        }
        let at = |role| Position { opcode: *opcode, ..Position::new(role) };
        match mnemonic.of(self.module.text) {
            b"bra" => {
                for operand in operands {
                    if let OperandKind::Name(label) = operand.kind {
                        self.branch_to(label);
                    }
                }
            }
            b"call" => self.call(operands, at(Role::Callee)),
            mnemonic => {
                let later = if mnemonic == b"brx" { Role::Table } else { Role::Source };
                for (index, operand) in operands.iter().enumerate() {
                    self.operand(operand, at(if index == 0 { Role::Destination } else { later }));
                }
            }
        }
    }

    /// `(results), callee, (arguments), table`
    fn call(&mut self, operands: &[Operand], mut outside: Position) {
        let is_list = |operand: &Operand| matches!(operand.kind, OperandKind::List(_));
        outside.is_indirect = operands.iter().filter(|operand| !is_list(operand)).count() > 1;
        for operand in operands {
            if is_list(operand) {
                self.operand(operand, Position { role: Role::Argument, ..outside });
            } else {
                self.operand(operand, outside);
                outside.role = Role::Table;
            }
        }
    }

    fn operand(&mut self, operand: &Operand, position: Position) {
        let (parts, position): (&[Operand], _) = match &operand.kind {
            OperandKind::Constant => return,
            OperandKind::Name(name) => {
                self.bind(*name, position);
                return;
            }
            OperandKind::Element(array, index) => {
                self.bind(*array, position);
                (index, Position { role: Role::Address, ..position })
            }
            OperandKind::Address(parts) => (parts, Position { role: Role::Address, ..position }),
            OperandKind::Vector(parts) => {
                // A texture's coordinates stand in its brackets, and are no address.
                let role = if position.role == Role::Address { Role::Source } else { position.role };
                (parts, Position { role, is_grouped: true, ..position })
            }
            OperandKind::List(parts) => (parts, position),
            OperandKind::Pair(parts) => (&parts[..], position),
        };
        parts.iter().for_each(|part| self.operand(part, position));
    }
}
