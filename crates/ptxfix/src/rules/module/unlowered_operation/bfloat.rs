//! An older llc has no register for `bfloat`. Whether an operation on one builds then depends on the code around it,
//! which the table of operations cannot say.

use crate::analysis::ir::{InstructionRef, Module, Operation};
use crate::rules::prelude::*;

/// Whether llc merges an operation with its neighbours, so that no `bfloat` is ever in a register. Their own rows in the
/// table then count.
pub(super) fn is_folded(operation: &Operation, own: InstructionRef<'_>) -> bool {
    let [Type::Value(Scalar::BFloat, lanes), ref other] = operation.types[..] else { return false };
    let is_plain_address = matches!(other.address_space(), Some(0 | 1 | 3));
    // A cast of a number becomes a constant, which needs a register too.
    let source = || own.body.definition_of(&own.operands[0].value).filter(|source| !source.is_trivial());
    let is_no_access = |other: InstructionRef| !matches!(other.opcode, Opcode::Load | Opcode::Store);
    match own.opcode {
        Opcode::Load if is_plain_address => users(own).all(|user| user.is_some_and(is_no_access)),
        Opcode::Store if is_plain_address => source().is_some_and(is_no_access),
        Opcode::BitCast if lanes.is_none() && !is_bfloat(other) => {
            // llc would drop the cast, and copy the `bfloat` itself.
            let copies = |user: InstructionRef| {
                matches!(user.opcode, Opcode::Store | Opcode::BitCast | Opcode::Freeze)
            };
            source().is_some_and(|source| matches!(source.opcode, Opcode::Load | Opcode::BitCast))
                && !users(own).flatten().any(copies)
        }
        _ => false,
    }
}

/// Each `bfloat` result that another block uses. llc selects instructions block by block, so it needs a register.
pub(super) fn live_outs(module: &Module) -> impl Iterator<Item = (Operation, Span)> {
    let candidates = module.instructions_on(|opcode, ty| is_bfloat(ty) && opcode != Opcode::Phi);
    candidates.filter(|own| !module.is_borrowed(own.body.function)).filter_map(|own| {
        let ty = own.body.locals[own.local()?].ty.clone().filter(is_bfloat)?;
        let operation = Operation { name: Operation::LIVE_OUT.to_owned(), types: vec![ty] };
        is_live_out(own).then_some((operation, own.opcode_span))
    })
}

/// A `phi` does not count as a use, since the table has a row for it.
fn is_live_out(own: InstructionRef<'_>) -> bool {
    // A cast there and back is gone before instruction selection.
    let casts_back = |user: &InstructionRef| {
        [own.opcode, user.opcode] == [Opcode::BitCast; 2] && user.ty.as_ref() == Some(&own.operands[0].ty)
    };
    let mut elsewhere = users(own).flatten().filter(|user| user.block() != own.block());
    !own.is_trivial()
        && elsewhere.any(|user| user.opcode != Opcode::Phi && !user.is_trivial() && !casts_back(&user))
}

fn is_bfloat(ty: &Type) -> bool {
    matches!(ty, Type::Value(Scalar::BFloat, _))
}

/// The instruction that has each use of a result. Nothing for a use in any other statement.
fn users(own: InstructionRef<'_>) -> impl Iterator<Item = Option<InstructionRef<'_>>> {
    let uses = own.local().map_or(&[][..], |id| own.body.uses(id));
    uses.iter().map(move |found| own.body.instruction(found.statement))
}
