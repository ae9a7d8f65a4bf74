//! Which names ptxas takes, and what LLVM makes of the others.

use ptxfix_syntax::ptx::lex::{self, is_name_byte};
use ptxfix_syntax::text::quoted;

use super::special;

/// What LLVM writes for each illegal byte. Every name that [`legalize`] changes contains it.
pub(crate) const FILLER: &str = "_$_";

pub(crate) fn has_filler(name: &[u8]) -> bool {
    name.contains(&b'$') && name.windows(FILLER.len()).any(|part| part == FILLER.as_bytes())
}

/// Where a name is declared. ptxas reserves fewer words inside a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    /// A module's variable or function, or a label.
    Module,
    KernelParameter,
    /// Any other variable, parameter or register.
    Local,
}

/// Why ptxas refuses a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Illegality {
    Character(u8),
    LeadingDigit,
    NoLetter,
    Reserved,
    SpecialRegister,
}

impl Illegality {
    /// Completes a sentence whose subject is the name.
    pub fn predicate(self) -> String {
        match self {
            Self::Character(byte) if !byte.is_ascii() => "contains non-ASCII characters".to_owned(),
            Self::Character(b' ') => "contains a space".to_owned(),
            Self::Character(byte) => format!("contains {}", quoted([byte])),
            Self::LeadingDigit => "starts with a digit".to_owned(),
            Self::NoLetter => "has no letter".to_owned(),
            Self::Reserved => "is a reserved word".to_owned(),
            Self::SpecialRegister => "is the name of a special register".to_owned(),
        }
    }
}

/// The fault of a name as PTX spells it, where one `%` may lead.
pub(crate) fn fault(name: &[u8], place: Place) -> Option<Illegality> {
    if let Some(&byte) = name.get(lex::identifier(name, 0)) {
        return Some(Illegality::Character(byte));
    }
    match name {
        [] | [b'_' | b'$' | b'%'] => Some(Illegality::NoLetter),
        [b'0'..=b'9', ..] => Some(Illegality::LeadingDigit),
        b"WARP_SZ" | b"function_name" | b"inlined_at" => Some(Illegality::Reserved),
        b"A7" if place == Place::Module => Some(Illegality::Reserved),
        [b'%', ..] if place != Place::Local && special::register(name).is_some() => {
            Some(Illegality::SpecialRegister)
        }
        _ => None,
    }
}

/// The fault of an IR symbol's name. llc aborts on `%` even in front.
pub(crate) fn illegality_in_ir(name: &[u8]) -> Option<Illegality> {
    if name.starts_with(b"%") { Some(Illegality::Character(b'%')) } else { fault(name, Place::Module) }
}

/// Whether a definition of this name displaces one of ptxas's own routines, such as its division.
pub(crate) fn is_ptxas_routine(name: &[u8]) -> bool {
    name == b"__cuda_dummy_entry__"
        || name.strip_prefix(b"__cuda_sm").is_some_and(|rest| rest.first().is_some_and(u8::is_ascii_digit))
}

/// What LLVM's NVPTXAssignValidGlobalNames makes of a name.
pub(crate) fn clean(name: &[u8]) -> String {
    let mut cleaned = String::with_capacity(name.len() + 8);
    for &byte in name {
        if is_name_byte(byte) { cleaned.push(char::from(byte)) } else { cleaned.push_str(FILLER) }
    }
    cleaned
}

/// A legal name for one that has to change: [`clean`], with the filler in front where that is not enough.
pub(crate) fn legalize(name: &[u8]) -> String {
    let cleaned = clean(name);
    let bytes = cleaned.as_bytes();
    if bytes == name || fault(bytes, Place::Module).is_some() || is_ptxas_routine(bytes) {
        format!("{FILLER}{cleaned}")
    } else {
        cleaned
    }
}

/// Splits `%r12` into `%r` and 12, as ptxas does to find a member of `%r<20>`. It wraps at 32 bits.
pub(crate) fn split_index(name: &[u8]) -> Option<(&[u8], u32)> {
    let (mut stem, mut index, mut weight) = (name, 0u32, 1u32);
    while let [before @ .., digit @ b'0'..=b'9'] = stem {
        index = index.wrapping_add(weight.wrapping_mul((digit - b'0').into()));
        (stem, weight) = (before, weight.wrapping_mul(10));
    }
    (stem.len() < name.len() && !stem.is_empty()).then_some((stem, index))
}

/// Splits llc's `f_param_2` into `f` and 2.
pub(crate) fn split_parameter(name: &[u8]) -> Option<(&[u8], u32)> {
    let (stem, index) = split_index(name)?;
    Some((stem.strip_suffix(b"_param_")?, index))
}
