//! Builds a wrapper, in IR that LLVM 14 to 22 all read.

use ptxfix_syntax::ir::{Scalar, Signature, Type};

use crate::analysis::ir::Passed;

/// How a wrapper is written.
#[derive(Clone, Copy, Default)]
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

impl Value {
    pub fn constant(of: &Type, spelling: impl ToString) -> Self {
        Self { of: of.clone(), name: spelling.to_string() }
    }
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.of, self.name)
    }
}

fn list(values: &[Value]) -> String {
    values.iter().map(Value::to_string).collect::<Vec<_>>().join(", ")
}

/// A finished function that has no name yet.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Wrapper {
    pub result: Type,
    /// The text from the parameter list to the closing brace.
    pub lines: Vec<String>,
    /// The functions that it calls, which the module must declare.
    pub needs: Vec<(String, Signature)>,
}

/// Writes one function, which has one block unless it [repeats](Self::repeat) something.
pub(crate) struct Writer {
    dialect: Dialect,
    lines: Vec<String>,
    needs: Vec<(String, Signature)>,
    values: usize,
}

impl Writer {
    /// Opens a function that takes these types, and gives its parameters.
    pub fn new(dialect: Dialect, types: &[Type]) -> (Self, Vec<Value>) {
        let parameter = |(index, of)| Value { of: dialect.carrier(of), name: format!("%a{index}") };
        let parameters: Vec<Value> = types.iter().enumerate().map(parameter).collect();
        let lines = vec![format!("({}) alwaysinline {{", list(&parameters))];
        (Self { dialect, lines, needs: Vec::new(), values: 0 }, parameters)
    }

    /// The same for parameters that may be passed by copy.
    pub fn passing(dialect: Dialect, passed: &[Passed]) -> (Self, Vec<Value>) {
        let (mut writer, parameters) =
            Self::new(dialect, &Vec::from_iter(passed.iter().map(|own| own.of.clone())));
        let spelled = passed.iter().zip(&parameters).map(|(own, value)| format!("{own} {}", value.name));
        writer.lines[0] = format!("({}) alwaysinline {{", Vec::from_iter(spelled).join(", "));
        (writer, parameters)
    }

    /// Returns `result`, or nothing, and closes the function.
    pub fn finish(mut self, result: Option<Value>) -> Wrapper {
        let returned = result.as_ref().map_or("void".to_owned(), Value::to_string);
        self.lines.extend([format!("  ret {returned}"), "}".to_owned()]);
        Wrapper { result: result.map_or(Type::Void, |value| value.of), lines: self.lines, needs: self.needs }
    }

    /// Adds an instruction that gives a value of type `of`.
    pub fn emit(&mut self, of: Type, instruction: String) -> Value {
        self.values += 1;
        self.emit_named(&format!("v{}", self.values - 1), of, instruction)
    }

    pub fn emit_named(&mut self, name: &str, of: Type, instruction: String) -> Value {
        self.lines.push(format!("  %{name} = {instruction}"));
        Value { of, name: format!("%{name}") }
    }

    /// Adds a loop of one block, which is given the number of its round.
    pub fn repeat(&mut self, count: u32, body: impl FnOnce(&mut Self, &Value)) {
        self.lines.insert(1, "entry:".to_owned());
        self.lines.extend(["  br label %loop", "loop:"].map(str::to_owned));
        let word = Type::scalar(Scalar::Int(32));
        let round =
            self.emit_named("round", word.clone(), "phi i32 [ 0, %entry ], [ %next, %loop ]".to_owned());
        body(self, &round);
        let next = self.emit_named("next", word, format!("add {round}, 1"));
        let is_done = self.binary("icmp eq", &next, count);
        self.lines.extend([format!("  br {is_done}, label %done, label %loop"), "done:".to_owned()]);
    }

    pub fn pointer_to(&self, pointee: &Type) -> Type {
        Type::pointer_to(pointee.clone()).spelled(self.dialect.opaque_pointers)
    }

    /// Calls a function, and notes that it needs a declaration. A `void` result must not be used.
    pub fn call(&mut self, callee: &str, result: &Type, arguments: &[Value]) -> Value {
        if !self.needs.iter().any(|(known, _)| known == callee) {
            let parameters = arguments.iter().map(|argument| argument.of.clone()).collect();
            self.needs.push((callee.to_owned(), Signature { result: result.clone(), parameters }));
        }
        let call = format!("call {result} @{callee}({})", list(arguments));
        self.emit_unless_void(result, call).unwrap_or_else(|| Value::constant(result, ""))
    }

    /// Adds a call, and gives its value if it has one.
    pub fn emit_unless_void(&mut self, result: &Type, call: String) -> Option<Value> {
        if *result == Type::Void {
            self.lines.push(format!("  {call}"));
            return None;
        }
        Some(self.emit(result.clone(), call))
    }

    /// Stores through a pointer to any type, in the pointer's own address space.
    pub fn store(&mut self, value: &Value, pointer: &Value, alignment: usize) {
        let space = if let Type::Pointer { space, .. } = pointer.of { space } else { 0 };
        let pointer =
            self.cast_pointer(pointer, &Type::Pointer { space, pointee: Some(Box::new(value.of.clone())) });
        self.lines.push(format!("  store {value}, {pointer}, align {alignment}"));
    }

    pub fn cast(&mut self, opcode: &str, value: &Value, to: Scalar) -> Value {
        self.emit(Type::scalar(to), format!("{opcode} {value} to {to}"))
    }

    pub fn binary(&mut self, opcode: &str, left: &Value, right: impl std::fmt::Display) -> Value {
        let of = if opcode.contains("cmp") { Type::scalar(Scalar::Int(1)) } else { left.of.clone() };
        self.emit(of, format!("{opcode} {left}, {right}"))
    }

    pub fn select(&mut self, condition: &Value, then: &Value, otherwise: &Value) -> Value {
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
    pub fn input(&mut self, mut value: Value, own: &Type, wanted: &Type) -> Value {
        let (Type::Value(own, _), Type::Value(wanted, _)) = (own, wanted) else {
            return self.cast_pointer(&value, wanted);
        };
        if !own.is_float() && own.bits() > wanted.bits() {
            for (comparison, bound) in [("icmp slt", i32::MAX), ("icmp sgt", i32::MIN)] {
                let is_inside = self.binary(comparison, &value, bound);
                value = self.select(&is_inside, &value, &Value::constant(&value.of, bound));
            }
        }
        self.convert(value, *own, *wanted)
    }

    pub fn convert(&mut self, value: Value, from: Scalar, to: Scalar) -> Value {
        let word = Scalar::Int(32);
        match (from, to) {
            _ if from == to => value,
            (Scalar::BFloat, Scalar::Double) | (Scalar::Double, Scalar::BFloat) => {
                let value = self.convert(value, from, Scalar::Float);
                self.convert(value, Scalar::Float, to)
            }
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
            (Scalar::Int(_), _) if to.is_float() => self.cast("sitofp", &value, to),
            (Scalar::Int(_), Scalar::Int(1)) => self.binary("icmp ne", &value, 0),
            (Scalar::Int(_), _) => {
                self.cast(if from.bits() < to.bits() { "sext" } else { "trunc" }, &value, to)
            }
            _ => self.cast(if from.bits() < to.bits() { "fpext" } else { "fptrunc" }, &value, to),
        }
    }
}
