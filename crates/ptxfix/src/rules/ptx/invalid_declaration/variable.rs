//! Registers, variables and parameters, each by itself.

use ptxfix_isa::{Class, Type};

use super::RULE;
use crate::analysis::ptx::{Definition, Kind, Linkage, Passing, Space, Symbol};
use crate::rules::prelude::*;

pub(super) fn check(pass: &mut PtxPass) {
    let module = pass.module;
    // Where a brace is lost or the text is a piece, a function's declarations seem to stand outside it.
    let knows_scopes = pass.cx.is_whole(module) && !module.is_broken();
    if !pass.has_table() {
        return;
    }
    for symbol in module.symbols.iter().filter(|symbol| !symbol.type_span.is_empty()) {
        if let Some(fault) = fault(symbol).or_else(|| misplacement(pass, symbol).filter(|_| knows_scopes)) {
            pass.out
                .add(RULE.error(symbol.span, format!("{} {fault}", quoted(symbol.name))).about(symbol.name));
        }
    }
}

fn fault(symbol: &Symbol) -> Option<&'static str> {
    let (layout, is_register) = (symbol.layout, symbol.is_register());
    let is_in = |space| symbol.kind == Kind::Variable(space);
    Some(match layout.of_type.class() {
        Class::Predicate if !is_register => "is a predicate, which only a register can be",
        Class::Predicate if layout.lanes > 1 => {
            "is a vector of predicates, and a predicate can only be a scalar"
        }
        Class::Opaque if !is_in(Space::Global) && !is_in(Space::Param) => {
            "is a texture, a sampler or a surface, which has to be `.global` or a kernel's parameter"
        }
        _ if layout.lanes > 4 => "has `.v8`, which only `ld` and `st` can have",
        _ if layout.of_type.bits() * u32::from(layout.lanes) > 128 => "is a vector of more than 128 bits",
        _ if is_register && layout.length.is_some() => {
            "is an array, which a register cannot be; `%r<4>` declares four registers"
        }
        _ if layout.length == Some(0)
            && symbol.linkage != Linkage::Extern
            && symbol.passing == Passing::None =>
        {
            "is an array without a size, which only an `.extern` one can be"
        }
        _ if is_in(Space::Param)
            && layout.length.is_none()
            && (layout.lanes > 1 || layout.of_type == Type::F16X2) =>
        {
            "is a vector, which `.param` holds only as an array of `.b8` or as plain bits"
        }
        _ if !layout.alignment.is_power_of_two() => "has an alignment that is no power of two",
        _ if symbol.linkage == Linkage::Common && !is_in(Space::Global) => {
            "is `.common`, which only a `.global` variable can be"
        }
        _ if symbol.has_attribute && !is_in(Space::Global) => {
            "has an attribute, which only a `.global` variable can have"
        }
        _ => return None,
    })
}

fn misplacement(pass: &PtxPass, symbol: &Symbol) -> Option<&'static str> {
    // PTX 2 has functions without a stack, which share their registers.
    let has_stack = pass.version.is_some_and(|version| version.0 >= 3);
    let (is_outside, of_type) = (symbol.scope == 0, symbol.layout.of_type);
    let has_samplers = || pass.module.target_option("texmode_independent").is_some();
    Some(match symbol.kind {
        Kind::Register if is_outside && has_stack => "is a register, and stands outside any function",
        Kind::Variable(Space::Param) if is_outside => "is a parameter, and stands outside any function",
        Kind::Variable(Space::Global) if !is_outside && of_type.class() == Class::Opaque => {
            "is a texture, a sampler or a surface, which a function's body cannot declare"
        }
        Kind::Variable(_) if of_type.name() == "samplerref" && !has_samplers() => {
            "is a sampler, which needs `texmode_independent` in the `.target`"
        }
        _ => return None,
    })
}

/// An `.extern` declaration and the definition of one variable have to agree.
pub(super) fn check_redeclarations(pass: &mut PtxPass) {
    let module = pass.module;
    let mut firsts: FxHashMap<&[u8], &Definition> = FxHashMap::default();
    for later in module.definitions.iter().filter(|found| found.linkage != Linkage::Internal) {
        let name = later.declarator.name.of(module.text);
        let first = *firsts.entry(name).or_insert(later);
        let is_open = [first, later].iter().any(|found| found.layout.length == Some(0));
        let is_import = [first, later].iter().any(|found| found.linkage == Linkage::Extern);
        if is_import && (first.kind != later.kind || !is_open && first.layout.bytes() != later.layout.bytes())
        {
            let [now, before] = [later, first].map(|found| match found.kind {
                Kind::Variable(space) => format!("`.{} {}`", space.name(), found.layout),
                _ => format!("`{}`", found.layout),
            });
            let finding = RULE
                .error(later.declarator.name, format!("{} is {now} here, and was {before}", quoted(name)));
            pass.out.add(finding.about(name).declared_at(first.declarator.name));
        }
    }
}
