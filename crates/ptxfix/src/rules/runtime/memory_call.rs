use crate::analysis::ir::Call;
use crate::fix::builder::Value;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "memory-call",
    title: "memcpy, memmove or memset as an extern",
    repairs: true,
    rejection: "Unresolved extern function 'memcpy'",
    explanation: "A GPU has no C library, but llc expands `llvm.memcpy`, `llvm.memmove` and `llvm.memset` into loops. \
        The extern becomes a small internal function around the intrinsic. One that the module defines stays, and so \
        does one without C's signature. The forms that `_FORTIFY_SOURCE` calls lose their check of the size.",
    example: ir_example!(
        "define ptx_kernel void @copy(ptr %to, ptr %from, i64 %size) {
  %same = call ptr @memcpy(ptr %to, ptr %from, i64 %size)
  ret void
}

declare ptr @memcpy(ptr, ptr, i64)
"
    ),
    options: "",
    messages: &[messages::UNRESOLVED],
    checks: &[(Phase::Calls, Check::Ir(check))],
};

fn check(pass: &mut IrPass) {
    for operation in ["memcpy", "memmove", "memset"] {
        wrap(pass, operation, operation);
        wrap(pass, operation, &format!("__{operation}_chk"));
    }
}

fn wrap(pass: &mut IrPass, operation: &str, name: &str) -> Option<()> {
    let module = pass.module;
    let id = module.find(name.as_bytes()).filter(|&id| pass.is_library_call(id))?;
    let header = Call::header(&module.symbols[id])?;
    let (intrinsic, wrapper) = wrapper(operation, &header.signature, name != operation)?;
    let places = header.fitting_uses(module, &module.symbols[id]);
    let message = format!("`{name}` is part of the C library, and a GPU has none to link with");
    let finding = RULE.finding(pass.cx.severity_of_extern(), *places.first()?, message);
    let finding = finding.at_each(places.iter().copied()).about(name);

    let (route, mut fix) =
        (pass.redirects.through(&format!("ptxfix_{operation}"), Some(&header), wrapper), Fix::default());
    places.iter().for_each(|&place| fix.replace(place, format!("@{}", route.callee)));
    let how = format!("now calls `{intrinsic}` through `{}`", route.callee);
    pass.out.add(finding.repair(how, fix.take_route(route, Some(id), &places))).then_some(())
}

/// The intrinsic's name and a function around it, where `declared` is C's signature. A fortified one also takes the
/// size of the buffer.
fn wrapper(name: &str, declared: &Signature, is_fortified: bool) -> Option<(String, Code)> {
    let byte = Type::BYTE;
    let mangled = |pointer: &Type| match pointer {
        Type::Pointer { space, pointee: None } => Some(format!("p{space}")),
        Type::Pointer { space, pointee: Some(pointee) } if **pointee == byte => Some(format!("p{space}i8")),
        _ => None,
    };
    let (mut builder, mut parameters) = Builder::new(Dialect::default(), &declared.parameters);
    parameters.pop_if(|_| is_fortified);
    let [to, second, size] = <[Value; 3]>::try_from(parameters).ok()?;
    let has_size = matches!(size.ty, Type::Value(Scalar::Int(32 | 64), None));
    let result = (declared.result != Type::Void).then(|| to.clone());
    if !has_size || result.as_ref().is_some_and(|result| result.ty != declared.result) {
        return None;
    }
    let (suffix, second) = match (name, &second.ty) {
        ("memset", Type::Value(Scalar::Int(32), None)) => {
            (mangled(&to.ty)?, builder.cast("trunc", &second, Scalar::Int(8)))
        }
        ("memset", _) => return None,
        _ => (format!("{}.{}", mangled(&to.ty)?, mangled(&second.ty)?), second),
    };
    let intrinsic = format!("llvm.{name}.{suffix}.{}", size.ty);
    let is_volatile = Value::constant(&Type::BOOL, false);
    builder.call(&intrinsic, &Type::Void, &[to, second, size, is_volatile]);
    Some((intrinsic, builder.finish(result)))
}
