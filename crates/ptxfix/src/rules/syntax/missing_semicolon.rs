use ptxfix_syntax::ptx::lex;

use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "missing-semicolon",
    title: "A statement without its semicolon",
    repairs: true,
    rejection: "Parsing error near",
    explanation: "ptxas reads on into the next line, and blames that one. The last statement of an inline asm string \
        needs its `;` too, since llc adds none.\n\n\
        It is added where the statement is whole, and only a new statement or a closing brace can follow.",
    example: ptx_example!(
        ".visible .entry clear(.param .u64 out)
{
	.reg .b64 %a;
	ld.param.u64 %a, [out]
	st.global.u32 [%a], 0;
	ret;
}
"
    ),
    options: "",
    messages: &[messages::SYNTAX],
    checks: &[(Phase::Syntax, Check::PtxAndAsm(check))],
};

fn check(pass: &mut PtxPass) {
    let text = pass.module.text;
    for statement in pass.slips(SyntaxErrorKind::MissingSemicolon) {
        let backwards = statement.of(text).iter().rev();
        let last_word = backwards.take_while(|&&byte| lex::is_name_byte(byte) || byte == b'%').count();
        let word = Span::new(statement.end() - last_word.max(1), statement.end());
        let finding = RULE.error(word, "this statement has no `;` at its end");
        let finding = finding.covering([Span::at(lex::trivia(text, statement.end()))]);
        // The `;` belongs to the statement, and moves with it.
        let pieces = [Piece::Source(statement), Piece::literal(";")];
        pass.out.add(finding.repair("added", Fix::rewriting(statement, pieces)));
    }
}
