//! Intrinsics that a reader lacks, or knows under another name or signature.

use ptxfix_syntax::ir::{
    Attribute, Details, Instruction, Owner, Scalar, Signature, Statement, Type, ValueKind, lex,
};

use super::constants::Place;
use super::helper::{StandIn, declaration};
use super::outline::Outline;
use super::statements::{Converter, DROPPED};
use super::{Added, Goal, expansions};
use crate::target::dialects::{first_with_intrinsic, intrinsic_stem};
use crate::target::{Reader, hints, nvvm};
use crate::text::lossy;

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
    /// The same, with the size `-1` for a first argument.
    Sized(String),
    /// The same, with the alignment of the pointer at an index for the next argument.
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
        let mut added = Added::from([declaration(&name, signature)]);
        if name == ANY_BARRIER {
            added.extend([declaration(
                FIRST_BARRIER,
                &Signature { result: Type::Void, parameters: Vec::new() },
            )]);
        }
        Self::new(change(name), added, "now in the spelling that it knows")
    }

    pub fn externs(&self) -> Vec<String> {
        self.added
            .iter()
            .filter(|(_, text)| text.starts_with("declare"))
            .map(|(name, _)| name.clone())
            .collect()
    }
}

/// A name without its types, the older name, and the first release that has the newer.
const RENAMED: [(&str, &str, u32); 12] = [
    ("vector.interleave2", "experimental.vector.interleave2", 19),
    ("vector.deinterleave2", "experimental.vector.deinterleave2", 19),
    ("vector.partial.reduce.add", "experimental.vector.partial.reduce.add", 22),
    ("vector.insert", "experimental.vector.insert", 15),
    ("vector.extract", "experimental.vector.extract", 15),
    ("get.rounding", "flt.rounds", 16),
    ("vector.reverse", "experimental.vector.reverse", 19),
    ("vector.splice", "experimental.vector.splice", 19),
    ("stepvector", "experimental.stepvector", 20),
    ("memset.inline", "memset", 15),
    ("nvvm.barrier.cta.sync.aligned.all", "nvvm.barrier.n", 21),
    ("nvvm.barrier.cta.sync.all", "nvvm.barrier.sync", 21),
];

/// Those that had no types in their names before a release.
const UNMANGLED: [(&str, u32); 6] = [
    ("stacksave", 18),
    ("stackrestore", 18),
    ("va_start", 19),
    ("va_end", 19),
    ("va_copy", 19),
    ("eh.typeid.for", 19),
];

/// An NVVM intrinsic that is one instruction, that instruction, and the constraints of its operands.
const INSTRUCTIONS: [(&str, &str, &str); 37] = [
    ("barrier.cta.sync.aligned.count", "bar.sync $0, $1;", "r,r,~{memory}"),
    ("barrier.cta.sync.count", "barrier.sync $0, $1;", "r,r,~{memory}"),
    ("barrier.cta.arrive.aligned.count", "bar.arrive $0, $1;", "r,r,~{memory}"),
    ("barrier.cta.arrive.count", "barrier.arrive $0, $1;", "r,r,~{memory}"),
    ("barrier", "bar.sync $0, $1;", "r,r,~{memory}"),
    ("bar.sync", "bar.sync $0;", "r,~{memory}"),
    ("rcp.approx.ftz.f", "rcp.approx.ftz.f32 $0, $1;", "=f,f"),
    ("idp4a.s.s", "dp4a.s32.s32 $0, $1, $2, $3;", "=r,r,r,r"),
    ("idp4a.s.u", "dp4a.s32.u32 $0, $1, $2, $3;", "=r,r,r,r"),
    ("idp4a.u.s", "dp4a.u32.s32 $0, $1, $2, $3;", "=r,r,r,r"),
    ("idp4a.u.u", "dp4a.u32.u32 $0, $1, $2, $3;", "=r,r,r,r"),
    ("cp.async.ca.shared.global.4", "cp.async.ca.shared.global [$0], [$1], 4;", "l,l,~{memory}"),
    ("cp.async.ca.shared.global.8", "cp.async.ca.shared.global [$0], [$1], 8;", "l,l,~{memory}"),
    ("cp.async.ca.shared.global.16", "cp.async.ca.shared.global [$0], [$1], 16;", "l,l,~{memory}"),
    ("cp.async.cg.shared.global.16", "cp.async.cg.shared.global [$0], [$1], 16;", "l,l,~{memory}"),
    ("cp.async.commit.group", "cp.async.commit_group;", "~{memory}"),
    ("cp.async.wait.group", "cp.async.wait_group $0;", "n,~{memory}"),
    ("cp.async.wait.all", "cp.async.wait_all;", "~{memory}"),
    ("activemask", "activemask.b32 $0;", "=r"),
    ("nanosleep", "nanosleep.u32 $0;", "r"),
    ("exit", "exit;", "~{memory}"),
    ("read.ptx.sreg.globaltimer", "mov.u64 $0, %globaltimer;", "=l"),
    ("div.full", "div.full.f32 $0, $1, $2;", "=f,f,f"),
    ("div.full.ftz", "div.full.ftz.f32 $0, $1, $2;", "=f,f,f"),
    ("ex2.approx.f32", "ex2.approx.f32 $0, $1;", "=f,f"),
    ("ex2.approx.ftz.f32", "ex2.approx.ftz.f32 $0, $1;", "=f,f"),
    ("fabs.f32", "abs.f32 $0, $1;", "=f,f"),
    ("fabs.ftz.f32", "abs.ftz.f32 $0, $1;", "=f,f"),
    ("fabs.f64", "abs.f64 $0, $1;", "=d,d"),
    ("redux.sync.add", "redux.sync.add.s32 $0, $1, $2;", "=r,r,r"),
    ("redux.sync.min", "redux.sync.min.s32 $0, $1, $2;", "=r,r,r"),
    ("redux.sync.max", "redux.sync.max.s32 $0, $1, $2;", "=r,r,r"),
    ("redux.sync.umin", "redux.sync.min.u32 $0, $1, $2;", "=r,r,r"),
    ("redux.sync.umax", "redux.sync.max.u32 $0, $1, $2;", "=r,r,r"),
    ("redux.sync.and", "redux.sync.and.b32 $0, $1, $2;", "=r,r,r"),
    ("redux.sync.or", "redux.sync.or.b32 $0, $1, $2;", "=r,r,r"),
    ("redux.sync.xor", "redux.sync.xor.b32 $0, $1, $2;", "=r,r,r"),
];

fn older_name(reader: Reader, name: &str) -> Option<String> {
    let stem = intrinsic_stem(name);
    let (_, older, _) = RENAMED.iter().find(|&&(newer, _, since)| newer == stem && reader.release < since)?;
    Some(format!("{older}{}", &name[stem.len()..])).filter(|older| reader.has_intrinsic(older.as_bytes()))
}

fn instruction(reader: Reader, name: &str) -> Option<(&'static str, &'static str)> {
    let own = name.strip_prefix("nvvm.")?;
    let &(_, text, constraints) = INSTRUCTIONS.iter().find(|(known, ..)| *known == own)?;
    (!nvvm::is_known_to(reader, own)).then_some((text, constraints))
}

/// Whether [`replacement`] has something for an intrinsic that the reader lacks.
pub(super) fn has_stand_in(reader: Reader, name: &[u8]) -> bool {
    let name = lossy(name);
    hints::has_intrinsic(intrinsic_stem(&name))
        || older_name(reader, &name).is_some()
        || instruction(reader, &name).is_some()
        || expansions::has(reader, &name)
}

/// What stands in for an intrinsic, if anything has to. The name is without `llvm.`.
pub(super) fn replacement(goal: Goal, name: &str, signature: &Signature) -> Option<Replacement> {
    let (reader, first, stem) = (goal.reader, signature.parameters.first(), intrinsic_stem(name));
    let is_known = match name.strip_prefix("nvvm.") {
        Some(own) => nvvm::is_known_to(reader, own),
        None => {
            reader.has_intrinsic(name.as_bytes())
                && first.is_none_or(|of| reader.has_intrinsic_for(name.as_bytes(), of))
        }
    };
    let older = older_name(reader, name);
    if let Some((text, constraints)) = instruction(reader, name) {
        let asm = format!("asm sideeffect \"{text}\", \"{constraints}\"");
        return Some(Replacement::new(Change::Asm(asm), Added::new(), "now inline asm"));
    } else if hints::has_intrinsic(stem) && (!is_known || stem == "invariant.end" && goal.has_byte_pointers())
    {
        return Some(Replacement::new(Change::Dropped, Added::new(), DROPPED));
    } else if older.is_none() && (!is_known || expansions::is_retyped(goal, name, signature)) {
        first_with_intrinsic(name.as_bytes())?;
        let (stand_in, added) = expansions::expand(goal, name, signature)?;
        let (change, how) = match stand_in {
            StandIn::Function(callee) if callee.starts_with("__nv_") => {
                (Change::Callee(callee), "now libdevice's function, which libNVVM links")
            }
            StandIn::Function(callee) => (Change::Callee(callee), "now a function of the module's own"),
            inline => (Change::Inlined(inline), "now plain instructions"),
        };
        return Some(Replacement::new(change, added, how));
    }
    let unmangled = UNMANGLED.iter().find(|&&(own, since)| reader.release < since && own == stem);
    let known =
        unmangled.map_or_else(|| mangled(goal, older.as_deref().unwrap_or(name)), |_| stem.to_owned());
    // Since release 22, a lifetime is that of the whole variable.
    if matches!(stem, "lifetime.start" | "lifetime.end")
        && signature.parameters.len() == 1
        && reader.release < 22
    {
        let parameters = vec![Type::scalar(Scalar::Int(64)), first?.clone()];
        return Some(Replacement::renamed(
            Change::Sized,
            &known,
            &Signature { result: Type::Void, parameters },
        ));
    }
    // And the alignment of a masked access is an attribute.
    if let (Some(access), 3, ..22) =
        (stem.strip_prefix("masked."), signature.parameters.len(), reader.release)
        && let Some(pointer) = ["load", "gather", "store", "scatter"]
            .iter()
            .position(|own| *own == access)
            .map(|index| index / 2)
    {
        let mut older = signature.clone();
        older.parameters.insert(pointer + 1, Type::scalar(Scalar::Int(32)));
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
            format!("{}{}", &word[..=digits], if goal.is_opaque { "" } else { "i8" })
        }
        _ => word.to_owned(),
    };
    Vec::from_iter(name.split('.').map(word)).join(".")
}

impl Outline<'_> {
    pub(super) fn drops_scopes(&self) -> bool {
        self.named("llvm.experimental.noalias.scope.decl").is_some_and(|global| global.replacement.is_some())
    }
}

impl Converter<'_> {
    pub(super) fn call(&mut self, statement: &Statement, instruction: &Instruction, details: &Details) {
        let Some(call) = &instruction.call else { return };
        let callee = matches!(call.callee.kind, ValueKind::Global)
            .then(|| self.outline.global(call.callee.span))
            .flatten();
        let Some(replacement) = callee.and_then(|callee| callee.replacement.as_ref()) else {
            if !matches!(call.callee.kind, ValueKind::Global) {
                self.value(&Type::Pointer { space: 0, pointee: None }, &call.callee, Place::Instruction);
            }
            return self.typed_call(statement, instruction, call);
        };
        let (arguments, mut unused) = (&instruction.operands[..], FIRST_BARRIER);
        match (&replacement.change, arguments) {
            (Change::Dropped, _) => return self.draft.remove_statement(statement.span),
            (Change::Callee(callee), [number])
                if callee == ANY_BARRIER && number.value.span.of(self.text) == b"0" =>
            {
                unused = ANY_BARRIER;
                self.draft.replace(call.callee.span.to(number.value.span), format!("@{FIRST_BARRIER}("));
            }
            (Change::Sized(callee), [pointer]) => {
                self.draft.replace(call.callee.span, format!("@{callee}"));
                self.draft.insert(pointer.type_span.start(), "i64 -1, ");
            }
            (Change::Callee(callee) | Change::Sized(callee), _) => {
                if !callee.starts_with("llvm.") {
                    self.hide_bfloat_constants(instruction);
                }
                self.draft.replace(call.callee.span, format!("@{callee}"))
            }
            (&Change::Aligned(ref callee, pointer), _) => {
                let is_alignment = |found: &&Attribute| {
                    found.owner == Owner::Parameter(pointer as u32) && found.name.of(self.text) == b"align"
                };
                let alignment = statement.attributes.iter().find(is_alignment);
                let bytes = alignment
                    .and(details.alignments.first())
                    .map_or("1".to_owned(), |number| lossy(number.of(self.text)));
                alignment.into_iter().for_each(|attribute| self.draft.remove(attribute.span));
                self.draft.replace(call.callee.span, format!("@{callee}"));
                arguments
                    .get(pointer)
                    .into_iter()
                    .for_each(|found| self.draft.insert(found.value.span.end(), &format!(", i32 {bytes}")));
            }
            (Change::Asm(asm), _) => {
                let touches_type = lex::is_name_byte(self.text[call.callee.span.start() - 1]);
                self.draft
                    .replace(call.callee.span, if touches_type { format!(" {asm}") } else { asm.clone() });
                // The declaration said so.
                self.draft.insert(instruction.body.end(), if call.has_bundles { "" } else { " convergent" });
            }
            (Change::Inlined(stand_in), _) => {
                let goal = self.outline.goal;
                let result = goal.spelled(instruction.of.as_ref().unwrap_or(&Type::Void));
                let arguments = Vec::from_iter(
                    arguments
                        .iter()
                        .map(|found| (goal.spelled(&found.of), self.draft.take(found.value.span))),
                );
                let last = self.invocation(stand_in, &result, &arguments);
                self.draft.replace(instruction.body, last);
                // A `select` takes no `!range` or the like.
                let hints = details.attachments.iter().filter(|(name, _)| name.of(self.text) != b"!dbg");
                hints.for_each(|&(_, whole)| self.draft.remove_item(whole));
            }
        }
        for (name, text) in replacement.added.iter().filter(|(name, _)| *name != unused) {
            if !self.part.added.contains_key(name) {
                self.part.added.insert(name.clone(), text.clone());
            }
        }
    }
}
