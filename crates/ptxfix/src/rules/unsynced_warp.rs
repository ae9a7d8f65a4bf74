use super::{Rule, RuleId};
use crate::findings::{Context, Findings, quoted};
use crate::ir;
use crate::ptx::features::{Version, words};
use crate::ptx::{Module, architecture};
use crate::report::Severity;
use crate::span::Span;

pub(crate) const RULE: RuleId = "unsynced-warp";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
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
};

/// The `shfl` and `vote` opcodes that lack `.sync`.
fn unsynced(module: &Module<'_>) -> Vec<Span> {
    let is_unsynced = |opcode: &[u8]| matches!(words(opcode)[..], [b"shfl" | b"vote", ref rest @ ..] if !rest.contains(&&b"sync"[..]));
    module.features.iter().filter(|(opcode, _)| is_unsynced(opcode)).map(|(_, &span)| span).collect()
}

fn report(cx: &Context<'_>, severity: Severity, name: &[u8], at: Span, out: &mut Findings) {
    if cx.runs(RULE) {
        out.report(RULE, severity, at, format!("{} has no `.sync`, which sm_70 and later need from PTX 6.4 on", quoted(name)))
            .advise("use the `.sync` form, with the mask of the threads that take part: `0xffffffff` for a whole warp");
    }
}

pub(crate) fn in_ptx(
    cx: &Context<'_>,
    module: &Module<'_>,
    version: Option<Version>,
    target: Option<Span>,
    out: &mut Findings,
) {
    let severity = match (version, target) {
        (Some(version), Some(target))
            if version >= Version(6, 4) && architecture(target.of(module.text)) >= 70 =>
        {
            Severity::Error
        }
        (Some(_), Some(_)) => return,
        _ => Severity::Note,
    };
    unsynced(module).into_iter().for_each(|at| report(cx, severity, at.of(module.text), at, out));
}

/// How bad it is in IR, where only the functions' attributes hint at the target.
fn severity_in(module: &ir::Module<'_>) -> Option<Severity> {
    module.architecture().is_none_or(|arch| architecture(arch.as_bytes()) >= 70).then_some(Severity::Warning)
}

pub(crate) fn in_asm(cx: &Context<'_>, module: &ir::Module<'_>, asm: &Module<'_>, out: &mut Findings) {
    for at in unsynced(asm) {
        severity_in(module).into_iter().for_each(|severity| report(cx, severity, at.of(asm.text), at, out));
    }
}

pub(crate) fn in_ir(cx: &Context<'_>, module: &ir::Module<'_>, out: &mut Findings) {
    for (name, symbol) in module.symbols.iter().filter_map(|symbol| Some((symbol.text()?, symbol))) {
        if (name.starts_with(b"llvm.nvvm.shfl.") || name.starts_with(b"llvm.nvvm.vote."))
            && !words(name).contains(&&b"sync"[..])
            && let (Some(first), Some(severity)) = (symbol.uses().next(), severity_in(module))
        {
            report(cx, severity, name, first.span, out);
        }
    }
}
