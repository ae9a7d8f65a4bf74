//! Math calls in IR.

use std::cell::LazyCell;

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Scalar, Signature, Type};
use rustc_hash::FxHashMap;

use super::super::unsupported_math;
use super::{NEVER_HELP, NO_LIBM, RULE, UNDEFINED, guessed_language, repaired};
use crate::analysis::SymbolId;
use crate::analysis::ir::{Call, Module, Reference, Role};
use crate::fix::calls::{Fit, Route};
use crate::fix::{Context, Fix};
use crate::options::Libdevice;
use crate::report::Severity;
use crate::report::Substitution;
use crate::rules::IrPass;
use crate::target::intrinsics::{self, Circumstances, Lowering};
use crate::target::math::{Body, Operation, Style, libdevice};
use crate::text::{lossy, quoted};

struct Callee<'m> {
    id: SymbolId,
    name: &'m [u8],
    operation: Operation,
    header: Option<Call>,
    is_libdevice: bool,
    /// The language whose function it is taken for, where the module may be in another.
    guessed_language: Option<&'static str>,
}

/// What the uses that one route serves have in common.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Shape {
    signature: Signature,
    convention: Option<Vec<u8>>,
    is_plain_call: bool,
}

/// Uses that llc or ptxas cannot take as they are.
struct Group<'m> {
    shape: Shape,
    severity: Severity,
    uses: Vec<(&'m Reference, Option<Call>)>,
}

pub(super) fn check(pass: &mut IrPass<'_, '_>) {
    let module = pass.module;
    let is_opencl = LazyCell::new(|| module.is_opencl());
    let callee = |id: SymbolId| {
        let (symbol, name) = (&module.symbols[id], module.symbols[id].printed()?);
        let operation = Operation::named(name)?;
        Some(Callee {
            id,
            name,
            guessed_language: guessed_language(&operation, !pass.cx.options.retarget, || *is_opencl),
            operation,
            header: Call::header(module, symbol),
            is_libdevice: libdevice::has(name),
        })
    };
    let mut callees: Vec<Callee<'_>> =
        (0..module.symbols.len()).filter(|&id| pass.is_library_call(id)).filter_map(callee).collect();
    // A wrong declaration of a libdevice function goes first, so that it is not in the others' way.
    callees.sort_by_cached_key(|callee| (!callee.is_libdevice, module.symbols[callee.id].span()));
    for callee in &callees {
        let (groups, mut successor) = (groups(pass.cx, module, callee), None);
        for group in &groups {
            match substitute(pass, callee, group) {
                Some(route) => successor = successor.or((!route.is_wrapper).then_some(route)),
                None => _ = pass.explained.insert(callee.id),
            }
        }
        pass.redirects.retire(callee.id, successor.as_ref(), pass.out);
    }
}

fn groups<'m>(cx: &Context<'_>, module: &'m Module<'_>, callee: &Callee<'_>) -> Vec<Group<'m>> {
    let (mut groups, mut indexes) = (Vec::new(), FxHashMap::default());
    let is_always_exact =
        |header: &Call| lowering(cx, callee, &header.signature, Circumstances::default()) == Lowering::Exact;
    if callee.operation.style == Style::Intrinsic && callee.header.as_ref().is_some_and(is_always_exact) {
        return groups;
    }
    for reference in module.symbols[callee.id].uses() {
        let call = Call::to(module, reference);
        let Some(model) = call.as_ref().or(callee.header.as_ref()) else { continue };
        let Some(severity) = severity(cx, module, callee, reference, model) else { continue };
        let shape = Shape {
            signature: model.signature.clone(),
            convention: model.convention.map(|span| span.of(module.text).to_vec()),
            is_plain_call: reference.role == Role::Callee && model.is_plain,
        };
        let index = *indexes.entry(shape).or_insert_with_key(|shape| {
            groups.push(Group { shape: shape.clone(), severity, uses: Vec::new() });
            groups.len() - 1
        });
        groups[index].severity = severity.min(groups[index].severity);
        groups[index].uses.push((reference, call));
    }
    groups
}

/// How bad one use is, unless it is fine.
fn severity(
    cx: &Context<'_>,
    module: &Module<'_>,
    callee: &Callee<'_>,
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

/// Reports a group, and gives the route that it takes now.
fn substitute(pass: &mut IrPass<'_, '_>, callee: &Callee<'_>, group: &Group<'_>) -> Option<Route> {
    let (cx, Callee { id, name, operation, header, is_libdevice, guessed_language }) = (pass.cx, callee);
    let (signature, places) =
        (&group.shape.signature, Vec::from_iter(group.uses.iter().map(|(found, _)| found.span)));
    let target = operation.target(signature);
    let Some(fit) = target.as_ref().and_then(|target| Fit::new(operation, signature, target)) else {
        let severity = if *is_libdevice { Severity::Error } else { group.severity };
        pass.out.add(unsupported_math::mismatch(severity, &places, name, operation, signature));
        return None;
    };
    let is_misdeclared = *is_libdevice && places.len() == pass.module.symbols[*id].references.len();
    let obstacle =
        group.uses.iter().find_map(|(found, _)| pass.redirects.obstacle(fit.target, found.function));
    if let Some(obstacle) = obstacle.filter(|_| !is_misdeclared) {
        pass.out.add(unsupported_math::blocked(group.severity, &places, name, &obstacle));
        return None;
    }

    let message = format!("{} {}", quoted(name), problem(cx, callee, group.severity));
    let finding =
        RULE.finding(group.severity, places[0], message).at_each(places.iter().copied()).about(name);
    if cx.options.libdevice == Libdevice::Never && fit.target.body == Body::Libdevice && !is_libdevice {
        pass.out.add(finding.advise(NEVER_HELP).remedied_by("libdevice", "auto"));
        return None;
    }
    let convention = group.uses[0].1.as_ref().or(header.as_ref()).and_then(|model| model.convention);
    let (route, mut fix) =
        (pass.redirects.route(&fit, convention, group.shape.is_plain_call), Fix::default());
    group
        .uses
        .iter()
        .for_each(|(found, call)| pass.redirects.redirect(found.span, call.as_ref(), &route, &mut fix));
    let finding = repaired(finding, *guessed_language, route.summary(fit.target), fix);
    pass.out.add(finding).then(|| {
        pass.redirects.take(&route, Some(*id), &places);
        pass.out.list_substitution(substitution(name, &fit, &route, &places));
        route
    })
}

fn problem(cx: &Context<'_>, callee: &Callee<'_>, severity: Severity) -> String {
    match (&callee.operation.style, severity) {
        _ if callee.is_libdevice => {
            "takes generic pointers, so a pointer into another address space gives it a wrong address"
                .to_owned()
        }
        (Style::Intrinsic, _) if callee.operation.stem == "fma" && !cx.llc.may_predate(19) => {
            "is rounded twice on `bfloat` before sm_80".to_owned()
        }
        (Style::Intrinsic, Severity::Note) => {
            "has no exact instruction, so it depends on folding or on an approximation".to_owned()
        }
        (Style::Intrinsic, _) => format!("is an intrinsic that {} cannot lower for a GPU", cx.llc_name()),
        _ if callee.guessed_language.is_some() => UNDEFINED.to_owned(),
        _ => NO_LIBM.to_owned(),
    }
}

/// The row for the table of substitutions.
pub(crate) fn substitution(from: &[u8], fit: &Fit<'_>, route: &Route, places: &[Span]) -> Substitution {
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

fn lowering(cx: &Context<'_>, callee: &Callee<'_>, signature: &Signature, given: Circumstances) -> Lowering {
    let lacks_bfloat = cx.arch().is_some_and(|arch| arch.number() < 80);
    let family = intrinsics::family(callee.name).unwrap_or_default();
    intrinsics::lowering(family, signature, Circumstances { lacks_bfloat, ..given }, cx.llc)
}

fn circumstances(module: &Module<'_>, reference: &Reference, call: &Call) -> Circumstances {
    let attribute = |name: &str| module.attribute(&module.functions[reference.function? as usize], name);
    let is_constant = |argument: &Span| matches!(argument.of(module.text), [b'0'..=b'9' | b'-', ..]);
    let takes_integer = matches!(call.signature.parameters.last(), Some(Type::Value(Scalar::Int(_), None)));
    let exponent = call.arguments.last().filter(|_| takes_integer);
    Circumstances {
        may_approximate: call.may_approximate,
        is_unsafe: attribute("\"unsafe-fp-math\"") == Some(b"true"),
        is_small: attribute("optsize").or(attribute("minsize")).is_some(),
        is_unoptimized: attribute("optnone").is_some(),
        has_constant_arguments: !call.arguments.is_empty() && call.arguments.iter().all(is_constant),
        lacks_bfloat: false,
        exponent: exponent.and_then(|last| str::from_utf8(last.of(module.text)).ok()?.parse().ok()),
    }
}
