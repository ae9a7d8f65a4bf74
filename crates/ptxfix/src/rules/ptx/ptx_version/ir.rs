//! IR for which llc needs a newer PTX than an old GPU implies.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Signature, StatementKind, Type};

use super::RULE;
use crate::analysis::ir::{Kind, Module, Role};
use crate::rules::IrPass;

pub(super) fn check(pass: &mut IrPass<'_, '_>) {
    let module = pass.module;
    let mut staying =
        module.symbols.iter().enumerate().filter(|(id, _)| !pass.redirects.moved.contains_key(id));
    let variadic = staying.find(|(_, symbol)| symbol.called_as.iter().any(Signature::is_variadic));
    let alias = module.declarations().find(|(_, found)| found.kind == Kind::Alias);
    let packed = unaligned_address(module);
    if let Some(name) = packed.filter(|_| pass.readers().may_predate(16)) {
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
fn unaligned_address(module: &Module<'_>) -> Option<Span> {
    let addresses = module.symbols.iter().flat_map(|symbol| &symbol.references);
    let mut holders = Vec::from_iter(
        addresses.filter(|found| found.role == Role::Initializer).map(|found| found.statement),
    );
    holders.sort_unstable();
    holders.dedup();
    let is_unaligned = |of: &Type| {
        let Type::PackedStruct(members) = module.types.resolved(of) else { return false };
        let (mut offset, mut is_unaligned) = (0, false);
        for member in members {
            is_unaligned |= matches!(member, Type::Pointer { .. }) && offset % 8 != 0;
            let Some(size) = plain_size(member) else { return is_unaligned };
            offset = size.wrapping_add(offset);
        }
        is_unaligned || offset % 8 != 0
    };
    holders.into_iter().find_map(|start| match module.statement_at(start)?.kind {
        StatementKind::Global(global) if global.of.holds(&is_unaligned) => Some(global.name),
        _ => None,
    })
}

/// The bytes of a type that has no padding.
fn plain_size(of: &Type) -> Option<u64> {
    match of {
        Type::Pointer { .. } => Some(8),
        Type::Value(scalar, None) => Some(u64::from(scalar.bits()).div_ceil(8).next_power_of_two()),
        Type::Array(length, element) => plain_size(element)?.checked_mul(*length),
        _ => None,
    }
}
