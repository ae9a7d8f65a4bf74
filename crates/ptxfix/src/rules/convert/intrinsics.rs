//! Intrinsics that a toolchain lacks, or knows under another name or signature.

use ptxfix_ir::dialects::{first_with_intrinsic, intrinsic_stem};

use super::constants::Position;
use super::expansions::{self, StandIn};
use super::statements::{Converter, DROPPED};
use super::{Added, Goal};
use crate::analysis::ir::InstructionRef;
use crate::rules::prelude::*;
use crate::toolchain::renamed::{instruction, is_unmangled, older_name};
use crate::toolchain::{hints, nvvm};

pub(super) struct Replacement {
    change: Change,
    /// What the module needs for it.
    added: Added,
    pub how: &'static str,
}

/// What becomes of a call.
enum Change {
    Dropped,
    Callee(String),
    /// Another callee, with the size `-1` for a first argument.
    Sized(String),
    /// Another callee, with the alignment of the pointer at an index for the next argument.
    Aligned(String, usize),
    Asm(String),
    Inlined(StandIn),
}

/// The barrier that `__syncthreads` is has a name of its own in older releases.
const ANY_BARRIER: &str = "llvm.nvvm.barrier.n";
const FIRST_BARRIER: &str = "llvm.nvvm.barrier0";

impl Replacement {
    fn new(change: Change, added: Added, how: &'static str) -> Self {
        Self { change, added, how }
    }

    fn renamed(change: impl FnOnce(String) -> Change, name: &str, signature: &Signature) -> Self {
        let name = format!("llvm.{name}");
        let mut added = Added::default();
        added.declare([(name.clone(), signature.clone())]);
        added.declare((name == ANY_BARRIER).then(|| (FIRST_BARRIER.to_owned(), Signature::EMPTY)));
        Self::new(change(name), added, "now in the spelling that it knows")
    }

    pub fn externs(&self) -> impl Iterator<Item = String> {
        self.added.0.iter().filter(|(_, text)| text.starts_with("declare")).map(|(name, _)| name.clone())
    }
}

/// Whether [`replacement`] has something for an intrinsic that the toolchain lacks.
pub(super) fn has_stand_in(toolchain: Toolchain, name: &[u8]) -> bool {
    let name = lossy(name);
    hints::has_intrinsic(intrinsic_stem(&name))
        || older_name(toolchain, &name).is_some()
        || instruction(toolchain, &name).is_some()
        || expansions::has(toolchain, &name)
}

/// What stands in for an intrinsic, if anything has to. The name is without `llvm.`.
pub(super) fn replacement(goal: Goal, name: &str, signature: &Signature) -> Option<Replacement> {
    let (toolchain, first, stem) = (goal.toolchain, signature.parameters.first(), intrinsic_stem(name));
    let is_known = match name.strip_prefix("nvvm.") {
        Some(own) => nvvm::is_known_to(toolchain, own),
        None => {
            toolchain.has_intrinsic(name.as_bytes())
                && first.is_none_or(|ty| toolchain.has_intrinsic_for(name.as_bytes(), ty))
        }
    };
    let older = older_name(toolchain, name);
    if let Some((text, constraints)) = instruction(toolchain, name) {
        let asm = format!("asm sideeffect \"{text}\", \"{constraints}\"");
        return Some(Replacement::new(Change::Asm(asm), Added::default(), "now inline asm"));
    } else if hints::has_intrinsic(stem) && (!is_known || stem == "invariant.end" && goal.has_byte_pointers())
    {
        return Some(Replacement::new(Change::Dropped, Added::default(), DROPPED));
    } else if older.is_none() && (!is_known || expansions::is_retyped(goal, name, signature)) {
        first_with_intrinsic(name.as_bytes())?;
        let mut added = Added::default();
        let stand_in = expansions::expand(goal, name, signature, &mut added)?;
        let (change, how) = match stand_in {
            StandIn::Function(callee) if callee.starts_with("__nv_") => {
                (Change::Callee(callee), "now libdevice's function, which libNVVM links")
            }
            StandIn::Function(callee) => (Change::Callee(callee), "now a function of the module's own"),
            inline => (Change::Inlined(inline), "now plain instructions"),
        };
        return Some(Replacement::new(change, added, how));
    }
    let is_bare = is_unmangled(toolchain, stem);
    let known = if is_bare { stem.to_owned() } else { mangled(goal, older.as_deref().unwrap_or(name)) };
    // Since release 22, a lifetime is that of the whole variable.
    let is_lifetime = matches!(stem, "lifetime.start" | "lifetime.end");
    if is_lifetime && signature.parameters.len() == 1 && !toolchain.supports(Feature::UnsizedLifetimes) {
        let parameters = vec![Type::int(64), first?.clone()];
        let sized = Signature { result: Type::Void, parameters };
        return Some(Replacement::renamed(Change::Sized, &known, &sized));
    }
    // Since release 22, the alignment of a masked access is an attribute.
    if let (Some(access), 3, false) = (
        stem.strip_prefix("masked."),
        signature.parameters.len(),
        toolchain.supports(Feature::MaskedAlignmentAttribute),
    ) && let Some(pointer) =
        ["load", "gather", "store", "scatter"].iter().position(|own| *own == access).map(|index| index / 2)
    {
        let mut older = signature.clone();
        older.parameters.insert(pointer + 1, Type::int(32));
        return Some(Replacement::renamed(|callee| Change::Aligned(callee, pointer), &known, &older));
    }
    (known != name).then(|| Replacement::renamed(Change::Callee, &known, signature))
}

/// A name with the `p1` of each pointer type spelled as the output's pointers are.
pub(super) fn mangled(goal: Goal, name: &str) -> String {
    let word = |word: &str| match word
        .strip_prefix('p')
        .map(|rest| rest.bytes().take_while(u8::is_ascii_digit).count())
    {
        Some(digits @ 1..) if goal.pointers.is_some() => {
            format!("{}{}", &word[..=digits], if goal.dialect.opaque_pointers { "" } else { "i8" })
        }
        _ => word.to_owned(),
    };
    Vec::from_iter(name.split('.').map(word)).join(".")
}

impl Converter<'_, '_> {
    pub(super) fn call(&mut self, own: InstructionRef<'_>) {
        let (InstructionRef { statement, instruction, .. }, conversion) = (own, self.conversion);
        let Some(call) = &instruction.call else { return };
        let symbol = self.module.symbol_of(&call.callee);
        let Some(replacement) = symbol.and_then(|id| conversion.replacements.get(&id)) else {
            if !matches!(call.callee.kind, ValueKind::Global) {
                self.value(&Type::PTR, &call.callee, Position::Instruction);
            }
            return self.typed_call(statement, instruction, call);
        };
        let (arguments, mut unused) = (&instruction.operands[..], FIRST_BARRIER);
        match (&replacement.change, arguments) {
            (Change::Dropped, _) => return self.editor.remove_statement(statement.span),
            (Change::Callee(callee), [number])
                if callee == ANY_BARRIER && number.value.integer(self.module.text) == Some(0) =>
            {
                unused = ANY_BARRIER;
                self.editor.replace(call.callee.span.to(number.value.span), format!("@{FIRST_BARRIER}("));
            }
            (Change::Sized(callee), [pointer]) => {
                self.editor.replace(call.callee.span, format!("@{callee}"));
                self.editor.insert(pointer.type_span.start(), "i64 -1, ");
            }
            (Change::Callee(callee) | Change::Sized(callee), _) => {
                if !callee.starts_with("llvm.") {
                    self.hide_bfloat_constants(instruction);
                }
                self.editor.replace(call.callee.span, format!("@{callee}"))
            }
            (&Change::Aligned(ref callee, pointer), _) => {
                let alignment = statement.attribute(Owner::Parameter(pointer as u32), "align");
                let bytes = alignment.and_then(|attribute| attribute.number).unwrap_or(1);
                alignment.into_iter().for_each(|attribute| self.editor.remove(attribute.span));
                self.editor.replace(call.callee.span, format!("@{callee}"));
                arguments
                    .get(pointer)
                    .into_iter()
                    .for_each(|found| self.editor.insert(found.value.span.end(), &format!(", i32 {bytes}")));
            }
            (Change::Asm(asm), _) => {
                let touches_type = call.function_type.end() == call.callee.span.start();
                self.editor
                    .replace(call.callee.span, if touches_type { format!(" {asm}") } else { asm.clone() });
                // The declaration said so.
                self.editor.insert(instruction.span.end(), if call.has_bundles { "" } else { " convergent" });
            }
            (Change::Inlined(stand_in), _) => {
                let goal = self.goal;
                let result = goal.spelled(instruction.ty.as_ref().unwrap_or(&Type::Void));
                let take = |argument: &Operand| self.editor.take_value(argument, &goal.spelled(&argument.ty));
                let arguments = Vec::from_iter(arguments.iter().map(take));
                self.editor
                    .replace_instruction(instruction, |builder| stand_in.call(builder, &result, &arguments));
                // The last of those instructions may take no `!range` or the like.
                let hints =
                    statement.attachments().filter(|&(name, _)| self.module.spelling(name) != b"!dbg");
                hints.for_each(|(_, whole)| self.editor.replace(whole, ""));
            }
        }
        for (name, text) in replacement.added.0.iter().filter(|(name, _)| *name != unused) {
            if !self.part.added.0.contains_key(name) {
                self.part.added.0.insert(name.clone(), text.clone());
            }
        }
    }
}
