use ptxfix_syntax::ptx::lex;

use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "foreign-directive",
    title: "A directive of another assembler",
    repairs: true,
    rejection: "Parsing error near '.addrsig': syntax error",
    explanation: "LLVM prints `.addrsig` under `-faddrsig`, and other emitters leave directives that are meant for a CPU's \
        assembler. Those that change no code and no data are removed: `.addrsig`, `.addrsig_sym`, `.ident`, `.text`, \
        `.type`, `.size` and the `.cfi_` family. A statement that follows one on its line stays.",
    example: ptx_example!(".visible .entry nothing()\n{\n\tret;\n}\n.addrsig\n"),
    options: "",
    messages: &[messages::SYNTAX, &["Parsing error near '.addrsig'"]],
    checks: &[(Phase::Syntax, Check::PtxAndAsm(check))],
};

fn check(pass: &mut PtxPass) {
    let text = pass.module.text;
    for at in pass.slips(SyntaxErrorKind::ForeignDirective) {
        let word = Span::new(at.start(), lex::word(text, at.start() + 1)).of(text);
        let finding =
            RULE.error(at, format!("{} is for a CPU's assembler, and PTX has no use for it", quoted(word)));
        let removed = if pass.module.is_asm { at } else { at.with_line(text) };
        pass.out.add(finding.about(word).repair("removed", Fix::deleting([removed])));
    }
}
