mod operands;
mod warp;

use ptxfix_isa::Gpu;

use crate::rules::External;
use crate::rules::convert;
use crate::rules::prelude::*;
use crate::toolchain::llc_knows;
use crate::toolchain::nvvm::{self, Need, PREFIX};

pub(crate) const RULE: Rule = Rule {
    id: "nvvm-intrinsic",
    title: "An NVVM intrinsic that this llc or GPU lacks",
    repairs: false,
    rejection: "Parsing error near '.nvvm': syntax error",
    explanation: "llc writes an `llvm.nvvm.*` name that it does not know as an extern, and ptxas stumbles over the dot. \
        One that it knows fails with `Cannot select` where the GPU or the PTX version is too old.\n\n\
        ptxfix has a table of these intrinsics, made by compiling a call of each with llc 14 to 22. It suggests \
        the nearest name for a wrong one, and says which release and which GPU a right one needs. The commands ask llc for \
        the PTX version, and for the GPU too if neither `--arch` nor the module names one.\n\n\
        libNVVM has a table of its own. Numba writes three intrinsics that only libNVVM has: `shfl.sync.i32`, `vote.sync` \
        and `match.all.sync`. Without `--nvvm`, they become inline asm, which both compilers take.",
    example: ir_example!(
        "define ptx_kernel void @number(ptr %out) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.thread.x()
  store i32 %thread, ptr %out
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.thread.x()
"
    ),
    options: "",
    messages: &[messages::DOTTED_EXTERN, &["Cannot select: intrinsic %{name}"]],
    checks: &[
        (Phase::Lowering, Check::Rewrite(warp::check)),
        (Phase::Checks, Check::Ir(check)),
        (Phase::Checks, Check::Ir(operands::check)),
    ],
};

fn check(pass: &mut IrPass) {
    for external in pass.externals.iter().filter(|found| found.name.starts_with(PREFIX)) {
        let finding = judge(pass, external);
        pass.out.add_all(
            finding.map(|finding| finding.covering(external.places.iter().copied()).about(&external.name)),
        );
    }
}

fn judge(pass: &mut IrPass, external: &External) -> Option<Finding> {
    let (cx, at, name) = (pass.cx, external.places[0], quoted(&external.name));
    let known = nvvm::needs(&external.name[PREFIX.len()..]);
    let chosen = cx.toolchain.chosen();
    let lacking = chosen.filter(|&toolchain| !nvvm::is_known_to(toolchain, &external.name[PREFIX.len()..]));
    let is_replaced =
        lacking.is_some() && convert::replaces_intrinsic(cx, &external.name.as_bytes()["llvm.".len()..]);
    // What stands in for it needs the same GPU.
    let counts = |release: u32| is_replaced || cx.options.nvvm || may_be_used(pass, release);
    let needs = Vec::from_iter(known.iter().filter(|(release, _)| counts(*release)).map(|&(_, need)| need));
    let Some(&need) = needs.last() else {
        return (chosen.is_none() || lacking.is_some()).then(|| unknown(pass, external, &known));
    };
    if lacking.is_some() && !is_replaced {
        let message = format!("libNVVM does not have {name} for this GPU");
        return Some(RULE.error(at, message).advise("use inline asm"));
    }

    let is_guarded = pass.module.reflects();
    let severity = if is_guarded { Severity::Warning } else { Severity::Error };
    let lack = |severity, rest: String| {
        RULE.finding(severity, at, format!("{name} needs {}, {rest}", need.described()))
    };
    let is_met = |gpu: Gpu| needs.iter().any(|need| need.is_met_by(gpu));
    match cx.gpu_of(pass.module) {
        Some(gpu) if !is_met(gpu) => {
            let finding = lack(severity, format!("and the GPU is {gpu}"))
                .advise("build for such a GPU, or do without it");
            let gpus = need.oldest_gpu().into_iter();
            return Some(gpus.fold(finding, |finding, gpu| finding.remedied_by("arch", gpu)));
        }
        None if cx.arch().is_none()
            && !is_guarded
            && !is_met(pass.out.build().gpu.unwrap_or_else(|| cx.default_gpu())) =>
        {
            let gpu =
                need.oldest_gpu().filter(|&gpu| cx.options.llvm.is_none_or(|llvm| llc_knows(llvm, gpu)))?;
            let help = format!("the commands build for {gpu}; choose another with `--arch`");
            let finding = lack(Severity::Note, "and the module names no GPU".to_owned());
            pass.out.add(finding.about(&external.name).advise(help).building_for(gpu));
        }
        _ => {}
    }
    // The llcs that need a stand-in have no 6.2.
    let ptx = needs.iter().filter_map(|need| need.ptx).max()?;
    pass.needing_ptx(RULE.id, at, &name, if is_replaced && ptx == 62 { 63 } else { ptx })
}

/// Whether a release is the chosen one, or else reads the output.
fn may_be_used(pass: &IrPass, release: u32) -> bool {
    let releases = pass.module.verification.limits.releases();
    pass.cx.options.llvm.map_or(release >= releases.first, |llvm| llvm.0 == release)
}

/// `known` has the releases that do know it.
fn unknown(pass: &IrPass, external: &External, known: &[(u32, Need)]) -> Finding {
    let (at, name) = (external.places[0], quoted(&external.name));
    let is_newer = |&release: &u32| pass.cx.options.llvm.is_some_and(|llvm| llvm.0 < release);
    let newer = known.iter().map(|&(release, _)| release).find(is_newer);
    match (newer, known.last()) {
        (Some(release), _) => RULE
            .error(at, format!("{name} is newer than {}", pass.cx.toolchain))
            .advise(format!("llc {release} knows it"))
            .remedied_by("llvm", release),
        (None, Some((release, _))) => RULE
            .error(at, format!("{name} is gone from the releases after {release}"))
            .advise("replace the call"),
        (None, None)
            if nvvm::is_known_to(Toolchain::libnvvm(pass.capability()), &external.name[PREFIX.len()..]) =>
        {
            RULE.error(at, format!("only libNVVM has {name}"))
                .advise("give `--nvvm` if that compiles the module, or else replace the call")
                .remedied_by("nvvm", true)
        }
        (None, None) => {
            let help = match nvvm::nearest(&external.name[PREFIX.len()..]) {
                Some(nearest) => format!("did you mean `{PREFIX}{nearest}`?"),
                None => "use the llc that belongs to your compiler, or replace the call".to_owned(),
            };
            RULE.error(at, format!("{name} is no intrinsic that llc 14 to 22 can compile")).advise(help)
        }
    }
}
