use crate::input::{Litter, Reading};
use crate::options::Language;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "pasted-text",
    title: "What saving or pasting added",
    repairs: true,
    rejection: "Missing .version directive at start of file",
    explanation: "Neither tool reads a byte order mark, UTF-16 or a no-break space. Nor do they read prose, a log, a \
        Markdown fence, a wiki's tags or a raw string's quotes around the code, or a prefix on each line: `>`, a number, a timestamp \
        or a diff's mark. ptxfix reads the code inside them, and its line numbers refer to the text as you gave it. \
        Text that parses as it stands is never unwrapped.\n\n\
        The output is the code alone, in UTF-8. `--in-place` keeps what is around it and in front of it, and edits no patch. Lines such \
        as `[...]` stay, and mark the text as an excerpt that is not blamed for what it leaves out.",
    example: concat!("```ptx\n", ptx_example!(".visible .entry nothing()\n{\n\tret;\n}\n"), "```\n"),
    options: "",
    messages: &[&[
        "Missing .version directive at start of file",
        "Unexpected non-ASCII character encountered",
    ]],
    checks: &[(Phase::Input, Check::Paste(encoding)), (Phase::Input, Check::Paste(wrapping))],
};

/// Writes each cut of these kinds as the parsers read it.
fn cleaning(reading: &Reading, kinds: &[Litter]) -> Fix {
    let mut fix = Fix::default();
    for cut in reading.cuts_of(kinds) {
        fix.replace(cut.span, if cut.litter == Litter::Hunk { "[...]" } else { cut.litter.read_as() });
    }
    fix
}

fn encoding(cx: &Context, language: Language, out: &mut Findings) {
    let reading = cx.reading;
    if reading.was_utf16 {
        let finding = RULE.error(Span::at(0), "the text is UTF-16, as PowerShell's `>` writes it");
        out.add(finding.repair("converted to UTF-8", Fix::default()));
    }
    if let Some(bom) = reading.bom {
        let finding = RULE.error(bom, "the text starts with a byte order mark");
        out.add(finding.repair("removed", Fix::deleting([bom])));
    }
    let spaces = [Litter::FalseSpace, Litter::Invisible];
    if let Some(first) = reading.cuts_of(&spaces).next() {
        let message = format!(
            "the code has no-break spaces or similar characters ({} in all)",
            reading.cuts_of(&spaces).count()
        );
        let finding = RULE.error(first.span, message);
        out.add(finding.repair("changed to plain spaces", cleaning(reading, &spaces)));
    }
    // llc takes a carriage return for a line end. ptxas takes it for a space, which ends no comment.
    let has_comment = || language == Language::Ptx && memchr::memmem::find(&reading.code, b"//").is_some();
    if let Some(first) = reading.cuts_of(&[Litter::LoneReturn]).next().filter(|_| has_comment()) {
        let finding = RULE
            .error(first.span, "the lines end with a carriage return alone, so a comment runs on to the end");
        out.add(finding.repair("changed to line feeds", cleaning(reading, &[Litter::LoneReturn])));
    }
}

/// Says which lines are the code, where others are left out.
fn kept_lines(reading: &Reading) -> String {
    let line_at = |offset: usize| 1 + memchr::memchr_iter(b'\n', &reading.given[..offset]).count();
    let (first, last) = (line_at(reading.stretch.start()), line_at(reading.stretch.end().max(1) - 1));
    reading.outside().next().map_or(String::new(), |_| format!(": lines {first} to {}", last.max(first)))
}

fn wrapping(cx: &Context, _: Language, out: &mut Findings) {
    let reading = cx.reading;
    let message = match (reading.prefix, reading.surroundings) {
        (None, None) => None,
        (Some(prefix), None) => Some(format!("the code stands behind {prefix}")),
        (None, Some(surroundings)) => Some(format!("the code comes with {surroundings}")),
        (Some(prefix), Some(surroundings)) => {
            Some(format!("the code stands behind {prefix}, and comes with {surroundings}"))
        }
    };
    if let Some(finding) = message.map(|message| RULE.note(Span::at(reading.stretch.start()), message)) {
        let mut fix = cleaning(reading, &[Litter::Prefix, Litter::Interruption, Litter::Hunk]);
        for cut in reading.cuts.iter().filter(|cut| matches!(cut.litter, Litter::Entity(_))) {
            fix.replace(cut.span, cut.litter.read_as());
        }
        reading.outside().for_each(|span| fix.delete(span));
        out.add(match cx.options.keep_wrapping {
            true => finding.advise("that is kept, and the code inside it is repaired"),
            false => finding.repair(format!("the output is the code alone{}", kept_lines(reading)), fix),
        });
    }
    if let Some(at) = reading.escape {
        let finding =
            RULE.error(Span::new(at, at + 1), "the string around the code gives this backslash a meaning");
        out.add(finding.advise("print the string, and give what that shows; or make it a raw string"));
    }
    for &start in &reading.other_blocks {
        let finding = RULE.warning(Span::at(start), "this block of code was not read: only one is");
        out.add(finding.advise("give each block on its own").unchecked());
    }
    if let Some(gap) = reading.cuts_of(&[Litter::Gap, Litter::Hunk]).next() {
        let help = "a rename reaches only the lines that are here; repair the whole file for a build";
        out.add(RULE.note(gap.span, "this is an excerpt with gaps").advise(help));
    }
}
