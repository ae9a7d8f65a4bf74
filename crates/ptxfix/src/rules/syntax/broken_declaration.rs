use ptxfix_syntax::Problem;
use ptxfix_syntax::ptx::{lex, starts_declaration};

use super::syntax_error;
use crate::analysis::Flaw;
use crate::rules::{Check, Phase, PtxPass, Rule, messages};

pub(crate) const RULE: Rule = Rule {
    id: "broken-declaration",
    title: "A declaration that does not parse",
    repairs: false,
    rejection: "Parsing error near 'count': syntax error",
    explanation: "A declaration does not parse: a type or a state space is misspelled, or a name holds a space. The \
        text does not say where the name ends, so no rule renames or blames a name in that statement.",
    example: ptx_example!(".global .u32 hit count;\n"),
    options: "",
    messages: &[messages::SYNTAX, &["Constant expression type mismatch"]],
    checks: &[(Phase::Syntax, Check::PtxAndAsm(check))],
};

/// Whether a syntax error lies in a declaration.
pub(super) fn is_one(text: &[u8], flaw: &Flaw) -> bool {
    let statement = flaw.statement.of(text);
    matches!(flaw.error.problem, Problem::Expected(_) | Problem::Missing(_))
        && starts_declaration(&statement[..lex::word(statement, 1)])
}

fn check(pass: &mut PtxPass<'_, '_>) {
    let text = pass.module.text;
    syntax_error::report_in_ptx(&RULE, pass, |flaw| is_one(text, flaw));
}
