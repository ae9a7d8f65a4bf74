use std::ops::ControlFlow;

use super::Rule;
use crate::findings::{Context, Findings, quoted};
use crate::ir::Module;

pub(crate) static RULE: Rule = Rule {
    id: "host-triple",
    title: "IR for another target",
    repairs: false,
    rejection: "is not a recognized processor for this target",
    explanation: "A CUDA or OpenMP compiler writes one module for the host and one for the device. The host's has a CPU's \
        triple. The repairs here would break it, so none is made.",
    example: "target triple = \"x86_64-unknown-linux-gnu\"

define void @fill(ptr %out) {
  store float 1.0, ptr %out
  ret void
}
",
    options: "",
};

/// Breaks where the module is not for a GPU at all.
pub(crate) fn check(cx: &Context<'_>, module: &Module<'_>, out: &mut Findings) -> ControlFlow<()> {
    let Some(span) =
        module.triple.filter(|triple| !triple.is_empty() && !module.targets_nvptx() && cx.runs(&RULE))
    else {
        return ControlFlow::Continue(());
    };
    let triple = span.of(module.text);
    if triple.starts_with(b"spir") || triple.starts_with(b"unknown") {
        out.warning(&RULE, span, format!("the triple is {}, not NVPTX", quoted(triple)))
            .advise("llc needs `-mtriple=nvptx64-nvidia-cuda`");
        return ControlFlow::Continue(());
    }
    out.error(
        &RULE,
        span,
        format!("this is host IR, or IR for another GPU: its triple is {}", quoted(triple)),
    )
    .advise("give the device's module, which `clang --cuda-device-only` writes");
    ControlFlow::Break(())
}
