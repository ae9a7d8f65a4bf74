use ptxfix_syntax::ir::Signature;

use crate::analysis::ir::Call;
use crate::fix::Fix;
use crate::fix::calls::{Dialect, Writer};
use crate::rules::{Check, Phase, Rewrite, Rule};
use crate::text::{lossy, quoted};

pub(crate) const RULE: Rule = Rule {
    id: "variadic-invoke",
    title: "A variadic call that may throw",
    repairs: true,
    rejection: "Cannot lower callbase instruction",
    explanation: "From release 19 on, llc packs the extra arguments of a variadic call into a buffer, and can do that only \
        for a plain `call`. C++ writes `invoke` wherever a destructor may have to run, as around `vector::at`.\n\n\
        The `invoke` goes to a small wrapper with fixed parameters, which makes the call.",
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
    checks: &[(Phase::Lowering, Check::Rewrite(check))],
};

fn check(pass: &mut Rewrite<'_, '_>) {
    let (module, text) = (pass.module, pass.module.text);
    for symbol in module.symbols.iter().filter(|symbol| symbol.called_as.iter().any(Signature::is_variadic)) {
        // Its calls go to `vprintf`, which is not variadic.
        let is_printf = !symbol.is_defined() && lossy(&symbol.shown()).contains("printf");
        for found in symbol.uses().filter(|_| pass.cx.llc.may_reach(19) && !is_printf) {
            let is_invoke =
                module.instruction_at(found.statement).is_some_and(|call| call.opcode.of(text) == b"invoke");
            let Some(call) = Call::to(module, found).filter(|call| is_invoke && call.signature.is_variadic())
            else {
                continue;
            };
            let (passed, result) = (&call.passed[..call.arguments.len()], &call.signature.result);
            let (mut writer, _) = Writer::passing(Dialect::default(), passed);
            let arguments =
                Vec::from_iter(passed.iter().zip(0..).map(|(own, index)| format!("{own} %a{index}")))
                    .join(", ");
            let [convention, function_type, callee] =
                [call.convention.unwrap_or_default(), call.function_type, found.span]
                    .map(|span| lossy(span.of(text)));
            let value = writer.emit_unless_void(
                result,
                format!("call {convention}{result}{function_type} {callee}({arguments})"),
            );
            let route = pass.redirects.through("ptxfix_invoke", call.convention, writer.finish(value));

            let mut fix = Fix::deleting([call.function_type]);
            fix.replace(found.span, format!("@{}", route.callee));
            let message =
                format!("{} is variadic, and llc 19 and later cannot `invoke` it", quoted(symbol.shown()));
            if pass.out.add(
                RULE.error(found.span, message)
                    .about(symbol.shown())
                    .repair(format!("now goes through `{}`", route.callee), fix),
            ) {
                pass.redirects.take(&route, None, &[found.span]);
            }
        }
    }
}
