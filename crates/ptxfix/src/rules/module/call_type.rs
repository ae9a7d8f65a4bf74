use crate::analysis::ir::{Reference, Role};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "call-type",
    title: "A call whose type is not its callee's",
    repairs: true,
    rejection: "Call has wrong number of parameters",
    explanation: "LLVM lets a call have another type than its callee, as old C does with a declaration that lists no \
        parameters. On a CPU the extra arguments sit in registers that nobody reads. PTX checks each call against the \
        function's header, so ptxas rejects what llc 14 to 19 write. llc 22 calls through a pointer, which assembles, and \
        may read the wrong registers.\n\n\
        Where the callee gets all that it takes, the call gets the callee's type: extra arguments go, and an ignored result \
        is named. Any other difference has no meaning to keep, and is reported.",
    example: ir_example!(
        "define i32 @twice(i32 %x) noinline {
  %y = shl i32 %x, 1
  ret i32 %y
}

define ptx_kernel void @apply(ptr %out, i32 %x) {
  %y = call i32 @twice(i32 %x, i32 0)
  store i32 %y, ptr %out
  ret void
}
"
    ),
    options: "--llvm 19",
    messages: &[&["Call has wrong number of parameters", "Type of argument does not match formal parameter"]],
    checks: &[(Phase::Checks, Check::Ir(check))],
};

fn check(pass: &mut IrPass) {
    let module = pass.module;
    for (id, symbol) in module.symbols.iter().enumerate() {
        // With typed pointers, such a call goes through a cast.
        let may_be_cast = !module.has_opaque_pointers && symbol.has(Role::Operand);
        let signature = symbol.header().map(|header| &*header.signature);
        let Some(own) = signature.filter(|_| !pass.out.has_explained(symbol)) else {
            continue;
        };
        let may_differ =
            |mention: &&Reference<'_>| mention.called_as.map_or(may_be_cast, |call| !call.agrees_with(own));
        for reference in symbol.uses().filter(may_differ) {
            let is_moved = pass.redirects.moved(id).is_some_and(|moved| moved.contains(&reference.span));
            let statement = module.statement(reference.statement).filter(|_| !is_moved);
            let instruction = statement.as_ref().and_then(Statement::instruction);
            if let Some(call) = instruction.filter(|call| is_callee(call, reference)) {
                judge(pass, &symbol.shown(), own, reference, call);
            }
        }
    }
}

/// Whether a mention is the callee of an instruction, by itself or in a cast.
fn is_callee(instruction: &Instruction, mention: &Reference) -> bool {
    instruction.call.as_ref().is_some_and(|call| {
        let bitcast = call.callee.expression().filter(|cast| cast.opcode == Opcode::BitCast);
        let cast = bitcast.and_then(|cast| cast.operands.first());
        cast.map_or(&call.callee, |operand| &operand.value).span == mention.span
    })
}

/// The bits of a `.param`, where a type is passed as a plain one.
fn width(ty: &Type) -> Option<u32> {
    match ty {
        Type::Void => Some(0),
        Type::Pointer { .. } => Some(64),
        Type::Value(scalar @ Scalar::Int(_), None) => Some(scalar.bits().next_power_of_two().max(32)),
        Type::Value(scalar, None) => Some(scalar.bits()),
        _ => None,
    }
}

fn judge(
    pass: &mut IrPass,
    name: &[u8],
    own: &Signature,
    reference: &Reference,
    call: &Instruction,
) -> Option<bool> {
    let (module, details, result) = (pass.module, call.call.as_ref()?, call.ty.as_ref()?);
    let arguments = Vec::from_iter(call.operands.iter().map(|operand| operand.ty.clone()));
    let is_variadic = own.is_variadic();
    let taken = &own.parameters[..own.parameters.len() - usize::from(is_variadic)];
    let each = |fits: &dyn Fn(&Type, &Type) -> bool| {
        arguments.len() >= taken.len() && arguments.iter().zip(taken).all(|(given, taken)| fits(given, taken))
    };
    let is_same =
        |one: &Type, other: &Type| module.types.resolved(one).agrees_with(module.types.resolved(other));
    let is_alike =
        |one: &Type, other: &Type| is_same(one, other) || width(one).is_some() && width(one) == width(other);
    // Where every argument is listed before the `...`, llc has nothing to pack.
    let listed =
        details.spelled_type.as_ref().map_or(0, |spelled| spelled.parameters.len().saturating_sub(1));
    let has_count = match is_variadic {
        true => details.signature.is_variadic(),
        false => {
            arguments.len() == taken.len() && (!details.signature.is_variadic() || listed == arguments.len())
        }
    };
    if has_count && each(&is_alike) && is_alike(result, &own.result) {
        return None;
    }
    let given = &details.signature;

    let may_work = pass.toolchain().supports(Feature::MismatchedCalls);
    let severity = if !may_work { Severity::Error } else { pass.cx.severity_of_doubt() };
    let message = format!("{} is called as `{given}`, but its type is `{own}`", quoted(name));
    let finding = RULE.finding(severity, reference.span, message).about(name);
    if is_variadic || !each(&is_same) || *result != Type::Void && !is_same(result, &own.result) {
        let finding = finding.advise("correct the declaration that the caller was compiled with");
        return Some(pass.out.add(finding));
    }
    let mut fix = Fix::deleting([details.function_type]);
    if details.callee.span != reference.span {
        fix.rewrite(details.callee.span, [Piece::Source(reference.span)]);
    }
    if let Some((first, last)) = call.operands.get(taken.len()).zip(call.operands.last()) {
        let kept =
            call.operands[..taken.len()].last().map_or(first.type_span.start(), |kept| kept.value.span.end());
        fix.delete(Span::new(kept, last.value.span.end()));
    }
    if *result == Type::Void && own.result != Type::Void {
        // Without a name, the result would take the number of the next value.
        let result = format!("{} = ", pass.redirects.editor(call.span).temporary(&own.result).name);
        fix.insert(call.span.start(), result);
        fix.replace(call.type_span, own.result.to_string());
    }
    Some(pass.out.add(finding.repair("the call now has its callee's type", fix)))
}
