//! The repair that `unresolved-extern` and `link-libdevice` share: a library's definition takes a declaration's place.

use super::prelude::*;
use crate::analysis::asm::AsmText;
use crate::analysis::ir::{Module, Symbol};
use crate::fix::builder::HELPER_PREFIX;
use crate::link::{self, Linked};
use crate::toolchain::math::libdevice;

/// Links the functions of libdevice that a module uses, or else all the other symbols that a library has for it.
pub(super) fn check(pass: &mut Rewrite, rule: RuleId, of_libdevice: bool) {
    let (cx, module) = (pass.cx, pass.module);
    if !link::is_possible(cx, module) {
        return;
    }
    let asm_text = AsmText::new(module, cx.toolchain);
    let in_asm = Asm::read(module, &asm_text).map(|asm| asm.mentions).unwrap_or_default();
    let wanted = module.symbols.iter().enumerate().filter_map(|(id, symbol)| {
        let is_used =
            symbol.uses().next().is_some() || in_asm.get(&id).is_some_and(|found| !found.is_defined);
        let name = symbol.text().filter(|name| libdevice::has(name) == of_libdevice);
        Some((symbol, link::definition(cx, name.filter(|_| is_used && symbol.lacks_definition())?)?))
    });
    let (symbols, definitions): (Vec<_>, Vec<_>) = wanted.unzip();
    let Some((first, place)) =
        symbols.iter().map(|&own| (own, first_use(module, own))).min_by_key(|&(_, at)| at)
    else {
        return;
    };

    let mut linked = link::link(cx, module, &definitions, &pass.out.linked);
    let others = if symbols.len() > 1 { format!(" and {} more", symbols.len() - 1) } else { String::new() };
    let message = format!("the module uses {}{others} without a definition", quoted(first.shown()));
    let severity = if of_libdevice { Severity::Note } else { cx.severity_of_extern() };
    let finding = Finding::new(rule, severity, place, message).about(first.shown()).requested();
    if let Some(why) = linked.obstacles.first() {
        pass.out.add(
            finding
                .of_severity(Severity::Error)
                .advise(format!("it cannot be linked, since {why}"))
                .stopping(),
        );
        return;
    }
    let (cause, names) = (pass.out.locate_code(place), std::mem::take(&mut linked.names));
    let split = std::mem::take(&mut linked.split_variables);
    if !split.is_empty() {
        let message = format!(
            "this module gets a copy of its own of {}, and other linked code does not see it change",
            listed(&split, "and")
        );
        let help =
            "if they have to share it, link the library once, after joining the modules with llvm-link";
        pass.out.add(Finding::new(rule, Severity::Warning, place, message).advise(help));
    }
    let (how, block) = (summary(&linked), pass.out.linked.block);
    if pass.out.add(finding.repair(how, fix(pass, linked, block))) {
        pass.out.linked.names = names;
        pass.out.linked.cause.get_or_insert(cause);
    }
}

/// The first use of a symbol. Where that is in a helper which a repair has added, it is the first use of the helper.
fn first_use(module: &Module, symbol: &Symbol) -> Span {
    let Some(first) = symbol.uses().next() else { return symbol.span() };
    let user = first.function.map(|index| &module.symbols[module.functions[index as usize].symbol]);
    let helper = user.filter(|user| user.starts_with(HELPER_PREFIX));
    helper.and_then(|helper| helper.uses().next()).map_or(first.span, |outer| outer.span)
}

fn summary(linked: &Linked) -> String {
    let counts = [(linked.function_count, "function"), (linked.variable_count, "variable")];
    let counts = Vec::from_iter(
        counts.into_iter().filter(|&(count, _)| count > 0).map(|(count, noun)| counted(count, noun)),
    );
    let sources = Vec::from_iter(linked.sources.iter().map(quoted));
    format!("linked {} from {}", listed(&counts, "and"), listed(&sources, "and"))
}

/// `block` is the code that this run has linked already, which the new lines then join.
fn fix(pass: &Rewrite, linked: Linked, block: Option<Span>) -> Fix {
    let (module, newline) = (pass.module, pass.cx.newline);
    let mut fix = Fix::deleting(module.runs_of_lines(&linked.defined));
    // An order of uses is void once a symbol has more of them.
    let references = module.symbols.iter().flat_map(|symbol| &symbol.references);
    for order in references.filter(|found| found.role == ir::Role::UseListOrder) {
        fix.delete(order.statement.with_line(module.text));
    }
    match block {
        Some(block) => {
            fix.insert(Linked::end_of(block), linked.lines.join(newline) + newline);
            fix
        }
        None => fix.add_lines(linked.into_block()),
    }
}
