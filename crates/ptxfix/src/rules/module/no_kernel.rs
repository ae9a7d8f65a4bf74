use crate::rules::{Check, IrPass, Phase, Rule};
use crate::text::{listed, quoted};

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

fn check(pass: &mut IrPass<'_, '_>) {
    let (cx, module) = (pass.cx, pass.module);
    let has_entry_in_asm =
        module.module_asm.iter().any(|asm| memchr::memmem::find(asm.of(module.text), b".entry").is_some());
    let is_part = cx.keeps_exports() || cx.is_excerpt || !module.is_read_whole();
    if is_part || module.has_kernel() || has_entry_in_asm {
        return;
    }
    let mut candidates = module.kernel_candidates();
    let Some(&first) = candidates.first() else { return };
    candidates.truncate(MOST_CANDIDATES);
    pass.candidates = module.telling_names(&candidates);
    // The error about the name that was given lists them too.
    if !cx.options.kernel.is_empty() {
        return;
    }
    let names = listed(&Vec::from_iter(pass.candidates.iter().map(quoted)), "or");
    let finding = RULE
        .warning(module.symbols[first].span(), "no function is a kernel, so the cubin will have no code")
        .advise(format!("give --kernel with {names}, or --relocatable if another module has the kernel"));
    pass.out.add(match &pass.candidates[..] {
        [only] => finding.remedied_by("kernel", only),
        _ => finding,
    });
}
