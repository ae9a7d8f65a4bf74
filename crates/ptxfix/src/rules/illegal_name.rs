use rustc_hash::FxHashMap;

use super::{Rule, RuleId};
use crate::findings::{Context, Findings};
use crate::ir::asm::Mentions;
use crate::ir::rename::{Choice, sort_as_llvm, subject};
use crate::naming::{FILLER, Fault, clean, fault_in_ir, is_name_byte, is_ptxas_routine, legalize};
use crate::renaming::Request;
use crate::report::Severity;
use crate::{ir, ptx};

pub(crate) const RULE: RuleId = "illegal-name";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "A name that PTX cannot spell",
    repairs: true,
    rejection: "Parsing error near '.count': syntax error",
    explanation: "A PTX name holds letters, digits, `_` and `$`, does not start with a digit, and cannot be quoted. \
        A few words are reserved too: `WARP_SZ`, `function_name`, `inlined_at`, `A7` and the special registers. \
        llc cleans private and internal symbols only, and before LLVM 19 only `.` and `@` in them.\n\n\
        Each illegal byte becomes `_$_`, as in LLVM's NVPTXAssignValidGlobalNames, and a leading digit or a reserved \
        word gets `_$_` in front. A name that is taken gets the next value of one counter, as in LLVM. Exported and \
        imported symbols pick first, so that separately repaired modules agree.",
    example: ir_example!(
        r#"@hit.count = addrspace(1) global i32 0
@"<captured>" = internal addrspace(1) global i32 3

define ptx_kernel void @fill.i32(ptr %out) {
  %v = load volatile i32, ptr addrspace(1) @"<captured>"
  store i32 %v, ptr addrspace(1) @hit.count
  store i32 %v, ptr %out
  ret void
}
"#
    ),
    options: "",
};

const REFUSED: &str = ", which ptxas does not accept in a name";

fn request(fault: Fault, severity: Severity) -> Request {
    let consequence = match fault {
        _ if severity == Severity::Note => "",
        Fault::Character(_) => REFUSED,
        _ => ", so ptxas does not accept it",
    };
    Request::new(RULE, severity, fault.predicate(), consequence)
}

/// ptxas takes such a definition, and then emits no code for it or calls it in place of its own.
fn routine_request(is_function: bool) -> Request {
    Request::new(
        RULE,
        if is_function { Severity::Warning } else { Severity::Error },
        "has the name of one of ptxas's own routines",
        "",
    )
}

pub(crate) fn in_ptx(cx: &Context<'_>, plan: &mut ptx::rename::Plan<'_, '_>) {
    if !cx.runs(RULE) {
        return;
    }
    // A symbol without a span belongs to the IR. `llvm.*` is an intrinsic, which a new name would only disguise.
    let symbols = plan.module.symbols.iter().enumerate();
    for (id, symbol) in symbols.filter(|(_, symbol)| !symbol.span.is_empty() && !symbol.starts_with("llvm."))
    {
        if let Some(fault) = symbol.fault {
            plan.request(id, request(fault, Severity::Error));
        } else if symbol.is_global()
            && symbol.is_defined
            && symbol.starts_with("__cu")
            && is_ptxas_routine(symbol.name)
            && cx.wants(!symbol.is_function())
        {
            plan.request(id, routine_request(symbol.is_function()));
        }
    }
}

pub(crate) fn in_ir(
    cx: &Context<'_>,
    plan: &mut ir::rename::Plan<'_, '_>,
    in_asm: &FxHashMap<ir::SymbolId, Mentions>,
    out: &mut Findings,
) {
    if !cx.runs(RULE) {
        return;
    }
    let module = plan.module;
    let mut ids: Vec<ir::SymbolId> = (0..module.symbols.len())
        .filter(|&id| plan.choices[id].is_none() && diagnose(cx, module, &module.symbols[id]).is_some())
        .collect();
    sort_as_llvm(module, &mut ids);
    let (exported, local): (Vec<_>, Vec<_>) = ids.into_iter().partition(|&id| !module.symbols[id].is_local());
    for group in [exported, local] {
        plan.namer.restart();
        for id in group {
            let symbol = &module.symbols[id];
            let Some((name, mut request)) = diagnose(cx, module, symbol) else { continue };
            let mentions = in_asm.get(&id);
            if mentions.is_some_and(|mentions| mentions.is_uncertain) {
                Request { severity: Severity::Error, ..request }.refused(out, &subject(symbol, name));
                continue;
            }
            let mut wanted = legalize(name);
            if breaks_llc_14(cx, module, symbol, wanted.as_bytes()) {
                wanted.insert_str(0, FILLER);
            }
            let picked = plan.namer.pick(&wanted, None);
            // Without an NVPTX triple, llc puts a dot before the counter. It never renames inside asm.
            let is_missed = picked != wanted && !module.targets_nvptx()
                || mentions.is_some_and(|found| {
                    found.is_spelled_out || found.llc_name.as_deref() != Some(picked.as_bytes())
                });
            if is_missed && request.severity == Severity::Note {
                (request.severity, request.consequence) = (Severity::Error, REFUSED);
            }
            plan.choices[id] = Some(Choice { name: picked, request });
        }
    }
    follow_kernels(plan);
}

/// The name that would reach the PTX, and what is wrong with it.
fn diagnose<'s>(
    cx: &Context<'_>,
    module: &ir::Module<'_>,
    symbol: &'s ir::Symbol<'_>,
) -> Option<(&'s [u8], Request)> {
    let name = if symbol.is_local() { symbol.text() } else { symbol.printed() }?;
    let declaration = symbol.declaration.as_ref();
    if name.starts_with(b"llvm.") || declaration.is_some_and(|found| found.is_metadata) {
        return None;
    }
    let Some(fault) = fault_in_ir(name) else {
        return if breaks_llc_14(cx, module, symbol, name) {
            Some((
                name,
                Request::new(
                    RULE,
                    Severity::Error,
                    "starts with `$`",
                    ", so llc 14 wraps its uses in parentheses that ptxas rejects",
                ),
            ))
        } else {
            (symbol.is_defined() && is_ptxas_routine(name))
                .then(|| (name, routine_request(symbol.kind() == ir::Kind::Function)))
        };
    };

    let is_mentioned = symbol.references.iter().any(|reference| reference.role != ir::Role::Metadata);
    let is_left_out = !is_mentioned
        && match symbol.kind() {
            ir::Kind::Function => {
                !symbol.is_defined()
                    || declaration.is_some_and(|found| found.linkage == ir::Linkage::AvailableExternally)
            }
            ir::Kind::Variable => name.starts_with(b"nvvm.") && !symbol.is_local(),
            ir::Kind::Alias => false,
        };
    let cleaned = clean(name);
    let is_cleaned_by_llc = symbol.is_local()
        && symbol.kind() != ir::Kind::Alias
        && (!cx.llc.may_predate(19) || name.strip_prefix(b"\x01").unwrap_or(name).iter().all(|&byte| is_name_byte(byte) || matches!(byte, b'.' | b'@')))
        && fault_in_ir(cleaned.as_bytes()).is_none()
        && !breaks_llc_14(cx, module, symbol, cleaned.as_bytes())
        // Before 22, a variable's debug info keeps the old name.
        && !(cx.llc.may_predate(22) && module.has_full_debug_info && declaration.is_some_and(|found| found.has_debug_info));
    Some((name, request(fault, Severity::of_edit(!is_left_out && !is_cleaned_by_llc))))
}

fn breaks_llc_14(cx: &Context<'_>, module: &ir::Module<'_>, symbol: &ir::Symbol<'_>, name: &[u8]) -> bool {
    let has_parameters = || {
        symbol
            .declaration
            .as_ref()
            .and_then(|found| found.body)
            .is_some_and(|body| module.functions[body].parameters > 0)
    };
    name.starts_with(b"$")
        && cx.llc.may_predate(16)
        && (cx.options.llvm.is_some() || !module.has_opaque_pointers)
        && (symbol.uses().next().is_some() || has_parameters())
}

/// OpenMP's runtime finds these variables by appending to the kernel's name.
fn follow_kernels(plan: &mut ir::rename::Plan<'_, '_>) {
    let module = plan.module;
    for (kernel, symbol) in module.symbols.iter().enumerate().filter(|(_, symbol)| symbol.is_kernel) {
        for suffix in ["_exec_mode", "_kernel_environment", "_dynamic_environment"] {
            if let (Some(old), Some(choice)) = (symbol.text(), &plan.choices[kernel])
                && let Some(id) = module.find(&[old, suffix.as_bytes()].concat())
                && let wanted = format!("{}{suffix}", choice.name)
                && plan.final_name(id) != Some(wanted.as_bytes())
            {
                let request = Request::new(
                    RULE,
                    choice.request.severity,
                    "is named after a kernel that has a new name",
                    "",
                );
                plan.choices[id] = Some(Choice { name: plan.namer.pick(&wanted, None), request });
            }
        }
    }
}
