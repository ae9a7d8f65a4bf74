use super::{Rule, RuleId};
use crate::findings::{Context, Findings, quoted};
use crate::ptx::{Linkage, Module, Prototype, Symbol, lex};
use crate::sort;
use crate::span::Span;

pub(crate) const RULE: RuleId = "prototype-conflict";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "A prototype that disagrees with its definition",
    repairs: true,
    rejection: "Inconsistent redefinition of variable 'helper'",
    explanation: "A prototype must come before the definition, and match its linkage, its `.noreturn` and the exact type \
        of each parameter. Joining two modules breaks this, since one declares `.extern` what the other defines.\n\n\
        The prototype is made to match, or removed if it comes too late. Where the parameters differ in number, \
        size, alignment or between float and integer, the calls are wrong too, so that is only reported.",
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
};

pub(crate) fn check(cx: &Context<'_>, module: &Module<'_>, out: &mut Findings) {
    if !cx.runs(RULE) {
        return;
    }
    let mut prototypes: Vec<&Prototype> = module.prototypes.iter().collect();
    sort::by(&mut prototypes, |prototype| prototype.symbol);
    for group in prototypes.chunk_by(|a, b| a.symbol == b.symbol) {
        let (model, symbol) = (
            group.iter().find(|found| found.has_body).unwrap_or(&group[0]),
            &module.symbols[group[0].symbol],
        );
        for prototype in group
            .iter()
            .filter(|found| found.span != model.span && found.span.of(module.text).ends_with(b";"))
        {
            reconcile(module, prototype, model, out);
        }
        if !symbol.is_defined && symbol.linkage != Linkage::Extern && cx.is_whole(module) {
            out.error(
                RULE,
                symbol.span,
                format!("{} is declared without `.extern`, and never defined", quoted(symbol.name)),
            )
            .advise("define it, or declare it `.extern` if another module does");
        }
    }
    for statement in &module.variables {
        let (name, symbol) = (statement.first.0, &module.symbols[statement.first.1]);
        let is_after_extern = || {
            module
                .statement_at(symbol.span.start())
                .is_some_and(|first| module.variables[first].linkage == Linkage::Extern)
        };
        if statement.linkage == Linkage::Internal && name != symbol.span && is_after_extern() {
            out.error(
                RULE,
                name,
                format!(
                    "{} is declared `.extern` above, and defined here as local to the module",
                    quoted(symbol.name)
                ),
            )
            .advise("make this one `.visible` if they are one variable, or rename it if they are two");
        }
    }
}

/// Makes a prototype agree with the definition, or with the first prototype where there is none.
fn reconcile(module: &Module<'_>, prototype: &Prototype, model: &Prototype, out: &mut Findings) {
    let (text, name) = (module.text, quoted(module.symbols[prototype.symbol].name));
    let other = if model.has_body { "its definition" } else { "its first prototype" };
    let at = Span::new(prototype.span.start(), lex::opcode(text, prototype.span.start()));
    let Some(types) = differing_types(module, prototype, model).filter(|_| prototype.kind == model.kind)
    else {
        return out
            .error(RULE, at, format!("this prototype of {name} does not take and return what {other} does"))
            .advise("the calls follow one of the two; correct the other");
    };
    if model.has_body && prototype.span.start() > model.span.start() {
        out.delete(prototype.span.with_line(text));
        return out
            .error(RULE, at, format!("this prototype of {name} comes after its definition"))
            .repaired("removed");
    }

    let mut differences = Vec::new();
    let linkage = |found: &Prototype| found.linkage.map(|(linkage, _)| linkage);
    let is_inherited = model.linkage.is_none() && linkage(prototype) != Some(Linkage::Extern);
    if model.has_body && linkage(prototype) != linkage(model) && !is_inherited {
        let own = prototype
            .linkage
            .map_or(Span::at(at.start()), |(_, span)| Span::new(span.start(), lex::blanks(text, span.end())));
        out.replace(own, model.linkage.map_or(Vec::new(), |(_, span)| [span.of(text), b" "].concat()));
        differences.push("linkage");
    }
    if !types.is_empty() {
        types.into_iter().for_each(|(own, wanted)| out.replace(own, wanted.of(text)));
        differences.push("types");
    }
    if model.has_body && prototype.no_return.is_some() != model.no_return.is_some() {
        match prototype.no_return {
            Some(span) => out.delete(span),
            None => out.insert(prototype.signature_end, " .noreturn"),
        }
        differences.push("`.noreturn`");
    }
    if !differences.is_empty() {
        out.error(
            RULE,
            at,
            format!("this prototype of {name} differs from {other} in its {}", differences.join(" and ")),
        )
        .repaired("changed to match");
    }
}

/// The types that are spelled differently, provided that each parameter is passed alike.
fn differing_types(module: &Module<'_>, one: &Prototype, other: &Prototype) -> Option<Vec<(Span, Span)>> {
    let all = |prototype: &Prototype| &module.symbols[prototype.results.start..prototype.parameters.end];
    let pairs = || all(one).iter().zip(all(other));
    // A call that passes a float does not fit an integer. Plain bits fit both.
    let are_at_odds = |one: &Symbol<'_>, other: &Symbol<'_>| {
        matches!(
            [one, other].map(|found| found.type_span.of(module.text).get(1)),
            [Some(b'f'), Some(b'u' | b's')] | [Some(b'u' | b's'), Some(b'f')]
        )
    };
    let is_alike = one.results.len() == other.results.len()
        && one.parameters.len() == other.parameters.len()
        && pairs().all(|(one, other)| {
            layout(module.text, one) == layout(module.text, other) && !are_at_odds(one, other)
        });
    let types = pairs().map(|(one, other)| (one.type_span, other.type_span));
    is_alike.then(|| types.filter(|(one, other)| one.of(module.text) != other.of(module.text)).collect())
}

/// How a parameter is passed: in a register or not, its bits, and an array's alignment and length.
fn layout(text: &[u8], parameter: &Symbol<'_>) -> (bool, u32, Option<(u32, Option<u32>)>) {
    let spelling = parameter.type_span.of(text).get(1..).unwrap_or_default();
    let bits = lex::data_type(spelling).map_or(0, |(bits, _)| u32::from(bits));
    let array = parameter.is_array.then(|| {
        let before =
            text[..parameter.span.start()].rsplit(|byte| b",(".contains(byte)).next().unwrap_or_default();
        let alignment =
            before.split(|&byte| byte == b'.').find_map(|word| lex::integer(word.strip_prefix(b"align")?));
        let length =
            text[parameter.span.end()..].split(|byte| b"[]".contains(byte)).nth(1).and_then(lex::integer);
        (alignment.unwrap_or(bits / 8), length)
    });
    (parameter.is_register(), bits, array)
}
