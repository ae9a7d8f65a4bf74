use super::{Rule, RuleId};
use crate::findings::{Context, Findings, quoted};
use crate::ptx::features::Version;
use crate::ptx::{Module, Slip, architecture};
use crate::span::Span;

pub(crate) const RULE: RuleId = "repeated-header";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "A second header",
    repairs: true,
    rejection: "Parsing error near '.version 7.8': syntax error",
    explanation: "Joining two PTX files leaves `.version`, `.target` and `.address_size` in the middle, where ptxas does \
        not accept them. They are removed, and the first header gets the higher version and the newer target. Two \
        address sizes cannot be joined, nor can a target such as `sm_90a` with another.",
    example: concat!(
        ptx_example!(".visible .func first()\n{\n\tret;\n}\n\n"),
        ptx_example!(".visible .entry second()\n{\n\tcall first;\n\tret;\n}\n")
    ),
    options: "",
};

const APART: &str = "assemble the two modules apart, with `ptxas -c`";

/// Gives the version and the target that stand for all the headers.
pub(crate) fn check(
    cx: &Context<'_>,
    module: &Module<'_>,
    out: &mut Findings,
) -> (Option<Version>, Option<Span>) {
    let text = module.text;
    let mut version = module.header.version.and_then(|span| Version::parse(span.of(text)));
    let (mut target, mut removed) = (module.header.target, Vec::new());

    for slip in module.slips.iter().filter(|_| cx.runs(RULE)) {
        let Slip::Header { directive, operand, first } = *slip else { continue };
        let is_apart =
            text.get(directive.end()).is_none_or(|byte| byte.is_ascii_whitespace() || b";/".contains(byte));
        // Without it, broken text on its two sides could read as something else.
        if operand.is_empty() || first.is_empty() || !is_apart || !module.broken.is_empty() {
            continue;
        }
        let is_plain = |span: Span| span.of(text).last().is_some_and(u8::is_ascii_digit);
        let mut options =
            text[operand.end()..directive.end()].split(|&byte| byte == b',').map(<[u8]>::trim_ascii);
        let is_lost = |option: &&[u8]| {
            *option != b"debug"
                && memchr::memmem::find(&text[first.start()..module.header.end.max(first.end())], option)
                    .is_none()
        };
        if let Some(option) = options.find(is_lost) {
            out.error(
                RULE,
                directive,
                format!("this header has {}, and the first one does not", quoted(option)),
            )
            .advise(APART);
            continue;
        } else if first == operand {
            // ptxas takes a module without `.address_size` for a 64-bit one.
            if operand.of(text) != b"64" {
                out.error(RULE, directive, "this header has an address size, and the first one does not")
                    .advise(APART);
                continue;
            }
            out.insert(module.header.end, [cx.newline, ".address_size 64"].concat());
        } else if Some(first) == module.header.version {
            version =
                version.map(|version| version.max(Version::parse(operand.of(text)).unwrap_or_default()));
        } else if Some(first) == module.header.target && is_plain(first) && is_plain(operand) {
            target = target
                .map(|target| std::cmp::max_by_key(operand, target, |span| architecture(span.of(text))));
        } else if operand.of(text) != first.of(text) {
            out.error(
                RULE,
                directive,
                format!(
                    "this header says {}, and the first one {}",
                    quoted(operand.of(text)),
                    quoted(first.of(text))
                ),
            )
            .advise(APART);
            continue;
        }
        removed.push(directive);
    }
    removed.iter().for_each(|directive| out.delete(directive.with_line(text)));
    if let Some(&first) = removed.first() {
        out.error(RULE, first, "the header is repeated, as when two files are joined")
            .repaired("merged into the first one");
    }
    if let (Some(first), Some(target)) = (module.header.target, target) {
        out.replace(first, target.of(text));
    }
    (version, target)
}
