//! Answers `__nvvm_reflect` in a library's function, and finds the code that the answers leave dead.
//!
//! The dead code must not be copied. It calls functions that nothing else needs, and has instructions of other GPUs.

use ptxfix_ir::{Cfg, LocalId};
use ptxfix_syntax::ir::{Opcode, Operand, Type, ValueKind, lex};
use rustc_hash::FxHashMap;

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
    /// The answers, and the comparisons of them as 0 or 1.
    pub constants: FxHashMap<LocalId, i32>,
    /// For each block whose branch is decided, where it goes.
    pub decided: FxHashMap<usize, usize>,
    /// For each block, whether the entry reaches it.
    pub is_live: Vec<bool>,
}

impl Folded {
    pub fn new(library: &Module, body: &Body, answers: Answers) -> Self {
        let mut folded =
            Self { constants: FxHashMap::default(), decided: FxHashMap::default(), is_live: Vec::new() };
        for instruction in body.instructions() {
            let value = match instruction.opcode {
                Opcode::Call => question(library, instruction).map(|question| answers.to(&question)),
                Opcode::ICmp => folded.comparison(library, instruction).map(i32::from),
                _ => None,
            };
            folded.constants.extend(instruction.local().zip(value));
        }
        let mut successors = Cfg::new(body).successors;
        for (block, all) in successors.iter_mut().enumerate() {
            if let Some(only) = body.terminator(block).and_then(|branch| folded.destination(library, branch))
            {
                folded.decided.insert(block, only);
                *all = vec![only];
            }
        }
        folded.is_live = vec![false; successors.len()];
        let entry = (0..successors.len()).take(1);
        graph::walk(&successors, entry).order.into_iter().for_each(|block| folded.is_live[block] = true);
        folded
    }

    fn constant(&self, body: &Body, operand: &Operand) -> Option<i32> {
        self.constants.get(&body.local_of(&operand.value)?).copied()
    }

    /// The result of comparing an answer with a number.
    fn comparison(&self, library: &Module, compare: InstructionRef) -> Option<bool> {
        let [left, right] = &compare.operands[..] else { return None };
        self.constant(compare.body, left).or(self.constant(compare.body, right))?;
        let value = |own: &Operand| self.constant(compare.body, own).or(literal(library, own));
        let (left, right) = (value(left)?, value(right)?);
        let (signed, unsigned) = (left.cmp(&right), left.cast_unsigned().cmp(&right.cast_unsigned()));
        Some(match compare.modifiers.last()?.text {
            "eq" => signed.is_eq(),
            "ne" => signed.is_ne(),
            "slt" => signed.is_lt(),
            "sle" => signed.is_le(),
            "sgt" => signed.is_gt(),
            "sge" => signed.is_ge(),
            "ult" => unsigned.is_lt(),
            "ule" => unsigned.is_le(),
            "ugt" => unsigned.is_gt(),
            "uge" => unsigned.is_ge(),
            _ => return None,
        })
    }

    /// The block that a `br` or a `switch` goes to, if its condition is known.
    fn destination(&self, library: &Module, branch: InstructionRef) -> Option<usize> {
        let (condition, rest) = branch.operands.split_first()?;
        let label = match (branch.opcode, self.constant(branch.body, condition)?, rest) {
            (Opcode::Br, 0, [_, if_false]) => if_false,
            (Opcode::Br, _, [if_true, _]) => if_true,
            (Opcode::Switch, value, [default, cases @ ..]) if condition.ty == Type::int(32) => {
                let mut cases = cases.as_chunks().0.iter();
                cases
                    .find(|[case, _]| literal(library, case) == Some(value))
                    .map_or(default, |[_, label]| label)
            }
            _ => return None,
        };
        branch.body.block_of(&label.value)
    }
}

/// An `i32` literal.
fn literal(library: &Module, operand: &Operand) -> Option<i32> {
    let is_word = operand.ty == Type::int(32);
    operand.value.integer(library.text).filter(|_| is_word).map(|number| number as i32)
}

/// The string that a call asks `__nvvm_reflect` about, without its NUL.
fn question(library: &Module, call: InstructionRef) -> Option<Vec<u8>> {
    let callee = library.callee(&call)?.text()?;
    if !matches!(callee, b"__nvvm_reflect" | b"__nvvm_reflect_ocl" | b"llvm.nvvm.reflect") {
        return None;
    }
    let variable = &library.symbols[library.symbol_of(&call.base_of(call.operands.first()?).value)?];
    let ValueKind::String(token) = variable.declaration.as_ref()?.value()?.kind else { return None };
    lex::decode(library.text, token).strip_suffix(b"\0").map(<[u8]>::to_vec)
}
