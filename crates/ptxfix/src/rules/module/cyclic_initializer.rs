use std::borrow::Cow;

use crate::analysis::graph;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "cyclic-initializer",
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
    messages: &[&[
        "Circular dependency found in global variable set",
        "Invalid initial value symbol '{name}'",
    ]],
    checks: &[(Phase::Checks, Check::Ir(in_ir)), (Phase::Checks, Check::Ptx(in_ptx))],
};

/// `names` gives each node's name and place.
fn report<'n>(
    edges: &[Vec<usize>],
    rejects_itself: bool,
    names: impl Fn(usize) -> (Cow<'n, [u8]>, Span),
    out: &mut Findings,
) {
    for (from, to) in graph::walk(edges, 0..edges.len()).cycles {
        let ((first, at), (last, _)) = (names(to), names(from));
        let message = match from == to {
            true if !rejects_itself => continue,
            true => format!(
                "an initializer in the declaration of {} points back at that declaration",
                quoted(&first)
            ),
            false => format!(
                "the initializers of {} and {} lead to each other, so neither can be declared first",
                quoted(&first),
                quoted(last)
            ),
        };
        let finding = RULE.error(at, message).about(first);
        out.add(finding.advise("leave one pointer null and store it at run time"));
    }
}

fn in_ir(pass: &mut IrPass) {
    let is_data = |own: &ir::Declaration| own.kind == ir::Kind::Variable && !pass.module.is_metadata(own);
    let mut variables = Vec::from_iter(pass.module.declarations().filter(|(_, own)| is_data(own)));
    variables.sort_by_cached_key(|(_, found)| found.statement.span);
    let mut edges = vec![Vec::new(); variables.len()];
    for (to, (symbol, _)) in variables.iter().enumerate() {
        for reference in symbol.references.iter().filter(|found| found.role == ir::Role::Initializer) {
            if let Ok(from) =
                variables.binary_search_by_key(&reference.statement, |(_, found)| found.statement.span)
            {
                edges[from].push(to);
            }
        }
    }
    report(&edges, true, |node| (variables[node].0.shown(), variables[node].1.name), pass.out);
}

fn in_ptx(pass: &mut PtxPass) {
    let module = pass.module;
    if pass.cx.is_whole(module) {
        let name = |node: usize| module.variables[node].names[0].0;
        let rejects_itself = pass.cx.cuda_may_predate(13, 5);
        let graph = module.initializer_graph();
        report(&graph, rejects_itself, |node| (name(node).of(module.text).into(), name(node)), pass.out);
    }
}
