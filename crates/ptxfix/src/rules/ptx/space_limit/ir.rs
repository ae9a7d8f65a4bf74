//! The sizes of the variables that llc will write for IR. Padding between them is not counted.

use super::{RULE, Usage, Variable, shared_limit, shared_variables, shortened};
use crate::analysis::ir::{Declaration, Kind, Linkage, Sizes};
use crate::rules::prelude::*;
use crate::toolchain::{limits, ptx_features};

const SHARED: u32 = 3;
const CONSTANT: u32 = 4;

fn usage(variables: impl Iterator<Item = Variable>) -> Usage {
    let variables = Vec::from_iter(variables);
    Usage { total: variables.iter().fold(0, |total, own| own.bytes.saturating_add(total)), variables }
}

pub(super) fn check(pass: &mut IrPass) {
    let mut sizes = Sizes::new(pass.module);
    variables(pass, &mut sizes);
    parameters(pass, &mut sizes);
    frames(pass, &mut sizes);
}

fn variables(pass: &mut IrPass, sizes: &mut Sizes) {
    let module = pass.module;
    let (mut shared, mut constant) = (FxHashMap::default(), Vec::new());
    let is_optimized = pass.cx.toolchain.is_libnvvm;
    let may_be_dropped =
        |own: &Declaration| own.has_keyword("private") || is_optimized && own.linkage != Linkage::External;
    for (id, symbol) in module.symbols.iter().enumerate() {
        let Some(own) =
            symbol.declaration.as_ref().filter(|own| own.kind == Kind::Variable && own.is_definition)
        else {
            continue;
        };
        let bytes = own
            .global()
            .filter(|_| matches!(own.address_space, SHARED | CONSTANT))
            .and_then(|global| sizes.of(&global.ty));
        match (own.address_space, bytes) {
            (SHARED, Some(bytes)) => _ = shared.insert(id, bytes),
            (_, Some(bytes)) if !may_be_dropped(own) || symbol.uses().next().is_some() => {
                constant.push((id, bytes))
            }
            _ => {}
        }
    }
    let variable = |(id, bytes): (SymbolId, u64)| Variable {
        name: lossy(&module.symbols[id].shown()),
        at: module.symbols[id].span(),
        bytes,
    };
    let finding = usage(constant.into_iter().map(variable)).excess(
        Severity::Error,
        "the module",
        "constant memory",
        limits::CONSTANTS,
    );
    report(pass, finding, "move a table to global memory, which is `addrspace(1)`");

    let limit = shared_limit(pass.cx, pass.out.build().gpu.or(pass.cx.gpu_of(module)));
    if shared.values().fold(0, |total: u64, &bytes| total.saturating_add(bytes)) <= limit {
        return;
    }
    let needs = shortened(module.edges());
    for (id, kernel) in module.symbols.iter().enumerate().filter(|(_, symbol)| symbol.is_kernel) {
        let (ids, is_complete) = shared_variables(&needs, id, limit, &|id| shared.get(&id).copied());
        let finding = usage(ids.into_iter().map(|id| variable((id, shared[&id])))).in_shared(
            pass.cx,
            &kernel.shown(),
            is_complete,
            limit,
        );
        let help = "declare it as an `external` array of no elements, and give the size at the launch";
        report(pass, finding, help);
    }
}

fn parameters(pass: &mut IrPass, sizes: &mut Sizes) {
    let module = pass.module;
    for (symbol, own) in module.declarations().filter(|(symbol, own)| symbol.is_kernel && own.is_definition) {
        let Some(header) = own.header() else { continue };
        let parameters = header.signature.parameters.iter().zip(0..).map(|(ty, index)| {
            let copied =
                own.statement.attribute(Owner::Parameter(index), "byval").and_then(|byval| byval.pointee());
            let bytes = sizes.of(copied.unwrap_or(ty));
            Variable {
                name: format!("{}_param_{index}", lossy(&symbol.shown())),
                at: header.name,
                bytes: bytes.unwrap_or(0),
            }
        });
        let usage = usage(parameters);
        if usage.total <= limits::OLD_PARAMETERS {
            continue;
        }
        let limit = if pass.capability() < 70 { limits::OLD_PARAMETERS } else { limits::PARAMETERS };
        let finding = usage.in_parameters(&symbol.shown(), limit).or_else(|| {
            let cause = ptx_features::described(ptx_features::LARGE_PARAMETERS.as_bytes());
            pass.needing_ptx(RULE.id, header.name, &cause, 81)
        });
        pass.out.add_all(finding);
    }
}

fn frames(pass: &mut IrPass, sizes: &mut Sizes) {
    // No real frame gets past the limit on smaller variables alone.
    const LARGE: u64 = 16 * 1024;
    let module = pass.module;
    let types = FxHashSet::from_iter(
        module.operations().filter(|(opcode, _)| *opcode == Opcode::Alloca).map(|(_, ty)| ty),
    );
    let large = &FxHashMap::from_iter(
        types.into_iter().filter_map(|ty| Some((ty, sizes.of(ty).filter(|&bytes| bytes >= LARGE)?))),
    );
    let allocas = Vec::from_iter(
        module.instructions_on(move |opcode, ty| opcode == Opcode::Alloca && large.contains_key(ty)),
    );
    for frame in allocas.chunk_by(|one, other| one.body.function == other.body.function) {
        let variables = frame.iter().filter_map(|own| {
            let at = own.result.unwrap_or(own.opcode_span);
            Some(Variable { name: lossy(module.spelling(at)), at, bytes: *large.get(own.ty.as_ref()?)? })
        });
        let function = module.owner_of(frame[0].body);
        pass.out.add_all(function.and_then(|function| usage(variables).in_frame(&function.shown())));
    }
}

/// The excess is only a warning where the compiler may yet remove variables, with the code that uses them.
fn report(pass: &mut IrPass, finding: Option<Finding>, help: &str) {
    let Some(finding) = finding.map(|finding| finding.advise(help)) else { return };
    let is_unoptimized = pass.module.has_attribute("optnone");
    let may_shrink = pass.module.reflects() || pass.cx.toolchain.is_libnvvm && is_unoptimized;
    pass.out.add(if may_shrink { finding.of_severity(Severity::Warning) } else { finding });
}
