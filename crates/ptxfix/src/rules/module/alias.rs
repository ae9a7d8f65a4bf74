use ptxfix_ir::dialects::NEWEST;

use crate::analysis::asm::AsmText;
use crate::analysis::ir::{self, Declaration, Kind, Linkage, Module, Role, Symbol};
use crate::report::Rename;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "alias",
    title: "An alias that llc cannot emit",
    repairs: true,
    rejection: "NVPTX aliasee must be a non-kernel function definition",
    explanation: "llc 14 and 16 reject every alias. Later releases take only a strong alias of a strong function that \
        is no kernel. Zig exports each kernel as an alias of a private one.\n\n\
        A local alias gives way to its target. An exported alias of a local symbol gives that symbol its name and \
        linkage, so the host finds the same name. Two exported names for one thing cannot be folded, and are reported. \
        So is a weak alias whose target has callers of its own, since the linker may replace only the alias.",
    example: ir_example!(
        "@fill = alias void (ptr), ptr @main.fill

define private ptx_kernel void @main.fill(ptr %out) {
  store float 1.0, ptr %out
  ret void
}
"
    ),
    options: "",
    messages: &[&[
        "Module has aliases",
        "NVPTX aliasee must be a non-kernel function definition",
        "NVPTX aliasee must not be '.weak'",
        "Parsing error near ';'",
    ]],
    // Once the local aliases are gone, it shows who uses a target itself.
    checks: &[
        (Phase::Pruning, Check::Rewrite(|pass| check(pass, true))),
        (Phase::Pruning, Check::Rewrite(|pass| check(pass, false))),
    ],
};

/// Checks the local aliases, or else the exported ones.
fn check(pass: &mut Rewrite, are_local: bool) {
    let (cx, module) = (pass.cx, pass.module);
    let is_wanted = |&id: &SymbolId| {
        alias_declaration(module, id).is_some() && module.symbols[id].is_local() == are_local
    };
    let mut aliases = Vec::from_iter((0..module.symbols.len()).filter(is_wanted));
    if aliases.is_empty() {
        return;
    }
    aliases.sort_by_cached_key(|&id| module.symbols[id].span());
    let targets = targets(module, &aliases);
    let in_asm =
        Asm::read(module, &AsmText::new(module, cx.toolchain)).map(|asm| asm.mentions.into_keys().collect());
    let has_fixed_mention = |symbol: &Symbol| symbol.has(Role::UseListOrder) || symbol.has(Role::Unread);
    let frozen = module.symbols.iter().map(has_fixed_mention).collect();
    let mut folder =
        Folder { module, in_asm: in_asm.unwrap_or_default(), frozen, exported: FxHashSet::default() };
    for id in aliases {
        let (alias, target) = (&module.symbols[id], targets[&id]);
        let plan = target.ok_or("it is not a plain name for something that the module defines");
        let plan = plan.and_then(|target| folder.obstacle(id, target).map_or(Ok(target), Err));
        let llc = if plan.is_ok() { cx.toolchain } else { pass.toolchain() };
        let Some(problem) = problem(llc, alias, target.map(|target| &module.symbols[target])) else {
            continue;
        };
        let message = format!("{} is an alias, {problem}", quoted(alias.shown()));
        let finding = RULE.error(alias.span(), message).about(alias.shown());
        match plan {
            Ok(target) => {
                let Some((how, fix)) = folded(module, alias, &module.symbols[target]) else { continue };
                let is_folded = pass.out.add(finding.repair(how, fix));
                folder.exported.extend((is_folded && !are_local).then_some(target))
            }
            Err(why) => {
                let help = format!("it cannot be folded, since {why}; use the target itself in its place");
                let finding = finding.advise(help);
                _ = pass.out.add(if problem == ONLY_BEFORE_19 {
                    finding.remedied_by("llvm", NEWEST)
                } else {
                    finding
                })
            }
        }
    }
}

fn alias_declaration<'m>(module: &'m Module, id: SymbolId) -> Option<&'m Declaration<'m>> {
    module.symbols[id].declaration.as_ref().filter(|declaration| declaration.has_keyword("alias"))
}

/// What each alias stands for, through other aliases, where no cast or offset is in between.
fn targets(module: &Module, aliases: &[SymbolId]) -> FxHashMap<SymbolId, Option<SymbolId>> {
    let mut known: FxHashMap<SymbolId, Option<SymbolId>> = FxHashMap::default();
    for &first in aliases {
        let (mut chain, mut next) = (Vec::new(), Some(first));
        while let Some(id) = next {
            if let Some(&target) = known.get(&id) {
                next = target;
                break;
            }
            let Some(declaration) = alias_declaration(module, id) else {
                next = next
                    .filter(|_| module.symbols[id].is_defined() && module.symbols[id].kind() != Kind::Alias);
                break;
            };
            // A cycle comes back to this entry.
            known.insert(id, None);
            chain.push(id);
            next = declaration.value().and_then(|value| module.symbol_of(value));
        }
        known.extend(chain.into_iter().map(|id| (id, next)));
    }
    known
}

fn linkage(symbol: &Symbol) -> Linkage {
    symbol.declaration.as_ref().map_or(Linkage::External, |found| found.linkage)
}

const ONLY_BEFORE_19: &str = "which llc rejects before release 19";

/// Why llc rejects an alias, as the end of a sentence.
fn problem(llc: Toolchain, alias: &Symbol, target: Option<&Symbol<'_>>) -> Option<&'static str> {
    let is_weak = |symbol: &Symbol| matches!(linkage(symbol), Linkage::Weak | Linkage::LinkOnce);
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
        _ if !llc.supports(Feature::Aliases) => Some(ONLY_BEFORE_19),
        _ => None,
    }
}

/// Decides which aliases can give way to their targets.
struct Folder<'m> {
    module: &'m Module<'m>,
    in_asm: FxHashSet<SymbolId>,
    /// For each symbol, whether it has a mention that no edit may touch or add to.
    frozen: Vec<bool>,
    /// The local symbols that have taken the name of an alias.
    exported: FxHashSet<SymbolId>,
}

impl Folder<'_> {
    fn obstacle(&self, alias_id: SymbolId, target_id: SymbolId) -> Option<&'static str> {
        let (module, [alias, target]) =
            (&self.module, [alias_id, target_id].map(|id| &self.module.symbols[id]));
        let is_replaceable = |symbol: &Symbol| {
            symbol
                .declaration
                .as_ref()
                .is_some_and(|own| ["weak", "linkonce", "common"].iter().any(|word| own.has_linkage(word)))
        };
        let loser = if alias.is_local() { alias } else { target };
        Some(match () {
            () if !loser.is_local() || self.exported.contains(&target_id) => "both names are exported",
            () if is_replaceable(target) => "the linker may replace its target",
            () if is_replaceable(alias)
                && target.uses().any(|mention| mention.statement.start() != alias.span().start()) =>
            {
                "the linker may replace it, and its target has uses of its own"
            }
            () if self.in_asm.contains(&alias_id)
                || self.in_asm.contains(&target_id) && !alias.is_local() =>
            {
                "inline asm spells the name"
            }
            () if self.frozen[alias_id] || self.frozen[target_id] => {
                "a `uselistorder`, or a statement that does not parse, has the name"
            }
            () if alias.text().is_none() || target.text().is_none() => "one of the two has only a number",
            () if loser.text().is_some_and(|name| module.comdats.contains_key(name)) => {
                "a comdat has the name too"
            }
            () => return None,
        })
    }
}

/// Says how an alias is folded, and gives the fix. A local alias gives way to its target. The target of an exported one
/// takes its name and its linkage.
fn folded(module: &Module, alias: &Symbol, target: &Symbol) -> Option<(String, Fix)> {
    let (given, taken, old_name) =
        (alias.declaration.as_ref()?, target.declaration.as_ref()?, quoted(target.shown()));
    let mut fix = Fix::deleting([given.statement.span.with_line(module.text)]);
    if alias.is_local() {
        alias.references.iter().for_each(|mention| fix.rewrite(mention.span, [Piece::Source(taken.name)]));
        return Some((format!("its uses now name {old_name}"), fix));
    }
    target.tokens().for_each(|token| fix.rewrite(token, [Piece::Source(given.name)]));
    match (taken.linkage_word?.span, given.linkage_word.filter(|_| given.linkage != Linkage::External)) {
        (own, Some(word)) => fix.replace(own, word.text),
        (own, None) => fix.delete_word(module.text, own),
    }
    let (names, uses) =
        ([target, alias].map(|own| lossy(&own.shown())), target.references.len().saturating_sub(1));
    let rename =
        Rename::new(names, ir::described(target), uses, "takes the name of its alias", target.span());
    Some((format!("{old_name} now has this name itself"), fix.list_rename(rename)))
}
