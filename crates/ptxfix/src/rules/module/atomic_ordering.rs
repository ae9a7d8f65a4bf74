use crate::rules::{Check, IrPass, Phase, Rule};
use crate::text::{lossy, quoted};

pub(crate) const RULE: Rule = Rule {
    id: "atomic-ordering",
    title: "A fence, or an ordered load or store",
    repairs: false,
    rejection: "AtomicFence",
    explanation: "Before release 22, llc cannot lower `fence`, or an atomic load or store that is stronger than \
        `monotonic`. Weakening one would change the program. Use llc 22, or a `monotonic` access beside \
        `llvm.nvvm.membar.gl` or `llvm.nvvm.membar.sys`.",
    example: ir_example!(
        "define ptx_kernel void @publish(ptr %flag) {\n  fence seq_cst\n  store atomic i32 1, ptr %flag monotonic, align 4\n  ret void\n}\n"
    ),
    options: "--llvm 19",
    messages: &[&[
        "Cannot select: {} = Atomic{math}",
        "Cannot select: {} = AtomicFence",
        "Cannot select: {} = AtomicLoad",
        "Cannot select: {} = AtomicStore",
        "NVPTX backend does not support syncscope",
    ]],
    checks: &[(Phase::Checks, Check::Ir(check))],
};

fn check(pass: &mut IrPass<'_, '_>) {
    let (module, may_be_old) = (pass.module, pass.readers().may_predate(22));
    for (site, instruction) in module
        .instructions(|opcode, site| site.has_modifiers && matches!(opcode, b"load" | b"store" | b"fence"))
    {
        let opcode = site.opcode.of(module.text);
        let mut words = instruction.modifiers.iter().map(|word| word.of(module.text));
        let ordering = words.find(|word| matches!(*word, b"acquire" | b"release" | b"acq_rel" | b"seq_cst"));
        let finding = match (ordering, instruction.scope.map(|scope| scope.of(module.text))) {
            (Some(ordering), _) if may_be_old => RULE
                .error(
                    site.opcode,
                    format!(
                        "llc before 22 cannot lower a `{}` with `{}` ordering",
                        lossy(opcode),
                        lossy(ordering)
                    ),
                )
                .advise("use llc 22, or `monotonic` accesses and `llvm.nvvm.membar.sys`")
                .remedied_by("llvm", 22),
            // llc 22 has a fence only for the scopes of a GPU.
            (_, Some(scope))
                if opcode == b"fence" && !matches!(scope, b"" | b"block" | b"cluster" | b"device") =>
            {
                RULE.error(site.opcode, format!("llc has no `fence` for the scope {}", quoted(scope)))
                    .advise("use `block`, `cluster`, `device`, or no scope")
            }
            _ => continue,
        };
        pass.out.add(finding.about(opcode));
    }
}
