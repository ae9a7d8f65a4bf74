use ptxfix_syntax::Span;

use crate::analysis::asm::Asm;
use crate::analysis::ir;
use crate::fix::Finding;
use crate::report::Severity;
use crate::rules::{Check, IrPass, Phase, PtxPass, Rule, messages};
use crate::target::architecture;
use crate::target::features::{Version, words};
use crate::text::quoted;

pub(crate) const RULE: Rule = Rule {
    id: "unsynced-warp",
    title: "shfl or vote without .sync",
    repairs: false,
    rejection: "is not supported on .target sm_70 and higher from PTX ISA version 6.4",
    explanation: "From sm_70 on, the threads of a warp do not run in step, so `shfl` and `vote` need `.sync` and a mask \
        of the threads that take part. Only the author knows that mask. It is `0xffffffff` where the whole warp gets there.",
    example: ptx_example!(
        ".visible .entry broadcast(.param .u64 out)
{
	.reg .b64 %a;
	.reg .b32 %v;
	ld.param.u64 %a, [out];
	ld.global.u32 %v, [%a];
	shfl.idx.b32 %v, %v, 0, 31;
	st.global.u32 [%a], %v;
	ret;
}
"
    ),
    options: "",
    explains: &["without '.sync'"],
    may_explain: &[messages::NOT_LOWERED],
    checks: &[
        (Phase::Checks, Check::Ptx(in_ptx)),
        (Phase::Checks, Check::Asm(in_asm)),
        (Phase::Checks, Check::Ir(in_ir)),
    ],
};

fn finding(severity: Severity, name: &[u8], at: Span) -> Finding {
    RULE.finding(
        severity,
        at,
        format!("{} has no `.sync`, which sm_70 and later need from PTX 6.4 on", quoted(name)),
    )
    .about(name)
    .advise(
        "use the `.sync` form, with the mask of the threads that take part: `0xffffffff` for a whole warp",
    )
}

fn lacks_sync(name: &[u8]) -> bool {
    !words(name).contains(&&b"sync"[..])
}

fn report_opcodes(pass: &mut PtxPass<'_, '_>, severity: Severity) {
    for (opcode, places) in &pass.module.features {
        if matches!(words(opcode)[0], b"shfl" | b"vote") && lacks_sync(opcode) {
            pass.out.add(finding(severity, opcode, places[0]).at_each(places.iter().copied()));
        }
    }
}

fn in_ptx(pass: &mut PtxPass<'_, '_>) {
    match (pass.version, pass.target.map(|target| architecture(target.of(pass.module.text)))) {
        (Some(version), Some(70..)) if version >= Version(6, 4) => report_opcodes(pass, Severity::Error),
        (Some(_), Some(_)) => {}
        _ => report_opcodes(pass, Severity::Note),
    }
}

/// In IR, only the functions' attributes hint at the target.
fn may_be_new(module: &ir::Module<'_>) -> bool {
    module.architecture().is_none_or(|arch| architecture(arch.as_bytes()) >= 70)
}

fn in_asm(pass: &mut PtxPass<'_, '_>, asm: &Asm<'_>) {
    if may_be_new(asm.ir) {
        report_opcodes(pass, Severity::Warning);
    }
}

fn in_ir(pass: &mut IrPass<'_, '_>) {
    let module = pass.module;
    let calls = module.uses_of("llvm.nvvm.shfl.").chain(module.uses_of("llvm.nvvm.vote."));
    if may_be_new(module) {
        calls
            .filter(|(name, _)| lacks_sync(name))
            .for_each(|(name, at)| _ = pass.out.add(finding(Severity::Warning, name, at)));
    }
}
