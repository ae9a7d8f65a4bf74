//! What an instruction is called in the table of the operations that back ends cannot compile.

use ptxfix_ir::intrinsics::Intrinsic;
use ptxfix_syntax::ir::{Form, Instruction, Opcode, Signature, Type};
use ptxfix_syntax::text::{listed, quoted};

use super::{Atomic, Module};
use crate::toolchain::operations::{Backend, Support};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Operation {
    /// Such as `fadd`, `atomicrmw.add` or `llvm.sqrt`.
    pub name: String,
    /// Those of a cast, a value and its address, those that an intrinsic is overloaded for, or else one.
    pub types: Vec<Type>,
}

impl Operation {
    /// The name for using a value outside the block that defines it. It needs what a `phi` needs, and has no rows of its own.
    pub const ACROSS_BLOCKS: &str = "use in another block";

    /// Nothing for a call, and for an instruction that the table lacks.
    pub fn of_instruction(module: &Module, instruction: &Instruction) -> Option<Self> {
        let (opcode, own) = (instruction.opcode, instruction.ty.as_ref());
        let operand = |index: usize| instruction.operands.get(index).map(|operand| &operand.ty);
        let types = match opcode {
            Opcode::Load => vec![own?, operand(0)?],
            Opcode::Store => vec![operand(0)?, operand(1)?],
            Opcode::AtomicRmw | Opcode::CmpXchg => vec![operand(1)?, operand(0)?],
            Opcode::Select => vec![operand(1)?],
            Opcode::Phi => vec![own?],
            _ if opcode.form() == Form::Cast => vec![operand(0)?, own?],
            _ if matches!(opcode.form(), Form::Binary | Form::Comparison | Form::Operands(_)) => {
                vec![operand(0)?]
            }
            _ => return None,
        };
        let name = match (opcode, Atomic::read(instruction)) {
            (Opcode::AtomicRmw, Some(atomic)) => format!("{opcode}.{}", atomic.operation.text),
            (Opcode::Load | Opcode::Store, Some(_)) => format!("{opcode}.atomic"),
            _ => opcode.to_string(),
        };
        Some(Self {
            name,
            types: types.into_iter().map(|ty| module.types.unabbreviated(ty).clone()).collect(),
        })
    }

    /// Takes an intrinsic's whole name, and the type that it is called with.
    pub fn of_intrinsic(module: &Module, name: &[u8], signature: &Signature) -> Option<Self> {
        let (intrinsic, signature) = (Intrinsic::named(name)?, module.types.of_intrinsic(signature));
        let types = intrinsic.descriptions().find_map(|description| description.chosen_in(&signature))?;
        Some(Self { name: format!("llvm.{}", intrinsic.name), types })
    }

    pub fn support(&self, backend: Backend) -> Support {
        backend.support(if self.name == Self::ACROSS_BLOCKS { "phi" } else { &self.name }, &self.types)
    }

    /// The same operation on one lane, if it is on vectors and treats each lane by itself.
    pub fn on_one_lane(&self) -> Option<Self> {
        const ACROSS_LANES: [&str; 16] = [
            "bitcast",
            "load",
            "store",
            "atomicrmw",
            "cmpxchg",
            "phi",
            "extractelement",
            "insertelement",
            "shufflevector",
            "llvm.vector.",
            "llvm.masked.",
            "llvm.vp.",
            "llvm.experimental.",
            "llvm.matrix.",
            "llvm.loop.",
            "llvm.stepvector",
        ];
        let is_lanewise = self.types.first()?.lanes().is_some()
            && !ACROSS_LANES.iter().any(|start| self.name.starts_with(start));
        is_lanewise
            .then(|| Self { name: self.name.clone(), types: self.types.iter().map(Type::lane).collect() })
    }

    /// What a message calls it.
    pub fn described(&self) -> String {
        let types = Vec::from_iter(self.types.iter().map(|ty| quoted(ty.to_string())));
        match (self.name.split_once('.'), &types[..]) {
            (None, [ty])
                if ["parameter", "result", "variable"].iter().any(|end| self.name.ends_with(end)) =>
            {
                format!("a {} of the type {ty}", self.name.replace('-', "'s "))
            }
            (None, [ty]) if self.name == Self::ACROSS_BLOCKS => {
                format!("a {ty} that comes from another block")
            }
            (Some(("asm", letter)), [ty]) => format!("the constraint `{letter}` for {ty}"),
            (Some(("llvm", _)), []) => quoted(&self.name),
            (Some(("llvm", _)), _) => format!("{} on {}", quoted(&self.name), listed(&types, "and")),
            (_, [from, to])
                if Opcode::named(self.name.as_bytes()).is_some_and(|own| own.form() == Form::Cast) =>
            {
                format!("`{}` from {from} to {to}", self.name)
            }
            _ => format!("`{}` on {}", self.name.replace('.', " "), types.join(" through ")),
        }
    }
}
