use rustc_hash::{FxHashMap, FxHashSet};

use super::{Rule, RuleId};
use crate::error::Error;
use crate::findings::{Context, Findings, lossy, quoted};
use crate::ir::asm::AsmText;
use crate::ir::lex::{self, Lexer, Token};
use crate::ir::{Declaration, Kind, Linkage, Module, Role, Symbol, SymbolId, types};
use crate::ptx;
use crate::report::Rename;
use crate::sort;
use crate::span::Span;
use crate::toolchain::Llc;

pub(crate) const RULE: RuleId = "alias";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "An alias that llc cannot emit",
    repairs: true,
    rejection: "NVPTX aliasee must be a non-kernel function definition",
    explanation: "llc 14 and 16 reject every alias. Later releases take only a strong alias of a strong function that \
        is no kernel. Zig exports each kernel as an alias of a private one.\n\n\
        A local alias gives way to its target. An exported alias of a local symbol gives that symbol its name and \
        linkage, so the host finds the same name. Two exported names for one thing cannot be folded, and are reported.",
    example: ir_example!(
        "@fill = alias void (ptr), ptr @main.fill

define private ptx_kernel void @main.fill(ptr %out) {
  store float 1.0, ptr %out
  ret void
}
"
    ),
    options: "",
};

/// The token that spells each symbol that absorbed an alias, by the name in its declaration.
pub(crate) type Spellings = FxHashMap<Span, Span>;

/// Folds aliases in the module's tables, so that the other rules see the result.
pub(crate) fn fold(
    cx: &Context<'_>,
    module: &mut Module<'_>,
    out: &mut Findings,
) -> Result<Spellings, Error> {
    let text = module.text;
    let is_alias = |found: &Declaration| found.keyword.of(text) == b"alias";
    let mut aliases: Vec<SymbolId> = (0..module.symbols.len())
        .filter(|&id| module.symbols[id].declaration.as_ref().is_some_and(is_alias))
        .collect();
    if aliases.is_empty() || !cx.runs(RULE) {
        return Ok(Spellings::default());
    }
    sort::by(&mut aliases, |&id| module.symbols[id].span().start());
    let in_asm: FxHashSet<SymbolId> = {
        let asm_text = AsmText::new(module);
        asm_text.mentions(&ptx::rename::Plan::new(&asm_text.scan()?)).into_keys().collect()
    };
    let targets: Vec<_> = aliases.iter().map(|&id| target(module, id)).collect();

    let (mut is_gone, mut spellings) = (vec![false; module.symbols.len()], Spellings::default());
    let mut vacated = Vec::new();
    for (id, target) in aliases.into_iter().zip(targets) {
        let alias = &module.symbols[id];
        let Some(declaration) = &alias.declaration else { continue };
        let (name, statement) = (declaration.name, declaration.span);
        let plan =
            target.ok_or("it is not a plain name for something that the module defines").and_then(|target| {
                obstacle(
                    module,
                    alias,
                    &module.symbols[target],
                    in_asm.contains(&id),
                    in_asm.contains(&target),
                )
                .map_or(Ok(target), Err)
            });
        let llc = if plan.is_ok() { cx.llc } else { module.readers(cx.llc) };
        let Some(problem) = problem(llc, alias, target.map(|target| &module.symbols[target])) else {
            continue;
        };
        let found = out.error(RULE, name, format!("{} is an alias, {problem}", quoted(alias.shown())));
        let target = match plan {
            Ok(target) => target,
            Err(why) => {
                found.advise(format!("it cannot be folded, since {why}; use the target itself in its place"));
                continue;
            }
        };
        let (target_name, declared) = (lossy(&module.symbols[target].shown()), module.symbols[target].span());
        if alias.is_local() {
            found.repaired(format!("its uses now name {}", quoted(&target_name)));
            spellings.entry(declared).or_insert(declared);
        } else {
            found.repaired(format!("{} now has this name itself", quoted(&target_name)));
            spellings.insert(declared, name);
            export(module, id, target, out);
        }
        out.delete(statement.with_line(text));
        vacated.push(statement);
        let references = std::mem::take(&mut module.symbols[id].references);
        module.symbols[target].references.extend(references);
        module.symbols[target].is_kernel |= module.symbols[id].is_kernel;
        is_gone[id] = true;
    }
    module.remove(&is_gone);
    let is_vacated = |at: usize| {
        vacated.get(vacated.partition_point(|span| span.end() <= at)).is_some_and(|span| span.start() <= at)
    };
    for symbol in &mut module.symbols {
        symbol.references.retain(|found| !is_vacated(found.span.start()));
        sort::by(&mut symbol.references, |found| found.span.start());
    }
    Ok(spellings)
}

/// Edits the mentions of what [`fold`] left, unless a later rule has renamed it.
pub(crate) fn respell(
    module: &Module<'_>,
    spellings: &Spellings,
    is_renamed: impl Fn(SymbolId) -> bool,
    out: &mut Findings,
) {
    for (id, symbol) in module.symbols.iter().enumerate() {
        if let Some(spelling) = spellings.get(&symbol.span()).filter(|_| !is_renamed(id)) {
            crate::ir::rename::respell(module.text, symbol, spelling.of(module.text), out);
        }
    }
}

/// What an alias stands for, through other aliases, where no cast or offset is in between.
fn target(module: &Module<'_>, mut id: SymbolId) -> Option<SymbolId> {
    const LONGEST_CHAIN: usize = 16;
    for _ in 0..LONGEST_CHAIN {
        let declaration = module.symbols[id].declaration.as_ref()?;
        if declaration.keyword.of(module.text) != b"alias" {
            return (declaration.is_definition && declaration.kind != Kind::Alias).then_some(id);
        }
        let mut lexer = Lexer::new(&module.text[..declaration.span.end()], declaration.keyword.end());
        while !lexer.eat(",") && lexer.peek().0 != Token::End {
            lexer.skip();
        }
        types::parse(&mut lexer)?;
        let (Token::Global, name) = lexer.next() else { return None };
        id = *module.by_name.get(&lex::global_name(module.text, name))?;
    }
    None
}

fn linkage(symbol: &Symbol<'_>) -> Linkage {
    symbol.declaration.as_ref().map_or(Linkage::External, |found| found.linkage)
}

/// Why llc rejects an alias, as the end of a sentence.
fn problem(llc: Llc, alias: &Symbol<'_>, target: Option<&Symbol<'_>>) -> Option<&'static str> {
    let is_weak = |symbol: &Symbol<'_>| matches!(linkage(symbol), Linkage::Weak | Linkage::LinkOnce);
    match target {
        Some(target) if target.is_kernel => Some("and PTX has none for a kernel"),
        Some(target) if target.kind() == Kind::Variable => Some("and PTX has none for a variable"),
        _ if is_weak(alias) || target.is_some_and(is_weak) => {
            Some("and in PTX neither it nor its target can be weak")
        }
        Some(target) if target.text().is_none() => Some("and llc cannot spell its unnamed target there"),
        None if alias.references.iter().all(|found| found.role != Role::Callee) => {
            Some("and PTX has those only for whole functions")
        }
        _ if llc.may_predate(19) => Some("which llc rejects before release 19"),
        _ => None,
    }
}

fn obstacle(
    module: &Module<'_>,
    alias: &Symbol<'_>,
    target: &Symbol<'_>,
    alias_in_asm: bool,
    target_in_asm: bool,
) -> Option<&'static str> {
    let linkage_word =
        target.declaration.as_ref().and_then(|found| found.linkage_word).map(|word| word.of(module.text));
    let is_ordered =
        |symbol: &Symbol<'_>| symbol.references.iter().any(|found| found.role == Role::UseListOrder);
    let loser = if alias.is_local() { alias } else { target };
    Some(match () {
        () if !loser.is_local() => "both names are exported",
        () if matches!(linkage_word, Some(b"weak" | b"linkonce" | b"common")) => {
            "the linker may replace its target"
        }
        () if alias_in_asm || target_in_asm && !alias.is_local() => "inline asm spells the name",
        () if is_ordered(alias) || is_ordered(target) => "a `uselistorder` counts its uses",
        () if alias.text().is_none() || target.text().is_none() => "one of the two has only a number",
        () if loser.text().is_some_and(|name| module.comdats.contains_key(name)) => {
            "a comdat has the name too"
        }
        () => return None,
    })
}

/// Gives a local symbol the name and the linkage of its alias.
fn export(module: &mut Module<'_>, alias: SymbolId, target: SymbolId, out: &mut Findings) {
    let text = module.text;
    let Ok([alias, target]) = module.symbols.get_disjoint_mut([alias, target]) else { return };
    out.renames.push(Rename {
        from: lossy(&target.shown()),
        to: lossy(&alias.shown()),
        kind: target.described(),
        exported: false,
        line: 0,
        uses: target.references.len().saturating_sub(1),
        reason: "takes the name of its alias".to_owned(),
        span: target.span(),
    });
    target.name = alias.name.clone();
    if let (Some(given), Some(taken)) = (&alias.declaration, &mut target.declaration)
        && let Some(own) = taken.linkage_word
    {
        match given.linkage_word {
            Some(word) => out.replace(own, word.of(text)),
            None => out
                .delete(Span::new(own.start(), own.end() + usize::from(text[own.end()..].starts_with(b" ")))),
        }
        (taken.linkage, taken.linkage_word) = (given.linkage, given.linkage_word);
    }
}
