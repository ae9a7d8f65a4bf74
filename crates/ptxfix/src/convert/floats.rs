//! Float arithmetic for libNVVM, which takes from its options what llc takes from the IR. Those options hold for a whole
//! program, so the instructions themselves get the mode.
//!
//! By default libNVVM fuses any product with a sum, and its older dialect keeps subnormals whatever a function asks for.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Attribute, Instruction, Scalar, Statement, Type, ValueKind, lex};

use super::LIBNVVM;
use super::constants::Place;
use super::helper::copy;
use super::statements::Converter;
use super::tally::Subject;
use crate::target::dialects::intrinsic_stem;
use crate::target::math::{Operation, libdevice};

/// The first of these that a function has decides.
const DENORMAL_MODES: [&[u8]; 3] =
    [b"\"denormal-fp-math-f32\"", b"\"denormal-fp-math\"", b"\"nvptx-f32ftz\""];

/// libdevice's functions that only move or test the bits of a float, by how their names start.
const ON_BITS: &str = "copysign fabs finite float_as_ int_as_ isinf isnan nan nextafter signbit uint_as_";

fn is_flushing(text: &[u8], mode: &Attribute) -> bool {
    mode.value.is_some_and(|value| value.of(text).starts_with(b"preserve-sign") || value.of(text) == b"true")
}

/// The `i32 1` of a node, if that is the module flag that asks libdevice to flush subnormals.
pub(super) fn flush_flag(text: &[u8], node: &[Span]) -> Option<Span> {
    let &[_, key, value] = node else { return None };
    (key.of(text) == b"!\"nvvm-reflect-ftz\"" && !value.of(text).ends_with(b" 0")).then_some(value)
}

fn is_float(of: &Type) -> bool {
    matches!(of, Type::Value(Scalar::Float, _))
}

impl Converter<'_> {
    /// Whether the function with this header takes subnormal floats for zeros.
    pub(super) fn function_flushes(&self, header: &Statement) -> bool {
        let named =
            |name| self.outline.expanded(&header.attributes).find(|found| found.name.of(self.text) == name);
        self.is_for_libnvvm()
            && DENORMAL_MODES.into_iter().find_map(named).is_some_and(|mode| is_flushing(self.text, mode))
    }

    /// Whether an attribute asks to flush subnormals, and goes since the instructions now do that themselves.
    pub(super) fn lowers_flushing(&mut self, attribute: &Attribute) -> bool {
        let is_lowered = self.is_for_libnvvm()
            && !self.reader.reads_denormal_mode()
            && DENORMAL_MODES.contains(&attribute.name.of(self.text))
            && is_flushing(self.text, attribute);
        if is_lowered {
            self.changed(
                LIBNVVM,
                attribute.name,
                "each instruction on `float` now flushes subnormals itself",
            );
        }
        is_lowered
    }

    /// Clears the module flag for libdevice, which libNVVM ignores, since each call now flushes itself.
    pub(super) fn clear_flush_flag(&mut self, node: &[Span]) {
        if let Some(value) = flush_flag(self.text, node).filter(|_| self.is_for_libnvvm()) {
            self.changed(LIBNVVM, node[1], "each call of libdevice now flushes its subnormal floats");
            self.draft.replace(value, "i32 0");
        }
    }

    /// Whether the reader would keep subnormals that the current function takes for zeros.
    fn must_flush(&self) -> bool {
        self.body.flushes && !self.reader.reads_denormal_mode()
    }

    /// Whether an instruction computes with floats, has no form that flushes, and has to flush.
    fn needs_flushing(&self, instruction: &Instruction) -> bool {
        let opcode = instruction.opcode.of(self.text);
        match () {
            () if !self.is_for_libnvvm() || !(self.must_flush() || self.outline.libdevice_flushes) => false,
            () if opcode == b"call" => {
                self.callee_of(instruction).is_some_and(|name| self.is_flushing_math(&name))
            }
            () => self.must_flush() && matches!(opcode, b"fdiv" | b"frem" | b"fcmp" | b"fpext" | b"fptrunc"),
        }
    }

    /// Gives an `fadd`, an `fsub` or an `fmul` its mode.
    pub(super) fn arithmetic(&mut self, instruction: &Instruction) {
        let (text, opcode) = (self.text, lex::spelled(instruction.opcode.of(self.text)));
        let [left, right] = &instruction.operands[..] else { return };
        let of = self.outline.types.unabbreviated(&left.of);
        let may_fuse = !self.outline.goal.pins_rounding
            || instruction.modifiers.iter().any(|flag| matches!(flag.of(text), b"contract" | b"fast"));
        let stem = match (may_fuse, self.body.flushes && is_float(of)) {
            _ if !matches!(of, Type::Value(scalar, _) if scalar.bits() <= 64) => return,
            (false, false) => format!("{opcode}-rn"),
            (false, true) => format!("{opcode}-rn-ftz"),
            (true, true) if self.must_flush() => format!("{opcode}-ftz"),
            (true, _) => return,
        };
        if !may_fuse {
            let subject = Subject::Misread("fuse a product or a sum that has no `contract`");
            self.part.tally.add(
                LIBNVVM,
                subject,
                instruction.opcode,
                Ok("now has a rounding mode, which prevents that"),
            );
        }
        let values = [left, right].map(|operand| self.draft.take(operand.value.span));
        if let Some(call) = self.expansion(&stem, of, values.into()) {
            self.draft.replace(instruction.body, call);
        }
    }

    fn callee_of(&self, instruction: &Instruction) -> Option<String> {
        let call = instruction.call.as_ref().filter(|call| matches!(call.callee.kind, ValueKind::Global))?;
        Some(lex::spelled(&lex::decode(self.text, call.callee.span)))
    }

    /// Whether a callee computes with floats, and would flush subnormals under llc. An intrinsic goes by its caller's
    /// mode, and libdevice by a flag of the module.
    fn is_flushing_math(&self, callee: &str) -> bool {
        if let Some(name) = callee.strip_prefix(libdevice::PREFIX) {
            let is_on_bits = ON_BITS.split(' ').any(|start| name.starts_with(start));
            return self.outline.libdevice_flushes && libdevice::has(callee.as_bytes()) && !is_on_bits;
        }
        let stem = callee.strip_prefix("llvm.").map(intrinsic_stem);
        self.must_flush()
            && stem.is_some_and(|stem| {
                !matches!(stem, "fabs" | "copysign")
                    && (stem.starts_with("vector.reduce.") || Operation::named(callee.as_bytes()).is_some())
            })
    }

    pub(super) fn flush_operands(&mut self, instruction: &Instruction) {
        if !self.needs_flushing(instruction) {
            return;
        }
        for operand in instruction.operands.iter().filter(|operand| is_float(&operand.of)) {
            let value = self.draft.take(operand.value.span);
            let call = self.flushed(&operand.of, value);
            let flushed = self.emit(Place::Instruction, call);
            self.draft.replace(operand.value.span, flushed);
        }
    }

    pub(super) fn flush_result(&mut self, instruction: &Instruction) {
        let result = match instruction.opcode.of(self.text) {
            _ if !self.needs_flushing(instruction) => None,
            b"fcmp" => None,
            _ => instruction.of.as_ref().or(instruction.operands.first().map(|first| &first.of)),
        };
        if let Some(of) = result.filter(|of| is_float(of)) {
            let computed = self.draft.take(instruction.body);
            let value = self.emit(Place::Instruction, computed);
            let call = self.flushed(of, value);
            self.draft.replace(instruction.body, call);
        }
    }

    fn flushed(&mut self, of: &Type, value: String) -> String {
        let call = self.expansion("flush-subnormal", of, vec![value.clone()]);
        // Only a vector of no lanes has no expansion.
        call.unwrap_or_else(|| copy(&format!("{of} {value}")))
    }
}
