//! Follows a format back to the constants that it can be, within its function. An optimizer merges two calls into one
//! with a `select` or a `phi`, and unoptimized code keeps a local variable in an `alloca`.

use super::constants::{Constant, Typed};
use super::format_index;
use crate::analysis::ir::{InstructionRef, Module};
use crate::rules::prelude::*;

/// What a call's format can be.
#[derive(Default)]
pub(super) struct Origins {
    pub constants: Vec<Constant>,
    /// It can also be a parameter, a call's result, or something else that is not followed.
    pub has_unknown: bool,
    /// One of the constants can reach a use that is no format, so it has to keep its spelling.
    pub has_other_uses: bool,
}

/// Follows the argument of a call that is its format.
pub(super) fn origins(module: &Module, call: InstructionRef<'_>, format: &Operand) -> Origins {
    let (body, mut origins) = (call.body, Origins::default());
    // The statements that pass the format on, and the locals that hold it.
    let (mut carriers, mut holders) = (FxHashSet::default(), Vec::new());
    let mut pending = vec![(format, Vec::new())];
    while let Some((operand, typed)) = pending.pop() {
        let Some(carrier) = body.definition_of(&operand.value) else {
            let constant = Constant::read(module, &operand.value, typed);
            origins.has_unknown |= constant.is_none() && !matches!(operand.value.kind, ValueKind::Keyword(_));
            origins.constants.extend(constant);
            continue;
        };
        if !carriers.insert(carrier.index) {
            continue;
        }
        holders.extend(carrier.local());
        let operands = &carrier.instruction.operands;
        let variable =
            || body.definition_of(&operands[0].value).filter(|own| own.opcode == Opcode::Alloca)?.local();
        match carrier.opcode {
            Opcode::Select => pending.extend(operands[1..].iter().map(|choice| (choice, Vec::new()))),
            Opcode::Phi => pending.extend(operands.iter().step_by(2).map(|incoming| (incoming, Vec::new()))),
            opcode
                if let Some(typed) = Typed::in_step(
                    module,
                    opcode,
                    carrier.ty.as_ref().map(|ty| (ty, carrier.type_span)),
                    operands,
                ) =>
            {
                pending.push((&operands[0], typed))
            }
            Opcode::Load
                if let Some(accesses) =
                    variable().and_then(|variable| module.accesses_of(body, variable)) =>
            {
                for access in accesses {
                    if access.opcode == Opcode::Load {
                        holders.extend(access.local());
                    } else if carriers.insert(access.index) {
                        pending.push((&access.instruction.operands[0], Vec::new()));
                    }
                }
            }
            _ => origins.has_unknown = true,
        }
    }
    let is_format = |statement: usize, position: usize| {
        body.instruction(statement).and_then(|user| module.callee(&user)).and_then(format_index)
            == Some(position)
    };
    let mut uses = holders.iter().flat_map(|&holder| body.uses(holder));
    origins.has_other_uses = uses.any(|found| {
        found.operand.is_some_and(|position| {
            !carriers.contains(&found.statement) && !is_format(found.statement, position)
        })
    });
    origins
}
