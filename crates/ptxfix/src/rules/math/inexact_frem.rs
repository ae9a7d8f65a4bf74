use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Instruction, Scalar, Signature, Type};
use rustc_hash::FxHashMap;

use super::{libdevice_math, unsupported_math};
use crate::analysis::ir;
use crate::fix::Fix;
use crate::fix::calls::{Fit, Site};
use crate::options::Libdevice;
use crate::report::Severity;
use crate::rules::{Check, IrPass, Phase, Rule, messages};
use crate::target::math::{Operation, Style};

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

fn check(pass: &mut IrPass<'_, '_>) {
    let (mut groups, mut indexes) = (Vec::<(Type, Vec<_>)>::new(), FxHashMap::default());
    for (site, instruction) in pass.module.instructions(pass.module.sites_of(&["frem"])) {
        let index = *indexes.entry(instruction.operands[0].of.clone()).or_insert_with_key(|of| {
            groups.push((of.clone(), Vec::new()));
            groups.len() - 1
        });
        groups[index].1.push((site, instruction));
    }
    let Some(mut operation) = Operation::named(b"fmod") else { return };
    (operation.style, operation.precision) = (Style::Intrinsic, None);
    groups.iter().for_each(|(of, remainders)| substitute(pass, &operation, of, remainders));
}

fn substitute(
    pass: &mut IrPass<'_, '_>,
    operation: &Operation,
    of: &Type,
    remainders: &[(&ir::Site, Instruction)],
) {
    let places: Vec<Span> = remainders.iter().map(|(site, _)| site.opcode).collect();
    let signature = Signature { result: of.clone(), parameters: vec![of.clone(); 2] };
    let target = operation.target(&signature);
    let Some(fit) = target.as_ref().and_then(|target| Fit::new(operation, &signature, target)) else {
        pass.out.add(unsupported_math::mismatch(Severity::Error, &places, b"frem", operation, &signature));
        return;
    };
    let finding = if signature.precision() == Some(Scalar::BFloat) && pass.cx.llc.may_predate(19) {
        RULE.error(places[0], format!("llc before 19 cannot lower `frem` on `{of}`"))
    } else {
        RULE.finding(
            pass.cx.severity_of_doubt(),
            places[0],
            format!(
                "`frem` on `{of}` compiles to `x - trunc(x / y) * y`, which is wrong for large quotients"
            ),
        )
    };
    let finding = finding.at_each(places.iter().copied()).about("frem");
    let obstacle = remainders.iter().find_map(|(site, _)| pass.redirects.obstacle(fit.target, site.function));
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
    for (site, instruction) in remainders {
        let arguments = [0, 1].map(|index| instruction.operands[index].value.span);
        let span = Span::at(site.statement as usize).to(instruction.body);
        let call = Site { span, result: instruction.result, signature: &signature, arguments: &arguments };
        pass.redirects.call_in_place_of(site.opcode, &call, &route, &mut fix);
    }
    if pass.out.add(finding.repair(route.summary(fit.target), fix)) {
        pass.redirects.take(&route, None, &places);
        let mut row = libdevice_math::substitution(b"frem", &fit, &route, &places);
        row.note =
            Some("The result is now exact, so it can differ from what llc's own sequence gave.".to_owned());
        pass.out.list_substitution(row);
    }
}
