//! What llc puts for each `$0`, by the constraints of its asm.

use ptxfix_isa::Type;
use ptxfix_syntax::Span;
use ptxfix_syntax::ptx::Literal;

use crate::analysis::ptx::{Declared, Kind, Layout, Named, Passing};
use crate::toolchain::{Feature, Toolchain};

/// Each letter that asks for a register, with the register's type from LLVM 21 on and before it.
const REGISTERS: [(char, &str, &str); 9] = [
    ('b', "pred", "pred"),
    ('h', "b16", "b16"),
    ('c', "b16", "b16"),
    ('r', "b32", "b32"),
    ('l', "b64", "b64"),
    ('N', "b64", "b64"),
    ('q', "b128", "b128"),
    ('f', "b32", "f32"),
    ('d', "b64", "f64"),
];

/// The constraint of each operand, without its `=` or `&`. Clobbers are no operands.
pub(super) fn of_operands(constraints: &[u8]) -> Vec<&[u8]> {
    let operands = constraints.split(|&byte| byte == b',').filter(|found| !matches!(found, [] | [b'~', ..]));
    operands.map(|found| &found[found.iter().take_while(|sign| b"=+&%".contains(sign)).count()..]).collect()
}

/// The letter that asks for a register of some bits.
pub(crate) fn letter_for(bits: u32) -> Option<char> {
    let has_bits = |name: &str| Type::named(name.as_bytes()).is_some_and(|found| found.bits() == bits);
    REGISTERS.iter().find(|(_, name, _)| has_bits(name)).map(|&(letter, ..)| letter)
}

pub(super) fn operand(
    constraints: &[&[u8]],
    index: usize,
    value: Option<i64>,
    llc: Toolchain,
) -> Option<Named> {
    let own = *constraints.get(index)?;
    // A number ties an input to an output.
    let tied = str::from_utf8(own).ok()?.parse().ok().and_then(|output: usize| constraints.get(output));
    let &[letter] = tied.copied().unwrap_or(own) else { return None };
    if letter == b'n' {
        return Some(Named::Literal(Literal::Integer(value)));
    }
    let &(letter, new, old) = REGISTERS.iter().find(|(found, ..)| *found == char::from(letter))?;
    let type_name = if llc.supports(Feature::BitTypedRegisters) { new } else { old };
    let layout = Layout::scalar(Type::named(type_name.as_bytes())?);
    let at = Span::default();
    let declared =
        Declared { kind: Kind::Register, layout, passing: Passing::None, at, constraint: Some(letter) };
    Some(declared.with(None))
}

/// The number that the call passes for an operand. The inputs come last, and each has an argument.
pub(super) fn value(constraints: &[&[u8]], index: usize, arguments: &[Option<i64>]) -> Option<i64> {
    let from_end = constraints.len().checked_sub(index)?;
    *arguments.get(arguments.len().checked_sub(from_end)?)?
}
