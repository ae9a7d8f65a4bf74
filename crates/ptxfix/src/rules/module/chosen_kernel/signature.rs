//! The parameters that the host launches a chosen kernel with, and the new kernel that passes them on.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Owner, Parameter, Type, lex};

use crate::analysis::ir::{Call, Module, Symbol};
use crate::text::{lossy, quoted};

/// The index of the `sret` parameter, through which an ABI returns a large result, and that attribute.
pub(super) fn result_parameter(module: &Module<'_>, function: &Call) -> Option<(usize, Span)> {
    function.attributes.iter().find_map(|found| match found.owner {
        Owner::Parameter(index) if found.name.of(module.text) == b"sret" => {
            Some((index as usize, found.span))
        }
        _ => None,
    })
}

/// The list that a kernel for this function takes, as a message shows it. A `byval` is shown as the type that it copies.
pub(super) fn launch_parameters(module: &Module<'_>, function: &Call) -> String {
    let result = result_parameter(module, function).map(|(index, _)| index);
    let own = function.passed.iter().enumerate().filter(|(index, _)| Some(*index) != result);
    let mut types =
        Vec::from_iter(own.map(|(_, passed)| passed.copied.as_ref().unwrap_or(&passed.of).to_string()));
    types.extend(result_pointer(module, function).map(|pointer| pointer.to_string()));
    quoted(format!("({})", types.join(", ")))
}

/// The type of the kernel's last parameter, if the function has a result.
fn result_pointer(module: &Module<'_>, function: &Call) -> Option<Type> {
    match (result_parameter(module, function), &function.signature.result) {
        (Some((index, _)), _) => Some(function.passed[index].of.clone()),
        (None, Type::Void) => None,
        (None, result) => Some(Type::pointer_to(result.clone()).spelled(module.has_opaque_pointers)),
    }
}

/// Whether a function's header shows signs that an ABI has passed one of the source's parameters in another form.
pub(super) fn may_be_lowered(module: &Module<'_>, function: &Symbol<'_>) -> bool {
    let text = module.text;
    let Some((header, attributes)) = function.declaration.as_ref().and_then(|found| module.header(found))
    else {
        return false;
    };
    let has = |index: u32, name: &[u8]| {
        attributes.iter().any(|found| found.owner == Owner::Parameter(index) && found.name.of(text) == name)
    };
    let is_piece = |(parameter, index): (&Parameter, u32)| {
        // clang calls the pieces `x.coerce0` and so on, and rustc calls them `x.0`.
        let name = parameter.name.map(|name| lossy(&lex::decode(text, name))).unwrap_or_default();
        let has_piece_name = name.contains(".coerce") || name.ends_with(".1");
        // clang marks each scalar as `noundef`, but no piece of a struct, which may hold padding.
        let is_unmarked =
            module.is_by_clang && !has(index, b"noundef") && !has(index, b"sret") && !has(index, b"byval");
        has_piece_name || is_unmarked || has(index, b"dead_on_return")
    };
    header.parameters.iter().zip(0..).any(is_piece)
}

/// A kernel that passes its parameters on to `body`.
pub(super) fn caller(module: &Module<'_>, name: Span, body: &Call, body_name: &str) -> Vec<String> {
    let text = module.text;
    let mut parameters =
        Vec::from_iter(body.passed.iter().zip(0..).map(|(passed, index)| format!("{passed} %a{index}")));
    let mut arguments = parameters.clone();
    if let Some((index, attribute)) = result_parameter(module, body) {
        parameters.remove(index);
        arguments[index] = format!("{} {} %result", body.passed[index].of, lossy(attribute.of(text)));
    }
    let pointer = result_pointer(module, body).map(|of| format!("{of} %result"));
    parameters.extend(pointer.clone());

    let result = &body.signature.result;
    let convention = body.convention.map_or(String::new(), |span| lossy(span.of(text)));
    let call = format!("call {convention}{result} @{body_name}({})", arguments.join(", "));
    let lines = match pointer.filter(|_| *result != Type::Void) {
        Some(pointer) => vec![format!("  %value = {call}"), format!("  store {result} %value, {pointer}")],
        None => vec![format!("  {call}")],
    };
    let header = format!("define ptx_kernel void {}({}) {{", lossy(name.of(text)), parameters.join(", "));
    [header].into_iter().chain(lines).chain(["  ret void", "}"].map(str::to_owned)).collect()
}
