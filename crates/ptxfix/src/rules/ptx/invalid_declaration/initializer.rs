//! An initializer against its variable.

use ptxfix_isa::{Class, Type};
use ptxfix_syntax::ptx::Initializer;

use super::RULE;
use crate::analysis::ptx::{Definition, Kind, Layout, Linkage, Space};
use crate::rules::prelude::*;

pub(super) fn check(pass: &mut PtxPass) {
    let module = pass.module;
    for variable in module.definitions.iter().filter(|found| found.layout.of_type.class() != Class::Opaque) {
        let Some(initializer) = variable.declarator.initializer.as_ref().filter(|_| pass.has_table()) else {
            continue;
        };
        let (at, name) = (variable.declarator.name, variable.declarator.name.of(module.text));
        let finding = match (
            refusal(variable).or_else(|| nesting(variable, initializer)),
            value(variable.layout, initializer),
        ) {
            (Some(fault), _) => RULE.error(at, format!("{} {fault}", quoted(name))),
            (None, Some((value, is, needed))) => {
                let (value_text, layout) = (quoted(value.of(module.text)), variable.layout);
                let message = format!("{value_text} is {is}, and {}, a `{layout}`, {needed}", quoted(name));
                RULE.error(value, message)
            }
            (None, None) => continue,
        };
        pass.out.add(finding.about(name));
    }
}

/// Why a variable can have no initializer.
fn refusal(variable: &Definition) -> Option<String> {
    let is = match variable.kind {
        Kind::Variable(Space::Global | Space::Const) if variable.linkage == Linkage::Extern => {
            "`.extern`".to_owned()
        }
        Kind::Variable(Space::Global | Space::Const) => {
            let of_type = variable.layout.of_type;
            (of_type == Type::F16X2 || of_type.name() == "f16")
                .then(|| format!("`{of_type}`, which has no constants"))?
        }
        // `shared-initializer` explains these.
        Kind::Variable(Space::Shared | Space::Local) => return None,
        Kind::Variable(space) => format!("in `.{}`", space.name()),
        _ => "a register".to_owned(),
    };
    Some(format!("is {is}, so it cannot have an initializer"))
}

/// How the braces differ from the variable's dimensions.
fn nesting(variable: &Definition, initializer: &Initializer) -> Option<String> {
    let (dimensions, lanes) = (&variable.declarator.dimensions, u32::from(variable.layout.lanes));
    let depth = dimensions.len() + usize::from(lanes > 1);
    if initializer.lengths.len() > depth || initializer.least_depth.is_some_and(|least| least < depth) {
        return Some(format!("needs {} of braces around each value", counted(depth, "pair")));
    }
    for (&size, &(_, most)) in dimensions.iter().zip(&initializer.lengths) {
        if size != 0 && most > size {
            return Some(format!(
                "has room for {}, and its initializer has {most}",
                counted(size as usize, "element")
            ));
        }
    }
    let &(fewest, most) = initializer.lengths.get(dimensions.len())?;
    (fewest != lanes || most != lanes).then(|| format!("needs exactly {lanes} values for each vector"))
}

/// A value that the variable cannot hold, what that is, and what the variable needs.
fn value(layout: Layout, initializer: &Initializer) -> Option<(Span, &'static str, &'static str)> {
    let address = || {
        let at = initializer.address.filter(|_| !matches!(layout.of_type.name(), "u32" | "u64"))?;
        Some((at, "an address", "would have to be `.u64` to hold one"))
    };
    match layout.of_type.class() {
        Class::Float => initializer.integer.map(|at| (at, "an integer", "needs a float such as `1.0`")),
        Class::Integer => initializer.float.map(|at| (at, "a float", "needs an integer")),
        _ => None,
    }
    .or_else(address)
}
