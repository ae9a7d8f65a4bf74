//! Whether a value can have the type that stands before it.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{self, Brackets, Expression, Opcode, Operand, Scalar, Type, Value, ValueKind, lex};
use ptxfix_syntax::text::{counted, quoted};

use super::operands::Operation;
use super::{ErrorKind, Verifier, float, shown};
use crate::dialects::Form;

impl Verifier<'_> {
    #[inline]
    pub(super) fn operand(&mut self, operand: &Operand) {
        self.value(&operand.ty, &operand.value);
    }

    #[inline]
    pub(super) fn value(&mut self, ty: &Type, value: &Value) {
        match value.kind {
            ValueKind::Local(_) | ValueKind::Metadata(_) => {}
            _ => self.constant(ty, value),
        }
    }

    fn constant(&mut self, ty: &Type, value: &Value) {
        let (at, spelled) = (value.span, value.span.of(self.text));
        let fits = match (&value.kind, self.types.resolved(ty)) {
            (ValueKind::Number, &Type::Value(scalar, None)) => return self.number(at, scalar),
            (_, Type::Named(_) | Type::Other(_)) => true,
            (_, Type::Void | Type::Function(_) | Type::Label) => false,
            (ValueKind::Number, _) => false,
            (ValueKind::Keyword("true" | "false"), resolved) => *resolved == Type::BOOL,
            (ValueKind::Keyword("null"), resolved) => resolved.address_space().is_some(),
            (ValueKind::Keyword("none"), resolved) => *resolved == Type::Token,
            (ValueKind::Global, Type::Pointer { .. }) => return self.deferred.globals.push((at, ty.clone())),
            (ValueKind::Global, _) => false,
            (ValueKind::String(_) | ValueKind::Aggregate(_), _) => return self.aggregate(ty, value),
            (ValueKind::Expression(expression), _) => return self.expression(ty, at, expression),
            _ => true,
        };
        if !fits {
            let message = format!("{} cannot have the type {}", quoted(spelled), shown(ty));
            self.report(ErrorKind::Type, at, message);
        }
    }

    fn number(&mut self, at: Span, ty: Scalar) {
        let literal = at.of(self.text);
        if let Err(float::BadLiteral { why, meant }) = float::check(literal, ty) {
            let kind =
                if float::is_newer_literal(literal) { ErrorKind::NewerLiteral } else { ErrorKind::Literal };
            self.report(kind(meant), at, format!("{} {why} `{ty}`", quoted(literal)));
        }
    }

    fn aggregate(&mut self, ty: &Type, value: &Value) {
        let (text, at, resolved) = (self.text, value.span, self.types.resolved(ty));
        let wanted = match (resolved, &value.kind) {
            (Type::Array(length, element), &ValueKind::String(string)) if **element == Type::BYTE => {
                let count = lex::decode(text, string).len();
                if count as u64 != *length {
                    let message =
                        format!("this string has {}, and its type is {}", counted(count, "byte"), shown(ty));
                    self.report(ErrorKind::Type, at, message).advise(format!("its type is `[{count} x i8]`"));
                }
                return;
            }
            (Type::Array(length, _), ValueKind::Aggregate(Brackets::Array)) => *length as usize,
            (Type::Struct(members), ValueKind::Aggregate(Brackets::Struct))
            | (Type::PackedStruct(members), ValueKind::Aggregate(Brackets::PackedStruct)) => members.len(),
            (vector, ValueKind::Aggregate(Brackets::Vector)) if let Some(lanes) = vector.lanes() => {
                lanes as usize
            }
            _ => {
                self.report(ErrorKind::Type, at, format!("this constant cannot have the type {}", shown(ty)));
                return;
            }
        };
        let (mut count, errors_above) = (0, self.out.errors.len());
        let shared = self.types.member(resolved, None).map(|member| member.into_owned());
        value.elements(text, &mut |element| {
            let member = match resolved {
                Type::Struct(members) | Type::PackedStruct(members) => members.get(count),
                _ => shared.as_ref(),
            };
            // Where the type of a table is wrong, one element shows it.
            if let Some(member) = member.filter(|_| {
                self.out.errors[errors_above..].first().is_none_or(|first| first.kind != ErrorKind::Type)
            }) {
                self.expect_same(&element, member, "its place in the constant");
            }
            self.inner_operand(&element);
            count += 1;
        });
        if count != wanted {
            let message =
                format!("this constant has {}, and its type is {}", counted(count, "element"), shown(ty));
            self.report(ErrorKind::Type, at, message);
        }
    }

    /// A part of a constant.
    fn inner_operand(&mut self, operand: &Operand) {
        if operand.value.is_local() {
            let message = "a constant cannot contain a value of a function".to_owned();
            self.report(ErrorKind::Type, operand.value.span, message)
                .advise("build it with instructions, such as `insertelement` or `insertvalue`");
        } else {
            self.operand(operand);
        }
    }

    fn expression(&mut self, ty: &Type, at: Span, expression: &Expression) {
        let &Expression { opcode, opcode_span, ref operands, .. } = expression;
        let operation = &Operation { opcode, at: opcode_span, operands, own: expression.ty.as_ref() };
        if !self.known_word(b"constant", opcode_span, || "constant expression".to_owned()) {
            return;
        }
        self.modifiers(opcode, &expression.modifiers);
        expression.range.into_iter().for_each(|range| self.form(Form::INRANGE_OFFSETS, range));
        expression.ranged_index.into_iter().for_each(|word| self.form(Form::INRANGE_INDEX, word));
        operands.iter().for_each(|operand| self.inner_operand(operand));
        if opcode == Opcode::Splat {
            return match (operation.operands, self.types.resolved(ty).clone()) {
                ([lane], vector) if vector.lanes().is_some() => {
                    self.expect_same(lane, &vector.lane(), "a lane of the vector")
                }
                _ => {
                    let message = format!("this `splat` cannot have the type {}", shown(ty));
                    _ = self.report(ErrorKind::Type, at, message)
                }
            };
        } else if opcode.form() == ir::Form::Constant {
            return;
        }
        self.operation(operation);
        match self.types.result_of_operation(opcode, operands, operation.own) {
            Some(result) if !self.types.are_alike(&result, ty) => {
                let message =
                    format!("this `{opcode}` gives {}, and stands for {}", shown(&result), shown(ty));
                self.report(ErrorKind::Type, operation.at, message);
            }
            Some(result) if !result.agrees_with(ty) => self.loose_pointer(operation.at, &result, ty),
            _ => {}
        }
    }
}
