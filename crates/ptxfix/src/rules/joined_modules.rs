use std::ops::ControlFlow;

use super::{Rule, RuleId};
use crate::findings::{Context, Findings};
use crate::span::Span;

pub(crate) const RULE: RuleId = "joined-modules";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "Modules joined by a NUL",
    repairs: false,
    rejection: "Unexpected EOF encountered",
    explanation: "GCC's nvptx-ld writes its modules into one file, with a NUL after each, and so does a dump of several \
        buffers. ptxas 12 silently assembles only the first, and 13 rejects the file.\n\n\
        Each module has its own local names, so no repair is made. Split the file, as \
        `split -t '\\0' -l 1 --additional-suffix=.ptx FILE` does, and give the parts in one call.",
    example: concat!(
        ptx_example!(".visible .entry first()\n{\n\tret;\n}\n\0"),
        ptx_example!(".visible .entry second()\n{\n\tret;\n}\n")
    ),
    options: "--cuda 13.5",
};

/// Breaks where the text is more than one module.
pub(crate) fn check(cx: &Context<'_>, text: &[u8], out: &mut Findings) -> ControlFlow<()> {
    let goes_on = |&nul: &usize| text[nul..].iter().any(|&byte| byte != 0 && !byte.is_ascii_whitespace());
    let is_possible = cx.census.has_odd_bytes && cx.runs(RULE);
    match is_possible.then(|| memchr::memchr(0, text)).flatten().filter(goes_on) {
        Some(nul) => {
            out.error(RULE, Span::new(nul, nul + 1), "more text follows a NUL: ptxas 12 silently drops it, and 13 rejects it")
                .advise("if these are several modules, as nvptx-ld writes them, split the file at each NUL and give the parts");
            ControlFlow::Break(())
        }
        None => ControlFlow::Continue(()),
    }
}
