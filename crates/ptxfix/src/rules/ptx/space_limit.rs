use rustc_hash::FxHashSet;

use crate::analysis::SymbolId;
use crate::analysis::ptx::{Kind, Layout, Module, Role, Space, Symbol};
use crate::fix::Finding;
use crate::report::Severity;
use crate::rules::{Check, Phase, PtxPass, Rule};
use crate::target::limits;
use crate::text::quoted;

pub(crate) const RULE: Rule = Rule {
    id: "space-limit",
    title: "Too much shared, constant or parameter space",
    repairs: false,
    rejection: "uses too much shared data",
    explanation: "A kernel has 48 KiB of static shared memory, for its own variables and those of the functions that it \
        calls. More has to be dynamic: an `.extern .shared` array whose size the launch gives. CUDA 13 lifts the limit \
        for a target with `a`, such as `sm_90a`.\n\n\
        A module has 64 KiB of `.const` data. A kernel has 32,764 bytes of parameters from PTX 8.1 and sm_70 on, and \
        4,352 before. The error stands at the largest variable.",
    example: ptx_example!(
        ".shared .align 4 .b8 tile[65536];

.visible .entry clear()
{
	st.shared.u32 [tile], 0;
	ret;
}
"
    ),
    options: "",
    messages: &[&[
        "uses too much shared data",
        "uses too much global constant data",
        "uses too much parameter space",
    ]],
    checks: &[
        (Phase::Checks, Check::Ptx(constants)),
        (Phase::Checks, Check::Ptx(parameters)),
        (Phase::Checks, Check::Ptx(shared)),
    ],
};

/// Blames the largest of some variables, if they take more than a limit together.
fn excess(
    severity: Severity,
    owner: &str,
    variables: &[&Symbol<'_>],
    space: &str,
    limit: u64,
) -> Option<Finding> {
    let total = Layout::total(variables.iter().map(|symbol| symbol.layout));
    let largest = variables
        .iter()
        .min_by_key(|symbol| std::cmp::Reverse(symbol.layout.bytes()))
        .filter(|_| total > limit)?;
    let (name, bytes) = (quoted(largest.name), largest.layout.bytes());
    let message =
        format!("{owner} has {total} bytes of {space}, and the limit is {limit}; {name} takes {bytes}");
    Some(RULE.finding(severity, largest.span, message).about(largest.name))
}

fn is_in(symbol: &Symbol<'_>, space: Space) -> bool {
    symbol.kind == Kind::Variable(space) && symbol.is_defined
}

fn constants(pass: &mut PtxPass<'_, '_>) {
    let variables: Vec<_> = pass.module.symbols.iter().filter(|symbol| is_in(symbol, Space::Const)).collect();
    if let Some(finding) =
        excess(Severity::Error, "the module", &variables, "`.const` data", limits::CONSTANTS)
    {
        pass.out.add(finding.advise("move a table to `.global`, and read it with `ld.global.nc`"));
    }
}

fn parameters(pass: &mut PtxPass<'_, '_>) {
    let module = pass.module;
    for kernel in module.prototypes.iter().filter(|found| found.kind == Kind::Kernel && found.has_body) {
        let (owner, variables) = (
            quoted(module.symbols[kernel.symbol].name),
            Vec::from_iter(&module.symbols[kernel.parameters.clone()]),
        );
        if let Some(finding) = excess(Severity::Error, &owner, &variables, "parameters", limits::PARAMETERS) {
            pass.out.add(finding.advise("put the data in global memory, and pass its address"));
        }
    }
}

fn shared(pass: &mut PtxPass<'_, '_>) {
    let module = pass.module;
    let all = module.symbols.iter().filter(|symbol| is_in(symbol, Space::Shared));
    if Layout::total(all.map(|symbol| symbol.layout)) <= limits::SHARED || module.is_broken() {
        return;
    }
    let gpu = pass.out.build_for.or(pass.cx.gpu()).or(pass.gpu);
    let is_old = pass.cx.cuda_predates(13);
    let limit = gpu.filter(|_| !is_old).map_or(limits::SHARED, limits::shared_from_cuda_13);
    let needs = needs_of_symbols(module);
    for kernel in module.prototypes.iter().filter(|found| found.kind == Kind::Kernel && found.has_body) {
        let (mut reached, mut open) = (FxHashSet::from_iter([kernel.symbol]), vec![kernel.symbol]);
        while let Some(id) = open.pop() {
            open.extend(needs[id].iter().filter(|&&needed| reached.insert(needed)));
        }
        let mut variables: Vec<_> = reached
            .iter()
            .map(|&id| &module.symbols[id])
            .filter(|found| is_in(found, Space::Shared))
            .collect();
        // ptxas wastes no room on alignment.
        variables.sort_by_cached_key(|symbol| (std::cmp::Reverse(symbol.layout.alignment), symbol.span));
        // With `-c`, ptxas leaves this to the linker.
        let severity = if pass.cx.options.relocatable { Severity::Warning } else { Severity::Error };
        if let Some(finding) =
            excess(severity, &quoted(module.symbols[kernel.symbol].name), &variables, "shared memory", limit)
        {
            pass.out.add(
                finding
                    .advise("declare it `.extern .shared` without a size, and give the size at the launch"),
            );
        }
    }
}

/// For each function, the shared variables that it declares or names, and the functions that it calls.
fn needs_of_symbols(module: &Module<'_>) -> Vec<Vec<SymbolId>> {
    let mut needs = vec![Vec::new(); module.symbols.len()];
    let declared = module
        .symbols
        .iter()
        .enumerate()
        .filter(|(_, symbol)| symbol.scope != 0 && is_in(symbol, Space::Shared));
    let used = module.uses.iter().filter(|found| match found.role {
        Role::Callee => true,
        Role::Source | Role::Address => is_in(&module.symbols[found.symbol()], Space::Shared),
        _ => false,
    });
    let bodies = module.bodies();
    for (at, id) in
        declared.map(|(id, symbol)| (symbol.span, id)).chain(used.map(|found| (found.span, found.symbol())))
    {
        bodies.around(at).into_iter().for_each(|function| needs[function].push(id));
    }
    needs
}
