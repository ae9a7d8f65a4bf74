//! Float arithmetic for libNVVM, which takes from its options what llc takes from the IR. Those options hold for a whole
//! program, so the instructions themselves get the mode.
//!
//! By default libNVVM fuses any product with a sum, and its older dialect keeps subnormals whatever a function asks for.

use ptxfix_ir::dialects::intrinsic_stem;
use ptxfix_syntax::ir::{Attribute, MetadataOperand};

use super::LIBNVVM;
use super::statements::Converter;
use super::tally::Subject;
use crate::analysis::ir::{DENORMAL_MODES, is_flushing};
use crate::rules::prelude::*;
use crate::toolchain::math::{Operation, libdevice};

/// libdevice's functions that only move or test the bits of a float, by how their names start.
const ON_BITS: &str = "copysign fabs finite float_as_ int_as_ isinf isnan nan nextafter signbit uint_as_";

fn is_float(ty: &Type) -> bool {
    matches!(ty, Type::Value(Scalar::Float, _))
}

impl Converter<'_, '_> {
    /// Whether the function with this header takes subnormal floats for zeros.
    pub(super) fn function_flushes(&self, header: &Statement) -> bool {
        self.is_for_libnvvm() && self.module.flushes_in(header)
    }

    /// Whether an attribute asks to flush subnormals, and goes since the instructions now do that themselves.
    pub(super) fn lowers_flushing(&mut self, attribute: &Attribute) -> bool {
        let is_lowered = self.is_for_libnvvm()
            && !self.toolchain.supports(Feature::DenormalMode)
            && DENORMAL_MODES.contains(&attribute.name())
            && is_flushing(attribute.value());
        if is_lowered {
            let how = "each instruction on `float` now flushes subnormals itself";
            self.changed(LIBNVVM, attribute.word.span, how);
        }
        is_lowered
    }

    /// Clears the module flag for libdevice, which libNVVM ignores, since each call now flushes itself.
    pub(super) fn clear_flush_flag(&mut self, node: &[MetadataOperand]) {
        if let Some((true, value)) = self.module.flush_flag(node).filter(|_| self.is_for_libnvvm()) {
            self.changed(LIBNVVM, node[1].span, "each call of libdevice now flushes its subnormal floats");
            self.editor.replace(value, "i32 0");
        }
    }

    /// Whether the toolchain would keep subnormals that the current function takes for zeros.
    fn must_flush(&self) -> bool {
        self.flushes && !self.toolchain.supports(Feature::DenormalMode)
    }

    /// Whether an instruction computes with floats, has no form that flushes, and has to flush.
    fn needs_flushing(&self, instruction: &Instruction) -> bool {
        let opcode = instruction.opcode;
        match () {
            () if !self.is_for_libnvvm() || !(self.must_flush() || self.conversion.libdevice_flushes) => {
                false
            }
            () if opcode == Opcode::Call => self
                .module
                .callee(instruction)
                .is_some_and(|callee| self.is_flushing_math(&lossy(&callee.shown()))),
            () => {
                self.must_flush()
                    && matches!(
                        opcode,
                        Opcode::FDiv | Opcode::FRem | Opcode::FCmp | Opcode::FpExt | Opcode::FpTrunc
                    )
            }
        }
    }

    /// Gives an `fadd`, an `fsub` or an `fmul` its mode.
    pub(super) fn arithmetic(&mut self, instruction: &Instruction) {
        let opcode = instruction.opcode;
        let [left, right] = &instruction.operands[..] else { return };
        let ty = self.module.types.unabbreviated(&left.ty);
        let may_fuse = !self.goal.pins_rounding
            || instruction.modifiers.iter().any(|flag| matches!(flag.text, "contract" | "fast"));
        let stem = match (may_fuse, self.flushes && is_float(ty)) {
            _ if !matches!(ty, Type::Value(scalar, _) if scalar.bits() <= 64) => return,
            (false, false) => format!("{opcode}-rn"),
            (false, true) => format!("{opcode}-rn-ftz"),
            (true, true) if self.must_flush() => format!("{opcode}-ftz"),
            (true, _) => return,
        };
        if !may_fuse {
            let subject = Subject::Misread("fuse a product or a sum that has no `contract`");
            let help = Ok("now has a rounding mode, which prevents that");
            self.part.tally.add(LIBNVVM, subject, instruction.opcode_span, help);
        }
        if let Some(stand_in) = self.expansion(&stem, ty, 2) {
            let values = [left, right].map(|operand| self.editor.take_value(operand, ty));
            self.editor.replace_instruction(instruction, |builder| stand_in.call(builder, ty, &values));
        }
    }

    /// Whether a callee computes with floats, and would flush subnormals under llc. An intrinsic goes by its caller's
    /// mode, and libdevice by a flag of the module.
    fn is_flushing_math(&self, callee: &str) -> bool {
        if let Some(name) = callee.strip_prefix(libdevice::PREFIX) {
            let is_on_bits = ON_BITS.split(' ').any(|start| name.starts_with(start));
            return self.conversion.libdevice_flushes && libdevice::has(callee.as_bytes()) && !is_on_bits;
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
        for operand in instruction.operands.iter().filter(|operand| is_float(&operand.ty)) {
            if let Some(flush) = self.expansion("flush-subnormal", &operand.ty, 1) {
                let value = self.editor.take_value(operand, &operand.ty);
                let flushed =
                    self.editor.build(Place::Before, |builder| flush.call(builder, &operand.ty, &[value]));
                self.editor.replace(operand.value.span, flushed.name);
            }
        }
    }

    pub(super) fn flush_result(&mut self, instruction: &Instruction) {
        let result = match instruction.opcode {
            _ if !self.needs_flushing(instruction) => None,
            Opcode::FCmp => None,
            _ => instruction.ty.as_ref().or(instruction.operands.first().map(|first| &first.ty)),
        };
        if let Some(ty) = result.filter(|ty| is_float(ty))
            && let Some(flush) = self.expansion("flush-subnormal", ty, 1)
        {
            let computed = self.editor.take(instruction.span);
            self.editor.replace_instruction(instruction, |builder| {
                let value = builder.emit(ty.clone(), computed);
                flush.call(builder, ty, &[value])
            });
        }
    }
}
