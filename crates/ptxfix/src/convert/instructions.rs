//! Instructions: their flags, their attachments, and the opcodes that a reader lacks.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Details, Instruction, Scalar, Signature, Statement, Type, ValueKind};

use super::constants::Place;
use super::expansions;
use super::helper::{StandIn, call, copy, define};
use super::statements::{Converter, DROPPED};
use super::tally::Subject;
use crate::target::dialects::Form;

impl Converter<'_> {
    pub(super) fn instruction(
        &mut self,
        statement: &Statement,
        instruction: &Instruction,
        details: &Details,
    ) {
        let opcode = instruction.opcode.of(self.text);
        let place = if matches!(opcode, b"phi" | b"landingpad") { Place::Phi } else { Place::Instruction };
        instruction.operands.iter().for_each(|operand| self.operand(operand, place));
        if instruction.operands.iter().any(|operand| matches!(operand.value.kind, ValueKind::Metadata)) {
            if !self.wrapped_values(details)
                || instruction.call.as_ref().is_some_and(|call| self.drops_variable(call.callee.span))
            {
                return self.draft.remove_statement(statement.span);
            }
        } else {
            details.operands.iter().for_each(|operand| self.operand(operand, place));
            self.nodes(details);
        }
        self.attachments(instruction, details);
        if opcode != b"atomicrmw" {
            self.flags(instruction);
        }
        self.flush_operands(instruction);
        match opcode {
            b"fadd" | b"fsub" | b"fmul" if self.is_for_libnvvm() => self.arithmetic(instruction),
            b"call" | b"invoke" => self.call(statement, instruction, details),
            b"load" | b"store" | b"atomicrmw" | b"cmpxchg" | b"fence" => {
                let is_call = !instruction.modifiers.is_empty() && self.atomic(instruction, details);
                if !is_call {
                    self.access(instruction);
                }
            }
            b"alloca" | b"getelementptr" => self.pointer_result(statement.span, instruction),
            b"fneg" | b"freeze" | b"ptrtoaddr" => self.newer_opcode(instruction),
            _ => {}
        }
        if self.is_for_libnvvm() {
            self.instruction_for_libnvvm(instruction, details);
            self.flush_result(instruction);
        }
    }

    /// Each flag only allows something, so dropping it is safe.
    pub(super) fn flag(&mut self, opcode: Span, word: Span) {
        let (owner, flag) = (opcode.of(self.text), word.of(self.text));
        if let Some(rule) = self.lacks(owner, flag) {
            self.part.tally.add(rule, Subject::Within(flag, owner), word, Ok(DROPPED));
            self.draft.remove(word);
        }
    }

    fn flags(&mut self, instruction: &Instruction) {
        let (Some(&first), Some(&last)) = (instruction.modifiers.first(), instruction.modifiers.last())
        else {
            return;
        };
        let result = match instruction.opcode.of(self.text) {
            b"call" | b"phi" => instruction.of.as_ref(),
            b"select" => Some(&instruction.operands[1].of),
            _ => None,
        };
        let is_struct = result.is_some_and(|of| self.outline.types.is_struct(of));
        if is_struct && self.converts(Form::STRUCT_MATH_FLAGS, first, DROPPED) {
            self.draft.remove(first.to(last));
        } else {
            instruction.modifiers.iter().for_each(|&word| self.flag(instruction.opcode, word));
        }
    }

    fn attachments(&mut self, instruction: &Instruction, details: &Details) {
        for &(name, whole) in &details.attachments {
            let is_dropped = match name.of(self.text) {
                b"!range" => {
                    instruction.of.as_ref().is_some_and(|of| of.lanes().is_some())
                        && self.converts(Form::VECTOR_RANGE, name, DROPPED)
                }
                b"!DIAssignID" => self.lacks(b"node", b"DIAssignID").is_some(),
                // Without the call that declares its scope, unrolling a loop could make it untrue.
                b"!noalias" => self.outline.drops_scopes(),
                _ => false,
            };
            if is_dropped {
                self.draft.remove_item(whole);
            }
        }
    }

    fn newer_opcode(&mut self, instruction: &Instruction) {
        let (at, operand) = (instruction.opcode, &instruction.operands[0]);
        let Some(rule) = self.lacks(b"opcode", at.of(self.text)) else { return };
        if at.of(self.text) == b"ptrtoaddr" {
            return self.address_of_pointer(rule, at);
        }
        let (of, value) = (self.draft.take(operand.type_span), self.draft.take(operand.value.span));
        let older = if at.of(self.text) == b"fneg" {
            self.changed(rule, at, "now a subtraction from `-0.0`, which that release takes for the same");
            let lanes =
                operand.of.lanes().map(|lanes| vec![format!("{} -0.0", operand.of.lane()); lanes as usize]);
            format!(
                "fsub {of} {}, {value}",
                lanes.map_or("-0.0".to_owned(), |lanes| format!("<{}>", lanes.join(", ")))
            )
        } else {
            self.changed(
                rule,
                at,
                "now passes through inline asm or memory, where the optimizer cannot follow it",
            );
            self.frozen(&operand.of, value)
        };
        self.draft.replace(instruction.body, older);
    }

    /// An instruction that gives a value which is the same at each use, and about which nothing is known.
    fn frozen(&mut self, of: &Type, value: String) -> String {
        let goal = self.outline.goal;
        let of = goal.spelled(self.outline.types.unabbreviated(of));
        if matches!(&value[..], "undef" | "poison") {
            return copy(&format!("{of} zeroinitializer"));
        }
        let stem = match of.lane() {
            Type::Pointer { .. } => Some("freeze-pointer"),
            Type::Value(scalar, _) if scalar.bits() <= 64 => Some("freeze-bits"),
            _ => None,
        };
        if let Some(call) = stem.and_then(|stem| self.expansion(stem, &of, vec![value.clone()])) {
            return call;
        }
        let (slot, pointer) = (self.emit(Place::Phi, format!("alloca {of}")), goal.pointer(0, of.clone()));
        self.draft.before.push(format!("store volatile {of} {value}, {pointer} {slot}"));
        format!("load volatile {of}, {pointer} {slot}")
    }

    /// An instruction that applies a template to some values of the type `of`, and gives one of that type.
    pub(super) fn expansion(&mut self, stem: &str, of: &Type, values: Vec<String>) -> Option<String> {
        let signature = Signature { result: of.clone(), parameters: vec![of.clone(); values.len()] };
        let key = format!("{stem} {of}");
        if !self.part.stand_ins.contains_key(&key) {
            let (stand_in, mut added) = expansions::expand(self.outline.goal, stem, &signature)?;
            self.part.added.append(&mut added);
            self.part.stand_ins.insert(key.clone(), stand_in);
        }
        let stand_in = self.part.stand_ins[&key].clone();
        let arguments = Vec::from_iter(values.into_iter().map(|value| (of.clone(), value)));
        Some(self.invocation(&stand_in, of, &arguments))
    }

    /// Prepares the operands of an instruction that becomes a call of an added function. Where a constant `bfloat` cannot
    /// be passed, each `bfloat` is first made the result of another call, which llc does not fold.
    pub(super) fn hide_bfloat_constants(&mut self, instruction: &Instruction) {
        if self.reader.passes_constant_bfloat() {
            return;
        }
        for operand in &instruction.operands {
            let ty @ &Type::Value(Scalar::BFloat, lanes) = &operand.of else { continue };
            let bits = Type::Value(Scalar::Int(16), lanes);
            let signature = Signature { result: ty.clone(), parameters: vec![bits.clone()] };
            let body = format!("%r = bitcast {bits} %a to {ty}\nret {ty} %r");
            let callee = define(&mut self.part.added, "from bits", &signature, &body);
            let value = self.draft.take(operand.value.span);
            let cast = self.emit(Place::Instruction, format!("bitcast {ty} {value} to {bits}"));
            let hidden = self.emit(Place::Instruction, call(&callee, ty, &[(bits, cast)]));
            self.draft.replace(operand.value.span, hidden);
        }
    }

    /// The last instruction of a stand-in's use. Any others go before the statement.
    pub(super) fn invocation(
        &mut self,
        stand_in: &StandIn,
        result: &Type,
        arguments: &[(Type, String)],
    ) -> String {
        if let StandIn::Function(callee) = stand_in {
            return call(callee, result, arguments);
        }
        let name = self.temporary();
        self.draft.before.extend(stand_in.call(&name, result, arguments).lines().map(str::to_owned));
        copy(&format!("{result} {name}"))
    }
}
