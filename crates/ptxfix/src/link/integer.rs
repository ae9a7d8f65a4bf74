//! LLVM's arithmetic on constants of up to 64 bits. Where a result would be poison, any value may stand for it.

use std::fmt;

use ptxfix_syntax::ir::{Opcode, Operand, Scalar, Type, ValueKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Integer {
    /// Its bits, and above them copies of its sign.
    signed: i64,
    width: u32,
}

fn width_of(ty: &Type) -> Option<u32> {
    if let &Type::Value(Scalar::Int(width @ 1..=64), None) = ty { Some(width) } else { None }
}

impl Integer {
    /// Keeps the lowest `width` bits of a number.
    pub fn new(number: i64, width: u32) -> Self {
        Self { signed: number << (64 - width) >> (64 - width), width }
    }

    pub fn literal(text: &[u8], operand: &Operand) -> Option<Self> {
        let number = match operand.value.kind {
            ValueKind::Keyword("true") => 1,
            ValueKind::Keyword("false") => 0,
            _ => operand.value.integer(text)? as i64,
        };
        Some(Self::new(number, width_of(&operand.ty)?))
    }

    pub fn is_zero(self) -> bool {
        self.signed == 0
    }

    fn unsigned(self) -> u64 {
        self.signed.cast_unsigned() << (64 - self.width) >> (64 - self.width)
    }

    pub fn cast(self, opcode: Opcode, to: &Type) -> Option<Self> {
        let number = match opcode {
            Opcode::ZExt => self.unsigned().cast_signed(),
            Opcode::SExt | Opcode::Trunc => self.signed,
            _ => return None,
        };
        Some(Self::new(number, width_of(to)?))
    }

    /// The result of `icmp`.
    pub fn compared(self, predicate: &str, other: Self) -> Option<Self> {
        let order = if predicate.starts_with('u') {
            self.unsigned().cmp(&other.unsigned())
        } else {
            self.signed.cmp(&other.signed)
        };
        let holds = match predicate.trim_start_matches(['s', 'u']) {
            "eq" => order.is_eq(),
            "ne" => order.is_ne(),
            "lt" => order.is_lt(),
            "le" => order.is_le(),
            "gt" => order.is_gt(),
            "ge" => order.is_ge(),
            _ => return None,
        };
        Some(Self::new(holds.into(), 1))
    }

    /// The result of a binary operation. One operand can decide an `and` or an `or`.
    pub fn binary(opcode: Opcode, left: Option<Self>, right: Option<Self>) -> Option<Self> {
        let is_decisive = |own: &Self| matches!((opcode, own.signed), (Opcode::And, 0) | (Opcode::Or, -1));
        let (Some(left), Some(right)) = (left, right) else { return left.or(right).filter(is_decisive) };
        let shift = right.unsigned() as u32;
        let number = match opcode {
            Opcode::Add => left.signed.wrapping_add(right.signed),
            Opcode::Sub => left.signed.wrapping_sub(right.signed),
            Opcode::Mul => left.signed.wrapping_mul(right.signed),
            Opcode::SDiv => left.signed.checked_div(right.signed)?,
            Opcode::SRem => left.signed.checked_rem(right.signed)?,
            Opcode::UDiv => left.unsigned().checked_div(right.unsigned())?.cast_signed(),
            Opcode::URem => left.unsigned().checked_rem(right.unsigned())?.cast_signed(),
            Opcode::Shl => left.signed.checked_shl(shift)?,
            Opcode::AShr => left.signed.checked_shr(shift)?,
            Opcode::LShr => left.unsigned().checked_shr(shift)?.cast_signed(),
            Opcode::And => left.signed & right.signed,
            Opcode::Or => left.signed | right.signed,
            Opcode::Xor => left.signed ^ right.signed,
            _ => return None,
        };
        Some(Self::new(number, left.width))
    }
}

impl fmt::Display for Integer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.width == 1 { (!self.is_zero()).fmt(f) } else { self.signed.fmt(f) }
    }
}
