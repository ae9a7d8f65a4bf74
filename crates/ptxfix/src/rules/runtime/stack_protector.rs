use ptxfix_syntax::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::fix::Fix;
use crate::report::Severity;
use crate::rules::{Check, IrPass, Phase, Rule, messages};
use crate::text::quoted;

pub(crate) const RULE: Rule = Rule {
    id: "stack-protector",
    title: "A stack protector",
    repairs: true,
    rejection: "unable to lower stackguard",
    explanation: "`ssp`, `sspstrong` and `sspreq` ask for a canary and for `__stack_chk_fail`, and a GPU has neither. \
        The attribute is removed. A program that keeps within its buffers does the same without it.\n\n\
        `ssp` and `sspstrong` matter only in some functions with an `alloca`. `--minimal` removes them from every \
        function that has one.",
    example: ir_example!(
        "define ptx_kernel void @fill(ptr %out) sspreq {\n  store float 1.0, ptr %out\n  ret void\n}\n"
    ),
    options: "",
    messages: &[
        &["unable to lower stackguard", "Undefined external symbol \"__stack_chk_fail\""],
        messages::NO_LIBRARY,
    ],
    checks: &[(Phase::Checks, Check::Ir(check))],
};

fn check(pass: &mut IrPass<'_, '_>) {
    let (module, text) = (pass.module, pass.module.text);
    let is_protector = |word: Span| matches!(word.of(text), b"ssp" | b"sspstrong" | b"sspreq");
    // Each word, and whether some function fails with it.
    let mut words: FxHashMap<Span, bool> = FxHashMap::default();
    for function in &module.functions {
        for found in module.expanded(&function.attributes).filter(|found| is_protector(found.name)) {
            *words.entry(found.name).or_default() |= function.has_alloca || found.name.of(text) == b"sspreq";
        }
    }
    // LLVM refuses a group with no attribute, and ignores a string that it does not know.
    let emptied =
        module.attribute_groups.values().filter(|group| group.iter().all(|found| is_protector(found.name)));
    let placeholders: FxHashSet<Span> = emptied.filter_map(|group| Some(group.first()?.name)).collect();
    for (word, is_needed) in words {
        let fix = if placeholders.contains(&word) {
            Fix::replacing(word, "\"no-stack-protector\"")
        } else {
            Fix::deleting([Span::new(
                word.start() - usize::from(text[..word.start()].ends_with(b" ")),
                word.end(),
            )])
        };
        let message =
            format!("{} asks for a stack protector, which llc cannot make for a GPU", quoted(word.of(text)));
        pass.out.add(
            RULE.finding(Severity::of_edit(is_needed), word, message)
                .about(word.of(text))
                .repair("removed", fix),
        );
    }
}
