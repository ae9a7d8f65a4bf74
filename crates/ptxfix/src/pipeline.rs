//! The order in which the rules run.

use rustc_hash::FxHashMap;

use crate::error::Error;
use crate::findings::{Context, Findings, lossy, quoted};
use crate::input::Source;
use crate::ir::asm::AsmText;
use crate::naming::Namer;
use crate::options::{Language, Options};
use crate::rules::{self, RULES};
use crate::toolchain::Llc;
use crate::{ir, ptx};

pub(crate) fn run(source: &Source<'_>, options: &Options) -> Result<Findings, Error> {
    if let Some(unknown) = options.skip.iter().find(|id| !RULES.iter().any(|rule| rule.id == *id)) {
        return Err(Error(format!("There is no rule {} to skip.", quoted(unknown))));
    }
    let quote_mark = source.wrapping.quote_marks.first().filter(|_| options.keep_wrapping);
    let newline = format!(
        "{}{}",
        source.newline,
        quote_mark.map_or(String::new(), |mark| lossy(mark.of(&source.given)))
    );
    let code = source.wrapping.code.of(source.code());
    let cx = Context {
        options,
        llc: Llc::new(options.llvm),
        newline: &newline,
        end: source.wrapping.code.end() - code.iter().rev().take_while(|&&byte| byte == 0).count(),
        excerpt: !source.wrapping.gaps.is_empty(),
    };
    let mut out = Findings::default();
    rules::pasted_text::check(&cx, source, &mut out);
    match source.language {
        Language::LlvmIr => on_ir(&cx, &ir::scan(source.code()), &mut out)?,
        Language::Ptx => on_ptx(&cx, &ptx::scan(source.code())?, &mut out),
    }
    Ok(out)
}

fn on_ptx(cx: &Context<'_>, module: &ptx::Module<'_>, out: &mut Findings) {
    let mut plan = ptx::rename::Plan::new(module);
    let explained = rules::libdevice_math::in_ptx(cx, &mut plan, out);
    let new_names = names_in_ptx(cx, plan, &mut Namer::default(), out);
    rules::unresolved_extern::in_ptx(cx, module, &explained, &new_names, out);
    rules::link_libdevice::in_ptx(cx, module, out);
}

/// The rules on names, which PTX modules and inline asm share.
fn names_in_ptx(
    cx: &Context<'_>,
    mut plan: ptx::rename::Plan<'_, '_>,
    namer: &mut Namer,
    out: &mut Findings,
) -> FxHashMap<ptx::SymbolId, String> {
    let module = plan.module;
    rules::illegal_name::in_ptx(cx, &mut plan);
    rules::duplicate_name::check(cx, &mut plan, out);
    rules::hidden_symbol::in_ptx(cx, &mut plan);
    rules::bare_register::check(cx, &mut plan);
    rules::ambiguous_name::check(cx, module, out);
    rules::silent_capture::in_ptx(cx, module, out);
    let new_names = plan.apply(cx, namer, out);
    rules::stale_name::check(cx, module, &new_names, namer, out);
    new_names
}

fn on_ir(cx: &Context<'_>, module: &ir::Module<'_>, out: &mut Findings) -> Result<(), Error> {
    if rules::host_triple::check(cx, module, out).is_break() {
        return Ok(());
    }
    let asm_text = AsmText::new(module);
    let asm = asm_text.scan()?;
    let mut asm_plan = ptx::rename::Plan::new(&asm);
    asm_text.pin_uncertain(&mut asm_plan);
    let mentions = asm_text.mentions(&asm_plan);

    let mut plan = ir::rename::Plan::new(module);
    asm.symbols
        .iter()
        .filter(|symbol| !symbol.span.is_empty())
        .for_each(|symbol| plan.namer.reserve(symbol.name, symbol.range));
    rules::illegal_name::in_ir(cx, &mut plan, &mentions, out);
    rules::generated_name::check(cx, &mut plan);
    plan.apply(cx, |id| mentions.get(&id).map_or(0, |found| found.count), out);
    let new_names: FxHashMap<ir::SymbolId, String> =
        plan.made(cx).map(|(id, choice)| (id, choice.name.clone())).collect();

    let mut in_asm = Findings::default();
    for id in 0..asm.symbols.len() {
        if let Some(name) = asm_text.ir_symbol(id).and_then(|id| new_names.get(&id)) {
            asm_plan.impose(id, name.clone());
        }
    }
    rules::hidden_symbol::in_asm(cx, &asm_text, &mut asm_plan);
    rules::silent_capture::in_asm(cx, &asm_text, &mut asm_plan, &mut in_asm);
    names_in_ptx(cx, asm_plan, &mut plan.namer, &mut in_asm);
    asm_text.carry_back(in_asm, out);

    let mut redirects = ir::redirect::Redirects::new(module, cx);
    rules::libdevice_math::in_ir(cx, module, &mentions, &mut redirects, out);
    rules::inexact_frem::check(cx, module, &mut redirects, out);
    redirects.finish(out);
    rules::unresolved_extern::in_ir(cx, module, &mentions, &redirects, &new_names, out);
    rules::link_libdevice::in_ir(cx, module, out);
    Ok(())
}
