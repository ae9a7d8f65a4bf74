//! `call`, `invoke` and `callbr`.

use super::codes::{CALL, INVOKE};
use super::reader::{Reader, Spelled};
use crate::bitstream::{Operands, Record};
use crate::error::{Result, entry};
use crate::flags;
use crate::globals::signature;
use crate::spelling::list;
use crate::types::{TypeId, with_dots};

/// The operands of a call before its callee.
pub(super) struct CallHead<'r> {
    attributes: u64,
    opcode: &'static str,
    fast_math: u64,
    convention: u64,
    /// The block where it goes on, and then the others.
    blocks: Option<(u64, &'r [u64])>,
    /// The type of the function.
    pub ty: TypeId,
}

impl<'r> CallHead<'r> {
    pub fn read(code: u64, operands: &mut Operands<'r>) -> Result<Self> {
        let (attributes, packed) = (operands.next()?, operands.next()?);
        let has = |bit: u32| packed >> bit & 1 == 1;
        let convention = if code == INVOKE { packed } else { packed >> 1 } & 0x3FF;
        let fast_math = if code == CALL && has(17) { operands.next()? } else { 0 };
        let (opcode, blocks) = match code {
            CALL if has(14) => ("musttail call", None),
            CALL if has(16) => ("notail call", None),
            CALL if has(0) => ("tail call", None),
            CALL => ("call", None),
            INVOKE => ("invoke", Some((operands.next()?, operands.take(1)?.0))),
            _ => {
                let (next, count) = (operands.next()?, operands.next()?);
                ("callbr", Some((next, operands.take(count)?.0)))
            }
        };
        Ok(Self { attributes, opcode, fast_math, convention, blocks, ty: operands.next()? })
    }
}

impl<'s> Reader<'s> {
    pub(super) fn call(&mut self, code: u64, bundles: &'s [Record]) -> Result<Spelled> {
        let (module, head) = (self.scope.module, CallHead::read(code, &mut self.operands)?);
        let ((result, parameters, is_variadic), callee) = (signature(module, head.ty)?, self.value()?);
        let parts: [&str; _] = [
            head.opcode,
            &flags::fast_math(head.fast_math),
            &flags::calling_convention(head.convention),
            module.attributes.of_result(head.attributes)?,
            &flags::address_space(self.types.space(callee.ty)?, module.header.program_space),
            " ",
            self.types.text(if is_variadic { head.ty } else { result })?,
            " ",
            callee.text,
            "(",
            // A `musttail` call of a variadic function passes on its caller's variadic arguments.
            &with_dots(
                self.arguments(head.attributes, parameters)?,
                is_variadic && head.opcode == "musttail call",
            ),
            ")",
            &module.attributes.of_function(head.attributes)?,
            &self.bundles(bundles)?,
            &self.successors(code, head.blocks)?,
        ];
        Ok((parts.concat(), Some(result)))
    }

    fn arguments(&mut self, attributes: u64, parameters: &[TypeId]) -> Result<String> {
        let mut arguments = Vec::new();
        for &ty in parameters {
            arguments.push(match self.types.is(ty, "label") {
                true => (ty, self.label()?),
                false => (ty, self.value_of(ty)?.text),
            });
        }
        arguments.extend(self.remaining_values()?.into_iter().map(|value| (value.ty, value.text)));
        list(arguments.into_iter().enumerate().map(|(index, (ty, text))| {
            Ok(format!(
                "{} {text}",
                self.scope.module.attributes.parameter(attributes, index, ty, self.types)?
            ))
        }))
    }

    fn bundles(&self, bundles: &'s [Record]) -> Result<String> {
        let bundles = list(bundles.iter().map(|bundle| {
            let mut reader = *self;
            reader.operands = bundle.from(0);
            reader.bundle()
        }))?;
        Ok(if bundles.is_empty() { bundles } else { format!(" [ {bundles} ]") })
    }

    fn bundle(&mut self) -> Result<String> {
        /// Stands before an operand that is metadata.
        const METADATA: u64 = 0x8000_0000;
        let module = self.scope.module;
        let tag = module.budget.copy(entry(&module.bundle_tags, self.operands.next()?)?)?;
        let mut values = Vec::new();
        while let Some(&first) = self.operands.0.first() {
            values.push(if first == METADATA {
                let distance = self.operands.take(2)?.0[1];
                format!("metadata {}", self.scope.metadata(self.id_at(distance))?)
            } else {
                self.value()?.to_string()
            });
        }
        Ok(format!("{tag}({})", values.join(", ")))
    }

    fn successors(&self, code: u64, blocks: Option<(u64, &[u64])>) -> Result<String> {
        let Some((next, others)) = blocks else { return Ok(String::new()) };
        let (next, others) = (self.label_of(next)?, self.label_list(others)?);
        Ok(match code {
            INVOKE => format!("\n          to label {next} unwind {others}"),
            _ => format!("\n          to label {next} [{others}]"),
        })
    }
}
