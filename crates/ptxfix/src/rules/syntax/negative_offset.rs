use ptxfix_syntax::ptx::lex;

use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "negative-offset",
    title: "An offset that is subtracted",
    repairs: true,
    rejection: "Parsing error near '-': syntax error",
    explanation: "An address is a name plus an offset, and the offset may be negative. `[%a-4]` becomes `[%a+-4]`, in PTX \
        and in the IR's asm.",
    example: ptx_example!(
        ".visible .entry before(.param .u64 end)
{
	.reg .b64 %a;
	ld.param.u64 %a, [end];
	st.global.u32 [%a-4], 0;
	ret;
}
"
    ),
    options: "",
    messages: &[&["Parsing error near '-'"]],
    checks: &[(Phase::Syntax, Check::PtxAndAsm(check)), (Phase::Syntax, Check::Asm(after_operand))],
};

fn check(pass: &mut PtxPass) {
    pass.slips(SyntaxErrorKind::SubtractedOffset).for_each(|minus| repair(pass, minus));
}

/// The parser reads `[$0-4]` as a difference of numbers, which it is only where `$0` is an immediate.
fn after_operand(pass: &mut PtxPass, asm: &Asm) {
    let text = pass.module.text;
    let strings = asm.ir.inline_asm.iter().zip(&asm.text.strings);
    for (_, &string) in strings.filter(|((string, _), _)| !asm.has_constraint(string, b"inX")) {
        for minus in asm.text.operand_ends(string).map(|end| lex::blanks(text, end)) {
            let number = lex::blanks(text, minus + 1);
            let close = lex::blanks(text, lex::word(text, number));
            if [minus, close].map(|at| lex::byte(text, at)) == *b"-]" && text[number].is_ascii_digit() {
                repair(pass, Span::new(minus, minus + 1));
            }
        }
    }
}

fn repair(pass: &mut PtxPass, minus: Span) {
    let finding = RULE.error(minus, "an address can only add its offset").about("-");
    pass.out.add(finding.repair("changed to `+-`", Fix::replacing(minus, "+-")));
}
