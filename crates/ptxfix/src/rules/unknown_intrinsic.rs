use super::{Rule, RuleId};
use crate::findings::{Context, Findings, quoted};
use crate::ir::intrinsics::{Origin, origin};
use crate::report::Provider;
use crate::span::Span;

pub(crate) const RULE: RuleId = "unknown-intrinsic";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "An intrinsic that llc does not know",
    repairs: false,
    rejection: "Parsing error near '.gpu': syntax error",
    explanation: "llc treats an `llvm.*` name that it does not know as an ordinary extern, and ptxas then stumbles over \
        the dot. It looks like a naming fault, but a cleaned name would only be an unresolved symbol, so `llvm.*` is \
        never renamed.\n\n\
        Use an llc as new as the compiler that wrote the IR, or replace the call. ptxfix goes by the word after \
        `llvm.`, and takes every `llvm.nvvm.*` name on trust.",
    example: ir_example!(
        "define ptx_kernel void @relay() {
  call void @llvm.gpu.blockbarrier()
  ret void
}

declare void @llvm.gpu.blockbarrier()
"
    ),
    options: "",
};

pub(crate) fn in_ir(
    cx: &Context<'_>,
    name: &[u8],
    at: Span,
    is_explained: bool,
    out: &mut Findings,
) -> Provider {
    let (problem, help) = match (origin(name), cx.options.llvm) {
        (Origin::Since(release), Some(chosen)) if !cx.llc.may_reach(release) => {
            (format!("is newer than llc {chosen}"), format!("llc {release} knows it"))
        }
        (Origin::Since(_), _) => return if is_explained { Provider::Unresolved } else { Provider::Native },
        (Origin::OtherTarget, _) => {
            ("is an intrinsic of another target".to_owned(), "compile the source for nvptx64".to_owned())
        }
        (Origin::Unknown, _) => (
            "is no intrinsic that LLVM 14 to 22 know".to_owned(),
            "use the llc that belongs to your compiler, or replace the call".to_owned(),
        ),
    };
    if !is_explained && cx.runs(RULE) {
        out.error(RULE, at, format!("{} {problem}", quoted(name))).advise(help);
    }
    Provider::Unresolved
}

pub(crate) fn in_ptx(cx: &Context<'_>, name: &[u8], at: Span, out: &mut Findings) {
    if cx.runs(RULE) {
        out.error(
            RULE,
            at,
            format!("{} is an intrinsic that llc did not know, and left as an extern", quoted(name)),
        )
        .advise(
            "use an llc as new as the compiler that wrote the IR; a cleaned name would only be unresolved",
        );
    }
}
