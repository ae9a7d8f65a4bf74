//! The bound on time and memory.
//!
//! A few bits can stand for a long record, and a type or a constant can name another one twice, so that its text doubles
//! at each level. So each operand that is read, and each text that is about to be copied, is charged to one budget.

use std::cell::Cell;

use crate::error::{Error, Result};

/// The bytes that are left to spend.
pub(crate) struct Budget(Cell<usize>);

impl Budget {
    /// Compilers' output takes a fraction of this.
    pub fn for_input(size: usize) -> Self {
        Self(Cell::new(size.saturating_mul(256).saturating_add(32 << 20).min(2 << 30)))
    }

    pub fn spend(&self, bytes: usize) -> Result<()> {
        self.0.set(self.0.get().checked_sub(bytes).ok_or(Error::TooLarge)?);
        Ok(())
    }

    /// Pays for one copy of a text.
    pub fn copy<'t>(&self, text: &'t str) -> Result<&'t str> {
        self.spend(text.len()).map(|()| text)
    }
}
