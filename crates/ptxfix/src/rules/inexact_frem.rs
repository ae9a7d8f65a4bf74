use super::{Rule, RuleId, libdevice_math, unsupported_math};
use crate::findings::{Context, Findings};
use crate::ir::lex::Lexer;
use crate::ir::redirect::{Redirects, Site};
use crate::ir::wrapper::Fit;
use crate::ir::{Instruction, Module, call, types};
use crate::math::{Operation, Scalar, Signature, Style, Type};
use crate::options::Libdevice;
use crate::report::Severity;
use crate::span::Span;

pub(crate) const RULE: RuleId = "inexact-frem";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "A remainder that comes out wrong",
    repairs: true,
    rejection: "",
    explanation: "llc turns `frem` into `x - trunc(x / y) * y`, which is wrong once the quotient is large: in `float`, \
        1e10 rem 3 gives 256 or 0, and the answer is 1. clang emits `frem` for `fmod` under `-fno-math-errno`.\n\n\
        The instruction becomes a call to libdevice's exact `fmod`. This changes results, and it is slower. The \
        toolchain accepts the input, so `--minimal` only warns.",
    example: ir_example!(
        "define ptx_kernel void @wrap(ptr %out, float %x, float %period) {
  %r = frem float %x, %period
  store float %r, ptr %out
  ret void
}
"
    ),
    options: "",
};

struct Remainder {
    instruction: Instruction,
    operands: [Span; 2],
}

pub(crate) fn check(
    cx: &Context<'_>,
    module: &Module<'_>,
    redirects: &mut Redirects<'_, '_>,
    out: &mut Findings,
) {
    let mut groups: Vec<(Type, Vec<Remainder>)> = Vec::new();
    let instructions =
        module.instructions.iter().filter(|found| found.opcode.of(module.text) == b"frem" && cx.runs(RULE));
    for (of, remainder) in instructions.filter_map(|&instruction| read(module.text, instruction)) {
        match groups.iter_mut().find(|(known, _)| *known == of) {
            Some((_, group)) => group.push(remainder),
            None => groups.push((of, vec![remainder])),
        }
    }
    let Some(mut operation) = Operation::named(b"fmod") else { return };
    (operation.style, operation.precision) = (Style::Intrinsic, None);

    for (of, remainders) in groups {
        let first = remainders[0].instruction.opcode;
        let signature = Signature { result: of.clone(), parameters: vec![of.clone(); 2] };
        let target = operation.target(&signature);
        let Some(fit) = target.as_ref().and_then(|target| Fit::new(&operation, &signature, target)) else {
            unsupported_math::mismatch(cx, out, Severity::Error, first, b"frem", &operation, &signature);
            continue;
        };
        let fails = signature.precision() == Some(Scalar::BFloat) && cx.llc.may_predate(19);
        let found = if fails {
            out.error(RULE, first, format!("llc before 19 cannot lower `frem` on `{of}`"))
        } else {
            out.warning(
                RULE,
                first,
                format!(
                    "`frem` on `{of}` compiles to `x - trunc(x / y) * y`, which is wrong for large quotients"
                ),
            )
        };
        if let Some(obstacle) =
            remainders.iter().find_map(|found| redirects.obstacle(fit.target, found.instruction.function))
        {
            found.advise(format!("libdevice's `fmod` is exact, but {obstacle}"));
        } else if cx.options.libdevice == Libdevice::Never || !cx.wants(fails) {
            found.advise("libdevice's `fmod` is exact; the default options call it");
        } else {
            let route = redirects.route(&fit, None, true);
            found.repaired(route.summary(fit.target));
            for Remainder { instruction, operands } in &remainders {
                let span = Span::new(instruction.opcode.start(), operands[1].end());
                redirects.call_in_place_of(
                    &Site { span, signature: &signature, arguments: operands },
                    &route,
                    out,
                );
            }
            libdevice_math::record(out, redirects, "frem", &fit, &route, first, remainders.len()).note = Some(
                "The result is now exact, so it can differ from what llc's own sequence gave.".to_owned(),
            );
        }
    }
}

fn read(text: &[u8], instruction: Instruction) -> Option<(Type, Remainder)> {
    let mut lexer = Lexer::new(text, instruction.opcode.end());
    let of = types::after_flags(&mut lexer)?;
    let dividend = call::value(&mut lexer).filter(|_| lexer.eat(","))?;
    Some((of, Remainder { instruction, operands: [dividend, call::value(&mut lexer)?] }))
}
