mod integers;
mod long_double;

use crate::rules::{Check, Phase, Rule, messages};

pub(crate) const RULE: Rule = Rule {
    id: "wide-arithmetic",
    title: "i128 or long double arithmetic",
    repairs: true,
    rejection: "unsupported library call operation",
    explanation: "On a CPU, these operations become calls to compiler-rt, whose names are nowhere in the text. llc makes \
        no such call for a GPU, and says little about why it stops.\n\n\
        ptxfix supplies exact functions for 128-bit integers: division and remainder, which llc has from 19 on, and the \
        conversions to and from floats. Atomics on them need llc 22 and sm_90.\n\n\
        A GPU has no float wider than `double`. With `--allow wide-arithmetic`, `x86_fp80` and `fp128` are computed and \
        passed as `double`, which loses digits and range. In memory they keep the host's 16 bytes, so arrays and structs \
        that the host fills stay valid, and each load and store converts.",
    example: ir_example!(
        "define ptx_kernel void @approximate(ptr %out, i128 %count) {
  %near = uitofp i128 %count to double
  store double %near, ptr %out
  ret void
}
"
    ),
    options: "",
    messages: &[
        messages::NO_LIBRARY,
        &[
            "Undefined external symbol \"__{}ti3\"",
            "Undefined external symbol \"__{}ti4\"",
            "Undefined external symbol \"__{}tf3\"",
            "Undefined external symbol \"__{}tf2\"",
            "Undefined external symbol \"__float",
            "Undefined external symbol \"__fix",
            "Undefined external symbol \"__sync_{}_16\"",
            "Unresolved extern function '__atomic_{}_16'",
            "unsupported atomic",
            "unsupported cmpxchg",
        ],
    ],
    checks: &[
        (Phase::Lowering, Check::Rewrite(long_double::check)),
        (Phase::Calls, Check::Ir(integers::instructions)),
        (Phase::Calls, Check::Ir(integers::intrinsics)),
    ],
};
