use memchr::memmem;

use super::{Rule, RuleId};
use crate::findings::{Context, Findings, quoted};
use crate::ptx::{Module, Slip};
use crate::span::Span;

pub(crate) const RULE: RuleId = "file-directive";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "A .file that ptxas cannot parse",
    repairs: true,
    rejection: "Parsing error near '\"fill.c\"': syntax error",
    explanation: "llc 14 writes the folder and the file's name as two strings, unless it gets `-dwarf-directory=0`. \
        ptxas takes one, so they are joined. A backslash escapes nothing in a PTX string, so `\\\"` becomes `\\042`. \
        A file number that is given twice is reported.",
    example: ptx_example!(
        ".file 1 \"/src\" \"fill.c\"\n\n.visible .entry nothing()\n{\n\t.loc 1 2 1\n\tret;\n}\n"
    ),
    options: "",
};

pub(crate) fn check(cx: &Context<'_>, module: &Module<'_>, out: &mut Findings) {
    let text = module.text;
    let (mut joins, mut quotes) = (Vec::new(), Vec::new());
    for slip in module.slips.iter().filter(|_| cx.runs(RULE)) {
        if let Slip::FileIndex(at) = *slip {
            out.error(
                RULE,
                at,
                format!("file number {} is given twice, as when two modules are joined", quoted(at.of(text))),
            )
            .advise("assemble the modules apart, or number this one's `.file` and `.loc` lines anew");
        }
        let Slip::File { first, second } = *slip else { continue };
        if let Some(name) = second {
            let is_absolute = matches!(name.of(text), [_, b'/' | b'\\', ..] | [_, _, b':', ..]);
            let start = if is_absolute { first.start() + 1 } else { first.end() - 1 };
            let needs_slash =
                !is_absolute && !matches!(first.of(text), [b'"', b'"'] | [.., b'/' | b'\\', b'"']);
            joins.push((Span::new(start, name.start() + 1), if needs_slash { "/" } else { "" }));
        }
        for string in [first].into_iter().chain(second) {
            let inner = memmem::find_iter(&text[string.start()..string.end() - 1], b"\\\"")
                .map(|at| string.start() + at + 1);
            quotes.extend(inner.map(|at| (Span::new(at, at + 1), "042")));
        }
    }
    out.replace_all(
        RULE,
        &joins,
        "`.file` has a folder and a name, as llc 14 writes it, and ptxas takes one string",
        "joined",
    );
    out.replace_all(
        RULE,
        &quotes,
        "a file name has a quote, which a backslash does not escape in PTX",
        "changed to an octal escape",
    );
}
