//! Typed pointers in place of `ptr`.
//!
//! Each pointer becomes an `i8*`. It is cast right before an instruction that needs another pointee, and such an
//! instruction's result is cast back. So no type has to be inferred, and the casts compile to nothing.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{
    self, Details, Function, Instruction, Operand, Parser, Scalar, Signature, Statement, Type, Value,
    ValueKind, lex,
};
use rustc_hash::FxHashMap;

use super::constants::Place;
use super::statements::Converter;
use super::tally::Subject;
use super::{Goal, POINTERS, Pointers};
use crate::analysis::ir::Name;
use crate::target::dialects::Form;

pub(super) const BYTE: Type = Type::Value(Scalar::Int(8), None);

/// The pointers of one function that have a twin.
#[derive(Default)]
pub(super) struct Locals<'a> {
    /// The name and the type of the value that an `i8*` is a cast of.
    exact: FxHashMap<Name<'a>, (String, Type)>,
    /// For a parameter that is no `i8*`, the name of its cast.
    as_bytes: FxHashMap<Name<'a>, String>,
}

impl Goal {
    pub(super) fn has_byte_pointers(self) -> bool {
        self.pointers == Some(Pointers::Bytes)
    }

    /// A pointer as the output spells it.
    pub(super) fn pointer(self, space: u32, pointee: Type) -> Type {
        Type::Pointer { space, pointee: (!self.is_opaque).then(|| pointee.into()) }
    }

    /// What a type of the input becomes.
    pub(super) fn spelled(self, of: &Type) -> Type {
        match of {
            _ if self.pointers.is_none() => of.clone(),
            &Type::Pointer { space, .. } => self.pointer(space, BYTE),
            _ => of.map_parts(&|part| self.spelled(part)),
        }
    }
}

impl<'a> Converter<'a> {
    #[inline]
    pub(super) fn pointer_types(&mut self, details: &Details) {
        let goal = self.outline.goal;
        for &(span, space) in details.pointers.iter().filter(|_| goal.pointers.is_some()) {
            let is_typed = self.text[span.end() - 1] == b'*';
            if is_typed || goal.has_byte_pointers() {
                let form = if is_typed { Form::LOOSE_POINTERS } else { Form::OPAQUE_POINTER };
                let how = if goal.has_byte_pointers() {
                    "now `i8*`, with a cast wherever it is used as another type"
                } else {
                    "now `ptr`"
                };
                self.part.tally.add(POINTERS, Subject::Described(form.described), span, Ok(how));
                self.draft.replace(span, goal.pointer(space, BYTE).to_string());
            }
        }
    }

    /// A value as another pointer type: a constant stays one, and any other is cast by an instruction.
    pub(super) fn cast(&mut self, value: String, from: &Type, to: &Type, place: Place) -> String {
        match value.as_bytes() {
            _ if from == to => value,
            b"null" | b"undef" | b"poison" => value,
            [b'%', ..] => self.emit(place, format!("bitcast {from} {value} to {to}")),
            _ => format!("bitcast ({from} {value} to {to})"),
        }
    }

    #[inline]
    pub(super) fn local(&mut self, token: Span) {
        if !self.body.locals.as_bytes.is_empty()
            && let Some(cast) = self.body.locals.as_bytes.get(&Name::of(self.text, token))
        {
            self.draft.replace(token, cast);
        }
    }

    pub(super) fn global(&mut self, token: Span) {
        self.as_bytes(token, token);
    }

    /// Casts a constant that has the type of a global.
    pub(super) fn as_bytes(&mut self, constant: Span, global: Span) {
        let goal = self.outline.goal;
        if let Some(global) = goal
            .has_byte_pointers()
            .then(|| self.outline.global(global))
            .flatten()
            .filter(|global| global.pointee != BYTE)
        {
            let (from, to) =
                (goal.pointer(global.space, global.pointee.clone()), goal.pointer(global.space, BYTE));
            self.draft.wrap(constant, |value| format!("bitcast ({from} {value} to {to})"));
        }
    }

    /// A converted value as it was before any cast to `i8*`, with the type that it has so.
    fn exact(&self, value: &Value) -> Option<(String, Type)> {
        match value.kind {
            ValueKind::Local => self.body.locals.exact.get(&Name::of(self.text, value.span)).cloned(),
            ValueKind::Global => self.outline.global(value.span).map(|global| {
                (
                    lex::spelled(value.span.of(self.text)),
                    self.outline.goal.pointer(global.space, global.pointee.clone()),
                )
            }),
            _ => None,
        }
    }

    /// Metadata means the variable or the function itself, and no cast of it.
    pub(super) fn keep_exact(&mut self, operand: &Operand) {
        if let Some((value, of)) =
            self.outline.goal.has_byte_pointers().then(|| self.exact(&operand.value)).flatten()
        {
            self.draft.replace(operand.type_span, of.to_string());
            self.draft.replace(operand.value.span, value);
        }
    }

    /// Makes a converted pointer of the type `of`, or a vector of them, point to something. Gives its new type.
    fn point(&mut self, of: &Type, value: &Value, pointee: &Type, place: Place) -> Option<Type> {
        let (goal, of) = (self.outline.goal, self.outline.types.unabbreviated(of));
        let Type::Pointer { space, .. } = of.lane() else { return None };
        let to = goal.pointer(space, pointee.clone()).with_lanes(of.lanes());
        let converted = self.draft.take(value.span);
        let exact =
            self.exact(value).filter(|(_, from)| *from == to || matches!(value.kind, ValueKind::Global));
        let (spelled, from) = exact.unwrap_or_else(|| (converted, goal.spelled(of)));
        let cast = self.cast(spelled, &from, &to, place);
        self.draft.replace(value.span, cast);
        Some(to)
    }

    fn point_operand(&mut self, pointer: &Operand, pointee: &Type, place: Place) {
        if *pointee != BYTE
            && let Some(to) = self.point(&pointer.of, &pointer.value, pointee, place)
        {
            self.draft.replace(pointer.type_span, to.to_string());
        }
    }

    /// A load, a store or an atomic update.
    pub(super) fn access(&mut self, instruction: &Instruction) {
        let (pointer, accessed) =
            match (instruction.opcode.of(self.text), &instruction.operands[..], &instruction.of) {
                _ if !self.outline.goal.has_byte_pointers() => return,
                (_, [pointer], Some(of)) => (pointer, of),
                (b"store", [value, pointer], _) | (_, [pointer, value, ..], _) => (pointer, &value.of),
                _ => return,
            };
        self.point_operand(pointer, &self.outline.goal.spelled(accessed), Place::Instruction);
    }

    /// Gives the base of a `getelementptr` its pointee. Gives the type of the result, if that needs a cast.
    pub(super) fn indexing(
        &mut self,
        of: &Type,
        base: &Operand,
        indexes: &[Operand],
        place: Place,
    ) -> Option<Type> {
        let (goal, types) = (self.outline.goal, &self.outline.types);
        if !goal.has_byte_pointers() {
            return None;
        }
        self.point_operand(base, &goal.spelled(of), place);
        let Ok(reached) = types.indexed(self.text, of, indexes) else {
            let subject = Subject::Described("`ptr` into a type that the module does not define");
            self.part.tally.add(POINTERS, subject, base.type_span, Err("add the type's definition"));
            return None;
        };
        let Type::Pointer { space, .. } = types.unabbreviated(&base.of).lane() else { return None };
        let lanes =
            [base].into_iter().chain(indexes).find_map(|operand| types.unabbreviated(&operand.of).lanes());
        (reached != BYTE).then(|| goal.pointer(space, goal.spelled(&reached)).with_lanes(lanes))
    }

    /// An `alloca` or a `getelementptr` gives its name to the cast that follows it.
    pub(super) fn pointer_result(&mut self, statement: Span, instruction: &Instruction) {
        let goal = self.outline.goal;
        let exact = match (instruction.opcode.of(self.text), &instruction.of, &instruction.operands[..]) {
            _ if !goal.has_byte_pointers() => None,
            (b"getelementptr", Some(of), [base, indexes @ ..]) => {
                self.indexing(of, base, indexes, Place::Instruction)
            }
            (_, Some(of), _) if *of != BYTE => {
                Some(goal.pointer(instruction.address_space, goal.spelled(of)))
            }
            _ => None,
        };
        let Some(exact) = exact else { return };
        let own = self.temporary();
        let cast = format!("bitcast {exact} {own} to {}", goal.spelled(&exact));
        match instruction.result {
            Some(name) => {
                self.draft.after.push(format!("{} = {cast}", lex::spelled(name.of(self.text))));
                self.draft.replace(name, &own);
                self.body.locals.exact.insert(Name::of(self.text, name), (own, exact));
            }
            None => {
                self.draft.after.push(cast);
                self.draft.insert(statement.start(), &format!("{own} = "));
            }
        }
    }

    /// Gives the parameters with `byval` or its kind their pointees. The body uses casts of them.
    pub(super) fn parameters(&mut self, header: &Function, own_type: &Type) {
        let goal = self.outline.goal;
        let (Type::Function(signature), true) = (own_type, goal.has_byte_pointers()) else { return };
        let mut numbers = 0..;
        for (parameter, exact) in header.parameters.iter().zip(&signature.parameters) {
            let given = parameter.name.map(|name| Name::of(self.text, name));
            let number = matches!(given, None | Some(Name::Number(_))).then(|| numbers.next()).flatten();
            let as_bytes = goal.spelled(exact);
            if *exact == as_bytes {
                continue;
            }
            self.draft.replace(parameter.type_span, exact.to_string());
            let spelled = parameter
                .name
                .map_or_else(|| format!("%{}", number.unwrap_or(0)), |name| lex::spelled(name.of(self.text)));
            if let Some(name) = given.or(number.map(Name::Number)).filter(|_| header.has_body) {
                let cast = self.cast(spelled.clone(), exact, &as_bytes, Place::Phi);
                self.body.locals.as_bytes.insert(name.clone(), cast);
                self.body.locals.exact.insert(name, (spelled, exact.clone()));
            }
        }
    }

    /// Gives a call's arguments the pointees that its callee has, and the callee the call's type.
    pub(super) fn typed_call(&mut self, statement: &Statement, instruction: &Instruction, call: &ir::Call) {
        let goal = self.outline.goal;
        let (Some(result), true) = (&instruction.of, goal.has_byte_pointers()) else { return };
        let arguments = instruction.operands.iter().map(|argument| &argument.of);
        let mut passed = self.outline.signature(result, arguments, &statement.attributes);
        let mut signature = passed.clone();
        if call.is_variadic
            && let Some(Type::Function(spelled)) = Parser::type_at(self.text, instruction.type_span.start())
        {
            signature.parameters.truncate(spelled.parameters.len() - 1);
            signature.parameters.push(Type::VARIADIC);
        }
        let mut function = Type::Function(signature.into());
        let callee = matches!(call.callee.kind, ValueKind::Global)
            .then(|| self.outline.global(call.callee.span))
            .flatten();
        if let Some(callee) = callee.filter(|callee| self.outline.types.are_alike(&callee.pointee, &function))
        {
            function = callee.pointee.clone();
        }
        let Type::Function(signature) = &function else { return };
        let fixed =
            &signature.parameters[..signature.parameters.len() - usize::from(signature.is_variadic())];
        passed.parameters.iter_mut().zip(fixed).for_each(|(own, declared)| own.clone_from(declared));
        for (argument, of) in instruction.operands.iter().zip(&passed.parameters) {
            if let Type::Pointer { pointee: Some(pointee), .. } = of {
                self.point_operand(argument, pointee, Place::Instruction);
            }
        }
        if !call.function_type.is_empty() {
            self.draft.replace(instruction.type_span.to(call.function_type), function.to_string());
        }
        match call.callee.kind {
            ValueKind::Asm { .. } => {}
            ValueKind::Global if callee.is_none_or(|callee| callee.pointee == function) => {}
            _ => {
                _ = self.point(
                    &Type::Pointer { space: 0, pointee: None },
                    &call.callee,
                    &function,
                    Place::Instruction,
                )
            }
        }
    }

    /// The functions in a list of constructors have to have their own type.
    pub(super) fn constructors(&mut self, list: &ir::Global, value: &Value) {
        let (text, goal) = (self.text, self.outline.goal);
        let Type::Array(length, _) = list.of else { return };
        let function = Type::Function(Signature { result: Type::Void, parameters: Vec::new() }.into());
        let entry = Type::Struct(vec![
            Type::scalar(Scalar::Int(32)),
            goal.pointer(0, function.clone()),
            goal.pointer(0, BYTE),
        ]);
        self.value(&list.of, value, Place::Global);
        Parser::elements_at(text, value.span.start(), |element| {
            self.draft.replace(element.type_span, entry.to_string());
            let mut members = Vec::new();
            Parser::elements_at(text, element.value.span.start(), |member| members.push(member));
            members
                .get(1)
                .into_iter()
                .for_each(|pointer| self.point_operand(pointer, &function, Place::Global));
        });
        self.draft.replace(list.type_span, Type::Array(length, entry.into()).to_string());
    }

    pub(super) fn aliasee(&mut self, alias: &ir::Global, value: &Value) {
        let goal = self.outline.goal;
        let space = self.outline.global(alias.name).map_or(0, |global| global.space);
        let of = Type::Pointer { space, pointee: None };
        self.value(&of, value, Place::Global);
        if goal.has_byte_pointers()
            && let Some(to) = self.point(&of, value, &goal.spelled(&alias.of), Place::Global)
        {
            // A cast or an offset has no type in front.
            let spelled = self.draft.take(value.span);
            let typed =
                if spelled.starts_with('@') { format!(", {to} {spelled}") } else { format!(", {spelled}") };
            self.draft.replace(Span::new(alias.type_span.end(), value.span.end()), typed);
        }
    }
}
