//! Atomic operations that a toolchain lacks, or would give a narrower scope than llc 22 does. An update becomes a function
//! around a compare-and-swap.

use ptxfix_ir::dialects;

use super::statements::Converter;
use super::tally::Subject;
use super::{Goal, LIBNVVM, NEWER, expansions};
use crate::analysis::ir::Atomic;
use crate::fix::builder::Value;
use crate::rules::prelude::*;

fn bits(ty: &Type) -> u32 {
    if let Type::Value(scalar, lanes) = ty { scalar.bits().saturating_mul(lanes.unwrap_or(1)) } else { 64 }
}

/// Whether an `atomicrmw` or a `cmpxchg` has to become a call.
pub(super) fn is_rewritten(goal: Goal, update: &Instruction) -> bool {
    let atomic = Atomic::read(update).filter(Atomic::is_update);
    let (Some(atomic), Some(value)) = (atomic, update.operands.get(1)) else {
        return false;
    };
    let loses_scope = goal.keeps_scopes
        && !goal.toolchain.supports(Feature::AtomicScopes)
        && atomic.is_system_swap(goal.capability)
        && matches!(bits(&value.ty), 8 | 16 | 32 | 64);
    loses_scope || is_lacking(goal.toolchain, atomic.operation.text, &value.ty)
}

/// Whether a toolchain cannot parse or cannot compile an `atomicrmw` or a `cmpxchg`.
fn is_lacking(toolchain: Toolchain, operation: &str, ty: &Type) -> bool {
    let lacks = |form: Form| !toolchain.reads(form);
    let is_old = !toolchain.supports(Feature::UpdateLoops);
    match (operation, ty) {
        _ if dialects::releases(b"atomicrmw", operation.as_bytes())
            .is_some_and(|known| !toolchain.is_among(known)) =>
        {
            true
        }
        _ if ty.lanes().is_some() => toolchain.is_libnvvm || lacks(Form::VECTOR_UPDATE),
        ("xchg", Type::Pointer { .. }) => toolchain.is_libnvvm || lacks(Form::POINTER_EXCHANGE),
        ("xchg", Type::Value(scalar, _)) if scalar.is_float() && lacks(Form::FLOAT_EXCHANGE) => true,
        ("cmpxchg", Type::Pointer { .. }) | ("fadd", _) if toolchain.is_libnvvm => true,
        ("nand" | "fsub" | "fmax" | "fmin", _) => is_old,
        _ => is_old && bits(ty) < 32,
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    Gpu,
    System,
}

impl Converter<'_, '_> {
    /// Tells whether the instruction has become a call.
    pub(super) fn atomic(&mut self, instruction: &Instruction) -> bool {
        match (instruction.opcode, instruction.alignment) {
            (Opcode::Load | Opcode::Store, _) => self.atomic_access(instruction),
            _ if is_rewritten(self.goal, instruction) => return self.update(instruction),
            (_, Some((_, alignment)))
                if self.converts(
                    Form::UPDATE_ALIGNMENT,
                    instruction.opcode_span,
                    "dropped, since it is that of the type",
                ) =>
            {
                self.editor.replace(alignment, "")
            }
            _ => {}
        }
        false
    }

    /// PTX defines a volatile access as a relaxed one, and llc 14 writes that too.
    fn atomic_access(&mut self, access: &Instruction) {
        let atomic = access.modifier("atomic").map(|word| word.span);
        let (Some(atomic), Some(&ordering), Some(last)) =
            (atomic, access.modifiers.last(), access.operands.last())
        else {
            return;
        };
        if access.types().any(|ty| ty.lanes().is_some()) {
            self.refuses(Form::VECTOR_ATOMIC, atomic, "access it as an integer");
        } else if self.is_for_libnvvm() && matches!(ordering.text, "monotonic" | "unordered") {
            let help = Ok("now volatile, which is a relaxed access in PTX");
            self.part.tally.add(LIBNVVM, Subject::Described("an atomic load or store"), atomic, help);
            if access.modifier("volatile").is_some() {
                self.editor.remove(atomic)
            } else {
                self.editor.replace(atomic, "volatile")
            }
            self.editor.replace(Span::new(last.value.span.end(), ordering.span.end()), "");
        } else if self.is_for_libnvvm() {
            let help = Err("let `atomic-ordering` put barriers beside it");
            self.part.tally.add(LIBNVVM, Subject::Described("an ordered load or store"), atomic, help);
        }
    }

    fn update(&mut self, update: &Instruction) -> bool {
        let goal = self.goal;
        let Some(atomic) = Atomic::read(update) else { return false };
        let (name, at) = (atomic.operation.text, atomic.operation.span);
        let rule = if self.toolchain.is_libnvvm { LIBNVVM } else { NEWER };
        if !self.cx.runs(rule) {
            return false;
        }
        let parameters = Vec::from_iter(
            update.operands.iter().map(|operand| goal.spelled(self.module.types.unabbreviated(&operand.ty))),
        );
        let is_exchange = update.opcode == Opcode::CmpXchg;
        let result = if is_exchange {
            Type::Struct([parameters[1].clone(), Type::BOOL].into())
        } else {
            parameters[1].clone()
        };
        let signature = Signature { result, parameters };
        let subject = match () {
            () if !is_lacking(self.toolchain, name, &update.operands[1].ty) => {
                Subject::Misread("narrow an atomic update from the system's scope to the GPU's")
            }
            () if is_exchange => Subject::Described("a `cmpxchg` of this type"),
            () => Subject::Within(name.as_bytes(), b"atomicrmw"),
        };
        let scope = if atomic.is_system_swap(goal.capability) { Scope::System } else { Scope::Gpu };
        let native = self.native_addition(name, &signature).map(|code| (code, "now inline asm"));
        let is_native = native.is_some();
        let Some((code, how)) = native.or_else(|| {
            Some((self.swapping(name, &signature, scope)?, "now a function around a compare-and-swap"))
        }) else {
            self.part.tally.add(rule, subject, at, Err("use a type of at most 64 bits"));
            return false;
        };
        self.part.tally.add(rule, subject, at, Ok(how));
        if !is_native {
            // The function is relaxed.
            self.editor.add_barriers(&atomic);
        }
        let stem = format!("atomic {name}{}", if scope == Scope::System { " sys" } else { "" });
        let callee = self.part.added.define(&stem, &signature, code);
        self.hide_bfloat_constants(update);
        let typed = update.operands.iter().zip(&signature.parameters);
        let arguments = Vec::from_iter(typed.map(|(operand, ty)| self.editor.take_value(operand, ty)));
        self.editor.replace_instruction(update, |builder| {
            builder.call_defined(&callee, &signature.result, &arguments)
        });
        true
    }

    /// A GPU adds floats in one instruction, which libNVVM has no one name for.
    fn native_addition(&self, operation: &str, signature: &Signature) -> Option<Code> {
        let [Type::Pointer { space, .. }, ty @ Type::Value(scalar, None)] = &signature.parameters[..] else {
            return None;
        };
        let space = *["", ".global", "?", ".shared"].get(*space as usize).filter(|space| **space != "?")?;
        let register = match scalar {
            _ if operation != "fadd" || !self.toolchain.is_libnvvm => return None,
            Scalar::Float => 'f',
            Scalar::Double if self.cx.arch().is_none_or(|arch| arch.number() >= 60) => 'd',
            _ => return None,
        };
        let (mut builder, parameters) = Builder::new(self.goal.dialect, &signature.parameters);
        let asm = format!(
            "asm sideeffect \"atom{space}.add.{} $0, [$1], $2;\", \"={register},l,{register},~{{memory}}\"",
            scalar.suffix()
        );
        let old = builder.emit(ty.clone(), format!("call {ty} {asm}({}, {})", parameters[0], parameters[1]));
        Some(builder.finish(Some(old)))
    }

    /// A function that does an update with a compare-and-swap, in a loop unless that is the update itself.
    fn swapping(&mut self, operation: &str, signature: &Signature, scope: Scope) -> Option<Code> {
        let (goal, dialect) = (self.goal, self.goal.dialect);
        let [pointer @ Type::Pointer { space, .. }, ty, ..] = &signature.parameters[..] else { return None };
        let bits = Some(bits(ty)).filter(|bits| matches!(bits, 8 | 16 | 32 | 64))?;
        let (word, is_pointer) = (Type::int(bits.max(32)), matches!(ty, Type::Pointer { .. }));
        let either = |condition: bool, cast: &'static str| if condition { cast } else { "bitcast" };
        let values: &[(&str, &dyn std::fmt::Display)] = &[
            ("$TO_GENERIC", &either(*space != 0, "addrspacecast")),
            ("$GENERIC", &dialect.pointer(0, word.clone())),
            ("$MANGLED", &if dialect.opaque_pointers { "p0".to_owned() } else { format!("p0{word}") }),
            ("$TYPE", ty),
            ("$POINTER", pointer),
            ("$BYTES", &dialect.pointer(*space, Type::BYTE)),
            ("$WORD_POINTER", &dialect.pointer(*space, word.clone())),
            ("$WORD", &word),
            ("$BITS", &bits),
            ("$SLACK", &((bits.max(32) - bits) / 8)),
            ("$TO_WORD", &either(bits < 64, "trunc")),
            ("$WIDEN", &either(bits < 32, "zext")),
            ("$NARROW", &either(bits < 32, "trunc")),
            ("$FROM_BITS", &either(is_pointer, "inttoptr")),
            ("$TO_BITS", &either(is_pointer, "ptrtoint")),
        ];
        let (mut builder, parameters) = Builder::new(dialect, &signature.parameters);
        let swap = if scope == Scope::System { "swap-in-system" } else { "swap-in-gpu" };
        let old = Value::constant(ty, "%old");
        let expansion = match operation {
            "fmax" | "fmin" => Some(format!("{}num", &operation[1..])),
            "fmaximum" | "fminimum" => Some(operation[1..].to_owned()),
            "fadd" | "fsub" if goal.pins_rounding => Some(format!("{operation}-rn")),
            _ => None,
        };
        let steps = match expansion {
            _ if operation == "cmpxchg" && bits >= 32 => vec!["atomic-once", swap, "atomic-compare"],
            expansion => {
                builder.template("atomic-loop", values)?;
                if let Some(stem) = expansion {
                    let pair = Signature { result: ty.clone(), parameters: vec![ty.clone(); 2] };
                    let stand_in = expansions::expand(goal, &stem, &pair, &mut self.part.added)?;
                    let new = stand_in.call(&mut builder, ty, &[old.clone(), parameters[1].clone()]);
                    builder.define(&Value::constant(ty, "%new"), format!("bitcast {new} to {ty}"));
                } else {
                    builder.template(&format!("update-{operation}"), values)?;
                }
                vec!["atomic-merge", swap, "atomic-retry"]
            }
        };
        steps.into_iter().try_for_each(|step| builder.template(step, values))?;
        let members =
            [old, Value::constant(&Type::BOOL, "%equal")].into_iter().take(signature.result.members().len());
        let result = builder.join(&signature.result, members.collect());
        Some(builder.finish(Some(result)))
    }
}
