use super::{Rule, RuleId};
use crate::findings::{Context, Findings, in_all};
use crate::ptx::{Module, lex};
use crate::report::Severity;
use crate::sort;
use crate::span::{Span, line_end};

pub(crate) const RULE: RuleId = "stray-bytes";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "Bytes that ptxas does not read",
    repairs: true,
    rejection: "Unexpected non-ASCII character encountered",
    explanation: "ptxas rejects a non-ASCII byte in a string, and before CUDA 13.5 in a comment too. llc copies the \
        source file's name into comments as it is. Each such byte becomes an octal escape, so nothing is lost.\n\n\
        ptxas 13 also rejects the NUL that ends a buffer from NVRTC or libNVVM. It is removed.",
    example: ptx_example!(".file 1 \"café.cu\"\n\n.visible .entry nothing()\n{\n\tret; // naïve\n}\n"),
    options: "",
};

pub(crate) fn check(cx: &Context<'_>, module: &Module<'_>, out: &mut Findings) {
    if !cx.runs(RULE) {
        return;
    }
    final_nul(cx, module.text, out);
    if module.text.is_ascii() {
        return;
    }
    let Runs { in_comments, in_strings, in_code } = Runs::new(module);
    for (runs, place, needed) in
        [(in_comments, "comment", cx.cuda_may_predate(13, 5)), (in_strings, "string", true)]
    {
        if let Some(&first) = runs.first().filter(|_| cx.wants(needed)) {
            for run in &runs {
                out.replace(
                    *run,
                    run.of(module.text).iter().map(|byte| format!("\\{byte:o}")).collect::<String>(),
                );
            }
            let message = format!("a {place} has non-ASCII characters{}", in_all(runs.len()));
            out.report(RULE, Severity::of_edit(needed), first, message).repaired("changed to octal escapes");
        }
    }
    if let Some(&first) = in_code.first() {
        out.error(RULE, first, format!("the code has non-ASCII characters{}", in_all(in_code.len())))
            .advise("a word processor may have changed a quote or a dash; type it again");
    }
}

fn final_nul(cx: &Context<'_>, text: &[u8], out: &mut Findings) {
    let end =
        text.iter().rposition(|&byte| byte != 0 && !byte.is_ascii_whitespace()).map_or(0, |last| last + 1);
    let needed = cx.options.cuda.is_none_or(|cuda| cuda.major >= 13);
    let mut nuls = (end..text.len()).filter(|&at| text[at] == 0).map(|at| Span::new(at, at + 1)).peekable();
    if let Some(&first) = nuls.peek().filter(|_| cx.wants(needed)) {
        nuls.for_each(|nul| out.delete(nul));
        out.report(
            RULE,
            Severity::of_edit(needed),
            first,
            "the text ends with a NUL, which ptxas 13 rejects",
        )
        .repaired("removed");
    }
}

/// The runs of non-ASCII bytes that are no part of a name.
#[derive(Default)]
struct Runs {
    in_comments: Vec<Span>,
    in_strings: Vec<Span>,
    in_code: Vec<Span>,
}

impl Runs {
    fn new(module: &Module<'_>) -> Self {
        let text = module.text;
        let declared = module.symbols.iter().map(|symbol| symbol.span);
        let used = module
            .uses
            .iter()
            .map(|found| found.span)
            .chain(module.undeclared.iter().map(|found| found.span));
        let mut names: Vec<Span> = declared.chain(used).filter(|name| !name.of(text).is_ascii()).collect();
        sort::by(&mut names, |name| name.start());
        let is_in_name = |at: usize| {
            names.get(names.partition_point(|name| name.end() <= at)).is_some_and(|name| name.start() <= at)
        };

        let (mut runs, mut at) = (Self::default(), 0);
        while at < text.len() {
            let (end, list) = match (lex::comment(text, at), text[at]) {
                (Some(end), _) => (end, &mut runs.in_comments),
                (_, b'"') => (lex::string(text, at), &mut runs.in_strings),
                (_, b'#') if !is_in_name(at) => (line_end(text, at), &mut runs.in_strings),
                _ => (at + 1, &mut runs.in_code),
            };
            for byte in (at..end).filter(|&byte| !text[byte].is_ascii() && !is_in_name(byte)) {
                match list.last_mut().filter(|run| run.end() == byte) {
                    Some(run) => *run = Span::new(run.start(), byte + 1),
                    None => list.push(Span::new(byte, byte + 1)),
                }
            }
            at = end;
        }
        runs
    }
}
