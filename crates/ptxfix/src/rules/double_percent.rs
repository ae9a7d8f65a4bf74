use super::{Rule, RuleId};
use crate::findings::{Context, Findings};
use crate::ptx::{Module, Slip};

pub(crate) const RULE: RuleId = "double-percent";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "A percent sign that stayed doubled",
    repairs: true,
    rejection: "Parsing error near '%': syntax error",
    explanation: "Inline asm in C writes `%%tid.x`, and clang halves that. In LLVM IR, `%` is plain, so a string that \
        was copied from C reaches ptxas with both. One is removed, in PTX and in the IR's asm.",
    example: ir_example!(
        r#"define ptx_kernel void @lane(ptr %out) {
  %id = call i32 asm "mov.u32 $0, %%laneid;", "=r"()
  store i32 %id, ptr %out
  ret void
}
"#
    ),
    options: "",
};

pub(crate) fn check(cx: &Context<'_>, module: &Module<'_>, out: &mut Findings) {
    let slips = module.slips.iter().filter(|_| cx.runs(RULE));
    let edits: Vec<_> = slips
        .filter_map(|slip| if let Slip::Percent(span) = *slip { Some((span, "")) } else { None })
        .collect();
    out.replace_all(
        RULE,
        &edits,
        "`%%` is how C escapes a percent sign, and PTX takes one",
        "changed to `%`",
    );
}
