use rustc_hash::{FxHashMap, FxHashSet};

use super::{Rule, RuleId};
use crate::findings::{Context, Findings, in_all, quoted};
use crate::ir::Module;
use crate::ir::lex::{Lexer, Token};
use crate::report::Severity;
use crate::sort;
use crate::span::Span;

pub(crate) const RULE: RuleId = "stack-protector";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "A stack protector",
    repairs: true,
    rejection: "unable to lower stackguard",
    explanation: "`ssp`, `sspstrong` and `sspreq` ask for a canary and for `__stack_chk_fail`, and a GPU has neither. \
        The attribute is removed. A program that keeps within its buffers does the same without it.\n\n\
        `ssp` and `sspstrong` matter only in some functions with an `alloca`. `--minimal` removes them from every \
        function that has one.",
    example: ir_example!(
        "define ptx_kernel void @fill(ptr %out) sspreq {\n  store float 1.0, ptr %out\n  ret void\n}\n"
    ),
    options: "",
};

fn tokens(text: &[u8], within: Span) -> impl Iterator<Item = Span> {
    let mut lexer = Lexer::new(&text[..within.end()], within.start());
    std::iter::from_fn(move || {
        Some(lexer.next()).filter(|(token, _)| *token != Token::End).map(|(_, span)| span)
    })
}

pub(crate) fn check(cx: &Context<'_>, module: &Module<'_>, out: &mut Findings) {
    let text = module.text;
    let is_protector = |word: &Span| matches!(word.of(text), b"ssp" | b"sspstrong" | b"sspreq");
    let in_groups: FxHashMap<&[u8], Vec<Span>> = module
        .attribute_groups
        .iter()
        .map(|(&name, &group)| (name, tokens(text, group).filter(is_protector).collect()))
        .collect();
    let (mut words, mut needed) = (Vec::new(), FxHashSet::default());
    for function in module.functions.iter().filter(|_| cx.runs(RULE)) {
        for token in tokens(text, function.attributes) {
            let own = is_protector(&token).then_some(token);
            for word in own.into_iter().chain(in_groups.get(token.of(text)).into_iter().flatten().copied()) {
                words.push(word);
                needed.extend((function.has_alloca || word.of(text) == b"sspreq").then_some(word));
            }
        }
    }
    words.retain(|word| cx.wants(needed.contains(word)));
    sort::by(&mut words, |word| word.start());
    words.dedup();
    for &word in &words {
        let before = text[..word.start()].trim_ascii_end();
        // LLVM refuses a group with no attribute, and ignores a string that it does not know.
        if before.ends_with(b"{")
            && !matches!(Lexer::new(text, word.end()).upcoming(), [b'"' | b'a'..=b'z', ..])
        {
            out.replace(word, "\"no-stack-protector\"");
        } else {
            out.delete(Span::new(
                word.start() - usize::from(text[..word.start()].ends_with(b" ")),
                word.end(),
            ));
        }
    }
    if let Some(&first) = words.iter().find(|word| needed.contains(word)).or(words.first()) {
        let message = format!(
            "{} asks for a stack protector, which llc cannot make for a GPU{}",
            quoted(first.of(text)),
            in_all(words.len())
        );
        out.report(RULE, Severity::of_edit(!needed.is_empty()), first, message).repaired("removed");
    }
}
