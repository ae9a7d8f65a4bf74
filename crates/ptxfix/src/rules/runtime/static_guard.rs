use super::runtime_call;
use crate::rules::{Check, IrPass, Phase, Rule, messages};
use crate::toolchain::supplied;

pub(crate) const RULE: Rule = Rule {
    id: "static-guard",
    title: "A C++ static local with an initializer",
    repairs: true,
    rejection: "Unresolved extern function '__cxa_guard_acquire'",
    explanation: "A static local whose initializer is no constant is set up by the first thread that reaches it, behind \
        a guard from the C++ runtime.\n\n\
        With `--allow static-guard`, ptxfix supplies the guard. One thread of the whole GPU runs the initializer, once \
        for each time that the module is loaded, and the others spin until it is done. Before sm_70 the threads of a \
        warp do not advance on their own, so that can hang. The variable's destructor never runs. A constant \
        initializer, or a kernel argument, needs none of this.",
    example: ir_example!(
        "@unit = internal global float 0.0
@unit_guard = internal global i64 0

define ptx_kernel void @prepare(float %first) {
  %is_first = call i32 @__cxa_guard_acquire(ptr @unit_guard)
  %must_run = icmp ne i32 %is_first, 0
  br i1 %must_run, label %initialize, label %done
initialize:
  store float %first, ptr @unit
  call void @__cxa_guard_release(ptr @unit_guard)
  br label %done
done:
  ret void
}

declare i32 @__cxa_guard_acquire(ptr)
declare void @__cxa_guard_release(ptr)
"
    ),
    options: "--allow static-guard",
    messages: &[messages::UNRESOLVED],
    checks: &[(Phase::Calls, Check::Ir(check))],
};

fn check(pass: &mut IrPass) {
    runtime_call::functions(pass, RULE.id, supplied::STATICS, true);
}
