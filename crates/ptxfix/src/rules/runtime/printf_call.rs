use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Scalar, Signature, Type};

use crate::analysis::SymbolId;
use crate::analysis::ir::{Call, Module};
use crate::fix::calls::{Dialect, Value, Wrapper, Writer};
use crate::fix::{Finding, Fix};
use crate::rules::{Check, IrPass, Phase, Rule, messages};
use crate::target::math::{Body, Target};

pub(crate) const RULE: Rule = Rule {
    id: "printf-call",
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
    messages: &[messages::UNRESOLVED, &["Call has wrong number of parameters"]],
    checks: &[(Phase::Calls, Check::Ir(check))],
};

const WORD: Scalar = Scalar::Int(32);

fn check(pass: &mut IrPass<'_, '_>) {
    let severity = pass.cx.severity_of_extern();
    // `_FORTIFY_SOURCE` puts a flag before the format.
    for (name, skipped) in [("printf", 0), ("__printf_chk", 1)] {
        let Some(id) = pass.module.find(name.as_bytes()) else { continue };
        redirect(pass, id, skipped, |at| {
            RULE.finding(severity, at, format!("a GPU has no `{name}`"))
                .advise("now calls `vprintf` through a wrapper; its result counts arguments, not characters")
        });
    }
}

/// Sends the calls of a function to `vprintf`. So many arguments come before its format. The help of `finding` says
/// what was done.
pub(super) fn redirect(
    pass: &mut IrPass<'_, '_>,
    id: SymbolId,
    skipped: usize,
    finding: impl Fn(Span) -> Finding,
) {
    let (module, symbol) = (pass.module, &pass.module.symbols[id]);
    if !pass.is_library_call(id) {
        return;
    }
    let bytes = Type::pointer_to(Type::scalar(Scalar::Int(8)));
    let signature = Signature { result: Type::scalar(WORD), parameters: vec![bytes; 2] };
    let vprintf = Target { name: "vprintf".to_owned(), signature, body: Body::Intrinsic };
    for reference in symbol.uses() {
        let finding = finding(reference.span).about(symbol.shown());
        let call = Call::to(module, reference);
        let planned = match (&call, pass.redirects.obstacle(&vprintf, reference.function)) {
            (_, Some(obstacle)) => Err(obstacle),
            (None, _) => Err("this use is no plain call".to_owned()),
            (Some(call), _) => arguments(call, skipped).map(|types| (call, types)),
        };
        let is_moved = match planned {
            Ok((call, types)) => {
                let route =
                    pass.redirects.through("ptxfix_printf", None, packer(module, types, skipped, &vprintf));
                let mut fix = Fix::deleting(call.convention.into_iter().chain([call.function_type]));
                fix.replace(reference.span, format!("@{}", route.callee));
                pass.out
                    .add_together(vec![finding], fix)
                    .then(|| pass.redirects.take(&route, Some(id), &[reference.span]))
                    .is_some()
            }
            Err(why) => pass
                .out
                .add(finding.advise(format!(
                    "call `vprintf` with a buffer of arguments; ptxfix cannot, since {why}"
                ))),
        };
        if !is_moved {
            pass.explained.insert(id);
        }
    }
    pass.redirects.retire(id, None, pass.out);
}

/// The types of all the arguments, or why they cannot be passed on.
fn arguments(call: &Call, skipped: usize) -> Result<&[Type], String> {
    let types = &call.signature.parameters[..call.arguments.len()];
    if call.signature.result != Type::scalar(WORD)
        || !matches!(types.get(skipped), Some(Type::Pointer { .. }))
    {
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
fn packer(module: &Module<'_>, types: &[Type], skipped: usize, vprintf: &Target) -> Wrapper {
    let opaque_pointers = module.has_opaque_pointers;
    let bytes = vprintf.signature.parameters[0].spelled(opaque_pointers);
    let pointer_size = if module.narrow_triple().is_some() { 4 } else { 8 };
    let (mut writer, parameters) = Writer::new(Dialect { opaque_pointers, bfloat_as_bits: false }, types);

    let (mut fields, mut end) = (Vec::new(), 0usize);
    for parameter in &parameters[skipped + 1..] {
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
    let format = writer.cast_pointer(&parameters[skipped], &bytes);
    let count = writer.call(&vprintf.name, &vprintf.signature.result, &[format, buffer]);
    writer.finish(Some(count))
}
