//! The order in which the rules run.

use rustc_hash::FxHashMap;

use crate::error::Error;
use crate::findings::{Context, Findings, lossy, quoted};
use crate::input::Source;
use crate::ir::asm::{AsmText, Mentions};
use crate::naming::Namer;
use crate::options::{Language, Options};
use crate::ptx::features::Version;
use crate::rules::{self, TITLES};
use crate::toolchain::Llc;
use crate::{ir, ptx};

pub(crate) fn run(source: &Source<'_>, options: &Options) -> Result<Findings, Error> {
    if let Some(unknown) = options.skip.iter().find(|id| !TITLES.iter().any(|(known, _)| known == id)) {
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
        given: &source.given,
        census: source.census,
        newline: &newline,
        end: source.wrapping.code.end() - code.iter().rev().take_while(|&&byte| byte == 0).count(),
        excerpt: !source.wrapping.gaps.is_empty(),
    };
    let mut out = Findings::default();
    rules::pasted_text::check(&cx, source, &mut out);
    match source.language {
        Language::LlvmIr => on_ir(&cx, ir::scan(source.code()), &mut out)?,
        Language::Ptx if rules::joined_modules::check(&cx, source.code(), &mut out).is_break() => {}
        Language::Ptx => on_ptx(&cx, &ptx::scan(source.code())?, &mut out),
    }
    Ok(out)
}

fn on_ptx(cx: &Context<'_>, module: &ptx::Module<'_>, out: &mut Findings) {
    let mut plan = ptx::rename::Plan::new(module);
    let explained = rules::libdevice_math::in_ptx(cx, &mut plan, out);
    let mut namer = Namer::default();
    rules::exported_rename::follow_in_ptx(cx, &mut plan, &mut namer, out);
    rules::stale_name::reserve(module, &mut namer);
    let new_names = names_in_ptx(cx, plan, &mut namer, out);
    let stale_uses = rules::stale_name::check(cx, module, &new_names, &mut namer, out);
    rules::unresolved_extern::in_ptx(cx, module, &explained, &new_names, out);

    let (stated, target) = rules::repeated_header::check(cx, module, out);
    let version = rules::ptx_version::check(cx, module, stated, target, out);
    if let (Some(at), Some(version)) = (module.header.version, version)
        && Version::parse(at.of(module.text)) != Some(version)
    {
        out.replace(at, version.to_string());
    }
    rules::unsynced_warp::in_ptx(cx, module, version, target, out);
    rules::debug_target::check(cx, module, out);
    rules::file_directive::check(cx, module, out);
    rules::parenthesized_name::check(cx, module, out);
    rules::prototype_conflict::check(cx, module, out);
    rules::undeclared_name::check(cx, module, out);
    rules::kernel_misuse::in_ptx(cx, module, out);
    rules::cyclic_initializer::in_ptx(cx, module, out);
    rules::shared_initializer::in_ptx(cx, module, out);
    rules::double_percent::check(cx, module, out);
    rules::stray_semicolon::check(cx, module, out);
    if cx.census.has_odd_bytes {
        rules::stray_bytes::check(cx, module, out);
    }
    rules::late_declaration::check(cx, module, &new_names, &stale_uses, out);
    rules::link_libdevice::in_ptx(cx, module, target, out);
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
    rules::broken_declaration::check(cx, module, out);
    rules::silent_capture::in_ptx(cx, module, out);
    plan.apply(cx, namer, out)
}

fn on_ir(cx: &Context<'_>, mut module: ir::Module<'_>, out: &mut Findings) -> Result<(), Error> {
    if rules::host_triple::check(cx, &mut module, out).is_break() {
        return Ok(());
    }
    let spellings = rules::alias::fold(cx, &mut module, out)?;
    let module = &module;
    let (mentions, new_names) = names_and_asm_in_ir(cx, module, out)?;
    rules::alias::respell(module, &spellings, |id| new_names.contains_key(&id), out);

    let mut redirects = ir::redirect::Redirects::new(module, cx);
    rules::libdevice_math::in_ir(cx, module, &mentions, &mut redirects, out);
    rules::inexact_frem::check(cx, module, &mut redirects, out);
    rules::printf_call::check(cx, module, &mut redirects, out);
    rules::memory_call::check(cx, module, &mut redirects, out);
    redirects.finish(out);
    rules::unresolved_extern::in_ir(cx, module, &mentions, &redirects, &new_names, out);

    rules::stack_protector::check(cx, module, out);
    rules::thread_local::check(cx, module, out);
    rules::global_constructor::check(cx, module, out);
    rules::cyclic_initializer::in_ir(cx, module, out);
    rules::shared_initializer::in_ir(cx, module, out);
    rules::dynamic_alloca::check(cx, module, out);
    rules::wide_arithmetic::check(cx, module, out);
    rules::atomic_ordering::check(cx, module, out);
    rules::kernel_misuse::in_ir(cx, module, out);
    rules::unsynced_warp::in_ir(cx, module, out);
    rules::unsupported_construct::check(cx, module, &redirects, out);
    rules::link_libdevice::in_ir(cx, module, &mentions, &new_names, out);
    Ok(())
}

type ByIrSymbol<T> = FxHashMap<ir::SymbolId, T>;

/// Renames in the IR and in its inline asm, which depend on each other.
fn names_and_asm_in_ir(
    cx: &Context<'_>,
    module: &ir::Module<'_>,
    out: &mut Findings,
) -> Result<(ByIrSymbol<Mentions>, ByIrSymbol<String>), Error> {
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
    rules::stale_name::reserve(&asm, &mut plan.namer);
    rules::exported_rename::follow_in_ir(
        cx,
        &mut plan,
        |id| mentions.get(&id).is_some_and(|found| found.is_uncertain),
        out,
    );
    rules::illegal_name::in_ir(cx, &mut plan, &mentions, out);
    rules::generated_name::check(cx, &mut plan);
    plan.apply(cx, |id| mentions.get(&id).map_or(0, |found| found.count), out);
    let new_names: ByIrSymbol<String> = plan.made(cx).map(|(id, choice)| (id, choice.name.clone())).collect();

    let mut in_asm = Findings::default();
    for id in 0..asm.symbols.len() {
        if let Some(name) = asm_text.ir_symbol(id).and_then(|id| new_names.get(&id)) {
            asm_plan.impose(id, name.clone());
        }
    }
    rules::hidden_symbol::in_asm(cx, &asm_text, &mut asm_plan);
    rules::silent_capture::in_asm(cx, &asm_text, &mut asm_plan, &mut in_asm);
    let names_in_asm = names_in_ptx(cx, asm_plan, &mut plan.namer, &mut in_asm);
    rules::stale_name::check(cx, &asm, &names_in_asm, &mut plan.namer, &mut in_asm);
    rules::double_percent::check(cx, &asm, &mut in_asm);
    rules::stray_semicolon::check(cx, &asm, &mut in_asm);
    rules::stray_bytes::check(cx, &asm, &mut in_asm);
    rules::lone_dollar::check(cx, &asm_text, &asm, &mut in_asm);
    rules::unsynced_warp::in_asm(cx, module, &asm, &mut in_asm);
    asm_text.carry_back(in_asm, out);
    Ok((mentions, new_names))
}
