use ptxfix_syntax::mangling;

use crate::report::Provider;
use crate::rules::prelude::*;
use crate::rules::{External, linking};
use crate::toolchain::runtime;

pub(crate) const RULE: Rule = Rule {
    id: "unresolved-extern",
    title: "A symbol that nothing defines",
    repairs: false,
    rejection: "Unresolved extern function '__kmpc_barrier'",
    explanation: "Without `-c`, ptxas needs a body for every function that is called, even from dead code. The driver \
        supplies a few, such as `vprintf`, `malloc`, `free` and `__assertfail`. An extern variable is worse: ptxas only \
        warns, and defines a new one, unless it is an array of no size. In a retargeted module that is an error too, \
        since the program would read zeros in place of the host's value.\n\n\
        The message names the library that has the symbol, where that is known. `--link FILE` copies what IR \
        needs from such a library, in text or bitcode, into the module. With `--relocatable`, as with `ptxas -c`, unresolved symbols are expected and only listed. Of several files in one \
        call, each gets a warning for what none of them defines.",
    example: ir_example!(
        "define ptx_kernel void @meet(ptr %where, i32 %thread) {
  call void @__kmpc_barrier(ptr %where, i32 %thread)
  ret void
}

declare void @__kmpc_barrier(ptr, i32)
"
    ),
    options: "",
    messages: &[messages::UNRESOLVED, &["Unresolved extern variable '{name}'"]],
    checks: &[
        (Phase::Link, Check::Rewrite(link)),
        (Phase::Checks, Check::Ir(in_ir)),
        (Phase::Checks, Check::Ptx(in_ptx)),
    ],
};

const DEFINE: &str = "define it, or give --relocatable if another module does";
const ONLY_INTO_IR: &str =
    "a library has it, but --link adds code only to IR: give the IR that this PTX was made from";

fn link(pass: &mut Rewrite) {
    linking::check(pass, RULE.id, false);
}

fn in_ptx(pass: &mut PtxPass) {
    let module = pass.module;
    if !pass.cx.is_whole(module) {
        return;
    } else if pass.cx.options.relocatable {
        let functions = unresolved(&pass.externals);
        // An array in shared memory that has no size gets one at the launch.
        let variables = (0..module.symbols.len()).filter(|&id| match &module.symbols[id] {
            ptx::Symbol { kind: ptx::Kind::Variable(ptx::Space::Shared), layout, .. }
                if layout.length == Some(0) =>
            {
                false
            }
            symbol => {
                matches!(symbol.kind, ptx::Kind::Variable(_)) && !symbol.is_defined && module.is_used(id)
            }
        });
        let symbols = functions.chain(variables).map(|id| &module.symbols[id]);
        return pass
            .out
            .add_all(symbols.filter_map(|symbol| in_no_sibling(pass.cx, symbol.name, symbol.span)));
    }
    let is_blamed =
        |id: &SymbolId| !pass.explained.contains(id) && !module.doubt.covers(module.symbols[*id].name);
    for external in &pass.externals {
        if let Some(id) = external.symbol.filter(is_blamed) {
            let name = module.symbols[id].name;
            let is_in_library = crate::link::definition(pass.cx, name).is_some();
            function(name, external, is_in_library.then_some(ONLY_INTO_IR), pass.out);
        }
    }
    let symbols = module.symbols.iter().enumerate();
    for (id, symbol) in symbols.filter(|(id, symbol)| !symbol.is_defined && is_blamed(id)) {
        let is_unsized = symbol.layout.length == Some(0);
        let is_unshared = matches!(symbol.kind, ptx::Kind::Variable(space) if space != ptx::Space::Shared);
        if is_unshared && (is_unsized || module.is_used(id)) {
            pass.out.add(variable(pass.cx, symbol.name, symbol.span, is_unsized));
        }
    }
}

fn in_ir(pass: &mut IrPass) {
    let module = pass.module;
    if pass.cx.is_excerpt || module.is_fragment {
        return;
    } else if pass.cx.options.relocatable {
        let functions = unresolved(pass.externals);
        let variables = (0..module.symbols.len()).filter(|&id| {
            let global = module.symbols[id].declaration.as_ref().and_then(ir::Declaration::global);
            global.is_some_and(|global| global.address_space != 3 || !has_no_size(&global.ty))
                && pass.is_external(id)
                && module.symbols[id].uses().next().is_some()
        });
        let symbols =
            functions.chain(variables).map(|id| &module.symbols[id]).filter(|symbol| !symbol.is_intrinsic());
        let findings = Vec::from_iter(
            symbols.filter_map(|symbol| in_no_sibling(pass.cx, symbol.printed()?, symbol.span())),
        );
        return pass.out.add_all(findings);
    }
    // What is not even declared shows that this is a piece of a module.
    for external in pass.externals {
        let symbol = external.symbol.map(|id| &module.symbols[id]);
        if let Some(symbol) =
            symbol.filter(|symbol| symbol.declaration.is_some() && !pass.out.has_explained(symbol))
        {
            function(symbol.printed().unwrap_or(&symbol.shown()), external, None, pass.out);
        }
    }
    for (id, symbol) in module.symbols.iter().enumerate() {
        let Some(declaration) = symbol.declaration.as_ref().filter(|found| found.kind == ir::Kind::Variable)
        else {
            continue;
        };
        if !pass.is_external(id)
            || pass.out.has_explained(symbol)
            || declaration.address_space == 3
            || symbol.is_intrinsic()
        {
            continue;
        }
        let is_unsized = declaration.global().is_some_and(|global| has_no_size(&global.ty));
        if is_unsized || symbol.uses().next().is_some() {
            let name = symbol.shown();
            pass.out.add(variable(pass.cx, symbol.printed().unwrap_or(&name), symbol.span(), is_unsized));
        }
    }
}

/// The functions that neither the driver nor libdevice supplies.
fn unresolved(externals: &[External]) -> impl Iterator<Item = SymbolId> {
    externals.iter().filter(|own| own.provider == Provider::Unresolved).filter_map(|own| own.symbol)
}

/// The warning for an extern that none of several files defines.
fn in_no_sibling(cx: &Context, name: &[u8], at: Span) -> Option<Finding> {
    cx.siblings.defined.as_ref().filter(|all| !all.contains(name))?;
    let help =
        runtime::library(&lossy(name)).unwrap_or("nvlink fails, unless you link another object that does");
    Some(RULE.warning(at, format!("none of these files defines {}", quoted(name))).about(name).advise(help))
}

fn has_no_size(ty: &Type) -> bool {
    match ty {
        Type::Array(length, element) => *length == 0 || has_no_size(element),
        Type::Struct(members) | Type::PackedStruct(members) => members.iter().all(has_no_size),
        _ => false,
    }
}

/// `name` is the one in the input. `advice` takes the place of the usual.
fn function(name: &[u8], external: &External, advice: Option<&'static str>, out: &mut Findings) {
    let help = match external.provider {
        _ if name.starts_with(b"llvm.") => return,
        Provider::Unresolved => advice.or(runtime::library(&lossy(name))).unwrap_or(DEFINE),
        _ if runtime::needs_device_runtime(&external.name) => {
            "it is part of the CUDA device runtime: assemble with `ptxas -c`, link `-lcudadevrt`, and give --relocatable"
        }
        _ => return,
    };
    let in_source = mangling::path(&lossy(name)).map_or(String::new(), |path| format!(" ({})", quoted(path)));
    let message = format!("function {}{in_source} is used, but nothing defines it", quoted(name));
    let finding = RULE.error(external.places[0], message).about(name);
    let finding = match help == DEFINE {
        true => {
            finding.lasting_fix("if another file defines it, compile both with `-rdc=true` or `-fgpu-rdc`")
        }
        false => finding,
    };
    out.add(finding.advise(help).remedied_by("relocatable", true));
}

fn variable(cx: &Context, name: &[u8], at: Span, is_unsized: bool) -> Finding {
    let finding = if is_unsized {
        let lack = "it has no size for ptxas to make one with";
        RULE.error(at, format!("nothing defines the extern variable {}, and {lack}", quoted(name)))
    } else {
        let message =
            format!("nothing defines the extern variable {}, so ptxas makes a new one", quoted(name));
        RULE.finding(cx.severity_of_doubt(), at, message)
    };
    let help = runtime::library(&lossy(name)).unwrap_or(DEFINE);
    finding.about(name).advise(help).remedied_by("relocatable", true)
}
