use super::{Rule, RuleId};
use crate::findings::{Context, Findings, quoted};
use crate::math::link::{self, Build};
use crate::options::Options;
use crate::report::Provider;
use crate::span::Span;
use crate::{ir, ptx};

pub(crate) const RULE: RuleId = "link-libdevice";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "libdevice has to be linked",
    repairs: false,
    rejection: "Unresolved extern function '__nv_tanhf'",
    explanation: "libdevice is a file of LLVM bitcode in the CUDA toolkit, and neither llc nor ptxas looks for it. \
        Whenever the output calls a `__nv_` function, the report gives the commands that link it.\n\n\
        IR is linked with llvm-link. For PTX, the functions in use are compiled on their own and joined with nvlink. \
        llvm-link drops an `internal` or `linkonce_odr` kernel that nothing refers to, so a module with one gets \
        commands that keep it.",
    example: ir_example!(
        "define ptx_kernel void @squash(ptr %out, float %x) {
  %y = call float @__nv_tanhf(float %x)
  store float %y, ptr %out
  ret void
}

declare float @__nv_tanhf(float)
"
    ),
    options: "",
};

pub(crate) fn in_ptx(cx: &Context<'_>, module: &ptx::Module<'_>, target: Option<Span>, out: &mut Findings) {
    let arch = target
        .and_then(|target| str::from_utf8(target.of(module.text)).ok()?.split_once('_'))
        .map(|(_, arch)| arch);
    report(cx, Build { arch, ..Build::default() }, link::for_ptx, out);
}

pub(crate) fn in_ir(cx: &Context<'_>, module: &ir::Module<'_>, out: &mut Findings) {
    let is_droppable =
        |found: &ir::Declaration| matches!(found.linkage, ir::Linkage::Local | ir::Linkage::LinkOnce);
    let build = Build {
        arch: module.architecture(),
        ptx: module.ptx_version(),
        has_dynamic_stack: super::dynamic_alloca::places(module).next().is_some(),
        has_triple: module.triple.is_some_and(|triple| {
            !matches!(triple.of(module.text), [] | [b's', b'p', b'i', b'r', ..] | [b'u', b'n', ..])
        }),
        has_debug_info: module.has_full_debug_info,
        has_droppable_kernel: module
            .symbols
            .iter()
            .any(|symbol| symbol.is_kernel && symbol.declaration.as_ref().is_some_and(is_droppable)),
        ..Build::default()
    };
    report(cx, build, link::for_ir, out);
}

fn report(
    cx: &Context<'_>,
    build: Build<'_>,
    commands: fn(&Options, &Build<'_>) -> Vec<String>,
    out: &mut Findings,
) {
    let calls: Vec<_> =
        out.external_calls.iter().filter(|call| call.provider == Provider::Libdevice).collect();
    let Some(first) = calls.iter().min_by_key(|call| call.span.start()) else {
        if cx.options.link.always {
            out.next_steps = commands(cx.options, &build);
        }
        return;
    };
    let others = match calls.len() {
        1 => String::new(),
        count => format!(" and {} more", count - 1),
    };
    let (span, message) = (
        first.span,
        format!("the output has to be linked with libdevice, for {}{others}", quoted(&first.name)),
    );
    let steps = commands(
        cx.options,
        &Build {
            functions: calls.iter().map(|call| &call.name[..]).collect(),
            is_edited: !out.edits.is_empty(),
            ..build
        },
    );
    out.next_steps = steps;
    if cx.runs(RULE) {
        out.note(RULE, span, message).advise("the link commands do that");
    }
}
