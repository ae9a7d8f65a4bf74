//! Spells constants, constant expressions and inline asm.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::bitstream::Operands;
use crate::error::{Error, Result, entry};
use crate::function::Body;
use crate::module::Constant;
use crate::scope::{Scope, Value};
use crate::spelling::{list, quoted, when};
use crate::types::{Type, TypeId, braced};
use crate::{flags, numbers};

/// Far past what compilers write, and well within the stack of a browser.
const MAX_DEPTH: u32 = 200;

/// The labels of the functions that a `blockaddress` names, by the id of each.
pub(crate) type Labels = FxHashMap<u64, Vec<String>>;

/// Adds the constants of a block to the values.
pub(crate) fn add(scope: &mut Scope, labels: &mut Labels, constants: &[Constant]) -> Result<()> {
    let first = scope.values.len() as u64;
    scope.values.extend(constants.iter().map(|constant| Value { ty: constant.ty, text: String::new() }));
    let mut speller = Speller { scope, labels, constants, first, depth: 0 };
    (first..first + constants.len() as u64).try_for_each(|id| speller.ensure_spelled(id))
}

/// A constant can name a later one, which is then spelled first.
struct Speller<'s, 'm> {
    scope: &'s mut Scope<'m>,
    labels: &'s mut Labels,
    constants: &'s [Constant<'s>],
    /// The id of the first of the constants.
    first: u64,
    depth: u32,
}

impl Speller<'_, '_> {
    fn ensure_spelled(&mut self, id: u64) -> Result<()> {
        if id < self.first || !entry(&self.scope.values, id)?.text.is_empty() {
            return Ok(());
        } else if self.depth == MAX_DEPTH {
            return Err(Error::Damaged("a constant contains itself, or is nested hundreds of levels deep"));
        }
        self.depth += 1;
        self.scope.values[id as usize].text = self.spell(entry(self.constants, id - self.first)?)?;
        self.depth -= 1;
        Ok(())
    }

    /// Some constants, each with its type.
    fn typed(&mut self, ids: &[u64]) -> Result<String> {
        ids.iter().try_for_each(|&id| self.ensure_spelled(id))?;
        list(ids.iter().map(|&id| self.scope.value(id)))
    }

    fn spell(&mut self, &Constant { ty, ref record }: &Constant) -> Result<String> {
        let (types, operands) = (&self.scope.module.types, &record.operands[..]);
        Ok(match record.code {
            2 => null(types.get(ty)?),
            3 => "undef".to_owned(),
            4..=6 if types.scalar(ty)? != ty => {
                let lane = types.scalar(ty)?;
                format!("splat ({} {})", types.text(lane)?, number(types.get(lane)?, operands)?)
            }
            4..=6 => number(types.get(ty)?, operands)?,
            7 => bracketed(types.get(ty)?, &self.typed(operands)?),
            8 => format!("c{}", quoted(&record.from(0).bytes())),
            9 => format!("c{}", quoted(&[record.from(0).bytes(), vec![0]].concat())),
            21 => self.block_address(record.get(1)?, record.get(2)?)?,
            22 => self.data(ty, operands)?,
            18 | 23 | 28 => inline_asm(record.from(0))?,
            26 => "poison".to_owned(),
            27 => format!("dso_local_equivalent {}", self.scope.value(record.get(1)?)?.text),
            29 => format!("no_cfi {}", self.scope.value(record.get(1)?)?.text),
            30 => inline_asm(record.from(1))?,
            12 | 20 | 24 | 31 | 32 => self.address(record.code, record.from(0))?,
            _ => self.expression(ty, record.code, operands)?,
        })
    }

    /// The expressions other than `getelementptr`. A `_` in a pattern is the id of a type, which the value has too.
    fn expression(&mut self, ty: TypeId, code: u64, operands: &[u64]) -> Result<String> {
        let types = &self.scope.module.types;
        let (opcode, operands) = match (code, operands) {
            (10, &[opcode, left, right, ref mask @ ..]) => {
                let opcode = flags::binary(opcode, Operands(mask).optional(), types.is_float(ty)?)?;
                (opcode, self.typed(&[left, right])?)
            }
            (11, &[opcode, _, value]) => {
                (flags::cast(opcode, 0)?, format!("{} to {}", self.typed(&[value])?, types.text(ty)?))
            }
            (13, [_, _, _]) => ("select".to_owned(), self.typed(operands)?),
            (14, &[_, vector, _, index]) => ("extractelement".to_owned(), self.typed(&[vector, index])?),
            (15, &[vector, lane, _, index]) => {
                ("insertelement".to_owned(), self.typed(&[vector, lane, index])?)
            }
            (16 | 19, &[.., left, right, mask]) => {
                ("shufflevector".to_owned(), self.typed(&[left, right, mask])?)
            }
            (17, &[_, left, right, predicate]) => {
                (flags::comparison(predicate, 0)?, self.typed(&[left, right])?)
            }
            (25, &[_fneg, value, ..]) => ("fneg".to_owned(), self.typed(&[value])?),
            (33 | 34, _) => ("ptrauth".to_owned(), self.typed(operands)?),
            _ => return Err(Error::Unknown("constant", code)),
        };
        Ok(format!("{opcode} ({operands})"))
    }

    /// `getelementptr`, which has had five records.
    fn address(&mut self, code: u64, mut operands: Operands) -> Result<String> {
        let indexed = self.scope.module.types.text(operands.next()?)?;
        let (mask, range, index_in_range) = match code {
            12 | 20 => (u64::from(code == 20), String::new(), None),
            24 => operands.next().map(|packed| (packed & 1, String::new(), Some(packed >> 1)))?,
            31 => {
                let (mask, width) = (operands.next()?, operands.next()?);
                (mask, format!(" inrange({})", operands.range(width)?), None)
            }
            _ => (operands.next()?, String::new(), None),
        };
        let values = (0..).zip(operands.0.as_chunks().0).map(|(position, &[_ty, id])| {
            let is_in_range = index_in_range.is_some_and(|index| index + 1 == position);
            Ok(format!("{}{}", when(is_in_range, "inrange "), self.typed(&[id])?))
        });
        Ok(format!("getelementptr{}{range} ({indexed}, {})", flags::address(mask), list(values)?))
    }

    /// An array or a vector of numbers, which are stored as their bits.
    fn data(&self, ty: TypeId, elements: &[u64]) -> Result<String> {
        let types = &self.scope.module.types;
        let element = types.element(ty, 0)?;
        let spelled = elements.iter().map(|&bits| {
            let text = match *types.get(element)? {
                Type::Integer(width @ 1..=64) => {
                    (bits.cast_signed() << (64 - width) >> (64 - width)).to_string()
                }
                ref float => number(float, &[bits])?,
            };
            Ok(format!("{} {text}", types.text(element)?))
        });
        Ok(bracketed(types.get(ty)?, &list(spelled)?))
    }

    fn block_address(&mut self, function: u64, block: u64) -> Result<String> {
        let module = self.scope.module;
        let labels = match self.labels.entry(function) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(Body::read(module, entry(&module.globals, function)?)?.names.blocks)
            }
        };
        let label = module.budget.copy(entry(labels, block)?)?;
        Ok(format!("blockaddress({}, {label})", self.scope.value(function)?.text))
    }
}

fn null(ty: &Type) -> String {
    match ty {
        Type::Integer(1) => "false".to_owned(),
        Type::Integer(_) => "0".to_owned(),
        Type::Float(name) => numbers::float(name, &[]),
        Type::Pointer { .. } => "null".to_owned(),
        Type::Keyword("token") => "none".to_owned(),
        _ => "zeroinitializer".to_owned(),
    }
}

fn number(ty: &Type, stored: &[u64]) -> Result<String> {
    match *ty {
        Type::Integer(1) => Ok(stored.iter().any(|&word| word != 0).to_string()),
        Type::Integer(width) => numbers::integer(stored, width, true),
        Type::Float(name) => Ok(numbers::float(name, stored)),
        _ => Err(Error::Damaged("a number has a type that is no number")),
    }
}

fn bracketed(ty: &Type, elements: &str) -> String {
    match *ty {
        Type::Struct { is_packed, .. } => braced(elements, is_packed),
        Type::Vector { .. } => format!("<{elements}>"),
        _ => format!("[{elements}]"),
    }
}

fn inline_asm(mut operands: Operands) -> Result<String> {
    const FLAGS: [(u64, &str); 4] =
        [(1, " sideeffect"), (2, " alignstack"), (4, " inteldialect"), (8, " unwind")];
    let flags = crate::spelling::words_of_mask(operands.next()?, FLAGS).0.concat();
    let mut string =
        || operands.next().and_then(|length| operands.take(length)).map(|text| quoted(&text.bytes()));
    Ok(format!("asm{flags} {}, {}", string()?, string()?))
}
