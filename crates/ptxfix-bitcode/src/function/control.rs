//! Terminators, and the instructions that handle exceptions.

use super::codes::*;
use super::reader::{Reader, Spelled};
use crate::error::Result;
use crate::spelling::{list, when};
use crate::types::Type;

impl Reader<'_> {
    /// The terminators that have no result and are no call.
    pub(super) fn terminator(&mut self, code: u64) -> Result<String> {
        Ok(match code {
            RETURN if self.operands.is_empty() => "ret void".to_owned(),
            RETURN => format!("ret {}", self.value()?),
            BRANCH if self.operands.0.len() == 1 => format!("br label {}", self.label()?),
            BRANCH => {
                let (if_true, if_false) = (self.label()?, self.label()?);
                let condition = self.value_of(self.types.find(&Type::Integer(1))?)?;
                format!("br {condition}, label {if_true}, label {if_false}")
            }
            SWITCH => self.switch()?,
            INDIRECT_BRANCH => {
                let (ty, _) = self.ty()?;
                format!("indirectbr {}, [{}]", self.value_of(ty)?, self.label_list(self.operands.0)?)
            }
            RESUME => format!("resume {}", self.value()?),
            _ => "unreachable".to_owned(),
        })
    }

    fn switch(&mut self) -> Result<String> {
        let (ty, _) = self.ty()?;
        let mut text = format!("switch {}, label {} [\n", self.value_of(ty)?, self.label()?);
        for &[id, block] in self.operands.0.as_chunks().0 {
            text += &format!("    {}, label {}\n", self.scope.value_as(ty, id)?, self.label_of(block)?);
        }
        Ok(text + "  ]")
    }

    pub(super) fn landing_pad(&mut self) -> Result<Spelled> {
        let (ty, type_text) = self.ty()?;
        let mut text =
            format!("landingpad {type_text}{}", when(self.operands.next()? != 0, "\n          cleanup"));
        for _ in 0..self.operands.next()? {
            let clause = if self.operands.next()? == 0 { "catch" } else { "filter" };
            text += &format!("\n          {clause} {}", self.value()?);
        }
        Ok((text, Some(ty)))
    }

    /// The five instructions of Windows' exceptions. Each starts with a pad.
    pub(super) fn funclet_instruction(&mut self, code: u64) -> Result<Spelled> {
        let token = self.types.find(&Type::Keyword("token"))?;
        let pad = self.value_of(token)?.text;
        let text = match code {
            CLEANUP_RETURN => format!("cleanupret from {pad} unwind {}", self.unwind_target()?),
            CATCH_RETURN => format!("catchret from {pad} to label {}", self.label()?),
            CATCH_SWITCH => {
                let handlers = self.operands.next().and_then(|count| self.operands.take(count))?;
                format!(
                    "catchswitch within {pad} [{}] unwind {}",
                    self.label_list(handlers.0)?,
                    self.unwind_target()?
                )
            }
            _ => {
                let arguments = list((0..self.operands.next()?).map(|_| self.value()))?;
                let opcode = if code == CATCH_PAD { "catchpad" } else { "cleanuppad" };
                format!("{opcode} within {pad} [{arguments}]")
            }
        };
        Ok((text, Some(token)))
    }

    fn unwind_target(&mut self) -> Result<String> {
        if self.operands.is_empty() {
            Ok("to caller".to_owned())
        } else {
            Ok(format!("label {}", self.label()?))
        }
    }
}
