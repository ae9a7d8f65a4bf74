use super::{Rule, RuleId};
use crate::findings::{Context, Findings, in_all, quoted};
use crate::naming::is_name_byte;
use crate::ptx::{Module, Role};
use crate::span::Span;

pub(crate) const RULE: RuleId = "parenthesized-name";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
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
};

pub(crate) fn check(cx: &Context<'_>, module: &Module<'_>, out: &mut Findings) {
    let text = module.text;
    let declared = module
        .uses
        .iter()
        .filter(|found| found.role != Role::Branch && module.symbols[found.symbol()].starts_with("$"))
        .map(|found| (found.span, found.role, module.symbols[found.symbol()].is_function()));
    let undeclared = module.undeclared.iter().map(|found| (found.span, found.role, false));
    let is_wrapped = |&(name, role, is_function): &(Span, Role, bool)| {
        let Some(before) = text[..name.start()].strip_suffix(b"(") else { return false };
        name.of(text).starts_with(b"$")
            && text[name.end()..].starts_with(b")")
            && match role {
                // A call's own parentheses hold no function, and `generic(g)` needs its own.
                Role::Argument => is_function,
                Role::Initializer => !before.trim_ascii_end().last().is_some_and(|&byte| is_name_byte(byte)),
                _ => true,
            }
    };
    let names: Vec<Span> = declared.chain(undeclared).filter(is_wrapped).map(|(name, ..)| name).collect();
    if let Some(&first) = names.iter().min_by_key(|name| name.start()).filter(|_| cx.runs(RULE)) {
        for name in &names {
            out.delete(Span::new(name.start() - 1, name.start()));
            out.delete(Span::new(name.end(), name.end() + 1));
        }
        let message = format!(
            "{} stands in parentheses, as llc 14 writes it{}",
            quoted(first.of(text)),
            in_all(names.len())
        );
        out.error(RULE, first, message).repaired("removed them");
    }
}
