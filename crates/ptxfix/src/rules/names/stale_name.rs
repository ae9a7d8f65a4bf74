use ptxfix_syntax::ptx::lex::is_name_byte;

use crate::analysis::ptx::{Module, Role, Undeclared};
use crate::report::{Rename, SymbolKind};
use crate::rules::prelude::*;
use crate::toolchain::names::{Illegality, clean, legalize, split_index};

pub(crate) const RULE: Rule = Rule {
    id: "stale-name",
    title: "A use that kept the name llc changed",
    repairs: true,
    rejection: "Parsing error near '.state': syntax error",
    explanation: "When llc renames a local symbol, it leaves inline asm alone, and before LLVM 22 the debug sections \
        too. They go on saying `a.b` where the declaration says `a_$_b`.\n\n\
        Such a use gets the declared spelling. In a debug section, a name that nothing declares is only cleaned, since \
        ptxas lets unknown symbols pass there. Where llc's counter may have given the symbol another name, or where \
        the declaration is not in the text, the use is reported and left.",
    example: ptx_example!(
        ".global .align 4 .u32 rng_$_state = 2;

.visible .entry next(.param .u64 out)
{
	.reg .b64 %a;
	.reg .b32 %v;
	ld.param.u64 %a, [out];
	ld.global.u32 %v, [rng_$_state];
	st.global.u32 [%a], %v;
	ret;
}
.section .debug_ranges
{
.b64 rng.state
}
"
    ),
    options: "",
    messages: &[messages::BAD_NAME],
    checks: &[(Phase::Checks, Check::PtxAndAsm(check))],
};

/// An illegal name that nothing declares, with its uses.
struct Stale<'m> {
    name: &'m [u8],
    fault: Illegality,
    uses: Vec<&'m Undeclared>,
}

enum Meant {
    Symbol(SymbolId),
    Nothing,
    Unsure,
}

fn check(pass: &mut PtxPass) {
    let module = pass.module;
    let (mut all, mut indexes) = (Vec::new(), FxHashMap::default());
    for found in &module.undeclared {
        let name = found.span.of(module.text);
        if let Some(fault) = found.fault(module.text).filter(|_| !module.doubt.covers(name)) {
            let index = *indexes.entry(name).or_insert(all.len());
            if index == all.len() {
                all.push(Stale { name, fault, uses: Vec::new() });
            }
            all[index].uses.push(found);
        }
    }
    if !all.is_empty() {
        let candidates = Candidates::new(module, &all);
        all.iter().for_each(|stale| respell(pass, stale, candidates.meant_by(stale.name, &pass.plan.names)));
    }
}

fn respell(pass: &mut PtxPass, stale: &Stale, meant: Meant) {
    let (module, Stale { name, fault, uses }) = (pass.module, stale);
    let places = || uses.iter().map(|found| found.span);
    let message = format!("{} {}, and nothing is declared under that name", quoted(name), fault.predicate());
    // Debug data takes a dot and a word for a section's name.
    let is_accepted = uses.iter().all(|found| found.role == Role::Debug)
        && name.strip_prefix(b".").is_some_and(|word| word.iter().all(|&byte| is_name_byte(byte)));
    let finding =
        RULE.finding(Severity::of_edit(!is_accepted), uses[0].span, message).at_each(places()).about(name);
    let (to, kind) = match meant {
        Meant::Symbol(id) => (
            pass.plan.names.get(&id).cloned().unwrap_or_else(|| lossy(module.symbols[id].name)),
            module.symbols[id].described(),
        ),
        Meant::Nothing if uses.iter().all(|found| found.role == Role::Debug) => {
            (pass.plan.namer.pick(&legalize(name), None), SymbolKind::Variable)
        }
        Meant::Nothing => {
            pass.out.add(
                finding.advise("give the text that declares it as well, so that the rename reaches both"),
            );
            return;
        }
        Meant::Unsure => {
            pass.out.add(finding.advise(format!(
                "llc has renamed it to {} or to that with a number, and the PTX does not say which; repair the IR instead",
                quoted(clean(name))
            )));
            return;
        }
    };
    let mut fix = Fix::default();
    fix.respell(module.text, places(), &to, is_name_byte);
    if pass.out.add(finding.repair(format!("changed to {}", quoted(&to)), fix)) {
        if let Meant::Symbol(id) = meant {
            pass.rebound
                .extend(uses.iter().filter(|found| found.role != Role::Debug).map(|found| (id, found.span)));
        }
        pass.out.list_rename(Rename::new(
            [lossy(name), to],
            kind,
            uses.len(),
            "is a stale spelling",
            uses[0].span,
        ));
    }
}

/// The symbols that llc may have made of the stale names.
struct Candidates<'m> {
    module: &'m Module<'m>,
    declared: FxHashMap<&'m [u8], SymbolId>,
    in_debug_data: FxHashSet<SymbolId>,
    /// How many stale names clean to each name.
    claims: FxHashMap<Vec<u8>, usize>,
    /// By their stem, the symbols that nothing else accounts for and that look like the counter's work.
    numbered: FxHashMap<&'m [u8], Vec<SymbolId>>,
}

impl<'m> Candidates<'m> {
    fn new(module: &'m Module<'m>, all: &[Stale<'_>]) -> Self {
        let single = module.symbols.iter().enumerate().rev().filter(|(_, symbol)| symbol.range.is_none());
        let declared: FxHashMap<&[u8], SymbolId> = single.map(|(id, symbol)| (symbol.name, id)).collect();
        let debug_uses = module.uses.iter().filter(|found| found.role == Role::Debug);
        let in_debug_data: FxHashSet<SymbolId> = debug_uses.map(|found| found.symbol()).collect();
        let mut claims: FxHashMap<Vec<u8>, usize> = FxHashMap::default();
        all.iter().for_each(|stale| *claims.entry(clean(stale.name).into_bytes()).or_default() += 1);
        let mut numbered: FxHashMap<&[u8], Vec<SymbolId>> = FxHashMap::default();
        for (&name, &id) in
            declared.iter().filter(|&(&name, id)| !claims.contains_key(name) && !in_debug_data.contains(id))
        {
            split_index(name).into_iter().for_each(|(stem, _)| numbered.entry(stem).or_default().push(id));
        }
        Self { module, declared, in_debug_data, claims, numbered }
    }

    fn meant_by(&self, name: &[u8], new_names: &FxHashMap<SymbolId, String>) -> Meant {
        // An excerpt can show a use apart from the block that declares it.
        if let Some(&id) = self.declared.get(name).filter(|id| new_names.contains_key(id)) {
            return Meant::Symbol(id);
        }
        let cleaned = clean(name).into_bytes();
        let plain = self.declared.get(&cleaned[..]);
        let Some(&plain) = plain.filter(|&&id| !self.module.symbols[id].is_register()) else {
            return Meant::Nothing;
        };
        match self.numbered.get(&cleaned[..]).map(Vec::as_slice) {
            _ if self.claims[&cleaned] > 1 || self.declared.contains_key(name) => Meant::Unsure,
            Some(&[other]) if self.in_debug_data.contains(&plain) => Meant::Symbol(other),
            Some(_) => Meant::Unsure,
            None => Meant::Symbol(plain),
        }
    }
}
