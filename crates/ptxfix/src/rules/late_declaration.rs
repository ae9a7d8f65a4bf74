use rustc_hash::{FxHashMap, FxHashSet};

use super::{Rule, RuleId};
use crate::edit::{self, Edit};
use crate::findings::{Context, Findings, quoted};
use crate::graph;
use crate::ptx::{Kind, Module, Prototype, Role, SymbolId};
use crate::sort;
use crate::span::{Span, line_end, line_start};

pub(crate) const RULE: RuleId = "late-declaration";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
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
};

/// Runs after every other rule, so that what it moves has their edits.
pub(crate) fn check(
    cx: &Context<'_>,
    module: &Module<'_>,
    new_names: &FxHashMap<SymbolId, String>,
    stale_uses: &[(SymbolId, Span)],
    out: &mut Findings,
) {
    let mut late = late_uses(module, stale_uses);
    if late.is_empty() || !cx.runs(RULE) || !cx.is_whole(module) {
        return;
    }
    let initializers = module.initializer_graph();
    let is_tangled =
        graph::walk(&initializers, 0..initializers.len()).cycles.iter().any(|(from, to)| from != to);
    let header = [module.header.version, module.header.target, module.header.address_size];
    let is_broken = module.header.is_nested
        || header.into_iter().flatten().any(Span::is_empty)
        || !module.broken.is_empty()
        || module.defined_twice().next().is_some();
    let kept = module.symbols.iter().enumerate().filter(|(id, _)| !new_names.contains_key(id));
    let local_names: FxHashSet<&[u8]> = kept
        .filter(|(_, symbol)| symbol.kind == Kind::Label || symbol.is_register())
        .map(|(_, symbol)| symbol.name)
        .collect();
    late.retain(|&(id, at)| {
        let symbol = &module.symbols[id];
        let found = out.error(
            RULE,
            at,
            format!("{} {} is used before it is declared", symbol.described(), quoted(symbol.name)),
        );
        let statement = module.statement_at(symbol.span.start());
        match () {
            () if local_names.contains(symbol.name) && !new_names.contains_key(&id) => found
                .advise("a label or a register has this name too, so moving the declaration up could change a use; rename one"),
            () if at.start() < module.header.end => found.advise("put the header first"),
            () if is_broken => {
                found.advise("the declarations cannot be sorted while one is incomplete or repeated")
            }
            () if symbol.is_function() => found.repaired("declared below the header"),
            () if is_tangled => {
                found.advise("the declarations cannot be sorted while initializers form a cycle")
            }
            () if statement.is_none() || statement == module.statement_at(at.start()) => {
                found.advise("declare it in a statement of its own, above this one")
            }
            () => found.repaired("moved below the header"),
        }
        found.fixed
    });

    let statements = graph::walk(
        &initializers,
        late.iter().filter_map(|&(id, _)| module.statement_at(module.symbols[id].span.start())),
    )
    .order;
    let moved: FxHashSet<usize> = statements.iter().copied().collect();
    let in_moved = module.uses.iter().filter(|found| {
        found.role == Role::Initializer
            && module.statement_at(found.span.start()).is_some_and(|index| moved.contains(&index))
    });
    let mut wanted: FxHashSet<SymbolId> =
        late.iter().map(|&(id, _)| id).chain(in_moved.map(|found| found.symbol())).collect();

    sort::by(&mut out.edits, |edit| edit.span.start());
    let mut hoisted =
        Hoisted { module, given: cx.given, edits: &out.edits, lines: Vec::new(), vacated: Vec::new() };
    module
        .prototypes
        .iter()
        .filter(|prototype| wanted.remove(&prototype.symbol))
        .for_each(|prototype| hoisted.declare(prototype));
    statements.iter().for_each(|&index| hoisted.take(module.variables[index].span));
    let Hoisted { lines, vacated, .. } = hoisted;
    if !lines.is_empty() {
        vacated.into_iter().for_each(|span| out.delete(span));
        let newline = cx.newline.as_bytes();
        let (at, is_line_end) = below_header(module);
        out.insert(
            at,
            [newline, newline, &lines.join(newline), if is_line_end { b"" } else { newline }].concat(),
        );
    }
}

/// Each symbol of the module that is used too early, with its first use, in the order of the text.
fn late_uses(module: &Module<'_>, stale_uses: &[(SymbolId, Span)]) -> Vec<(SymbolId, Span)> {
    let mut first: FxHashMap<SymbolId, Span> = FxHashMap::default();
    let uses =
        module.uses.iter().filter(|found| !matches!(found.role, Role::Marker | Role::Debug | Role::Branch));
    for (id, at) in uses.map(|found| (found.symbol(), found.span)).chain(stale_uses.iter().copied()) {
        if at.start() < module.symbols[id].span.start() && module.symbols[id].is_global() {
            first.entry(id).or_insert(at);
        }
    }
    let mut late = Vec::from_iter(first);
    sort::by(&mut late, |(_, at)| at.start());
    late
}

/// Where the header ends, with the comment that belongs to it, and whether its line ends there.
fn below_header(module: &Module<'_>) -> (usize, bool) {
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
    module: &'m Module<'m>,
    given: &'m [u8],
    /// The other rules' edits, by their start.
    edits: &'m [Edit],
    lines: Vec<Vec<u8>>,
    vacated: Vec<Span>,
}

impl Hoisted<'_> {
    fn edited(&self, span: Span) -> Vec<u8> {
        let from = &self.edits[self.edits.partition_point(|edit| edit.span.start() < span.start())..];
        let inside = from
            .iter()
            .take_while(|edit| edit.span.start() < span.end())
            .filter(|edit| edit.span.end() <= span.end());
        let mut inside: Vec<Edit> = inside.cloned().collect();
        edit::settle(&mut inside, self.given);
        edit::apply(self.given, span, &inside)
    }

    fn declare(&mut self, prototype: &Prototype) {
        if prototype.has_body {
            let header = self.edited(Span::new(prototype.span.start(), prototype.signature_end));
            self.lines.push(
                [&header[..], if prototype.no_return.is_some() { &b" .noreturn;"[..] } else { b";" }]
                    .concat(),
            );
        } else {
            self.take(prototype.span);
        }
    }

    /// Moves a statement, with GCC's marker comment above it.
    fn take(&mut self, mut statement: Span) {
        let text = self.module.text;
        let before = text[..statement.start()].trim_ascii_end();
        let window = before.len().saturating_sub(4096);
        let above =
            before[window + line_start(&before[window..], before.len() - window)..].trim_ascii_start();
        if above.starts_with(b"// BEGIN ") && above.contains(&b':') {
            statement = Span::new(before.len() - above.len(), statement.end());
        }
        self.lines.push(self.edited(statement));
        self.vacated.push(statement.with_line(text));
    }
}
