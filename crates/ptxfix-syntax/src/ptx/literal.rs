//! What kind of number a constant is.

use super::lex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Literal {
    /// With its value, unless it is an expression.
    Integer(Option<i64>),
    /// `0f3F800000`
    Single,
    /// `1.5`, `0d3FF8000000000000`, or an expression of those.
    Double,
    /// An integer that 64 bits cannot hold.
    TooLarge,
    /// An expression that compares floats, and may then be of either kind.
    Mixed,
    /// Arithmetic on a float and an integer, which has no type.
    Mismatched,
}

impl Literal {
    /// Of a number or an expression that has parsed.
    #[inline]
    pub fn of(constant: &[u8]) -> Self {
        let unsigned = constant.strip_prefix(b"-").unwrap_or(constant);
        match Self::of_number(unsigned) {
            Some(Self::Integer(Some(value))) if unsigned.len() < constant.len() => {
                Self::Integer(Some(value.wrapping_neg()))
            }
            Some(number) => number,
            None => Self::of_expression(constant),
        }
    }

    fn of_number(word: &[u8]) -> Option<Self> {
        if let Some((digits, base)) = lex::digits(word) {
            let add = |sum: u64, &digit: &u8| {
                sum.checked_mul(base.into())?.checked_add(char::from(digit).to_digit(base)?.into())
            };
            let value = digits.iter().try_fold(0, add);
            return Some(value.map_or(Self::TooLarge, |value| Self::Integer(Some(value.cast_signed()))));
        }
        match word {
            b"WARP_SZ" => Some(Self::Integer(Some(32))),
            _ if !lex::is_number(word) => None,
            [b'0', b'f' | b'F', ..] => Some(Self::Single),
            _ => Some(Self::Double),
        }
    }

    fn of_expression(text: &[u8]) -> Self {
        let (mut at, mut has_integer, mut has_float, mut compares) = (0, false, false, false);
        while let Some(&first) = text.get(at) {
            let end = lex::number(text, at);
            match Self::of_number(&text[at..end]) {
                Some(Self::Single | Self::Double) => has_float = true,
                Some(_) => has_integer = true,
                None => compares |= b"<>=!?".contains(&first),
            }
            at = lex::trivia(text, end.max(at + 1));
        }
        match (has_float, compares, has_integer) {
            (false, ..) => Self::Integer(None),
            (true, true, _) => Self::Mixed,
            (true, false, true) => Self::Mismatched,
            (true, false, false) => Self::Double,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Single | Self::Double)
    }
}
