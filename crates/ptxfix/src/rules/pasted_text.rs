use super::{Rule, RuleId};
use crate::findings::{Context, Findings};
use crate::input::Source;
use crate::span::Span;

pub(crate) const RULE: RuleId = "pasted-text";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "What saving or pasting added",
    repairs: true,
    rejection: "Missing .version directive at start of file",
    explanation: "Neither tool reads a byte order mark, UTF-16, a no-break space, a Markdown fence or the `>` of a \
        quotation. ptxfix reads the code inside them, and its line numbers refer to the text as you gave it.\n\n\
        The output is the code alone, in UTF-8. `--in-place` keeps the prose, the fences and the `>` marks. Lines \
        such as `[...]` stay, and mark the text as an excerpt that is not blamed for what it leaves out.",
    example: concat!("```ptx\n", ptx_example!(".visible .entry nothing()\n{\n\tret;\n}\n"), "```\n"),
    options: "",
};

pub(crate) fn check(cx: &Context<'_>, source: &Source<'_>, out: &mut Findings) {
    if source.converted {
        out.error(RULE, Span::at(0), "the text is UTF-16, as PowerShell's `>` writes it")
            .repaired("converted to UTF-8");
    }
    if !cx.runs(RULE) {
        return;
    }
    if let Some(bom) = source.bom {
        out.delete(bom);
        out.error(RULE, bom, "the text starts with a byte order mark").repaired("removed");
    }
    if let Some(&(first, _)) = source.false_spaces.first() {
        source.false_spaces.iter().for_each(|&(span, replacement)| out.replace(span, replacement));
        let message = format!(
            "the code has no-break spaces or similar characters ({} in all)",
            source.false_spaces.len()
        );
        out.error(RULE, first, message).repaired("changed to plain spaces");
    }

    let wrapping = &source.wrapping;
    let start = Span::at(wrapping.code.start());
    let message = match (wrapping.outside.is_empty(), wrapping.quote_marks.is_empty()) {
        (true, true) => None,
        (true, false) => Some("the code is quoted with `>`".to_owned()),
        (false, true) => Some(format!("the code comes with {}", wrapping.what)),
        (false, false) => Some(format!("the code is quoted with `>` and comes with {}", wrapping.what)),
    };
    if let Some(message) = message {
        if cx.options.keep_wrapping {
            out.note(RULE, start, message).advise("that is kept, and the code inside it is repaired");
        } else {
            wrapping.outside.iter().chain(&wrapping.quote_marks).for_each(|&span| out.delete(span));
            out.note(RULE, start, message).repaired("the output is the code alone");
        }
    }
    for block in &wrapping.other_blocks {
        out.warning(
            RULE,
            Span::at(block.start()),
            "this block of code was not read: only the longest one is",
        )
        .advise("give each block on its own");
    }
    if let Some(&gap) = wrapping.gaps.first() {
        out.note(RULE, gap, "this is an excerpt with gaps")
            .advise("a rename reaches only the lines that are here; repair the whole file for a build");
    }
}
