//! Which atomic updates can reach the stack, by any path through the whole module.

use std::cell::LazyCell;

use ptxfix_ir::{Cfg, Dominators, LocalId, LocalKind};
use ptxfix_syntax::ir::{Opcode, Owner, Value};
use rustc_hash::FxHashMap;

use super::origins::{Memory, Node};
use super::{Body, InstructionRef, Module, Role};

impl Module<'_> {
    /// Each `atomicrmw`, `cmpxchg` and call of `llvm.nvvm.atomic.*` whose address may be on the stack, and whether it may
    /// also be elsewhere. With `has_other_callers`, an exported function may be given any address.
    pub fn updates_on_stack(&self, has_other_callers: bool) -> Vec<(InstructionRef<'_>, bool)> {
        let updates = self.instructions_on(|opcode, ty| {
            matches!(opcode, Opcode::AtomicRmw | Opcode::CmpXchg) && matches!(ty.address_space(), Some(0 | 5))
        });
        let intrinsics = self.symbols.iter().filter(|symbol| symbol.starts_with("llvm.nvvm.atomic."));
        let calls =
            intrinsics.flat_map(|symbol| symbol.uses().filter(|mention| mention.role == Role::Callee));
        let updates =
            updates.chain(calls.filter_map(|call| self.user(call)).filter(|call| call.operands.len() > 1));
        let mut updates =
            Vec::from_iter(updates.filter(|&update| self.may_be_on_stack(update, has_other_callers)));
        updates.sort_by_cached_key(|update| update.statement.span);
        if updates.is_empty() {
            return Vec::new();
        }
        let (facts, mut found) = (self.origins(has_other_callers), Vec::new());
        for in_function in updates.chunk_by(|one, next| one.body.function == next.body.function) {
            let body = in_function[0].body;
            let tests = StackTests::new(self, body);
            for &update in in_function {
                let address = body.function.zip(body.local_of(&update.operands[0].value));
                let node = address.map_or(Node::Constant, |(function, local)| Node::Local(function, local));
                if facts.contains(&(node, Memory::Stack)) && !tests.deny(update, &update.operands[0].value) {
                    found.push((update, facts.contains(&(node, Memory::Other))));
                }
            }
        }
        found
    }

    /// Rules out what an update's own function shows: an address in another space, or one that the host has passed.
    fn may_be_on_stack(&self, update: InstructionRef<'_>, has_other_callers: bool) -> bool {
        let (body, address) = (update.body, &update.instruction.operands[0]);
        let offset = body.definition_of(&address.value).filter(|step| step.opcode == Opcode::GetElementPtr);
        let base = body.local_of(offset.map_or(&address.value, |step| &step.instruction.operands[0].value));
        let (Some(base), Some(function)) = (base, body.function) else { return false };
        let function = &self.functions[function as usize];
        let symbol = &self.symbols[function.symbol];
        let is_from_host = body.locals[base].kind == LocalKind::Parameter
            && function.statement.attribute(Owner::Parameter(base as u32), "byval").is_none()
            && symbol.uses().next().is_none()
            && (symbol.is_kernel || !has_other_callers);
        matches!(address.ty.address_space(), Some(0 | 5)) && !is_from_host
    }

    /// Each load from a local address and each store to it, unless the address has any other use that matters.
    pub fn accesses_of<'b>(&self, body: &'b Body, address: LocalId) -> Option<Vec<InstructionRef<'b>>> {
        let mut accesses = Vec::new();
        for found in body.uses(address).iter().filter(|found| found.operand.is_some()) {
            let user = body.instruction(found.statement)?;
            match (user.opcode, found.operand?) {
                (Opcode::Load, 0) | (Opcode::Store, 1) => accesses.push(user),
                _ if self.callee(&user).is_some_and(|callee| callee.starts_with("llvm.lifetime.")) => {}
                _ => return None,
            }
        }
        Some(accesses)
    }
}

/// The blocks that run only where `llvm.nvvm.isspacep.local` has denied that an address is local.
pub(super) struct StackTests {
    denied: FxHashMap<Option<LocalId>, Vec<usize>>,
    /// Nothing for a function without such a test.
    dominators: Option<Dominators>,
}

impl StackTests {
    pub fn new(module: &Module, body: &Body) -> Self {
        let (cfg, mut denied) = (LazyCell::new(|| Cfg::new(body)), FxHashMap::<_, Vec<usize>>::default());
        for branch in body.instructions().filter(|branch| branch.opcode == Opcode::Br) {
            if let Some(test) = body.definition_of(&branch.operands[0].value)
                && module.callee(&test).is_some_and(|callee| callee.starts_with("llvm.nvvm.isspacep.local"))
                && let (Some(tested), &[_, otherwise]) =
                    (test.operands.first(), &cfg.successors[branch.block()][..])
                && cfg.predecessors[otherwise].len() == 1
            {
                denied.entry(uncast(body, &tested.value)).or_default().push(otherwise);
            }
        }
        Self { dominators: (!denied.is_empty()).then(|| cfg.dominators()), denied }
    }

    /// Whether an address cannot be local where an instruction uses it.
    pub fn deny(&self, user: InstructionRef<'_>, address: &Value) -> bool {
        let mut blocks = self.denied.get(&uncast(user.body, address)).into_iter().flatten();
        self.dominators.as_ref().is_some_and(|tree| blocks.any(|&block| tree.dominates(block, user.block())))
    }
}

/// The local that a value is, or is a `bitcast` of.
fn uncast(body: &Body, value: &Value) -> Option<LocalId> {
    let cast = body.definition_of(value).filter(|cast| cast.opcode == Opcode::BitCast);
    body.local_of(cast.map_or(value, |cast| &cast.instruction.operands[0].value))
}
