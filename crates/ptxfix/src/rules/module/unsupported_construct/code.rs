//! Instructions, types and calls that no table of operations has.

use super::RULE;
use crate::analysis::ir::{InstructionRef, Role};
use crate::rules::prelude::*;

/// Intrinsics that a GPU has no use for.
const FOR_A_CPU: [&str; 3] = ["llvm.set.rounding", "llvm.thread.pointer", "llvm.clear_cache"];
/// The operand bundles that llc passes over.
const HARMLESS_BUNDLES: &str = "funclet convergencectrl cfguardtarget kcfi gc-live gc-transition";
const USE_A_SWITCH: &str = "use a `switch` in place of the computed goto";

pub(super) fn check(pass: &mut IrPass) {
    let (module, llc) = (pass.module, pass.toolchain());
    for jump in
        module.instructions(&[Opcode::IndirectBr]).filter(|jump| !module.is_borrowed(jump.body.function))
    {
        let finding = RULE.error(jump.opcode_span, "llc cannot lower a jump to a computed address");
        pass.out.add(finding.about("indirectbr").advise(USE_A_SWITCH));
    }
    for symbol in &module.symbols {
        let addresses =
            symbol.uses().filter(|found| found.is_block_address && !module.is_borrowed(found.function));
        // A function that has an `indirectbr` has its error already.
        let has_jump = |index: u32| module.functions[index as usize].summary.has(Opcode::IndirectBr);
        for found in
            addresses.filter(|found| found.role == Role::Initializer || !found.function.is_some_and(has_jump))
        {
            let finding = RULE
                .error(found.span, format!("PTX has no address for a block of {}", quoted(symbol.shown())));
            pass.out.add(finding.about(symbol.shown()).advise(USE_A_SWITCH));
        }
    }
    for at in module.items.iter().filter_map(|item| item.foreign_type) {
        let finding = RULE.error(at, format!("{} is a type of another target", quoted(module.spelling(at))));
        pass.out.add(finding.advise("compile the source for nvptx64"));
    }
    // libNVVM lacks them all, which `unknown-intrinsic` says.
    for (name, at) in
        FOR_A_CPU.into_iter().flat_map(|prefix| module.uses_of(prefix)).filter(|_| !llc.is_libnvvm)
    {
        let finding =
            RULE.error(at, format!("{} cannot lower {} for a GPU", pass.cx.toolchain, quoted(name)));
        pass.out.add(finding.about(name).advise("a GPU has no such state; remove the call"));
    }
    let bodies = module.items.iter().filter(|item| item.has_bundles).map(|item| module.body_at(item.span));
    bodies.flat_map(|body| body.instructions()).for_each(|call| bundles(pass, call));
    if !llc.supports(Feature::VariadicCalls) {
        variadic_calls(pass);
    }
    if !llc.supports(Feature::SmallIndirectArguments) {
        small_indirect_arguments(pass);
    }
}

/// The argument gets 4 bytes of alignment and the call's prototype does not, so ptxas refuses the call.
fn small_indirect_arguments(pass: &mut IrPass) {
    let module = pass.module;
    let bodies =
        module.items.iter().filter(|item| item.has_indirect_call).map(|item| module.body_at(item.span));
    let calls = bodies.flat_map(|body| body.instructions());
    for call in calls.filter(|own| own.call.as_ref().is_some_and(|call| call.callee.is_local())) {
        let copied = call.statement.attributes.iter().filter(|own| own.word.text == "byval");
        let alignments = copied.filter_map(|own| call.statement.attribute(own.owner, "align"));
        for alignment in alignments.filter(|own| own.number.is_some_and(|bytes| bytes < 4)) {
            if !pass.needs_missing(Feature::SmallIndirectArguments) {
                return;
            }
            let message = format!(
                "{} cannot pass a struct with this alignment to a function pointer",
                pass.cx.toolchain
            );
            pass.out.add(
                RULE.error(alignment.span, message)
                    .about("byval")
                    .advise("align the struct to 4 bytes, or use llc 16 or later"),
            );
        }
    }
}

fn bundles(pass: &mut IrPass, call: InstructionRef<'_>) {
    let module = pass.module;
    if module.callee(&call).is_some_and(|callee| callee.is_intrinsic()) {
        return;
    }
    for at in call.statement.bundles() {
        let tag = module.spelling(at);
        let feature = if tag == b"deopt" { Feature::DeoptBundles } else { Feature::UnknownBundles };
        if !lists(HARMLESS_BUNDLES, tag) && pass.needs_missing(feature) {
            let finding = RULE.error(
                at,
                format!("{} cannot lower a call that has the bundle {}", pass.cx.toolchain, quoted(tag)),
            );
            pass.out.add(finding.about(tag).advise("remove the bundle"));
        }
    }
}

fn variadic_calls(pass: &mut IrPass) {
    const HELP: &str = "use llc 16 or later, or pass them in a struct";
    let module = pass.module;
    for (id, symbol) in module.symbols.iter().enumerate() {
        let variadic_header = symbol.header().filter(|header| header.signature.is_variadic());
        if let Some(header) = variadic_header
            && !symbol.is_intrinsic()
        {
            let has_more = |call: &Signature| {
                call.parameters.len() - usize::from(call.is_variadic()) >= header.signature.parameters.len()
            };
            let is_moved = |at: Span| pass.redirects.moved(id).is_some_and(|moved| moved.contains(&at));
            let calls = symbol
                .uses()
                .filter(|mention| mention.called_as.is_some_and(has_more) && !is_moved(mention.span));
            let message = format!("llc 14 cannot pass the variadic arguments of {}", quoted(symbol.shown()));
            let finding = RULE.error(symbol.span(), message);
            let finding = finding.at_each(calls.map(|found| found.span)).about(symbol.shown());
            pass.out.add(finding.advise(HELP).remedied_by("llvm", 22));
        }
    }
    for (name, at) in module.uses_of("llvm.va_start") {
        let finding = RULE.error(at, "llc 14 cannot read variadic arguments").about(name);
        pass.out.add(finding.advise(HELP).remedied_by("llvm", 22));
    }
}
