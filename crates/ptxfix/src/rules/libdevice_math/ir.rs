//! Math calls in IR.

use rustc_hash::FxHashMap;

use super::{NEVER_HELP, NO_LIBM, RULE, severity_of_extern};
use crate::findings::{Context, Findings, lossy, quoted};
use crate::ir::asm::Mentions;
use crate::ir::call::Call;
use crate::ir::intrinsics::{self, Circumstances, Lowering};
use crate::ir::redirect::{Redirects, Route};
use crate::ir::wrapper::Fit;
use crate::ir::{Kind, Module, Reference, Role, SymbolId};
use crate::math::{Body, Operation, Scalar, Signature, Style, Type, libdevice};
use crate::options::Libdevice;
use crate::report::{Provider, Severity, Substitution};
use crate::rules::unsupported_math;
use crate::sort;
use crate::span::Span;

/// One use that llc or ptxas cannot take as it is.
struct Use<'m> {
    reference: &'m Reference,
    call: Option<Call>,
}

/// Uses that one route serves.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Shape {
    signature: Signature,
    convention: Option<Vec<u8>>,
    is_plain_call: bool,
}

struct Callee<'m> {
    id: SymbolId,
    name: &'m [u8],
    operation: Operation,
    header: Option<Call>,
}

pub(crate) fn check(
    cx: &Context<'_>,
    module: &Module<'_>,
    in_asm: &FxHashMap<SymbolId, Mentions>,
    redirects: &mut Redirects<'_, '_>,
    out: &mut Findings,
) {
    if !cx.runs(RULE) {
        return;
    }
    let external = module
        .symbols
        .iter()
        .enumerate()
        .filter(|(id, symbol)| !symbol.is_defined() && !in_asm.contains_key(id));
    let mut callees: Vec<Callee<'_>> = (external.filter(|(_, symbol)| symbol.kind() == Kind::Function))
        .filter_map(|(id, symbol)| {
            let name = symbol.printed()?;
            let operation = Operation::named(name)?;
            let header = symbol
                .declaration
                .as_ref()
                .and_then(|found| Call::read(module.text, found.span.start(), found.name));
            Some(Callee { id, name, operation, header })
        })
        .collect();
    // A wrong declaration of a libdevice function goes first, so that it is not in the others' way.
    sort::by(&mut callees, |callee| module.symbols[callee.id].span().start());
    sort::by(&mut callees, |callee| usize::from(!libdevice::has(callee.name)));
    for callee in &callees {
        substitute(cx, module, callee, redirects, out);
    }
}

fn substitute(
    cx: &Context<'_>,
    module: &Module<'_>,
    callee: &Callee<'_>,
    redirects: &mut Redirects<'_, '_>,
    out: &mut Findings,
) {
    let Callee { id, name, operation, header } = callee;
    let (text, is_libdevice) = (module.text, libdevice::has(name));
    if operation.style == Style::Intrinsic
        && header.as_ref().is_some_and(|header| {
            lowering(cx, callee, &header.signature, Circumstances::default()) == Lowering::Exact
        })
    {
        return;
    }

    let mut groups: Vec<(Shape, Severity, Vec<Use<'_>>)> = Vec::new();
    let mut indexes: FxHashMap<Shape, usize> = FxHashMap::default();
    for reference in module.symbols[*id].uses() {
        let call = (reference.role == Role::Callee).then(|| Call::to(text, reference.span)).flatten();
        let Some(model) = call.as_ref().or(header.as_ref()) else { continue };
        let severity = match operation.style {
            Style::Intrinsic => {
                match lowering(cx, callee, &model.signature, circumstances(module, reference, model)) {
                    Lowering::Exact => continue,
                    Lowering::Approximate if cx.options.libdevice != Libdevice::Always => continue,
                    lowering => Severity::of_edit(lowering == Lowering::Fails),
                }
            }
            _ if is_libdevice
                && operation.expected().is_some_and(|expected| expected.agrees_with(&model.signature)) =>
            {
                continue;
            }
            _ if is_libdevice => Severity::Warning,
            _ => severity_of_extern(cx),
        };
        let is_plain_call =
            call.as_ref().map_or(reference.role == Role::Callee, |call| call.keyword.of(text) == b"call");
        let shape = Shape {
            signature: model.signature.clone(),
            convention: model.convention.map(|span| span.of(text).to_vec()),
            is_plain_call,
        };
        let index = *indexes.entry(shape).or_insert_with_key(|shape| {
            groups.push((shape.clone(), severity, Vec::new()));
            groups.len() - 1
        });
        groups[index].1 = severity.min(groups[index].1);
        groups[index].2.push(Use { reference, call });
    }

    let mut successor = None;
    for (shape, severity, uses) in &groups {
        let (signature, first) = (&shape.signature, uses[0].reference.span);
        let target = operation.target(signature);
        let Some(fit) = target.as_ref().and_then(|target| Fit::new(operation, signature, target)) else {
            let severity = if is_libdevice { Severity::Error } else { *severity };
            unsupported_math::mismatch(cx, out, severity, first, name, operation, signature);
            redirects.explained.insert(*id);
            continue;
        };
        let is_misdeclared =
            is_libdevice && groups.len() == 1 && uses.len() == module.symbols[*id].references.len();
        if let Some(obstacle) = uses
            .iter()
            .find_map(|found| redirects.obstacle(fit.target, found.reference.function))
            .filter(|_| !is_misdeclared)
        {
            unsupported_math::blocked(cx, out, *severity, first, name, &obstacle);
            redirects.explained.insert(*id);
            continue;
        }
        let problem = match (&operation.style, severity) {
            _ if is_libdevice => {
                "takes generic pointers, so a pointer into another address space gives it a wrong address"
                    .to_owned()
            }
            (Style::Intrinsic, Severity::Note) => {
                "has no exact instruction, so it depends on folding or on an approximation".to_owned()
            }
            (Style::Intrinsic, _) => format!(
                "is an intrinsic that {} cannot lower for a GPU",
                cx.options.llvm.map_or("llc".to_owned(), |release| format!("llc {release}"))
            ),
            _ => NO_LIBM.to_owned(),
        };
        let found = out.report(RULE, *severity, first, format!("{} {problem}", quoted(name)));
        let is_off =
            cx.options.libdevice == Libdevice::Never && fit.target.body == Body::Libdevice && !is_libdevice;
        if is_off || !cx.wants(*severity == Severity::Error) {
            found.advise(if is_off {
                NEVER_HELP.to_owned()
            } else {
                format!("without --minimal, it goes to {}", quoted(&fit.target.name))
            });
            redirects.explained.insert(*id);
            continue;
        }
        let convention = uses[0].call.as_ref().or(header.as_ref()).and_then(|model| model.convention);
        let route = redirects.route(&fit, convention, shape.is_plain_call);
        found.repaired(route.summary(fit.target));
        for found in uses {
            redirects.redirect(*id, found.reference.span, found.call.as_ref(), &route, out);
        }
        record(out, redirects, &lossy(name), &fit, &route, first, uses.len());
        successor = successor.or((!route.is_wrapper).then_some(route));
    }
    if redirects.moved.get(id) == Some(&module.symbols[*id].uses().count()) {
        redirects.retire(*id, successor.as_ref(), out);
    }
}

/// Enters a substitution in the tables.
pub(crate) fn record<'o>(
    out: &'o mut Findings,
    redirects: &Redirects<'_, '_>,
    from: &str,
    fit: &Fit<'_>,
    route: &Route,
    span: Span,
    calls: usize,
) -> &'o mut Substitution {
    let target = fit.target;
    if redirects.is_external(target) {
        out.external_call(
            &target.name,
            if target.body == Body::Libdevice { Provider::Libdevice } else { Provider::Native },
            span,
            calls,
        );
    }
    out.substitutions.push_mut(Substitution {
        from: from.to_owned(),
        to: if target.body == Body::Comparison { &route.callee } else { &target.name }.clone(),
        line: 0,
        calls,
        signature: fit.call.to_string(),
        wrapper: route.is_wrapper.then(|| route.callee.clone()),
        note: fit.operation.accuracy_note(target, fit.call.precision()),
        span,
    })
}

fn lowering(cx: &Context<'_>, callee: &Callee<'_>, signature: &Signature, given: Circumstances) -> Lowering {
    let family = intrinsics::family(callee.name).unwrap_or_default();
    signature
        .precision()
        .map_or(Lowering::Fails, |precision| intrinsics::lowering(family, precision, given, cx.llc))
}

fn circumstances(module: &Module<'_>, reference: &Reference, call: &Call) -> Circumstances {
    let has = |spelling: &str| {
        reference
            .function
            .is_some_and(|index| module.has_attribute(&module.functions[index as usize], spelling))
    };
    let is_constant = |argument: &Span| matches!(argument.of(module.text), [b'0'..=b'9' | b'-', ..]);
    let takes_integer = matches!(call.signature.parameters.last(), Some(Type::Value(Scalar::Int(_), None)));
    let exponent = call
        .arguments
        .last()
        .filter(|_| takes_integer)
        .and_then(|last| str::from_utf8(last.of(module.text)).ok()?.parse().ok());
    let has_constant_arguments = !call.arguments.is_empty() && call.arguments.iter().all(is_constant);
    Circumstances {
        may_approximate: call.may_approximate,
        is_unsafe: has(r#""unsafe-fp-math"="true""#),
        is_small: exponent.is_some() && (has("optsize") || has("minsize")),
        is_unoptimized: has_constant_arguments && has("optnone"),
        has_constant_arguments,
        exponent,
    }
}
