//! Values: `splat`, `poison`, and the constant expressions that newer releases have only as instructions.

use ptxfix_syntax::ir::{self, Expression, Value};

use super::REMOVED;
use super::statements::{Converter, DROPPED};
use super::tally::Subject;
use crate::fix::builder::{self};
use crate::rules::prelude::*;

/// Where a value stands, which says where an instruction that computes it can go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Position {
    /// Right before its user.
    Instruction,
    /// At the top of the function, since nothing may stand before a `phi`.
    Phi,
    /// Nowhere: it has to stay a constant.
    Global,
}

impl Converter<'_, '_> {
    #[inline]
    pub(super) fn operand(&mut self, operand: &Operand, position: Position) {
        self.value(&operand.ty, &operand.value, position);
    }

    /// Tells whether a constant has become the value of an instruction.
    #[inline]
    pub(super) fn value(&mut self, ty: &Type, value: &Value, position: Position) -> bool {
        let at = value.span;
        match &value.kind {
            ValueKind::Local(_) => self.local(value),
            ValueKind::Global => self.as_bytes(at, at),
            ValueKind::Keyword("poison")
                if self.converts(Form::POISON, at, "now `undef`, which promises no less") =>
            {
                self.editor.replace(at, "undef")
            }
            ValueKind::Aggregate(_) => {
                value.elements(self.module.text, &mut |element| self.operand(&element, Position::Global))
            }
            ValueKind::Expression(expression) => return self.expression(ty, at, expression, position),
            _ => {}
        }
        false
    }

    /// Adds instructions where a position needs them.
    pub(super) fn build<T>(&mut self, position: Position, build: impl FnOnce(&mut Builder) -> T) -> T {
        self.editor.build(if position == Position::Instruction { Place::Before } else { Place::Entry }, build)
    }

    fn expression(&mut self, ty: &Type, at: Span, expression: &Expression, position: Position) -> bool {
        let &Expression { opcode, opcode_span, ref operands, .. } = expression;
        let inner = if opcode == Opcode::Splat { Position::Global } else { position };
        let has_instruction = operands
            .iter()
            .fold(false, |so_far, operand| self.value(&operand.ty, &operand.value, inner) | so_far);
        let lacked = self.lacks(b"constant", opcode.name().as_bytes());
        let is_instruction = has_instruction || lacked == Some(REMOVED) && position != Position::Global;
        self.expression_words(expression, is_instruction);
        let exact = match (opcode, &expression.ty, &operands[..]) {
            (Opcode::GetElementPtr, Some(indexed), [base, indexes @ ..]) => {
                self.indexing(indexed, base, indexes, position)
            }
            _ => None,
        };
        match (lacked, opcode, &operands[..]) {
            (Some(rule), Opcode::Splat, [lane]) => {
                let lanes = self.module.types.resolved(ty).lanes().unwrap_or(1) as usize;
                let lane = self.editor.take_value(lane, &self.goal.spelled(&lane.ty));
                self.changed(rule, opcode_span, "now a list of its lanes");
                let lanes = std::iter::repeat_n(&lane.name, lanes);
                self.editor.replace(at, builder::Value::vector(&lane.ty, lanes).name);
            }
            (Some(rule), Opcode::PtrToAddr, _) => self.address_of_pointer(rule, opcode_span),
            (Some(rule), ..) => {
                let help = if is_instruction {
                    Ok("now an instruction")
                } else {
                    Err("no instruction can stand here; compute it in a function")
                };
                self.part.tally.add(rule, Subject::Constant(opcode.name().as_bytes()), opcode_span, help);
            }
            (None, Opcode::DsoLocalEquivalent | Opcode::NoCfi, _) => self.as_bytes(at, expression.opening),
            _ => {}
        }
        if is_instruction {
            let instruction = self.as_instruction(at, expression);
            let value = self.build(position, |builder| builder.emit(ty.clone(), instruction));
            self.editor.replace(at, value.name);
        }
        if let Some(exact) = exact {
            let value = builder::Value { ty: exact, name: self.editor.take(at) };
            let value = self.cast(value, &self.goal.spelled(ty), position);
            self.editor.replace(at, value);
        }
        is_instruction
    }

    /// `ptrtoaddr` differs from `ptrtoint` only in promising more.
    pub(super) fn address_of_pointer(&mut self, rule: RuleId, opcode: Span) {
        self.changed(rule, opcode, "now `ptrtoint`");
        self.editor.replace(opcode, "ptrtoint");
    }

    /// Drops the flags and the `inrange` that the toolchain lacks, or that no instruction has.
    fn expression_words(&mut self, expression: &Expression, is_instruction: bool) {
        expression.modifiers.iter().for_each(|&word| self.flag(expression.opcode, word));
        for (form, word) in
            [(Form::INRANGE_OFFSETS, expression.range), (Form::INRANGE_INDEX, expression.ranged_index)]
        {
            if let Some(word) = word.filter(|&word| self.converts(form, word, DROPPED) || is_instruction) {
                self.editor.remove(word);
            }
        }
    }

    /// Takes an expression's text as an instruction, which has no brackets, and one type for two operands.
    fn as_instruction(&mut self, whole: Span, expression: &Expression) -> String {
        if let (ir::Form::Binary | ir::Form::Comparison, [_, second]) =
            (expression.opcode.form(), &expression.operands[..])
        {
            self.editor.remove(second.type_span);
        }
        let head = self.editor.take(Span::new(whole.start(), expression.opening.start()));
        let operands = self.editor.take(Span::new(expression.opening.end(), whole.end() - 1));
        format!("{} {}", head.trim_end(), operands.trim())
    }
}
