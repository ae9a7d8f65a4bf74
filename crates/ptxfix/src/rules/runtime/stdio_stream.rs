use super::{printf_call, runtime_call};
use crate::rules::prelude::*;
use crate::toolchain::supplied::{self, ONE_STREAM};

pub(crate) const RULE: Rule = Rule {
    id: "stdio-stream",
    title: "Output to stdout or stderr by name",
    repairs: true,
    rejection: "Unresolved extern function 'fputs'",
    explanation: "A GPU has no files. The driver collects what `vprintf` prints, and writes it to the host's standard \
        output. An optimizing compiler also turns `putchar` into `putc` on `stdout`.\n\n\
        With `--allow stdio-stream`, `fprintf`, `fputs`, `fputc`, `putc` and `fwrite` print there too, whichever stream \
        they are given, and `fflush` does nothing.",
    example: ir_example!(
        r#"@stderr = external global ptr
@complaint = private constant [5 x i8] c"odd\0A\00"

define ptx_kernel void @complain() {
  %stream = load ptr, ptr @stderr
  %printed = call i32 @fputs(ptr @complaint, ptr %stream)
  ret void
}

declare i32 @fputs(ptr, ptr)
"#
    ),
    options: "--allow stdio-stream",
    messages: &[messages::UNRESOLVED],
    checks: &[(Phase::Calls, Check::Ir(check))],
};

fn check(pass: &mut IrPass) {
    runtime_call::functions(pass, RULE.id, supplied::STREAMS, true);
    for name in ["fprintf", "__fprintf_chk"] {
        let Some(id) = pass.module.find(name.as_bytes()).filter(|&id| pass.may_supply(id)) else { continue };
        printf_call::redirect(pass, id, |at| {
            RULE.error(at, format!("`{name}` is C's output to a `FILE`, which a GPU does not have"))
                .guessing(format!("sent to `vprintf`; {ONE_STREAM}"))
        });
    }
    runtime_call::variables(pass, supplied::is_stream, |name, at| {
        RULE.error(at, format!("{} is a stream of the host's", quoted(name))).guessing("defined as null")
    });
}
