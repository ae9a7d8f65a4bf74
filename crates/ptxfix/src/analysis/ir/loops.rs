//! The loops that may never end, and whose function has not promised that they do.

use ptxfix_ir::{Cfg, Dominators, LocalKind};
use ptxfix_syntax::ir::{Attribute, MetadataKind, Opcode, Owner, PartKind, Value};
use rustc_hash::FxHashSet;

use super::{Body, InstructionRef, Module};

/// Terminators, such that each of those loops goes through one of them.
pub(crate) fn may_be_endless<'b>(module: &Module, body: &'b Body) -> Vec<InstructionRef<'b>> {
    if body.header().is_none() || promises_to_end(module, body.statements[0].attributes_of(Owner::Whole)) {
        return Vec::new();
    }
    let cfg = Cfg::new(body);
    let mut edges = cfg.back_edges();
    if !edges.is_empty() {
        let dominators = cfg.dominators();
        edges.retain(|&(latch, header)| {
            !Loop { module, body, cfg: &cfg, dominators: &dominators, header, latch }.is_counted()
        });
    }
    let mut latches = Vec::from_iter(edges.into_iter().map(|(latch, _)| latch));
    latches.sort_unstable();
    latches.dedup();
    let branches = latches.into_iter().filter_map(|latch| body.terminator(latch));
    branches.filter(|&branch| !must_progress(module, branch)).collect()
}

/// Whether some attributes of a function let its loops be taken to end.
pub(crate) fn promises_to_end(module: &Module, attributes: &[Attribute]) -> bool {
    module.expanded(attributes).any(|attribute| matches!(attribute.name(), "mustprogress" | "willreturn"))
}

/// Whether a latch's `!llvm.loop` has `llvm.loop.mustprogress`.
fn must_progress(module: &Module, branch: InstructionRef<'_>) -> bool {
    let has_promise = |node: u32| {
        let first = module.tuple(node).first().and_then(|key| module.string(key.kind));
        first.is_some_and(|key| *key == *b"llvm.loop.mustprogress")
    };
    branch.statement.parts.iter().any(|part| {
        matches!(part.kind, PartKind::Node(node) if module.tuple(node).iter().any(|hint| matches!(hint.kind, MetadataKind::Node(hint) if has_promise(hint))))
    })
}

struct Loop<'l> {
    module: &'l Module<'l>,
    body: &'l Body,
    cfg: &'l Cfg,
    dominators: &'l Dominators,
    header: usize,
    latch: usize,
}

impl Loop<'_> {
    /// Whether each round steps a counter by one, and the header or the latch leaves once that reaches a fixed bound.
    fn is_counted(&self) -> bool {
        let predecessors = self.cfg.predecessors[self.header].iter();
        let from_inside = predecessors.filter(|&&from| self.dominators.dominates(self.header, from));
        from_inside.eq([&self.latch])
            && [self.latch, self.header].into_iter().any(|block| self.leaves_at_bound(block) == Some(true))
    }

    fn leaves_at_bound(&self, block: usize) -> Option<bool> {
        let branch = self.body.terminator(block).filter(|branch| branch.opcode == Opcode::Br)?;
        let comparison =
            self.body.definition_of(&branch.operands[0].value).filter(|test| test.opcode == Opcode::ICmp)?;
        let (mut inside, mut pending) = (FxHashSet::from_iter([self.header]), vec![self.latch]);
        while let Some(next) = pending.pop() {
            pending.extend(self.cfg.predecessors[next].iter().filter(|_| !inside.contains(&next)));
            inside.insert(next);
        }
        let stays = |successor: usize| inside.contains(&successor);
        let stays_if = match self.cfg.successors[block][..] {
            [then, otherwise] if stays(then) != stays(otherwise) => stays(then),
            _ => return None,
        };
        let [counter, bound] = [0, 1].map(|index| &comparison.operands[index].value);
        let definition = self.body.definition_of(bound);
        let is_fixed = definition.is_none_or(|bound| !self.dominators.dominates(self.header, bound.block()));
        let ends = matches!(
            (comparison.modifiers.last()?.text, stays_if, self.step(counter)?),
            ("ne", true, 1 | -1)
                | ("eq", false, 1 | -1)
                | ("slt" | "ult", true, 1)
                | ("sge" | "uge", false, 1)
                | ("sgt" | "ugt", true, -1)
                | ("sle" | "ule", false, -1)
        );
        Some(is_fixed && ends)
    }

    /// What each round adds to a counter, given its `phi` or its next value.
    fn step(&self, counter: &Value) -> Option<i128> {
        let (body, own) = (self.body, self.body.definition_of(counter)?);
        let phi =
            if own.opcode == Opcode::Phi { own } else { body.definition_of(&own.operands.first()?.value)? };
        let mut pairs = phi.operands.as_chunks().0.iter();
        let incoming = pairs.find(|[_, from]| body.block_of(&from.value) == Some(self.latch));
        let at_header = incoming.filter(|_| phi.opcode == Opcode::Phi && phi.block() == self.header);
        let next = body.definition_of(&at_header?[0].value)?;
        let base = body.local_of(&next.operands.first()?.value).map(|id| body.locals[id].kind);
        let is_counter = next.opcode == Opcode::Add
            && base == Some(LocalKind::Result(phi.index))
            && [phi.index, next.index].contains(&own.index);
        is_counter.then(|| next.operands[1].value.integer(self.module.text))?
    }
}
