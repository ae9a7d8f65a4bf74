//! What a module says about its target and its producer.

use std::ops::Deref;

use ptxfix_ir::{Emission, Items, Kind, Setting, Summaries, Symbol};
use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Scalar, Type};

use crate::analysis::SymbolId;
use crate::analysis::namer::Namer;
use crate::cores;
use crate::report::SymbolKind;
use crate::toolchain::math::is_only_in_opencl;
use crate::toolchain::names::clean;
use crate::toolchain::{Toolchain, architecture};

/// Adds methods to the model, which it dereferences to.
pub(crate) struct Module<'a> {
    model: ptxfix_ir::Module<'a>,
    /// The `80` of the newest `sm_80` that a function asks for.
    pub architecture: Option<&'a str>,
}

impl<'a> Deref for Module<'a> {
    type Target = ptxfix_ir::Module<'a>;

    fn deref(&self) -> &Self::Target {
        &self.model
    }
}

/// Whether a type is an integer, or a vector of them, whose width no register has.
pub(crate) fn is_odd_integer(ty: &Type) -> bool {
    matches!(ty, Type::Value(Scalar::Int(bits), _) if !matches!(bits, 1 | 8 | 16 | 32 | 64 | 128))
}

pub(crate) fn is_bfloat(ty: &Type) -> bool {
    matches!(ty, Type::Value(Scalar::BFloat, _))
}

pub(crate) fn is_wide_float(ty: &Type) -> bool {
    matches!(ty, Type::Value(Scalar::Wide(_), _))
}

/// Spreads the reading of some functions, for [`Items`].
pub(crate) fn on_all_cores(
    functions: &[Span],
    summarize: &(dyn Fn(&[Span]) -> Summaries + Sync),
) -> Summaries {
    cores::in_batches(functions, |function| function.len(), summarize).into_iter().flatten().collect()
}

/// What the report calls a symbol.
pub(crate) fn described(symbol: &Symbol) -> SymbolKind {
    match symbol.kind() {
        Kind::Function if symbol.is_kernel => SymbolKind::Kernel,
        Kind::Function => SymbolKind::Function,
        Kind::Variable => SymbolKind::Variable,
        Kind::Alias => SymbolKind::Alias,
    }
}

impl<'a> Module<'a> {
    pub fn new(text: &'a [u8], items: &'a Items) -> Self {
        let module = Self { model: ptxfix_ir::Module::new(text, items), architecture: None };
        let named = module.attribute_values("\"target-cpu\"").filter_map(|cpu| cpu.strip_prefix("sm_"));
        Self { architecture: named.max_by_key(|arch| (architecture(arch.as_bytes()), *arch)), ..module }
    }

    fn triple_starts_with(&self, start: &str) -> bool {
        self.triple.is_some_and(|triple| triple.value.starts_with(start.as_bytes()))
    }

    /// Its triple, if that is a CPU's or another GPU's.
    pub fn foreign_triple(&self) -> Option<Setting<'a>> {
        self.triple.filter(|triple| {
            !triple.value.is_empty() && !self.is_for_gpu() && !self.triple_starts_with("unknown")
        })
    }

    /// Whether it asks for the GPU at compile time, so that some of its code may never reach llc's output.
    pub fn reflects(&self) -> bool {
        self.find(b"__nvvm_reflect").or(self.find(b"llvm.nvvm.reflect")).is_some()
    }

    pub fn has_kernel(&self) -> bool {
        self.symbols.iter().any(|symbol| symbol.is_kernel && symbol.is_defined())
    }

    pub fn targets_nvptx(&self) -> bool {
        self.triple_starts_with("nvptx")
    }

    /// Whether its triple says that it was written for a GPU that ptxfix builds for.
    pub fn is_for_gpu(&self) -> bool {
        self.targets_nvptx() || self.triple_starts_with("spir")
    }

    /// Whether it was written for libNVVM, whose defaults for fusing floats and for the scope of atomics it then relies
    /// on. A module for llc gets `!nvvmir.version` by linking libdevice, but keeps LLVM's own data layout.
    pub fn is_for_libnvvm(&self) -> bool {
        self.named_metadata("nvvmir.version").is_some()
            && self.data_layout.is_none_or(|layout| layout.value.starts_with(b"e-p:64:64:64"))
    }

    /// Whether it comes from OpenCL, so that a mangled `hadd` or `max` is that language's built-in function.
    pub fn is_opencl(&self) -> bool {
        let mut conventions = self.symbols.iter().filter_map(|symbol| symbol.header()?.convention.as_ref());
        self.metadata_names().any(|name| name.starts_with(b"opencl."))
            || conventions.any(|convention| convention.name.starts_with("spir_"))
            || self.triple_starts_with("spir")
            || self.triple.is_some_and(|triple| triple.value.ends_with(b"nvcl"))
            || self.symbols.iter().filter_map(Symbol::text).any(is_only_in_opencl)
    }

    pub fn is_by_clang(&self) -> bool {
        let producers =
            self.named_metadata("llvm.ident").unwrap_or_default().iter().flat_map(|&node| self.tuple(node));
        let mut names = producers.filter_map(|producer| self.string(producer.kind));
        names.any(|name| memchr::memmem::find(&name, b"clang version").is_some())
    }

    pub fn emits(&self, emission: Emission) -> bool {
        self.compile_units.iter().any(|unit| unit.emission == emission)
    }

    /// Whether llc writes debug sections for it.
    pub fn has_debug_info(&self) -> bool {
        self.emits(Emission::Full) || self.emits(Emission::LineTablesOnly)
    }

    /// Whether a part of the data layout starts so, as `p3:32:32` does with `p3:32`.
    pub fn layout_has(&self, start: &str) -> bool {
        self.data_layout.into_iter().flat_map(Setting::parts).any(|part| part.starts_with(start.as_bytes()))
    }

    /// The triple, if it has 32-bit addresses.
    pub fn narrow_triple(&self) -> Option<Span> {
        Some(self.triple.filter(|triple| triple.parts().next() == Some(b"nvptx"))?.span)
    }

    /// A toolchain without the releases that cannot read the module. One that the user has chosen stays.
    pub fn narrowing(&self, toolchain: Toolchain) -> Toolchain {
        toolchain.reading(self.verification.limits.releases())
    }

    /// The values that any function or group gives a string attribute.
    fn attribute_values(&self, name: &'static str) -> impl Iterator<Item = &'a str> {
        let named = self.attributes.iter().filter(move |attribute| attribute.name() == name);
        named.map(|attribute| attribute.value())
    }

    /// The 75 of the newest `+ptx75` that a function asks for.
    pub fn ptx_version(&self) -> Option<u32> {
        let features = self.attribute_values("\"target-features\"").flat_map(|list| list.split(','));
        features.filter_map(|feature| feature.strip_prefix("+ptx")?.parse().ok()).max()
    }

    /// A namer that knows the module's names.
    pub fn namer(&self) -> Namer {
        let mut namer = Namer::default();
        let names =
            self.symbols.iter().filter_map(Symbol::printed).chain(self.comdats.keys().map(|name| &name[..]));
        names.for_each(|name| namer.reserve(name, None));
        namer
    }

    /// Sorts symbols as LLVM visits them: variables, then functions, each in the module's order.
    pub fn sort_as_llvm(&self, ids: &mut [SymbolId]) {
        ids.sort_by_cached_key(|&id| (self.symbols[id].kind(), self.symbols[id].span()));
    }

    /// The names that llc would give the local symbols that it cleans. Inline asm may rely on them.
    pub fn names_from_llc(&self) -> Vec<(SymbolId, String)> {
        let is_cleaned = |symbol: &Symbol| {
            symbol.is_local()
                && symbol.kind() != Kind::Alias
                && symbol.text().is_some_and(|name| clean(name).as_bytes() != name)
        };
        let mut ids: Vec<SymbolId> =
            (0..self.symbols.len()).filter(|&id| is_cleaned(&self.symbols[id])).collect();
        self.sort_as_llvm(&mut ids);
        let mut namer = self.namer();
        ids.into_iter().map(|id| (id, namer.pick(&clean(&self.symbols[id].shown()), None))).collect()
    }
}
