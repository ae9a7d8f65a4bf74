//! The instructions that compute a value from others.

use super::reader::{Reader, Spelled};
use crate::error::Result;
use crate::spelling::list;
use crate::types::Type;
use crate::{flags, numbers};

impl Reader<'_> {
    pub(super) fn negation(&mut self) -> Result<Spelled> {
        let (value, _opcode) = (self.value()?, self.operands.next()?);
        Ok((format!("fneg{} {value}", flags::fast_math(self.operands.optional())), Some(value.ty)))
    }

    pub(super) fn binary(&mut self) -> Result<Spelled> {
        let left = self.value()?;
        let right = self.value_of(left.ty)?.text;
        let opcode =
            flags::binary(self.operands.next()?, self.operands.optional(), self.types.is_float(left.ty)?)?;
        Ok((format!("{opcode} {left}, {right}"), Some(left.ty)))
    }

    pub(super) fn cast(&mut self) -> Result<Spelled> {
        let (value, (ty, to)) = (self.value()?, self.ty()?);
        let opcode = flags::cast(self.operands.next()?, self.operands.optional())?;
        Ok((format!("{opcode} {value} to {to}"), Some(ty)))
    }

    pub(super) fn comparison(&mut self) -> Result<Spelled> {
        let left = self.value()?;
        let right = self.value_of(left.ty)?.text;
        let opcode = flags::comparison(self.operands.next()?, self.operands.optional())?;
        let ty = self.types.shaped_like(left.ty, self.types.find(&Type::Integer(1))?)?;
        Ok((format!("{opcode} {left}, {right}"), Some(ty)))
    }

    pub(super) fn select(&mut self) -> Result<Spelled> {
        let if_true = self.value()?;
        let (if_false, condition) = (self.value_of(if_true.ty)?, self.value()?);
        let flags = flags::fast_math(self.operands.optional());
        Ok((format!("select{flags} {condition}, {if_true}, {if_false}"), Some(if_true.ty)))
    }

    pub(super) fn freeze(&mut self) -> Result<Spelled> {
        let value = self.value()?;
        Ok((format!("freeze {value}"), Some(value.ty)))
    }

    /// The distances of a `phi` are signed. An odd operand at its end has its flags.
    pub(super) fn phi(&mut self) -> Result<Spelled> {
        let (ty, type_text) = self.ty()?;
        let (pairs, mask) = self.operands.0.as_chunks();
        let incoming = pairs.iter().map(|&[distance, block]| {
            let value = self.scope.value_as(ty, self.id_at(numbers::signed(distance).cast_unsigned()))?;
            Ok(format!("[ {}, {} ]", value.text, self.label_of(block)?))
        });
        let flags = flags::fast_math(mask.first().copied().unwrap_or(0));
        Ok((format!("phi{flags} {type_text} {}", list(incoming)?), Some(ty)))
    }

    pub(super) fn variadic_argument(&mut self) -> Result<Spelled> {
        let (of_list, _) = self.ty()?;
        let (arguments, (ty, type_text)) = (self.value_of(of_list)?, self.ty()?);
        Ok((format!("va_arg {arguments}, {type_text}"), Some(ty)))
    }

    pub(super) fn extract_element(&mut self) -> Result<Spelled> {
        let (vector, index) = (self.value()?, self.value()?);
        Ok((format!("extractelement {vector}, {index}"), Some(self.types.scalar(vector.ty)?)))
    }

    pub(super) fn insert_element(&mut self) -> Result<Spelled> {
        let vector = self.value()?;
        let (lane, index) = (self.value_of(self.types.scalar(vector.ty)?)?, self.value()?);
        Ok((format!("insertelement {vector}, {lane}, {index}"), Some(vector.ty)))
    }

    pub(super) fn shuffle(&mut self) -> Result<Spelled> {
        let left = self.value()?;
        let (right, mask) = (self.value_of(left.ty)?, self.value()?);
        let ty = self.types.shaped_like(mask.ty, self.types.scalar(left.ty)?)?;
        Ok((format!("shufflevector {left}, {right}, {mask}"), Some(ty)))
    }

    pub(super) fn extract_value(&mut self) -> Result<Spelled> {
        let aggregate = self.value()?;
        let ty = self.operands.0.iter().try_fold(aggregate.ty, |ty, &index| self.types.element(ty, index))?;
        Ok((format!("extractvalue {aggregate}{}", self.indices()), Some(ty)))
    }

    pub(super) fn insert_value(&mut self) -> Result<Spelled> {
        let (aggregate, value) = (self.value()?, self.value()?);
        Ok((format!("insertvalue {aggregate}, {value}{}", self.indices()), Some(aggregate.ty)))
    }

    fn indices(&self) -> String {
        self.operands.0.iter().map(|index| format!(", {index}")).collect()
    }
}
