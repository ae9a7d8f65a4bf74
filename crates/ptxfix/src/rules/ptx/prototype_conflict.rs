use ptxfix_syntax::ptx::{Tuning, lex};

use crate::analysis::ptx::{Linkage, Module, Prototype, Symbol};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "prototype-conflict",
    title: "A prototype that disagrees with its definition",
    repairs: true,
    rejection: "Inconsistent redefinition of variable 'helper'",
    explanation: "A prototype must come before the definition, and match its linkage, its `.noreturn`, its `.abi_preserve` and the exact type \
        of each parameter. Joining two modules breaks this, since one declares `.extern` what the other defines.\n\n\
        The prototype is made to match, or removed if it comes too late. Where the parameters differ in number, \
        size, alignment or between float and integer, the calls are wrong too, so that is only reported. So is an \
        `.extern` prototype of a function that is local to the module, since the two may be different functions.",
    example: ptx_example!(
        ".extern .func helper();

.visible .entry start()
{
	call helper;
	ret;
}

.visible .func helper()
{
	ret;
}
"
    ),
    options: "",
    messages: &[
        messages::DUPLICATE,
        messages::UNRESOLVED,
        &[
            "Inconsistent prototypes of '{name}'",
            "Prototype doesn't match for '{name}'",
            "variable '{name}' cannot be resolved by a",
        ],
    ],
    checks: &[(Phase::Checks, Check::Ptx(functions)), (Phase::Checks, Check::Ptx(variables))],
};

fn functions(pass: &mut PtxPass) {
    let module = pass.module;
    let mut prototypes: Vec<&Prototype> = module.prototypes.iter().collect();
    prototypes.sort_by_cached_key(|prototype| prototype.symbol);
    for group in prototypes.chunk_by(|one, other| one.symbol == other.symbol) {
        let model = group.iter().find(|found| found.has_body).unwrap_or(&group[0]);
        let (model, symbol) = (model, &module.symbols[group[0].symbol]);
        if module.doubt.covers(symbol.name) {
            continue;
        }
        for prototype in group.iter().filter(|found| found.span != model.span) {
            if let Some(finding) = reconcile(module, prototype, model) {
                pass.out.add(finding.about(symbol.name));
            }
        }
        if !symbol.is_defined && symbol.linkage != Linkage::Extern && pass.cx.is_whole(module) {
            let message = format!("{} is declared without `.extern`, and never defined", quoted(symbol.name));
            let finding = RULE.error(symbol.span, message);
            let finding = finding.about(symbol.name);
            pass.out.add(finding.advise("define it, or declare it `.extern` if another module does"));
        }
    }
}

fn variables(pass: &mut PtxPass) {
    let module = pass.module;
    let private = module.variables.iter().filter(|statement| statement.linkage == Linkage::Internal);
    for &(name, id) in private.flat_map(|statement| &statement.names) {
        let symbol = &module.symbols[id];
        let declaring = module.statement_at(symbol.span.start());
        if declaring.is_some_and(|first| module.variables[first].linkage == Linkage::Extern) {
            let shown = quoted(symbol.name);
            let message =
                format!("{shown} is declared `.extern` above, and defined here as local to the module");
            let help = "make this one `.visible` if they are one variable, or rename it if they are two";
            pass.out.add(RULE.error(name, message).about(symbol.name).advise(help));
        }
    }
}

/// Compares a prototype with the definition, or with the first prototype where there is none.
fn reconcile(module: &Module, prototype: &Prototype, model: &Prototype) -> Option<Finding> {
    let (text, symbol) = (module.text, &module.symbols[prototype.symbol]);
    let other = if model.has_body { "its definition" } else { "its first prototype" };
    let at = Span::new(prototype.span.start(), lex::opcode(text, prototype.span.start()));
    let finding =
        |problem: &str| RULE.error(at, format!("this prototype of {} {problem}", quoted(symbol.name)));
    let linkage = |found: &Prototype| found.linkage.map(|(linkage, _)| linkage);

    let Some(types) = differing_types(module, prototype, model).filter(|_| prototype.kind == model.kind)
    else {
        let finding = finding(&format!("does not take and return what {other} does"));
        return Some(finding.advise("the calls follow one of the two; correct the other"));
    };
    if model.has_body && linkage(prototype) == Some(Linkage::Extern) && !symbol.is_exported() {
        let help = "make the definition `.visible` if they are one function, or rename it if they are two";
        return Some(finding("imports it, and its definition is local to the module").advise(help));
    }
    if model.has_body && prototype.span.start() > model.span.start() {
        let fix = Fix::deleting([prototype.span.with_line(text)]);
        return Some(finding("comes after its definition").repair("removed", fix));
    }

    let (mut differences, mut fix) = (Vec::new(), Fix::default());
    let is_inherited = model.linkage.is_none() && linkage(prototype) != Some(Linkage::Extern);
    if model.has_body && linkage(prototype) != linkage(model) && !is_inherited {
        let wanted = model.linkage.map_or(Vec::new(), |(_, span)| [span.of(text), b" "].concat());
        match prototype.linkage {
            Some((_, own)) => fix.replace(Span::new(own.start(), lex::blanks(text, own.end())), wanted),
            None => fix.rewrite(at, [Piece::literal(wanted), Piece::Source(at)]),
        }
        differences.push("linkage");
    }
    if !types.is_empty() {
        types.into_iter().for_each(|(own, wanted)| fix.replace(own, wanted.of(text)));
        differences.push("types");
    }
    let (own, wanted) = (prototype.interface(text), model.interface(text));
    let meaning = |found: &&Tuning| (found.name.of(text), found.values.clone());
    if model.has_body && !own.iter().map(meaning).eq(wanted.iter().map(meaning)) {
        own.iter().for_each(|directive| fix.delete(directive.span));
        let pieces = wanted.iter().flat_map(|found| [Piece::literal(" "), Piece::Source(found.span)]);
        fix.rewrite(Span::at(prototype.signature_end), pieces);
        differences.push("directives");
    }
    (!differences.is_empty()).then(|| {
        finding(&format!("differs from {other} in its {}", differences.join(" and ")))
            .repair("changed to match", fix)
    })
}

/// The types that are spelled differently, provided that each parameter is passed alike.
fn differing_types(module: &Module, one: &Prototype, other: &Prototype) -> Option<Vec<(Span, Span)>> {
    let all = |prototype: &Prototype| &module.symbols[prototype.results.start..prototype.parameters.end];
    let pairs = || all(one).iter().zip(all(other));
    let spelling = |parameter: &Symbol| &parameter.type_span.of(module.text)[1..];
    let layout = |parameter: &Symbol| {
        let layout = parameter.layout;
        let array = layout.length.map(|length| (length, layout.alignment));
        (parameter.is_register(), layout.of_type.bits(), array)
    };
    // A call that passes a float does not fit an integer. Plain bits fit both.
    let are_at_odds = |one, other| {
        matches!([spelling(one)[0], spelling(other)[0]], [b'f', b'u' | b's'] | [b'u' | b's', b'f'])
    };
    let is_alike = one.results.len() == other.results.len()
        && one.parameters.len() == other.parameters.len()
        && pairs().all(|(one, other)| layout(one) == layout(other) && !are_at_odds(one, other));
    let differing = pairs().filter(|(one, other)| spelling(one) != spelling(other));
    is_alike.then(|| differing.map(|(one, other)| (one.type_span, other.type_span)).collect())
}
