//! Renames a global of LLVM IR, with its comdat and its mentions in inline asm.

use ptxfix_syntax::ir::lex::is_name_byte;
use ptxfix_syntax::ptx;

use super::{Plan, Renaming, Subject, Symbols};
use crate::analysis::SymbolId;
use crate::analysis::asm::Asm;
use crate::analysis::ir::{self, Module, Name, Role};
use crate::fix::{Context, Fix};

impl Plan {
    pub fn for_ir(cx: &Context, asm: &Asm) -> Self {
        let symbols = &asm.ir.symbols;
        let is_uncertain = |id: &SymbolId| {
            symbols[*id].has(Role::Unread) || asm.mentions.get(id).is_some_and(|found| found.is_uncertain)
        };
        let mut uncertain: Vec<SymbolId> = (0..symbols.len()).filter(is_uncertain).collect();
        // A name for one numbered symbol changes the numbers of others.
        if uncertain.iter().any(|&id| symbols[id].text().is_none()) {
            uncertain.extend((0..symbols.len()).filter(|&id| symbols[id].text().is_none()));
        }
        let mut namer = asm.ir.namer();
        super::ptx::reserve(&asm.module, &mut namer);
        Self::new(cx, namer, uncertain.into_iter().collect())
    }

    /// The name that a symbol will have in the PTX. Under `--minimal`, a request that is only a note
    /// foretells what llc will do.
    pub fn name_in_ptx<'s>(&'s self, module: &'s Module, id: SymbolId) -> Option<&'s [u8]> {
        let requested = self.requests.get(&id).and_then(|request| request.name.as_deref());
        requested.map(str::as_bytes).or(module.symbols[id].printed())
    }
}

impl Symbols for &Asm<'_> {
    fn count(&self) -> usize {
        self.ir.symbols.len()
    }

    fn subject(&self, id: SymbolId) -> Subject<'_> {
        let symbol = &self.ir.symbols[id];
        Subject {
            name: symbol.shown(),
            kind: ir::described(symbol),
            span: symbol.span(),
            is_exported: !symbol.is_local() || symbol.is_kernel,
            is_defined: symbol.is_defined(),
        }
    }

    fn renaming(&self, id: SymbolId, name: &str, plan: &mut Plan) -> Renaming {
        let (module, symbol, mut fix) = (self.ir, &self.ir.symbols[id], Fix::default());
        fix.respell(module.text, symbol.tokens(), &format!("@{name}"), is_name_byte);
        match &symbol.name {
            // A bare `comdat` names the comdat after its symbol.
            Name::Text(old) => {
                let comdats = module.comdats.get(old).into_iter().flatten().copied();
                fix.respell(module.text, comdats, &format!("${name}"), is_name_byte);
            }
            Name::Number(_) => close_gaps(module, id, plan, &mut fix),
        }
        let in_asm = self.mentions.get(&id).map_or(&[][..], |found| &found.spans);
        let mut asm_fix = Fix::default();
        asm_fix.respell(&self.text.bytes, in_asm.iter().copied(), name, ptx::lex::is_name_byte);
        fix.append(asm_fix.carried_back(&self.text.origins));

        let uses = symbol.references.iter().filter(|reference| reference.role != Role::UseListOrder).count();
        Renaming { fix, names: vec![(id, name.to_owned())], uses: uses + in_asm.len() }
    }
}

/// LLVM 14 and 16 allow no gap in the numbers. The first symbol to get a name closes the gaps of all.
fn close_gaps(module: &Module, id: SymbolId, plan: &Plan, fix: &mut Fix) {
    let number = |id: &SymbolId| module.symbols[*id].name.number();
    if plan.requests.range(..id).rev().any(|(earlier, _)| number(earlier).is_some()) {
        return;
    }
    let mut named: Vec<u32> = plan.requests.keys().filter_map(number).collect();
    named.sort_unstable();
    for symbol in &module.symbols {
        if let Name::Number(number) = symbol.name
            && let Err(gaps @ 1..) = named.binary_search(&number)
        {
            fix.respell(module.text, symbol.tokens(), &format!("@{}", number as usize - gaps), is_name_byte);
        }
    }
}
