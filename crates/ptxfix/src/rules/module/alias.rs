use ptxfix_syntax::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::SymbolId;
use crate::analysis::asm::{Asm, AsmText};
use crate::analysis::ir::{Declaration, Kind, Linkage, Module, Reference, Role, Symbol};
use crate::fix::{Context, Finding, Findings, Fix, Piece};
use crate::report::Rename;
use crate::rules::{Check, Phase, Rule};
use crate::target::Llc;
use crate::text::{lossy, quoted};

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
    checks: &[(Phase::Structure, Check::Reshape(check))],
};

fn check(cx: &Context<'_>, module: &mut Module<'_>, out: &mut Findings<'_>) {
    let mut aliases: Vec<SymbolId> =
        (0..module.symbols.len()).filter(|&id| alias_declaration(module, id).is_some()).collect();
    if aliases.is_empty() {
        return;
    }
    aliases.sort_by_cached_key(|&id| module.symbols[id].span());
    let targets = targets(module, &aliases);
    let in_asm = Asm::read(module, &AsmText::new(module, cx.llc))
        .map(|asm| asm.mentions.into_keys().collect())
        .unwrap_or_default();
    let has_fixed_mention = |symbol: &Symbol<'_>| symbol.has(Role::UseListOrder) || symbol.has(Role::Unread);
    let frozen = module.symbols.iter().map(has_fixed_mention).collect();
    let (local, exported): (Vec<_>, Vec<_>) = aliases.iter().partition(|&&id| module.symbols[id].is_local());
    let mut folder = Folder {
        is_gone: vec![false; module.symbols.len()],
        module,
        in_asm,
        frozen,
        vacated: FxHashSet::default(),
    };
    // Once the local ones are gone, it shows who uses a target itself.
    for group in [local, exported] {
        group.into_iter().for_each(|id: SymbolId| folder.judge(cx, id, targets[&id], out));
        for symbol in &mut folder.module.symbols {
            symbol.references.retain(|found| !folder.vacated.contains(&found.statement));
            symbol.references.sort_by_cached_key(|found| found.span);
        }
    }
    folder.module.remove(&folder.is_gone);
}

fn alias_declaration<'m>(module: &'m Module<'_>, id: SymbolId) -> Option<&'m Declaration> {
    module.symbols[id].declaration.as_ref().filter(|found| found.keyword.of(module.text) == b"alias")
}

/// What each alias stands for, through other aliases, where no cast or offset is in between.
fn targets(module: &Module<'_>, aliases: &[SymbolId]) -> FxHashMap<SymbolId, Option<SymbolId>> {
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
            next = declaration.value.and_then(|value| module.named_by(value));
        }
        known.extend(chain.into_iter().map(|id| (id, next)));
    }
    known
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

/// Folds aliases in the module's tables, so that the other rules see the result.
struct Folder<'f, 'm> {
    module: &'f mut Module<'m>,
    in_asm: FxHashSet<SymbolId>,
    /// For each symbol, whether it has a mention that no edit may touch or add to.
    frozen: Vec<bool>,
    is_gone: Vec<bool>,
    /// Where each removed statement starts.
    vacated: FxHashSet<u32>,
}

impl Folder<'_, '_> {
    fn judge(&mut self, cx: &Context<'_>, id: SymbolId, target: Option<SymbolId>, out: &mut Findings<'_>) {
        let (module, alias) = (&*self.module, &self.module.symbols[id]);
        let plan = target.ok_or("it is not a plain name for something that the module defines");
        let plan = plan.and_then(|target| self.obstacle(id, target).map_or(Ok(target), Err));
        let llc = if plan.is_ok() { cx.llc } else { module.readers(cx.llc) };
        let Some(problem) = problem(llc, alias, target.map(|target| &module.symbols[target])) else { return };
        let finding = RULE
            .error(alias.span(), format!("{} is an alias, {problem}", quoted(alias.shown())))
            .about(alias.shown());
        match plan {
            Ok(target) => self.fold(id, target, finding, out),
            Err(why) => {
                _ =
                    out.add(finding.advise(format!(
                        "it cannot be folded, since {why}; use the target itself in its place"
                    )))
            }
        }
    }

    fn obstacle(&self, alias_id: SymbolId, target_id: SymbolId) -> Option<&'static str> {
        let (module, [alias, target]) =
            (&self.module, [alias_id, target_id].map(|id| &self.module.symbols[id]));
        let is_replaceable = |symbol: &Symbol<'_>| {
            let word = symbol.declaration.as_ref().and_then(|found| found.linkage_word);
            word.is_some_and(|word| matches!(word.of(module.text), b"weak" | b"linkonce" | b"common"))
        };
        let is_own_use = |found: &Reference| found.statement as usize != alias.span().start();
        let loser = if alias.is_local() { alias } else { target };
        Some(match () {
            () if !loser.is_local() => "both names are exported",
            () if is_replaceable(target) => "the linker may replace its target",
            () if is_replaceable(alias) && target.uses().any(is_own_use) => {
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

    /// The mentions of the name that goes become copies of the one that stays, so they follow its renames.
    fn fold(&mut self, id: SymbolId, target: SymbolId, finding: Finding, out: &mut Findings<'_>) {
        let text = self.module.text;
        let is_exporting = !self.module.symbols[id].is_local();
        let Ok([alias, target]) = self.module.symbols.get_disjoint_mut([id, target]) else { return };
        let (Some(given), Some(taken)) = (&alias.declaration, &target.declaration) else { return };
        let (statement, old_name) = (given.span, quoted(target.shown()));
        let mut fix = Fix::deleting([statement.with_line(text)]);
        let (loser, winner) = if is_exporting { (&*target, given.name) } else { (&*alias, taken.name) };
        let mentions = loser.references.iter().filter(|found| !found.is_copy).map(|found| found.span);
        mentions
            .chain(is_exporting.then_some(taken.name))
            .for_each(|span| fix.rewrite(span, [Piece::Source(winner)]));
        if let Some(own) = taken.linkage_word.filter(|_| is_exporting) {
            match given.linkage_word {
                Some(word) => fix.replace(own, word.of(text)),
                None => fix.delete(Span::new(
                    own.start(),
                    own.end() + usize::from(text[own.end()..].starts_with(b" ")),
                )),
            }
        }
        let how = if is_exporting {
            format!("{old_name} now has this name itself")
        } else {
            format!("its uses now name {old_name}")
        };
        if !out.add(finding.repair(how, fix)) {
            return;
        }

        let loser = if is_exporting { &mut *target } else { &mut *alias };
        loser.references.iter_mut().for_each(|found| found.is_copy = true);
        if is_exporting {
            export(alias, target, out);
        }
        target.references.append(&mut alias.references);
        target.is_kernel |= alias.is_kernel;
        self.vacated.insert(statement.start() as u32);
        self.is_gone[id] = true;
    }
}

/// Gives a local symbol the name and the linkage of its alias.
fn export<'m>(alias: &Symbol<'m>, target: &mut Symbol<'m>, out: &mut Findings<'_>) {
    out.list_rename(Rename {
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
    if let (Some(given), Some(taken)) = (&alias.declaration, &mut target.declaration) {
        (taken.name, taken.linkage, taken.linkage_word) = (given.name, given.linkage, given.linkage_word);
    }
}
