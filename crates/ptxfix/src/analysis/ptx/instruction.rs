//! Binds the names in an instruction, and holds its operands against its opcode's signatures.

use std::cell::RefCell;
use std::sync::Arc;

use ptxfix_isa::{Signature, Toolchain};
use ptxfix_syntax::Span;
use ptxfix_syntax::ptx::{Instruction, Operand, OperandKind};
use rustc_hash::FxHashMap;

use super::binder::Binder;
use super::matcher::{Matcher, Mismatch};
use super::module::{Module, Role};
use super::named::{Binding, Declared, Named};
use super::position::Position;

/// The instructions of a module that have one opcode.
pub(crate) struct Opcode {
    /// Empty where no version of PTX has the opcode.
    pub signatures: Arc<[Signature]>,
    /// For each signature, the opcodes of the instructions that fit it or come closest to it.
    pub places: Vec<Vec<Span>>,
}

impl Opcode {
    pub(super) fn new(opcode: &[u8]) -> Self {
        thread_local! {
            /// Each part of a long module meets the same opcodes. Only those that the table has are kept.
            static KNOWN: RefCell<FxHashMap<Vec<u8>, Arc<[Signature]>>> = RefCell::default();
        }
        let look_up = || {
            let found =
                ptxfix_isa::signatures(&String::from_utf8_lossy(opcode), Toolchain::default()).ok()?;
            Some(KNOWN.with_borrow_mut(|known| known.entry(opcode.to_vec()).or_insert(found.into()).clone()))
        };
        let signatures =
            KNOWN.with_borrow(|known| known.get(opcode).cloned()).or_else(look_up).unwrap_or_default();
        Self { places: vec![Vec::new(); signatures.len()], signatures }
    }

    pub(super) fn absorb(&mut self, later: Self) {
        self.places.iter_mut().zip(later.places).for_each(|(own, later)| own.extend(later));
    }
}

/// An instruction, with what each of its names stands for.
pub(crate) struct Bound {
    pub instruction: Instruction,
    bindings: Vec<Binding>,
}

impl Bound {
    /// How many of its names stand for a declaration.
    pub fn uses_of(&self, declaration: Span) -> usize {
        let bindings = self.bindings.iter();
        bindings.filter(|found| found.named.declared().is_some_and(|own| own.at == declaration)).count()
    }

    /// The first of some signatures that its operands fit.
    pub fn find<'s>(
        &self,
        module: &Module,
        signatures: &'s [Signature],
    ) -> Result<&'s Signature, Mismatch<'s>> {
        let matcher = Matcher::new(module, &self.instruction, &self.bindings);
        matcher.find(signatures).map(|index| &signatures[index])
    }
}

impl Binder<'_> {
    pub(super) fn instruction(&mut self, instruction: &Instruction) {
        let (text, mut bindings) = (self.module.text, std::mem::take(&mut self.bindings));
        bindings.clear();
        if let Some(guard) = instruction.guard {
            bindings.push(self.binding(guard, Position::new(Role::Guard)));
        }
        match instruction.mnemonic.of(text) {
            b"bra" => instruction.operands.iter().for_each(|label| self.branch_to(label.span)),
            b"call" => self.call(instruction),
            mnemonic => {
                let later = if mnemonic == b"brx" { Role::Table } else { Role::Source };
                for (index, operand) in instruction.operands.iter().enumerate() {
                    let role = if index == 0 { Role::Destination } else { later };
                    let position = Position { instruction: Some(instruction), ..Position::new(role) };
                    self.operand(operand, position, &mut bindings);
                }
            }
        }
        let is_open = bindings.iter().any(|found| matches!(found.named, Named::Undeclared));
        if is_open {
            self.unsettled.push(Bound { instruction: instruction.clone(), bindings: bindings.clone() });
        } else {
            self.module.enter(instruction, &bindings);
        }
        self.bindings = bindings;
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn binding(&mut self, name: Span, position: Position<'_>) -> Binding {
        let named = self.bind(name, position).1;
        // What stands in for an operand of inline asm reads as a number.
        let is_open = matches!(named, Named::Undeclared | Named::Literal(_));
        Binding { name, named: is_open.then(|| self.asm_operand(name)).flatten().unwrap_or(named) }
    }

    pub(super) fn operand(&mut self, operand: &Operand, position: Position<'_>, bindings: &mut Vec<Binding>) {
        let (parts, position): (&[Operand], _) = match &operand.kind {
            OperandKind::Constant => {
                let operand_named = self.asm_operand(operand.span);
                return bindings.extend(operand_named.map(|named| Binding { name: operand.span, named }));
            }
            OperandKind::Name(name) => return bindings.push(self.binding(*name, position)),
            OperandKind::Element(array, index) => {
                bindings.push(self.binding(*array, position));
                (index, Position { role: Role::Address, ..position })
            }
            OperandKind::Address(parts) => (parts, Position { role: Role::Address, ..position }),
            // A texture's coordinates stand in its brackets, and are no address.
            OperandKind::Vector(parts) if position.role == Role::Address => {
                (parts, Position { role: Role::Source, ..position })
            }
            OperandKind::Vector(parts) | OperandKind::List(parts) => (parts, position),
            OperandKind::Pair(parts) => (&parts[..], position),
        };
        parts.iter().for_each(|part| self.operand(part, position, bindings));
    }

    /// What a stretch of inline asm stands for, if it has a `$0` in it. That is known for `$0` and `$0+4`.
    fn asm_operand(&self, span: Span) -> Option<Named> {
        let next = self.asm_operands.partition_point(|(found, _)| found.start() < span.start());
        let &(first, named) = self.asm_operands.get(next).filter(|(found, _)| span.contains(*found))?;
        let rest = self.module.text[first.end()..span.end()].trim_ascii_start();
        let is_register = named.declared().is_some();
        let is_plain =
            first.start() == span.start() && (rest.is_empty() || is_register && rest.starts_with(b"+"));
        Some(if is_plain { named } else { Named::Anything })
    }

    /// Judges the instructions that name a symbol of the module before its declaration.
    pub(super) fn settle_instructions(&mut self) {
        let (module, scopes) = (&mut self.module, &self.scopes);
        let settled = |module: &Module, name: Span| {
            let (id, _) = scopes.lookup(&module.symbols, name.of(module.text)).last()?;
            module.symbols[id].is_global().then(|| Declared::of(&module.symbols[id]).with(None))
        };
        for Bound { instruction, mut bindings } in std::mem::take(&mut self.unsettled) {
            for open in bindings.iter_mut().filter(|found| found.named == Named::Undeclared) {
                open.named = settled(module, open.name).unwrap_or(Named::Undeclared);
            }
            module.enter(&instruction, &bindings);
        }
        let mut calls = std::mem::take(&mut module.calls);
        let operands = calls.iter_mut().flat_map(|call| call.operands_mut());
        for open in operands.filter(|found| found.named == Named::Undeclared) {
            open.named = settled(module, open.name).unwrap_or(Named::Undeclared);
        }
        module.calls = calls;
        module.suspects.sort_by_cached_key(|found| found.instruction.opcode);
        let lists = module.opcodes.values_mut().flat_map(|found| &mut found.places);
        lists.for_each(|places| places.sort_unstable());
    }
}

impl Module<'_> {
    fn enter(&mut self, instruction: &Instruction, bindings: &[Binding]) {
        let matcher = Matcher::new(self, instruction, bindings);
        let name = instruction.opcode.of(self.text);
        let opcode = self.opcodes.entry(name).or_insert_with(|| Opcode::new(name));
        let found = matcher.find(&opcode.signatures).map_err(|mismatch| mismatch.signature);
        let (Ok(index) | Err(index)) = found;
        opcode.places.get_mut(index).into_iter().for_each(|places| places.push(instruction.opcode));
        if found.is_err() {
            self.suspects.push(Bound { instruction: instruction.clone(), bindings: bindings.to_vec() });
        }
    }
}
