//! Where offsets depend on how a target aligns its widest integers.

use ptxfix_syntax::ir::{Opcode, Scalar, StatementKind, Type};

use super::Module;

impl Module<'_> {
    /// The bits of the widest integer of more than 64 whose alignment decides an offset: a struct's field, or an
    /// element whose size is rounded up. At most 64 if there is none.
    pub fn widest_laid_out(&self) -> u32 {
        let in_outline = self.outline().map(|statement| match &statement.kind {
            StatementKind::TypeDefinition { body: Some(ty), .. } => widest_inside(ty, false),
            StatementKind::Global(global) => widest_inside(&global.ty, false),
            _ => 0,
        });
        let in_bodies = self.operations().map(|(opcode, ty)| match opcode {
            Opcode::GetElementPtr | Opcode::Alloca | Opcode::Load => {
                widest_inside(&Type::Array(1, ty.clone().into()), false)
            }
            Opcode::Store => widest_inside(ty, false),
            _ => 0,
        });
        in_outline.chain(in_bodies).max().unwrap_or(0)
    }
}

fn widest_inside(ty: &Type, is_field: bool) -> u32 {
    match ty {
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
