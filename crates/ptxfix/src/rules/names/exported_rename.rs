use crate::fix::names::{Plan, Symbols};
use crate::report::SymbolKind;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "exported-rename",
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
    messages: &[messages::BAD_NAME],
    checks: &[
        (Phase::Checks, Check::Ir(|pass| flag(&pass.plan, pass.out))),
        (Phase::Checks, Check::PtxAndAsm(|pass| flag(&pass.plan, pass.out))),
    ],
};

fn flag(plan: &Plan, out: &mut Findings) {
    for (subject, to) in &plan.exported {
        let (relation, help) = match (subject.is_defined, subject.kind) {
            (false, _) => ("imported", "the module that defines it needs the same rename"),
            (true, SymbolKind::Kernel) => ("exported", "the host has to look it up by the new name"),
            (true, SymbolKind::Variable) => {
                ("exported", "the host and other modules have to use the new name")
            }
            (true, _) => ("exported", "other modules have to use the new name"),
        };
        let message = format!("{relation} {} {} is now {}", subject.kind, quoted(&subject.name), quoted(to));
        out.add(RULE.warning(subject.span, message).about(&subject.name).advise(help));
    }
}

/// Asks for the names that the other modules have given the exported symbols. `illegal-name` calls this
/// before it picks any, so that skipping this rule only silences the warnings.
pub(super) fn follow(cx: &Context, symbols: &impl Symbols, plan: &mut Plan, out: &mut Findings) {
    if cx.siblings.renames.is_empty() {
        return;
    }
    let rule = if cx.runs(RULE.id) { &RULE } else { &super::illegal_name::RULE };
    let subjects: Vec<_> = (0..symbols.count()).map(|id| symbols.subject(id)).collect();
    let names: FxHashSet<&[u8]> = subjects.iter().map(|subject| subject.link_name()).collect();
    let subjects = subjects.iter().enumerate();
    for (id, subject) in subjects.filter(|(_, subject)| subject.is_exported && !subject.span.is_empty()) {
        let name = subject.link_name();
        let Some(to) = cx.siblings.renames.get(name).filter(|to| to.as_bytes() != name) else { continue };
        if names.contains(to.as_bytes()) {
            let message = format!(
                "{} is {} in the rename map, and this module has another symbol of that name",
                quoted(name),
                quoted(to)
            );
            let finding = rule.error(subject.span, message).about(name);
            out.add(finding.advise("remove that entry, and repair the modules in one call"));
        } else {
            let request = Request::new(rule.id, Severity::Error, "has a new name in the other modules", "");
            plan.request(id, request.to(to.clone()));
        }
    }
}
