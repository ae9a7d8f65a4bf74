//! Calls, and what an indirect one may reach.

use ptxfix_syntax::Span;
use ptxfix_syntax::ptx::{Declarator, Instruction, Literal, Operand, OperandKind, Storage};

use super::binder::Binder;
use super::module::Role;
use super::named::{Binding, Declared, Named};
use super::position::Position;
use super::symbol::{Kind, Layout, Passing};

pub(crate) type Argument = Binding;

/// `call (results), callee, (arguments), table`
pub(crate) struct Call {
    pub results: Vec<Argument>,
    pub callee: Binding,
    pub arguments: Vec<Argument>,
    pub table: Option<Binding>,
    /// The first operand that follows all those.
    pub surplus: Option<Span>,
}

impl Call {
    pub(super) fn operands_mut(&mut self) -> impl Iterator<Item = &mut Binding> {
        self.results.iter_mut().chain([&mut self.callee]).chain(&mut self.arguments).chain(&mut self.table)
    }
}

pub(crate) enum Table {
    /// `.callprototype`
    Prototype { results: Vec<Declared>, parameters: Vec<Declared> },
    /// `.calltargets`
    Functions(Vec<Span>),
    /// `.branchtargets`
    Labels,
}

impl Table {
    pub(super) fn prototype(
        text: &[u8],
        results: &[(Storage, Declarator)],
        parameters: &[(Storage, Declarator)],
    ) -> Self {
        let declared = |(storage, declarator): &(Storage, Declarator)| Declared {
            kind: storage.space.map_or(Kind::Register, Kind::Variable),
            layout: Layout::new(text, storage, declarator),
            passing: Passing::None,
            at: declarator.name,
            constraint: None,
        };
        let parameters = parameters.iter().map(declared).collect();
        Self::Prototype { results: results.iter().map(declared).collect(), parameters }
    }
}

impl Binder<'_> {
    pub(super) fn call(&mut self, instruction: &Instruction) {
        let is_list = |operand: &&Operand| matches!(operand.kind, OperandKind::List(_));
        let is_indirect = instruction.operands.iter().filter(|operand| !is_list(operand)).count() > 1;
        let at = |role| Position { is_indirect, ..Position::new(role) };
        let mut operands = instruction.operands.iter().peekable();
        let results = self.arguments(operands.next_if(is_list));
        let callee = match operands.next() {
            Some(callee) => self.binding(callee.span, at(Role::Callee)),
            None => Binding { name: instruction.opcode, named: Named::Sink },
        };
        let arguments = self.arguments(operands.next_if(is_list));
        let table =
            operands.next_if(|next| !is_list(next)).map(|table| self.binding(table.span, at(Role::Table)));
        let surplus = operands.peek().map(|operand| operand.span);
        operands.for_each(|operand| self.operand(operand, at(Role::Argument), &mut Vec::new()));
        self.module.calls.push(Call { results, callee, arguments, table, surplus });
    }

    fn arguments(&mut self, list: Option<&Operand>) -> Vec<Argument> {
        let Some(Operand { kind: OperandKind::List(operands), .. }) = list else { return Vec::new() };
        let mut bindings = Vec::with_capacity(operands.len());
        for operand in operands {
            let first = bindings.len();
            self.operand(operand, Position::new(Role::Argument), &mut bindings);
            let named = match (&operand.kind, &bindings[first..]) {
                (_, [only]) if only.name == operand.span => continue,
                (OperandKind::Constant, _) => Named::Literal(Literal::of(operand.span.of(self.module.text))),
                _ => Named::Anything,
            };
            bindings.truncate(first);
            bindings.push(Binding { name: operand.span, named });
        }
        bindings
    }
}
