use super::{Rule, RuleId};
use crate::findings::{Context, Findings, quoted};
use crate::ptx::Module;

pub(crate) const RULE: RuleId = "broken-declaration";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "A declaration that does not end",
    repairs: false,
    rejection: "Parsing error near 'count': syntax error",
    explanation: "Something other than `;` follows a declaration: the semicolon is missing, a type is misspelled, or \
        a name holds a space. The text does not say where the name ends, so no rule renames that symbol.",
    example: ptx_example!(".global .u32 hit count;\n"),
    options: "",
};

pub(crate) fn check(cx: &Context<'_>, module: &Module<'_>, out: &mut Findings) {
    // In an excerpt, the rest may have stood in a gap.
    for group in
        module.broken.chunk_by(|one, other| one.0 == other.0).filter(|_| cx.runs(RULE) && !cx.excerpt)
    {
        let (at, id) = group[0];
        out.error(
            RULE,
            at,
            format!("the declaration of {} does not end before this", quoted(module.symbols[id].name)),
        )
        .advise("add the `;`, or correct the type or the name");
    }
}
