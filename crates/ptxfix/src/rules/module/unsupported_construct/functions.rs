//! The headers of functions.

use ptxfix_syntax::ir::Property;

use super::RULE;
use crate::analysis::ir::{Declaration, Sizes};
use crate::rules::prelude::*;

/// The bytes that ptxas can align a parameter to.
const MOST_ALIGNMENT: u32 = 128;
/// The strategies of garbage collection that LLVM has, and that ask nothing of NVPTX.
const COLLECTORS: &str = "shadow-stack statepoint-example coreclr";

pub(super) fn check(pass: &mut IrPass) {
    let (module, mut sizes) = (pass.module, Sizes::new(pass.module));
    for (symbol, declaration) in module.declarations().filter(|(symbol, _)| !symbol.is_intrinsic()) {
        let Some(header) = declaration.header() else { continue };
        let is_emitted = match declaration.body {
            Some(index) => !module.is_borrowed(Some(index as u32)),
            None => symbol.uses().next().is_some(),
        };
        let properties =
            header.properties.iter().filter(|_| header.has_body).find_map(|own| property(pass, own));
        let finding =
            is_emitted.then(|| properties.or_else(|| passing(pass, declaration, &mut sizes))).flatten();
        pass.out.add_all(finding.map(|finding| finding.about(symbol.shown())));
    }
}

fn property(pass: &IrPass, &Property { word, value, .. }: &Property) -> Option<Finding> {
    let is_known = || value.is_some_and(|name| lists(COLLECTORS, pass.module.spelling(name)));
    let message = match word.text {
        "prefix" | "prologue" => format!("PTX has no place for the bytes of a `{}`", word.text),
        "gc" if !(pass.toolchain().supports(Feature::Collectors) && is_known()) => {
            format!("{} does not have this garbage collector", pass.cx.toolchain)
        }
        _ => return None,
    };
    Some(RULE.error(word.span, message).advise("remove it"))
}

/// Reports a parameter or a result that cannot be a `.param`.
fn passing(pass: &mut IrPass, declaration: &Declaration, sizes: &mut Sizes) -> Option<Finding> {
    let (header, statement) = (declaration.header()?, declaration.statement);
    let name = pass.module.spelling(header.name);
    let report =
        |problem: &str| RULE.error(header.name, format!("{} takes or gives {problem}", quoted(name)));
    let by_value = || statement.attributes.iter().filter(|own| own.word.text == "byval");
    let mut types = header.signature.types().chain(by_value().filter_map(|own| own.pointee()));
    if types.any(|ty| {
        !matches!(ty, Type::Value(..) | Type::Pointer { .. } | Type::Void) && sizes.of(ty) == Some(0)
    }) {
        return Some(
            report("a value of no size, which PTX has no parameter for")
                .advise("leave it out of the signature"),
        );
    }
    let mut stated = by_value().filter_map(|own| statement.attribute(own.owner, "align")?.number);
    let is_wide = |ty: &Type| matches!(*ty, Type::Value(scalar, Some(lanes)) if scalar.bits().saturating_mul(lanes) > 8 * MOST_ALIGNMENT);
    let mut has_wide_vector =
        || header.signature.types().any(is_wide) && pass.needs_missing(Feature::WideVectorParameters);
    (stated.any(|bytes| bytes > MOST_ALIGNMENT) || header.has_body && has_wide_vector()).then(|| {
        report("a value that is aligned to more than 128 bytes, which ptxas refuses")
            .advise("pass a pointer to it")
    })
}
