use crate::analysis::ptx::{Kind, Layout, Module, Role, Space, Symbol};
use crate::rules::prelude::*;
use crate::toolchain::limits;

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
    let largest = variables.iter().min_by_key(|symbol| std::cmp::Reverse(symbol.layout.bytes()));
    let largest = largest.filter(|_| total > limit)?;
    let (name, bytes) = (quoted(largest.name), largest.layout.bytes());
    let message =
        format!("{owner} has {total} bytes of {space}, and the limit is {limit}; {name} takes {bytes}");
    Some(RULE.finding(severity, largest.span, message).about(largest.name))
}

fn is_in(symbol: &Symbol, space: Space) -> bool {
    symbol.kind == Kind::Variable(space) && symbol.is_defined
}

fn constants(pass: &mut PtxPass) {
    let variables: Vec<_> = pass.module.symbols.iter().filter(|symbol| is_in(symbol, Space::Const)).collect();
    let finding = excess(Severity::Error, "the module", &variables, "`.const` data", limits::CONSTANTS);
    if let Some(finding) = finding {
        pass.out.add(finding.advise("move a table to `.global`, and read it with `ld.global.nc`"));
    }
}

fn parameters(pass: &mut PtxPass) {
    let module = pass.module;
    for kernel in module.prototypes.iter().filter(|found| found.kind == Kind::Kernel && found.has_body) {
        let variables = Vec::from_iter(&module.symbols[kernel.parameters.clone()]);
        let (owner, variables) = (quoted(module.symbols[kernel.symbol].name), variables);
        if let Some(finding) = excess(Severity::Error, &owner, &variables, "parameters", limits::PARAMETERS) {
            pass.out.add(finding.advise("put the data in global memory, and pass its address"));
        }
    }
}

fn shared(pass: &mut PtxPass) {
    let module = pass.module;
    let all = module.symbols.iter().filter(|symbol| is_in(symbol, Space::Shared));
    if Layout::total(all.map(|symbol| symbol.layout)) <= limits::SHARED || module.is_broken() {
        return;
    }
    let gpu = pass.out.build().gpu.or(pass.cx.gpu()).or(pass.gpu);
    let is_old = pass.cx.cuda_predates(13);
    let limit = gpu.filter(|_| !is_old).map_or(limits::SHARED, limits::shared_from_cuda_13);
    let needs = needs_of_symbols(module);
    for kernel in module.prototypes.iter().filter(|found| found.kind == Kind::Kernel && found.has_body) {
        let (mut variables, is_complete) = shared_variables(module, &needs, kernel.symbol, limit);
        // ptxas wastes no room on alignment.
        variables.sort_by_cached_key(|symbol| (std::cmp::Reverse(symbol.layout.alignment), symbol.span));
        // With `-c`, ptxas leaves this to the linker.
        let severity = if pass.cx.options.relocatable { Severity::Warning } else { Severity::Error };
        let space = if is_complete { "shared memory" } else { "shared memory or more" };
        let owner = quoted(module.symbols[kernel.symbol].name);
        if let Some(finding) = excess(severity, &owner, &variables, space, limit) {
            pass.out.add(
                finding
                    .advise("declare it `.extern .shared` without a size, and give the size at the launch"),
            );
        }
    }
}

/// The shared variables that a kernel reaches, and whether those are all. Once they are many and past the limit, the
/// search stops, since each of many kernels may reach the whole module.
fn shared_variables<'m>(
    module: &'m Module<'m>,
    needs: &[Vec<SymbolId>],
    kernel: SymbolId,
    limit: u64,
) -> (Vec<&'m Symbol<'m>>, bool) {
    const MOST_VARIABLES: usize = 256;
    let (mut reached, mut open) = (FxHashSet::from_iter([kernel]), vec![kernel]);
    let (mut variables, mut bytes) = (Vec::new(), 0_u64);
    while (bytes <= limit || variables.len() < MOST_VARIABLES)
        && let Some(id) = open.pop()
    {
        if is_in(&module.symbols[id], Space::Shared) {
            bytes = bytes.saturating_add(variables.push_mut(&module.symbols[id]).layout.bytes());
        }
        open.extend(needs[id].iter().rev().filter(|&&needed| reached.insert(needed)));
    }
    (variables, open.is_empty())
}

/// For each function, the shared variables that it declares or names, and the functions that it calls.
fn needs_of_symbols(module: &Module) -> Vec<Vec<SymbolId>> {
    let mut needs = vec![Vec::new(); module.symbols.len()];
    let symbols = module.symbols.iter().enumerate();
    let declared = symbols.filter(|(_, symbol)| symbol.scope != 0 && is_in(symbol, Space::Shared));
    let used = module.uses.iter().filter(|found| match found.role {
        Role::Callee => true,
        Role::Source | Role::Address => is_in(&module.symbols[found.symbol()], Space::Shared),
        _ => false,
    });
    let bodies = module.bodies();
    let declared = declared.map(|(id, symbol)| (symbol.span, id));
    for (at, id) in declared.chain(used.map(|found| (found.span, found.symbol()))) {
        bodies.around(at).into_iter().for_each(|function| needs[function].push(id));
    }
    // A function that only passes on to one other is skipped, so that a long chain of them is one step.
    for function in 0..needs.len() {
        let skipping = |&id: &SymbolId| if let [only] = needs[id][..] { only } else { id };
        needs[function] = needs[function].iter().map(skipping).collect();
        needs[function].dedup();
    }
    needs
}
