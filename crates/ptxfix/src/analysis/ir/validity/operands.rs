//! The types that each opcode takes, in an instruction and in a constant expression alike.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Operand, Scalar, Type, ValueKind};

use super::locals::{LABEL, shown};
use super::{Checker, Fault};
use crate::text::quoted;

pub(super) struct Operation<'o> {
    /// The opcode.
    pub at: Span,
    pub operands: &'o [Operand],
    /// The type that it converts to, loads, allocates or indexes.
    pub own: Option<&'o Type>,
}

/// The plural ones also take a vector.
#[derive(Clone, Copy)]
pub(super) enum Class {
    Integer,
    Integers,
    Floats,
    Pointer,
    Pointers,
    IntegersOrPointers,
    Condition,
    Conditions,
    Vector,
    Mask,
    Label,
    Sized,
}

impl Class {
    /// A type that ptxfix does not look into is in every class.
    #[inline]
    pub fn has(self, of: &Type) -> bool {
        use Class::*;
        match (self, of) {
            (Label, _) => *of == LABEL,
            (_, Type::Other(name)) if !name.starts_with('%') => true,
            (Sized, _) => {
                !matches!(of, Type::Void | Type::Function(_) | Type::Keyword("label" | "metadata" | "token"))
            }
            (Vector, _) => of.lanes().is_some(),
            (Floats, Type::Value(scalar, _)) => scalar.is_float(),
            (Integer, Type::Value(Scalar::Int(_), None))
            | (Integers | IntegersOrPointers, Type::Value(Scalar::Int(_), _))
            | (Pointer, Type::Pointer { .. })
            | (Pointers | IntegersOrPointers, Type::Pointer { .. } | Type::Pointers(..))
            | (Condition, Type::Value(Scalar::Int(1), None))
            | (Conditions, Type::Value(Scalar::Int(1), _))
            | (Mask, Type::Value(Scalar::Int(32), Some(_))) => true,
            _ => false,
        }
    }

    fn described(self) -> &'static str {
        match self {
            Self::Integer | Self::Integers => "an integer",
            Self::Floats => "a float",
            Self::Pointer | Self::Pointers => "a pointer",
            Self::IntegersOrPointers => "an integer or a pointer",
            Self::Condition | Self::Conditions => "an `i1`",
            Self::Vector => "a vector",
            Self::Mask => "a vector of `i32`",
            Self::Label => "a `label`",
            Self::Sized => "a type that has a size",
        }
    }
}

impl Checker<'_> {
    #[inline]
    pub(super) fn expect(&mut self, opcode: Span, operand: &Operand, class: Class) {
        if !class.has(self.types.unabbreviated(&operand.of)) {
            let (name, wanted) = (quoted(opcode.of(self.text)), class.described());
            self.report(
                Fault::Type,
                operand.type_span,
                format!("{name} takes {wanted} here, and not {}", shown(&operand.of)),
            );
        }
    }

    #[inline]
    pub(super) fn expect_same(&mut self, operand: &Operand, wanted: &Type, what: &str) {
        if operand.of == *wanted {
        } else if self.types.are_alike(&operand.of, wanted) {
            self.loose_pointer(operand.type_span, &operand.of, wanted);
        } else {
            self.report(
                Fault::Type,
                operand.type_span,
                format!("this is {}, and {what} is {}", shown(&operand.of), shown(wanted)),
            );
        }
    }

    pub(super) fn operation(&mut self, operation: &Operation<'_>) {
        use Class::*;
        let &Operation { at, operands, own } = operation;
        let opcode = at.of(self.text);
        // The classes of the first operands, and of any others.
        let (first, others): (&[Class], Option<Class>) = match opcode {
            b"add" | b"sub" | b"mul" | b"udiv" | b"sdiv" | b"urem" | b"srem" | b"shl" | b"lshr" | b"ashr"
            | b"and" | b"or" | b"xor" => (&[Integers], None),
            b"fadd" | b"fsub" | b"fmul" | b"fdiv" | b"frem" | b"fneg" | b"fcmp" => (&[Floats], None),
            b"icmp" => (&[IntegersOrPointers], None),
            b"select" => (&[Conditions], None),
            b"load" | b"atomicrmw" | b"va_arg" => (&[Pointer], None),
            b"cmpxchg" => (&[Pointer, IntegersOrPointers], None),
            b"store" => (&[Sized, Pointer], None),
            b"alloca" => (&[Integer], None),
            b"getelementptr" => (&[Pointers], Some(Integers)),
            b"extractelement" => (&[Vector, Integer], None),
            b"insertelement" => (&[Vector, Sized, Integer], None),
            b"shufflevector" => (&[Vector, Vector, Mask], None),
            b"br" if operands.len() > 1 => (&[Condition], Some(Label)),
            b"switch" => return self.switch(at, operands),
            b"call" => return,
            _ => return self.cast(operation),
        };
        for (index, operand) in operands.iter().enumerate() {
            first
                .get(index)
                .copied()
                .or(others)
                .into_iter()
                .for_each(|class| self.expect(at, operand, class));
        }
        if let Some(of) = own.filter(|of| !Sized.has(of)) {
            self.report(
                Fault::Type,
                at,
                format!("{} takes a type that has a size, and not {}", quoted(opcode), shown(of)),
            );
        }
        match (opcode, operands) {
            (b"select", [condition, one, other]) => {
                self.expect_same(other, &one.of, "the other choice");
                if condition
                    .of
                    .lanes()
                    .is_some_and(|lanes| self.types.unabbreviated(&one.of).lanes() != Some(lanes))
                {
                    self.report(
                        Fault::Type,
                        condition.type_span,
                        "the condition and the choices differ in their lanes".to_owned(),
                    );
                }
            }
            (b"insertelement", [vector, lane, _]) if vector.of.lanes().is_some() => {
                self.expect_same(lane, &vector.of.lane(), "a lane of the vector")
            }
            (b"shufflevector", [one, other, _]) => self.expect_same(other, &one.of, "the other vector"),
            (b"cmpxchg", [pointer, old, new]) => {
                self.expect_same(new, &old.of, "the value that it expects");
                self.pointee(pointer, &old.of);
            }
            (b"store", [value, pointer]) | (b"atomicrmw", [pointer, value]) => {
                self.pointee(pointer, &value.of)
            }
            (b"load" | b"getelementptr", [pointer, indexes @ ..]) if let Some(of) = own => {
                self.pointee(pointer, of);
                if indexes.len() > 1 {
                    self.indexes(of, indexes);
                }
            }
            _ => {}
        }
    }

    /// A typed pointer has to point to what is accessed through it.
    fn pointee(&mut self, pointer: &Operand, accessed: &Type) {
        if let Type::Pointer { pointee: Some(pointee), .. } = &pointer.of
            && **pointee != *accessed
        {
            self.loose_pointer(pointer.type_span, pointee, accessed);
        }
    }

    fn indexes(&mut self, of: &Type, indexes: &[Operand]) {
        let Err((index, outer)) = self.types.indexed(self.text, of, indexes) else { return };
        let message = match self.types.resolved(&outer) {
            Type::Other(_) => return,
            Type::Struct(members) | Type::PackedStruct(members) => {
                format!("an index into {} has to be a constant `i32` below {}", shown(&outer), members.len())
            }
            _ => format!("{} has no parts for this index to choose from", shown(&outer)),
        };
        self.report(Fault::Type, index.value.span, message);
    }

    fn switch(&mut self, at: Span, operands: &[Operand]) {
        let mut values = Vec::new();
        self.expect(at, &operands[0], Class::Integer);
        for (index, [value, target]) in operands.as_chunks().0.iter().enumerate() {
            self.expect_same(value, &operands[0].of, "the value that it switches on");
            self.expect(at, target, Class::Label);
            match value.value.kind {
                _ if index == 0 => {}
                ValueKind::Local => {
                    _ = self.report(Fault::Type, value.value.span, "a case has to be a constant".to_owned())
                }
                _ => values.push((value.value.span.of(self.text), value.value.span)),
            }
        }
        values.sort_unstable();
        for pair in values.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            let message = format!("this `switch` has the case {} twice", quoted(pair[1].0));
            self.report(Fault::Redefined, pair[1].1, message).definition = pair[0].1;
        }
    }

    fn cast(&mut self, &Operation { at, operands, own }: &Operation<'_>) {
        let ([operand], Some(own)) = (operands, own) else { return };
        let (from, to) = (self.types.unabbreviated(&operand.of), self.types.unabbreviated(own));
        if let Some((false, does)) = casts(at.of(self.text), from, to) {
            let name = quoted(at.of(self.text));
            self.report(
                Fault::Type,
                at,
                format!("{name} cannot turn {} into {}", shown(&operand.of), shown(own)),
            )
            .advise(format!("{name} {does}"));
        }
    }
}

/// Whether a cast takes two types, and what it does. Nothing for another opcode, or a type that goes unchecked.
fn casts(opcode: &[u8], from: &Type, to: &Type) -> Option<(bool, &'static str)> {
    use Class::*;
    if [from, to].iter().any(|of| {
        matches!(of, Type::Keyword("x86_mmx" | "x86_amx"))
            || matches!(of, Type::Other(name) if !name.starts_with('%'))
    }) {
        return None;
    }
    let between =
        |first: Class, second: Class| first.has(from) && second.has(to) && from.lanes() == to.lanes();
    let bits = |of: &Type| match of {
        Type::Value(Scalar::Wide("x86_fp80"), lanes) => 80 * u64::from(lanes.unwrap_or(1)),
        Type::Value(scalar, lanes) => u64::from(scalar.bits()) * u64::from(lanes.unwrap_or(1)),
        _ => 0,
    };
    let space = |of: &Type| if let Type::Pointer { space, .. } = of.lane() { Some(space) } else { None };
    Some(match opcode {
        b"trunc" => (between(Integers, Integers) && bits(from) > bits(to), "narrows an integer"),
        b"zext" | b"sext" => (between(Integers, Integers) && bits(from) < bits(to), "widens an integer"),
        b"fptrunc" => (between(Floats, Floats) && bits(from) > bits(to), "narrows a float"),
        b"fpext" => (between(Floats, Floats) && bits(from) < bits(to), "widens a float"),
        b"uitofp" | b"sitofp" => (between(Integers, Floats), "turns an integer into a float"),
        b"fptoui" | b"fptosi" => (between(Floats, Integers), "turns a float into an integer"),
        b"inttoptr" => (between(Integers, Pointers), "turns an integer into a pointer"),
        b"ptrtoint" | b"ptrtoaddr" => (between(Pointers, Integers), "turns a pointer into an integer"),
        b"addrspacecast" => {
            (between(Pointers, Pointers) && space(from) != space(to), "changes a pointer's address space")
        }
        b"bitcast" if space(from).is_some() => (
            space(from) == space(to) && from.lanes().unwrap_or(1) == to.lanes().unwrap_or(1),
            "keeps a pointer in its address space; there are `addrspacecast` and `ptrtoint`",
        ),
        b"bitcast" => {
            (bits(from) > 0 && bits(from) == bits(to), "keeps the number of bits, and makes no pointer")
        }
        _ => return None,
    })
}
