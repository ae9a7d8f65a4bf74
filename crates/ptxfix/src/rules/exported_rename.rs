use super::Rule;
use crate::findings::{Context, Findings, quoted};
use crate::renaming::Subject;
use crate::report::SymbolKind;

pub(crate) static RULE: Rule = Rule {
    id: "exported-rename",
    title: "A new name that others must learn",
    repairs: false,
    rejection: "Parsing error near '.fill': syntax error",
    explanation: "The host finds a kernel or a variable by its name, and so does the linker. PTX cannot spell the old \
        name at all, so such a symbol is renamed like any other, and each one is flagged.\n\n\
        Pass the new name to `cuModuleGetFunction` or `cuModuleGetGlobal`, and repair the other modules that mention \
        the symbol too. CUDA's and OpenMP's host code keep these names as strings, which ptxfix never edits.",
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
    if !subject.is_exported || !cx.runs(&RULE) {
        return;
    }
    let (relation, help) = match (subject.is_defined, subject.kind) {
        (false, _) => ("imported", "the module that defines it needs the same rename"),
        (true, SymbolKind::Kernel) => ("exported", "the host has to look it up by the new name"),
        (true, SymbolKind::Variable) => ("exported", "the host and other modules have to use the new name"),
        (true, _) => ("exported", "other modules have to use the new name"),
    };
    out.warning(
        &RULE,
        subject.span,
        format!("{relation} {} {} is now {}", subject.kind, quoted(subject.name), quoted(to)),
    )
    .advise(help);
}
