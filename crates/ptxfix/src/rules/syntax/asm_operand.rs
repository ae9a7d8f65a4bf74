use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "asm-operand",
    title: "An operand that inline asm does not have",
    repairs: false,
    rejection: "invalid operand in inline asm",
    explanation: "In LLVM IR, `$0` stands for the first constraint that is no clobber, and the results come first. The \
        `%0` of C and CUDA means nothing there, and llc passes it on to ptxas as a register's name.",
    example: ir_example!(
        "define ptx_kernel void @twice(ptr %out, i32 %n) {
  %sum = call i32 asm \"add.s32 $0, $1, $2;\", \"=r,r\"(i32 %n)
  store i32 %sum, ptr %out
  ret void
}
"
    ),
    options: "",
    messages: &[
        &["Invalid $ operand number in inline asm string", "invalid operand in inline asm"],
        messages::UNKNOWN,
        messages::WRONG_BINDING,
    ],
    checks: &[(Phase::Checks, Check::Asm(check))],
};

fn check(pass: &mut PtxPass, asm: &Asm) {
    let text = pass.module.text;
    for &(at, count) in &asm.text.unmatched_operands {
        let message =
            format!("{} has no constraint: this asm has {}", quoted(at.of(text)), counted(count, "operand"));
        pass.out.add(RULE.error(at, message).advise("the first is `$0`"));
    }
    for &(at, named) in &asm.text.operands {
        if named.declared().is_some() && text[..at.start()].trim_ascii_end().ends_with(b"+") {
            let message =
                format!("{} is a register, and an offset has to be a constant", quoted(at.of(text)));
            let finding = RULE.error(at, message);
            pass.out.add(finding.advise("use the constraint `n`, or add the two before the asm"));
        }
    }
    let is_number =
        |name: &Span| matches!(name.of(text), [b'%', digits @ ..] if digits.iter().all(u8::is_ascii_digit));
    let mut numbered: Vec<_> = pass.module.undeclared.iter().filter(|found| is_number(&found.span)).collect();
    // One habit explains all those of a string.
    numbered.sort_by_cached_key(|found| found.span);
    numbered.dedup_by_key(|found| found.asm);
    for found in numbered.into_iter().filter(|found| !pass.module.doubt.covers(found.span.of(text))) {
        let name = lossy(found.span.of(text));
        let finding =
            RULE.error(found.span, format!("`{name}` is how C names an operand of asm")).about(&name);
        pass.out.add(finding.advise(format!("in IR, write `{}`", name.replace('%', "$"))));
    }
}
