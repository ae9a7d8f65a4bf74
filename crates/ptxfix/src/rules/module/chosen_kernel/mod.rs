mod signature;

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::lex::{self, is_name_byte};
use ptxfix_syntax::ir::{Attribute, Function, Owner, Type};

use self::signature::{caller, launch_parameters, may_be_lowered, result_parameter};
use super::unreached_code;
use crate::analysis::ir::{Call, Declaration, Kind, Linkage, Module, Role};
use crate::analysis::{SymbolId, ptx};
use crate::fix::Fix;
use crate::report::Severity;
use crate::rules::{Check, Phase, PtxPass, Rewrite, Rule};
use crate::target::names::clean;
use crate::text::{listed, lossy, quoted};

pub(crate) const RULE: Rule = Rule {
    id: "chosen-kernel",
    title: "A function that --kernel names",
    repairs: true,
    rejection: "",
    explanation: "`--kernel NAME` makes a function of the IR a kernel, and exports it. The name is the symbol's own or its \
        demangled one, and may leave out namespaces, template arguments and parameters as long as one function fits. \
        Every thread runs the whole function, so launch one thread unless it reads its own index.\n\n\
        Device code cannot call a kernel. If it calls this function, or has its address, the body stays an ordinary \
        function and a new kernel of the old name calls it.\n\n\
        A kernel returns nothing. With `--allow chosen-kernel`, a function that returns a value gets such a new kernel \
        too, with one more parameter at the end: a pointer to the place for the result. The same goes for an `sret`.\n\n\
        The finding shows the parameters to launch the kernel with. A host's ABI splits a small struct into several, so \
        they can differ from the source's. A warning says so where the IR shows signs of that.",
    example: ir_example!(
        "define void @_ZN4demo4fillEPf(ptr %out) {\n  store float 1.0, ptr %out\n  ret void\n}\n"
    ),
    options: "--kernel demo::fill",
    messages: &[],
    checks: &[(Phase::Kernels, Check::Rewrite(in_ir)), (Phase::Checks, Check::Ptx(in_ptx))],
};

fn in_ir(pass: &mut Rewrite<'_, '_>) {
    let (cx, module) = (pass.cx, pass.module);
    if !cx.options.retarget && module.foreign_triple().is_some() {
        return;
    }
    let (mut chosen, mut is_any_missing) = (Vec::new(), false);
    for wanted in &cx.options.kernel {
        let (message, others, at) = match &module.functions_called(wanted)[..] {
            &[id] => {
                chosen.extend((!chosen.contains(&id)).then_some(id));
                continue;
            }
            [] => (
                format!("the module defines no function {}", quoted(wanted)),
                module.kernel_candidates(),
                Span::default(),
            ),
            several => (
                format!("{} fits several functions", quoted(wanted)),
                several.to_vec(),
                module.symbols[several[0]].span(),
            ),
        };
        let names = Vec::from_iter(module.telling_names(&others[..others.len().min(100)]).iter().map(quoted));
        is_any_missing = true;
        // Another module of the call may have it.
        let severity = if cx.siblings.exist && at.is_empty() { Severity::Warning } else { Severity::Error };
        let help = match &names[..] {
            [] => "give the module that has its body".to_owned(),
            _ => format!("give --kernel with {}", listed(&names, "or")),
        };
        pass.out.add(RULE.finding(severity, at, message).advise(help));
    }
    // A caller that is about to be dropped does not count.
    let will_drop =
        !chosen.is_empty() && cx.runs(unreached_code::RULE.id) && pass.is_whole() && !is_any_missing;
    let is_live = will_drop.then(|| module.reached(&chosen, cx.keeps_exports()));
    let stays =
        |index: u32| is_live.as_ref().is_none_or(|is_live| is_live[module.functions[index as usize].symbol]);
    for &id in &chosen {
        let symbol = &module.symbols[id];
        mark(
            pass,
            id,
            symbol.has(Role::Unread) || symbol.uses().any(|found| found.function.is_none_or(stays)),
        );
    }
}

fn mark(pass: &mut Rewrite<'_, '_>, id: SymbolId, is_used: bool) -> Option<bool> {
    let (module, symbol) = (pass.module, &pass.module.symbols[id]);
    let target = Some(&module.symbols[module.function_behind(id)?]).filter(|target| !target.is_kernel)?;
    let (declaration, call) = (symbol.declaration.as_ref()?, Call::header(module, target)?);
    let name = quoted(symbol.shown());
    let returns_value = call.signature.result != Type::Void || result_parameter(module, &call).is_some();
    let problem = |what: &str| RULE.error(symbol.span(), format!("{name} {what}")).about(symbol.shown());
    if call.signature.is_variadic() {
        let help = "call it from a function with fixed parameters, and name that one";
        return Some(pass.out.add(problem("is variadic, and a kernel cannot be").advise(help)));
    }
    let finding = RULE.note(symbol.span(), format!("{name} is no kernel")).about(symbol.shown()).requested();
    let parameters = launch_parameters(module, &call);
    if pass.cx.is_retargeted && may_be_lowered(module, target) {
        let message =
            format!("the host's ABI may have split or replaced the parameters that {name} has in its source");
        let help =
            format!("launch it with {parameters}; a struct stays whole if it is passed through a pointer");
        pass.out.add(RULE.warning(symbol.span(), message).about(symbol.shown()).advise(help));
    }
    if declaration.kind == Kind::Function && !is_used && !returns_value {
        let how = format!("now a `ptx_kernel`, which takes {parameters}");
        return Some(pass.out.add(finding.repair(how, in_place(module, declaration)?)));
    }

    let wanted = format!("ptxfix_body_{}", clean(&symbol.shown()).replace("_$_", "_"));
    let body = (0..)
        .map(|count| wanted.clone() + &"_".repeat(count))
        .find(|name| module.find(name.as_bytes()).is_none())?;
    let (fix, how) = (
        stepping_aside(module, id, &body)?,
        format!("a new kernel that takes {parameters} and calls the function, which is `{body}` now"),
    );
    let finding = match returns_value {
        true => problem("returns a value, and a kernel cannot")
            .guess(format!("{how}, and stores its result through one more parameter at the end"), fix),
        false => finding.repair(how, fix),
    };
    Some(
        pass.out
            .add(finding)
            .then(|| pass.redirects.append(caller(module, declaration.name, &call, &body)))
            .is_some(),
    )
}

/// What stands between `define` and the result: linkage, visibility and convention.
fn prefix(declaration: &Declaration, header: &Function, attributes: &[Attribute]) -> Span {
    let first = attributes.iter().find(|found| found.owner == Owner::Result);
    Span::new(declaration.keyword.end(), first.map_or(header.type_span, |found| found.span).start())
}

fn in_place(module: &Module<'_>, declaration: &Declaration) -> Option<Fix> {
    let (header, attributes) = module.header(declaration)?;
    // Several modules may have an inline function, and they still may.
    let is_shared =
        matches!(declaration.linkage, Linkage::LinkOnce | Linkage::Weak | Linkage::AvailableExternally);
    let words = if is_shared { " weak_odr ptx_kernel " } else { " ptx_kernel " };
    Some(Fix::replacing(prefix(declaration, &header, &attributes), words))
}

/// Makes a function or an alias internal, under another name.
fn stepping_aside(module: &Module<'_>, id: SymbolId, name: &str) -> Option<Fix> {
    let (text, symbol, mut fix) = (module.text, &module.symbols[id], Fix::default());
    let declaration = symbol.declaration.as_ref()?;
    let mentions = symbol.references.iter().map(|found| found.span).chain([declaration.name]);
    fix.respell(text, mentions, &format!("@{name}"), is_name_byte);
    let Some((header, attributes)) = module.header(declaration) else {
        fix.replace(Span::new(declaration.name.end(), declaration.keyword.start()), " = internal ");
        return Some(fix);
    };
    let convention = header.convention.map_or(String::new(), |span| lossy(span.of(text)) + " ");
    fix.replace(prefix(declaration, &header, &attributes), format!(" internal {convention}"));
    // A bare `comdat` goes by the function's name.
    let is_bare =
        |word: Span| word.of(text) == b"comdat" && lex::token(text, word.end()).kind != lex::Kind::Mark(b'(');
    lex::tokens(text, declaration.span)
        .filter(|token| is_bare(token.span))
        .for_each(|token| fix.delete(token.span));
    Some(fix)
}

/// In PTX, a kernel's parameters are read in another way than a function's, so only the IR can be changed.
fn in_ptx(pass: &mut PtxPass<'_, '_>) {
    let kernels = || pass.module.symbols.iter().filter(|symbol| symbol.kind == ptx::Kind::Kernel);
    for wanted in
        pass.cx.options.kernel.iter().filter(|_| kernels().next().is_none() && !pass.cx.siblings.exist)
    {
        let message = format!("--kernel cannot make {} a kernel in PTX", quoted(wanted));
        pass.out.add(RULE.error(Span::default(), message).advise("repair the LLVM IR that this came from"));
    }
}
