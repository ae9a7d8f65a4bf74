//! Reads the operands of one instruction, from left to right. The other files add a method for each instruction.

use crate::bitstream::{Operands, Record};
use crate::error::{Result, entry};
use crate::scope::{Operand, Scope};
use crate::types::{TypeId, Types};

/// The text of an instruction after its `=`, and the type of its result.
pub(super) type Spelled = (String, Option<TypeId>);

#[derive(Clone, Copy)]
pub(super) struct Reader<'s> {
    pub scope: &'s Scope<'s>,
    pub types: &'s Types<'s>,
    pub operands: Operands<'s>,
    labels: &'s [String],
    /// The id that the next result gets. A record names a value by how far below this its id is.
    next_id: u32,
}

impl<'s> Reader<'s> {
    pub fn new(scope: &'s Scope<'s>, labels: &'s [String], next_id: usize, record: &'s Record) -> Self {
        Self { scope, types: &scope.module.types, operands: record.from(0), labels, next_id: next_id as u32 }
    }

    /// The id at some distance. That of a later result has a distance that wraps around at 32 bits.
    pub fn id_at(&self, distance: u64) -> u64 {
        self.next_id.wrapping_sub(distance as u32).into()
    }

    /// A value that is followed by its type if it is a later result.
    pub fn value(&mut self) -> Result<Operand<'s>> {
        let distance = self.operands.next()?;
        match self.id_at(distance) {
            id if id < self.next_id.into() => self.scope.value(id),
            id => self.scope.value_as(self.operands.next()?, id),
        }
    }

    /// A value whose type the instruction implies.
    pub fn value_of(&mut self, ty: TypeId) -> Result<Operand<'s>> {
        let distance = self.operands.next()?;
        let id = self.id_at(distance);
        if self.types.is(ty, "metadata") {
            return Ok(Operand { ty, type_text: "metadata", text: self.scope.metadata(id)? });
        }
        self.scope.value_as(ty, id)
    }

    /// The values in the rest of the record.
    pub fn remaining_values(&mut self) -> Result<Vec<Operand<'s>>> {
        std::iter::from_fn(|| (!self.operands.is_empty()).then(|| self.value())).collect()
    }

    pub fn ty(&mut self) -> Result<(TypeId, &'s str)> {
        let ty = self.operands.next()?;
        Ok((ty, self.types.text(ty)?))
    }

    pub fn label_of(&self, block: u64) -> Result<&'s str> {
        self.scope.module.budget.copy(entry(self.labels, block)?)
    }

    /// The name of a block, with its `%`.
    pub fn label(&mut self) -> Result<&'s str> {
        let block = self.operands.next()?;
        self.label_of(block)
    }

    /// Some blocks as a list of `label %name`.
    pub fn label_list(&self, blocks: &[u64]) -> Result<String> {
        crate::spelling::list(
            blocks.iter().map(|&block| self.label_of(block).map(|label| format!("label {label}"))),
        )
    }
}
