//! Writes the instructions of a wrapper, in IR that LLVM 14 to 22 all read.

use crate::math::{Body, Scalar, Target, Type};

/// How a wrapper is written.
#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    pub opaque_pointers: bool,
    /// bfloat travels as `i16`, since llc before 19 can neither pass nor convert it.
    pub bfloat_as_bits: bool,
}

impl Dialect {
    pub fn carrier(self, of: &Type) -> Type {
        match of {
            Type::Value(Scalar::BFloat, lanes) if self.bfloat_as_bits => Type::Value(Scalar::Int(16), *lanes),
            Type::Struct(members) => {
                Type::Struct(members.iter().map(|member| self.carrier(member)).collect())
            }
            _ => of.clone(),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Value {
    pub of: Type,
    pub name: String,
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.of, self.name)
    }
}

/// Writes the instructions of one function.
pub(crate) struct Writer {
    dialect: Dialect,
    pub lines: Vec<String>,
    values: usize,
}

impl Writer {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, lines: Vec::new(), values: 0 }
    }

    pub fn emit(&mut self, of: Type, instruction: String) -> Value {
        let name = format!("%v{}", self.values);
        self.values += 1;
        self.lines.push(format!("  {name} = {instruction}"));
        Value { of, name }
    }

    fn cast(&mut self, opcode: &str, value: &Value, to: Scalar) -> Value {
        self.emit(Type::scalar(to), format!("{opcode} {value} to {to}"))
    }

    fn binary(&mut self, opcode: &str, left: &Value, right: impl std::fmt::Display) -> Value {
        let of = if opcode.contains("cmp") { Type::scalar(Scalar::Int(1)) } else { left.of.clone() };
        self.emit(of, format!("{opcode} {left}, {right}"))
    }

    fn select(&mut self, condition: &Value, then: &Value, otherwise: &Value) -> Value {
        self.emit(then.of.clone(), format!("select {condition}, {then}, {otherwise}"))
    }

    pub fn cast_pointer(&mut self, given: &Value, to: &Type) -> Value {
        let to = to.spelled(self.dialect.opaque_pointers);
        match (&given.of, &to) {
            _ if given.of.agrees_with(&to) => {
                Value { of: given.of.spelled(self.dialect.opaque_pointers), ..given.clone() }
            }
            (Type::Pointer { space: from, .. }, Type::Pointer { space, .. }) if from != space => {
                self.emit(to.clone(), format!("addrspacecast {given} to {to}"))
            }
            _ => self.emit(to.clone(), format!("bitcast {given} to {to}")),
        }
    }

    /// One lane of a parameter of type `own`, as the target takes it.
    pub fn input(&mut self, parameter: &Value, own: &Type, wanted: &Type, lane: u32) -> Value {
        let (Type::Value(own, _), Type::Value(wanted, _), Type::Value(carrier, lanes)) =
            (own, wanted, &parameter.of)
        else {
            return self.cast_pointer(parameter, wanted);
        };
        let mut value = match lanes {
            Some(_) => self.emit(Type::scalar(*carrier), format!("extractelement {parameter}, i32 {lane}")),
            None => parameter.clone(),
        };
        if !own.is_float() && own.bits() > wanted.bits() {
            for (comparison, bound) in [("icmp slt", i32::MAX), ("icmp sgt", i32::MIN)] {
                let is_inside = self.binary(comparison, &value, bound);
                value =
                    self.select(&is_inside, &value, &Value { of: value.of.clone(), name: bound.to_string() });
            }
        }
        self.convert(value, *own, *wanted)
    }

    pub fn convert(&mut self, value: Value, from: Scalar, to: Scalar) -> Value {
        let word = Scalar::Int(32);
        match (from, to) {
            _ if from == to => value,
            (Scalar::BFloat, _) if self.dialect.bfloat_as_bits => {
                let bits = self.cast("zext", &value, word);
                let bits = self.binary("shl", &bits, 16);
                self.cast("bitcast", &bits, to)
            }
            (_, Scalar::BFloat) if self.dialect.bfloat_as_bits => {
                // Round to nearest, ties to even. A NaN must not carry into the exponent.
                let bits = self.cast("bitcast", &value, word);
                let high = self.binary("lshr", &bits, 16);
                let odd = self.binary("and", &high, 1);
                let bias = self.binary("add", &odd, 0x7FFF);
                let sum = self.binary("add", &bits, &bias.name);
                let rounded = self.binary("lshr", &sum, 16);
                let quiet = self.binary("or", &high, 0x40);
                let is_nan = self.binary("fcmp uno", &value, &value.name);
                let chosen = self.select(&is_nan, &quiet, &rounded);
                self.cast("trunc", &chosen, Scalar::Int(16))
            }
            (Scalar::Int(_), Scalar::Int(1)) => self.binary("icmp ne", &value, 0),
            (Scalar::Int(_), _) => {
                self.cast(if from.bits() < to.bits() { "sext" } else { "trunc" }, &value, to)
            }
            _ => self.cast(if from.bits() < to.bits() { "fpext" } else { "fptrunc" }, &value, to),
        }
    }

    pub fn compute(&mut self, target: &Target, arguments: &[Value]) -> Value {
        let result = target.signature.result.clone();
        if let (Body::Comparison, [a, b], Type::Value(scalar, _)) = (target.body, arguments, &result) {
            return self.compare(&target.name, a, b, *scalar);
        }
        let list = arguments.iter().map(Value::to_string).collect::<Vec<_>>().join(", ");
        let call = format!("call {result} @{}({list})", target.name);
        if result == Type::Void {
            self.lines.push(format!("  {call}"));
            return Value { of: result, name: String::new() };
        }
        self.emit(result, call)
    }

    /// IEEE 754-2019's `minimum`, `maximum` and their `Number` forms, in which -0 is less than +0.
    fn compare(&mut self, operation: &str, a: &Value, b: &Value, scalar: Scalar) -> Value {
        let (order, merge) =
            if operation.starts_with("min") { ("fcmp olt", "or") } else { ("fcmp ogt", "and") };
        let is_first = self.binary(order, a, &b.name);
        let unequal = self.select(&is_first, a, b);
        let [a_bits, b_bits] = [a, b].map(|value| self.cast("bitcast", value, Scalar::Int(scalar.bits())));
        let merged = self.binary(merge, &a_bits, &b_bits.name);
        let equal = self.cast("bitcast", &merged, scalar);
        let is_equal = self.binary("fcmp oeq", a, &b.name);
        // So far, a NaN on either side gives `b`.
        let ordered = self.select(&is_equal, &equal, &unequal);
        let tested = if operation.ends_with("num") { b } else { a };
        let is_nan = self.binary("fcmp uno", tested, &tested.name);
        self.select(&is_nan, a, &ordered)
    }
}
