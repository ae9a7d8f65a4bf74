//! Where offsets depend on how a target aligns its widest integers.

use ptxfix_syntax::ir::{Parser, Scalar, StatementKind, Type};

/// The bits of the widest integer whose alignment decides an offset: a struct's field, or an element whose
/// size is rounded up.
pub(crate) fn widest_laid_out(text: &[u8]) -> u32 {
    let in_statement = |kind: StatementKind| match kind {
        StatementKind::TypeDefinition(Some(of)) => widest_inside(&of, false),
        StatementKind::Global(global) => widest_inside(&global.of, false),
        StatementKind::Instruction(instruction) => match (instruction.opcode.of(text), instruction.of) {
            (b"getelementptr" | b"alloca" | b"load", Some(of)) => {
                widest_inside(&Type::Array(1, of.into()), false)
            }
            (b"store", _) => widest_inside(&instruction.operands[0].of, false),
            _ => 0,
        },
        _ => 0,
    };
    Parser::new(text).map(|statement| in_statement(statement.kind)).max().unwrap_or(0)
}

fn widest_inside(of: &Type, is_field: bool) -> u32 {
    match of {
        Type::Value(Scalar::Int(bits), None) if is_field => *bits,
        Type::Array(_, element) => {
            let is_padded = matches!(**element, Type::Value(Scalar::Int(bits), None) if bits > 128 && bits.div_ceil(128) % 2 == 1);
            widest_inside(element, is_field || is_padded)
        }
        Type::Struct(members) => members.iter().map(|member| widest_inside(member, true)).max().unwrap_or(0),
        Type::PackedStruct(members) => {
            members.iter().map(|member| widest_inside(member, false)).max().unwrap_or(0)
        }
        _ => 0,
    }
}
