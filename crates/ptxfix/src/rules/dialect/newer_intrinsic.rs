use crate::rules::convert;
use crate::rules::{Rule, messages};

pub(crate) const RULE: Rule = Rule {
    id: convert::INTRINSIC,
    title: "An intrinsic that is newer than its toolchain",
    repairs: true,
    rejection: "Parsing error near '.scmp': syntax error",
    explanation: "With `--llvm` or `--nvvm`, an intrinsic gets the name and the parameters that the toolchain knows it by. One \
        that the toolchain lacks becomes a small function of the module's own, or inline asm if it is one instruction of \
        PTX. A call that only informs the optimizer is dropped.\n\n\
        That covers the integer, saturating, reducing and masked intrinsics, the signs, extremes and classes of floats, \
        and the barriers. `libdevice-math` takes the other math. What is left is reported by `unknown-intrinsic` or \
        `nvvm-intrinsic`.",
    example: ir_example!(
        "define ptx_kernel void @order(ptr %out, i32 %a, i32 %b) {
  %sign = call i32 @llvm.scmp.i32.i32(i32 %a, i32 %b)
  store i32 %sign, ptr %out
  ret void
}

declare i32 @llvm.scmp.i32.i32(i32, i32)
"
    ),
    options: "--llvm 16",
    messages: &[
        messages::DOTTED_EXTERN,
        &["Intrinsic has incorrect argument type", "Intrinsic name not mangled correctly"],
    ],
    checks: &[],
};
