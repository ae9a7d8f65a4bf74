use ptxfix_syntax::ir::lex::{self, is_name_byte};

use crate::analysis::ir::{Kind, Module, Name, Role};
use crate::rules::prelude::*;
use crate::toolchain::panics::readable;

pub(crate) const RULE: Rule = Rule {
    id: "unreached-code",
    title: "Code that no kernel reaches",
    repairs: true,
    rejection: "",
    explanation: "llc and ptxas judge all of a module, so a `main` or a wrapper for Python can fail the build of a kernel \
        that never calls it. With `--kernel`, each function and variable that no kernel reaches is dropped.\n\n\
        What `llvm.used` lists stays, and so does what inline asm names. With `--relocatable`, or with several files, \
        every exported definition stays. Global constructors go unless they touch a variable that a kernel uses. To keep \
        a variable that only the host reads, give `--skip unreached-code`.",
    example: ir_example!(
        "define void @fill(ptr %out) {
  store float 1.0, ptr %out
  ret void
}

define i32 @main() {
  ret i32 0
}
"
    ),
    options: "--kernel fill",
    messages: &[],
    // Once more after a panic handler has lost its body, and after a format has got a copy.
    checks: &[
        (Phase::Kernels, Check::Rewrite(check)),
        (Phase::Structure, Check::Rewrite(check)),
        (Phase::Pruning, Check::Rewrite(check)),
    ],
};

fn check(pass: &mut Rewrite) {
    let (cx, module) = (pass.cx, pass.module);
    let is_found = |wanted: &String| {
        let found = module.functions_called(wanted);
        let is_kernel =
            |&id: &SymbolId| module.function_behind(id).is_some_and(|id| module.symbols[id].is_kernel);
        found.len() == 1 && found.iter().all(is_kernel) || found.is_empty() && cx.siblings.exist
    };
    // Dropping the function that a mistyped name was meant for would lose it.
    if cx.options.kernel.is_empty() || !pass.is_whole() || !cx.options.kernel.iter().all(is_found) {
        return;
    }
    let is_live = module.reached(&[], cx.keeps_exports());
    // A repair may leave a function's declaration unused, and a second run must not find that.
    let stays = |id: SymbolId| {
        let symbol = &module.symbols[id];
        let is_unused = symbol.references.iter().all(|found| found.role == Role::Redeclaration);
        is_live[id] || symbol.kind() == Kind::Function && !symbol.is_defined() && is_unused
    };
    let mut dead = Vec::from_iter(
        (0..module.symbols.len()).filter(|&id| !stays(id) && module.symbols[id].declaration.is_some()),
    );
    dead.sort_by_cached_key(|&id| module.symbols[id].span());
    let shown = dead.iter().map(|&id| &module.symbols[id]).filter(|symbol| symbol.is_defined());
    let (functions, variables): (Vec<_>, Vec<_>) = shown.partition(|symbol| symbol.kind() == Kind::Function);
    let Some(first) = dead.first().map(|&id| *functions.first().unwrap_or(&&module.symbols[id])) else {
        return;
    };

    let counts = [(functions.len(), "function"), (variables.len(), "variable")];
    let present = counts.into_iter().filter(|&(count, _)| count > 0);
    let counts = Vec::from_iter(present.map(|(count, noun)| counted(count, noun)));
    let message = match &counts[..] {
        [] => format!("no kernel uses {}", counted(dead.len(), "declaration")),
        _ => format!("no kernel reaches {}", listed(&counts, "and")),
    };
    let names =
        Vec::from_iter(functions.iter().chain(&variables).map(|symbol| quoted(readable(&symbol.shown()))));
    let how = format!("dropped {}", listed(&names, "and"));
    pass.out.add(RULE.note(first.span(), message).requested().repair(how.trim_end(), removal(module, &dead)));
}

/// `dead` is in the order of the text.
fn removal(module: &Module, dead: &[SymbolId]) -> Fix {
    let text = module.text;
    let mut gone = Vec::from_iter(dead.iter().filter_map(|&id| module.lines_of(id)));
    let mentions = dead.iter().flat_map(|&id| &module.symbols[id].references);
    let repeated = mentions.filter(|found| found.role == Role::Redeclaration);
    gone.extend(repeated.map(|found| lines_of_redeclaration(module, found.statement)));
    gone.sort_by_cached_key(|&span| span);
    let is_in = |spans: &[Span], span: Span| {
        let count = spans.partition_point(|found| found.start() <= span.start());
        spans[..count].last().is_some_and(|found| found.contains(span))
    };
    let is_dead = |name: &[u8]| module.find(name).is_none_or(|id| is_in(&gone, module.symbols[id].span()));
    let mut statements = Vec::new();
    for statement in module.outline() {
        let StatementKind::Comdat(token) = statement.kind else { continue };
        let name = lex::decode(text, token);
        if is_dead(&name) && module.comdats[&name].iter().all(|&place| place == token || is_in(&gone, place))
        {
            statements.push(statement.span);
        }
    }
    // An order of uses is void once some of them go.
    let references = || module.symbols.iter().flat_map(|symbol| &symbol.references);
    let orders = references().filter(|found| found.role == Role::UseListOrder && !is_in(&gone, found.span));
    statements.extend(orders.map(|found| found.statement));
    gone.extend(statements.into_iter().map(|statement| module.with_gap(statement.with_line(text))));
    gone.sort_by_cached_key(|&span| span);
    gone.dedup();

    let mut fix = Fix::deleting(gone.iter().copied());
    let mut numbers = Vec::new();
    for &id in dead {
        let mentions = module.symbols[id].references.iter().filter(|found| !is_in(&gone, found.span));
        mentions.for_each(|found| fix.replace(found.span, "null"));
        numbers.extend(module.symbols[id].name.number());
    }
    // LLVM 14 and 16 allow no gap in the numbers.
    numbers.sort_unstable();
    for symbol in &module.symbols {
        if let Name::Number(number) = symbol.name
            && let Err(gaps @ 1..) = numbers.binary_search(&number)
        {
            let kept = symbol.tokens().filter(|&span| !is_in(&gone, span));
            fix.respell(text, kept, &format!("@{}", number as usize - gaps), is_name_byte);
        }
    }
    fix
}

/// A second declaration or definition of a symbol, given its statement.
fn lines_of_redeclaration(module: &Module, header: Span) -> Span {
    let function = module.functions.binary_search_by_key(&header, |function| function.statement.span);
    function.map_or(header, |index| module.functions[index].summary.span).with_line(module.text)
}
