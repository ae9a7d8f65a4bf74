use crate::rules::{Check, IrPass, Phase, Rule};

pub(crate) const RULE: Rule = Rule {
    id: "global-constructor",
    title: "A global constructor or destructor",
    repairs: false,
    rejection: "Module has a nontrivial global ctor",
    explanation: "Nothing runs on a GPU when a module is loaded or unloaded. llc 14 to 19 reject `llvm.global_ctors` \
        and `llvm.global_dtors`. llc 22, like 19 with `-nvptx-lower-global-ctor-dtor`, emits the kernels \
        `nvptx$device$init` and `nvptx$device$fini`, which the host has to launch. Give the variables constant \
        initializers, or run the code from a kernel of your own.",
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

fn check(pass: &mut IrPass<'_, '_>) {
    let module = pass.module;
    for (name, moment) in [("llvm.global_ctors", "loaded"), ("llvm.global_dtors", "unloaded")] {
        let declaration = module.find(name.as_bytes()).and_then(|id| module.symbols[id].declaration.as_ref());
        let Some(list) =
            declaration.filter(|list| list.value.is_some_and(|value| value.of(module.text).contains(&b'@')))
        else {
            continue;
        };
        let message =
            format!("`{name}` lists code to run when the module is {moment}, and nothing on a GPU does that");
        let finding = if pass.readers().may_predate(22) {
            RULE.error(list.name, message)
                .advise("use constant initializers, or call that code from a kernel that the host launches")
        } else {
            let help = "llc 22 makes the kernels `nvptx$device$init` and `nvptx$device$fini`; the host has to launch them";
            RULE.warning(list.name, message).advise(help)
        };
        pass.out.add(finding.about(name));
    }
}
