use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "parenthesized-name",
    title: "A name in parentheses",
    repairs: true,
    rejection: "Parsing error near '$total': syntax error",
    explanation: "llc 14 wraps each use of a name that starts with `$` in parentheses, as some assemblers need. ptxas \
        takes the name and rejects the parentheses, so they are removed.",
    example: ptx_example!(
        ".visible .global .align 4 .u32 $total;

.visible .entry clear()
{
	st.global.u32 [($total)], 0;
	ret;
}
"
    ),
    options: "",
    messages: &[messages::SYNTAX, &["Parsing error near '('"]],
    checks: &[(Phase::Syntax, Check::PtxAndAsm(check))],
};

fn check(pass: &mut PtxPass) {
    for whole in pass.slips(SyntaxErrorKind::ParenthesizedName) {
        let name = Span::new(whole.start() + 1, whole.end() - 1);
        let is_glued = ptxfix_syntax::ptx::lex::is_name_byte(pass.module.text[whole.start().max(1) - 1]);
        let (spelling, is_glued) = (name.of(pass.module.text), is_glued);
        let message = format!("{} stands in parentheses, as llc 14 writes it", quoted(spelling));
        let finding = RULE.error(name, message).about(spelling);
        let pieces = is_glued.then(|| Piece::literal(" ")).into_iter().chain([Piece::Source(name)]);
        pass.out.add(finding.repair("removed them", Fix::rewriting(whole, pieces)));
    }
}
