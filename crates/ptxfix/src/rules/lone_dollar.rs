use super::{Rule, RuleId, undeclared_name};
use crate::findings::{Context, Findings, quoted};
use crate::ir::asm::AsmText;
use crate::naming::has_filler;
use crate::ptx::Module;
use crate::sort;
use crate::span::Span;

pub(crate) const RULE: RuleId = "lone-dollar";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "A single $ in inline asm",
    repairs: true,
    rejection: "Bad $ operand number in inline asm string",
    explanation: "In the IR's inline asm, `$` starts an operand, and a dollar sign is written `$$`. A name that llc has \
        cleaned, such as `a_$_b`, aborts llc when it is copied into a string as it is.\n\n\
        The sign is doubled where it is part of a declared name. `$laneid` is more likely `%laneid`, so that is only suggested.",
    example: ir_example!(
        r#"@hit_$_count = addrspace(1) global i32 0

define ptx_kernel void @hit() {
  call void asm sideeffect "red.global.add.u32 [hit_$_count], 1;", ""()
  ret void
}
"#
    ),
    options: "",
};

pub(crate) fn check(cx: &Context<'_>, text: &AsmText<'_, '_>, asm: &Module<'_>, out: &mut Findings) {
    if text.lone_dollars.is_empty() || !cx.runs(RULE) {
        return;
    }
    let mut undeclared: Vec<Span> = asm.undeclared.iter().map(|name| name.span).collect();
    sort::by(&mut undeclared, |name| name.start());
    let mut edits = Vec::new();
    for &at in &text.lone_dollars {
        let Some(&name) = undeclared
            .get(undeclared.partition_point(|name| name.end() <= at))
            .filter(|name| name.start() <= at && !has_filler(name.of(asm.text)))
        else {
            // Carried back to the IR, this becomes two.
            edits.push((Span::new(at, at + 1), "$"));
            continue;
        };
        let meant = undeclared_name::special_meant(name.of(asm.text));
        let hint = meant.map_or(String::new(), |meant| format!("; did you mean {}?", quoted(meant)));
        out.error(
            RULE,
            name,
            format!("the `$` in {} starts no operand, which aborts llc{hint}", quoted(name.of(asm.text))),
        )
        .advise("operands are `$0`, `$1` and so on, registers start with `%`, and a dollar sign is `$$`");
    }
    out.replace_all(RULE, &edits, "this `$` starts no operand, which aborts llc", "doubled");
}
