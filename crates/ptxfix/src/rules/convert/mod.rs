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
mod expansions;
mod floats;
mod helpers;
mod instructions;
mod intrinsics;
mod libnvvm;
mod pointers;
mod statements;
mod tally;

use std::collections::BTreeMap;

use ptxfix_ir::ErrorKind;

use self::intrinsics::Replacement;
use self::statements::{Converter, Part};
use crate::analysis::ir::{Module, Symbol, promises_to_end};
use crate::cores;
use crate::fix::Splice;
use crate::fix::builder::declaration;
use crate::rules::prelude::*;

pub(crate) use self::annotations::{first_misread, numbers};
pub(crate) use self::helpers::Helpers;
// The rules under which the conversion reports, and by which `--skip` switches its parts off.
pub(crate) const NEWER: RuleId = "newer-syntax";
pub(crate) const REMOVED: RuleId = "removed-syntax";
pub(crate) const POINTERS: RuleId = "typed-pointers";
pub(crate) const INTRINSIC: RuleId = "newer-intrinsic";
pub(crate) const LIBNVVM: RuleId = "libnvvm";

/// What a module is converted for.
#[derive(Clone, Copy)]
pub(crate) struct Goal {
    pub toolchain: Toolchain,
    /// What becomes of each pointer type, if anything.
    pointers: Option<Pointers>,
    /// How the output spells pointers.
    dialect: Dialect,
    /// The 80 of the `sm_80` that the output is built for.
    capability: u32,
    /// The module was written for llc, so it relies on what libNVVM would do otherwise.
    is_for_llc: bool,
    /// An atomic of the system's scope is rewritten where the toolchain would give it the GPU's.
    keeps_scopes: bool,
    /// A float operation without `contract` gets a rounding mode, since the toolchain would fuse it.
    pins_rounding: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pointers {
    Bytes,
    Opaque,
}

impl Goal {
    /// Nothing where no toolchain is chosen.
    pub fn new(cx: &Context, module: &Module) -> Option<Self> {
        let toolchain = cx.toolchain.chosen()?;
        let is_loose = module.has_loose_pointers && !toolchain.reads(Form::LOOSE_POINTERS);
        let pointers = match !toolchain.reads(Form::OPAQUE_POINTER) {
            true => (module.has_opaque_pointers || is_loose).then_some(Pointers::Bytes),
            false => is_loose.then_some(Pointers::Opaque),
        };
        let pointers = pointers.filter(|_| cx.runs(POINTERS));
        let is_opaque = pointers.map_or(module.has_opaque_pointers, |to| to == Pointers::Opaque);
        let is_for_llc = !(toolchain.is_libnvvm && module.is_for_libnvvm());
        let goal = Self {
            toolchain,
            pointers,
            dialect: Dialect { opaque_pointers: is_opaque, bfloat_as_bits: false },
            capability: cx.built_capability(module),
            is_for_llc,
            keeps_scopes: false,
            pins_rounding: toolchain.is_libnvvm && is_for_llc && cx.runs(LIBNVVM),
        };
        // `--minimal` leaves a GPU's module that the toolchain takes as it is.
        let is_left = cx.options.minimal && !cx.is_retargeted && goal.is_met_by(module);
        Some(Self { keeps_scopes: is_for_llc && !is_left, ..goal })
    }

    /// Whether the chosen toolchain takes a module with no conversion, if the scopes of atomics may narrow.
    pub fn is_needless(cx: &Context, module: &Module) -> bool {
        Self::new(cx, module).is_none_or(|goal| Self { keeps_scopes: false, ..goal }.is_met_by(module))
    }

    /// Whether the toolchain takes a module as it is, so that it need not be read again.
    pub fn is_met_by(self, module: &Module) -> bool {
        let is_replaced = |symbol: &Symbol| {
            let function = symbol.header().zip(symbol.text());
            function.is_some_and(|(header, name)| self.replaces(name, &header.signature))
        };
        !self.toolchain.is_libnvvm
            && self.toolchain.is_among(module.verification.limits.releases())
            && first_misread(self.toolchain, module).is_none()
            && !module.symbols.iter().any(is_replaced)
            && !module
                .atomics()
                .any(|atomic| atomic.instruction().is_some_and(|atomic| atomics::is_rewritten(self, atomic)))
    }

    /// Whether the calls of an intrinsic have to change.
    pub fn replaces(self, name: &[u8], signature: &Signature) -> bool {
        name.strip_prefix(b"llvm.")
            .is_some_and(|name| intrinsics::replacement(self, &lossy(name), signature).is_some())
    }
}

/// Whether the conversion stands in for an intrinsic that the toolchain lacks. The name is without `llvm.`.
pub(crate) fn replaces_intrinsic(cx: &Context, name: &[u8]) -> bool {
    cx.runs(INTRINSIC)
        && cx.toolchain.chosen().is_some_and(|toolchain| intrinsics::has_stand_in(toolchain, name))
}

/// Why a module cannot be converted, if it cannot.
pub(crate) fn obstacle(cx: &Context, module: &Module) -> Option<&'static str> {
    use ErrorKind::*;
    let is_in_the_way = |kind: &ErrorKind| {
        matches!(kind, Type | Disagreement | Redefined | UndefinedLocal | Word | Unterminated(_))
    };
    if cx.is_excerpt || module.is_fragment {
        Some("only whole functions are converted")
    } else if !module.is_read_whole()
        || module.verification.errors.iter().any(|error| is_in_the_way(&error.kind))
        || module.items.iter().any(|item| item.huge_vector.is_some())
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

/// The text of each definition and declaration to add, by its name.
#[derive(Default)]
struct Added(BTreeMap<String, String>);

impl Added {
    fn declare(&mut self, needs: impl IntoIterator<Item = (String, Signature)>) {
        needs
            .into_iter()
            .for_each(|(name, signature)| _ = self.0.insert(name.clone(), declaration(&name, &signature)));
    }

    /// Adds a helper, and the declarations that it needs. Gives its name, which tells its types.
    fn define(&mut self, stem: &str, signature: &Signature, code: Code) -> String {
        let wanted =
            format!("ptxfix {stem} {}", signature.to_string().replace('*', " p").replace("addrspace", ""));
        let words =
            wanted.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let name = Vec::from_iter(words).join("_");
        self.0.insert(name.clone(), code.helper("", &name).join("\n"));
        self.declare(code.needs);
        name
    }
}

/// What the conversion of any statement has to know about the module's globals.
struct Conversion<'a> {
    cx: &'a Context<'a>,
    module: &'a Module<'a>,
    goal: Goal,
    /// What each declared symbol points to, in the types of the output.
    pointees: Vec<Option<Type>>,
    /// What stands in for each intrinsic that has to go.
    replacements: FxHashMap<SymbolId, Replacement>,
    /// The numbers of the nodes that `!nvvm.annotations` lists.
    annotations: FxHashSet<u32>,
    /// The attributes, by their places, of the defined functions that libNVVM must not take to return.
    of_endless_functions: FxHashSet<Span>,
    /// The module flag `nvvm-reflect-ftz` asks libdevice to flush subnormals.
    libdevice_flushes: bool,
}

impl<'a> Conversion<'a> {
    fn new(cx: &'a Context<'a>, module: &'a Module<'a>, goal: Goal) -> Self {
        let pointees = Vec::from_iter(module.symbols.iter().map(|symbol| goal.pointee_of(symbol)));
        let replacement = |(id, symbol): (SymbolId, &Symbol)| {
            let name = symbol.text()?.strip_prefix(b"llvm.").filter(|_| cx.runs(INTRINSIC))?;
            let Some(Type::Function(signature)) = &pointees[id] else { return None };
            Some((id, intrinsics::replacement(goal, &lossy(name), signature)?))
        };
        let listed = |name| module.named_metadata(name).unwrap_or_default().iter().copied();
        let mut conversion = Self {
            of_endless_functions: FxHashSet::default(),
            cx,
            module,
            goal,
            replacements: module.symbols.iter().enumerate().filter_map(replacement).collect(),
            pointees,
            annotations: listed("nvvm.annotations").collect(),
            libdevice_flushes: module.stated_flush_mode() == Some(true),
        };
        if conversion.may_lose_loops() {
            let headers =
                module.functions.iter().map(|function| function.statement.attributes_of(Owner::Whole));
            let endless = headers.filter(|attributes| !promises_to_end(module, attributes));
            conversion
                .of_endless_functions
                .extend(endless.flat_map(|own| module.expanded(own)).map(|own| own.span));
        }
        conversion
    }
}

pub(crate) fn convert(cx: &Context, module: &Module, goal: Goal, out: &mut Findings) -> Converted {
    let (conversion, text) = (Conversion::new(cx, module, goal), module.text);
    let convert_batch = |items: &[Box<ptxfix_ir::Summary>]| {
        let mut part = Part::default();
        let bodies = module.lower(items.iter().map(|item| item.span));
        bodies.for_each(|body| Converter::new(&conversion, &body, &mut part).run());
        part
    };
    let mut whole = Part::default();
    let settings = libnvvm::missing_settings(&conversion, &mut whole.tally);
    whole.splices.extend(settings);
    let parts = cores::in_batches(module.items, |item| item.span.len(), convert_batch);
    parts.into_iter().for_each(|part| whole.append(part));
    whole.remove_block_comments(&conversion);

    let Part { mut splices, mut tally, added: Added(mut added), annotations, .. } = whole;
    let replaced = conversion.replacements.iter().map(|(&id, by)| {
        (lossy(&module.symbols[id].shown()), by.externs().filter(|name| added.contains_key(name)).collect())
    });
    let replaced = replaced.collect();
    let is_declared =
        |id: SymbolId| module.symbols[id].declaration.is_some() && !conversion.replacements.contains_key(&id);
    added.retain(|name, _| !module.find(name.as_bytes()).is_some_and(is_declared));
    let mut lines = Vec::from_iter(added.into_values());
    lines.extend(annotations::named_metadata(&conversion, annotations, &mut tally));
    if !lines.is_empty() {
        // The last line may lack its end, and be a comment.
        let opening = if text.ends_with(b"\n") { "\n" } else { "\n\n" };
        let appended = format!("{opening}{}\n", lines.join("\n\n")).replace('\n', cx.newline);
        splices.push(Splice { span: Span::at(text.len()), text: appended.into_bytes().into() });
    }
    if tally.report(goal.toolchain, out) { Converted { splices, replaced } } else { Converted::default() }
}
