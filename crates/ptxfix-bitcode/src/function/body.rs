//! Reads the records of one function. Its names and attachments come last in the file, and first in the text.

use rustc_hash::FxHashMap;

use super::calls::CallHead;
use super::codes::*;
use super::names::Names;
use crate::bitstream::{Entry, Record};
use crate::error::{Error, Result};
use crate::globals::signature;
use crate::module::{self, Constant, Global, Module, block};

pub(crate) struct Instruction<'a> {
    pub record: Record<'a>,
    pub has_result: bool,
    pub bundles: Vec<Record<'a>>,
    /// An index into [`Body::locations`].
    pub location: Option<usize>,
    /// The debug records that stand before it in the text.
    pub debug_records: Vec<Record<'a>>,
    /// Pairs of a kind and a node.
    pub attachments: Vec<u64>,
}

#[derive(Default)]
pub(crate) struct Body<'a> {
    pub constants: Vec<Constant<'a>>,
    pub metadata: Vec<Record<'a>>,
    pub instructions: Vec<Instruction<'a>>,
    /// The operands of each different debug location.
    pub locations: Vec<Vec<u64>>,
    /// Those of the function itself.
    pub attachments: Vec<u64>,
    pub names: Names,
}

impl<'a> Body<'a> {
    pub fn read(module: &Module<'a>, function: &Global<'a>) -> Result<Self> {
        let mut outer =
            function.body.clone().ok_or(Error::Damaged("a block is in something that has no body"))?;
        let (mut body, mut records, mut symbols, mut attachments) =
            (Self::default(), Vec::new(), Vec::new(), Vec::new());
        while let Some(entry) = outer.next()? {
            match entry {
                Entry::Record(record) => records.push(record),
                Entry::Block(inner) => match inner.id {
                    block::CONSTANTS => {
                        body.constants.extend(module::constants(inner.records()?, &module.types)?)
                    }
                    block::METADATA => body.metadata.extend(inner.records()?),
                    block::VALUE_NAMES => symbols.extend(inner.records()?),
                    block::ATTACHMENTS => attachments.extend(inner.records()?),
                    _ => {}
                },
            }
        }
        body.read_instructions(module, records)?;
        body.attach(attachments)?;
        let (_, parameters, _) = signature(module, function.record.get(0)?)?;
        body.names = Names::new(module, &body, parameters.len(), &symbols)?;
        Ok(body)
    }

    fn read_instructions(&mut self, module: &Module, records: Vec<Record<'a>>) -> Result<()> {
        let (mut bundles, mut location, mut known) = (Vec::new(), None, FxHashMap::default());
        for record in records {
            match record.code {
                BLOCK_COUNT | BLOCK_ADDRESS_USERS => {}
                BUNDLE => bundles.push(record),
                LOCATION => {
                    let index = *known.entry(record.operands).or_insert_with_key(|operands| {
                        self.locations.push(operands.clone());
                        self.locations.len() - 1
                    });
                    location = Some(index);
                    self.last_instruction()?.location = location;
                }
                SAME_LOCATION => self.last_instruction()?.location = location,
                DEBUG_VALUE..=DEBUG_DECLARE_VALUE => self.last_instruction()?.debug_records.push(record),
                _ => {
                    module.budget.spend(size_of::<Instruction>())?;
                    self.instructions.push(Instruction {
                        has_result: has_result(module, &record)?,
                        record,
                        bundles: std::mem::take(&mut bundles),
                        location: None,
                        debug_records: Vec::new(),
                        attachments: Vec::new(),
                    });
                }
            }
        }
        match self.instructions.last() {
            Some(last) if ends_block(last.record.code) => Ok(()),
            _ => Err(Error::Damaged("a function does not end with a terminator")),
        }
    }

    fn last_instruction(&mut self) -> Result<&mut Instruction<'a>> {
        self.instructions.last_mut().ok_or(Error::Damaged("debug info comes before any instruction"))
    }

    /// A record with an odd number of operands starts with the index of its instruction. Any other is the function's.
    fn attach(&mut self, records: Vec<Record>) -> Result<()> {
        for record in records {
            if record.operands.len() % 2 == 0 {
                self.attachments = record.operands;
            } else {
                let instruction = self.instructions.get_mut(record.get(0)? as usize);
                instruction.ok_or(Error::Damaged("metadata is attached to no instruction"))?.attachments =
                    record.from(1).0.to_vec();
            }
        }
        Ok(())
    }
}

fn has_result(module: &Module, record: &Record) -> Result<bool> {
    Ok(match record.code {
        CALL | INVOKE | CALL_BRANCH => {
            let head = CallHead::read(record.code, &mut record.from(0))?;
            !module.types.is(signature(module, head.ty)?.0, "void")
        }
        CATCH_SWITCH => true,
        STORE | ATOMIC_STORE | FENCE => false,
        code => !ends_block(code),
    })
}
