use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Instruction, Scalar, Signature, Type, ValueKind};

use crate::analysis::ir::{Module, Reference, Role};
use crate::fix::{Fix, Piece};
use crate::report::Severity;
use crate::rules::{Check, IrPass, Phase, Rule};
use crate::text::quoted;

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

fn check(pass: &mut IrPass<'_, '_>) {
    let module = pass.module;
    for (id, symbol) in module.symbols.iter().enumerate() {
        // With typed pointers, such a call goes through a cast.
        let may_be_cast = !module.has_opaque_pointers && symbol.has(Role::Operand);
        if symbol.called_as.is_empty() && !may_be_cast || pass.explained.contains(&id) {
            continue;
        }
        let Some((header, _)) = symbol.declaration.as_ref().and_then(|found| module.header(found)) else {
            continue;
        };
        let own = &header.signature;
        if !may_be_cast && symbol.called_as.iter().all(|call| call.agrees_with(own)) {
            continue;
        }
        let moved = pass.redirects.moved.get(&id).cloned().unwrap_or_default();
        for reference in symbol.uses().filter(|found| !moved.contains(&found.span)) {
            if let Some(call) = calling(module, reference) {
                judge(pass, &symbol.shown(), own, reference, &call);
            }
        }
    }
}

/// The call that a mention is the callee of, by itself or in a cast.
fn calling(module: &Module<'_>, reference: &Reference) -> Option<Instruction> {
    let instruction = module.instruction_at(reference.statement)?;
    let callee = &instruction.call.as_ref()?.callee;
    let is_callee = match &callee.kind {
        ValueKind::Expression { opcode, operands, .. } => {
            opcode.of(module.text) == b"bitcast" && operands.first()?.value.span == reference.span
        }
        _ => callee.span == reference.span,
    };
    is_callee.then_some(instruction)
}

/// The bits of a `.param`, where a type is passed as a plain one.
fn width(of: &Type) -> Option<u32> {
    match of {
        Type::Void => Some(0),
        Type::Pointer { .. } => Some(64),
        Type::Value(scalar @ Scalar::Int(_), None) => Some(scalar.bits().next_power_of_two().max(32)),
        Type::Value(scalar, None) => Some(scalar.bits()),
        _ => None,
    }
}

fn judge(
    pass: &mut IrPass<'_, '_>,
    name: &[u8],
    own: &Signature,
    reference: &Reference,
    call: &Instruction,
) -> Option<bool> {
    let (module, details, result) = (pass.module, call.call.as_ref()?, call.of.as_ref()?);
    let arguments = Vec::from_iter(call.operands.iter().map(|operand| operand.of.clone()));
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
    let listed = details.function_type.of(module.text).iter().filter(|&&byte| byte == b',').count();
    let has_count = match is_variadic {
        true => details.is_variadic,
        false => arguments.len() == taken.len() && (!details.is_variadic || listed == arguments.len()),
    };
    if has_count && each(&is_alike) && is_alike(result, &own.result) {
        return None;
    }
    let mut given = Signature { result: result.clone(), parameters: arguments.clone() };
    given.parameters.extend(details.is_variadic.then_some(Type::VARIADIC));

    let severity = if pass.readers().may_predate(22) { Severity::Error } else { pass.cx.severity_of_doubt() };
    let message = format!("{} is called as `{given}`, but its type is `{own}`", quoted(name));
    let finding = RULE.finding(severity, reference.span, message).about(name);
    if is_variadic || !each(&is_same) || *result != Type::Void && !is_same(result, &own.result) {
        return Some(
            pass.out.add(finding.advise("correct the declaration that the caller was compiled with")),
        );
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
        fix.insert(call.body.start(), format!("{} = ", pass.redirects.temporary()));
        fix.replace(call.type_span, own.result.to_string());
    }
    Some(pass.out.add(finding.repair("the call now has its callee's type", fix)))
}
