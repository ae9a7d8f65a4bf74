use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "kernel-misuse",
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
    messages: &[&[
        "Illegal call target, device function expected",
        "Illegal operand type to instruction 'st'",
    ]],
    checks: &[(Phase::Checks, Check::Ir(in_ir)), (Phase::Checks, Check::Ptx(in_ptx))],
};

fn called(name: &[u8], at: Span) -> Finding {
    let finding = RULE.error(at, format!("{} is a kernel, and device code cannot call one", quoted(name)));
    finding.about(name).advise("move its body to a function, and call that from both places")
}

fn in_ir(pass: &mut IrPass) {
    let module = pass.module;
    for symbol in module.symbols.iter().filter(|symbol| symbol.is_kernel) {
        for call in symbol.references.iter().filter(|found| found.role == ir::Role::Callee) {
            pass.out.add(called(&symbol.shown(), call.span));
        }
    }
    for function in &module.functions {
        let symbol = &module.symbols[function.symbol];
        let spir = function.header.convention.as_ref().filter(|own| &*own.name == "spir_kernel");
        let name = || quoted(symbol.shown());
        let finding = match spir.map(|own| own.span) {
            _ if symbol.is_kernel && function.returns_value() => RULE
                .error(
                    symbol.span(),
                    format!("kernel {} returns a value, and a kernel must be `void`", name()),
                )
                .advise("write the result through a pointer parameter"),
            Some(at) if !symbol.is_kernel => RULE
                .warning(at, format!("{} is a `spir_kernel`, which llc makes a plain function", name()))
                .advise("write `ptx_kernel` if the host launches it"),
            _ => continue,
        };
        pass.out.add(finding.about(symbol.shown()));
    }
}

fn in_ptx(pass: &mut PtxPass) {
    let module = pass.module;
    for call in module.uses.iter().filter(|found| found.role == ptx::Role::Callee) {
        if module.symbols[call.symbol()].kind == ptx::Kind::Kernel {
            pass.out.add(called(call.span.of(module.text), call.span));
        }
    }
}
