use rustc_hash::{FxHashMap, FxHashSet};

use super::{Rule, RuleId};
use crate::findings::Context;
use crate::ir::asm::{AsmText, is_enclosed};
use crate::ptx::rename::Plan;
use crate::ptx::{Conflict, Kind, Meaning, Role, Space, SymbolId, Use};
use crate::renaming::Request;
use crate::report::Severity;

pub(crate) const RULE: RuleId = "hidden-symbol";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "A local name that hides a symbol in use",
    repairs: true,
    rejection: "Illegal to use symbol 'p' of type .pred as address operand",
    explanation: "A register, parameter or label hides everything else of its name until its block ends. ptxas then \
        reads `[p]` as the predicate `p`, or a call to `param0` as the parameter, and fails with a message about \
        something else, such as `32-Bit compilation is no longer supported` or `Label expected`.\n\n\
        Where the inner name cannot stand in that position and the outer one can, the text decides. The inner name \
        changes, with its own uses only.",
    example: ptx_example!(
        ".visible .global .u32 p = 7;

.visible .entry pick(.param .u64 out, .param .u32 n)
{
	.reg .b64 %a;
	.reg .b32 %v;
	ld.param.u64 %a, [out];
	ld.param.u32 %v, [n];
	{
		.reg .pred p;
		setp.ne.u32 p, %v, 0;
		@p ld.global.u32 %v, [p];
	}
	st.global.u32 [%a], %v;
	ret;
}
"
    ),
    options: "",
};

pub(crate) fn in_ptx(cx: &Context<'_>, plan: &mut Plan<'_, '_>) {
    let module = plan.module;
    for conflict in module.conflicts.iter().filter(|_| cx.runs(RULE)) {
        let Conflict::Hidden { hider, meant } = *conflict else { continue };
        let inner = &module.symbols[hider];
        match meant {
            Meaning::Symbol(label)
                if module.symbols[label].kind == Kind::Label && !(inner.is_register() && inner.tracked) =>
            {
                let reason = format!("has the name of {}", module.describe(Meaning::Symbol(hider)));
                plan.separate(
                    label,
                    Meaning::Symbol(hider),
                    Request::new(RULE, Severity::Error, reason, ", which a branch to it finds first"),
                );
            }
            // A module's symbol hides only a built-in, and that name is illegal anyway.
            _ if inner.is_global() => {}
            _ => plan.separate(
                hider,
                meant,
                Request::new(
                    RULE,
                    Severity::Error,
                    format!("hides {}", module.describe(meant)),
                    " where that is used",
                ),
            ),
        }
    }
    if cx.runs(RULE) {
        locals_named_like_functions(cx, plan);
    }
}

/// `ptxas -c` crashes on `[x]` where the parameter or register `x` has the name of a function, though it
/// hides no use of it. It survives only if that function has linkage, and is not first used further down
/// or, being unused, defined there.
fn locals_named_like_functions(cx: &Context<'_>, plan: &mut Plan<'_, '_>) {
    let module = plan.module;
    let functions: FxHashMap<&[u8], SymbolId> =
        module.prototypes.iter().map(|found| (module.symbols[found.symbol].name, found.symbol)).collect();
    let is_rejected = module.conflicts.iter().any(|conflict| matches!(conflict, Conflict::Hidden { .. }));
    let mut first_uses: Option<FxHashMap<SymbolId, usize>> = None;
    for (id, local) in module.symbols.iter().enumerate().filter(|(_, symbol)| symbol.tracked) {
        let is_parameter = local.kind == Kind::Variable(Space::Param);
        let is_single_register = local.is_register() && local.range.is_none();
        if !is_parameter && !is_single_register {
            continue;
        }
        let (Some(owner), Some(&function)) = (local.function, functions.get(local.name)) else { continue };
        let first_uses = first_uses.get_or_insert_with(|| {
            let counts = |found: &&Use| match found.role {
                Role::Marker | Role::Redeclaration => false,
                Role::Argument if !module.symbols[found.symbol()].is_register() => true,
                role => role == Role::Address || module.symbols[found.symbol()].is_function(),
            };
            module
                .uses
                .iter()
                .rev()
                .filter(counts)
                .map(|found| (found.symbol(), found.span.start()))
                .collect()
        });
        let (start, named) = (module.prototypes[owner as usize].span.start(), &module.symbols[function]);
        let met = first_uses.get(&function).copied().or(named.is_defined.then_some(named.span.start()));
        let crashes = !named.is_exported() || met.is_some_and(|offset| offset > start);
        let is_needed = crashes && (cx.options.relocatable || is_rejected && is_parameter);
        // `bare-register` makes the preventive edit of a register.
        if first_uses.contains_key(&id) && cx.wants(is_needed) && (is_needed || is_parameter) {
            plan.request(
                id,
                Request::new(
                    RULE,
                    Severity::of_edit(is_needed),
                    "has the name of a function",
                    ", which can crash `ptxas -c`",
                ),
            );
        }
    }
}

/// Finds what an asm string hides from the code that llc prints around it and into its operands.
pub(crate) fn in_asm(cx: &Context<'_>, asm: &AsmText<'_, '_>, plan: &mut Plan<'_, '_>) {
    let module = plan.module;
    let mut indexed = FxHashSet::default();
    let mut users = FxHashSet::default();
    for (id, symbol) in
        module.symbols.iter().enumerate().filter(|(_, symbol)| symbol.asm.is_some() && cx.runs(RULE))
    {
        let (Some(global), Some(string)) = (asm.ir.find(symbol.name), asm.string_at(symbol.span.start()))
        else {
            continue;
        };
        if indexed.insert(global) {
            users.extend(asm.ir.symbols[global].uses().map(|reference| (global, reference.function)));
        }
        let prints_symbols = || asm.constraints(string).iter().any(|letter| b"isX".contains(letter));
        if users.contains(&(global, string.function)) && (!is_enclosed(module, symbol) || prints_symbols()) {
            let reason = format!("hides the {} of that name", asm.ir.symbols[global].described());
            plan.request(id, Request::new(RULE, Severity::Error, reason, ", which this function uses"));
        }
    }
}
