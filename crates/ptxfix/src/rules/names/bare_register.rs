use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "bare-register",
    title: "A register without `%`",
    repairs: true,
    rejection: "",
    explanation: "Registers, variables and functions share one namespace. A register called `act` is legal, but it \
        hides any symbol `act` in its block, and ptxas never warns. GCC 11 emitted such blocks (PR104925), and much \
        inline asm does.\n\n\
        Each bare register in use gets GCC's `%r_` prefix, which no C name and no special register has. An unused \
        one stays. A register that one asm string declares and \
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
    messages: &[],
    checks: &[(Phase::Names, Check::PtxAndAsm(check))],
};

fn check(pass: &mut PtxPass) {
    let module = pass.module;
    for id in module.uses.iter().map(|found| found.symbol()) {
        let symbol = &module.symbols[id];
        if symbol.is_register() && !symbol.starts_with("%") && !pass.plan.requests.contains_key(&id) {
            let consequence = ", so it would hide a symbol of that name";
            pass.plan.request(id, Request::new(RULE.id, Severity::Note, "has no `%`", consequence));
        }
    }
}
