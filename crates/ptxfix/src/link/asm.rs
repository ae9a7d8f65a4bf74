//! What a library's asm needs besides its own text: the symbols that it names, and the library's `module asm`.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::lex;
use ptxfix_syntax::text::quoted;

use super::Linker;
use crate::analysis::SymbolId;
use crate::analysis::asm::{Asm, AsmText};
use crate::analysis::ir::Module;
use crate::fix::LibrarySymbol;
use crate::toolchain::Toolchain;

/// Each place at which a library's asm names one of its symbols.
pub(super) fn mentions(library: &Module) -> Vec<(Span, SymbolId)> {
    let text = AsmText::new(library, Toolchain::ANY_LLC);
    let mentions = Asm::read(library, &text).map(|asm| asm.mentions).unwrap_or_default();
    let places = mentions.iter().flat_map(|(&id, found)| found.spans.iter().map(move |&span| (span, id)));
    let mut places = Vec::from_iter(places.map(|(span, id)| (text.origins.locate(span), id)));
    places.sort_by_cached_key(|&(span, _)| span);
    places
}

impl Linker<'_> {
    /// Queues the symbols that the asm in a stretch of a library names. The asm is copied as it is, so they need their names.
    pub(super) fn follow_asm(&mut self, library: usize, within: Span) {
        let source = &self.libraries[library];
        let all = self.asm_mentions.entry(library).or_insert_with(|| mentions(source));
        let named = Vec::from_iter(all.iter().filter(|(span, _)| within.contains(*span)).map(|&(_, id)| id));
        for symbol in named {
            let name = source.symbols[symbol].shown();
            if self.symbol_name(LibrarySymbol { library, symbol }) != lex::encode('@', &name) {
                let library = quoted(self.file_name(library));
                self.obstacles
                    .push(format!("asm in {library} names {}, which needs another name here", quoted(name)));
            }
        }
    }

    /// Copies all the `module asm` of a library. ptxfix cannot take it apart, and it may define what the copies use.
    pub(super) fn copy_module_asm(&mut self, library: usize) {
        let source = &self.libraries[library];
        for &asm in &source.module_asm {
            self.follow_asm(library, asm);
            self.sections.asm.push(format!("module asm \"{}\"", lex::spelled(source.spelling(asm))));
        }
    }
}
