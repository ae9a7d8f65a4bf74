use crate::rules::Rule;
use crate::rules::convert;

pub(crate) const RULE: Rule = Rule {
    id: convert::REMOVED,
    title: "IR that is older than its toolchain",
    repairs: true,
    rejection: "and constexprs are no longer supported",
    explanation: "Releases 15 to 21 have removed most constant expressions. With `--llvm` or `--nvvm`, each one that the \
        toolchain lacks becomes an instruction, before its user or, for a `phi`, at the top of the function. No instruction \
        can stand in an initializer or in an aggregate, so there it gets an error.\n\n\
        The older `inrange` is dropped, and a `byval` or an `sret` without a type gets that of its pointer.",
    example: ir_example!(
        "@table = addrspace(1) global [4 x i32] zeroinitializer

define ptx_kernel void @offset(ptr %out) {
  store i64 and (i64 ptrtoint (ptr addrspace(1) @table to i64), i64 15), ptr %out
  ret void
}
"
    ),
    options: "--llvm 22",
    messages: &[&["constexprs are no longer supported"]],
    checks: &[],
};
