//! Types, and how IR spells them.

use std::fmt;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Half,
    BFloat,
    Float,
    Double,
    /// A float type wider than `double`.
    Wide(WideFloat),
    Int(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WideFloat {
    Fp128,
    X86Fp80,
    PpcFp128,
}

impl WideFloat {
    pub fn name(self) -> &'static str {
        match self {
            Self::Fp128 => "fp128",
            Self::X86Fp80 => "x86_fp80",
            Self::PpcFp128 => "ppc_fp128",
        }
    }
}

impl Scalar {
    pub fn named(word: &[u8]) -> Option<Self> {
        match word.strip_prefix(b"i") {
            Some(bits) => super::lex::number(bits).map(Self::Int),
            None => Self::float_named(word),
        }
    }

    pub fn float_named(word: &[u8]) -> Option<Self> {
        Some(match word {
            b"half" => Self::Half,
            b"bfloat" => Self::BFloat,
            b"float" => Self::Float,
            b"double" => Self::Double,
            b"fp128" => Self::Wide(WideFloat::Fp128),
            b"x86_fp80" => Self::Wide(WideFloat::X86Fp80),
            b"ppc_fp128" => Self::Wide(WideFloat::PpcFp128),
            _ => return None,
        })
    }

    pub fn is_float(self) -> bool {
        !matches!(self, Self::Int(_))
    }

    /// Whether it is a float type below `float`.
    pub fn is_narrow(self) -> bool {
        matches!(self, Self::Half | Self::BFloat)
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::Wide(_) => 128,
            Self::Int(bits) => bits,
        }
    }

    /// Its part of an intrinsic's name.
    pub fn suffix(self) -> String {
        match self {
            Self::BFloat => "bf16".to_owned(),
            Self::Int(bits) => format!("i{bits}"),
            _ => format!("f{}", self.bits()),
        }
    }
}

/// A parser interns what its compound types are made of, so a copy is cheap, and equal ones compare by address.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    /// A scalar, or a vector of so many lanes.
    Value(Scalar, Option<u32>),
    /// An opaque pointer has no pointee.
    Pointer {
        space: u32,
        pointee: Option<Arc<Type>>,
    },
    /// A vector of so many of a pointer type.
    Pointers(u32, Arc<Type>),
    Struct(Arc<[Type]>),
    PackedStruct(Arc<[Type]>),
    Array(u64, Arc<Type>),
    Function(Arc<Signature>),
    Label,
    Metadata,
    Token,
    /// `...`, which is the last parameter of a variadic function.
    Variadic,
    /// A `%name`, without quotes that it does not need.
    Named(Arc<str>),
    /// Any other as it was spelled, such as a scalable vector or a target's own.
    Other(Arc<str>),
}

impl Type {
    pub const BOOL: Self = Self::int(1);
    pub const BYTE: Self = Self::int(8);
    pub const PTR: Self = Self::Pointer { space: 0, pointee: None };
    /// The most lanes that ptxfix takes in a vector.
    pub const MOST_LANES: u32 = 32_768;

    pub const fn int(bits: u32) -> Self {
        Self::Value(Scalar::Int(bits), None)
    }

    pub fn address_space(&self) -> Option<u32> {
        if let Self::Pointer { space, .. } = *self { Some(space) } else { None }
    }

    pub fn scalar(scalar: Scalar) -> Self {
        Self::Value(scalar, None)
    }

    pub fn pointer_to(pointee: Self) -> Self {
        Self::Pointer { space: 0, pointee: Some(Arc::new(pointee)) }
    }

    /// The members of a literal struct. `void` has none, and any other type is its own only one.
    pub fn members(&self) -> &[Self] {
        match self {
            Self::Void => &[],
            Self::Struct(members) => members,
            single => std::slice::from_ref(single),
        }
    }

    /// How many lanes it has, if it is a vector.
    pub fn lanes(&self) -> Option<u32> {
        match *self {
            Self::Value(_, lanes) => lanes,
            Self::Pointers(lanes, _) => Some(lanes),
            _ => None,
        }
    }

    /// The type of a vector's lanes, or else the type itself.
    pub fn lane(&self) -> Self {
        match self {
            Self::Value(scalar, _) => Self::scalar(*scalar),
            Self::Pointers(_, pointer) => (**pointer).clone(),
            _ => self.clone(),
        }
    }

    /// The type of a lane, or a vector of so many of them.
    pub fn with_lanes(&self, lanes: Option<u32>) -> Self {
        match (self.lane(), lanes) {
            (Self::Value(scalar, _), _) => Self::Value(scalar, lanes),
            (pointer @ Self::Pointer { .. }, Some(lanes)) => Self::Pointers(lanes, Arc::new(pointer)),
            (lane, _) => lane,
        }
    }

    /// The same type, with each of the types that it is directly made of changed. A pointee stays.
    pub fn map_parts(&self, change: &impl Fn(&Self) -> Self) -> Self {
        let all = |parts: &[Self]| Vec::from_iter(parts.iter().map(change));
        match self {
            Self::Pointers(lanes, pointer) => Self::Pointers(*lanes, Arc::new(change(pointer))),
            Self::Struct(members) => Self::Struct(all(members).into()),
            Self::PackedStruct(members) => Self::PackedStruct(all(members).into()),
            Self::Array(length, element) => Self::Array(*length, Arc::new(change(element))),
            Self::Function(signature) => Self::Function(Arc::new(Signature {
                result: change(&signature.result),
                parameters: all(&signature.parameters),
            })),
            _ => self.clone(),
        }
    }

    /// Whether it is, or has as an element, a type that fits. What a pointer points to does not count.
    pub fn holds(&self, fits: &impl Fn(&Self) -> bool) -> bool {
        fits(self)
            || match self {
                Self::Struct(members) | Self::PackedStruct(members) => {
                    members.iter().any(|member| member.holds(fits))
                }
                Self::Array(_, element) => element.holds(fits),
                _ => false,
            }
    }

    /// The first scalar that fits among all that it spells, also behind a pointer.
    pub fn find_scalar(&self, fits: &dyn Fn(Scalar) -> bool) -> Option<Scalar> {
        match self {
            Self::Value(scalar, _) => Some(*scalar).filter(|&scalar| fits(scalar)),
            Self::Pointer { pointee: Some(inner), .. } | Self::Pointers(_, inner) | Self::Array(_, inner) => {
                inner.find_scalar(fits)
            }
            Self::Struct(members) | Self::PackedStruct(members) => {
                members.iter().find_map(|member| member.find_scalar(fits))
            }
            Self::Function(signature) => signature.types().find_map(|ty| ty.find_scalar(fits)),
            _ => None,
        }
    }

    /// Equality, where an opaque pointer points to anything.
    pub fn agrees_with(&self, other: &Self) -> bool {
        match (self, other) {
            (
                Self::Pointer { space, pointee },
                Self::Pointer { space: other_space, pointee: other_pointee },
            ) => {
                space == other_space
                    && (pointee.is_none() || other_pointee.is_none() || pointee == other_pointee)
            }
            (Self::Pointers(lanes, one), Self::Pointers(other_lanes, other)) => {
                lanes == other_lanes && one.agrees_with(other)
            }
            _ => self == other,
        }
    }

    /// The type as a module with opaque pointers spells it, if `opaque`.
    pub fn spelled(&self, opaque: bool) -> Self {
        match self {
            Self::Pointer { space, .. } if opaque => Self::Pointer { space: *space, pointee: None },
            _ => self.clone(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: Type,
    pub parameters: Vec<Type>,
}

impl Signature {
    /// `void ()`
    pub const EMPTY: Self = Self { result: Type::Void, parameters: Vec::new() };

    pub fn is_variadic(&self) -> bool {
        self.parameters.last() == Some(&Type::Variadic)
    }

    /// The parameters' types, and then the result's.
    pub fn types(&self) -> impl Iterator<Item = &Type> {
        self.parameters.iter().chain([&self.result])
    }

    pub fn agrees_with(&self, other: &Self) -> bool {
        self.result.agrees_with(&other.result)
            && self.parameters.len() == other.parameters.len()
            && self.parameters.iter().zip(&other.parameters).all(|(one, other)| one.agrees_with(other))
    }

    /// The signature as a module with opaque pointers spells it, if `opaque`.
    pub fn spelled(&self, opaque: bool) -> Self {
        let parameters = self.parameters.iter().map(|parameter| parameter.spelled(opaque)).collect();
        Self { result: self.result.spelled(opaque), parameters }
    }

    /// The first float type among the parameters and the result.
    pub fn precision(&self) -> Option<Scalar> {
        self.types().find_map(|part| match part {
            Type::Value(scalar, _) if scalar.is_float() => Some(*scalar),
            _ => None,
        })
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Half => f.write_str("half"),
            Self::BFloat => f.write_str("bfloat"),
            Self::Float => f.write_str("float"),
            Self::Double => f.write_str("double"),
            Self::Wide(wide) => f.write_str(wide.name()),
            Self::Int(bits) => write!(f, "i{bits}"),
        }
    }
}

fn list(types: &[Type]) -> String {
    types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Value(scalar, None) => scalar.fmt(f),
            Self::Value(scalar, Some(lanes)) => write!(f, "<{lanes} x {scalar}>"),
            Self::Pointer { space: 0, pointee: None } => f.write_str("ptr"),
            Self::Pointer { space, pointee: None } => write!(f, "ptr addrspace({space})"),
            Self::Pointer { space: 0, pointee: Some(pointee) } => write!(f, "{pointee}*"),
            Self::Pointer { space, pointee: Some(pointee) } => write!(f, "{pointee} addrspace({space})*"),
            Self::Pointers(lanes, pointer) => write!(f, "<{lanes} x {pointer}>"),
            Self::Struct(members) => write!(f, "{{ {} }}", list(members)),
            Self::PackedStruct(members) => write!(f, "<{{ {} }}>", list(members)),
            Self::Array(length, element) => write!(f, "[{length} x {element}]"),
            Self::Function(signature) => signature.fmt(f),
            Self::Label => f.write_str("label"),
            Self::Metadata => f.write_str("metadata"),
            Self::Token => f.write_str("token"),
            Self::Variadic => f.write_str("..."),
            Self::Named(spelling) | Self::Other(spelling) => f.write_str(spelling),
        }
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.result, list(&self.parameters))
    }
}
