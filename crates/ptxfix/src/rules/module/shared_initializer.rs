use crate::analysis::ptx::{self, Space};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "shared-initializer",
    title: "Shared or local memory that is set up ahead",
    repairs: false,
    rejection: "initial value of 'tile' is not allowed in addrspace(3)",
    explanation: "Shared memory exists only while a block runs, and starts with whatever was there. A shared variable \
        cannot have an initial value, and its address cannot be one. llc silently drops a zero, an array or a \
        struct, so the variable starts undefined. Store the value at the start of the kernel, before a barrier.\n\n\
        Local memory belongs to a call, so ptxas rejects a `.local` variable, or an `addrspace(5)` global, outside a function.",
    example: ir_example!("@tile = addrspace(3) global i32 7\n"),
    options: "",
    messages: &[&[
        "initial value of '{name}' is not allowed in addrspace",
        "No initial value is allowed for '{name}' in this state space",
        "Variable used as initial value not in .global or .const state space",
        "Module-scoped variables in {} state space are not allowed",
    ]],
    checks: &[(Phase::Checks, Check::Ir(in_ir)), (Phase::Checks, Check::Ptx(in_ptx))],
};

const STORE_IT: &str = "store the value at the start of the kernel, before a barrier";

fn has_value(name: &[u8], at: Span) -> Finding {
    let message = format!("{} is in shared or local memory, which cannot have an initializer", quoted(name));
    RULE.error(at, message).about(name).advise(STORE_IT)
}

fn is_value(name: &[u8], at: Span) -> Finding {
    let message =
        format!("{} is in shared or local memory, so its address cannot be an initializer", quoted(name));
    RULE.error(at, message).about(name).advise("take the address in the kernel")
}

fn is_local(name: &[u8], at: Span) -> Finding {
    RULE.error(at, format!("{} is in local memory, which exists only inside a function", quoted(name)))
        .about(name)
        .advise("declare it in the function that uses it, or move it to global memory")
}

fn in_ir(pass: &mut IrPass) {
    let module = pass.module;
    for (symbol, declaration) in module.declarations().filter(|(_, found)| found.kind == ir::Kind::Variable) {
        let name = symbol.shown();
        if declaration.address_space == 5 && declaration.is_definition {
            pass.out.add(is_local(&name, declaration.name));
        }
        if declaration.address_space != 3 {
            continue;
        }
        for found in symbol.references.iter().filter(|found| found.role == ir::Role::Initializer) {
            pass.out.add(is_value(&name, found.span));
        }
        let Some(value) = declaration.value() else { continue };
        pass.out.add(match value.kind {
            ValueKind::Keyword("undef" | "poison") => continue,
            _ if value.is_zero(module.text)
                || matches!(value.kind, ValueKind::Aggregate(_) | ValueKind::String(_)) =>
            {
                let message =
                    format!("{} is in shared memory, so llc silently drops its initializer", quoted(&name));
                RULE.warning(value.span, message).about(&name).advise(STORE_IT)
            }
            _ => has_value(&name, declaration.name),
        });
    }
}

fn in_ptx(pass: &mut PtxPass) {
    let module = pass.module;
    let is_transient = |kind| matches!(kind, ptx::Kind::Variable(Space::Shared | Space::Local));
    for variable in module.definitions.iter().filter(|found| is_transient(found.kind)) {
        let at = variable.declarator.name;
        if variable.declarator.initializer.is_some() {
            pass.out.add(has_value(at.of(module.text), at));
        }
    }
    // PTX 2 has functions without a stack, which share such variables.
    let has_stack = pass.version.is_some_and(|version| version.0 >= 3);
    if has_stack && pass.cx.is_whole(module) && !module.is_broken() {
        for statement in module.variables.iter().filter(|found| !found.has_initializer) {
            let (at, symbol) = (statement.names[0].0, &module.symbols[statement.names[0].1]);
            if symbol.kind == ptx::Kind::Variable(Space::Local) {
                pass.out.add(is_local(symbol.name, at));
            }
        }
    }
    for found in module.uses.iter().filter(|found| found.role == ptx::Role::Initializer) {
        if is_transient(module.symbols[found.symbol()].kind) {
            pass.out.add(is_value(found.span.of(module.text), found.span));
        }
    }
}
