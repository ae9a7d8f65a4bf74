use super::{Rule, RuleId};
use crate::findings::{Context, Findings, quoted};
use crate::sort;
use crate::span::Span;
use crate::{graph, ir, ptx};

pub(crate) const RULE: RuleId = "cyclic-initializer";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "Initializers that refer to each other",
    repairs: false,
    rejection: "Circular dependency found in global variable set",
    explanation: "A PTX initializer can name only what is declared above it, so variables that point at each other have \
        no valid order. One that points at itself fails too, except in PTX under CUDA 13.5. Leave one pointer null and \
        store it at run time, or use an index in its place.",
    example: ir_example!(
        "@head = addrspace(1) global ptr addrspace(1) @tail\n@tail = addrspace(1) global ptr addrspace(1) @head\n"
    ),
    options: "",
};

/// `names` holds each node's name and place.
fn report<'n>(
    edges: &[Vec<usize>],
    rejects_itself: bool,
    names: impl Fn(usize) -> (std::borrow::Cow<'n, [u8]>, Span),
    out: &mut Findings,
) {
    for (from, to) in graph::walk(edges, 0..edges.len()).cycles {
        let ((first, at), (last, _)) = (names(to), names(from));
        let message = match from == to {
            true if !rejects_itself => continue,
            true => format!(
                "an initializer in the declaration of {} points back at that declaration",
                quoted(first)
            ),
            false => format!(
                "the initializers of {} and {} lead to each other, so neither can be declared first",
                quoted(first),
                quoted(last)
            ),
        };
        out.error(RULE, at, message).advise("leave one pointer null and store it at run time");
    }
}

pub(crate) fn in_ir(cx: &Context<'_>, module: &ir::Module<'_>, out: &mut Findings) {
    let mut variables: Vec<_> = module
        .declarations()
        .filter(|(_, found)| found.kind == ir::Kind::Variable && !found.is_metadata && cx.runs(RULE))
        .collect();
    sort::by(&mut variables, |(_, found)| found.span.start());
    let mut edges = vec![Vec::new(); variables.len()];
    for (to, (symbol, _)) in variables.iter().enumerate() {
        for at in symbol
            .references
            .iter()
            .filter(|found| found.role == ir::Role::Initializer)
            .map(|found| found.span.start())
        {
            let from = variables.partition_point(|(_, found)| found.span.end() <= at);
            if variables.get(from).is_some_and(|(_, found)| found.span.start() <= at) {
                edges[from].push(to);
            }
        }
    }
    report(&edges, true, |node| (variables[node].0.shown(), variables[node].1.name), out);
}

pub(crate) fn in_ptx(cx: &Context<'_>, module: &ptx::Module<'_>, out: &mut Findings) {
    if cx.runs(RULE) && cx.is_whole(module) {
        let name = |node: usize| module.variables[node].first.0;
        report(
            &module.initializer_graph(),
            cx.cuda_may_predate(13, 5),
            |node| (name(node).of(module.text).into(), name(node)),
            out,
        );
    }
}
