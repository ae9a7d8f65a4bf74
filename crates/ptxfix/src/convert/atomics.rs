//! Atomic operations that a reader lacks. An update becomes a function that loops around a `cmpxchg`.
//!
//! `atomic-ordering` has put barriers beside those whose ordering the reader would drop.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Details, Instruction, Scalar, Signature, Type, keywords, lex};

use super::helper::{StandIn, define, filled, template};
use super::pointers::BYTE;
use super::statements::Converter;
use super::tally::Subject;
use super::{LIBNVVM, NEWER, expansions};
use crate::target::Reader;
use crate::target::dialects::{self, Form};

/// The `add` of an `atomicrmw add`, or a `cmpxchg` itself.
fn operation(text: &[u8], update: &Instruction) -> Span {
    update
        .modifiers
        .iter()
        .copied()
        .find(|word| keywords::is_atomic_operation(word.of(text)))
        .unwrap_or(update.opcode)
}

fn bits(of: &Type) -> u32 {
    if let Type::Value(scalar, lanes) = of { scalar.bits().saturating_mul(lanes.unwrap_or(1)) } else { 64 }
}

/// Whether a reader cannot parse or cannot compile an `atomicrmw` or a `cmpxchg`.
pub(super) fn is_lacking(reader: Reader, text: &[u8], update: &Instruction) -> bool {
    let (operation, Some(value)) = (operation(text, update).of(text), update.operands.get(1)) else {
        return false;
    };
    let (of, lacks) = (&value.of, |form: Form| !form.releases().has(reader.release));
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

impl Converter<'_> {
    /// Tells whether the instruction has become a call.
    pub(super) fn atomic(&mut self, instruction: &Instruction, details: &Details) -> bool {
        let text = self.text;
        match instruction.opcode.of(text) {
            b"load" | b"store" => self.atomic_access(instruction),
            b"fence" => {}
            _ if is_lacking(self.reader, text, instruction) => return self.update(instruction),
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
        let (text, goal, at) = (self.text, self.outline.goal, operation(self.text, update));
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
        let subject = if is_exchange {
            Subject::Described("a `cmpxchg` of this type")
        } else {
            Subject::Within(at.of(text), b"atomicrmw")
        };
        let native = self.native_addition(&name, &signature).map(|body| (body, "now inline asm"));
        let Some((body, how)) =
            native.or_else(|| Some((self.looping(&name, &signature)?, "now a loop around a `cmpxchg`")))
        else {
            self.part.tally.add(rule, subject, at, Err("use a type of at most 64 bits"));
            return false;
        };
        self.part.tally.add(rule, subject, at, Ok(how));
        let callee = define(&mut self.part.added, &format!("atomic {name}"), &signature, &body);
        let arguments = Vec::from_iter(
            update.operands.iter().map(|operand| self.draft.take(operand.type_span.to(operand.value.span))),
        );
        self.draft
            .replace(update.body, format!("call {} @{callee}({})", signature.result, arguments.join(", ")));
        true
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

    fn looping(&mut self, operation: &str, signature: &Signature) -> Option<String> {
        let (goal, result) = (self.outline.goal, &signature.result);
        let [pointer @ Type::Pointer { space, .. }, of, ..] = &signature.parameters[..] else { return None };
        let bits = Some(bits(of)).filter(|bits| matches!(bits, 8 | 16 | 32 | 64))?;
        let (word, is_pointer) =
            (Type::scalar(Scalar::Int(bits.max(32))), matches!(of, Type::Pointer { .. }));
        let choice = match operation {
            "fmax" | "fmin" | "fmaximum" | "fminimum" => {
                let stem = if operation.len() == 4 {
                    format!("{}num", &operation[1..])
                } else {
                    operation[1..].to_owned()
                };
                let (StandIn::Function(callee), added) = expansions::expand(
                    goal,
                    &stem,
                    &Signature { result: of.clone(), parameters: vec![of.clone(); 2] },
                )?
                else {
                    return None;
                };
                self.part.added.extend(added);
                callee
            }
            _ => String::new(),
        };
        let ending = match result {
            Type::Struct(_) => format!(
                "%value = insertvalue {result} undef, {of} %old, 0\n%r = insertvalue {result} %value, i1 %equal, 1\nret {result} %r"
            ),
            _ => format!("ret {of} %old"),
        };
        let either = |condition: bool, cast: &'static str| if condition { cast } else { "bitcast" };
        Some(filled(
            format!("{}\n{ending}", template("atomic-loop")?),
            &[
                ("$UPDATE", &template(&format!("update-{operation}"))?),
                ("$CHOICE", &choice),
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
