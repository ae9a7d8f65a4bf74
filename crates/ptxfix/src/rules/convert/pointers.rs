//! Typed pointers in place of `ptr`.
//!
//! Each pointer becomes an `i8*`. It is cast right before an instruction that needs another pointee, and such an
//! instruction's result is cast back. So no type has to be inferred, and the casts compile to nothing.

use ptxfix_ir::LocalId;
use ptxfix_syntax::ir::{self, Attribute, Function, PartKind, Value, lex};

use super::constants::Position;
use super::statements::Converter;
use super::tally::Subject;
use super::{Goal, POINTERS, Pointers};
use crate::analysis::ir::{InstructionRef, Symbol};
use crate::fix::builder;
use crate::rules::prelude::*;
use crate::toolchain::math::libdevice;

/// The pointers of one function that have a twin.
#[derive(Default)]
pub(super) struct Locals {
    /// The value that an `i8*` is a cast of.
    exact: FxHashMap<LocalId, builder::Value>,
    /// For a parameter that is no `i8*`, the name of its cast.
    as_bytes: FxHashMap<LocalId, String>,
}

impl Goal {
    pub(super) fn has_byte_pointers(self) -> bool {
        self.pointers == Some(Pointers::Bytes)
    }

    /// A signature in the types of the output. A typed pointer has to point to what `byval` and its kind name.
    fn signature(self, given: &Signature, attributes: &[Attribute]) -> Signature {
        let mut parameters = Vec::from_iter(given.parameters.iter().map(|ty| self.spelled(ty)));
        for attribute in attributes.iter().filter(|_| self.has_byte_pointers()) {
            if let (Owner::Parameter(index), Some(named)) = (attribute.owner, attribute.pointee())
                && let Some(Type::Pointer { pointee, .. }) = parameters.get_mut(index as usize)
            {
                *pointee = Some(self.spelled(named).into());
            }
        }
        Signature { result: self.spelled(&given.result), parameters }
    }

    /// What a symbol points to in the output, if it is declared.
    pub(super) fn pointee_of(self, symbol: &Symbol) -> Option<Type> {
        let declaration = symbol.declaration.as_ref()?;
        let Some(header) = declaration.header() else { return Some(self.spelled(&declaration.global()?.ty)) };
        let own = self.signature(&header.signature, &declaration.statement.attributes);
        // With another type than libdevice's, the link would make each call one through a cast.
        let stem = symbol.text().and_then(|name| str::from_utf8(name).ok()?.strip_prefix(libdevice::PREFIX));
        let known = stem
            .and_then(libdevice::function)
            .filter(|(_, known)| self.has_byte_pointers() && known.spelled(true) == own.spelled(true));
        Some(Type::Function(known.map_or(own, |(_, known)| known.clone()).into()))
    }

    /// What a type of the input becomes.
    pub(super) fn spelled(self, ty: &Type) -> Type {
        match ty {
            _ if self.pointers.is_none() => ty.clone(),
            &Type::Pointer { space, .. } => self.dialect.pointer(space, Type::BYTE),
            _ => ty.map_parts(&|part| self.spelled(part)),
        }
    }
}

impl Converter<'_, '_> {
    #[inline]
    pub(super) fn pointer_types(&mut self, statement: &Statement) {
        let goal = self.goal;
        for part in statement.parts.iter().filter(|_| goal.pointers.is_some()) {
            let &ir::Part { kind: PartKind::Pointer { space, is_typed }, span } = part else { continue };
            if is_typed || goal.has_byte_pointers() {
                let form = if is_typed { Form::LOOSE_POINTERS } else { Form::OPAQUE_POINTER };
                let how = if goal.has_byte_pointers() {
                    "now `i8*`, with a cast wherever it is used as another type"
                } else {
                    "now `ptr`"
                };
                self.part.tally.add(POINTERS, Subject::Described(form.described), span, Ok(how));
                self.editor.replace(span, goal.dialect.pointer(space, Type::BYTE).to_string());
            }
        }
    }

    /// A value as another pointer type: a constant stays one, and any other is cast by an instruction.
    pub(super) fn cast(&mut self, value: builder::Value, to: &Type, position: Position) -> String {
        match value.name.as_bytes() {
            _ if value.ty == *to => value.name,
            b"null" | b"undef" | b"poison" => value.name,
            [b'%', ..] => self.build(position, |builder| builder.cast_to("bitcast", &value, to)).name,
            _ => format!("bitcast ({value} to {to})"),
        }
    }

    #[inline]
    pub(super) fn local(&mut self, value: &Value) {
        if let Some(cast) = self.body.local_of(value).and_then(|id| self.locals.as_bytes.get(&id)) {
            self.editor.replace(value.span, cast);
        }
    }

    /// The pointer type that the `@name` of a declared global has in the output.
    fn type_of_global(&self, token: Span) -> Option<Type> {
        let id = self.module.named_by(token)?;
        let space = self.module.symbols[id].declaration.as_ref()?.address_space;
        Some(self.goal.dialect.pointer(space, self.conversion.pointees[id].clone()?))
    }

    /// Casts a constant that has the type of a global.
    pub(super) fn as_bytes(&mut self, constant: Span, global: Span) {
        let from = self.goal.has_byte_pointers().then(|| self.type_of_global(global)).flatten();
        let types = from.map(|from| (self.goal.spelled(&from), from));
        if let Some((to, from)) = types.filter(|(to, from)| to != from) {
            self.editor.wrap(constant, |value| format!("bitcast ({from} {value} to {to})"));
        }
    }

    /// A converted value as it was before any cast to `i8*`.
    fn exact(&self, value: &Value) -> Option<builder::Value> {
        match value.kind {
            ValueKind::Global => Some(builder::Value {
                ty: self.type_of_global(value.span)?,
                name: lex::spelled(self.module.spelling(value.span)),
            }),
            _ => self.locals.exact.get(&self.body.local_of(value)?).cloned(),
        }
    }

    /// Metadata means the variable or the function itself, and no cast of it.
    pub(super) fn keep_exact(&mut self, operand: &Operand) {
        if let Some(exact) = self.goal.has_byte_pointers().then(|| self.exact(&operand.value)).flatten() {
            self.editor.replace(operand.type_span, exact.ty.to_string());
            self.editor.replace(operand.value.span, exact.name);
        }
    }

    /// Makes a converted pointer of the type `of`, or a vector of them, point to something. Gives its new type.
    fn point(&mut self, ty: &Type, value: &Value, pointee: &Type, position: Position) -> Option<Type> {
        let (goal, ty) = (self.goal, self.module.types.unabbreviated(ty));
        let Type::Pointer { space, .. } = ty.lane() else { return None };
        let to = goal.dialect.pointer(space, pointee.clone()).with_lanes(ty.lanes());
        let converted = builder::Value { ty: goal.spelled(ty), name: self.editor.take(value.span) };
        let exact =
            self.exact(value).filter(|exact| exact.ty == to || matches!(value.kind, ValueKind::Global));
        let cast = self.cast(exact.unwrap_or(converted), &to, position);
        self.editor.replace(value.span, cast);
        Some(to)
    }

    fn point_operand(&mut self, pointer: &Operand, pointee: &Type, position: Position) {
        if *pointee != Type::BYTE
            && let Some(to) = self.point(&pointer.ty, &pointer.value, pointee, position)
        {
            self.editor.replace(pointer.type_span, to.to_string());
        }
    }

    /// A load, a store or an atomic update.
    pub(super) fn access(&mut self, instruction: &Instruction) {
        let (pointer, accessed) = match (instruction.opcode, &instruction.operands[..], &instruction.ty) {
            _ if !self.goal.has_byte_pointers() => return,
            (_, [pointer], Some(ty)) => (pointer, ty),
            (Opcode::Store, [value, pointer], _) | (_, [pointer, value, ..], _) => (pointer, &value.ty),
            _ => return,
        };
        self.point_operand(pointer, &self.goal.spelled(accessed), Position::Instruction);
    }

    /// Gives the base of a `getelementptr` its pointee. Gives the type of the result, if that needs a cast.
    pub(super) fn indexing(
        &mut self,
        ty: &Type,
        base: &Operand,
        indexes: &[Operand],
        position: Position,
    ) -> Option<Type> {
        let (goal, types) = (self.goal, &self.module.types);
        if !goal.has_byte_pointers() {
            return None;
        }
        self.point_operand(base, &goal.spelled(ty), position);
        let Ok(reached) = types.indexed(self.module.text, ty, indexes) else {
            let subject = Subject::Described("`ptr` into a type that the module does not define");
            self.part.tally.add(POINTERS, subject, base.type_span, Err("add the type's definition"));
            return None;
        };
        let Type::Pointer { space, .. } = types.unabbreviated(&base.ty).lane() else { return None };
        let lanes =
            [base].into_iter().chain(indexes).find_map(|operand| types.unabbreviated(&operand.ty).lanes());
        (reached != Type::BYTE).then(|| goal.dialect.pointer(space, goal.spelled(&reached)).with_lanes(lanes))
    }

    /// An `alloca` or a `getelementptr` gives its name to the cast that follows it.
    pub(super) fn pointer_result(&mut self, instruction: InstructionRef<'_>) {
        let goal = self.goal;
        let exact = match (instruction.opcode, &instruction.ty, &instruction.operands[..]) {
            _ if !goal.has_byte_pointers() => None,
            (Opcode::GetElementPtr, Some(ty), [base, indexes @ ..]) => {
                self.indexing(ty, base, indexes, Position::Instruction)
            }
            (_, Some(ty), _) if *ty != Type::BYTE => {
                Some(goal.dialect.pointer(instruction.address_space, goal.spelled(ty)))
            }
            _ => None,
        };
        let Some(exact) = exact else { return };
        let as_bytes = goal.spelled(&exact);
        let own = self
            .editor
            .convert_result(&instruction, &exact, |builder, own| builder.cast_to("bitcast", own, &as_bytes));
        self.locals.exact.extend(instruction.local().map(|id| (id, own)));
    }

    /// Gives the parameters with `byval` or its kind their pointees. The body uses casts of them.
    pub(super) fn parameters(&mut self, header: &Function, id: SymbolId) {
        let (Some(Type::Function(signature)), true) =
            (&self.conversion.pointees[id], self.goal.has_byte_pointers())
        else {
            return;
        };
        for (index, (parameter, exact)) in header.parameters.iter().zip(&signature.parameters).enumerate() {
            let as_bytes = self.goal.spelled(exact);
            if *exact == as_bytes {
                continue;
            }
            self.editor.replace(parameter.type_span, exact.to_string());
            if let Some(local) = self.body.locals.get(index) {
                let own = builder::Value { ty: exact.clone(), name: local.spelled(self.module.text) };
                let cast = self.cast(own.clone(), &as_bytes, Position::Phi);
                self.locals.as_bytes.insert(index, cast);
                self.locals.exact.insert(index, own);
            }
        }
    }

    /// Gives a call's arguments the pointees that its callee has, and the callee the call's type.
    pub(super) fn typed_call(&mut self, statement: &Statement, instruction: &Instruction, call: &ir::Call) {
        if !self.goal.has_byte_pointers() {
            return;
        }
        let mut passed = self.goal.signature(&call.signature, &statement.attributes);
        let mut signature = passed.clone();
        if let Some(spelled) = call.spelled_type.as_ref().filter(|spelled| spelled.is_variadic()) {
            signature.parameters.truncate(spelled.parameters.len() - 1);
            signature.parameters.push(Type::Variadic);
        }
        let own = Type::Function(signature.into());
        let callee = self.module.symbol_of(&call.callee).and_then(|id| self.conversion.pointees[id].as_ref());
        let function =
            callee.filter(|callee| self.module.types.are_alike(callee, &own)).unwrap_or(&own).clone();
        let Type::Function(signature) = &function else { return };
        let fixed =
            &signature.parameters[..signature.parameters.len() - usize::from(signature.is_variadic())];
        passed.parameters.iter_mut().zip(fixed).for_each(|(own, declared)| own.clone_from(declared));
        for (argument, ty) in instruction.operands.iter().zip(&passed.parameters) {
            if let Type::Pointer { pointee: Some(pointee), .. } = ty {
                self.point_operand(argument, pointee, Position::Instruction);
            }
        }
        if !call.function_type.is_empty() {
            self.editor.replace(instruction.type_span.to(call.function_type), function.to_string());
        }
        match call.callee.kind {
            ValueKind::Asm { .. } => {}
            ValueKind::Global if callee.is_none_or(|callee| *callee == function) => {}
            _ => _ = self.point(&Type::PTR, &call.callee, &function, Position::Instruction),
        }
    }

    /// The functions in a list of constructors have to have their own type.
    pub(super) fn constructors(&mut self, list: &ir::Global, value: &Value) {
        let (text, goal) = (self.module.text, self.goal);
        let Type::Array(length, _) = list.ty else { return };
        let function = Type::Function(Signature::EMPTY.into());
        let function_pointer = goal.dialect.pointer(0, function.clone());
        let entry =
            Type::Struct([Type::int(32), function_pointer, goal.dialect.pointer(0, Type::BYTE)].into());
        self.value(&list.ty, value, Position::Global);
        value.elements(text, &mut |element| {
            self.editor.replace(element.type_span, entry.to_string());
            let mut members = Vec::new();
            element.value.elements(text, &mut |member| members.push(member));
            let function_member = members.get(1).into_iter();
            function_member.for_each(|pointer| self.point_operand(pointer, &function, Position::Global));
        });
        self.editor.replace(list.type_span, Type::Array(length, entry.into()).to_string());
    }

    pub(super) fn aliasee(&mut self, alias: &ir::Global, value: &Value) {
        let goal = self.goal;
        let space = alias.address_space;
        let ty = Type::Pointer { space, pointee: None };
        self.value(&ty, value, Position::Global);
        if goal.has_byte_pointers()
            && let Some(to) = self.point(&ty, value, &goal.spelled(&alias.ty), Position::Global)
        {
            // A cast or an offset has no type in front.
            let spelled = self.editor.take(value.span);
            let typed =
                if spelled.starts_with('@') { format!(", {to} {spelled}") } else { format!(", {spelled}") };
            self.editor.replace(Span::new(alias.type_span.end(), value.span.end()), typed);
        }
    }
}
