//! What an instruction takes in each of its operands.

use crate::Type;

#[derive(Clone, Debug, PartialEq)]
pub struct Operand {
    /// What the manual would call it.
    pub name: &'static str,
    pub shape: Shape,
    /// ptxas lets a wrong operand pass here.
    pub is_unchecked: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Scalar(Value),
    /// `{a, b}`, or a vector register, with so many elements.
    Vector(Value, usize),
    /// `[a+4]`
    Address(Address),
    /// `[texture, {x, y}]`
    Group(Vec<Operand>),
    /// A texture, a sampler or a surface, by name or in a register.
    Handle,
    /// `_`
    Sink,
    Label,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Value {
    pub of_type: Type,
    /// The opcode spells that type.
    pub is_spelled: bool,
    pub is_result: bool,
    /// The register may have more bits than the type.
    pub may_be_wider: bool,
    pub may_be_sink: bool,
    /// A scalar may stand in braces, and a vector of one may go without.
    pub has_optional_braces: bool,
    pub takes_special_register: bool,
    /// A variable or a function stands for its address.
    pub takes_symbol: bool,
    /// As a video instruction's `-a` and `a.b0`.
    pub takes_part: bool,
    /// The elements of a vector may be integers and floats together.
    pub may_be_mixed: bool,
    pub constant: Constant,
    pub limit: Option<Limit>,
    pub pair: Pair,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constant {
    Never,
    Allowed,
    Required,
}

/// Whether a predicate follows a result, as in `d|p`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pair {
    Never,
    Allowed,
    Required,
}

/// The values that a constant may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// `4|8|16`
    OneOf(&'static str),
    Range {
        first: i64,
        last: i64,
        step: i64,
    },
}

impl Limit {
    pub fn allows(self, value: i64) -> bool {
        match self {
            Self::OneOf(values) => values.split('|').any(|allowed| allowed.parse() == Ok(value)),
            Self::Range { first, last, step } => (first..=last).contains(&value) && value % step == 0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    /// The state space without its dot, or nothing for a generic address.
    pub space: Option<&'static str>,
    /// A register of 32 bits is an error, unless the space is a small one.
    pub needs_64_bits: bool,
    /// It is in the tensor memory, and its register has 32 bits.
    pub is_tensor_memory: bool,
    /// The instruction stores there.
    pub is_written: bool,
}
