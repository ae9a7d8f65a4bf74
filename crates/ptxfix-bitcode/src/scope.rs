//! The values and the metadata that records name by their ids, each with its text.
//!
//! Those of the module come first. A function adds its own after them, and they are taken off again at its end.

use std::fmt;

use crate::error::{Result, entry};
use crate::module::Module;
use crate::types::TypeId;

pub(crate) struct Value {
    pub ty: TypeId,
    /// A name such as `%x`, or a constant without its type.
    pub text: String,
}

/// A value where it is used. It is displayed with its type.
#[derive(Clone, Copy)]
pub(crate) struct Operand<'s> {
    pub ty: TypeId,
    pub type_text: &'s str,
    pub text: &'s str,
}

impl fmt::Display for Operand<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.type_text, self.text)
    }
}

pub(crate) struct Scope<'m> {
    pub module: &'m Module<'m>,
    pub values: Vec<Value>,
    /// Each as an operand of a tuple: `!5`, `!"text"`, `i32 1` or `!DIExpression()`.
    pub metadata: Vec<String>,
}

impl Scope<'_> {
    pub fn value(&self, id: u64) -> Result<Operand<'_>> {
        self.value_as(entry(&self.values, id)?.ty, id)
    }

    /// A value whose type the record gives. That of an instruction further down is not known yet.
    pub fn value_as(&self, ty: TypeId, id: u64) -> Result<Operand<'_>> {
        let text = self.module.budget.copy(&entry(&self.values, id)?.text)?;
        Ok(Operand { ty, type_text: self.module.types.text(ty)?, text })
    }

    /// A value by an id that counts from 1, where 0 stands for none.
    pub fn optional_value(&self, id: u64) -> Result<Option<Operand<'_>>> {
        id.checked_sub(1).map(|id| self.value(id)).transpose()
    }

    pub fn metadata(&self, id: u64) -> Result<&str> {
        self.module.budget.copy(entry(&self.metadata, id)?)
    }

    /// Metadata by an id that counts from 1, where 0 stands for `null`.
    pub fn nullable_metadata(&self, id: u64) -> Result<&str> {
        id.checked_sub(1).map_or(Ok("null"), |id| self.metadata(id))
    }

    /// Spells pairs of a kind and a node, such as `!dbg !5`, each after a separator.
    pub fn attachments(&self, separator: &str, pairs: &[u64]) -> Result<String> {
        let attachment = |&[kind, node]: &[u64; 2]| {
            let kind = self
                .module
                .metadata_kinds
                .get(&kind)
                .ok_or(crate::Error::Unknown("kind of metadata", kind))?;
            Ok(format!("{separator}{} {}", self.module.budget.copy(kind)?, self.metadata(node)?))
        };
        pairs.as_chunks().0.iter().map(attachment).collect()
    }
}
