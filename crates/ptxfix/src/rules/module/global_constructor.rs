use crate::analysis::ir::Moment;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "global-constructor",
    title: "A global constructor or destructor",
    repairs: false,
    rejection: "Module has a nontrivial global ctor",
    explanation: "Nothing runs on a GPU when a module is loaded or unloaded. llc 14 to 19 reject `llvm.global_ctors` \
        and `llvm.global_dtors`. llc 22, like 19 with `-nvptx-lower-global-ctor-dtor`, emits the kernels \
        `nvptx$device$init` and `nvptx$device$fini`, which the host has to launch. No llc looks at an entry of \
        `.init_array` or a similar section. In a retargeted module, each of these is an error.\n\n\
        Give the variables constant initializers, or run the code from a kernel of your own.",
    example: ir_example!(
        "@ready = addrspace(1) global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @prepare, ptr null }]

define internal void @prepare() {
  store i32 1, ptr addrspace(1) @ready
  ret void
}
"
    ),
    options: "--llvm 19",
    messages: &[&["Module has a nontrivial global ctor", "Module has a nontrivial global dtor"]],
    checks: &[(Phase::Checks, Check::Ir(check))],
};

fn check(pass: &mut IrPass) {
    let module = pass.module;
    for (id, moment) in module.startup_lists() {
        let list = &module.symbols[id];
        let (name, is_llvms) = (list.shown(), list.shown().starts_with(b"llvm."));
        let moment = if moment == Moment::Load { "loaded" } else { "unloaded" };
        let shown = quoted(&name);
        let message =
            format!("{shown} lists code to run when the module is {moment}, and nothing on a GPU does that");
        let is_rejected = is_llvms && !pass.toolchain().supports(Feature::Constructors);
        let severity = if is_rejected { Severity::Error } else { pass.cx.severity_of_doubt() };
        let help = match severity {
            Severity::Warning if is_llvms => {
                "llc 22 makes the kernels `nvptx$device$init` and `nvptx$device$fini`; the host has to launch them"
            }
            _ => "use constant initializers, or call that code from a kernel that the host launches",
        };
        pass.out.add(RULE.finding(severity, list.span(), message).about(&name).advise(help));
    }
}
