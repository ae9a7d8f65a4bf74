//! The named types of a module, and the questions about types that need them.

use std::borrow::Cow;
use std::sync::Arc;

use ptxfix_syntax::ir::{Operand, Parser, Scalar, Statement, StatementKind, Type, ValueKind, lex, type_name};
use rustc_hash::FxHashMap;

/// How far named types are followed, since one may contain itself.
const DEEPEST: u32 = 16;

/// The body of each named type, by its `%name`. An opaque one has none. The parts of a module share them.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Types(Arc<FxHashMap<String, Option<Type>>>);

impl Types {
    /// Those above the first variable or function, which is where LLVM prints them.
    pub fn at_top_of(text: &[u8]) -> Self {
        let mut types = Self::default();
        let is_above = |statement: &Statement| {
            !matches!(statement.kind, StatementKind::Global(_) | StatementKind::Function(_))
        };
        Parser::new(text).take_while(is_above).for_each(|statement| _ = types.define(text, &statement));
        types
    }

    /// Enters a statement if it defines a type. Tells whether the name had one already.
    pub fn define(&mut self, text: &[u8], statement: &Statement) -> bool {
        let StatementKind::TypeDefinition(body) = &statement.kind else { return false };
        let name = type_name(lex::token(text, statement.span.start()).span.of(text));
        Arc::make_mut(&mut self.0).insert(name, body.clone()).is_some()
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// The body of a named type, or else the type itself.
    pub fn resolved<'s>(&'s self, of: &'s Type) -> &'s Type {
        match of {
            Type::Other(name) => self.0.get(name).and_then(Option::as_ref).unwrap_or(of),
            _ => of,
        }
    }

    pub fn is_struct(&self, of: &Type) -> bool {
        matches!(self.resolved(of), Type::Struct(_) | Type::PackedStruct(_))
    }

    /// The bytes that NVPTX aligns a type to, where that is plain.
    pub fn alignment(&self, of: &Type) -> Option<u32> {
        self.alignment_within(of, DEEPEST)
    }

    fn alignment_within(&self, of: &Type, depth: u32) -> Option<u32> {
        let inner = |part| self.alignment_within(part, depth.checked_sub(1)?);
        match self.resolved(of) {
            Type::Value(scalar, lanes) => {
                scalar.bits().checked_mul(lanes.unwrap_or(1))?.div_ceil(8).checked_next_power_of_two()
            }
            Type::Pointer { .. } => Some(8),
            Type::Array(_, element) => inner(element),
            Type::Struct(members) => {
                members.iter().try_fold(1, |most, member| Some(inner(member)?.max(most)))
            }
            Type::PackedStruct(_) => Some(1),
            _ => None,
        }
    }

    /// What a name stands for, but a named struct stays, since it equals no other type.
    #[inline]
    pub fn unabbreviated<'s>(&'s self, of: &'s Type) -> &'s Type {
        match self.resolved(of) {
            Type::Struct(_) | Type::PackedStruct(_) => of,
            resolved => resolved,
        }
    }

    /// Whether two types are one to a release that has only opaque pointers.
    pub fn are_alike(&self, one: &Type, other: &Type) -> bool {
        one == other || self.opaque(one, 0) == self.opaque(other, 0)
    }

    fn opaque(&self, of: &Type, depth: u32) -> Type {
        match self.unabbreviated(of) {
            whole if depth > DEEPEST => whole.clone(),
            &Type::Pointer { space, .. } => Type::Pointer { space, pointee: None },
            whole => whole.map_parts(&|part| self.opaque(part, depth + 1)),
        }
    }

    /// What an index leads to in an aggregate or a vector. That of a struct has to be known.
    pub fn member<'s>(&'s self, of: &'s Type, index: Option<u32>) -> Option<Cow<'s, Type>> {
        match self.resolved(of) {
            Type::Struct(members) | Type::PackedStruct(members) => {
                members.get(index? as usize).map(Cow::Borrowed)
            }
            Type::Array(_, element) => Some(Cow::Borrowed(element)),
            vector => vector.lanes().map(|_| Cow::Owned(vector.lane())),
        }
    }

    /// What the result of a `getelementptr` points to, or else the index that leads nowhere and what it indexes.
    pub fn indexed<'o>(
        &self,
        text: &[u8],
        of: &Type,
        indexes: &'o [Operand],
    ) -> Result<Type, (&'o Operand, Type)> {
        indexes.iter().skip(1).try_fold(of.clone(), |outer, index| {
            let is_narrow = matches!(self.resolved(&index.of), Type::Value(Scalar::Int(32), _));
            let number = constant_index(text, index).filter(|_| is_narrow);
            self.member(&outer, number).map(Cow::into_owned).ok_or((index, outer))
        })
    }
}

/// The number in a constant index, or in each lane of it.
fn constant_index(text: &[u8], index: &Operand) -> Option<u32> {
    let spelled = index.value.span.of(text);
    match &index.value.kind {
        ValueKind::Number => lex::integer(spelled)?.try_into().ok(),
        ValueKind::Keyword => (spelled == b"zeroinitializer").then_some(0),
        ValueKind::Expression { opcode, operands, .. } if opcode.of(text) == b"splat" => {
            constant_index(text, operands.first()?)
        }
        ValueKind::Aggregate => {
            let mut last = None;
            Parser::elements_at(text, index.value.span.start(), |lane| last = constant_index(text, &lane));
            last
        }
        _ => None,
    }
}

/// The type that an instruction or a constant expression gives, where its operands tell. `own` is the one that it
/// names besides theirs.
pub(crate) fn result_of(
    opcode: &[u8],
    operands: &[Operand],
    own: Option<&Type>,
    types: &Types,
) -> Option<Type> {
    let operand = |index: usize| operands.get(index).map(|operand| types.unabbreviated(&operand.of));
    Some(match opcode {
        b"icmp" | b"fcmp" => Type::Value(Scalar::Int(1), operand(0)?.lanes()),
        b"select" | b"atomicrmw" => operand(1)?.clone(),
        b"cmpxchg" => Type::Struct(vec![operand(1)?.clone(), Type::scalar(Scalar::Int(1))]),
        b"extractelement" => Some(operand(0)?).filter(|vector| vector.lanes().is_some())?.lane(),
        b"shufflevector" => operand(0)?.with_lanes(Some(operand(2)?.lanes()?)),
        b"getelementptr" => {
            let lanes = (0..operands.len()).find_map(|index| operand(index)?.lanes());
            let Type::Pointer { space, .. } = operand(0)?.lane() else { return None };
            Type::Pointer { space, pointee: None }.with_lanes(lanes)
        }
        b"store" | b"fence" | b"ret" | b"br" | b"switch" | b"indirectbr" | b"resume" | b"unreachable"
        | b"cleanupret" | b"catchret" => Type::Void,
        b"catchpad" | b"cleanuppad" | b"catchswitch" => Type::Keyword("token"),
        b"extractvalue" | b"alloca" | b"splat" | b"ptrauth" => return None,
        _ => own.or(operand(0))?.clone(),
    })
}
