use super::host_triple::bound_to_host;
use crate::analysis::ir::Module;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "no-kernel",
    title: "A module with no kernel",
    repairs: false,
    rejection: "",
    explanation: "The host can launch only a kernel, and ptxas keeps only what a kernel reaches. Of a module with none it \
        makes a cubin with no code, and says nothing. IR that was compiled for a CPU has no kernel.\n\n\
        The finding lists the functions that could be one. Name yours with `--kernel`. A library of device functions \
        needs no kernel: give `--relocatable`, and link it with the module that has one.",
    example: ir_example!("define void @fill(ptr %out) {\n  store float 1.0, ptr %out\n  ret void\n}\n"),
    options: "",
    messages: &[],
    checks: &[(Phase::Checks, Check::Ir(check))],
};

const MOST_CANDIDATES: usize = 100;

/// In a whole module with no kernel, the name of the likeliest one, and what `--kernel` could be given for each.
pub(crate) fn kernel_candidates(cx: &Context, module: &Module) -> Option<(Span, Vec<String>)> {
    let has_entry = |&asm: &Span| memchr::memmem::find(module.spelling(asm), b".entry").is_some();
    let is_part = cx.keeps_exports() || cx.is_excerpt || !module.is_read_whole();
    if !cx.runs(RULE.id) || is_part || module.has_kernel() || module.module_asm.iter().any(has_entry) {
        return None;
    }
    let (mut candidates, on_host) = (module.kernel_candidates(), bound_to_host(module));
    candidates.retain(|id| !on_host.contains(id));
    let names = module.telling_names(&candidates[..candidates.len().min(MOST_CANDIDATES)]);
    Some((module.symbols[*candidates.first()?].span(), names))
}

fn check(pass: &mut IrPass) {
    // With `--kernel`, the error about the name that was given lists them.
    let Some((first, candidates)) = pass.candidates.as_ref().filter(|_| pass.cx.options.kernel.is_empty())
    else {
        return;
    };
    let names = listed(&Vec::from_iter(candidates.iter().map(quoted)), "or");
    let finding = RULE
        .warning(*first, "no function is a kernel, so the cubin will have no code")
        .advise(format!("give --kernel with {names}, or --relocatable if another module has the kernel"));
    pass.out.add(match &candidates[..] {
        [only] => finding.remedied_by("kernel", only),
        _ => finding,
    });
}
