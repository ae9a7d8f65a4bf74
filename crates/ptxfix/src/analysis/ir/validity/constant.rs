//! Whether a value can have the type that stands before it.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Operand, Parser, Scalar, Type, Value, ValueKind, keywords, lex};

use super::locals::{LABEL, shown};
use super::operands::Operation;
use super::{Checker, Fault, float};
use crate::analysis::ir::result_of;
use crate::target::dialects::Form;
use crate::text::{counted, quoted};

impl Checker<'_> {
    #[inline]
    pub(super) fn operand(&mut self, operand: &Operand) {
        self.value(&operand.of, &operand.value);
    }

    #[inline]
    pub(super) fn value(&mut self, of: &Type, value: &Value) {
        match value.kind {
            ValueKind::Local => self.use_local(value.span, of),
            ValueKind::Metadata => {}
            _ => self.constant(of, value),
        }
    }

    fn constant(&mut self, of: &Type, value: &Value) {
        let (at, spelled) = (value.span, value.span.of(self.text));
        let fits = match (&value.kind, self.types.resolved(of)) {
            (ValueKind::Number, &Type::Value(scalar, None)) => return self.number(at, scalar),
            (_, Type::Other(_)) => true,
            (_, Type::Void | Type::Function(_) | &LABEL) => false,
            (ValueKind::Number, _) => false,
            (ValueKind::Keyword, resolved) => match spelled {
                b"true" | b"false" => *resolved == Type::scalar(Scalar::Int(1)),
                b"null" => matches!(resolved, Type::Pointer { .. }),
                b"none" => *resolved == Type::Keyword("token"),
                _ => true,
            },
            (ValueKind::Global, Type::Pointer { .. }) => return self.defer_global(at, of),
            (ValueKind::Global, _) => false,
            (ValueKind::Aggregate, _) => return self.aggregate(of, at),
            (ValueKind::Expression { opcode, operands, of: own }, _) => {
                return self.expression(of, at, &Operation { at: *opcode, operands, own: own.as_deref() });
            }
            _ => true,
        };
        if !fits {
            self.report(Fault::Type, at, format!("{} cannot have the type {}", quoted(spelled), shown(of)));
        }
    }

    fn number(&mut self, at: Span, of: Scalar) {
        if let Err(float::Misfit { why, meant }) = float::check(at.of(self.text), of) {
            self.report(Fault::Literal(meant), at, format!("{} {why} `{of}`", quoted(at.of(self.text))));
        }
    }

    fn aggregate(&mut self, of: &Type, at: Span) {
        let (text, spelled) = (self.text, at.of(self.text));
        let resolved = self.types.resolved(of).clone();
        let opening = (spelled[0], lex::token(text, at.start() + 1).kind == lex::Kind::Mark(b'{'));
        let wanted = match (&resolved, opening) {
            (Type::Array(length, element), (b'c', _)) if **element == Type::scalar(Scalar::Int(8)) => {
                let count =
                    lex::decode(text, Span::new(lex::token(text, at.start() + 1).span.start() - 1, at.end()))
                        .len();
                if count as u64 != *length {
                    let message =
                        format!("this string has {}, and its type is {}", counted(count, "byte"), shown(of));
                    self.report(Fault::Type, at, message).advise(format!("its type is `[{count} x i8]`"));
                }
                return;
            }
            (Type::Array(length, _), (b'[', _)) => *length as usize,
            (Type::Struct(members), (b'{', _)) | (Type::PackedStruct(members), (b'<', true)) => members.len(),
            (vector, (b'<', false)) if let Some(lanes) = vector.lanes() => lanes as usize,
            _ => {
                self.report(Fault::Type, at, format!("this constant cannot have the type {}", shown(of)));
                return;
            }
        };
        let (mut count, defects) = (0, self.found.defects.len());
        let shared = self.types.member(&resolved, None).map(|member| member.into_owned());
        Parser::elements_at(text, at.start(), |element| {
            let member = match &resolved {
                Type::Struct(members) | Type::PackedStruct(members) => members.get(count),
                _ => shared.as_ref(),
            };
            // Where the type of a table is wrong, one element shows it.
            if let Some(member) = member.filter(|_| {
                self.found.defects[defects..].first().is_none_or(|first| first.fault != Fault::Type)
            }) {
                self.expect_same(&element, member, "its place in the constant");
            }
            self.inner_operand(&element);
            count += 1;
        });
        if count != wanted {
            self.report(
                Fault::Type,
                at,
                format!("this constant has {}, and its type is {}", counted(count, "element"), shown(of)),
            );
        }
    }

    /// A part of a constant.
    fn inner_operand(&mut self, operand: &Operand) {
        if let ValueKind::Local = operand.value.kind {
            self.report(
                Fault::Type,
                operand.value.span,
                "a constant cannot contain a value of a function".to_owned(),
            )
            .advise("build it with instructions, such as `insertelement` or `insertvalue`");
        } else {
            self.operand(operand);
        }
    }

    fn expression(&mut self, of: &Type, at: Span, operation: &Operation<'_>) {
        let (text, opcode) = (self.text, operation.at.of(self.text));
        if !self.known_word(b"constant", operation.at, || "constant expression".to_owned()) {
            return;
        }
        let head = lex::tokens(text, Span::new(operation.at.end(), at.end()));
        for word in head.take_while(|token| token.kind == lex::Kind::Word).map(|token| token.span) {
            match word.of(text) {
                b"inrange" => self.form(Form::INRANGE_OFFSETS, word),
                _ => _ = self.known_word(opcode, word, || format!("word that {} takes", quoted(opcode))),
            }
        }
        for operand in operation.operands {
            self.inner_operand(operand);
            if text[..operand.type_span.start()].trim_ascii_end().ends_with(b"inrange") {
                self.form(Form::INRANGE_INDEX, operand.type_span);
            }
        }
        if opcode == b"splat" {
            return match (operation.operands, self.types.resolved(of).clone()) {
                ([lane], vector) if vector.lanes().is_some() => {
                    self.expect_same(lane, &vector.lane(), "a lane of the vector")
                }
                _ => {
                    _ = self.report(
                        Fault::Type,
                        at,
                        format!("this `splat` cannot have the type {}", shown(of)),
                    )
                }
            };
        } else if keywords::opcode(opcode).is_none() {
            return;
        }
        self.operation(operation);
        match result_of(opcode, operation.operands, operation.own, &self.types) {
            Some(result) if !self.types.are_alike(&result, of) => {
                let message =
                    format!("this {} gives {}, and stands for {}", quoted(opcode), shown(&result), shown(of));
                self.report(Fault::Type, operation.at, message);
            }
            Some(result) if !result.agrees_with(of) => self.loose_pointer(operation.at, &result, of),
            _ => {}
        }
    }
}
