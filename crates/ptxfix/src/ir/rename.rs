//! The new names of an IR module's symbols, and the edits to every mention.

use super::lex::is_word_byte;
use super::module::{Kind, Module, Name, Role, Symbol, SymbolId};
use crate::edit;
use crate::findings::{Context, Findings};
use crate::naming::{Namer, clean};
use crate::renaming::{Request, Subject};
use crate::report::Severity;
use crate::sort;

pub(crate) struct Choice {
    pub name: String,
    pub request: Request,
}

pub(crate) struct Plan<'m, 'a> {
    pub module: &'m Module<'a>,
    pub namer: Namer,
    /// One for each symbol. Under `--minimal`, one that is only a note foretells what llc will do.
    pub choices: Vec<Option<Choice>>,
}

impl<'m, 'a> Plan<'m, 'a> {
    pub fn new(module: &'m Module<'a>) -> Self {
        let mut namer = Namer::default();
        for name in module
            .symbols
            .iter()
            .filter_map(Symbol::printed)
            .chain(module.comdats.keys().map(|name| &name[..]))
        {
            namer.reserve(name, None);
        }
        Self { module, namer, choices: module.symbols.iter().map(|_| None).collect() }
    }

    /// The name that a symbol will have in the PTX.
    pub fn final_name(&self, id: SymbolId) -> Option<&[u8]> {
        self.choices[id].as_ref().map(|choice| choice.name.as_bytes()).or(self.module.symbols[id].printed())
    }

    /// The choices that become edits.
    pub fn made(&self, cx: &Context<'_>) -> impl Iterator<Item = (SymbolId, &Choice)> {
        let minimal = cx.options.minimal;
        let choices = self.choices.iter().enumerate().filter_map(|(id, choice)| Some((id, choice.as_ref()?)));
        choices.filter(move |(_, choice)| !minimal || choice.request.severity == Severity::Error)
    }

    /// Edits the IR. `uses_in_asm` counts the mentions that [`super::asm`] edits.
    pub fn apply(&self, cx: &Context<'_>, uses_in_asm: impl Fn(SymbolId) -> usize, out: &mut Findings) {
        let mut named_numbers = Vec::new();
        for (id, choice) in self.made(cx) {
            let symbol = &self.module.symbols[id];
            respell(self.module.text, symbol, format!("@{}", choice.name), out);
            match &symbol.name {
                // A bare `comdat` names the comdat after its symbol.
                Name::Text(name) => {
                    let spelling = edit::text(format!("${}", choice.name));
                    self.module
                        .comdats
                        .get(name)
                        .into_iter()
                        .flatten()
                        .for_each(|&span| out.respell(self.module.text, span, &spelling, is_word_byte));
                }
                Name::Number(number) => named_numbers.push(*number),
            }
            let uses =
                symbol.references.iter().filter(|reference| reference.role != Role::UseListOrder).count()
                    + uses_in_asm(id);
            choice.request.granted(cx, out, &subject(symbol, &symbol.shown()), &choice.name, uses);
        }

        // LLVM 14 and 16 allow no gap in the numbers.
        sort::by(&mut named_numbers, |&number| number as usize);
        for symbol in &self.module.symbols {
            if let Name::Number(number) = symbol.name
                && let Err(gaps @ 1..) = named_numbers.binary_search(&number)
            {
                respell(self.module.text, symbol, format!("@{}", number as usize - gaps), out);
            }
        }
    }
}

pub(crate) fn respell(text: &[u8], symbol: &Symbol<'_>, spelling: impl AsRef<[u8]>, out: &mut Findings) {
    let spelling = edit::text(spelling);
    let declared = symbol.declaration.iter().map(|declaration| declaration.name);
    declared
        .chain(symbol.references.iter().map(|reference| reference.span))
        .for_each(|span| out.respell(text, span, &spelling, is_word_byte));
}

pub(crate) fn subject<'a>(symbol: &Symbol<'_>, name: &'a [u8]) -> Subject<'a> {
    Subject {
        name,
        kind: symbol.described(),
        span: symbol.span(),
        is_exported: !symbol.is_local() || symbol.is_kernel,
        is_defined: symbol.is_defined(),
    }
}

/// Sorts symbols as LLVM visits them: variables, then functions, each in the module's order.
pub(crate) fn sort_as_llvm(module: &Module<'_>, ids: &mut [SymbolId]) {
    sort::by_wide(ids, |&id| {
        (module.symbols[id].kind() as u64) << 32 | module.symbols[id].span().start() as u64
    });
}

/// The names that llc would give the local symbols that it cleans. Inline asm may rely on them.
pub(crate) fn names_from_llc(module: &Module<'_>) -> Vec<(SymbolId, String)> {
    let is_cleaned = |symbol: &Symbol<'_>| {
        symbol.is_local()
            && symbol.kind() != Kind::Alias
            && symbol.text().is_some_and(|name| clean(name).as_bytes() != name)
    };
    let mut ids: Vec<SymbolId> =
        (0..module.symbols.len()).filter(|&id| is_cleaned(&module.symbols[id])).collect();
    sort_as_llvm(module, &mut ids);
    let mut namer = Plan::new(module).namer;
    ids.into_iter().map(|id| (id, namer.pick(&clean(&module.symbols[id].shown()), None))).collect()
}
