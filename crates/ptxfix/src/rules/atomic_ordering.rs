use super::{Rule, RuleId};
use crate::findings::{Context, Findings, lossy, quoted};
use crate::ir::Module;

pub(crate) const RULE: RuleId = "atomic-ordering";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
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
};

pub(crate) fn check(cx: &Context<'_>, module: &Module<'_>, out: &mut Findings) {
    const LONGEST: usize = 64;
    if !cx.runs(RULE) {
        return;
    }
    if !module.readers(cx.llc).may_predate(22) {
        return scopes(module, out);
    }
    for (found, mut lexer) in module.instructions(&["load", "store", "fence"]) {
        let mut words = std::iter::repeat_with(|| lexer.next().1.of(module.text)).take(LONGEST);
        if let Some(ordering @ (b"acquire" | b"release" | b"acq_rel" | b"seq_cst")) = words.find(|word| {
            matches!(*word, b"unordered" | b"monotonic" | b"acquire" | b"release" | b"acq_rel" | b"seq_cst")
        }) {
            let message = format!(
                "llc before 22 cannot lower a `{}` with `{}` ordering",
                lossy(found.opcode.of(module.text)),
                lossy(ordering)
            );
            out.error(RULE, found.opcode, message)
                .advise("use llc 22, or `monotonic` accesses and `llvm.nvvm.membar.sys`");
        }
    }
}

/// llc 22 has a fence only for the scopes of a GPU.
fn scopes(module: &Module<'_>, out: &mut Findings) {
    for (found, mut lexer) in module.instructions(&["fence"]) {
        if lexer.eat("syncscope")
            && lexer.eat("(")
            && !matches!(lexer.upcoming(), b"\"\"" | b"\"block\"" | b"\"cluster\"" | b"\"device\"")
        {
            out.error(
                RULE,
                found.opcode,
                format!("llc has no `fence` for the scope {}", quoted(lexer.upcoming())),
            )
            .advise("use `block`, `cluster`, `device`, or no scope");
        }
    }
}
