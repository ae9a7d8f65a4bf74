use super::{Rule, RuleId};
use crate::findings::{Context, Findings, quoted};
use crate::span::Span;
use crate::{ir, ptx};

pub(crate) const RULE: RuleId = "kernel-misuse";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "A kernel that is called, or returns a value",
    repairs: false,
    rejection: "Illegal call target, device function expected",
    explanation: "A kernel is launched by the host. Device code cannot call one, and it returns nothing. Move its body \
        to a function that both callers use, and write a result through a pointer.\n\n\
        llc does not take `spir_kernel` for a kernel. It emits a `.func`, which the host cannot launch.",
    example: ir_example!(
        "define ptx_kernel void @inner(ptr %out) noinline {
  store float 1.0, ptr %out
  ret void
}

define ptx_kernel void @outer(ptr %out) {
  call ptx_kernel void @inner(ptr %out)
  ret void
}
"
    ),
    options: "",
};

fn called(name: &[u8], at: Span, out: &mut Findings) {
    out.error(RULE, at, format!("{} is a kernel, and device code cannot call one", quoted(name)))
        .advise("move its body to a function, and call that from both places");
}

pub(crate) fn in_ir(cx: &Context<'_>, module: &ir::Module<'_>, out: &mut Findings) {
    if !cx.runs(RULE) {
        return;
    }
    for symbol in module.symbols.iter().filter(|symbol| symbol.is_kernel) {
        symbol
            .references
            .iter()
            .filter(|found| found.role == ir::Role::Callee)
            .for_each(|call| called(&symbol.shown(), call.span, out));
    }
    for function in &module.functions {
        let symbol = &module.symbols[function.symbol];
        if symbol.is_kernel && function.returns_value {
            out.error(
                RULE,
                symbol.span(),
                format!("kernel {} returns a value, and a kernel must be `void`", quoted(symbol.shown())),
            )
            .advise("write the result through a pointer parameter");
        } else if let Some(at) = function.spir_kernel.filter(|_| !symbol.is_kernel) {
            out.warning(
                RULE,
                at,
                format!("{} is a `spir_kernel`, which llc makes a plain function", quoted(symbol.shown())),
            )
            .advise("write `ptx_kernel` if the host launches it");
        }
    }
}

pub(crate) fn in_ptx(cx: &Context<'_>, module: &ptx::Module<'_>, out: &mut Findings) {
    if !cx.runs(RULE) {
        return;
    }
    for call in module.uses.iter().filter(|found| found.role == ptx::Role::Callee) {
        if module.symbols[call.symbol()].kind == ptx::Kind::Kernel {
            called(call.span.of(module.text), call.span, out);
        }
    }
}
