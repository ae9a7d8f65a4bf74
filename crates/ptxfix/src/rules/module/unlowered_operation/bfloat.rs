//! llc 14 and 15 have no register for `bfloat`, and llc 16 has none for most of its vectors. Whether an operation on
//! one builds then depends on the code around it, which the table of operations cannot say.

use crate::analysis::ir::{InstructionRef, Module, Operation, is_bfloat};
use crate::rules::prelude::*;

/// Whether llc merges a load, a store or a cast with the instructions that it is connected to, so that its `bfloat` is
/// never in a register. The table is then asked only about those others.
pub(super) fn is_folded(operation: &Operation, own: InstructionRef<'_>) -> bool {
    let [Type::Value(Scalar::BFloat, lanes), ref second] = operation.types[..] else { return false };
    let is_plain_address = matches!(second.address_space(), Some(0 | 1 | 3));
    let source = || own.body.definition_of(&own.operands[0].value);
    let computes = |other: InstructionRef| !matches!(other.opcode, Opcode::Load | Opcode::Store);
    let all_users = |fits: &dyn Fn(InstructionRef) -> bool| {
        let uses = own.local().map_or(&[][..], |id| own.body.uses(id));
        uses.iter().all(|found| own.body.instruction(found.statement).is_some_and(fits))
    };
    match own.opcode {
        Opcode::Load if is_plain_address => all_users(&computes),
        Opcode::Store if is_plain_address => source().is_some_and(computes),
        Opcode::BitCast if source().is_some_and(|source| undoes(own, source)) => true,
        // The repair of a math call passes the bits so. With any other user, llc may find that they only go back to
        // memory, and copy the `bfloat` itself.
        Opcode::BitCast if lanes.is_none() && *second == Type::int(16) => {
            let gives_bits = |source: InstructionRef| {
                matches!(source.opcode, Opcode::Load | Opcode::BitCast)
                    && source.block() == own.block()
                    && !source.is_trivial()
            };
            let passes_bits = |user: InstructionRef| user.call.is_some();
            source().is_some_and(gives_bits) && all_users(&passes_bits)
        }
        _ => false,
    }
}

/// Each operand of `bfloat` that comes from another block. llc selects instructions block by block, so it needs a
/// register. The table has rows of their own for a `phi` and for a call.
pub(super) fn across_blocks(module: &Module) -> Vec<(Operation, Span)> {
    let is_wanted = |opcode, ty: &Type| is_bfloat(ty) && !matches!(opcode, Opcode::Phi | Opcode::Call);
    let mut found = Vec::new();
    for user in module.instructions_on(is_wanted).filter(|user| !module.is_borrowed(user.body.function)) {
        for operand in user.operands.iter().filter(|own| is_bfloat(&own.ty) && stays_apart(user, own)) {
            let name = Operation::ACROSS_BLOCKS.to_owned();
            found.push((Operation { name, types: vec![operand.ty.clone()] }, operand.value.span));
        }
    }
    found
}

/// Whether an operand is defined in another block than its user, and still is after llc's own optimizations.
fn stays_apart(user: InstructionRef<'_>, operand: &Operand) -> bool {
    let (body, block, source) = (user.body, user.block(), user.body.definition_of(&operand.value));
    // A parameter is defined in the entry block.
    let home = source.map_or(0, InstructionRef::block);
    if !operand.value.is_local() || home == block {
        return false;
    }
    let is_dropped = user.is_trivial() || body.uses(body.blocks[block].label).is_empty();
    let is_simplified = source.is_some_and(|source| source.is_trivial() || undoes(user, source));
    // Speculative execution moves what has no side effect up over a conditional branch.
    let branch = body.terminator(home).filter(|last| last.opcode == Opcode::Br && last.operands.len() > 1);
    let leads_here = |branch: InstructionRef| {
        branch.operands.iter().any(|target| body.block_of(&target.value) == Some(block))
    };
    let may_be_hoisted = user.opcode != Opcode::Store && branch.is_some_and(leads_here);
    !is_dropped && !is_simplified && !may_be_hoisted
}

/// Whether a `bitcast` gives back the operand of another. llc drops the pair before it selects instructions.
fn undoes(cast: InstructionRef<'_>, source: InstructionRef<'_>) -> bool {
    [cast.opcode, source.opcode] == [Opcode::BitCast; 2] && cast.ty.as_ref() == Some(&source.operands[0].ty)
}
