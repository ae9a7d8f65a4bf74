use super::{Rule, RuleId};
use crate::findings::Context;
use crate::ptx::rename::Plan;
use crate::ptx::special;
use crate::renaming::Request;
use crate::report::Severity;

pub(crate) const RULE: RuleId = "bare-register";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "A register without `%`",
    repairs: true,
    rejection: "",
    explanation: "Registers, variables and functions share one namespace. A register called `act` is legal, but it \
        hides any symbol `act` in its block, and ptxas never warns. GCC 11 emitted such blocks (PR104925), and much \
        inline asm does.\n\n\
        Each bare register in use gets GCC's `%r_` prefix, which no C name and no special register has. So does one \
        that is named like a special register. An unused one stays. A register that one asm string declares and \
        another uses is renamed in both or in neither. This only prevents a fault, so `--minimal` leaves it out.",
    example: ptx_example!(
        ".visible .global .u32 act;

.visible .entry vote()
{
	{
		.reg.b32 act;
		vote.sync.ballot.b32 act, 1, 0xffffffff;
		.reg.pred do_abort;
		setp.ne.b32 do_abort, act, 0xffffffff;
		@ do_abort trap;
	}
	st.global.u32 [act], 1;
	ret;
}
"
    ),
    options: "",
};

pub(crate) fn check(cx: &Context<'_>, plan: &mut Plan<'_, '_>) {
    if cx.options.minimal || !cx.runs(RULE) {
        return;
    }
    let module = plan.module;
    let mut is_seen = vec![false; module.symbols.len()];
    for id in module
        .uses
        .iter()
        .map(|found| found.symbol())
        .filter(|&id| !std::mem::replace(&mut is_seen[id], true))
    {
        let symbol = &module.symbols[id];
        if symbol.is_register() && !symbol.starts_with("%") {
            plan.request(
                id,
                Request::new(RULE, Severity::Note, "has no `%`", ", so it would hide a symbol of that name"),
            );
        } else if symbol.is_register() && symbol.range.is_none() && special::register(symbol.name).is_some() {
            plan.request(id, Request::new(RULE, Severity::Note, "hides a special register", ""));
        }
    }
}
