mod signature;

use ptxfix_syntax::ir::Function;
use ptxfix_syntax::ir::lex::is_name_byte;

use self::signature::{caller, launch_parameters, may_be_lowered, result_parameter};
use super::unreached_code;
use crate::analysis::ir::{Call, Declaration, Kind, Linkage, Module, Role};
use crate::rules::prelude::*;
use crate::toolchain::names::clean;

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

fn in_ir(pass: &mut Rewrite) {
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
        let is_called = symbol.uses().any(|mention| mention.function.is_none_or(stays));
        mark(pass, id, is_called || symbol.has(Role::Unread));
    }
}

fn mark(pass: &mut Rewrite, id: SymbolId, is_used: bool) -> Option<bool> {
    let (module, symbol) = (pass.module, &pass.module.symbols[id]);
    let target = Some(&module.symbols[module.function_behind(id)?]).filter(|target| !target.is_kernel)?;
    let (declaration, call) = (symbol.declaration.as_ref()?, Call::header(target)?);
    let name = quoted(symbol.shown());
    let returns_value = call.signature.result != Type::Void || result_parameter(&call).is_some();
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
        return Some(pass.out.add(finding.repair(how, in_place(declaration)?)));
    }

    let wanted = format!("ptxfix_body_{}", clean(&symbol.shown()).replace("_$_", "_"));
    let mut names = (0..).map(|count| wanted.clone() + &"_".repeat(count));
    let body = names.find(|name| module.find(name.as_bytes()).is_none())?;
    let fix = stepping_aside(module, id, &body)?.add_lines(caller(module, declaration.name, &call, &body));
    let how = format!("a new kernel that takes {parameters} and calls the function, which is `{body}` now");
    let finding = match returns_value {
        true => problem("returns a value, and a kernel cannot")
            .guess(format!("{how}, and stores its result through one more parameter at the end"), fix),
        false => finding.repair(how, fix),
    };
    Some(pass.out.add(finding))
}

/// What stands between `define` and the result: linkage, visibility and convention.
fn prefix(declaration: &Declaration, header: &Function) -> Span {
    let first = declaration.statement.attributes_of(Owner::Result).first();
    Span::new(header.keyword.end(), first.map_or(header.type_span, |attribute| attribute.span).start())
}

fn in_place(declaration: &Declaration) -> Option<Fix> {
    // Several modules may have an inline function, and they still may.
    let is_shared =
        matches!(declaration.linkage, Linkage::LinkOnce | Linkage::Weak | Linkage::AvailableExternally);
    let words = if is_shared { " weak_odr ptx_kernel " } else { " ptx_kernel " };
    Some(Fix::replacing(prefix(declaration, declaration.header()?), words))
}

/// Makes a function or an alias internal, under another name.
fn stepping_aside(module: &Module, id: SymbolId, name: &str) -> Option<Fix> {
    let (text, symbol, mut fix) = (module.text, &module.symbols[id], Fix::default());
    let declaration = symbol.declaration.as_ref()?;
    fix.respell(text, symbol.tokens(), &format!("@{name}"), is_name_byte);
    let Some(header) = declaration.header() else {
        let keyword = declaration.global()?.keyword.span.start();
        fix.replace(Span::new(declaration.name.end(), keyword), " = internal ");
        return Some(fix);
    };
    let words = format!(" internal {}", Call::header(symbol)?.convention_prefix());
    fix.replace(prefix(declaration, header), words);
    // A bare `comdat` goes by the function's name.
    let bare = header.properties.iter().filter(|own| own.word.text == "comdat" && own.value.is_none());
    bare.for_each(|comdat| fix.delete(comdat.span));
    Some(fix)
}

/// In PTX, a kernel's parameters are read in another way than a function's, so only the IR can be changed.
fn in_ptx(pass: &mut PtxPass) {
    let kernels = || pass.module.symbols.iter().filter(|symbol| symbol.kind == ptx::Kind::Kernel);
    let names = pass.cx.options.kernel.iter();
    for wanted in names.filter(|_| kernels().next().is_none() && !pass.cx.siblings.exist) {
        let message = format!("--kernel cannot make {} a kernel in PTX", quoted(wanted));
        pass.out.add(RULE.error(Span::default(), message).advise("repair the LLVM IR that this came from"));
    }
}
