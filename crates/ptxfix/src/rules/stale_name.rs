use rustc_hash::{FxHashMap, FxHashSet};

use super::{Rule, RuleId};
use crate::edit;
use crate::findings::{Context, Findings, lossy, quoted};
use crate::naming::{Fault, Namer, Place, clean, fault, is_name_byte, legalize, split_index};
use crate::ptx::{Module, Role, SymbolId, Undeclared, lex};
use crate::report::{Rename, SymbolKind};
use crate::sort;
use crate::span::Span;

pub(crate) const RULE: RuleId = "stale-name";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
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
};

/// Keeps a new name from being one that an unrelated, undeclared name would then be taken for.
pub(crate) fn reserve(module: &Module<'_>, namer: &mut Namer) {
    let mut strays = module.undeclared.iter().filter(|found| found.role != Role::Debug).peekable();
    if strays.peek().is_some() {
        let declared: FxHashSet<&[u8]> = module.symbols.iter().map(|symbol| symbol.name).collect();
        for found in strays.filter(|found| !declared.contains(found.span.of(module.text))) {
            let name = found.span.of(module.text);
            // Inline asm may spell the name that an exported symbol is about to get.
            if found.asm.is_none() || illegal_use(module, found).is_some() {
                namer.reserve(clean(name).as_bytes(), None);
            }
        }
    }
}

/// Gives the first use of each symbol that a stale name turns out to mean.
pub(crate) fn check(
    cx: &Context<'_>,
    module: &Module<'_>,
    new_names: &FxHashMap<SymbolId, String>,
    namer: &mut Namer,
    out: &mut Findings,
) -> Vec<(SymbolId, Span)> {
    let mut bound = Vec::new();
    let mut stale: Vec<(&[u8], Fault, &Undeclared)> = module
        .undeclared
        .iter()
        .filter_map(|found| Some((found.span.of(module.text), illegal_use(module, found)?, found)))
        .collect();
    if stale.is_empty() || !cx.runs(RULE) {
        return bound;
    }
    let firsts: FxHashMap<&[u8], usize> =
        stale.iter().rev().map(|&(name, _, found)| (name, found.span.start())).collect();
    sort::by(&mut stale, |(name, ..)| firsts[name]);
    let groups: Vec<_> = stale.chunk_by(|a, b| a.0 == b.0).collect();

    let declared: FxHashMap<&[u8], SymbolId> = module
        .symbols
        .iter()
        .enumerate()
        .rev()
        .filter(|(_, symbol)| symbol.range.is_none())
        .map(|(id, symbol)| (symbol.name, id))
        .collect();
    let in_debug_data: FxHashSet<SymbolId> =
        module.uses.iter().filter(|found| found.role == Role::Debug).map(|found| found.symbol()).collect();
    let mut claims: FxHashMap<Vec<u8>, usize> = FxHashMap::default();
    groups.iter().for_each(|group| *claims.entry(clean(group[0].0).into_bytes()).or_default() += 1);
    // Symbols that nothing else accounts for, and that look like the counter's work.
    let mut numbered: FxHashMap<&[u8], Vec<SymbolId>> = FxHashMap::default();
    for (&name, &id) in
        declared.iter().filter(|&(&name, id)| !claims.contains_key(name) && !in_debug_data.contains(id))
    {
        split_index(name).into_iter().for_each(|(stem, _)| numbered.entry(stem).or_default().push(id));
    }

    for group in groups {
        let (name, fault, first) = group[0];
        let cleaned = clean(name).into_bytes();
        let message =
            format!("{} {}, and nothing is declared under that name", quoted(name), fault.predicate());
        let meant = match (
            declared.get(&cleaned[..]).filter(|&&id| !module.symbols[id].is_register()),
            numbered.get(&cleaned[..]).map(Vec::as_slice),
        ) {
            // An excerpt can show a use apart from the block that declares it.
            _ if declared.get(name).is_some_and(|id| new_names.contains_key(id)) => {
                Ok(declared.get(name).copied())
            }
            (Some(_), _) if claims[&cleaned] > 1 || declared.contains_key(name) => Err(()),
            (Some(plain), Some(&[other])) if in_debug_data.contains(plain) => Ok(Some(other)),
            (Some(_), Some(_)) => Err(()),
            (plain, _) => Ok(plain.copied()),
        };
        let (to, kind) = match meant {
            Ok(Some(id)) => (
                new_names.get(&id).cloned().unwrap_or_else(|| lossy(module.symbols[id].name)),
                module.symbols[id].described(),
            ),
            Ok(None) if group.iter().all(|(.., found)| found.role == Role::Debug) => {
                (namer.pick(&legalize(name), None), SymbolKind::Variable)
            }
            Ok(None) => {
                out.error(RULE, first.span, message)
                    .advise("give the text that declares it as well, so that the rename reaches both");
                continue;
            }
            Err(()) => {
                out.error(RULE, first.span, message)
                    .advise(format!("llc has renamed it to {} or to that with a number, and the PTX does not say which; repair the IR instead", quoted(&cleaned)));
                continue;
            }
        };
        group
            .iter()
            .for_each(|(.., found)| out.respell(module.text, found.span, &edit::text(&to), is_name_byte));
        bound.extend(meant.ok().flatten().filter(|_| first.role != Role::Debug).map(|id| (id, first.span)));
        out.error(RULE, first.span, message).repaired(format!("changed to {}", quoted(&to)));
        let reason = "is a stale spelling".to_owned();
        out.renames.push(Rename {
            from: lossy(name),
            to,
            kind,
            exported: false,
            line: 0,
            uses: group.len(),
            reason,
            span: first.span,
        });
    }
    bound
}

/// The fault of an undeclared name, where it can only be a symbol's and no declaration elsewhere would make it legal.
pub(crate) fn illegal_use(module: &Module<'_>, found: &Undeclared) -> Option<Fault> {
    let name = found.span.of(module.text);
    let (head, rest) = name.split_at(lex::identifier(name, 0));
    let is_operand = matches!(found.role, Role::Destination | Role::Source | Role::Guard | Role::Argument);
    let may_be_legal = match rest {
        // An element of a register that is declared elsewhere, or syntax that is newer than these rules.
        [b'.', selector @ ..] => {
            is_operand
                && (lex::selector(selector).is_some()
                    || head.is_empty() && !name.starts_with(b".str")
                    || head.starts_with(b"%"))
        }
        [b'@' | b'<' | 0x80.., ..] => false,
        [] => found.role != Role::Debug,
        _ => !matches!(found.role, Role::Callee | Role::Branch),
    };
    let is_other_fault = name.starts_with(b"llvm.")
        || name.starts_with(b"0x")
        || is_operand && super::undeclared_name::special_meant(name).is_some();
    fault(name, Place::Local).filter(|_| !may_be_legal && !is_other_fault)
}
