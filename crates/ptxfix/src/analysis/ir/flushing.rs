//! Whether a module flushes subnormal floats to zero.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{MetadataKind, MetadataOperand, Statement};

use super::Module;

/// The attributes that set the mode. The first of these that a function has decides.
pub(crate) const DENORMAL_MODES: [&str; 3] =
    ["\"denormal-fp-math-f32\"", "\"denormal-fp-math\"", "\"nvptx-f32ftz\""];

pub(crate) fn is_flushing(mode: &str) -> bool {
    mode.starts_with("preserve-sign") || mode == "true"
}

impl Module<'_> {
    /// Whether the function with this header flushes.
    pub fn flushes_in(&self, header: &Statement) -> bool {
        DENORMAL_MODES.iter().find_map(|name| self.attribute(header, name)).is_some_and(is_flushing)
    }

    /// The value of a node, if that is the module flag `nvvm-reflect-ftz`, and where the value stands.
    pub fn flush_flag(&self, node: &[MetadataOperand]) -> Option<(bool, Span)> {
        let [_, key, value] = node else { return None };
        (*self.string(key.kind)? == *b"nvvm-reflect-ftz")
            .then_some((value.kind != MetadataKind::Integer(0), value.span))
    }

    /// What the module flag `nvvm-reflect-ftz` says, if the module has it.
    pub fn stated_flush_mode(&self) -> Option<bool> {
        let flags = self.named_metadata("llvm.module.flags")?;
        flags.iter().find_map(|&node| self.flush_flag(&self.tuple(node))).map(|(is_set, _)| is_set)
    }

    /// Whether the module flag says so or, where there is none, every kernel flushes.
    pub fn asks_libdevice_to_flush(&self) -> bool {
        let mut kernels = self.functions.iter().filter(|function| self.symbols[function.symbol].is_kernel);
        self.stated_flush_mode()
            .unwrap_or_else(|| self.has_kernel() && kernels.all(|own| self.flushes_in(own.statement)))
    }
}
