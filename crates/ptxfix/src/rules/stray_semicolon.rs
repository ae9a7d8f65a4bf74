use super::{Rule, RuleId};
use crate::findings::{Context, Findings};
use crate::ptx::{Module, Slip, lex};
use crate::span::Span;

pub(crate) const RULE: RuleId = "stray-semicolon";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "A semicolon that ends nothing",
    repairs: true,
    rejection: "Parsing error near ';': syntax error",
    explanation: "PTX has no empty statement. A `;` after another, after a brace or a label, or after a directive such \
        as `.version` or `.loc` is removed, in PTX and in the IR's asm.",
    example: ptx_example!(".visible .entry nothing()\n{\n\tret;;\n};\n"),
    options: "",
};

pub(crate) fn check(cx: &Context<'_>, module: &Module<'_>, out: &mut Findings) {
    let separates = |at: Span| {
        module.text[..at.start()].last().is_some_and(|&byte| lex::is_loose(byte))
            && !lex::byte(module.text, at.end()).is_ascii_whitespace()
    };
    // In an excerpt, the statement may have stood in a gap.
    let slips = module.slips.iter().filter(|_| cx.runs(RULE) && !cx.excerpt);
    let edits: Vec<_> = slips
        .filter_map(|slip| {
            if let Slip::Semicolon(span) = *slip {
                Some((span, if separates(span) { " " } else { "" }))
            } else {
                None
            }
        })
        .collect();
    out.replace_all(RULE, &edits, "this `;` ends no statement, and PTX has no empty one", "removed");
}
