use ptxfix_ir::ErrorKind;
use ptxfix_ir::intrinsics::Intrinsic;

use crate::analysis::ir::Symbol;
use crate::rules::convert::Goal;
use crate::rules::prelude::*;
use crate::rules::verifier_errors;

pub(crate) const RULE: Rule = Rule {
    id: "intrinsic-signature",
    title: "An intrinsic with the wrong type or argument",
    repairs: false,
    rejection: "Intrinsic has incorrect return type!",
    explanation: "Each intrinsic has one signature, or one for each type that it is overloaded for. Some of its arguments have \
        to be constants, and some of those have a range. ptxfix has a table of the signatures from LLVM 7 to 22, \
        with the older ones that later releases upgrade.\n\n\
        A few intrinsics have changed their types between releases. With `--llvm` or `--nvvm`, a signature that the \
        toolchain refuses is an error too.",
    example: ir_example!(
        "define ptx_kernel void @number(ptr %out) {
  %thread = call i64 @llvm.nvvm.read.ptx.sreg.tid.x()
  store i64 %thread, ptr %out
  ret void
}

declare i64 @llvm.nvvm.read.ptx.sreg.tid.x()
"
    ),
    options: "",
    messages: &[
        messages::UNVERIFIED,
        &[
            "Intrinsic has incorrect return type!",
            "Intrinsic has incorrect argument type!",
            "error: invalid intrinsic signature",
            "immarg operand has non-immediate parameter",
            "immarg value {} out of range",
            "Cannot take the address of an intrinsic!",
            "Invalid user of intrinsic instruction!",
        ],
    ],
    checks: &[
        (Phase::Syntax, Check::Ir(check)),
        (Phase::Checks, Check::Ir(in_release)),
        (Phase::Checks, Check::Ir(inline_lengths)),
    ],
};

fn check(pass: &mut IrPass) {
    verifier_errors::report(&RULE, pass, &[ErrorKind::Intrinsic]);
}

/// Reports a signature that only other releases have for an intrinsic, unless the conversion stands in for it.
fn in_release(pass: &mut IrPass) {
    let (module, goal) = (pass.module, Goal::new(pass.cx, pass.module));
    for symbol in module.symbols.iter().filter(|symbol| symbol.uses().next().is_some()) {
        let (Some(name), Some(called)) = (symbol.text(), symbol.call_types().next()) else { continue };
        // libNVVM's own intrinsics have the signatures of no one release.
        let is_its_own = pass.cx.toolchain.is_libnvvm && name.starts_with(b"llvm.nvvm.match.");
        let Some(intrinsic) = Intrinsic::named(name).filter(|_| !is_its_own) else { continue };
        let own = module.types.of_intrinsic(called);
        let fitting =
            Vec::from_iter(intrinsic.descriptions().filter(|found| found.chosen_in(&own).is_some()));
        let is_refused_by =
            |llc: Toolchain| !fitting.is_empty() && !fitting.iter().any(|found| llc.takes(found));
        pass.out.rule_out(is_refused_by);
        let toolchain = pass.cx.backend(module).toolchain;
        if !is_refused_by(toolchain) || goal.is_some_and(|goal| goal.replaces(name, called)) {
            continue;
        }
        let message = format!("{toolchain} does not have {} with the type `{called}`", quoted(name));
        let finding = if goal.is_some() {
            let mut taken = intrinsic.descriptions().filter(|found| toolchain.takes(found));
            let help =
                taken.find_map(|found| Some(format!("there it has a type such as `{}`", found.example()?)));
            help.into_iter().fold(RULE.error(symbol.span(), message), Finding::advise)
        } else {
            RULE.note(symbol.span(), message).advise("an older one has; name your release with `--llvm`")
        };
        pass.out.add(finding.about(name));
    }
}

fn inline_lengths(pass: &mut IrPass) {
    let module = pass.module;
    let is_inline = |symbol: &&Symbol| {
        symbol.starts_with("llvm.memcpy.inline.") || symbol.starts_with("llvm.memset.inline.")
    };
    let calls =
        module.symbols.iter().filter(is_inline).flat_map(Symbol::uses).filter_map(|found| module.user(found));
    for length in calls.filter_map(|call| Some(&call.instruction.operands.get(2)?.value)) {
        if length.is_local() && pass.needs_missing(Feature::VariableInlineLengths) {
            let message =
                format!("{} takes only a constant for this length", pass.cx.backend(module).toolchain);
            pass.out.add(RULE.error(length.span, message).advise("call the intrinsic without `.inline`"));
        }
    }
}
