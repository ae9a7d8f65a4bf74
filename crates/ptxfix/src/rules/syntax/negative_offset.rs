use ptxfix_syntax::Problem;

use crate::fix::Fix;
use crate::rules::{Check, Phase, PtxPass, Rule, messages};

pub(crate) const RULE: Rule = Rule {
    id: "negative-offset",
    title: "An offset that is subtracted",
    repairs: true,
    rejection: "Parsing error near '-': syntax error",
    explanation: "An address is a name plus an offset, and the offset may be negative. `[%a-4]` becomes `[%a+-4]`, in PTX \
        and in the IR's asm.",
    example: ptx_example!(
        ".visible .entry before(.param .u64 end)
{
	.reg .b64 %a;
	ld.param.u64 %a, [end];
	st.global.u32 [%a-4], 0;
	ret;
}
"
    ),
    options: "",
    explains: &[],
    may_explain: &[messages::SYNTAX],
    checks: &[(Phase::Syntax, Check::PtxAndAsm(check))],
};

fn check(pass: &mut PtxPass<'_, '_>) {
    for minus in pass.slips(Problem::SubtractedOffset) {
        let finding = RULE.error(minus, "an address can only add its offset").about("-");
        pass.out.add(finding.repair("changed to `+-`", Fix::replacing(minus, "+-")));
    }
}
