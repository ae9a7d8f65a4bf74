use crate::rules::Rule;
use crate::rules::convert;

pub(crate) const RULE: Rule = Rule {
    id: convert::POINTERS,
    title: "Opaque pointers for a toolchain of typed ones",
    repairs: true,
    rejection: "ptr type is only supported in -opaque-pointers mode",
    explanation: "llc 14, and libNVVM before sm_100, do not read `ptr`. With `--llvm 14` or `--nvvm`, each pointer becomes an \
        `i8*`. It is cast before each instruction that needs another type, and an `alloca` or a `getelementptr` is cast \
        back. The casts compile to nothing. They have names, so numbered values keep their numbers.\n\n\
        Since release 16, a typed pointer is only another spelling of `ptr`, so such text may have pointers that \
        disagree. It is converted too.",
    example: ir_example!(
        "define ptx_kernel void @second(ptr %data) {
  %at = getelementptr float, ptr %data, i64 1
  store float 1.0, ptr %at
  ret void
}
"
    ),
    options: "--llvm 14",
    messages: &[&["ptr type is only supported in -opaque-pointers mode", "error: expected type"]],
    checks: &[],
};
