//! Respells IR for the release of llc, or the libNVVM, that is to read it.
//!
//! This is the last step of a repair, so the rules write one dialect, and what they add is converted with the rest.
//! It takes IR that some release accepts. Added values have names, so no number moves.

mod alignment;
mod annotations;
mod atomics;
mod attributes;
mod constants;
mod debug_info;
mod draft;
mod expansions;
mod floats;
mod helper;
mod instructions;
mod intrinsics;
mod libnvvm;
mod outline;
mod pointers;
mod statements;
mod tally;

use std::collections::BTreeMap;

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::Signature;

use rustc_hash::FxHashMap;

pub(crate) use self::annotations::first_misread;
use self::outline::Outline;
use self::statements::Converter;
use self::tally::Tally;
use crate::analysis::ir::{Fault, Module, Symbol};
use crate::cores;
use crate::fix::{Context, Findings, RuleId, Splice};
use crate::target::Reader;
use crate::target::dialects::Form;
use crate::text::lossy;

// The rules under which the conversion reports, and by which `--skip` switches its parts off.
pub(crate) const NEWER: RuleId = "newer-syntax";
pub(crate) const REMOVED: RuleId = "removed-syntax";
pub(crate) const POINTERS: RuleId = "typed-pointers";
pub(crate) const INTRINSIC: RuleId = "newer-intrinsic";
pub(crate) const LIBNVVM: RuleId = "libnvvm";

/// What a module is converted for.
#[derive(Clone, Copy)]
pub(crate) struct Goal {
    pub reader: Reader,
    /// What becomes of each pointer type, if anything.
    pointers: Option<Pointers>,
    /// The pointers of the output are spelled `ptr`.
    is_opaque: bool,
    /// The 80 of the `sm_80` that the output is built for.
    capability: u32,
    /// An atomic of the system's scope is rewritten where the reader would give it the GPU's.
    keeps_scopes: bool,
    /// A float operation without `contract` gets a rounding mode, since the reader would fuse it.
    pins_rounding: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pointers {
    Bytes,
    Opaque,
}

impl Goal {
    /// Nothing where no reader is chosen.
    pub fn new(cx: &Context<'_>, module: &Module<'_>) -> Option<Self> {
        let reader = cx.reader(module)?;
        let is_loose =
            module.validity.has_loose_pointers && !Form::LOOSE_POINTERS.releases().has(reader.release);
        let pointers = match reader.has_typed_pointers() {
            true => (module.has_opaque_pointers || is_loose).then_some(Pointers::Bytes),
            false => is_loose.then_some(Pointers::Opaque),
        };
        let pointers = pointers.filter(|_| cx.runs(POINTERS));
        let is_opaque = pointers.map_or(module.has_opaque_pointers, |to| to == Pointers::Opaque);
        let is_for_llc = !(reader.is_libnvvm && module.is_for_libnvvm());
        let goal = Self {
            reader,
            pointers,
            is_opaque,
            capability: cx.built_capability(module),
            keeps_scopes: false,
            pins_rounding: reader.is_libnvvm && is_for_llc && cx.runs(LIBNVVM),
        };
        // `--minimal` leaves a GPU's module that the reader takes as it is.
        let is_left = cx.options.minimal && !cx.is_retargeted && goal.is_met_by(module);
        Some(Self { keeps_scopes: is_for_llc && !is_left, ..goal })
    }

    /// Whether the reader takes a module as it is, so that it need not be read again.
    pub fn is_met_by(self, module: &Module<'_>) -> bool {
        let is_replaced = |symbol: &Symbol<'_>| {
            let name = symbol.text().filter(|name| name.starts_with(b"llvm."));
            name.and_then(|name| {
                Some(self.replaces(name, &module.header(symbol.declaration.as_ref()?)?.0.signature))
            }) == Some(true)
        };
        let mut updates = module.instructions(module.sites_of(&["atomicrmw", "cmpxchg"]));
        !self.reader.is_libnvvm
            && module.validity.readers.releases().has(self.reader.release)
            && first_misread(self.reader, module).is_none()
            && !module.symbols.iter().any(is_replaced)
            && !updates.any(|(_, update)| atomics::is_rewritten(self, module.text, &update))
    }

    /// Whether the calls of an intrinsic have to change.
    pub fn replaces(self, name: &[u8], signature: &Signature) -> bool {
        name.strip_prefix(b"llvm.")
            .is_some_and(|name| intrinsics::replacement(self, &lossy(name), signature).is_some())
    }
}

/// Whether the conversion stands in for an intrinsic that the reader lacks. The name is without `llvm.`.
pub(crate) fn replaces_intrinsic(cx: &Context<'_>, module: &Module<'_>, name: &[u8]) -> bool {
    cx.runs(INTRINSIC) && cx.reader(module).is_some_and(|reader| intrinsics::has_stand_in(reader, name))
}

/// Why a module cannot be converted, if it cannot.
pub(crate) fn obstacle(cx: &Context<'_>, module: &Module<'_>) -> Option<&'static str> {
    let is_harmless = |fault: &Fault| {
        !matches!(
            fault,
            Fault::Type
                | Fault::Disagreement
                | Fault::Redefined
                | Fault::UndefinedLocal
                | Fault::Word
                | Fault::Unterminated(_)
        )
    };
    if cx.is_excerpt || module.is_fragment {
        Some("only whole functions are converted")
    } else if !module.is_read_whole()
        || !module.validity.defects.iter().all(|defect| is_harmless(&defect.fault))
    {
        Some("it is converted once the other errors are corrected")
    } else {
        None
    }
}

/// What a conversion gives besides its findings.
#[derive(Default)]
pub(crate) struct Converted {
    pub splices: Vec<Splice>,
    /// Each intrinsic that is gone, and the externs that stand in for it.
    pub replaced: FxHashMap<String, Vec<String>>,
}

/// The definitions and declarations to add, by their names.
type Added = BTreeMap<String, String>;

pub(crate) fn convert(cx: &Context<'_>, text: &[u8], goal: Goal, out: &mut Findings<'_>) -> Converted {
    let outline = Outline::read(cx, text, goal);
    let stretches = outline.stretches(cores::parts_for(text));
    let parts = cores::spread(
        &stretches,
        |stretch| Converter::new(&outline).run(stretch),
        |parts| Vec::from_iter(parts),
    );

    let (mut splices, mut tally, mut added) = (Vec::new(), Tally::default(), Added::new());
    let mut annotations = Vec::new();
    for mut part in parts {
        annotations.append(&mut part.annotations);
        splices.append(&mut part.splices);
        added.append(&mut part.added);
        tally.append(part.tally);
    }
    let mut replaced = outline.replaced();
    replaced.values_mut().for_each(|externs| externs.retain(|name| added.contains_key(name)));
    added.retain(|name, _| outline.named(name).is_none_or(|own| own.replacement.is_some()));
    let mut lines = Vec::from_iter(added.into_values());
    let settings = libnvvm::missing_settings(&outline, &mut tally);
    lines.extend(annotations::named_metadata(&outline, annotations, &mut tally));
    if !settings.is_empty() {
        let at = Span::at(outline.first_statement);
        splices.insert(0, Splice { span: at, text: settings.replace('\n', cx.newline).into_bytes().into() });
    }
    if !lines.is_empty() {
        // The last line may lack its end, and be a comment.
        let opening = if text.ends_with(b"\n") { "\n" } else { "\n\n" };
        let appended = format!("{opening}{}\n", lines.join("\n\n")).replace('\n', cx.newline);
        splices.push(Splice { span: Span::at(text.len()), text: appended.into_bytes().into() });
    }
    if !tally.report(goal.reader, out) {
        return Converted::default();
    }
    Converted { splices, replaced }
}
