use ptxfix_isa::{Gpu, Gpus};

use crate::analysis::ptx::Demand;
use crate::rules::prelude::*;
use crate::toolchain::{self, ptx_features};

pub(crate) const RULE: Rule = Rule {
    id: "ptx-target",
    title: "A .target that lacks a feature, or does not suit the GPU",
    repairs: true,
    rejection: "requires .target sm_80 or higher",
    explanation: "ptxas holds each instruction against the module's `.target`, and not against the GPU that it builds for. \
        With `--arch`, ptxfix raises `.target` to the lowest that has all the module's features, if that GPU can run it. \
        Without `--arch`, the GPU is the one that `.target` names.\n\n\
        Some features exist only under a target with `a`, which runs on that one GPU, or with `f`, which runs on its \
        family. `--allow ptx-target` changes `sm_120` to `sm_120a` for such a feature, and the commands then give ptxas \
        that name. It also lowers a `.target` above `--arch`, where the module uses nothing that the GPU lacks.\n\n\
        In IR, llc writes the `.target`. Inline asm is held against `--arch`, or else the functions' `target-cpu`.",
    example: ".version 7.8
.target sm_75
.address_size 64

.visible .entry total(.param .u64 out)
{
	.reg .b64 %a;
	.reg .b32 %v;
	ld.param.u64 %a, [out];
	ld.global.u32 %v, [%a];
	redux.sync.add.u32 %v, %v, 0xffffffff;
	st.global.u32 [%a], %v;
	ret;
}
",
    options: "--arch sm_80",
    messages: &[&[
        "requires .target {} or higher",
        "not supported on .target '",
        "Unsupported .target '{name}'",
        "SM version specified by {token} is higher than default SM version assumed",
        "with .target '{name}' cannot be compiled",
        "Value '{name}' is not defined for option 'gpu-name'",
    ]],
    checks: &[
        (Phase::Target, Check::Ptx(in_ptx)),
        (Phase::Target, Check::Asm(in_asm)),
        (Phase::Target, Check::Ir(in_ir)),
    ],
};

/// Reports an `--arch` that the toolkit cannot build for.
fn check_arch(cx: &Context, at: Span, out: &mut Findings) {
    let Some(arch) = cx.arch() else { return };
    let finding = match (cx.gpu(), cx.options.cuda) {
        (None, _) if arch.is_newer_than_table() => {
            RULE.note(at, format!("{arch} is newer than ptxfix, so what it has goes unchecked")).unchecked()
        }
        (None, _) => RULE.error(at, format!("there is no GPU {arch} to build for")),
        (Some(gpu), Some(cuda)) if is_dropped(cx, gpu) => RULE
            .error(at, format!("CUDA {cuda} no longer builds for {gpu}"))
            .advise(format!("use a toolkit before CUDA {}", gpu.dropped_by().unwrap_or_default())),
        (Some(gpu), Some(cuda)) if !cx.cuda_reads(gpu.version()) => {
            RULE.error(at, format!("CUDA {cuda} does not know {gpu}")).advise("use a newer toolkit")
        }
        _ => return,
    };
    out.add(finding.about(arch.to_string()));
}

fn is_dropped(cx: &Context, gpu: Gpu) -> bool {
    cx.options.cuda.zip(gpu.dropped_by()).is_some_and(|(cuda, dropped)| cuda.major >= dropped)
}

fn in_ir(pass: &mut IrPass) {
    check_arch(pass.cx, pass.module.triple.map(|triple| triple.span).unwrap_or_default(), pass.out);
}

fn in_ptx(pass: &mut PtxPass) {
    let (cx, text) = (pass.cx, pass.module.text);
    check_arch(cx, pass.target.unwrap_or_default(), pass.out);
    match (pass.target, pass.gpu) {
        (Some(at), Some(stated)) => {
            check_options(pass, stated);
            against_target(pass, at, stated);
        }
        (Some(at), None) => {
            let finding = match pass.may_be_newer() {
                true => RULE
                    .note(
                        at,
                        format!(
                            "{} is newer than ptxfix, so what it has goes unchecked",
                            quoted(at.of(text))
                        ),
                    )
                    .unchecked(),
                false => RULE.error(at, format!("{} is no GPU that CUDA 13.5 knows", quoted(at.of(text)))),
            };
            pass.out.add(finding.about(at.of(text)));
        }
        // A piece of a module has only the GPU to go by.
        (None, _) => against_gpu(pass, cx.gpu(), Severity::Error),
    }
}

fn check_options(pass: &mut PtxPass, stated: Gpu) {
    let module = pass.module;
    let find = |word| module.target_option(word);
    if let Some(at) = find("map_f64_to_f32").filter(|_| stated.number() >= 13) {
        pass.out.add(RULE.error(at, "`map_f64_to_f32` is only for a target before sm_13"));
    }
    if let Some(at) = find("texmode_independent").filter(|_| find("texmode_unified").is_some()) {
        pass.out
            .add(RULE.error(at, "a module has one texture mode, and this one also has `texmode_unified`"));
    }
}

/// The demands that none of some targets meets.
fn unmet(pass: &PtxPass, targets: Gpus) -> Vec<(Demand, Gpus)> {
    let known = pass.demands.iter().filter_map(|demand| Some((demand, demand.need?.gpus)));
    let unmet = known.filter(|&(_, gpus)| pass.has_table() && gpus & targets == Gpus::NONE);
    unmet.map(|(demand, gpus)| (demand.clone(), gpus)).collect()
}

fn lack(severity: Severity, demand: &Demand, gpus: Gpus, but: &str) -> Finding {
    let lowest: Vec<String> = gpus.lowest().iter().map(Gpu::to_string).collect();
    let uses = if demand.uses > 1 { format!(" (used {} times)", demand.uses) } else { String::new() };
    let message =
        format!("{}{uses} needs {}, {but}", ptx_features::described(&demand.feature), listed(&lowest, "or"));
    let finding = RULE.finding(severity, demand.first, message).about(&demand.feature);
    finding.lasting_fix(format!(
        "build for {}, or keep this code from other GPUs with `__CUDA_ARCH__`",
        listed(&lowest, "or")
    ))
}

fn against_target(pass: &mut PtxPass, at: Span, stated: Gpu) {
    let cx = pass.cx;
    let gpu = cx.gpu().unwrap_or(stated);
    let runnable: Gpus =
        Gpu::all().filter(|target| target.runs_on(gpu) && cx.cuda_reads(target.version())).collect();
    let runnable = runnable | Gpus::from_iter([stated].into_iter().filter(|stated| stated.runs_on(gpu)));
    let impossible = unmet(pass, runnable);
    match cx.gpu() {
        None => suggest_gpu(pass, &impossible, stated),
        Some(gpu) => {
            let but = format!("and the module is for {gpu}");
            impossible
                .iter()
                .for_each(|(demand, gpus)| _ = pass.out.add(lack(Severity::Error, demand, *gpus, &but)));
        }
    }

    let possible = pass.demands.iter().filter_map(|demand| demand.need).map(|need| need.gpus & runnable);
    let suitable = possible.filter(|&gpus| gpus != Gpus::NONE).fold(runnable, |all, one| all & one);
    let mut lacking = unmet(pass, Gpus::from_iter([stated]));
    lacking.retain(|(_, gpus)| *gpus & runnable != Gpus::NONE);
    let findings: Vec<Finding> = match stated.runs_on(gpu) {
        true => lacking
            .iter()
            .map(|(demand, gpus)| {
                lack(Severity::Error, demand, *gpus, &format!("and the module has `.target {stated}`"))
            })
            .collect(),
        false if impossible.is_empty() => vec![
            RULE.error(at, format!("a module with `.target {stated}` cannot run on {gpu}"))
                .about(stated.to_string())
                .lasting_fix(format!("build for {gpu}")),
        ],
        false => return,
    };
    if let Some(chosen) = choose(suitable, stated, gpu).filter(|_| !findings.is_empty()) {
        change(pass, findings, at, chosen, stated.runs_on(gpu) && is_promised(chosen, gpu));
    } else {
        findings.into_iter().for_each(|finding| _ = pass.out.add(finding));
    }
    name_for_ptxas(pass, at, gpu);
}

/// Where one later GPU has all that the target lacks, the target is the one error, and the other uses are notes.
fn suggest_gpu(pass: &mut PtxPass, lacking: &[(Demand, Gpus)], stated: Gpu) {
    let for_all = lacking.iter().fold(Gpus::ALL, |all, (_, gpus)| all & *gpus).lowest().first().copied();
    for (index, (demand, gpus)) in lacking.iter().enumerate() {
        let severity = if index > 0 && for_all.is_some() { Severity::Note } else { Severity::Error };
        let finding = lack(severity, demand, *gpus, &format!("and the module has `.target {stated}`"));
        pass.out.add(
            match for_all.or(gpus.lowest().first().copied()).filter(|_| severity == Severity::Error) {
                Some(gpu) if !stated.runs_on(gpu) => finding.advise(format!(
                    "{stated} does not have it; if the module is for {gpu}, say so in `.target`"
                )),
                Some(gpu) => finding
                    .advise(format!("if it is for such a GPU, give `--arch {gpu}` to have `.target` raised"))
                    .remedied_by("arch", gpu),
                None => finding,
            },
        );
    }
}

/// Whether `--arch` has a suffix that is as specific as a target's.
fn is_promised(target: Gpu, gpu: Gpu) -> bool {
    target.suffix().is_none() || gpu.suffix() == Some('a') || target.suffix() == gpu.suffix()
}

/// The plain target that is nearest to the stated one, or else a specific one of the GPU itself.
fn choose(suitable: Gpus, stated: Gpu, gpu: Gpu) -> Option<Gpu> {
    let plain = || suitable.iter().filter(|target| target.suffix().is_none());
    let nearest = if stated.runs_on(gpu) { plain().find(|&target| target > stated) } else { plain().last() };
    let own = || {
        let namesakes = suitable.iter().filter(|target| target.number() == gpu.number());
        namesakes.max_by_key(|&target| (target == gpu, target))
    };
    nearest.or_else(own)
}

fn change(pass: &mut PtxPass, findings: Vec<Finding>, at: Span, chosen: Gpu, is_certain: bool) {
    let (fix, how) = (Fix::replacing(at, chosen.to_string()), format!("changed to `.target {chosen}`"));
    let findings = findings
        .into_iter()
        .map(|finding| if is_certain { finding.advise(&how) } else { finding.guessing(&how) });
    if pass.out.add_together(findings.collect(), fix) {
        pass.gpu = Some(chosen);
    }
}

/// Says where ptxas needs another `-arch` than the GPU's plain name or the module's target.
fn name_for_ptxas(pass: &mut PtxPass, at: Span, gpu: Gpu) {
    let Some(target) = pass.gpu.filter(|target| target.runs_on(gpu)) else { return };
    if target.suffix() == Some('a') && gpu.suffix() != Some('a') {
        // One chip has two numbers.
        let name = Gpu::named(format!("sm_{}a", gpu.number()).as_bytes()).unwrap_or(target);
        let finding =
            RULE.warning(at, format!("ptxas builds `.target {target}` only as {name}, and not as {gpu}"));
        pass.out
            .add(finding.building_for(name).advise(format!("give it `-arch={name}`, as the commands do")));
    } else if let Some(cuda) =
        pass.cx.options.cuda.filter(|_| pass.cx.arch().is_none() && is_dropped(pass.cx, target))
    {
        let finding =
            RULE.note(at, format!("CUDA {cuda} no longer builds for {target}")).about(target.to_string());
        pass.out.add(finding.advise("it still reads the module, for a later GPU; name that with `--arch`"));
    }
}

fn against_gpu(pass: &mut PtxPass, gpu: Option<Gpu>, severity: Severity) {
    let Some(gpu) = gpu else { return };
    for (demand, gpus) in unmet(pass, Gpus::from_iter([gpu])) {
        let finding = lack(severity, &demand, gpus, &format!("and the module is for {gpu}"));
        let finding = if severity == Severity::Error { finding } else { finding.unchecked() };
        let specific = gpus.iter().filter(|target| target.number() == gpu.number()).last();
        pass.out.add(specific.into_iter().fold(finding, |finding, name| {
            finding.advise(format!("give `--arch {name}`")).remedied_by("arch", name)
        }));
    }
}

fn in_asm(pass: &mut PtxPass, asm: &Asm) {
    pass.gpu = pass.cx.gpu_of(asm.ir);
    against_gpu(pass, pass.gpu, if asm.ir.reflects() { Severity::Warning } else { Severity::Error });
    check_llc(pass);
    if pass.gpu.is_some() || pass.cx.arch().is_some() {
        return;
    }
    let suitable =
        pass.demands.iter().filter_map(|demand| demand.need).fold(Gpus::ALL, |all, need| all & need.gpus);
    let default = pass.cx.default_gpu();
    let unmet = unmet(pass, Gpus::from_iter([default]));
    let Some(((demand, gpus), chosen)) = unmet.first().zip(suitable.lowest().first().copied()) else {
        return against_gpu(pass, Some(default), Severity::Warning);
    };
    let finding = lack(Severity::Note, demand, *gpus, "and the module names no GPU");
    let help = format!("the commands build for {chosen}; choose another with `--arch`");
    pass.out.add(finding.building_for(chosen).advise(help));
    pass.gpu = Some(chosen);
}

/// For a GPU that llc does not know, the commands name an older one, which may lack what the asm needs.
fn check_llc(pass: &mut PtxPass) {
    let chosen = pass.gpu.zip(pass.cx.options.llvm);
    let Some((gpu, llvm)) = chosen.filter(|&(gpu, llvm)| !toolchain::llc_knows(llvm, gpu)) else {
        return;
    };
    let unmet = unmet(pass, toolchain::known_to_llc(llvm, gpu).into_iter().collect());
    if let Some((demand, gpus)) = unmet.iter().find(|(_, gpus)| gpus.contains(gpu)) {
        let finding = lack(Severity::Error, demand, *gpus, &format!("and llc {llvm} does not know {gpu}"));
        pass.out.add(finding.advise("use a newer llc, or an older GPU that has it"));
    }
}
