use rustc_hash::{FxHashMap, FxHashSet};

use super::{Rule, RuleId, stale_name};
use crate::findings::{Context, Findings, in_all, lossy, quoted};
use crate::naming::split_index;
use crate::ptx::{Module, Role, Undeclared, lex, special};

pub(crate) const RULE: RuleId = "undeclared-name";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "A name that nothing declares",
    repairs: false,
    rejection: "Unknown symbol '$warpid'",
    explanation: "Every register, label, variable and function needs a declaration in a block around its use. A template \
        engine often turns the `%` of a special register into `$`, or drops it. `$warpid` is a legal name too, so \
        ptxfix suggests `%warpid` and does not guess. Only a whole module is checked.",
    example: ptx_example!(
        ".visible .entry which(.param .u64 out)
{
	.reg .b64 %a;
	.reg .b32 %v;
	ld.param.u64 %a, [out];
	mov.u32 %v, $warpid;
	st.global.u32 [%a], %v;
	ret;
}
"
    ),
    options: "",
};

/// The special register that `$tid.x` or `tid.x` was meant as.
pub(crate) fn special_meant(name: &[u8]) -> Option<String> {
    let meant = [b"%", name.strip_prefix(b"$").unwrap_or(name)].concat();
    special::register(&meant[..lex::identifier(&meant, 0)]).map(|_| lossy(&meant))
}

pub(crate) fn check(cx: &Context<'_>, module: &Module<'_>, out: &mut Findings) {
    if module.undeclared.is_empty() || !cx.runs(RULE) || !cx.is_whole(module) {
        return;
    }
    let text = module.text;
    let is_blamed =
        |found: &&Undeclared| found.role != Role::Debug && stale_name::illegal_use(module, found).is_none();
    let mut names: FxHashMap<&[u8], (&Undeclared, usize)> = FxHashMap::default();
    for found in module.undeclared.iter().filter(is_blamed) {
        names.entry(found.span.of(text)).or_insert((found, 0)).1 += 1;
    }
    let declared: FxHashSet<(&[u8], bool)> =
        module.symbols.iter().map(|symbol| (symbol.name, symbol.range.is_some())).collect();
    let exists = |name: &[u8]| {
        declared.contains(&(name, false))
            || split_index(name).is_some_and(|(stem, _)| declared.contains(&(stem, true)))
    };
    for (name, (first, count)) in names {
        let register = [b"%", name.strip_prefix(b"$").unwrap_or(name)].concat();
        let meant = special_meant(name).or_else(|| exists(&register).then(|| lossy(&register)));
        let hint = meant.as_ref().map_or(String::new(), |meant| format!("; did you mean {}?", quoted(meant)));
        let help = match first.role {
            _ if meant.is_some() => {
                "registers start with `%`, which a template or a format string may have taken"
            }
            _ if declared.contains(&(name, false)) => {
                "its declaration is in another block, or comes after this use"
            }
            _ if exists(name) => "a range `%r<5>` declares `%r0` to `%r4`, and only for its own block",
            Role::Branch => "add the label; a branch cannot enter braces or leave its function",
            Role::Callee => "declare the function above its first call",
            _ => "declare it, or correct the spelling",
        };
        out.error(RULE, first.span, format!("{} is not declared here{}{hint}", quoted(name), in_all(count)))
            .advise(help);
    }
}
