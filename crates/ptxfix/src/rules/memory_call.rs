use super::{Rule, RuleId, libdevice_math};
use crate::findings::{Context, Findings, lossy};
use crate::ir::call::Call;
use crate::ir::redirect::Redirects;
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
    let (intrinsic, signature, lines) = wrapper(name, &header.signature)?;
    let agrees = |found: &&Reference| {
        found.role != Role::Callee
            || Call::to(text, found.span).is_some_and(|call| call.signature == header.signature)
    };
    let uses: Vec<Span> = symbol.uses().filter(agrees).map(|found| found.span).collect();
    let first = *uses.first()?;

    let convention = header.convention.map_or(String::new(), |span| lossy(span.of(text)));
    let wrapper = redirects.define(
        &format!("ptxfix_{name}"),
        format!("{convention}{}", header.signature.result),
        lines,
    );
    redirects.require(&intrinsic, signature);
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

/// The intrinsic's name and signature, and the lines of a function around it, where `declared` is C's signature.
fn wrapper(name: &str, declared: &Signature) -> Option<(String, Signature, Vec<String>)> {
    let byte = Type::scalar(Scalar::Int(8));
    let mangled = |pointer: &Type| match pointer {
        Type::Pointer { space, pointee: None } => Some(format!("p{space}")),
        Type::Pointer { space, pointee: Some(pointee) } if **pointee == byte => Some(format!("p{space}i8")),
        _ => None,
    };
    let [to, second, size @ Type::Value(Scalar::Int(32 | 64), None)] = &declared.parameters[..] else {
        return None;
    };
    let mut lines = vec![format!("({to} %to, {second} %with, {size} %size) alwaysinline {{")];
    let (suffix, passed, value) = if name == "memset" {
        lines.push(
            (*second == Type::scalar(Scalar::Int(32)))
                .then(|| "  %byte = trunc i32 %with to i8".to_owned())?,
        );
        (mangled(to)?, byte.clone(), "%byte")
    } else {
        (format!("{}.{}", mangled(to)?, mangled(second)?), second.clone(), "%with")
    };
    let intrinsic = format!("llvm.{name}.{suffix}.{size}");
    lines.push(format!("  call void @{intrinsic}({to} %to, {passed} {value}, {size} %size, i1 false)"));
    lines.push(match &declared.result {
        Type::Void => "  ret void".to_owned(),
        result => (result == to).then(|| format!("  ret {to} %to"))?,
    });
    lines.push("}".to_owned());
    let parameters = vec![to.clone(), passed, size.clone(), Type::scalar(Scalar::Int(1))];
    Some((intrinsic, Signature { result: Type::Void, parameters }, lines))
}
