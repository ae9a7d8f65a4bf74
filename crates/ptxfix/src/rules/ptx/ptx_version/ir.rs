//! IR for which llc needs a newer PTX than an old GPU implies.

use super::RULE;
use crate::analysis::ir::{Kind, Module, Role};
use crate::rules::prelude::*;

pub(super) fn check(pass: &mut IrPass) {
    let module = pass.module;
    let mut staying = module.symbols.iter().enumerate().filter(|(id, _)| pass.redirects.moved(*id).is_none());
    let variadic = staying.find(|(_, symbol)| symbol.call_types().any(Signature::is_variadic));
    let alias = module.declarations().find(|(_, found)| found.kind == Kind::Alias);
    let packed = unaligned_address(module);
    if let Some(name) = packed.filter(|_| !pass.toolchain().supports(Feature::PackedAddresses)) {
        let finding =
            RULE.error(name, "llc 14 cannot write an address into a packed struct unless it is aligned");
        pass.out.add(finding.advise("use llc 16 or later").remedied_by("llvm", 22));
    }
    let needs = [
        variadic.map(|(_, symbol)| (symbol.span(), "a variadic function", 60)),
        alias.map(|(symbol, _)| (symbol.span(), "an alias", 63)),
        packed.map(|name| (name, "an address in a packed struct", 71)),
    ];
    for (at, cause, version) in needs.into_iter().flatten() {
        let finding = pass.needing_ptx(RULE.id, at, cause, version);
        pass.out.add_all(finding);
    }
}

/// A variable that holds an address, and that llc has to write byte by byte.
fn unaligned_address(module: &Module) -> Option<Span> {
    let addresses = module.symbols.iter().flat_map(|symbol| &symbol.references);
    let initializers = addresses.filter(|mention| mention.role == Role::Initializer);
    let holders = FxHashSet::from_iter(initializers.map(|mention| mention.statement));
    let is_unaligned = |ty: &Type| {
        let Type::PackedStruct(members) = module.types.resolved(ty) else { return false };
        let (mut offset, mut is_unaligned) = (0, false);
        for member in members.iter() {
            is_unaligned |= matches!(member, Type::Pointer { .. }) && offset % 8 != 0;
            let Some(size) = plain_size(member) else { return is_unaligned };
            offset = size.wrapping_add(offset);
        }
        is_unaligned || offset % 8 != 0
    };
    let declarations = module.declarations().filter(|(_, own)| holders.contains(&own.statement.span));
    let globals = declarations.filter_map(|(_, own)| own.global());
    globals.filter(|global| global.ty.holds(&is_unaligned)).map(|global| global.name).min()
}

/// The bytes of a type that has no padding.
fn plain_size(ty: &Type) -> Option<u64> {
    match ty {
        Type::Pointer { .. } => Some(8),
        Type::Value(scalar, None) => Some(u64::from(scalar.bits()).div_ceil(8).next_power_of_two()),
        Type::Array(length, element) => plain_size(element)?.checked_mul(*length),
        _ => None,
    }
}
