use ptxfix_syntax::span::{line_end, line_start};

use crate::analysis::graph;
use crate::analysis::ptx::{Kind, Module, Prototype, Role};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "late-declaration",
    title: "A use before the declaration",
    repairs: true,
    rejection: "Call to 'helper' requires call prototype",
    explanation: "ptxas reads a module once, from the top. GCC prints declarations after their uses, and leaves it to \
        nvptx-as to sort them.\n\n\
        A function gets a prototype below the header. A variable moves there, after whatever its initializer names, \
        and GCC's marker comment moves with it.",
    example: ptx_example!(
        ".visible .entry start()
{
	call helper;
	st.global.u32 [done], 1;
	ret;
}

.func helper()
{
	ret;
}

.global .u32 done;
"
    ),
    options: "",
    messages: &[messages::UNKNOWN, messages::WRONG_BINDING],
    checks: &[(Phase::Layout, Check::Ptx(check))],
};

fn check(pass: &mut PtxPass) {
    let module = pass.module;
    let mut late = late_uses(module, &pass.rebound);
    late.retain(|&(id, _)| !module.doubt.covers(module.symbols[id].name));
    if late.is_empty() || !pass.cx.is_whole(module) {
        return;
    }
    let initializers = module.initializer_graph();
    let is_tangled =
        graph::walk(&initializers, 0..initializers.len()).cycles.iter().any(|(from, to)| from != to);
    let is_broken = module.header.is_nested || module.is_broken() || module.defined_twice().next().is_some();
    let kept = module.symbols.iter().enumerate().filter(|(id, _)| !pass.plan.names.contains_key(id));
    let locals = kept.filter(|(_, symbol)| symbol.kind == Kind::Label || symbol.is_register());
    let local_names: FxHashSet<&[u8]> = locals.map(|(_, symbol)| symbol.name).collect();

    let (mut findings, mut wanted) = (Vec::new(), Vec::new());
    for (id, at) in late {
        let symbol = &module.symbols[id];
        let message = format!("{} {} is used before it is declared", symbol.described(), quoted(symbol.name));
        let (finding, statement) =
            (RULE.error(at, message).about(symbol.name), module.statement_at(symbol.span.start()));
        let plan = match () {
            () if local_names.contains(symbol.name) && !pass.plan.names.contains_key(&id) => Err(
                "a label or a register has this name too, so moving the declaration up could change a use; rename one",
            ),
            () if at.start() < module.header.end => Err("put the header first"),
            () if is_broken => Err("the declarations cannot be sorted while one is incomplete or repeated"),
            () if symbol.is_function() => Ok("declared below the header"),
            () if is_tangled => Err("the declarations cannot be sorted while initializers form a cycle"),
            () if statement.is_none() || statement == module.statement_at(at.start()) => {
                Err("declare it in a statement of its own, above this one")
            }
            () => Ok("moved below the header"),
        };
        match plan {
            Ok(how) => {
                findings.push(finding.advise(how));
                wanted.push(id);
            }
            Err(why) => _ = pass.out.add(finding.advise(why)),
        }
    }
    pass.out.add_together(findings, hoist(module, &initializers, wanted, pass.cx.newline));
}

/// Each symbol of the module that is used too early, with its first use, in the order of the text.
fn late_uses(module: &Module, rebound: &[(SymbolId, Span)]) -> Vec<(SymbolId, Span)> {
    let uses =
        module.uses.iter().filter(|found| !matches!(found.role, Role::Marker | Role::Debug | Role::Branch));
    let mut late: Vec<(SymbolId, Span)> = (uses
        .map(|found| (found.symbol(), found.span))
        .chain(rebound.iter().copied()))
    .filter(|&(id, at)| at.start() < module.symbols[id].span.start() && module.symbols[id].is_global())
    .collect();
    late.sort_by_cached_key(|&(_, at)| at);
    let mut seen = FxHashSet::default();
    late.retain(|&(id, _)| seen.insert(id));
    late
}

/// Declares some symbols below the header, after whatever their initializers name.
fn hoist(module: &Module, initializers: &[Vec<usize>], symbols: Vec<SymbolId>, newline: &str) -> Fix {
    let starts = symbols.iter().filter_map(|&id| module.statement_at(module.symbols[id].span.start()));
    let statements = graph::walk(initializers, starts).order;
    let moved: FxHashSet<usize> = statements.iter().copied().collect();
    let in_moved = module.uses.iter().filter(|found| {
        found.role == Role::Initializer
            && module.statement_at(found.span.start()).is_some_and(|index| moved.contains(&index))
    });
    let mut wanted: FxHashSet<SymbolId> =
        symbols.into_iter().chain(in_moved.map(|found| found.symbol())).collect();

    let newline = Piece::literal(newline);
    let mut hoisted =
        Hoisted { text: module.text, pieces: vec![newline.clone()], newline, fix: Fix::default() };
    let prototypes = module.prototypes.iter().filter(|found| wanted.remove(&found.symbol));
    prototypes.for_each(|found| hoisted.declare(found));
    statements.iter().for_each(|&index| hoisted.take(module.variables[index].span));
    let (Hoisted { mut pieces, newline, mut fix, .. }, (at, is_line_end)) = (hoisted, below_header(module));
    pieces.extend((!is_line_end).then_some(newline));
    fix.rewrite(Span::at(at), pieces);
    fix
}

/// Where the header ends, with the comment that belongs to it, and whether its line ends there.
fn below_header(module: &Module) -> (usize, bool) {
    let (text, end) = (module.text, module.header.end);
    let rest = text[end..line_end(text, end)].trim_ascii();
    if !rest.is_empty() && !rest.starts_with(b"//") {
        return (end, false);
    }
    let mut end = line_end(text, end);
    if text[end..].trim_ascii_start().starts_with(b"// END PREAMBLE") {
        end = line_end(text, text.len() - text[end..].trim_ascii_start().len());
    }
    (end - usize::from(text[..end].ends_with(b"\r")), true)
}

/// The declarations that go below the header.
struct Hoisted<'m> {
    text: &'m [u8],
    newline: Piece,
    pieces: Vec<Piece>,
    /// Removes those that move.
    fix: Fix,
}

impl Hoisted<'_> {
    fn declare(&mut self, prototype: &Prototype) {
        if !prototype.has_body {
            return self.take(prototype.span);
        }
        let signature = Span::new(prototype.span.start(), prototype.signature_end);
        self.pieces.extend([self.newline.clone(), Piece::Source(signature)]);
        let interface = prototype.interface(self.text).into_iter();
        self.pieces
            .extend(interface.flat_map(|directive| [Piece::literal(" "), Piece::Source(directive.span)]));
        self.pieces.push(Piece::literal(";"));
    }

    /// Moves a statement, with GCC's marker comment above it.
    fn take(&mut self, mut statement: Span) {
        const LONGEST_MARKER: usize = 4096;
        let before = self.text[..statement.start()].trim_ascii_end();
        let window = &before[before.len().saturating_sub(LONGEST_MARKER)..];
        let above = window[line_start(window, window.len())..].trim_ascii_start();
        if above.starts_with(b"// BEGIN ") && above.contains(&b':') {
            statement = Span::new(before.len() - above.len(), statement.end());
        }
        self.pieces.extend([self.newline.clone(), Piece::Source(statement)]);
        self.fix.delete(statement.with_line(self.text));
    }
}
