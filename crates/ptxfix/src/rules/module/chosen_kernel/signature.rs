//! The parameters that the host launches a chosen kernel with, and the new kernel that passes them on.

use ptxfix_syntax::ir::{Attribute, Parameter, lex};

use crate::analysis::ir::{Call, Module, Symbol};
use crate::rules::prelude::*;

/// The index of the `sret` parameter, through which an ABI returns a large result, and that attribute.
pub(super) fn result_parameter<'a>(function: &Call<'a>) -> Option<(usize, &'a Attribute)> {
    function.statement.attributes.iter().find_map(|attribute| match attribute.owner {
        Owner::Parameter(index) if attribute.name() == "sret" => Some((index as usize, attribute)),
        _ => None,
    })
}

/// The list that a kernel for this function takes, as a message shows it. A `byval` is shown as the type that it copies.
pub(super) fn launch_parameters(module: &Module, function: &Call) -> String {
    let result = result_parameter(function).map(|(index, _)| index);
    let own = function.passed.iter().enumerate().filter(|(index, _)| Some(*index) != result);
    let mut types =
        Vec::from_iter(own.map(|(_, passed)| passed.copied.as_ref().unwrap_or(&passed.ty).to_string()));
    types.extend(result_pointer(module, function).map(|pointer| pointer.to_string()));
    quoted(format!("({})", types.join(", ")))
}

/// The type of the kernel's last parameter, if the function has a result.
fn result_pointer(module: &Module, function: &Call) -> Option<Type> {
    match (result_parameter(function), &function.signature.result) {
        (Some((index, _)), _) => Some(function.passed[index].ty.clone()),
        (None, Type::Void) => None,
        (None, result) => Some(Type::pointer_to(result.clone()).spelled(module.has_opaque_pointers)),
    }
}

/// Whether a function's header shows signs that an ABI has passed one of the source's parameters in another form.
pub(super) fn may_be_lowered(module: &Module, function: &Symbol) -> bool {
    let (Some(declaration), Some(header)) = (&function.declaration, function.header()) else { return false };
    let (text, is_by_clang) = (module.text, module.is_by_clang());
    let has =
        |index: u32, name: &str| declaration.statement.attribute(Owner::Parameter(index), name).is_some();
    let is_piece = |(parameter, index): (&Parameter, u32)| {
        // clang calls the pieces `x.coerce0` and so on, and rustc calls them `x.0`.
        let name = parameter.name.map(|name| lossy(&lex::decode(text, name))).unwrap_or_default();
        let has_piece_name = name.contains(".coerce") || name.ends_with(".1");
        // clang marks each scalar as `noundef`, but no piece of a struct, which may hold padding.
        let is_unmarked =
            is_by_clang && !has(index, "noundef") && !has(index, "sret") && !has(index, "byval");
        has_piece_name || is_unmarked || has(index, "dead_on_return")
    };
    header.parameters.iter().zip(0..).any(is_piece)
}

/// A kernel that passes its parameters on to `body`.
pub(super) fn caller(module: &Module, name: Span, body: &Call, body_name: &str) -> Vec<String> {
    let (mut passed, result) = (body.passed.clone(), &body.signature.result);
    let mut launched = passed.clone();
    let returned = result_parameter(body).map(|(index, attribute)| {
        launched.remove(index);
        passed[index].attributes =
            attribute.pointee().map_or(" sret".to_owned(), |pointee| format!(" sret({pointee})"));
        index
    });
    let (mut builder, mut arguments) = Builder::passing(Dialect::of(module), &launched);
    let pointer = result_pointer(module, body).map(|ty| builder.add_parameter(ty, "%result"));
    arguments.extend(pointer.clone());
    returned.into_iter().for_each(|index| arguments[index..].rotate_right(1));
    let target = format!("{}{result} @{body_name}", body.convention_prefix());
    let value = builder.call_passing(&target, result, &passed, &arguments);
    if let Some(pointer) = pointer.filter(|_| *result != Type::Void) {
        builder.statement(format!("store {value}, {pointer}"));
    }
    builder.finish(None).definition("ptx_kernel ", &lex::spelled(module.spelling(name)), "")
}
