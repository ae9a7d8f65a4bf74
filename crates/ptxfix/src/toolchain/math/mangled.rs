//! The part of the Itanium mangling that OpenCL's and C++'s math overloads use.

use ptxfix_syntax::ir::{Scalar, Type};
use ptxfix_syntax::text::lists;

#[derive(Clone)]
pub(crate) struct Mangled<'a> {
    pub name: &'a str,
    pub parameters: Vec<Type>,
    pub is_unsigned: bool,
    pub is_in_std: bool,
}

/// Reads `_Z4modffPU3AS3f` as `modf(float, float addrspace(3)*)`. A class among the parameters,
/// or a namespace but `std`, makes it somebody else's function.
pub(super) fn parse(symbol: &str) -> Option<Mangled<'_>> {
    let rest = symbol.strip_prefix("_Z")?;
    let mut demangler =
        Demangler { rest: rest.strip_prefix("St").unwrap_or(rest), seen: Vec::new(), is_unsigned: false };
    let name = demangler.identifier()?;
    let mut parameters = Vec::new();
    while !demangler.rest.is_empty() {
        parameters.push(if demangler.eat("P") { demangler.pointer()? } else { demangler.value()? });
    }
    Some(Mangled { name, parameters, is_unsigned: demangler.is_unsigned, is_in_std: rest.starts_with("St") })
}

/// Whether a symbol is one that only an OpenCL program has: a function that tells a work-item where it is, or one with
/// an address space among its parameters.
pub(crate) fn is_only_in_opencl(symbol: &[u8]) -> bool {
    const WORK_ITEM: &str = "get_global_id get_local_id get_group_id get_global_size get_local_size \
        get_num_groups get_global_offset barrier";
    let Some(mangled) = str::from_utf8(symbol).ok().and_then(parse) else { return false };
    let has_space = |parameter: &Type| matches!(parameter, Type::Pointer { space: 1.., .. });
    lists(WORK_ITEM, mangled.name) && mangled.is_unsigned || mangled.parameters.iter().any(has_space)
}

struct Demangler<'a> {
    rest: &'a str,
    /// The vectors so far, to which `S_` and `S0_` refer.
    seen: Vec<Type>,
    is_unsigned: bool,
}

impl<'a> Demangler<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn number(&mut self) -> Option<u32> {
        let (digits, rest) = self.rest.split_at(self.rest.bytes().take_while(u8::is_ascii_digit).count());
        self.rest = rest;
        digits.parse().ok()
    }

    fn identifier(&mut self) -> Option<&'a str> {
        let length = self.number()?;
        let (name, rest) = self.rest.split_at_checked(length as usize)?;
        self.rest = rest;
        Some(name)
    }

    fn pointer(&mut self) -> Option<Type> {
        let space = match if self.eat("U") { self.identifier()? } else { "AS0" } {
            "CLglobal" => 1,
            "CLlocal" => 3,
            "CLconstant" => 4,
            "CLprivate" | "CLgeneric" => 0,
            numbered => numbered.strip_prefix("AS")?.parse().ok()?,
        };
        self.eat("K");
        Some(Type::Pointer { space, pointee: Some(self.value()?.into()) })
    }

    fn value(&mut self) -> Option<Type> {
        if self.eat("Dv") {
            let lanes = self.number().filter(|_| self.eat("_"))?;
            let vector = Type::Value(self.scalar()?, Some(lanes));
            self.seen.push(vector.clone());
            Some(vector)
        } else if self.eat("S") {
            let index = self.number().map_or(0, |index| index as usize + 1);
            self.eat("_").then(|| self.seen.get(index).cloned())?
        } else {
            self.scalar().map(Type::scalar)
        }
    }

    fn scalar(&mut self) -> Option<Scalar> {
        use Scalar::{BFloat, Double, Float, Half, Int};
        // `long double`, which is `e`, is a double on this target.
        #[rustfmt::skip]
        const CODES: [(&str, Scalar); 13] = [
            ("f", Float), ("d", Double), ("e", Double), ("Dh", Half), ("DF16_", Half), ("DF16b", BFloat), ("u6__bf16", BFloat),
            ("i", Int(32)), ("j", Int(32)), ("l", Int(64)), ("m", Int(64)), ("x", Int(64)), ("y", Int(64)),
        ];
        let (code, scalar) = CODES.into_iter().find(|(code, _)| self.eat(code))?;
        self.is_unsigned |= matches!(code, "j" | "m" | "y");
        Some(scalar)
    }
}
