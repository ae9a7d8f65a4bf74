//! Atomic operations that a reader lacks, or would give a narrower scope than llc 22 does. An update becomes a function
//! around a compare-and-swap.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Details, Instruction, Scalar, Signature, Type, lex};

use super::helper::{declaration, define, filled, template};
use super::pointers::BYTE;
use super::statements::Converter;
use super::tally::Subject;
use super::{Goal, LIBNVVM, NEWER, expansions};
use crate::analysis::ir::Atomic;
use crate::target::Reader;
use crate::target::dialects::{self, Form};

fn bits(of: &Type) -> u32 {
    if let Type::Value(scalar, lanes) = of { scalar.bits().saturating_mul(lanes.unwrap_or(1)) } else { 64 }
}

/// Whether an `atomicrmw` or a `cmpxchg` has to become a call.
pub(super) fn is_rewritten(goal: Goal, text: &[u8], update: &Instruction) -> bool {
    let (Some(atomic), Some(value)) = (Atomic::read(text, update), update.operands.get(1)) else {
        return false;
    };
    let loses_scope = goal.keeps_scopes
        && !goal.reader.has_atomic_scopes()
        && atomic.is_system_swap(goal.capability)
        && matches!(bits(&value.of), 8 | 16 | 32 | 64);
    loses_scope || is_lacking(goal.reader, atomic.operation.of(text), &value.of)
}

/// Whether a reader cannot parse or cannot compile an `atomicrmw` or a `cmpxchg`.
fn is_lacking(reader: Reader, operation: &[u8], of: &Type) -> bool {
    let lacks = |form: Form| !form.releases().has(reader.release);
    let is_old = reader.is_libnvvm || reader.release < 16;
    match (operation, of) {
        _ if dialects::releases(b"atomicrmw", operation).is_some_and(|known| !known.has(reader.release)) => {
            true
        }
        _ if of.lanes().is_some() => reader.is_libnvvm || lacks(Form::VECTOR_UPDATE),
        (b"xchg", Type::Pointer { .. }) => reader.is_libnvvm || lacks(Form::POINTER_EXCHANGE),
        (b"xchg", Type::Value(scalar, _)) if scalar.is_float() && lacks(Form::FLOAT_EXCHANGE) => true,
        (b"cmpxchg", Type::Pointer { .. }) | (b"fadd", _) if reader.is_libnvvm => true,
        (b"nand" | b"fsub" | b"fmax" | b"fmin", _) => is_old,
        _ => is_old && bits(of) < 32,
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    Gpu,
    System,
}

impl Converter<'_> {
    /// Tells whether the instruction has become a call.
    pub(super) fn atomic(&mut self, instruction: &Instruction, details: &Details) -> bool {
        let text = self.text;
        match instruction.opcode.of(text) {
            b"load" | b"store" => self.atomic_access(instruction),
            b"fence" => {}
            _ if is_rewritten(self.outline.goal, text, instruction) => return self.update(instruction),
            _ => {
                if let Some(&number) = details.alignments.last()
                    && self.converts(
                        Form::UPDATE_ALIGNMENT,
                        instruction.opcode,
                        "dropped, since it is that of the type",
                    )
                {
                    let word = text[..number.start()].trim_ascii_end().len() - "align".len();
                    self.draft.remove_item(Span::new(word, number.end()));
                }
            }
        }
        false
    }

    /// PTX defines a volatile access as a relaxed one, and llc 14 writes that too.
    fn atomic_access(&mut self, access: &Instruction) {
        let text = self.text;
        let has = |word: &[u8]| access.modifiers.iter().copied().find(|own| own.of(text) == word);
        let (Some(atomic), Some(&ordering), Some(last)) =
            (has(b"atomic"), access.modifiers.last(), access.operands.last())
        else {
            return;
        };
        if access.types().any(|of| of.lanes().is_some()) {
            self.refuses(Form::VECTOR_ATOMIC, atomic, "access it as an integer");
        } else if self.is_for_libnvvm() && matches!(ordering.of(text), b"monotonic" | b"unordered") {
            self.part.tally.add(
                LIBNVVM,
                Subject::Described("an atomic load or store"),
                atomic,
                Ok("now volatile, which is a relaxed access in PTX"),
            );
            if has(b"volatile").is_some() {
                self.draft.remove(atomic)
            } else {
                self.draft.replace(atomic, "volatile")
            }
            self.draft.replace(Span::new(last.value.span.end(), ordering.end()), "");
        } else if self.is_for_libnvvm() {
            self.part.tally.add(
                LIBNVVM,
                Subject::Described("an ordered load or store"),
                atomic,
                Err("let `atomic-ordering` put barriers beside it"),
            );
        }
    }

    fn update(&mut self, update: &Instruction) -> bool {
        let (text, goal) = (self.text, self.outline.goal);
        let Some(atomic) = Atomic::read(text, update) else { return false };
        let at = atomic.operation;
        let rule = if self.reader.is_libnvvm { LIBNVVM } else { NEWER };
        if !self.outline.cx.runs(rule) {
            return false;
        }
        let parameters = Vec::from_iter(
            update.operands.iter().map(|operand| goal.spelled(self.outline.types.unabbreviated(&operand.of))),
        );
        let is_exchange = at == update.opcode;
        let result = if is_exchange {
            Type::Struct(vec![parameters[1].clone(), Type::scalar(Scalar::Int(1))])
        } else {
            parameters[1].clone()
        };
        let (name, signature) = (lex::spelled(at.of(text)), Signature { result, parameters });
        let subject = match () {
            () if !is_lacking(self.reader, at.of(text), &update.operands[1].of) => {
                Subject::Misread("narrow an atomic update from the system's scope to the GPU's")
            }
            () if is_exchange => Subject::Described("a `cmpxchg` of this type"),
            () => Subject::Within(at.of(text), b"atomicrmw"),
        };
        let scope = if atomic.is_system_swap(goal.capability) { Scope::System } else { Scope::Gpu };
        let native = self.native_addition(&name, &signature).map(|body| (body, "now inline asm"));
        let is_native = native.is_some();
        let Some((body, how)) = native.or_else(|| {
            Some((self.swapping(&name, &signature, scope)?, "now a function around a compare-and-swap"))
        }) else {
            self.part.tally.add(rule, subject, at, Err("use a type of at most 64 bits"));
            return false;
        };
        self.part.tally.add(rule, subject, at, Ok(how));
        if !is_native {
            self.keep_ordering(&atomic);
        }
        let stem = format!("atomic {name}{}", if scope == Scope::System { " sys" } else { "" });
        let callee = define(&mut self.part.added, &stem, &signature, &body);
        self.hide_bfloat_constants(update);
        let arguments = Vec::from_iter(
            update.operands.iter().map(|operand| self.draft.take(operand.type_span.to(operand.value.span))),
        );
        self.draft
            .replace(update.body, format!("call {} @{callee}({})", signature.result, arguments.join(", ")));
        true
    }

    /// The function that stands in for an update is relaxed, so barriers around its call give it the ordering.
    fn keep_ordering(&mut self, atomic: &Atomic<'_>) {
        let call = format!("call void @{}()", atomic.barrier());
        self.draft.before.extend(atomic.releases().then(|| call.clone()));
        self.draft.after.extend(atomic.acquires().then_some(call));
        if !atomic.orderings.is_empty() {
            let signature = Signature { result: Type::Void, parameters: Vec::new() };
            self.part.added.extend([declaration(atomic.barrier(), &signature)]);
        }
    }

    /// A GPU adds floats in one instruction, which libNVVM has no one name for.
    fn native_addition(&self, operation: &str, signature: &Signature) -> Option<String> {
        let [pointer @ Type::Pointer { space, .. }, of @ Type::Value(scalar, None)] =
            &signature.parameters[..]
        else {
            return None;
        };
        let space = *["", ".global", "?", ".shared"].get(*space as usize).filter(|space| **space != "?")?;
        let register = match scalar {
            _ if operation != "fadd" || !self.reader.is_libnvvm => return None,
            Scalar::Float => 'f',
            Scalar::Double if self.outline.cx.arch().is_none_or(|arch| arch.number() >= 60) => 'd',
            _ => return None,
        };
        Some(format!(
            "%r = call {of} asm sideeffect \"atom{space}.add.{} $0, [$1], $2;\", \"={register},l,{register},~{{memory}}\"({pointer} %a, {of} %b)\nret {of} %r",
            scalar.suffix()
        ))
    }

    /// The body of a function that does an update with a compare-and-swap, in a loop unless that is the update itself.
    fn swapping(&mut self, operation: &str, signature: &Signature, scope: Scope) -> Option<String> {
        let (goal, result) = (self.outline.goal, &signature.result);
        let [pointer @ Type::Pointer { space, .. }, of, ..] = &signature.parameters[..] else { return None };
        let bits = Some(bits(of)).filter(|bits| matches!(bits, 8 | 16 | 32 | 64))?;
        let (word, is_pointer) =
            (Type::scalar(Scalar::Int(bits.max(32))), matches!(of, Type::Pointer { .. }));
        let helper = match operation {
            "fmax" | "fmin" => Some(format!("{}num", &operation[1..])),
            "fmaximum" | "fminimum" => Some(operation[1..].to_owned()),
            "fadd" | "fsub" if goal.pins_rounding => Some(format!("{operation}-rn")),
            _ => None,
        };
        let update = match helper {
            Some(stem) => {
                let pair = Signature { result: of.clone(), parameters: vec![of.clone(); 2] };
                let (stand_in, added) = expansions::expand(goal, &stem, &pair)?;
                self.part.added.extend(added);
                stand_in.call("%new", of, &[(of.clone(), "%old".to_owned()), (of.clone(), "%b".to_owned())])
            }
            None => template(&format!("update-{operation}"))?,
        };
        let frame = if operation == "cmpxchg" && bits >= 32 { "atomic-once" } else { "atomic-loop" };
        let swap = if scope == Scope::System { "swap-in-system" } else { "swap-in-gpu" };
        let ending = match result {
            Type::Struct(_) => format!(
                "%value = insertvalue {result} undef, {of} %old, 0\n%r = insertvalue {result} %value, i1 %equal, 1\nret {result} %r"
            ),
            _ => format!("ret {of} %old"),
        };
        let either = |condition: bool, cast: &'static str| if condition { cast } else { "bitcast" };
        Some(filled(
            format!("{}\n{ending}", template(frame)?),
            &[
                ("$UPDATE", &update.trim_end()),
                ("$SWAP", &template(swap)?),
                ("$TO_GENERIC", &either(*space != 0, "addrspacecast")),
                ("$GENERIC", &goal.pointer(0, word.clone())),
                ("$MANGLED", &if goal.is_opaque { "p0".to_owned() } else { format!("p0{word}") }),
                ("$TYPE", of),
                ("$POINTER", pointer),
                ("$BYTES", &goal.pointer(*space, BYTE)),
                ("$WORD_POINTER", &goal.pointer(*space, word.clone())),
                ("$WORD", &word),
                ("$BITS", &bits),
                ("$SLACK", &((bits.max(32) - bits) / 8)),
                ("$TO_WORD", &either(bits < 64, "trunc")),
                ("$WIDEN", &either(bits < 32, "zext")),
                ("$NARROW", &either(bits < 32, "trunc")),
                ("$FROM_BITS", &either(is_pointer, "inttoptr")),
                ("$TO_BITS", &either(is_pointer, "ptrtoint")),
            ],
        ))
    }
}
