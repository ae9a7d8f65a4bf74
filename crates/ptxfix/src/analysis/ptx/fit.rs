//! Which declarations can stand in an operand's position.
//!
//! This matters only where a name has several. A "no" turns a use away from what ptxas would pick,
//! so it is given only where ptxas is known to refuse.

use ptxfix_syntax::Span;
use ptxfix_syntax::ptx::Space;
use ptxfix_syntax::ptx::lex::{self, Selector};

use super::module::{Module, Producer, Role};
use super::symbol::{Kind, RegisterType};
use crate::target::special::{self, Special};

/// Where a name stands.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub role: Role,
    /// The instruction's mnemonic and modifiers.
    pub opcode: Span,
    /// Inside `{a, b}` or `generic(a)`.
    pub is_grouped: bool,
    /// In a call whose last operand says what it may reach.
    pub is_indirect: bool,
}

impl Position {
    pub fn new(role: Role) -> Self {
        Self { role, opcode: Span::default(), is_grouped: false, is_indirect: false }
    }
}

/// A position, with what its instruction and the name's neighbours say.
pub(super) struct Demand<'a> {
    position: Position,
    mnemonic: &'a [u8],
    spaces: Vec<Space>,
    /// The instruction's type: its width, and whether it is a float.
    operand_type: Option<(u8, bool)>,
    /// The byte after the name.
    next: u8,
    narrow_addresses: bool,
    is_from_llc: bool,
}

impl<'a> Demand<'a> {
    pub fn new(module: &Module<'a>, position: Position, end: usize, in_asm: bool) -> Self {
        let text = module.text;
        let mut parts = position.opcode.of(text).split(|&byte| byte == b'.').map(<[u8]>::trim_ascii);
        let mnemonic = parts.next().unwrap_or_default();
        let space = |part: &[u8]| Space::named(&part[..lex::word(part, 0)]);
        Self {
            position,
            mnemonic,
            spaces: parts.clone().filter_map(space).collect(),
            operand_type: parts.filter_map(lex::data_type).next_back(),
            next: lex::byte(text, lex::blanks(text, end)),
            narrow_addresses: module.has_narrow_addresses(),
            is_from_llc: module.producer == Some(Producer::Llc) && !in_asm,
        }
    }

    pub fn reads_parameter(&self) -> bool {
        self.position.role == Role::Address && self.spaces == [Space::Param]
    }

    fn is(&self, mnemonics: &[&str]) -> bool {
        mnemonics.iter().any(|mnemonic| mnemonic.as_bytes() == self.mnemonic)
    }

    /// The width of a whole operand of `mov` or `cvta`, the instructions that take a symbol's address.
    fn moved_bits(&self) -> Option<u8> {
        self.operand_type
            .filter(|_| self.is(&["mov", "cvta"]) && !self.position.is_grouped)
            .map(|(bits, _)| bits)
    }

    pub fn admits(&self, kind: Kind, selector: Option<Selector>) -> bool {
        match kind {
            Kind::Register(register) => self.admits_register(register, selector),
            _ if selector.is_some() => false,
            Kind::Variable(space) => self.admits_variable(space),
            Kind::Function | Kind::Kernel => match self.position.role {
                Role::Callee | Role::Initializer | Role::Function => true,
                Role::Source => self.takes_address(Space::Global),
                _ => false,
            },
            Kind::Label => matches!(self.position.role, Role::Table | Role::Branch),
        }
    }

    fn admits_register(&self, register: RegisterType, selector: Option<Selector>) -> bool {
        let RegisterType { bits, is_float, is_vector } = register;
        if selector.is_some_and(|selector| is_vector != (selector == Selector::Element)) || self.next == b'['
        {
            return false;
        }
        match self.position.role {
            Role::Guard => bits == 1,
            Role::Destination | Role::Source => match self.moved_bits() {
                Some(moved) => bits == moved || bits == 0 || is_vector || bits > moved && self.is(&["cvta"]),
                None if self.operand_type == Some((1, false)) && self.is(&["and", "or", "xor", "not"]) => {
                    bits == 1
                }
                None if self.is(&["setp"]) && self.position.role == Role::Destination => bits == 1,
                None => {
                    bits != 1
                        || !self.is(&[
                            "add", "sub", "mul", "mad", "fma", "div", "rem", "shl", "shr", "cvt", "ld", "st",
                        ])
                }
            },
            Role::Address => {
                let needs_64 = !self.narrow_addresses
                    && self.is(&["ld", "ldu", "st", "atom", "red", "prefetch", "prefetchu"])
                    && self.spaces.iter().all(|&space| space == Space::Global);
                !is_float && bits != 1 && !(needs_64 && (8..64).contains(&bits))
            }
            Role::Callee => self.position.is_indirect && bits != 1,
            Role::Argument => true,
            _ => false,
        }
    }

    fn admits_variable(&self, space: Space) -> bool {
        match self.position.role {
            _ if self.next == b'[' => true,
            Role::Address if self.spaces.is_empty() => {
                !matches!(space, Space::Param | Space::Const) || !self.is(&["ld", "st", "atom", "red"])
            }
            Role::Address => self.spaces.contains(&space),
            Role::Source => self.takes_address(space) || self.next == b'+',
            Role::Argument => space == Space::Param,
            Role::Table | Role::Initializer => space != Space::Param,
            _ => false,
        }
    }

    fn takes_address(&self, space: Space) -> bool {
        let wide_enough =
            |bits: u8| bits == 64 || bits > 1 && (space != Space::Global || self.narrow_addresses);
        let is_integer = self.operand_type.is_some_and(|(_, is_float)| !is_float);
        self.moved_bits().is_some_and(|bits| is_integer && wide_enough(bits))
            && self.spaces.iter().all(|&named| named == space)
            || self.is(&["mapa", "getctarank"]) && space == Space::Shared
    }

    /// Whether `name`, which [`is_builtin`], can have its built-in meaning here.
    pub fn admits_builtin(&self, name: &[u8], selector: Option<Selector>) -> bool {
        let role = self.position.role;
        match special::register(name) {
            Some(_) if role != Role::Source || !self.is(&["mov", "cvt"]) => false,
            Some(Special::Vector) => selector == Some(Selector::Element),
            Some(Special::Scalar(bits)) => {
                selector.is_none() && self.moved_bits().is_none_or(|moved| moved <= bits)
            }
            None if name == b"_" => {
                role == Role::Destination
                    && (self.position.is_grouped || self.next == b'|' || !self.is(&["mov", "ld"]))
            }
            // llc reads the warp size in 32 bits and never spells it in an initializer.
            None if name == b"WARP_SZ" && self.is_from_llc => {
                role == Role::Source && self.moved_bits() != Some(64)
            }
            None => role == Role::Source || role == Role::Initializer && !self.position.is_grouped,
        }
    }
}

/// Whether the name means something without a declaration.
pub(super) fn is_builtin(name: &[u8]) -> bool {
    matches!(name, b"_" | b"WARP_SZ") || special::register(name).is_some() || lex::is_number(name)
}
