//! Math calls in IR.

use std::cell::LazyCell;

use super::super::unsupported_math;
use super::{LASTING_FIX, NEVER_HELP, NO_LIBM, RULE, UNDEFINED, guessed_language, repaired};
use crate::analysis::ir::{Call, Module, Reference};
use crate::fix::calls::Fit;
use crate::options::Libdevice;
use crate::report::Substitution;
use crate::rules::prelude::*;
use crate::toolchain::intrinsics::{self, Circumstances, Lowering};
use crate::toolchain::math::{Body, Operation, Style, libdevice};

struct Callee<'m> {
    id: SymbolId,
    name: &'m [u8],
    operation: Operation,
    header: Option<Call<'m>>,
    is_libdevice: bool,
    /// The language whose function it is taken for, where the module may be in another.
    guessed_language: Option<&'static str>,
}

/// What the uses that one route serves have in common.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Shape {
    signature: Signature,
    convention: String,
    is_plain_call: bool,
}

/// Uses that llc or ptxas cannot take as they are.
struct Group<'m> {
    shape: Shape,
    severity: Severity,
    uses: Vec<(&'m Reference<'m>, Option<Statement>)>,
}

/// Checks the calls of libdevice's own functions, or else all others.
pub(super) fn check(pass: &mut IrPass, of_libdevice: bool) {
    let module = pass.module;
    let is_opencl = LazyCell::new(|| module.is_opencl());
    let callee = |id: SymbolId| {
        let (symbol, name) = (&module.symbols[id], module.symbols[id].printed()?);
        let operation = (libdevice::has(name) == of_libdevice).then(|| Operation::named(name))??;
        let guessed_language = guessed_language(&operation, !pass.cx.options.retarget, || *is_opencl);
        let header = Call::header(symbol);
        Some(Callee { id, name, guessed_language, operation, header, is_libdevice: of_libdevice })
    };
    let mut callees: Vec<Callee<'_>> =
        (0..module.symbols.len()).filter(|&id| pass.is_library_call(id)).filter_map(callee).collect();
    callees.sort_by_cached_key(|callee| module.symbols[callee.id].span());
    for callee in &callees {
        for group in groups(pass.cx, module, callee) {
            let finding = substitute(pass, callee, &group);
            pass.out.add(finding.explaining(module.symbols[callee.id].shown()));
        }
    }
}

fn groups<'m>(cx: &Context, module: &'m Module<'m>, callee: &Callee) -> Vec<Group<'m>> {
    let (mut groups, mut indexes) = (Vec::new(), FxHashMap::default());
    if is_fine_by_its_types(cx, module, callee) {
        return groups;
    }
    let uses = || module.symbols[callee.id].uses();
    let mut calls = module.statements(uses().filter_map(|call| call.called_as.map(|_| call.statement)));
    for reference in uses() {
        let statement = reference.called_as.and_then(|_| calls.next());
        let call = statement.as_ref().and_then(Call::new);
        let Some(model) = call.as_ref().or(callee.header.as_ref()) else { continue };
        let Some(severity) = severity(cx, module, callee, reference, model) else { continue };
        let shape = Shape {
            signature: model.signature.clone(),
            convention: model.convention_prefix(),
            is_plain_call: model.plain().is_some(),
        };
        let index = *indexes.entry(shape).or_insert_with_key(|shape| {
            groups.push(Group { shape: shape.clone(), severity, uses: Vec::new() });
            groups.len() - 1
        });
        groups[index].severity = severity.min(groups[index].severity);
        groups[index].uses.push((reference, statement));
    }
    groups
}

/// Whether the types alone show that [`severity`] would find each use of a callee fine. The calls are then not parsed.
fn is_fine_by_its_types(cx: &Context, module: &Module, callee: &Callee) -> bool {
    let Some(header) = &callee.header else { return false };
    if callee.operation.style == Style::Intrinsic {
        return lowering(cx, callee, &header.signature, Circumstances::default()) == Lowering::Exact;
    }
    let Some(expected) = callee.operation.expected().filter(|_| callee.is_libdevice) else { return false };
    // Only the call itself says whether it has a pointer with `byval`, `sret` or `byref`.
    let has_pointer = expected.parameters.iter().any(|ty| ty.address_space().is_some());
    let mut types = module.symbols[callee.id].call_types().chain([&header.signature]);
    !has_pointer && types.all(|own| expected.agrees_with(own))
}

/// How bad one use is, unless it is fine.
fn severity(
    cx: &Context,
    module: &Module,
    callee: &Callee,
    reference: &Reference,
    model: &Call,
) -> Option<Severity> {
    if callee.operation.style == Style::Intrinsic {
        match lowering(cx, callee, &model.signature, circumstances(module, reference, model)) {
            Lowering::Exact => None,
            Lowering::Approximate if cx.options.libdevice != Libdevice::Always => None,
            Lowering::RoundedTwice => Some(cx.severity_of_doubt()),
            lowering => Some(Severity::of_edit(lowering == Lowering::Fails)),
        }
    } else if callee.is_libdevice {
        let is_right =
            callee.operation.expected().is_some_and(|expected| expected.agrees_with(&model.signature));
        (!is_right).then_some(Severity::Warning)
    } else {
        Some(cx.severity_of_extern())
    }
}

/// Reports a group, with the fix that sends it to libdevice if there is one.
fn substitute(pass: &mut IrPass, callee: &Callee, group: &Group) -> Finding {
    let (cx, Callee { id, name, operation, header, is_libdevice, guessed_language }) = (pass.cx, callee);
    let (signature, places) =
        (&group.shape.signature, Vec::from_iter(group.uses.iter().map(|(found, _)| found.span)));
    let target = operation.target(signature);
    let Some(fit) = target.as_ref().and_then(|target| Fit::new(operation, signature, target)) else {
        // `wide-arithmetic` has the one error for all of a module's `long double`.
        let is_wide = matches!(signature.precision(), Some(Scalar::Wide(_))) && cx.runs("wide-arithmetic");
        let severity = if is_wide {
            Severity::Note
        } else if *is_libdevice {
            Severity::Error
        } else {
            group.severity
        };
        return unsupported_math::mismatch(severity, &places, name, operation, signature);
    };
    let is_misdeclared = *is_libdevice && places.len() == pass.module.symbols[*id].references.len();
    let obstacle =
        group.uses.iter().find_map(|(found, _)| pass.redirects.obstacle(fit.target, found.function));
    if let Some(obstacle) = obstacle.filter(|_| !is_misdeclared) {
        return unsupported_math::blocked(group.severity, &places, name, &obstacle);
    }

    let message = format!("{} {}", quoted(name), problem(cx, callee, group.severity));
    let finding =
        RULE.finding(group.severity, places[0], message).at_each(places.iter().copied()).about(name);
    let finding = match fit.target.body == Body::Libdevice && !is_libdevice {
        true => finding.lasting_fix(LASTING_FIX),
        false => finding,
    };
    if cx.options.libdevice == Libdevice::Never && fit.target.body == Body::Libdevice && !is_libdevice {
        return finding.advise(NEVER_HELP).remedied_by("libdevice", "auto");
    }
    let calls =
        Vec::from_iter(group.uses.iter().map(|(_, statement)| statement.as_ref().and_then(Call::new)));
    let caller = calls[0].as_ref().or(header.as_ref());
    let (route, mut fix) = (pass.redirects.route(&fit, caller, group.shape.is_plain_call), Fix::default());
    let sites = places.iter().zip(&calls);
    sites.for_each(|(&place, call)| pass.redirects.redirect(place, call.as_ref(), &route, &mut fix));
    let (how, row) = (route.summary(fit.target), substitution(name, &fit, &route, &places));
    let fix = fix.list_substitution(row).take_route(route, Some(*id), &places);
    repaired(finding, *guessed_language, how, fix)
}

fn problem(cx: &Context, callee: &Callee, severity: Severity) -> String {
    match (&callee.operation.style, severity) {
        _ if callee.is_libdevice => {
            "takes generic pointers, so a pointer into another address space gives it a wrong address"
                .to_owned()
        }
        (Style::Intrinsic, _)
            if callee.operation.stem == "fma" && cx.toolchain.supports(Feature::BFloatMath) =>
        {
            "is rounded twice on `bfloat` before sm_80".to_owned()
        }
        (Style::Intrinsic, Severity::Note) => {
            "has no exact instruction, so it depends on folding or on an approximation".to_owned()
        }
        (Style::Intrinsic, _) => format!("is an intrinsic that {} cannot lower for a GPU", cx.toolchain),
        _ if callee.guessed_language.is_some() => UNDEFINED.to_owned(),
        _ => NO_LIBM.to_owned(),
    }
}

/// The row for the table of substitutions.
pub(crate) fn substitution(from: &[u8], fit: &Fit, route: &Route, places: &[Span]) -> Substitution {
    Substitution {
        from: lossy(from),
        to: if fit.target.body.is_function() { &fit.target.name } else { &route.callee }.clone(),
        line: 0,
        calls: places.len(),
        signature: fit.call.to_string(),
        wrapper: route.is_wrapper.then(|| route.callee.clone()),
        note: fit.operation.accuracy_note(fit.target, fit.call.precision()),
        span: places[0],
    }
}

fn lowering(cx: &Context, callee: &Callee, signature: &Signature, given: Circumstances) -> Lowering {
    let lacks_bfloat = cx.arch().is_some_and(|arch| arch.number() < 80);
    let family = intrinsics::family(callee.name).unwrap_or_default();
    intrinsics::lowering(family, signature, Circumstances { lacks_bfloat, ..given }, cx.toolchain)
}

fn circumstances(module: &Module, reference: &Reference, call: &Call) -> Circumstances {
    let attribute =
        |name: &str| module.attribute(module.functions[reference.function? as usize].statement, name);
    let (flags, arguments) =
        call.statement.instruction().map_or((&[][..], &[][..]), |call| (&call.modifiers, &call.operands));
    let takes_integer = matches!(call.signature.parameters.last(), Some(Type::Value(Scalar::Int(_), None)));
    let exponent = arguments.last().filter(|_| takes_integer);
    Circumstances {
        may_approximate: flags.iter().any(|flag| matches!(flag.text, "afn" | "fast")),
        is_unsafe: attribute("\"unsafe-fp-math\"") == Some("true"),
        is_small: attribute("optsize").or(attribute("minsize")).is_some(),
        is_unoptimized: attribute("optnone").is_some(),
        has_constant_arguments: !arguments.is_empty()
            && arguments.iter().all(|argument| matches!(argument.value.kind, ValueKind::Number)),
        lacks_bfloat: false,
        exponent: exponent.and_then(|last| last.value.integer(module.text)?.try_into().ok()),
    }
}
