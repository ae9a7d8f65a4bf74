//! The instructions that work on memory and addresses.

use super::reader::{Reader, Spelled};
use crate::error::{Error, Result, entry, word};
use crate::flags;
use crate::scope::Operand;
use crate::spelling::when;
use crate::types::{Type, TypeId};

impl Reader<'_> {
    pub(super) fn alloca(&mut self) -> Result<Spelled> {
        let (ty, type_text) = self.ty()?;
        let count = self.scope.value_as(self.operands.next()?, self.operands.next()?)?.to_string();
        // Bits 0 to 4 and 8 to 10 are the alignment.
        let packed = self.operands.next()?;
        let alignment = flags::alignment(", ", packed & 31 | (packed >> 8 & 7) << 5)?;
        let space = self.operands.next().unwrap_or(self.scope.module.header.stack_space);
        let text = format!(
            "alloca {}{}{type_text}{}{alignment}{}",
            when(packed & 0x20 != 0, "inalloca "),
            when(packed & 0x80 != 0, "swifterror "),
            when(count != "i32 1", &format!(", {count}")),
            when(space != 0, &format!(", addrspace({space})")),
        );
        Ok((text, Some(self.types.pointer_to(ty, space)?)))
    }

    /// `getelementptr`
    pub(super) fn address(&mut self) -> Result<Spelled> {
        let (flags, (indexed, type_text)) = (flags::address(self.operands.next()?), self.ty()?);
        let (base, indices) = (self.value()?, self.remaining_values()?);
        let mut ty = self.types.scalar(base.ty)?;
        if let &Type::Pointer { pointee: Some(_), space } = self.types.get(ty)? {
            ty =
                self.types.pointer_to(self.reached(indexed, indices.get(1..).unwrap_or_default())?, space)?;
        }
        let mut operands = std::iter::once(&base).chain(&indices);
        if let Some(vector) = operands.find(|operand| self.types.scalar(operand.ty) != Ok(operand.ty)) {
            ty = self.types.shaped_like(vector.ty, ty)?;
        }
        let indices = String::from_iter(indices.iter().map(|index| format!(", {index}")));
        Ok((format!("getelementptr{flags} {type_text}, {base}{indices}"), Some(ty)))
    }

    /// The type that some indices lead to. That of a field is a constant, or a vector of equal constants.
    fn reached(&self, outermost: TypeId, indices: &[Operand]) -> Result<TypeId> {
        indices.iter().try_fold(outermost, |ty, index| {
            let last_number =
                index.text.trim_end_matches('>').rsplit(' ').next().and_then(|word| word.parse().ok());
            self.types.element(ty, last_number.unwrap_or(0))
        })
    }

    pub(super) fn load(&mut self, is_atomic: bool) -> Result<Spelled> {
        let (pointer, (ty, type_text)) = (self.value()?, self.ty()?);
        let (before, after) = self.qualifiers(is_atomic)?;
        Ok((format!("load{before} {type_text}, {pointer}{after}"), Some(ty)))
    }

    pub(super) fn store(&mut self, is_atomic: bool) -> Result<Spelled> {
        let (pointer, value) = (self.value()?, self.value()?);
        let (before, after) = self.qualifiers(is_atomic)?;
        Ok((format!("store{before} {value}, {pointer}{after}"), None))
    }

    /// The words before and after the operands of a load or a store.
    fn qualifiers(&mut self, is_atomic: bool) -> Result<(String, String)> {
        let (alignment, volatile) = (flags::alignment(", ", self.operands.next()?)?, self.volatile()?);
        Ok(match is_atomic {
            true => (format!(" atomic{volatile}"), self.scope_and_ordering()? + &alignment),
            false => (volatile.to_owned(), alignment),
        })
    }

    pub(super) fn fence(&mut self) -> Result<Spelled> {
        Ok((format!("fence{}", self.scope_and_ordering()?), None))
    }

    pub(super) fn compare_exchange(&mut self) -> Result<Spelled> {
        let (pointer, expected) = (self.value()?, self.value()?);
        let (new, volatile) = (self.value_of(expected.ty)?, self.volatile()?);
        let orderings = self.scope_and_ordering()? + self.ordering()?;
        let weak = when(self.operands.next()? != 0, " weak");
        let alignment = flags::alignment(", ", self.operands.optional())?;
        let fields = vec![expected.ty, self.types.find(&Type::Integer(1))?];
        let ty = self.types.find(&Type::Struct { fields, is_packed: false })?;
        Ok((format!("cmpxchg{weak}{volatile} {pointer}, {expected}, {new}{orderings}{alignment}"), Some(ty)))
    }

    pub(super) fn atomic_update(&mut self, has_own_type: bool) -> Result<Spelled> {
        const OPERATIONS: &[&str] = &[
            "xchg",
            "add",
            "sub",
            "and",
            "nand",
            "or",
            "xor",
            "max",
            "min",
            "umax",
            "umin",
            "fadd",
            "fsub",
            "fmax",
            "fmin",
            "uinc_wrap",
            "udec_wrap",
            "usub_cond",
            "usub_sat",
            "fmaximum",
            "fminimum",
        ];
        let pointer = self.value()?;
        let value =
            if has_own_type { self.value()? } else { self.value_of(self.types.pointee(pointer.ty)?)? };
        let (operation, volatile) =
            (word(OPERATIONS, "atomic operation", self.operands.next()?)?, self.volatile()?);
        let (ordering, alignment) =
            (self.scope_and_ordering()?, flags::alignment(", ", self.operands.optional())?);
        Ok((
            format!("atomicrmw{volatile} {operation} {pointer}, {value}{ordering}{alignment}"),
            Some(value.ty),
        ))
    }

    fn volatile(&mut self) -> Result<&'static str> {
        Ok(when(self.operands.next()? != 0, " volatile"))
    }

    fn ordering(&mut self) -> Result<&'static str> {
        const ORDERINGS: &[&str] =
            &[" unordered", " monotonic", " acquire", " release", " acq_rel", " seq_cst"];
        let code =
            self.operands.next()?.checked_sub(1).ok_or(Error::Damaged("an atomic access has no ordering"))?;
        word(ORDERINGS, "ordering", code)
    }

    /// The record has the ordering first, and the text has the scope first.
    fn scope_and_ordering(&mut self) -> Result<String> {
        let (module, ordering) = (self.scope.module, self.ordering()?);
        Ok(match self.operands.next()? {
            0 => format!(" syncscope(\"singlethread\"){ordering}"),
            1 => ordering.to_owned(),
            id => format!(" syncscope({}){ordering}", module.budget.copy(entry(&module.sync_scopes, id)?)?),
        })
    }
}
