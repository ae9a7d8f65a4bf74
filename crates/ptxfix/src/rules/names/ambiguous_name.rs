use crate::analysis::ptx::{Conflict, Meaning};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "ambiguous-name",
    title: "A use with two meanings",
    repairs: false,
    rejection: "Duplicate definition of label 'again'",
    explanation: "A rename must know which uses belong to the symbol. Position nearly always says: only a predicate \
        guards, only a label is branched to, and `[a.x]` is never a vector's element.\n\n\
        Where two declarations both fit, as with a branch between two labels of one name, either choice could be the \
        wrong program. Both keep their names, and the use is reported.",
    example: ptx_example!(
        ".visible .entry halve(.param .u64 out)
{
	.reg .b64 %a;
	.reg .b32 %v;
	.reg .pred %p;
	ld.param.u64 %a, [out];
	ld.global.u32 %v, [%a];
again:
	shr.u32 %v, %v, 1;
	setp.gt.u32 %p, %v, 9;
	@%p bra again;
	add.u32 %v, %v, 3;
again:
	st.global.u32 [%a], %v;
	ret;
}
"
    ),
    options: "",
    messages: &[messages::DUPLICATE, messages::BAD_NAME],
    checks: &[(Phase::Checks, Check::PtxAndAsm(check))],
};

fn check(pass: &mut PtxPass) {
    let module = pass.module;
    for conflict in &module.conflicts {
        let Conflict::Ambiguous { at, one, other } = *conflict else { continue };
        let (name, one, other) =
            (at.of(module.text), module.describe(Meaning::Symbol(one)), module.describe(other));
        let choice = if one == other {
            "is declared twice, and this could mean either".to_owned()
        } else {
            format!("could mean {one} or {other}")
        };
        let finding = RULE.error(at, format!("{} {choice}", quoted(name))).about(name);
        pass.out.add(finding.advise("rename one of them yourself, with its uses"));
    }
}
