use ptxfix_syntax::Span;

use crate::analysis::ir::Fault;
use crate::fix::Fix;
use crate::rules::{Check, Phase, Rewrite, Rule, defects};

pub(crate) const RULE: Rule = Rule {
    id: "bad-alignment",
    title: "An alignment that is wrong or missing",
    repairs: false,
    rejection: "alignment is not a power of two",
    explanation: "An `align` is a power of two, and never the size of what is accessed: a `<3 x float>` is aligned to 4 or \
        to 16. Too high a one makes a GPU fault, so ptxfix does not guess.\n\n\
        An atomic load or store has to state its alignment. It gets that of its size, the only one that a GPU has.",
    example: ir_example!(
        "define ptx_kernel void @origin(ptr %point) {
  store <3 x float> zeroinitializer, ptr %point, align 12
  ret void
}
"
    ),
    options: "",
    messages: &[&[
        "error: alignment is not a power of two",
        "error: huge alignments are not supported yet",
        "must have explicit non-zero alignment",
    ]],
    checks: &[(Phase::Structure, Check::Rewrite(check))],
};

fn check(pass: &mut Rewrite<'_, '_>) {
    for defect in defects::blamed(pass.cx, pass.module) {
        let Fault::Alignment(added) = &defect.fault else { continue };
        let finding = defects::error(&RULE, pass.module, defect);
        pass.out.add(match added {
            Some(added) => {
                finding.repair("aligned to its size", Fix::replacing(Span::at(defect.at.end()), added))
            }
            None => finding,
        });
    }
}
