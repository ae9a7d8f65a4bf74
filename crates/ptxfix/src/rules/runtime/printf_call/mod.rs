mod constants;
mod format;
mod origins;

use std::cell::LazyCell;

use self::origins::{Origins, origins};
use crate::analysis::ir::{Call, Module, Role, Symbol};
use crate::fix::builder::Value;
use crate::rules::prelude::*;
use crate::toolchain::math::{Body, Target};

pub(crate) const RULE: Rule = Rule {
    id: "printf-call",
    title: "printf, where the driver has only vprintf",
    repairs: true,
    rejection: "Unresolved extern function 'printf'",
    explanation: "The driver supplies `vprintf`, which takes the format and a buffer of arguments. clang's CUDA front \
        end makes that call, and other front ends leave `printf` as it is.\n\n\
        Each call goes to a small wrapper that fills the buffer, so no llc has to lower a variadic call. An argument that \
        C would have promoted from a narrow integer is reported, since the text does not say whether it is signed.\n\n\
        `vprintf` has only the sizes `h`, `l` and `ll`, so `%zu`, `%td`, `%jd` and the `%Lf` of a `double` are respelled. \
        What has no equal is reported: `%.*s`, `%hhd`, `%F`, `%n`, `%1$d`, more than 32 arguments, or an argument of \
        the wrong kind. A format is followed through the `select`s, `phi`s and variables of its function. One that \
        comes from elsewhere is reported if one of the module's strings has such a conversion.\n\n\
        `vprintf` returns the number of arguments, not of characters. Under `--retarget`, a call whose result is used \
        waits for `--allow printf-call`.",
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
    checks: &[(Phase::Formats, Check::Rewrite(constants::respell)), (Phase::Calls, Check::Ir(check))],
};

const WORD: Scalar = Scalar::Int(32);

/// The index of the format among the arguments, if a symbol is the C library's `printf` or one of its kind.
pub(super) fn format_index(symbol: &Symbol) -> Option<usize> {
    // `_FORTIFY_SOURCE` puts a flag before the format.
    match symbol.text().filter(|_| !symbol.is_defined())? {
        b"printf" => Some(0),
        b"__printf_chk" | b"fprintf" => Some(1),
        b"__fprintf_chk" => Some(2),
        _ => None,
    }
}

fn check(pass: &mut IrPass) {
    let severity = pass.cx.severity_of_extern();
    for name in ["printf", "__printf_chk"] {
        let Some(id) = pass.module.find(name.as_bytes()) else { continue };
        redirect(pass, id, |at| {
            RULE.finding(severity, at, format!("a GPU has no `{name}`"))
                .advise("now calls `vprintf` through a wrapper; its result counts arguments, not characters")
        });
    }
}

/// Sends the calls of a `printf` or one of its kind to `vprintf`. The help of `finding` says what was done.
pub(super) fn redirect(pass: &mut IrPass, id: SymbolId, finding: impl Fn(Span) -> Finding) {
    let (module, symbol) = (pass.module, &pass.module.symbols[id]);
    let Some(skipped) = format_index(symbol).filter(|_| pass.is_library_call(id)) else { return };
    let bytes = Type::pointer_to(Type::BYTE);
    let signature = Signature { result: Type::scalar(WORD), parameters: vec![bytes; 2] };
    let vprintf = Target { name: "vprintf".to_owned(), signature, body: Body::Intrinsic };
    let is_hosts = pass.cx.options.retarget;
    let captor = module.definition_of("vprintf").filter(|_| is_hosts);
    let lacking_elsewhere = LazyCell::new(|| constants::lacking_in_other_strings(module));
    for reference in symbol.uses() {
        let mut finding = finding(reference.span).about(symbol.shown());
        let user = module.user(reference).filter(|_| reference.role == Role::Callee);
        let direct = user.and_then(|user| Some((user, Call::new(user.statement)?)));
        let planned = match (direct, pass.redirects.obstacle(&vprintf, reference.function)) {
            (_, Some(obstacle)) => Err(Obstacle::Call(obstacle)),
            _ if captor.is_some() => Err(Obstacle::Call(
                "the module has its own `vprintf`, which the host's does not call".to_owned(),
            )),
            (None, _) => Err(Obstacle::Call("this use is no plain call".to_owned())),
            (Some((user, call)), _) => arguments(&call, skipped).map_err(Obstacle::Call).and_then(|types| {
                let origins = origins(module, user, &user.operands[skipped]);
                let narrowed = narrowed(&origins, &types[skipped + 1..], || lacking_elsewhere.clone());
                Ok((user, packer(module, types, skipped, &narrowed.map_err(Obstacle::Format)?, &vprintf)))
            }),
        };
        let fix = match planned {
            Ok((call, packer)) => {
                // What only debug info uses is no operand.
                if is_hosts
                    && call.local().is_some_and(|result| {
                        call.body.uses(result).iter().any(|found| found.operand.is_some())
                    })
                {
                    finding =
                        finding.guessing("sent to `vprintf`, whose result counts arguments, not characters");
                }
                let (route, mut fix) =
                    (pass.redirects.through("ptxfix_printf", None, packer), Fix::default());
                if let Some(call) = &call.call {
                    call.convention
                        .iter()
                        .for_each(|convention| fix.delete_word(module.text, convention.span));
                    fix.delete(call.function_type);
                }
                fix.replace(reference.span, format!("@{}", route.callee));
                Some(fix.take_route(route, Some(id), &[reference.span]))
            }
            Err(Obstacle::Call(why)) => {
                finding = finding.advise(format!("ptxfix cannot send this call to `vprintf`, since {why}"));
                None
            }
            Err(Obstacle::Format(fault)) => {
                finding = RULE.finding(pass.cx.severity_of_extern(), reference.span, fault).about(symbol.shown()).advise(
                    "a GPU prints through `vprintf`: change the format to the sizes `h`, `l` and `ll`, a precision in \
                     digits, and at most 32 arguments of the right kinds",
                );
                None
            }
        };
        pass.out.add(finding.explaining(symbol.shown()).with_fix(fix));
    }
}

/// Why a call cannot go to `vprintf`.
enum Obstacle {
    Call(String),
    Format(String),
}

/// Holds what a format can be against `vprintf` and the `arguments` after it. Gives those of them that are to pass as an
/// `int`, or why `vprintf` would print something else. `lacking_elsewhere` gives that reason for an unknown format.
fn narrowed(
    origins: &Origins,
    arguments: &[Type],
    lacking_elsewhere: impl FnOnce() -> Option<String>,
) -> Result<Vec<usize>, String> {
    if origins.has_unknown && arguments.len() > format::MOST_ARGUMENTS {
        return Err(format::too_many());
    }
    let mut narrowed = origins.has_unknown.then(Vec::new);
    for constant in &origins.constants {
        let (supported, shown) = (format::supported(&constant.text, arguments)?, quoted(&constant.text));
        if supported.format != constant.text {
            let why = if origins.has_other_uses {
                "the string has other uses"
            } else {
                "ptxfix cannot respell it here"
            };
            return Err(format!("`vprintf` needs {} for {shown}, and {why}", quoted(&supported.format)));
        }
        if *narrowed.get_or_insert_with(|| supported.narrowed.clone()) != supported.narrowed {
            return Err(format!(
                "{shown} and another format of this call read an argument at different widths"
            ));
        }
    }
    match origins.has_unknown.then(lacking_elsewhere).flatten() {
        Some(lacking) => Err(lacking),
        None => Ok(narrowed.unwrap_or_default()),
    }
}

/// The types of all the arguments, or why they cannot be passed on.
fn arguments<'c>(call: &'c Call, skipped: usize) -> Result<&'c [Type], String> {
    let types = &call.signature.parameters[..call.passed.len() - usize::from(call.signature.is_variadic())];
    if call.signature.result != Type::scalar(WORD)
        || !matches!(types.get(skipped), Some(Type::Pointer { .. }))
    {
        return Err("this call does not have C's signature".to_owned());
    }
    let unpassed = types.iter().find(|ty| !format::is_passed(ty));
    unpassed.map_or(Ok(types), |ty| Err(format!("it has no format for `{ty}`")))
}

/// A function that packs these arguments. It counts bytes itself, since a module without a
/// data layout would align an `i64` field differently.
fn packer(module: &Module, types: &[Type], skipped: usize, narrowed: &[usize], vprintf: &Target) -> Code {
    let opaque_pointers = module.has_opaque_pointers;
    let bytes = vprintf.signature.parameters[0].spelled(opaque_pointers);
    let pointer_size = if module.narrow_triple().is_some() { 4 } else { 8 };
    let (mut builder, parameters) = Builder::new(Dialect { opaque_pointers, bfloat_as_bits: false }, types);

    let (mut fields, mut end) = (Vec::new(), 0usize);
    for (index, parameter) in parameters[skipped + 1..].iter().enumerate() {
        let (value, size) = match parameter.ty {
            _ if narrowed.contains(&index) => (builder.cast("trunc", parameter, WORD), 4),
            Type::Value(Scalar::Int(bits), _) => (parameter.clone(), bits as usize / 8),
            Type::Value(float, _) => (builder.convert(parameter.clone(), float, Scalar::Double), 8),
            _ => (builder.cast_pointer(parameter, &bytes), pointer_size),
        };
        let offset = end.next_multiple_of(size);
        end = offset + size;
        fields.push((value, offset, size));
    }
    let buffer = Value::constant(&bytes, if end == 0 { "null" } else { "%buffer" });
    if end > 0 {
        builder.define(&buffer, format!("alloca i8, i32 {end}, align 8"));
    }
    for (value, offset, size) in fields {
        let slot = builder.emit(bytes.clone(), format!("getelementptr i8, {buffer}, i32 {offset}"));
        builder.store(&value, &slot, size);
    }
    let format = builder.cast_pointer(&parameters[skipped], &bytes);
    let count = builder.call(&vprintf.name, &vprintf.signature.result, &[format, buffer]);
    builder.finish(Some(count))
}
