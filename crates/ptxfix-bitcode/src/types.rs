//! The table of types.

use rustc_hash::FxHashMap;

use crate::bitstream::{Operands, Record};
use crate::budget::Budget;
use crate::error::{Error, Result, entry};
use crate::flags;
use crate::spelling::{self, list, when};

/// An index into the table.
pub(crate) type TypeId = u64;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    /// A type that is one word and has no numbers as values, such as `void` or `metadata`.
    Keyword(&'static str),
    Integer(u64),
    Float(&'static str),
    /// An opaque pointer has no pointee.
    Pointer {
        pointee: Option<TypeId>,
        space: u64,
    },
    Array {
        length: u64,
        element: TypeId,
    },
    Vector {
        length: u64,
        element: TypeId,
        is_scalable: bool,
    },
    Struct {
        fields: Vec<TypeId>,
        is_packed: bool,
    },
    /// A struct whose fields are not known.
    Opaque,
    Function {
        result: TypeId,
        parameters: Vec<TypeId>,
        is_variadic: bool,
    },
    Target {
        name: String,
        types: Vec<TypeId>,
        numbers: Vec<u64>,
    },
}

pub(crate) struct Types<'a> {
    types: Vec<Type>,
    /// How each type is spelled where it is used.
    texts: Vec<String>,
    /// The structs that have a name or a number.
    identified: Vec<TypeId>,
    /// The ids of all the other types.
    ids: FxHashMap<Type, TypeId>,
    budget: &'a Budget,
}

impl<'a> Types<'a> {
    pub fn read(records: &[Record], budget: &'a Budget) -> Result<Self> {
        const ENTRY_COUNT: u64 = 1;
        const OPAQUE: u64 = 6;
        const NAME: u64 = 19;
        const NAMED_STRUCT: u64 = 20;
        let mut table = Self {
            types: Vec::new(),
            texts: Vec::new(),
            identified: Vec::new(),
            ids: FxHashMap::default(),
            budget,
        };
        let (mut next_name, mut numbers) = (Vec::new(), 0..);
        for record in records.iter().filter(|record| record.code != ENTRY_COUNT) {
            if record.code == NAME {
                next_name = record.from(0).bytes();
                continue;
            }
            let (id, name) = (table.types.len() as TypeId, std::mem::take(&mut next_name));
            let ty = Type::read(record, &name)?;
            if matches!(record.code, OPAQUE | NAMED_STRUCT) {
                table.identified.push(id);
                table.texts.push(match name.is_empty() {
                    true => format!("%{}", numbers.next().unwrap_or(0u64)),
                    false => spelling::name('%', &name),
                });
            } else {
                table.ids.insert(ty.clone(), id);
                table.texts.push(String::new());
            }
            table.types.push(ty);
        }
        // Only an identified struct can be used before its entry, and its text is its name.
        for index in 0..table.types.len() {
            if table.texts[index].is_empty() {
                table.texts[index] = table.spell(&table.types[index])?;
            }
        }
        Ok(table)
    }

    pub fn get(&self, id: TypeId) -> Result<&Type> {
        entry(&self.types, id)
    }

    pub fn text(&self, id: TypeId) -> Result<&str> {
        match entry(&self.texts, id)?.as_str() {
            "" => Err(Error::Damaged("a type contains itself")),
            text => self.budget.copy(text),
        }
    }

    /// The id of an instruction's or a global's type. The table has each of those, though no record may name it.
    pub fn find(&self, ty: &Type) -> Result<TypeId> {
        self.ids.get(ty).copied().ok_or(Error::Damaged("the type of a value is not in the table of types"))
    }

    pub fn pointer_to(&self, pointee: TypeId, space: u64) -> Result<TypeId> {
        let pointer = |pointee| self.find(&Type::Pointer { pointee, space });
        pointer(None).or_else(|_| pointer(Some(pointee)))
    }

    /// The type that a typed pointer points at.
    pub fn pointee(&self, pointer: TypeId) -> Result<TypeId> {
        match self.get(pointer)? {
            &Type::Pointer { pointee: Some(pointee), .. } => Ok(pointee),
            _ => Err(Error::Damaged("a typed pointer is missing")),
        }
    }

    /// The address space of a pointer, or of a vector of pointers.
    pub fn space(&self, pointer: TypeId) -> Result<u64> {
        match self.get(self.scalar(pointer)?)? {
            &Type::Pointer { space, .. } => Ok(space),
            _ => Err(Error::Damaged("an address is no pointer")),
        }
    }

    /// The type of a vector's lanes. Any other type is its own.
    pub fn scalar(&self, id: TypeId) -> Result<TypeId> {
        Ok(if let &Type::Vector { element, .. } = self.get(id)? { element } else { id })
    }

    /// The vector of `element` with as many lanes as `shape` has, or `element` itself if `shape` is no vector.
    pub fn shaped_like(&self, shape: TypeId, element: TypeId) -> Result<TypeId> {
        match self.get(shape)? {
            &Type::Vector { length, is_scalable, .. } => {
                self.find(&Type::Vector { length, element, is_scalable })
            }
            _ => Ok(element),
        }
    }

    /// The type of a field of a struct, or of any element of an array or a vector.
    pub fn element(&self, aggregate: TypeId, index: u64) -> Result<TypeId> {
        match self.get(aggregate)? {
            Type::Struct { fields, .. } => entry(fields, index).copied(),
            &Type::Array { element, .. } | &Type::Vector { element, .. } => Ok(element),
            _ => Err(Error::Damaged("a type that has no elements is indexed")),
        }
    }

    pub fn is(&self, id: TypeId, keyword: &'static str) -> bool {
        self.get(id) == Ok(&Type::Keyword(keyword))
    }

    pub fn is_float(&self, id: TypeId) -> Result<bool> {
        Ok(matches!(self.get(self.scalar(id)?)?, Type::Float(_)))
    }

    /// The lines that define the identified structs.
    pub fn definitions(&self) -> Result<String> {
        let line = |&id: &TypeId| Ok(format!("{} = type {}\n", self.text(id)?, self.spell(self.get(id)?)?));
        self.identified.iter().map(line).collect()
    }

    fn spell(&self, ty: &Type) -> Result<String> {
        let texts = |ids: &[TypeId]| list(ids.iter().map(|&id| self.text(id)));
        Ok(match ty {
            &Type::Keyword(word) | &Type::Float(word) => word.to_owned(),
            Type::Integer(width) => format!("i{width}"),
            &Type::Pointer { pointee, space } => {
                let space = flags::address_space(space, 0);
                match pointee {
                    Some(pointee) => format!("{}{space}*", self.text(pointee)?),
                    None => format!("ptr{space}"),
                }
            }
            &Type::Array { length, element } => format!("[{length} x {}]", self.text(element)?),
            &Type::Vector { length, element, is_scalable } => {
                format!("<{}{length} x {}>", when(is_scalable, "vscale x "), self.text(element)?)
            }
            Type::Struct { fields, is_packed } => braced(&texts(fields)?, *is_packed),
            Type::Opaque => "opaque".to_owned(),
            Type::Function { result, parameters, is_variadic } => {
                format!("{} ({})", self.text(*result)?, with_dots(texts(parameters)?, *is_variadic))
            }
            Type::Target { name, types, numbers } => {
                let types = types.iter().map(|&id| self.text(id).map(str::to_owned));
                let parameters = types.chain(numbers.iter().map(|number| Ok(number.to_string())));
                format!("target({})", list(std::iter::once(Ok(name.clone())).chain(parameters))?)
            }
        })
    }
}

impl Type {
    /// Reads one entry of the table. `name` is what the record before it gave.
    fn read(record: &Record, name: &[u8]) -> Result<Self> {
        let ids = |operands: Operands| operands.0.to_vec();
        Ok(match record.code {
            2 => Self::Keyword("void"),
            3 => Self::Float("float"),
            4 => Self::Float("double"),
            5 => Self::Keyword("label"),
            6 => Self::Opaque,
            7 => Self::Integer(record.get(0)?),
            8 => Self::Pointer { pointee: Some(record.get(0)?), space: record.optional(1) },
            10 => Self::Float("half"),
            11 => Self::Array { length: record.get(0)?, element: record.get(1)? },
            12 => Self::Vector {
                length: record.get(0)?,
                element: record.get(1)?,
                is_scalable: record.optional(2) != 0,
            },
            13 => Self::Float("x86_fp80"),
            14 => Self::Float("fp128"),
            15 => Self::Float("ppc_fp128"),
            16 => Self::Keyword("metadata"),
            17 => Self::Keyword("x86_mmx"),
            18 | 20 => Self::Struct { is_packed: record.get(0)? != 0, fields: ids(record.from(1)) },
            21 => Self::Function {
                is_variadic: record.get(0)? != 0,
                result: record.get(1)?,
                parameters: ids(record.from(2)),
            },
            22 => Self::Keyword("token"),
            23 => Self::Float("bfloat"),
            24 => Self::Keyword("x86_amx"),
            25 => Self::Pointer { pointee: None, space: record.get(0)? },
            26 => {
                let mut operands = record.from(1);
                let types = ids(operands.take(record.get(0)?)?);
                Self::Target { name: spelling::quoted(name), types, numbers: ids(operands) }
            }
            code => return Err(Error::Unknown("type", code)),
        })
    }
}

/// Puts the fields of a struct, or of a constant of one, between their brackets.
pub(crate) fn braced(fields: &str, is_packed: bool) -> String {
    let pad = when(!fields.is_empty(), " ");
    format!("{}{{{pad}{fields}{pad}}}{}", when(is_packed, "<"), when(is_packed, ">"))
}

/// Ends a list of parameters with `...`, if its function is variadic.
pub(crate) fn with_dots(parameters: String, is_variadic: bool) -> String {
    let dots = when(is_variadic, if parameters.is_empty() { "..." } else { ", ..." });
    parameters + dots
}
