//! Answers `__nvvm_reflect` in a library's function, and finds the code that the answers leave dead.
//!
//! The dead code must not be copied. It calls functions that nothing else needs, and has instructions of other GPUs.

use ptxfix_ir::{Cfg, LocalId};
use ptxfix_syntax::ir::{Opcode, Operand, ValueKind, lex};
use rustc_hash::FxHashMap;

use super::integer::Integer;
use crate::analysis::graph;
use crate::analysis::ir::{Body, InstructionRef, Module};
use crate::fix::Context;

/// What the module is built for.
#[derive(Clone, Copy)]
pub(super) struct Answers {
    /// The 80 of `sm_80`.
    capability: u32,
    flushes: bool,
}

impl Answers {
    pub fn new(cx: &Context, module: &Module) -> Self {
        // Where nobody names a GPU, the code has to run on any.
        let is_named = cx.arch().is_some() || module.architecture.is_some();
        let capability = if is_named { cx.built_capability(module) } else { cx.oldest_capability() };
        Self { capability, flushes: module.asks_libdevice_to_flush() }
    }

    /// The square root and division are precise, as they are by default under nvcc. llc answers any other question with 0.
    fn to(self, question: &[u8]) -> i32 {
        match question {
            b"__CUDA_ARCH" => self.capability.saturating_mul(10).cast_signed(),
            b"__CUDA_FTZ" => self.flushes.into(),
            b"__CUDA_PREC_SQRT" | b"__CUDA_PREC_DIV" => 1,
            _ => 0,
        }
    }
}

pub(super) struct Folded {
    /// The answers, and the integers that follow from them.
    pub constants: FxHashMap<LocalId, Integer>,
    /// For each block whose branch is decided, where it goes.
    pub decided: FxHashMap<usize, usize>,
    /// For each block, whether the entry reaches it.
    pub is_live: Vec<bool>,
}

impl Folded {
    pub fn new(library: &Module, body: &Body, answers: Answers) -> Self {
        let answer = |call: InstructionRef| {
            Some((call.local()?, Integer::new(answers.to(&question(library, call)?).into(), 32)))
        };
        let constants = body.instructions().filter_map(answer).collect();
        let mut folded = Self { constants, decided: FxHashMap::default(), is_live: Vec::new() };
        let mut successors = Cfg::new(body).successors;
        // A decided branch can settle a `phi`, and that another branch.
        loop {
            folded.is_live = vec![false; successors.len()];
            let entry = (0..successors.len()).take(1);
            graph::walk(&successors, entry).order.into_iter().for_each(|block| folded.is_live[block] = true);
            if folded.constants.is_empty() || !folded.propagate(library, body) {
                return folded;
            }
            folded.decided.iter().for_each(|(&block, &only)| successors[block] = vec![only]);
        }
    }

    /// Whether the edge between two blocks is still taken.
    pub fn has_edge(&self, from: usize, to: usize) -> bool {
        self.is_live[from] && self.decided.get(&from).is_none_or(|&only| only == to)
    }

    /// Goes through the function once, and tells whether that has found anything new.
    fn propagate(&mut self, library: &Module, body: &Body) -> bool {
        let before = self.constants.len() + self.decided.len();
        for instruction in body.instructions() {
            let (value, destination) =
                (self.result(library, instruction), self.destination(library, instruction));
            self.constants.extend(instruction.local().zip(value));
            self.decided.extend(destination.map(|only| (instruction.block(), only)));
        }
        self.constants.len() + self.decided.len() > before
    }

    fn value(&self, library: &Module, body: &Body, operand: &Operand) -> Option<Integer> {
        match body.local_of(&operand.value) {
            Some(local) => self.constants.get(&local).copied(),
            None => Integer::literal(library.text, operand),
        }
    }

    /// The result of an instruction, if it is a known integer.
    fn result(&self, library: &Module, instruction: InstructionRef) -> Option<Integer> {
        let (body, operands) = (instruction.body, &instruction.operands[..]);
        let value = |operand: &Operand| self.value(library, body, operand);
        match (instruction.opcode, operands) {
            (Opcode::Select, [condition, if_true, if_false]) => {
                value(if value(condition)?.is_zero() { if_false } else { if_true })
            }
            (Opcode::Phi, _) => {
                let is_taken = |label: &Operand| {
                    body.block_of(&label.value).is_some_and(|from| self.has_edge(from, instruction.block()))
                };
                let mut values = operands
                    .as_chunks()
                    .0
                    .iter()
                    .filter(|[_, label]| is_taken(label))
                    .map(|[own, _]| value(own));
                let first = values.next()??;
                values.all(|other| other == Some(first)).then_some(first)
            }
            (Opcode::Load, _) => value(only_value_stored(library, instruction)?),
            (Opcode::ICmp, [left, right]) => {
                value(left)?.compared(instruction.modifiers.last()?.text, value(right)?)
            }
            (opcode, [only]) => value(only)?.cast(opcode, instruction.ty.as_ref()?),
            (opcode, [left, right]) => Integer::binary(opcode, value(left), value(right)),
            _ => None,
        }
    }

    /// The block that a `br` or a `switch` goes to, if its condition is known.
    fn destination(&self, library: &Module, branch: InstructionRef) -> Option<usize> {
        let value = |operand: &Operand| self.value(library, branch.body, operand);
        let label = match (branch.opcode, &branch.operands[..]) {
            (Opcode::Br, [condition, if_true, if_false]) => {
                if value(condition)?.is_zero() {
                    if_false
                } else {
                    if_true
                }
            }
            (Opcode::Switch, [condition, default, cases @ ..]) => {
                let cases = cases.as_chunks().0.iter().map(|[case, label]| Some((value(case)?, label)));
                let (known, cases) = (value(condition)?, cases.collect::<Option<Vec<_>>>()?);
                cases.into_iter().find(|&(case, _)| case == known).map_or(default, |(_, label)| label)
            }
            _ => return None,
        };
        branch.body.block_of(&label.value)
    }
}

/// What a load gets from a variable of unoptimized code that is assigned once, and whose address goes nowhere else.
fn only_value_stored<'b>(library: &Module, load: InstructionRef<'b>) -> Option<&'b Operand> {
    let (body, address) = (load.body, &load.instruction.operands.first()?.value);
    body.definition_of(address)
        .filter(|variable| variable.opcode == Opcode::Alloca && load.modifiers.is_empty())?;
    let uses = body
        .uses(body.local_of(address)?)
        .iter()
        .filter_map(|own| Some((body.instruction(own.statement)?, own.operand)));
    let mut others = uses.filter(|(user, _)| user.opcode != Opcode::Load && !is_marker(library, *user));
    let (store, position) = others.next().filter(|_| others.next().is_none())?;
    let stored = store
        .instruction
        .operands
        .first()
        .filter(|_| (store.opcode, position) == (Opcode::Store, Some(1)))?;
    (Some(&stored.ty) == load.ty.as_ref()).then_some(stored)
}

/// The string that a call asks `__nvvm_reflect` about, without its NUL.
fn question(library: &Module, call: InstructionRef) -> Option<Vec<u8>> {
    let callee = library.callee(&call).filter(|_| call.opcode == Opcode::Call)?.text()?;
    if !matches!(callee, b"__nvvm_reflect" | b"__nvvm_reflect_ocl" | b"llvm.nvvm.reflect") {
        return None;
    }
    let variable = &library.symbols[library.symbol_of(&call.base_of(call.operands.first()?).value)?];
    let ValueKind::String(token) = variable.declaration.as_ref()?.value()?.kind else { return None };
    lex::decode(library.text, token).strip_suffix(b"\0").map(<[u8]>::to_vec)
}

/// Whether an instruction is only debug info or a marker of a lifetime.
pub(super) fn is_marker(library: &Module, instruction: InstructionRef) -> bool {
    library
        .callee(&instruction)
        .is_some_and(|callee| callee.starts_with("llvm.dbg.") || callee.starts_with("llvm.lifetime."))
}
