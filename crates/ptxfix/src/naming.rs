//! Which names ptxas takes, and how a new one is chosen. Both languages share this.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::findings::quoted;
use crate::ptx::{lex, special};

/// What LLVM writes for each illegal byte. Every name that [`legalize`] changes contains it.
pub(crate) const FILLER: &str = "_$_";

pub(crate) const fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

pub(crate) fn has_filler(name: &[u8]) -> bool {
    name.get(1..).is_some_and(|rest| rest.iter().fold(false, |found, &byte| found | (byte == b'$')))
        && name.windows(FILLER.len()).any(|part| part == FILLER.as_bytes())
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
pub(crate) enum Fault {
    Character(u8),
    LeadingDigit,
    NoLetter,
    Reserved,
    SpecialRegister,
}

impl Fault {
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
pub(crate) fn fault(name: &[u8], place: Place) -> Option<Fault> {
    if let Some(&byte) = name.get(lex::identifier(name, 0)) {
        return Some(Fault::Character(byte));
    }
    match name {
        [] | [b'_' | b'$' | b'%'] => Some(Fault::NoLetter),
        [b'0'..=b'9', ..] => Some(Fault::LeadingDigit),
        b"WARP_SZ" | b"function_name" | b"inlined_at" => Some(Fault::Reserved),
        b"A7" if place == Place::Module => Some(Fault::Reserved),
        [b'%', ..] if place != Place::Local && special::register(name).is_some() => {
            Some(Fault::SpecialRegister)
        }
        _ => None,
    }
}

/// Whether both llc and ptxas take this as a symbol's name.
pub fn is_legal(name: &str) -> bool {
    fault_in_ir(name.as_bytes()).is_none()
}

/// The fault of an IR symbol's name. llc aborts on `%` even in front.
pub(crate) fn fault_in_ir(name: &[u8]) -> Option<Fault> {
    if name.starts_with(b"%") { Some(Fault::Character(b'%')) } else { fault(name, Place::Module) }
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
    let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let (stem, digits) = name.split_at(name.len() - digits);
    let index =
        digits.iter().fold(0u32, |sum, digit| sum.wrapping_mul(10).wrapping_add(u32::from(digit - b'0')));
    (!digits.is_empty() && !stem.is_empty()).then_some((stem, index))
}

/// Names that are taken, `name<N>` ranges included.
#[derive(Clone, Default)]
pub(crate) struct NameSet {
    names: FxHashSet<Vec<u8>>,
    /// The size of the largest range of each stem.
    ranges: FxHashMap<Vec<u8>, u32>,
    /// The lowest index with which each stem occurs in `names`.
    lowest: FxHashMap<Vec<u8>, u32>,
}

impl NameSet {
    pub fn insert(&mut self, name: &[u8], range: Option<u32>) {
        if let Some(size) = range {
            let largest = self.ranges.entry(name.to_vec()).or_default();
            *largest = size.max(*largest);
            return;
        }
        self.names.insert(name.to_vec());
        if let Some((stem, index)) = split_index(name) {
            let lowest = self.lowest.entry(stem.to_vec()).or_insert(index);
            *lowest = index.min(*lowest);
        }
    }

    pub fn overlaps(&self, name: &[u8], range: Option<u32>) -> bool {
        if let Some(size) = range {
            return self.ranges.contains_key(name)
                || self.lowest.get(name).is_some_and(|&index| index < size);
        }
        let in_range = |(stem, index): (&[u8], u32)| self.ranges.get(stem).is_some_and(|&size| index < size);
        self.names.contains(name) || split_index(name).is_some_and(in_range)
    }
}

/// Hands out names as LLVM's symbol table does: one that is taken gets the next value of a counter
/// that the whole module shares.
#[derive(Clone, Default)]
pub(crate) struct Namer {
    taken: NameSet,
    counter: usize,
}

impl Namer {
    /// Keeps a name of the input from being handed out. Only one with the filler ever could be.
    pub fn reserve(&mut self, name: &[u8], range: Option<u32>) {
        if has_filler(name) {
            self.taken.insert(name, range);
        }
    }

    /// Starts counting anew, so that local symbols get LLVM's numbers whatever exported ones used up.
    pub fn restart(&mut self) {
        self.counter = 0;
    }

    pub fn pick(&mut self, wanted: &str, range: Option<u32>) -> String {
        let finish = |name: String| {
            // The stem of a range must not end in a digit.
            if range.is_some() && name.ends_with(|last: char| last.is_ascii_digit()) {
                name + "_"
            } else {
                name
            }
        };
        let mut name = finish(wanted.to_owned());
        while self.taken.overlaps(name.as_bytes(), range) {
            self.counter += 1;
            name = finish(format!("{wanted}{}", self.counter));
        }
        self.taken.insert(name.as_bytes(), range);
        name
    }
}

/// Splits llc's `f_param_2` into `f` and 2.
pub(crate) fn split_parameter(name: &[u8]) -> Option<(&[u8], u32)> {
    let (stem, index) = split_index(name)?;
    Some((stem.strip_suffix(b"_param_")?, index))
}
