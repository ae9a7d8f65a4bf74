use ptxfix_syntax::ir::{Instruction, Operand, Signature, Type};

use crate::analysis::ir::{Module, Symbol};
use crate::fix::Fix;
use crate::rules::{Check, Phase, Rewrite, Rule, messages};
use crate::target::intrinsics::{CONSTRAINED, constrained_lowering};
use crate::text::{lossy, quoted};

pub(crate) const RULE: Rule = Rule {
    id: "constrained-math",
    title: "Math that keeps a rounding mode or exceptions",
    repairs: true,
    rejection: "unsupported library call operation",
    explanation: "`-frounding-math`, `-ftrapping-math` and `-ffp-model=strict` make clang write each operation as an \
        `llvm.experimental.constrained` intrinsic. llc lowers few of them.\n\n\
        A GPU has no exception flags to test, and no rounding mode to set: the mode is always the nearest value. So where \
        the intrinsic asks for that mode, or for the current one, the plain operation gives the same result and takes \
        its place. One that states another mode is reported.",
    example: ir_example!(
        r#"define ptx_kernel void @whole(ptr %out, double %x) strictfp {
  %near = call i64 @llvm.experimental.constrained.lround.i64.f64(double %x, metadata !"fpexcept.strict") strictfp
  store i64 %near, ptr %out
  ret void
}

declare i64 @llvm.experimental.constrained.lround.i64.f64(double, metadata)
"#
    ),
    options: "",
    messages: &[&["Cannot select: {} = strict_"], messages::NO_LIBRARY],
    checks: &[(Phase::Lowering, Check::Rewrite(check))],
};

fn check(pass: &mut Rewrite<'_, '_>) {
    let (module, llc) = (pass.module, pass.module.readers(pass.cx.llc));
    for (id, symbol) in module.symbols.iter().enumerate() {
        let Some(name) = symbol.text().filter(|name| name.starts_with(CONSTRAINED.as_bytes())) else {
            continue;
        };
        let is_lowered = constrained_lowering(name).is_some_and(|releases| {
            !llc.may_predate(*releases.start()) && !llc.may_reach(releases.end() + 1)
        });
        let has_wide_type = |call: &Instruction| {
            call.types().any(|of| matches!(of, Type::Value(scalar, _) if scalar.bits() > 64))
        };
        let calls = Vec::from_iter(
            symbol.uses().filter_map(|found| Some((found.span, module.instruction_at(found.statement)?))),
        );
        if calls.is_empty() || is_lowered && !calls.iter().any(|(_, call)| has_wide_type(call)) {
            continue;
        }
        let message = format!(
            "{} keeps a rounding mode or exceptions, and {} cannot lower it for a GPU",
            quoted(name),
            pass.cx.llc_name()
        );
        let places = Vec::from_iter(calls.iter().map(|&(at, _)| at));
        let finding = RULE.error(places[0], message).at_each(places.iter().copied()).about(name);
        let (mut fix, mut needs) = (Fix::default(), Vec::new());
        let plain = calls.iter().try_for_each(|(_, call)| {
            plain(module, symbol, call, &mut needs).map(|text| fix.replace(call.body, text))
        });
        if plain.is_none() {
            pass.out.add(finding.advise(
                "it states a rounding mode; use an intrinsic that has it, such as `llvm.nvvm.add.rz.f`",
            ));
        } else if pass
            .out
            .add(finding.repair("now the plain operation, which rounds to nearest as a GPU does", fix))
        {
            needs.dedup();
            needs.iter().for_each(|(name, signature)| pass.redirects.gain(name, signature, &places));
            pass.redirects.moved.entry(id).or_default().extend(places);
            pass.redirects.retire(id, None, pass.out);
        }
    }
}

/// The instruction that does the same, unless the call states a rounding mode. `needs` gets the intrinsic that it calls.
fn plain(
    module: &Module<'_>,
    symbol: &Symbol<'_>,
    call: &Instruction,
    needs: &mut Vec<(String, Signature)>,
) -> Option<String> {
    let name = lossy(&symbol.text()?[CONSTRAINED.len()..]);
    let (operation, suffix) = name.split_once('.').unwrap_or((&name, ""));
    let (settings, operands): (Vec<&Operand>, Vec<&Operand>) =
        call.operands.iter().partition(|operand| operand.of == Type::Keyword("metadata"));
    let spelled = |operand: &Operand| lossy(operand.value.span.of(module.text));
    let settings = Vec::from_iter(
        settings.into_iter().map(|setting| spelled(setting).trim_matches(['!', '"']).to_owned()),
    );
    if settings.iter().any(|setting| {
        setting.starts_with("round.") && !matches!(&setting[..], "round.dynamic" | "round.tonearest")
    }) {
        return None;
    }
    let (result, first) = (call.of.as_ref()?, operands.first()?);
    let (of, values) =
        (&first.of, Vec::from_iter(operands.iter().map(|operand| spelled(operand))).join(", "));
    Some(match operation {
        "fadd" | "fsub" | "fmul" | "fdiv" | "frem" => format!("{operation} {of} {values}"),
        "fcmp" | "fcmps" => format!("fcmp {} {of} {values}", settings.first()?),
        "fptosi" | "fptoui" | "sitofp" | "uitofp" | "fpext" | "fptrunc" => {
            format!("{operation} {of} {values} to {result}")
        }
        _ => {
            let callee =
                format!("llvm.{operation}.{suffix}{}", if operation == "powi" { ".i32" } else { "" });
            let arguments =
                Vec::from_iter(operands.iter().map(|operand| format!("{} {}", operand.of, spelled(operand))));
            let parameters = operands.iter().map(|operand| operand.of.clone()).collect();
            needs.push((callee.clone(), Signature { result: result.clone(), parameters }));
            format!("call {result} @{callee}({})", arguments.join(", "))
        }
    })
}
