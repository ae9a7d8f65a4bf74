use ptxfix_syntax::ptx::{lex, starts_declaration};

use super::syntax_error;
use crate::analysis::StatementError;
use crate::rules::prelude::*;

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
pub(super) fn is_one(text: &[u8], broken: &StatementError) -> bool {
    let statement = broken.statement.of(text);
    matches!(broken.error.kind, SyntaxErrorKind::Expected(_) | SyntaxErrorKind::Missing(_))
        && starts_declaration(&statement[..lex::word(statement, 1)])
}

fn check(pass: &mut PtxPass) {
    let text = pass.module.text;
    syntax_error::report_in_ptx(&RULE, pass, |broken| is_one(text, broken));
}
