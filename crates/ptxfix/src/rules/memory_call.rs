use super::{Rule, RuleId, libdevice_math};
use crate::findings::{Context, Findings};
use crate::ir::call::Call;
use crate::ir::redirect::Redirects;
use crate::ir::writer::{Dialect, Value, Wrapper, Writer};
use crate::ir::{Kind, Module, Reference, Role};
use crate::math::{Scalar, Signature, Type};
use crate::report::{Provider, Severity};
use crate::span::Span;

pub(crate) const RULE: RuleId = "memory-call";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "memcpy, memmove or memset as an extern",
    repairs: true,
    rejection: "Unresolved extern function 'memcpy'",
    explanation: "A GPU has no C library, but llc expands `llvm.memcpy`, `llvm.memmove` and `llvm.memset` into loops. \
        The extern becomes a small internal function around the intrinsic. One that the module defines stays, and so \
        does one without C's signature.",
    example: ir_example!(
        "define ptx_kernel void @copy(ptr %to, ptr %from, i64 %size) {
  %same = call ptr @memcpy(ptr %to, ptr %from, i64 %size)
  ret void
}

declare ptr @memcpy(ptr, ptr, i64)
"
    ),
    options: "",
};

pub(crate) fn check(
    cx: &Context<'_>,
    module: &Module<'_>,
    redirects: &mut Redirects<'_, '_>,
    out: &mut Findings,
) {
    let severity = libdevice_math::severity_of_extern(cx);
    if cx.runs(RULE) && cx.wants(severity == Severity::Error) {
        for name in ["memcpy", "memmove", "memset"] {
            wrap(name, severity, module, redirects, out);
        }
    }
}

fn wrap(
    name: &str,
    severity: Severity,
    module: &Module<'_>,
    redirects: &mut Redirects<'_, '_>,
    out: &mut Findings,
) -> Option<()> {
    let (text, id) = (module.text, module.find(name.as_bytes())?);
    let symbol = &module.symbols[id];
    let declaration =
        symbol.declaration.as_ref().filter(|found| found.kind == Kind::Function && !found.is_definition)?;
    let header = Call::read(text, declaration.span.start(), declaration.name)?;
    let (intrinsic, wrapper) = wrapper(name, &header.signature)?;
    let agrees = |found: &&Reference| {
        found.role != Role::Callee
            || Call::to(text, found.span).is_some_and(|call| call.signature == header.signature)
    };
    let uses: Vec<Span> = symbol.uses().filter(agrees).map(|found| found.span).collect();
    let first = *uses.first()?;

    let wrapper = redirects.define(&format!("ptxfix_{name}"), header.convention, wrapper);
    uses.iter().for_each(|&span| redirects.point(id, span, &wrapper, out));
    if uses.len() == symbol.uses().count() {
        redirects.retire(id, None, out);
    }
    out.external_call(&intrinsic, Provider::Native, first, uses.len());
    out.report(
        RULE,
        severity,
        first,
        format!("`{name}` is part of the C library, and a GPU has none to link with"),
    )
    .repaired(format!("now calls `{intrinsic}` through `{wrapper}`"));
    Some(())
}

/// The intrinsic's name and a function around it, where `declared` is C's signature.
fn wrapper(name: &str, declared: &Signature) -> Option<(String, Wrapper)> {
    let byte = Type::scalar(Scalar::Int(8));
    let mangled = |pointer: &Type| match pointer {
        Type::Pointer { space, pointee: None } => Some(format!("p{space}")),
        Type::Pointer { space, pointee: Some(pointee) } if **pointee == byte => Some(format!("p{space}i8")),
        _ => None,
    };
    let (mut writer, parameters) = Writer::new(Dialect::default(), &declared.parameters);
    let [to, second, size] = <[Value; 3]>::try_from(parameters).ok()?;
    let has_size = matches!(size.of, Type::Value(Scalar::Int(32 | 64), None));
    let result = (declared.result != Type::Void).then(|| to.clone());
    if !has_size || result.as_ref().is_some_and(|result| result.of != declared.result) {
        return None;
    }
    let (suffix, second) = match (name, &second.of) {
        ("memset", Type::Value(Scalar::Int(32), None)) => {
            (mangled(&to.of)?, writer.cast("trunc", &second, Scalar::Int(8)))
        }
        ("memset", _) => return None,
        _ => (format!("{}.{}", mangled(&to.of)?, mangled(&second.of)?), second),
    };
    let intrinsic = format!("llvm.{name}.{suffix}.{}", size.of);
    let is_volatile = Value::constant(&Type::scalar(Scalar::Int(1)), false);
    writer.call(&intrinsic, &Type::Void, &[to, second, size, is_volatile]);
    Some((intrinsic, writer.finish(result)))
}
