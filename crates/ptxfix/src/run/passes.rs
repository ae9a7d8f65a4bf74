//! Runs the rules, phase by phase.

use ptxfix_isa::Version;

use super::externals;
use super::outcome::Repair;
use super::together::Exports;
use crate::analysis::asm::{Asm, AsmText};
use crate::analysis::{ir, ptx};
use crate::build::{self, Command};
use crate::convert::{self, Goal};
use crate::error::Error;
use crate::fix::calls::Redirects;
use crate::fix::names::{Plan, PtxSymbols};
use crate::fix::{Context, Findings, Frame, Splice};
use crate::options::Language;
use crate::report::ExternalCall;
use crate::rules::{BARE_RULES, Check, IrPass, Phase, PtxPass, Rewrite};

pub(super) enum Module<'a> {
    Ir(Box<ir::Module<'a>>),
    Ptx(Box<ptx::Module<'a>>),
}

impl<'a> Module<'a> {
    pub fn read(code: &'a [u8], language: Language) -> Result<Self, Error> {
        Ok(match language {
            Language::LlvmIr => Self::Ir(ir::Module::read(code).into()),
            Language::Ptx => Self::Ptx(ptx::Module::read(code)?.into()),
        })
    }

    pub fn parses(&self) -> bool {
        match self {
            Self::Ir(module) => module.flaws.is_empty(),
            Self::Ptx(module) => module.flaws.is_empty(),
        }
    }
}

/// What the passes give besides their findings.
#[derive(Default)]
pub(super) struct Results {
    pub externals: Vec<ExternalCall>,
    pub commands: Vec<Command>,
    pub exports: Exports,
    /// The text has no header, or has gaps.
    pub is_piece: bool,
    /// The edits of the code.
    pub splices: Vec<Splice>,
    pub candidates: Vec<String>,
}

pub(super) fn run(
    cx: &Context<'_>,
    module: Module<'_>,
    withheld: Option<&'static str>,
) -> Result<Repair, Error> {
    let language = if matches!(module, Module::Ir(_)) { Language::LlvmIr } else { Language::Ptx };
    let is_retargeted = cx.options.retarget && matches!(&module, Module::Ir(module) if !module.is_for_gpu());
    let cx = &Context { is_retargeted, ..*cx };
    let mut out = Findings::new(cx, withheld);
    for check in checks(cx, Phase::Input) {
        if let Check::Paste(check) = check {
            check(cx, language, &mut out);
        }
    }
    out.frame = Frame::Code;
    let results = match module {
        Module::Ir(module) => rewritten(cx, *module, 0, &mut out)?,
        Module::Ptx(module) => {
            let results = on_ptx(cx, &module, &mut out);
            Results { splices: out.splices(module.text), ..results }
        }
    };
    Ok(Repair::new(cx.reading, language, out, results))
}

/// The checks of a phase, in the order of the registry.
fn checks(cx: &Context<'_>, phase: Phase) -> impl Iterator<Item = Check> {
    let of_all_phases = BARE_RULES.iter().filter(|rule| cx.runs(rule.id)).flat_map(|rule| rule.checks);
    of_all_phases.filter(move |(own, _)| *own == phase).map(|&(_, check)| check)
}

fn on_ptx<'p>(cx: &'p Context<'p>, module: &'p ptx::Module<'p>, out: &mut Findings<'_>) -> Results {
    let mut pass = PtxPass::new(cx, module, Plan::for_ptx(cx, module), out);
    ptx_phases(&mut pass, None);
    if pass.out.is_stopped {
        return Results::default();
    }
    let commands = build::for_ptx(&pass);
    let exports = Exports::new(&PtxSymbols::new(module), pass.plan, cx.siblings);
    Results {
        commands,
        exports,
        externals: externals::located(pass.externals, pass.out),
        is_piece: !cx.is_whole(module),
        ..Results::default()
    }
}

fn ptx_phases(pass: &mut PtxPass<'_, '_>, asm: Option<&Asm<'_>>) {
    let (cx, module) = (pass.cx, pass.module);
    for phase in Phase::ALL {
        for check in checks(cx, phase) {
            match (check, asm) {
                (Check::Ptx(check), None) | (Check::PtxAndAsm(check), _) => check(pass),
                (Check::Asm(check), Some(asm)) => check(pass, asm),
                _ => {}
            }
            if pass.out.is_stopped {
                return;
            }
        }
        if phase == Phase::Names {
            pass.plan.apply(cx, &mut PtxSymbols::new(module), pass.out);
            if asm.is_none() {
                pass.externals = externals::in_ptx(pass);
            }
        }
    }
}

/// Runs the rewrites after the first `done`, each on the text that the last has left, and then the other checks.
fn rewritten(
    cx: &Context<'_>,
    module: ir::Module<'_>,
    done: usize,
    out: &mut Findings<'_>,
) -> Result<Results, Error> {
    let text = module.text;
    let rewrites = Phase::ALL.into_iter().flat_map(|phase| checks(cx, phase));
    for (index, check) in rewrites.enumerate().skip(done) {
        let Check::Rewrite(check) = check else { continue };
        let mut pass = Rewrite { cx, module: &module, out, redirects: Redirects::new(cx, &module) };
        check(&mut pass);
        pass.redirects.finish(pass.out);
        if out.is_stopped {
            return Ok(Results { splices: out.splices(text), ..Results::default() });
        }
        if let Some(edited) = out.rewritten(text) {
            drop(module);
            return rewritten(cx, ir::Module::read(&edited), index + 1, out);
        }
    }
    let goal = Goal::new(cx, &module)
        .filter(|goal| convert::obstacle(cx, &module).is_none() && !goal.is_met_by(&module));
    out.will_convert = goal.is_some();
    let mut results = on_ir(cx, module, out)?;
    let Some(goal) = goal else { return Ok(Results { splices: out.splices(text), ..results }) };

    out.frame = Frame::Code;
    let edited = out.rewritten(text);
    let text = edited.as_deref().unwrap_or(text);
    let converted = convert::convert(cx, text, goal, out);
    externals::replace(&mut results.externals, &converted.replaced);
    Ok(Results { splices: out.ending_with(text, converted.splices), ..results })
}

fn on_ir(cx: &Context<'_>, mut module: ir::Module<'_>, out: &mut Findings<'_>) -> Result<Results, Error> {
    for check in checks(cx, Phase::Structure) {
        if let Check::Reshape(check) = check {
            check(cx, &mut module, out);
        }
    }
    let asm_text = AsmText::new(&module, module.readers(cx.llc));
    let asm = Asm::read(&module, &asm_text)?;
    let mut pass = IrPass::new(cx, &asm, out);
    for phase in Phase::ALL {
        for check in checks(cx, phase) {
            if let Check::Ir(check) = check {
                check(&mut pass);
            }
        }
        match phase {
            Phase::Calls => pass.redirects.finish(pass.out),
            Phase::Names => {
                pass.plan.apply(cx, &mut &asm, pass.out);
                pass.externals = externals::in_ir(&pass);
            }
            _ => {}
        }
    }

    pass.out.frame = Frame::Asm(asm_text.origins.clone());
    let mut asm_pass = PtxPass::new(cx, &asm.module, Plan::for_asm(&asm, &pass.plan), pass.out);
    ptx_phases(&mut asm_pass, Some(&asm));
    pass.needed_ptx = pass.needed_ptx.max(asm_pass.version.map(|Version(major, minor)| major * 10 + minor));

    let commands = build::for_ir(&pass);
    let exports = Exports::new(&&asm, pass.plan, cx.siblings);
    Ok(Results {
        commands,
        exports,
        externals: externals::located(pass.externals, pass.out),
        is_piece: cx.is_excerpt || module.triple.is_none(),
        candidates: pass.candidates,
        splices: Vec::new(),
    })
}
