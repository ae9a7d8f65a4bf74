use rustc_hash::FxHashSet;

use super::{Rule, RuleId};
use crate::findings::{Context, Findings, quoted};
use crate::ptx::rename::Plan;
use crate::ptx::{Conflict, Kind, Meaning, SymbolId};
use crate::renaming::Request;
use crate::report::Severity;

pub(crate) const RULE: RuleId = "duplicate-name";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "One name declared twice in a block",
    repairs: true,
    rejection: "Duplicate definition of variable '%done'",
    explanation: "Inline asm that declares a register or a label without braces of its own works once in a function. \
        Inlined a second time, it declares the name again.\n\n\
        Each copy gets braces, provided that no other asm uses its names. In PTX, the compiler's `// begin inline asm` \
        comments show where a copy starts and ends. Other duplicates, such as a register and a label, are told apart \
        by position, and one of them is renamed.",
    example: ir_example!(
        r#"define ptx_kernel void @wait_twice(ptr %a, ptr %b) {
  call void asm sideeffect ".reg .pred %done; .reg .b32 %seen; POLL: ld.volatile.b32 %seen, [$0]; setp.ne.s32 %done, %seen, 0; @!%done bra POLL;", "l"(ptr %a)
  call void asm sideeffect ".reg .pred %done; .reg .b32 %seen; POLL: ld.volatile.b32 %seen, [$0]; setp.ne.s32 %done, %seen, 0; @!%done bra POLL;", "l"(ptr %b)
  ret void
}
"#
    ),
    options: "",
};

pub(crate) fn check(cx: &Context<'_>, plan: &mut Plan<'_, '_>, out: &mut Findings) {
    let module = plan.module;
    let duplicates: Vec<(SymbolId, SymbolId)> = (module.conflicts.iter())
        .filter_map(|conflict| {
            if let Conflict::Duplicate { first, second } = *conflict { Some((first, second)) } else { None }
        })
        .collect();
    if duplicates.is_empty() || !cx.runs(RULE) {
        return;
    }
    let from_outside: FxHashSet<(SymbolId, Option<u32>)> = (module.uses.iter())
        .map(|found| (found.symbol(), found.asm))
        .filter(|&(id, user)| module.symbols[id].asm.is_some_and(|copy| Some(copy) != user))
        .collect();
    // Braces would cut these copies' names off from their uses.
    let escaping = from_outside.iter().filter_map(|&(id, _)| module.symbols[id].asm);
    let uncertain = module
        .symbols
        .iter()
        .enumerate()
        .filter(|&(id, _)| plan.is_pinned(id))
        .filter_map(|(_, symbol)| symbol.asm);
    let open: FxHashSet<u32> = escaping.chain(uncertain).collect();
    let ambiguous: FxHashSet<SymbolId> = (module.conflicts.iter())
        .filter_map(|conflict| {
            if let Conflict::Ambiguous { one, other: Meaning::Symbol(other), .. } = *conflict {
                Some([one, other])
            } else {
                None
            }
        })
        .flatten()
        .collect();
    let closable = |id: SymbolId| {
        module.symbols[id].asm.filter(|copy| {
            module.broken.is_empty() && module.asm_copies[*copy as usize].is_balanced && !open.contains(copy)
        })
    };

    // Each copy that gets braces, with the first name that it repeats.
    let mut braced: Vec<Option<Option<SymbolId>>> = vec![None; module.asm_copies.len()];
    for (first, second) in duplicates {
        let (one, other) = (&module.symbols[first], &module.symbols[second]);
        // Inside braces, the second would hide the first from a copy that uses both.
        let is_apart = |&copy: &u32| {
            one.asm.is_some_and(|earlier| earlier != copy) && !from_outside.contains(&(first, Some(copy)))
        };
        if let Some(copy) = closable(second).filter(is_apart) {
            braced[copy as usize].get_or_insert_default().get_or_insert(second);
            closable(first)
                .into_iter()
                .for_each(|earlier| _ = braced[earlier as usize].get_or_insert_default());
        } else if one.is_global() && other.is_global() {
            if !one.span.is_empty() {
                out.error(RULE, other.span, format!("the module defines {} twice", quoted(other.name)))
                    .advise("remove or rename one of them");
            }
        } else if !(ambiguous.contains(&first) && ambiguous.contains(&second)
            || cx.excerpt && one.kind == other.kind)
        {
            // A register's name means least to a reader, and a label's comes next.
            let yields = other.is_global()
                || one.tracked && !other.is_register() && (one.is_register() || one.kind == Kind::Label);
            let (renamed, kept) = if yields { (first, second) } else { (second, first) };
            let reason = format!("has the name of a {} in the same block", module.symbols[kept].described());
            plan.separate(renamed, Meaning::Symbol(kept), Request::new(RULE, Severity::Error, reason, ""));
        }
    }
    for (span, repeated) in
        module.asm_copies.iter().zip(braced).filter_map(|(copy, braced)| Some((copy.span, braced?)))
    {
        out.insert(span.start(), "{ ");
        out.insert(span.end(), " }");
        if let Some(symbol) = repeated.map(|id| &module.symbols[id]) {
            let message = format!(
                "inline asm without braces declares {} a second time in this function",
                quoted(symbol.name)
            );
            out.error(RULE, symbol.span, message).repaired("each copy now has braces of its own");
        }
    }
}
