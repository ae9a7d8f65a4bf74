use ptxfix_syntax::ir::lex::is_name_byte;

use crate::analysis::ir::{Kind, Role};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "weak-extern",
    title: "A weak variable that nothing defines",
    repairs: true,
    rejection: "",
    explanation: "On a CPU, the address of an `extern_weak` variable is null if no module defines it, and programs test \
        for that. llc makes such a variable a definition, so on a GPU the test always finds it.\n\n\
        In a retargeted module, each use becomes `null`. If other modules are linked with it, ptxfix cannot know whether \
        one of them defines the variable, and reports an error. So it does for a weak function, which ptxas needs defined.",
    example: "target triple = \"x86_64-unknown-linux-gnu\"

@limit = extern_weak global i32

define ptx_kernel void @is_limited(ptr %out) {
  %is_defined = icmp ne ptr @limit, null
  store i1 %is_defined, ptr %out
  ret void
}
",
    options: "--retarget",
    messages: &[],
    checks: &[(Phase::Lowering, Check::Rewrite(check))],
};

fn check(pass: &mut Rewrite) {
    let (cx, module, text) = (pass.cx, pass.module, pass.module.text);
    if !cx.is_retargeted {
        return;
    }
    for (symbol, declaration) in module.declarations() {
        // In a single module, `unresolved-extern` has the error for a function.
        let is_weak_extern = !declaration.is_definition
            && (declaration.kind == Kind::Variable || cx.options.relocatable)
            && declaration.has_linkage("extern_weak");
        if !is_weak_extern || symbol.uses().next().is_none() {
            continue;
        }
        let shown = quoted(symbol.shown());
        let message =
            format!("{shown} is weak, so its address is null where nothing defines it, but never on a GPU");
        let finding = RULE.error(declaration.name, message).about(symbol.shown());
        let has_fixed_mention = symbol.has(Role::Mention)
            || symbol.has(Role::UseListOrder)
            || symbol.text().is_none()
            || declaration.global().is_some_and(|global| global.is_thread_local);
        if cx.keeps_exports() || !pass.is_whole() || has_fixed_mention {
            pass.out.add(
                finding.advise("declare it without `weak` if a module defines it, and else remove its uses"),
            );
            continue;
        }
        let mut fix = Fix::deleting([declaration.statement.span.with_line(text)]);
        fix.respell(text, symbol.references.iter().map(|found| found.span), "null", is_name_byte);
        pass.out.add(finding.repair("each use is now `null`", fix));
    }
}
