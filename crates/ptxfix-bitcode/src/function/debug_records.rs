//! The debug records of LLVM 19 and later, such as `#dbg_value`.

use super::codes::*;
use super::reader::Reader;
use crate::error::Result;

impl Reader<'_> {
    /// The line of a record. The file has its location first, and the text has it last.
    pub(super) fn debug_record(&mut self, code: u64) -> Result<String> {
        let location = self.metadata()?;
        if code == DEBUG_LABEL {
            return Ok(format!("    #dbg_label({}, {location})\n", self.metadata()?));
        }
        let (variable, expression) = (self.metadata()?, self.metadata()?);
        let value = if code == DEBUG_PLAIN_VALUE { self.value()?.to_string() } else { self.metadata()? };
        let mut operands = vec![value, variable, expression];
        if code == DEBUG_ASSIGN {
            let (assignment, address_expression, address) =
                (self.metadata()?, self.metadata()?, self.metadata()?);
            operands.extend([assignment, address, address_expression]);
        }
        let kind = match code {
            DEBUG_DECLARE => "declare",
            DEBUG_DECLARE_VALUE => "declare_value",
            DEBUG_ASSIGN => "assign",
            _ => "value",
        };
        Ok(format!("    #dbg_{kind}({}, {location})\n", operands.join(", ")))
    }

    fn metadata(&mut self) -> Result<String> {
        Ok(self.scope.metadata(self.operands.next()?)?.to_owned())
    }
}
