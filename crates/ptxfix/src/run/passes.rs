//! Runs the rules, phase by phase.

use ptxfix_ir::{Definitions, Items};
use ptxfix_syntax::StatementError;

use super::outcome::Repair;
use super::together::Exports;
use super::{externals, rounds, sources};
use crate::analysis::asm::{Asm, AsmText};
use crate::analysis::ir::on_all_cores;
use crate::analysis::source::{IrSources, PtxSources, Sources};
use crate::analysis::{ir, ptx};
use crate::commands::{self, BuildPlan, Command};
use crate::error::Error;
use crate::fix::calls::Redirects;
use crate::fix::names::{Plan, PtxSymbols};
use crate::fix::{Context, Findings, Frame, Splice};
use crate::options::Language;
use crate::report::ExternalCall;
use crate::rules::{self, BARE_RULES, Check, IrPass, Phase, PtxPass};

/// Code that has been read.
pub(super) enum Parsed<'a> {
    Ir(Items),
    Ptx(Box<ptx::Module<'a>>),
}

impl<'a> Parsed<'a> {
    pub fn read(code: &'a [u8], language: Language) -> Result<Self, Error> {
        Ok(match language {
            Language::LlvmIr => Self::Ir(Items::read(code, &on_all_cores)),
            Language::Ptx => Self::Ptx(ptx::Module::read(code)?.into()),
        })
    }

    pub fn syntax_errors(&self) -> Vec<StatementError> {
        match self {
            Self::Ir(items) => items.syntax_errors().collect(),
            Self::Ptx(module) => module.syntax_errors.clone(),
        }
    }
}

/// What the passes give besides their findings.
#[derive(Debug, Default)]
pub(crate) struct Results {
    /// The report takes these over.
    pub externals: Vec<ExternalCall>,
    /// Nothing where a finding has stopped the run.
    pub plan: Option<BuildPlan>,
    /// The first release of LLVM that reads the output, if that is IR.
    pub(super) oldest_reader: u32,
    pub(super) exports: Exports,
    /// The text has no header, or has gaps.
    pub is_piece: bool,
    /// The edits of the code, until the repair has them as edits of the given text.
    pub splices: Vec<Splice>,
    pub candidates: Vec<String>,
    /// Where the names of the input are defined, if it is IR.
    pub definitions: Definitions,
    pub source_hint: Option<&'static str>,
    /// The libraries can give it functions of libdevice.
    pub(super) can_link: bool,
    /// Its last block of linked code is this run's.
    pub(super) is_linked: bool,
}

impl Results {
    /// The commands that the user has to be told.
    pub fn commands(&self) -> &[Command] {
        self.plan.as_ref().map_or(&[], BuildPlan::stated_commands)
    }
}

pub(super) fn run(cx: &Context, parsed: Parsed<'_>, withheld: Option<&'static str>) -> Result<Repair, Error> {
    let language = if matches!(parsed, Parsed::Ir(_)) { Language::LlvmIr } else { Language::Ptx };
    let mut out = Findings::new(cx, withheld);
    for check in checks(cx, Phase::Input) {
        if let Check::Paste(check) = check {
            check(cx, language, &mut out);
        }
    }
    out.frame = Frame::Code;
    let fill_in = |out: &mut Findings, sources: &mut dyn Sources| {
        sources::fill_in(&mut out.diagnostics, cx.reading, language, sources)
    };
    let results = match parsed {
        Parsed::Ir(items) => {
            let results = rounds::on_ir(cx, items, &mut out)?;
            let source_hint = fill_in(&mut out, &mut IrSources::new(&cx.reading.code, &results.definitions));
            Results { source_hint, ..results }
        }
        Parsed::Ptx(module) => {
            let results = on_ptx(cx, &module, &mut out);
            let source_hint = fill_in(&mut out, &mut PtxSources::new(&module));
            Results { splices: out.take_splices(module.text), source_hint, ..results }
        }
    };
    Ok(Repair::new(cx.reading, language, out, results))
}

/// The checks of a phase, in the order of the registry.
pub(super) fn checks(cx: &Context, phase: Phase) -> impl Iterator<Item = Check> {
    let of_all_phases = BARE_RULES.iter().filter(|rule| cx.runs(rule.id)).flat_map(|rule| rule.checks);
    of_all_phases.filter(move |(own, _)| *own == phase).map(|&(_, check)| check)
}

fn on_ptx<'p>(cx: &'p Context<'p>, module: &'p ptx::Module<'p>, out: &mut Findings) -> Results {
    let mut pass = PtxPass::new(cx, module, Plan::for_ptx(cx, module), out);
    ptx_phases(&mut pass, None);
    if pass.out.is_stopped() {
        return Results::default();
    }
    let plan = Some(commands::for_ptx(&pass));
    let exports = Exports::new(&PtxSymbols::new(module), pass.plan, cx.siblings);
    let externals = externals::located(&pass.externals, pass.out);
    Results { plan, exports, externals, is_piece: !cx.is_whole(module), ..Results::default() }
}

fn ptx_phases(pass: &mut PtxPass, asm: Option<&Asm<'_>>) {
    let (cx, module) = (pass.cx, pass.module);
    for phase in Phase::ALL {
        for check in checks(cx, phase) {
            match (check, asm) {
                (Check::Ptx(check), None) | (Check::PtxAndAsm(check), _) => check(pass),
                (Check::Asm(check), Some(asm)) => check(pass, asm),
                _ => {}
            }
            if pass.out.is_stopped() {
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

/// Runs the checks of IR from [`Phase::Syntax`] on, and then those of its inline asm.
pub(super) fn ir_phases(
    cx: &Context,
    module: &ir::Module,
    is_converted: bool,
    out: &mut Findings,
) -> Result<Results, Error> {
    let asm_text = AsmText::new(module, module.narrowing(cx.toolchain));
    let asm = &Asm::read(module, &asm_text)?;
    let (plan, redirects) = (Plan::for_ir(cx, asm), Redirects::new(cx, module));
    let candidates = rules::kernel_candidates(cx, module);
    let mut pass = IrPass { cx, module, asm, out, plan, redirects, externals: &[], is_converted, candidates };
    let run = |pass: &mut IrPass, phase: Phase| {
        for check in checks(cx, phase) {
            if let Check::Ir(check) = check {
                check(pass);
                pass.redirects.follow(pass.out);
            }
        }
    };
    let (up_to_calls, later) = Phase::ALL.split_at(Phase::Names as usize);
    up_to_calls.iter().for_each(|&phase| run(&mut pass, phase));
    pass.redirects.finish(pass.out);
    run(&mut pass, Phase::Names);
    pass.plan.apply(cx, &mut &*asm, pass.out);
    let externals = externals::in_ir(&pass);
    let mut pass = IrPass { externals: &externals, ..pass };
    later[1..].iter().for_each(|&phase| run(&mut pass, phase));

    pass.out.frame = Frame::Asm(asm_text.origins.clone());
    ptx_phases(&mut PtxPass::new(cx, &asm.module, Plan::for_asm(asm, &pass.plan), pass.out), Some(asm));
    pass.out.frame = Frame::Code;
    pass.out.linked.has_wide_wrapper = pass.needs_inlining();
    Ok(Results {
        plan: Some(commands::for_ir(&pass)),
        oldest_reader: module.verification.limits.releases().first,
        can_link: pass.can_link(),
        externals: externals::located(&externals, pass.out),
        exports: Exports::new(&asm, pass.plan, cx.siblings).without(pass.out.linked.names.values()),
        is_piece: cx.is_excerpt || module.triple.is_none(),
        candidates: pass.candidates.map(|(_, names)| names).unwrap_or_default(),
        ..Results::default()
    })
}
