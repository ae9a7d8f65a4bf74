use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "joined-modules",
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
    messages: &[&["Unexpected EOF encountered"]],
    checks: &[(Phase::Structure, Check::Ptx(check))],
};

/// Stops the run where the text is more than one module.
fn check(pass: &mut PtxPass) {
    let text = pass.module.text;
    let goes_on = |&nul: &usize| text[nul..].iter().any(|&byte| byte != 0 && !byte.is_ascii_whitespace());
    if !pass.cx.reading.is_plain
        && let Some(nul) = memchr::memchr(0, text).filter(goes_on)
    {
        let finding = RULE.error(
            Span::new(nul, nul + 1),
            "more text follows a NUL: ptxas 12 silently drops it, and 13 rejects it",
        );
        pass.out.add(finding.stopping().advise("if these are several modules, as nvptx-ld writes them, split the file at each NUL and give the parts"));
    }
}
