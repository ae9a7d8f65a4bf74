//! What an atomic instruction asks for, and what llc 22 makes of it.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Instruction, Scalar, Type, keywords};

/// A `fence`, a `cmpxchg`, an `atomicrmw`, or an atomic load or store.
pub(crate) struct Atomic<'a> {
    pub opcode: &'a [u8],
    /// The `add` of an `atomicrmw add`, or else the opcode.
    pub operation: Span,
    /// The words that are stronger than `monotonic`.
    pub orderings: Vec<Span>,
    /// The name in its `syncscope`. The system's is empty.
    pub scope: &'a [u8],
    /// What it loads or stores. A pointer counts as an `i64`.
    pub of: Scalar,
    is_vector: bool,
    /// Its address is generic or global. Nothing outside a block can see shared or local memory.
    may_be_global: bool,
    text: &'a [u8],
}

impl<'a> Atomic<'a> {
    /// Nothing for an instruction that is not atomic.
    pub fn read(text: &'a [u8], instruction: &Instruction) -> Option<Self> {
        let words = || instruction.modifiers.iter().copied();
        words().find(|word| keywords::is_ordering(word.of(text)))?;
        let is_ordered =
            |word: &Span| matches!(word.of(text), b"acquire" | b"release" | b"acq_rel" | b"seq_cst");
        let opcode = instruction.opcode.of(text);
        let value = instruction.operands.get(usize::from(opcode != b"store")).map(|operand| &operand.of);
        let accessed = instruction.of.as_ref().or(value);
        let space = |ty: &Type| if let Type::Pointer { space, .. } = ty { Some(*space) } else { None };
        Some(Self {
            opcode,
            operation: words()
                .find(|word| keywords::is_atomic_operation(word.of(text)))
                .unwrap_or(instruction.opcode),
            orderings: words().filter(is_ordered).collect(),
            scope: instruction.scope.unwrap_or_default().of(text),
            of: if let Some(&Type::Value(scalar, _)) = accessed { scalar } else { Scalar::Int(64) },
            is_vector: accessed.is_some_and(|of| of.lanes().is_some()),
            may_be_global: instruction.types().find_map(space).is_some_and(|space| space <= 1),
            text,
        })
    }

    pub fn is_update(&self) -> bool {
        matches!(self.opcode, b"cmpxchg" | b"atomicrmw")
    }

    /// Whether it is an `atomicrmw` that llc 22 makes one `atom` for a GPU. That has neither the ordering nor the scope.
    /// Any other update becomes an `atom.cas`, which has both.
    pub fn is_one_instruction(&self, capability: u32) -> bool {
        match (self.operation.of(self.text), self.of) {
            _ if self.is_vector => false,
            (
                b"xchg" | b"add" | b"sub" | b"and" | b"or" | b"xor" | b"max" | b"min" | b"umax" | b"umin",
                of,
            ) => of.bits() >= 32,
            (b"uinc_wrap" | b"udec_wrap", of) => of.bits() == 32,
            (b"fadd", Scalar::Float) => true,
            (b"fadd", Scalar::Double) => capability >= 60,
            (b"fadd", Scalar::Half) => capability >= 70,
            (b"fadd", Scalar::BFloat) => capability >= 90,
            _ => false,
        }
    }

    /// Whether llc 22 makes it an `atom.sys.cas` for a GPU. Older releases and libNVVM give that the GPU's scope.
    pub fn is_system_swap(&self, capability: u32) -> bool {
        const FIRST_GPU_WITH_SCOPES: u32 = 60;
        self.is_update()
            && self.has_system_scope()
            && self.may_be_global
            && capability >= FIRST_GPU_WITH_SCOPES
            && !self.is_one_instruction(capability)
    }

    /// A scope that NVPTX does not know counts as the system's, which is the widest.
    pub fn has_system_scope(&self) -> bool {
        !matches!(self.scope, b"singlethread" | b"block" | b"cluster" | b"device")
    }

    /// The barrier for its scope, or for the next wider one.
    pub fn barrier(&self) -> &'static str {
        match self.scope {
            _ if self.has_system_scope() => "llvm.nvvm.membar.sys",
            b"singlethread" | b"block" => "llvm.nvvm.membar.cta",
            _ => "llvm.nvvm.membar.gl",
        }
    }

    /// Whether a relaxed access needs a barrier before it to be as strong.
    pub fn releases(&self) -> bool {
        self.orderings.iter().any(|word| word.of(self.text) != b"acquire")
    }

    /// Whether a relaxed access needs a barrier after it to be as strong.
    pub fn acquires(&self) -> bool {
        self.opcode != b"store" && self.orderings.iter().any(|word| word.of(self.text) != b"release")
    }
}
