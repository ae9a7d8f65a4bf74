use ptxfix_ir::ErrorKind;

use crate::rules::prelude::*;
use crate::rules::verifier_errors;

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

fn check(pass: &mut Rewrite) {
    for error in verifier_errors::blamed(pass.cx, pass.module) {
        let ErrorKind::Alignment(added) = &error.kind else { continue };
        let finding = verifier_errors::error(&RULE, pass.module, error);
        pass.out.add(match added {
            Some(added) => {
                finding.repair("aligned to its size", Fix::replacing(Span::at(error.at.end()), added))
            }
            None => finding,
        });
    }
}
