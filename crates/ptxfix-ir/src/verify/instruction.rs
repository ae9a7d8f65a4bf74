//! One instruction: its words, and the types of its operands.

use ptxfix_syntax::ir::{Instruction, Opcode, Scalar, Statement, Type, ValueKind, Word};
use ptxfix_syntax::text::{counted, quoted};

use super::operands::{Class, Operation};
use super::{ErrorKind, Verifier, shown};
use crate::Body;
use crate::dialects::Form;

/// Whether LLVM refuses a flag that stands twice in a row.
fn stands_once(flag: &str) -> bool {
    matches!(flag, "volatile" | "atomic" | "weak" | "exact" | "nneg" | "disjoint" | "samesign" | "nsw")
}

impl Verifier<'_> {
    pub(super) fn modifiers(&mut self, opcode: Opcode, words: &[Word]) {
        for word in words {
            self.known_word(opcode.name().as_bytes(), word.span, || format!("word that `{opcode}` takes"));
        }
        if let Some(&[_, word]) =
            words.windows(2).find(|pair| pair[0].text == pair[1].text && stands_once(pair[0].text))
        {
            self.report(ErrorKind::Word, word.span, format!("`{}` stands here twice", word.text));
        }
    }

    pub(super) fn instruction(&mut self, body: &Body, statement: &Statement, instruction: &Instruction) {
        let &Instruction { opcode, opcode_span: at, ref operands, .. } = instruction;
        self.modifiers(opcode, &instruction.modifiers);
        operands.iter().for_each(|operand| self.operand(operand));
        self.operation(&Operation { opcode, at, operands, own: instruction.ty.as_ref() });
        match opcode {
            Opcode::Call | Opcode::Invoke => self.call(instruction),
            Opcode::Ret if let Some(header) = body.header() => {
                self.returned(instruction, &header.signature.result)
            }
            Opcode::ExtractValue | Opcode::InsertValue => self.member(instruction),
            Opcode::PtrToAddr => _ = self.word(b"opcode", b"ptrtoaddr", at),
            _ if instruction.is_atomic() => self.atomic(instruction),
            _ => {}
        }
        let (text, types) = (self.text, self.types);
        let result = || types.result_of_operation(opcode, operands, instruction.ty.as_ref());
        if let (Opcode::Call | Opcode::Select | Opcode::Phi, Some(flag)) =
            (opcode, instruction.modifiers.first())
            && let Some(ty) = result()
        {
            self.math_flags(*flag, &ty);
        }
        let range = statement.attachments().find(|(name, _)| name.of(text) == b"!range");
        if let Some((name, _)) = range
            && result().is_some_and(|ty| ty.lanes().is_some())
        {
            self.form(Form::VECTOR_RANGE, name);
        }
        let may_be_void =
            opcode.is_terminator() || matches!(opcode, Opcode::Call | Opcode::Store | Opcode::Fence);
        if let Some(name) = instruction.result.filter(|_| may_be_void && result() == Some(Type::Void)) {
            let message = format!("this `{opcode}` gives no value that {} could name", quoted(name.of(text)));
            self.report(ErrorKind::Type, name, message);
        }
    }

    /// Checks the indexes of an `extractvalue` or an `insertvalue`.
    fn member(&mut self, instruction: &Instruction) {
        match (self.types.member_at(instruction), instruction.operands.get(1)) {
            (Ok(member), Some(inserted)) => {
                self.expect_same(inserted, &member, "the member that it replaces")
            }
            (Err((index, outer)), _)
                if !matches!(self.types.resolved(&outer), Type::Named(_) | Type::Other(_)) =>
            {
                let message = format!("{} has no member {index}", shown(&outer));
                self.report(ErrorKind::Type, instruction.opcode_span, message);
            }
            _ => {}
        }
    }

    fn returned(&mut self, instruction: &Instruction, wanted: &Type) {
        let value = instruction.operands.first();
        let (at, ty) =
            value.map_or((instruction.opcode_span, &Type::Void), |value| (value.type_span, &value.ty));
        if !self.types.are_alike(ty, wanted) {
            let message =
                format!("this returns {}, and the function's result is {}", shown(ty), shown(wanted));
            self.report(ErrorKind::Disagreement, at, message);
        } else if ty != wanted {
            self.loose_pointer(at, ty, wanted);
        }
    }

    fn call(&mut self, instruction: &Instruction) {
        let Some(call) = &instruction.call else { return };
        if !matches!(call.callee.kind, ValueKind::Global | ValueKind::Asm { .. }) {
            self.value(&Type::PTR, &call.callee);
        }
        let Some(signature) = &call.spelled_type else { return };
        let (fixed, given) =
            (signature.parameters.len() - usize::from(signature.is_variadic()), instruction.operands.len());
        if given < fixed || given > fixed && !signature.is_variadic() {
            let message = format!("this call has {}, and its type has {fixed}", counted(given, "argument"));
            self.report(ErrorKind::Type, call.callee.span, message);
            return;
        }
        for (argument, wanted) in instruction.operands.iter().zip(&signature.parameters[..fixed]) {
            self.expect_same(argument, wanted, "the parameter in the call's type");
        }
    }

    fn math_flags(&mut self, Word { span: first, .. }: Word, ty: &Type) {
        match self.types.resolved(ty) {
            Type::Struct(_) => self.form(Form::STRUCT_MATH_FLAGS, first),
            Type::Array(..) | Type::Named(_) | Type::Other(_) => {}
            ty if Class::Floats.has(ty) => {}
            _ => {
                let message = format!("a fast-math flag needs a float result, and this one is {}", shown(ty));
                _ = self.report(ErrorKind::Type, first, message)
            }
        }
    }

    fn atomic(&mut self, instruction: &Instruction) {
        let (at, has) = (instruction.opcode_span, |word: &str| instruction.modifier(word).is_some());
        let value = instruction.operands.get(usize::from(instruction.opcode != Opcode::Store));
        let Some(ty) = instruction.ty.as_ref().or(value.map(|value| &value.ty)) else { return };
        match (instruction.opcode, ty) {
            (Opcode::AtomicRmw, Type::Pointer { .. }) if has("xchg") => self.form(Form::POINTER_EXCHANGE, at),
            (Opcode::AtomicRmw, _) if !has("xchg") => {
                let is_float = instruction.modifiers.iter().any(|word| word.text.starts_with('f'));
                value.into_iter().for_each(|value| {
                    self.expect(at, value, if is_float { Class::Floats } else { Class::Integer })
                });
                ty.lanes().into_iter().for_each(|_| self.form(Form::VECTOR_UPDATE, at));
            }
            _ if has("atomic") && ty.lanes().is_some() => self.form(Form::VECTOR_ATOMIC, at),
            _ => {}
        }
        if has("atomic") && instruction.alignment.is_none() {
            let bits = match ty {
                Type::Value(
                    scalar @ (Scalar::Int(8 | 16 | 32 | 64) | Scalar::Half | Scalar::Float | Scalar::Double),
                    None,
                ) => Some(scalar.bits()),
                Type::Pointer { space: 0 | 1, .. } => Some(64),
                _ => None,
            };
            let added = bits.map(|bits| format!(", align {}", bits / 8));
            let message = "an atomic load or store needs an `align`".to_owned();
            self.report(ErrorKind::Alignment(added), instruction.span, message);
        }
    }
}
