use rustc_hash::FxHashMap;

use super::{Rule, RuleId, libdevice_math};
use crate::findings::{Context, Findings, in_all};
use crate::ir::call::Call;
use crate::ir::redirect::Redirects;
use crate::ir::writer::{Dialect, Value, Wrapper, Writer};
use crate::ir::{Kind, Module, Role};
use crate::math::{Body, Scalar, Signature, Target, Type};
use crate::report::{Provider, Severity};

pub(crate) const RULE: RuleId = "printf-call";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "printf, where the driver has only vprintf",
    repairs: true,
    rejection: "Unresolved extern function 'printf'",
    explanation: "The driver supplies `vprintf`, which takes the format and a buffer of arguments. clang's CUDA front \
        end makes that call, and other front ends leave `printf` as it is.\n\n\
        Each call goes to a small wrapper that fills the buffer, so no llc has to lower a variadic call. `vprintf` \
        returns the number of arguments, not of characters. An argument that C would have promoted from a narrow \
        integer is reported, since the text does not say whether it is signed.",
    example: ir_example!(
        r#"@format = private constant [7 x i8] c"%d %f\0A\00"

define ptx_kernel void @show(i32 %n, double %x) {
  %count = call i32 (ptr, ...) @printf(ptr @format, i32 %n, double %x)
  ret void
}

declare i32 @printf(ptr, ...)
"#
    ),
    options: "",
};

const WORD: Scalar = Scalar::Int(32);

pub(crate) fn check(
    cx: &Context<'_>,
    module: &Module<'_>,
    redirects: &mut Redirects<'_, '_>,
    out: &mut Findings,
) {
    let Some(id) = module.find(b"printf").filter(|_| cx.runs(RULE)) else { return };
    let (symbol, severity) = (&module.symbols[id], libdevice_math::severity_of_extern(cx));
    if symbol.is_defined() || symbol.kind() != Kind::Function || !cx.wants(severity == Severity::Error) {
        return;
    }
    let bytes = Type::pointer_to(Type::scalar(Scalar::Int(8)));
    let signature = Signature { result: Type::scalar(WORD), parameters: vec![bytes; 2] };
    let vprintf = Target { name: "vprintf".to_owned(), signature, body: Body::Intrinsic };
    let (mut wrappers, mut moved) = (FxHashMap::default(), Vec::new());
    for reference in symbol.uses() {
        let call = Call::to(module.text, reference.span).filter(|_| reference.role == Role::Callee);
        let planned = match (&call, redirects.obstacle(&vprintf, reference.function)) {
            (_, Some(obstacle)) => Err(obstacle),
            (None, _) => Err("this use is no plain call".to_owned()),
            (Some(call), _) => arguments(call).map(|types| (call, types)),
        };
        let (call, types) = match planned {
            Ok(planned) => planned,
            Err(why) => {
                out.report(RULE, severity, reference.span, "a GPU has no `printf`")
                    .advise(format!("call `vprintf` with a buffer of arguments; ptxfix cannot, since {why}"));
                redirects.explained.insert(id);
                continue;
            }
        };
        let wrapper = wrappers
            .entry(types.to_vec())
            .or_insert_with(|| redirects.define("ptxfix_printf", None, packer(module, types, &vprintf)));
        redirects.point(id, reference.span, wrapper, out);
        call.convention.into_iter().chain([call.function_type]).for_each(|span| out.delete(span));
        moved.push(reference.span);
    }
    let Some(&first) = moved.first() else { return };
    out.report(RULE, severity, first, format!("a GPU has no `printf`{}", in_all(moved.len())))
        .repaired("now calls `vprintf` through a wrapper; its result counts arguments, not characters");
    if redirects.is_external(&vprintf) {
        out.external_call(&vprintf.name, Provider::CudaRuntime, first, moved.len());
    }
    if moved.len() == symbol.uses().count() {
        redirects.retire(id, None, out);
    }
}

/// The types of the format and the arguments, or why they cannot be passed on.
fn arguments(call: &Call) -> Result<&[Type], String> {
    let types = &call.signature.parameters[..call.arguments.len()];
    if call.signature.result != Type::scalar(WORD) || !matches!(types, [Type::Pointer { .. }, ..]) {
        return Err("this call does not have C's signature".to_owned());
    }
    let is_passed = |of: &&Type| {
        matches!(
            of,
            Type::Pointer { .. }
                | Type::Value(Scalar::Int(32 | 64) | Scalar::Half | Scalar::Float | Scalar::Double, None)
        )
    };
    types.iter().find(|of| !is_passed(of)).map_or(Ok(types), |of| Err(format!("it has no format for `{of}`")))
}

/// A function that packs these arguments. It counts bytes itself, since a module without a
/// data layout would align an `i64` field differently.
fn packer(module: &Module<'_>, types: &[Type], vprintf: &Target) -> Wrapper {
    let opaque_pointers = module.has_opaque_pointers
        || types.iter().any(|of| matches!(of, Type::Pointer { pointee: None, .. }));
    let bytes = vprintf.signature.parameters[0].spelled(opaque_pointers);
    let pointer_size =
        if module.triple.is_some_and(|triple| triple.of(module.text).starts_with(b"nvptx-")) { 4 } else { 8 };
    let (mut writer, parameters) = Writer::new(Dialect { opaque_pointers, bfloat_as_bits: false }, types);

    let (mut fields, mut end) = (Vec::new(), 0usize);
    for parameter in &parameters[1..] {
        let (value, size) = match parameter.of {
            Type::Value(Scalar::Int(bits), _) => (parameter.clone(), bits as usize / 8),
            Type::Value(float, _) => (writer.convert(parameter.clone(), float, Scalar::Double), 8),
            _ => (writer.cast_pointer(parameter, &bytes), pointer_size),
        };
        let offset = end.next_multiple_of(size);
        end = offset + size;
        fields.push((value, offset, size));
    }
    let buffer = match end {
        0 => Value::constant(&bytes, "null"),
        _ => writer.emit_named("buffer", bytes.clone(), format!("alloca i8, i32 {end}, align 8")),
    };
    for (value, offset, size) in fields {
        let slot = writer.emit(bytes.clone(), format!("getelementptr i8, {buffer}, i32 {offset}"));
        writer.store(&value, &slot, size);
    }
    let format = writer.cast_pointer(&parameters[0], &bytes);
    let count = writer.call(&vprintf.name, &vprintf.signature.result, &[format, buffer]);
    writer.finish(Some(count))
}
