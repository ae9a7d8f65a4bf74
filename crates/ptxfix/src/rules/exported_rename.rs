use super::{Rule, RuleId};
use crate::findings::{Context, Findings, quoted};
use crate::naming::{Namer, has_filler};
use crate::renaming::{Request, Subject};
use crate::report::{Severity, SymbolKind};
use crate::{ir, ptx};

pub(crate) const RULE: RuleId = "exported-rename";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "A new name that others must learn",
    repairs: false,
    rejection: "Parsing error near '.fill': syntax error",
    explanation: "The host finds a kernel or a variable by its name, and so does the linker. PTX cannot spell the old \
        name at all, so such a symbol is renamed like any other, and each one is flagged.\n\n\
        Pass the new name to `cuModuleGetFunction` or `cuModuleGetGlobal`, and repair the other modules that mention \
        the symbol too. CUDA's and OpenMP's host code keep these names as strings, which ptxfix never edits.\n\n\
        Files that are given in one call get the same new names. `--rename-map FILE` records them for the host, and \
        for modules that are repaired later.",
    example: ir_example!(
        "define ptx_kernel void @vec.fill(ptr %out) {
  store float 1.0, ptr %out
  ret void
}
"
    ),
    options: "",
};

pub(crate) fn flag(cx: &Context<'_>, out: &mut Findings, subject: &Subject<'_>, to: &str) {
    if subject.is_exported && cx.options.siblings.is_some() {
        let name = subject.name.strip_prefix(b"\x01").unwrap_or(subject.name);
        out.exports.renames.push((name.to_vec(), to.to_owned(), subject.kind));
    }
    if !subject.is_exported || !cx.runs(RULE) {
        return;
    }
    let (relation, help) = match (subject.is_defined, subject.kind) {
        (false, _) => ("imported", "the module that defines it needs the same rename"),
        (true, SymbolKind::Kernel) => ("exported", "the host has to look it up by the new name"),
        (true, SymbolKind::Variable) => ("exported", "the host and other modules have to use the new name"),
        (true, _) => ("exported", "other modules have to use the new name"),
    };
    out.warning(
        RULE,
        subject.span,
        format!("{relation} {} {} is now {}", subject.kind, quoted(subject.name), quoted(to)),
    )
    .advise(help);
}

/// The name that a sibling module has given an exported symbol, unless this module has a symbol of that name too.
fn agreed(
    cx: &Context<'_>,
    subject: &Subject<'_>,
    is_taken: impl Fn(&[u8]) -> bool,
    out: &mut Findings,
) -> Option<(String, Request)> {
    let siblings = cx.options.siblings.as_ref()?;
    out.exports.taken.extend(has_filler(subject.name).then(|| subject.name.to_vec()));
    let to = siblings
        .renames
        .get(subject.name)
        .filter(|to| subject.is_exported && to.as_bytes() != subject.name)?;
    if is_taken(to.as_bytes()) {
        out.error(
            RULE,
            subject.span,
            format!(
                "{} is {} in the rename map, and this module has another symbol of that name",
                quoted(subject.name),
                quoted(to)
            ),
        )
        .advise("remove that entry, and repair the modules in one call");
        return None;
    }
    Some((to.clone(), Request::new(RULE, Severity::Error, "has a new name in the other modules", "")))
}

pub(crate) fn follow_in_ir(
    cx: &Context<'_>,
    plan: &mut ir::rename::Plan<'_, '_>,
    is_uncertain: impl Fn(ir::SymbolId) -> bool,
    out: &mut Findings,
) {
    let (module, Some(siblings)) = (plan.module, &cx.options.siblings) else { return };
    siblings.reserve(&mut plan.namer);
    for (id, symbol) in module.symbols.iter().enumerate().filter(|&(id, _)| !is_uncertain(id)) {
        let found = symbol.printed().and_then(|name| {
            agreed(cx, &ir::rename::subject(symbol, name), |to| module.find(to).is_some(), out)
        });
        plan.choices[id] = found.map(|(name, request)| ir::rename::Choice { name, request });
    }
}

pub(crate) fn follow_in_ptx(
    cx: &Context<'_>,
    plan: &mut ptx::rename::Plan<'_, '_>,
    namer: &mut Namer,
    out: &mut Findings,
) {
    let (module, Some(siblings)) = (plan.module, &cx.options.siblings) else { return };
    siblings.reserve(namer);
    let names: rustc_hash::FxHashSet<&[u8]> = module.symbols.iter().map(|symbol| symbol.name).collect();
    for (id, symbol) in module.symbols.iter().enumerate() {
        if let Some((name, request)) = agreed(cx, &ptx::rename::subject(symbol), |to| names.contains(to), out)
        {
            plan.request_name(id, name, request);
        }
    }
}

/// Reports a symbol that keeps a name which ptxas rejects, because the host looks it up.
pub(crate) fn withhold(request: &Request, subject: &Subject<'_>, out: &mut Findings) {
    out.report(request.rule, request.severity, subject.span, request.message(subject))
        .advise("the host looks this name up, so it is kept; PTXFIX_RENAME_EXPORTED=1 or PTXFIX_RENAME_MAP allows the rename");
}
