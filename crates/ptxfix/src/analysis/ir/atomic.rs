//! What an atomic instruction asks for, and what llc 22 makes of it.

use ptxfix_syntax::ir::{Instruction, Opcode, Scalar, Type, Word};

/// A `fence`, a `cmpxchg`, an `atomicrmw`, or an atomic load or store.
pub(crate) struct Atomic<'a> {
    pub opcode: Opcode,
    /// The `add` of an `atomicrmw add`, or else the opcode.
    pub operation: Word,
    /// The words that are stronger than `monotonic`.
    pub orderings: Vec<Word>,
    /// The name in its `syncscope`. The system's is empty.
    pub scope: &'a str,
    /// What it loads or stores. A pointer counts as an `i64`.
    pub ty: Scalar,
    is_vector: bool,
    /// Its address is generic or global. Nothing outside a block can see shared or local memory.
    may_be_global: bool,
}

impl<'a> Atomic<'a> {
    /// Nothing for an instruction that is not atomic.
    pub fn read(instruction: &'a Instruction) -> Option<Self> {
        let (opcode, words) =
            (instruction.is_atomic().then_some(instruction.opcode)?, instruction.modifiers.iter().copied());
        let value = instruction.operands.get(usize::from(opcode != Opcode::Store)).map(|operand| &operand.ty);
        let accessed = instruction.ty.as_ref().or(value);
        let operation = words.clone().nth_back(1).filter(|_| opcode == Opcode::AtomicRmw);
        Some(Self {
            opcode,
            operation: operation.unwrap_or(Word { text: opcode.name(), span: instruction.opcode_span }),
            orderings: words
                .filter(|word| matches!(word.text, "acquire" | "release" | "acq_rel" | "seq_cst"))
                .collect(),
            scope: instruction.scope.as_ref().map_or("", |scope| &scope.name),
            ty: if let Some(&Type::Value(scalar, _)) = accessed { scalar } else { Scalar::Int(64) },
            is_vector: accessed.is_some_and(|ty| ty.lanes().is_some()),
            may_be_global: instruction.types().find_map(Type::address_space).is_some_and(|space| space <= 1),
        })
    }

    pub fn is_update(&self) -> bool {
        matches!(self.opcode, Opcode::CmpXchg | Opcode::AtomicRmw)
    }

    /// Whether it is an `atomicrmw` that llc 22 makes one `atom` for a GPU. That has neither the ordering nor the scope.
    /// Any other update becomes an `atom.cas`, which has both.
    pub fn is_one_instruction(&self, capability: u32) -> bool {
        match (self.operation.text, self.ty) {
            _ if self.is_vector => false,
            ("xchg" | "add" | "sub" | "and" | "or" | "xor" | "max" | "min" | "umax" | "umin", ty) => {
                ty.bits() >= 32
            }
            ("uinc_wrap" | "udec_wrap", ty) => ty.bits() == 32,
            ("fadd", Scalar::Float) => true,
            ("fadd", Scalar::Double) => capability >= 60,
            ("fadd", Scalar::Half) => capability >= 70,
            ("fadd", Scalar::BFloat) => capability >= 90,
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
        !matches!(self.scope, "singlethread" | "block" | "cluster" | "device")
    }

    /// The barrier for its scope, or for the next wider one.
    pub fn barrier(&self) -> &'static str {
        match self.scope {
            _ if self.has_system_scope() => "llvm.nvvm.membar.sys",
            "singlethread" | "block" => "llvm.nvvm.membar.cta",
            _ => "llvm.nvvm.membar.gl",
        }
    }

    /// Whether a relaxed access needs a barrier before it to be as strong.
    pub fn releases(&self) -> bool {
        self.orderings.iter().any(|word| word.text != "acquire")
    }

    /// Whether a relaxed access needs a barrier after it to be as strong.
    pub fn acquires(&self) -> bool {
        self.opcode != Opcode::Store && self.orderings.iter().any(|word| word.text != "release")
    }
}
