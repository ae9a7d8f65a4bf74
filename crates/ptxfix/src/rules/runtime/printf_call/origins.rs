//! Follows a format back to the constants that it can be, within its function. An optimizer merges two calls into one
//! with a `select` or a `phi`, and unoptimized code keeps a local variable in an `alloca`.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Instruction, Parser, StatementKind, Value, ValueKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::constants::Constant;
use super::format_index;
use crate::analysis::ir::{Module, Name, Reference};

/// What a call's format can be.
#[derive(Default)]
pub(super) struct Origins {
    pub constants: Vec<Constant>,
    /// It can also be a parameter, a call's result, or something else that is not followed.
    pub has_unknown: bool,
    /// One of the constants can reach a use that is no format, so it has to keep its spelling.
    pub has_other_uses: bool,
}

/// The instructions of the function that was last asked about, by the locals that they define and use.
#[derive(Default)]
pub(super) struct DataFlow<'a> {
    function: Option<u32>,
    /// A `phi` has its incoming values as its operands here.
    instructions: Vec<Instruction>,
    definitions: FxHashMap<Name<'a>, usize>,
    /// The index of each instruction that uses a local, and of the operand.
    uses: FxHashMap<Name<'a>, Vec<(usize, usize)>>,
}

impl<'a> DataFlow<'a> {
    fn enter(&mut self, module: &Module<'a>, function: Option<u32>) {
        if self.function == function {
            return;
        }
        *self = Self { function, ..Self::default() };
        let Some(body) = function.map(|index| module.functions[index as usize].body) else { return };
        let (text, mut parser) = (module.text, Parser::starting_at(module.text, body.start()));
        while let Some(statement) = parser.next().filter(|statement| statement.span.start() < body.end()) {
            let StatementKind::Instruction(mut instruction) = statement.kind else { continue };
            if instruction.opcode.of(text) == b"phi" {
                instruction.operands.extend(parser.take_operands().into_iter().step_by(2));
            }
            let index = self.instructions.len();
            self.definitions.extend(instruction.result.map(|result| (Name::of(text, result), index)));
            for (position, operand) in instruction.operands.iter().enumerate() {
                if matches!(operand.value.kind, ValueKind::Local) {
                    self.uses.entry(Name::of(text, operand.value.span)).or_default().push((index, position));
                }
            }
            self.instructions.push(instruction);
        }
    }

    fn uses_of(&self, text: &'a [u8], local: Span) -> &[(usize, usize)] {
        self.uses.get(&Name::of(text, local)).map_or(&[], Vec::as_slice)
    }

    /// Whether anything but debug info uses the result of a call.
    pub fn is_used(&mut self, module: &Module<'a>, callee: &Reference, result: Span) -> bool {
        self.enter(module, callee.function);
        !self.uses_of(module.text, result).is_empty()
    }

    pub fn origins(&mut self, module: &Module<'a>, callee: &Reference, format: &Value) -> Origins {
        if let Some(constant) = Constant::read(module, format, format.span) {
            return Origins { constants: vec![constant], ..Origins::default() };
        }
        self.enter(module, callee.function);
        let (text, mut origins) = (module.text, Origins::default());
        // The instructions that pass the format on, and the locals that hold it.
        let (mut carriers, mut holders) = (FxHashSet::default(), Vec::new());
        let mut pending = vec![(format, format.span)];
        while let Some((value, whole)) = pending.pop() {
            let definition = match value.kind {
                ValueKind::Keyword => continue,
                ValueKind::Local => self.definitions.get(&Name::of(text, value.span)),
                _ => None,
            };
            let Some(&index) = definition else {
                let constant = Constant::read(module, value, whole);
                origins.has_unknown |= constant.is_none();
                origins.constants.extend(constant);
                continue;
            };
            if !carriers.insert(index) {
                continue;
            }
            holders.push(value.span);
            let instruction = &self.instructions[index];
            let values = || instruction.operands.iter().map(|operand| &operand.value);
            match instruction.opcode.of(text) {
                b"select" => pending.extend(values().skip(1).map(|value| (value, value.span))),
                b"phi" => pending.extend(values().map(|value| (value, value.span))),
                b"bitcast" | b"addrspacecast" | b"getelementptr"
                    if values().skip(1).all(|index| index.span.of(text) == b"0") =>
                {
                    pending.extend(values().next().map(|base| (base, instruction.body)))
                }
                b"load" if let Some(accesses) = self.accesses_of_variable(module, instruction) => {
                    for (index, access) in accesses {
                        match access.result {
                            Some(loaded) => holders.push(loaded),
                            None if carriers.insert(index) => {
                                pending.push((&access.operands[0].value, access.operands[0].value.span))
                            }
                            None => {}
                        }
                    }
                }
                _ => origins.has_unknown = true,
            }
        }
        let is_format = |call: &Instruction, position: usize| {
            let callee = call.call.as_ref().and_then(|call| module.named_by(call.callee.span));
            callee.and_then(|id| format_index(&module.symbols[id])) == Some(position)
        };
        let mut uses = holders.iter().flat_map(|&holder| self.uses_of(text, holder));
        origins.has_other_uses = uses.any(|&(index, position)| {
            !carriers.contains(&index) && !is_format(&self.instructions[index], position)
        });
        origins
    }

    /// Each load and store of the `alloca` that a load reads, unless its address escapes.
    fn accesses_of_variable(
        &self,
        module: &Module<'a>,
        load: &Instruction,
    ) -> Option<Vec<(usize, &Instruction)>> {
        let text = module.text;
        let address = load
            .operands
            .first()
            .filter(|address| matches!(address.value.kind, ValueKind::Local))?
            .value
            .span;
        let definition = &self.instructions[*self.definitions.get(&Name::of(text, address))?];
        let mut accesses = Vec::new();
        for &(index, position) in self.uses_of(text, address) {
            let user = &self.instructions[index];
            match (user.opcode.of(text), position, &user.call) {
                (b"load", 0, _) | (b"store", 1, _) => accesses.push((index, user)),
                (_, _, Some(call)) if call.callee.span.of(text).starts_with(b"@llvm.lifetime.") => {}
                _ => return None,
            }
        }
        (definition.opcode.of(text) == b"alloca").then_some(accesses)
    }
}
