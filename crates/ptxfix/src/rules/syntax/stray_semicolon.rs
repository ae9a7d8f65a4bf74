use ptxfix_syntax::ptx::lex;

use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "stray-semicolon",
    title: "A semicolon that ends nothing",
    repairs: true,
    rejection: "Parsing error near ';': syntax error",
    explanation: "PTX has no empty statement. A `;` after another, after a brace or a label, or after a directive such \
        as `.version` or `.loc` is removed, in PTX and in the IR's asm.",
    example: ptx_example!(".visible .entry nothing()\n{\n\tret;;\n};\n"),
    options: "",
    messages: &[&["Parsing error near ';'", "Missing .target directive at start of file"]],
    checks: &[(Phase::Syntax, Check::PtxAndAsm(check))],
};

fn check(pass: &mut PtxPass) {
    let text = pass.module.text;
    for at in pass.slips(SyntaxErrorKind::StraySemicolon) {
        let separates = text[..at.start()].last().is_some_and(|&byte| lex::is_loose(byte))
            && !lex::byte(text, at.end()).is_ascii_whitespace();
        let finding = RULE.error(at, "this `;` ends no statement, and PTX has no empty one").about(";");
        pass.out.add(finding.repair("removed", Fix::replacing(at, if separates { " " } else { "" })));
    }
}
