//! One instruction: its words, its operands' uses, and the value that it defines.

use std::borrow::Cow;

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Details, Instruction, Parser, Scalar, Type, ValueKind};

use super::locals::shown;
use super::operands::{Class, Operation};
use super::{Checker, Fault};
use crate::analysis::ir::result_of;
use crate::target::dialects::Form;
use crate::text::{counted, quoted};

/// LLVM lets the other flags repeat.
fn stands_once(flag: &[u8]) -> bool {
    matches!(
        flag,
        b"volatile" | b"atomic" | b"weak" | b"exact" | b"nneg" | b"disjoint" | b"samesign" | b"nsw"
    )
}

impl Checker<'_> {
    pub(super) fn instruction(&mut self, statement: Span, instruction: &Instruction, details: &Details) {
        let Instruction { opcode: at, operands, .. } = instruction;
        let opcode = at.of(self.text);
        self.place(statement, instruction, details);
        for &word in &instruction.modifiers {
            self.known_word(opcode, word, || format!("word that {} takes", quoted(opcode)));
        }
        let is_twice = |pair: &&[Span]| {
            pair[0].of(self.text) == pair[1].of(self.text) && stands_once(pair[0].of(self.text))
        };
        if let Some(&[_, word]) = instruction.modifiers.windows(2).find(is_twice) {
            self.report(Fault::Word, word, format!("{} stands here twice", quoted(word.of(self.text))));
        }
        operands.iter().chain(&details.operands).for_each(|operand| self.operand(operand));
        self.operation(&Operation { at: *at, operands, own: instruction.of.as_ref() });

        let mut result = result_of(opcode, operands, instruction.of.as_ref(), &self.types);
        match opcode {
            b"call" | b"invoke" => self.call(instruction),
            b"ret" => self.returned(instruction),
            b"alloca" | b"getelementptr" => result = self.pointer(instruction, result),
            b"extractvalue" => result = self.member(instruction, details),
            b"insertvalue" => {
                if let Some(member) = self.member(instruction, details) {
                    self.expect_same(&operands[1], &member, "the member that it replaces");
                }
            }
            b"load" | b"store" | b"atomicrmw" | b"cmpxchg" if !instruction.modifiers.is_empty() => {
                self.atomic(instruction)
            }
            b"ptrtoaddr" => _ = self.word(b"opcode", opcode, *at),
            _ => {}
        }
        if let (b"call" | b"select" | b"phi", Some(of)) = (opcode, &result) {
            self.math_flags(instruction, of);
        }
        if result.as_ref().is_some_and(|of| of.lanes().is_some())
            && let Some(&(name, _)) =
                details.attachments.iter().find(|(name, _)| name.of(self.text) == b"!range")
        {
            self.form(Form::VECTOR_RANGE, name);
        }
        match (instruction.result, result) {
            (None, Some(Type::Void)) => {}
            (Some(name), Some(Type::Void)) => {
                let message = format!(
                    "this {} gives no value that {} could name",
                    quoted(opcode),
                    quoted(name.of(self.text))
                );
                self.report(Fault::Type, name, message);
                self.define(Some(name), *at, None);
            }
            (name, of) => self.define(name, *at, of),
        }
    }

    /// The result of an `alloca` or a `getelementptr`. In a module with typed pointers, it has its pointee.
    fn pointer(&mut self, instruction: &Instruction, opaque: Option<Type>) -> Option<Type> {
        let of = instruction.of.as_ref()?;
        let (space, is_typed) = match (&opaque, instruction.operands.first().map(|base| &base.of)) {
            (Some(Type::Pointer { space, .. }), Some(Type::Pointer { pointee, .. })) => {
                (*space, pointee.is_some())
            }
            _ if instruction.opcode.of(self.text) != b"alloca" => return opaque,
            _ => (instruction.address_space, self.deferred.first_opaque.is_none()),
        };
        let indexes = instruction.operands.get(1..).unwrap_or_default();
        let pointee = is_typed.then(|| self.types.indexed(self.text, of, indexes).ok()).flatten();
        Some(Type::Pointer { space, pointee: pointee.map(Box::new) })
    }

    /// What the indexes of an `extractvalue` or an `insertvalue` lead to.
    fn member(&mut self, instruction: &Instruction, details: &Details) -> Option<Type> {
        let mut of = instruction.operands[0].of.clone();
        for &index in &details.indexes {
            let member = match self.types.resolved(&of) {
                Type::Other(_) => return None,
                Type::Array(length, _) if u64::from(index) >= *length => None,
                outer => self
                    .types
                    .member(outer, Some(index))
                    .filter(|_| outer.lanes().is_none())
                    .map(Cow::into_owned),
            };
            let Some(member) = member else {
                self.report(Fault::Type, instruction.opcode, format!("{} has no member {index}", shown(&of)));
                return None;
            };
            of = member;
        }
        Some(of)
    }

    fn returned(&mut self, instruction: &Instruction) {
        let Some(wanted) = self.body.as_ref().and_then(|body| body.result.clone()) else { return };
        let (at, of) = instruction
            .operands
            .first()
            .map_or((instruction.opcode, &Type::Void), |found| (found.type_span, &found.of));
        if !self.types.are_alike(of, &wanted) {
            self.report(
                Fault::Disagreement,
                at,
                format!("this returns {}, and the function's result is {}", shown(of), shown(&wanted)),
            );
        } else if *of != wanted {
            self.loose_pointer(at, of, &wanted);
        }
    }

    fn call(&mut self, instruction: &Instruction) {
        let Some(call) = &instruction.call else { return };
        match call.callee.kind {
            ValueKind::Local => self.use_local(call.callee.span, &Type::Pointer { space: 0, pointee: None }),
            ValueKind::Global if call.callee.span.of(self.text).starts_with(b"@llvm.") => {
                self.defer_intrinsic(call.callee.span, instruction)
            }
            ValueKind::Global | ValueKind::Asm { .. } => {}
            _ => self.value(&Type::Pointer { space: 0, pointee: None }, &call.callee),
        }
        if call.function_type.is_empty() {
            return;
        }
        let Some(Type::Function(signature)) = Parser::type_at(self.text, instruction.type_span.start())
        else {
            return;
        };
        let (fixed, given) =
            (signature.parameters.len() - usize::from(call.is_variadic), instruction.operands.len());
        if given < fixed || given > fixed && !call.is_variadic {
            let message = format!("this call has {}, and its type has {fixed}", counted(given, "argument"));
            self.report(Fault::Type, call.callee.span, message);
            return;
        }
        for (argument, wanted) in instruction.operands.iter().zip(&signature.parameters[..fixed]) {
            self.expect_same(argument, wanted, "the parameter in the call's type");
        }
    }

    fn math_flags(&mut self, instruction: &Instruction, of: &Type) {
        let Some(&first) = instruction.modifiers.first() else { return };
        match self.types.resolved(of) {
            Type::Struct(_) => self.form(Form::STRUCT_MATH_FLAGS, first),
            Type::Array(..) | Type::Other(_) => {}
            of if Class::Floats.has(of) => {}
            _ => {
                _ = self.report(
                    Fault::Type,
                    first,
                    format!("a fast-math flag needs a float result, and this one is {}", shown(of)),
                )
            }
        }
    }

    fn atomic(&mut self, instruction: &Instruction) {
        let (text, at) = (self.text, instruction.opcode);
        let has = |word: &[u8]| instruction.modifiers.iter().any(|own| own.of(text) == word);
        let value = instruction.operands.get(usize::from(at.of(text) != b"store"));
        let Some(of) = instruction.of.as_ref().or(value.map(|value| &value.of)) else { return };
        match (at.of(text), of) {
            (b"atomicrmw", Type::Pointer { .. }) if has(b"xchg") => self.form(Form::POINTER_EXCHANGE, at),
            (b"atomicrmw", _) if !has(b"xchg") => {
                let is_float = instruction.modifiers.iter().any(|word| word.of(text).starts_with(b"f"));
                value.into_iter().for_each(|value| {
                    self.expect(at, value, if is_float { Class::Floats } else { Class::Integer })
                });
                of.lanes().into_iter().for_each(|_| self.form(Form::VECTOR_UPDATE, at));
            }
            _ if has(b"atomic") && of.lanes().is_some() => self.form(Form::VECTOR_ATOMIC, at),
            _ => {}
        }
        if has(b"atomic") && instruction.alignment.is_none() {
            let bits = match of {
                Type::Value(
                    scalar @ (Scalar::Int(8 | 16 | 32 | 64) | Scalar::Half | Scalar::Float | Scalar::Double),
                    None,
                ) => Some(scalar.bits()),
                Type::Pointer { space: 0 | 1, .. } => Some(64),
                _ => None,
            };
            let added = bits.map(|bits| format!(", align {}", bits / 8));
            self.report(
                Fault::Alignment(added),
                instruction.body,
                "an atomic load or store needs an `align`".to_owned(),
            );
        }
    }
}
