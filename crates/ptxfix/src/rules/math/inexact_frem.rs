use super::{libdevice_math, unsupported_math};
use crate::analysis::ir::InstructionRef;
use crate::fix::calls::Fit;
use crate::options::Libdevice;
use crate::rules::prelude::*;
use crate::toolchain::math::{Operation, Style};

pub(crate) const RULE: Rule = Rule {
    id: "inexact-frem",
    title: "A remainder that comes out wrong",
    repairs: true,
    rejection: "",
    explanation: "llc turns `frem` into `x - trunc(x / y) * y`, which is wrong once the quotient is large: in `float`, \
        1e10 rem 3 gives 256 or 0, and the answer is 1. clang emits `frem` for `fmod` under `-fno-math-errno`.\n\n\
        The instruction becomes a call to libdevice's exact `fmod`. This changes results, and it is slower. The \
        toolchain accepts the input, so `--minimal` only warns, unless the module is retargeted.",
    example: ir_example!(
        "define ptx_kernel void @wrap(ptr %out, float %x, float %period) {
  %r = frem float %x, %period
  store float %r, ptr %out
  ret void
}
"
    ),
    options: "",
    messages: &[messages::NOT_LOWERED],
    checks: &[(Phase::Calls, Check::Ir(check))],
};

fn check(pass: &mut IrPass) {
    let (mut groups, mut indexes) = (Vec::<(Type, Vec<_>)>::new(), FxHashMap::default());
    for instruction in pass.module.instructions(&[Opcode::FRem]) {
        let index = *indexes.entry(instruction.operands[0].ty.clone()).or_insert_with_key(|ty| {
            groups.push((ty.clone(), Vec::new()));
            groups.len() - 1
        });
        groups[index].1.push(instruction);
    }
    let Some(mut operation) = Operation::named(b"fmod") else { return };
    (operation.style, operation.precision) = (Style::Intrinsic, None);
    groups.iter().for_each(|(ty, remainders)| substitute(pass, &operation, ty, remainders));
}

fn substitute(pass: &mut IrPass, operation: &Operation, ty: &Type, remainders: &[InstructionRef<'_>]) {
    let places: Vec<Span> = remainders.iter().map(|remainder| remainder.opcode_span).collect();
    let signature = Signature { result: ty.clone(), parameters: vec![ty.clone(); 2] };
    let target = operation.target(&signature);
    let Some(fit) = target.as_ref().and_then(|target| Fit::new(operation, &signature, target)) else {
        pass.out.add(unsupported_math::mismatch(Severity::Error, &places, b"frem", operation, &signature));
        return;
    };
    let finding = if signature.precision() == Some(Scalar::BFloat)
        && !pass.cx.toolchain.supports(Feature::BFloatMath)
    {
        RULE.error(places[0], format!("llc before 19 cannot lower `frem` on `{ty}`"))
    } else {
        let message = format!(
            "`frem` on `{ty}` compiles to `x - trunc(x / y) * y`, which is wrong for large quotients"
        );
        RULE.finding(pass.cx.severity_of_doubt(), places[0], message)
    };
    let finding = finding.at_each(places.iter().copied()).about("frem");
    let obstacle =
        remainders.iter().find_map(|remainder| pass.redirects.obstacle(fit.target, remainder.body.function));
    let but = |why: &str| format!("libdevice's `fmod` is exact, but {why}");
    if let Some(obstacle) = obstacle {
        pass.out.add(finding.advise(but(&obstacle)));
        return;
    }
    if pass.cx.options.libdevice == Libdevice::Never {
        pass.out.add(finding.advise(but("substitutions are switched off")).remedied_by("libdevice", "auto"));
        return;
    }

    let (route, mut fix) = (pass.redirects.route(&fit, None, true), Fix::default());
    remainders
        .iter()
        .for_each(|remainder| pass.redirects.call_in_place_of(remainder, &signature, &route, &mut fix));
    let mut row = libdevice_math::substitution(b"frem", &fit, &route, &places);
    row.note =
        Some("The result is now exact, so it can differ from what llc's own sequence gave.".to_owned());
    let how = route.summary(fit.target);
    pass.out.add(finding.repair(how, fix.list_substitution(row).take_route(route, None, &places)));
}
