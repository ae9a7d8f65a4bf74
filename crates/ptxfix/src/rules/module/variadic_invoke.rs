use crate::analysis::ir::Call;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "variadic-invoke",
    title: "A variadic call that may throw",
    repairs: true,
    rejection: "Cannot lower callbase instruction",
    explanation: "From release 19 on, llc packs the extra arguments of a variadic call into a buffer, and can do that only \
        for a plain `call`. C++ writes `invoke` wherever a destructor may have to run, as around `vector::at`.\n\n\
        The `invoke` goes to a small wrapper with fixed parameters, which makes the call. There is no repair for an \
        `invoke` through a pointer, or for a `musttail` call that passes its caller's `...` on.",
    example: ir_example!(
        "define void @note(i32 %count, ...) noinline {
  ret void
}

define ptx_kernel void @report(i32 %x) personality ptr null {
  invoke void (i32, ...) @note(i32 1, i32 %x) to label %done unwind label %caught
caught:
  %exception = landingpad { ptr, i32 } cleanup
  br label %done
done:
  ret void
}
"
    ),
    options: "",
    messages: &[&["Cannot lower callbase instruction"]],
    checks: &[(Phase::Lowering, Check::Rewrite(check)), (Phase::Checks, Check::Ir(unrepaired))],
};

fn check(pass: &mut Rewrite) {
    let module = pass.module;
    for symbol in module.symbols.iter().filter(|_| !pass.cx.toolchain.supports(Feature::VariadicInvoke)) {
        for mention in symbol.uses().filter(|mention| mention.called_as.is_some_and(Signature::is_variadic)) {
            // Its calls go to `vprintf`, which is not variadic.
            let is_printf = !symbol.is_defined() && lossy(&symbol.shown()).contains("printf");
            let Some(statement) = module.call_to(mention).filter(|_| !is_printf) else { continue };
            let instruction = statement.instruction().filter(|call| call.opcode == Opcode::Invoke);
            let invoke = instruction.and_then(|invoke| invoke.call.as_ref());
            let (Some(invoke), Some(call)) = (invoke, Call::new(&statement)) else { continue };
            let (passed, Some(ty)) = (&call.passed[..call.passed.len() - 1], &invoke.spelled_type) else {
                continue;
            };
            let (mut builder, arguments) = Builder::passing(Dialect::default(), passed);
            let target = format!("{}{ty} {}", call.convention_prefix(), lossy(module.spelling(mention.span)));
            let value = builder.call_passing(&target, &ty.result, passed, &arguments);
            let mut wrapper = builder.finish(Some(value));
            wrapper.is_out_of_line = true;
            let route = pass.redirects.through("ptxfix_invoke", Some(&call), wrapper);

            let mut fix = Fix::deleting([invoke.function_type]);
            fix.replace(mention.span, format!("@{}", route.callee));
            let message =
                format!("{} is variadic, and llc 19 and later cannot `invoke` it", quoted(symbol.shown()));
            let finding = RULE.error(mention.span, message).about(symbol.shown());
            let (finding, how) = (finding, format!("now goes through `{}`", route.callee));
            pass.out.add(finding.repair(how, fix.take_route(route, None, &[mention.span])));
        }
    }
}

fn unrepaired(pass: &mut IrPass) {
    let (module, toolchain) = (pass.module, pass.cx.toolchain);
    let candidates = module.functions.iter().filter(|own| {
        !toolchain.supports(Feature::VariadicInvoke)
            && (own.header.signature.is_variadic()
                || own.summary.has_indirect_call && own.summary.has(Opcode::Invoke))
    });
    for own in candidates.flat_map(|function| module.body_at(function.summary.span).instructions()) {
        // llc packs the arguments of C's convention only.
        let is_packed =
            |call: &&ptxfix_syntax::ir::Call| call.signature.is_variadic() && call.convention.is_none();
        let Some(call) = own.call.as_deref().filter(is_packed) else { continue };
        let (problem, help) = match own.opcode {
            Opcode::Invoke if call.callee.is_local() => {
                ("`invoke` a variadic function through a pointer", "make it a `call`")
            }
            _ if own.statement.keyword("...").is_some() => ("pass a function's `...` on", "pass a `va_list`"),
            _ => continue,
        };
        pass.out.add(RULE.error(own.opcode_span, format!("llc 19 and later cannot {problem}")).advise(help));
    }
}
