//! Writes all the IR that repairs and conversions add: whole functions, and instructions inside the user's own.

mod editor;
mod lanes;
mod numbers;
mod templates;

use std::fmt::{self, Display};

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Scalar, Signature, Type, lex};

pub(crate) use self::editor::{Editor, Place};
pub(crate) use self::templates::{has_template, template_has};
use crate::analysis::ir::{Module, Passed};

/// How added IR is spelled.
#[derive(Clone, Copy, Default)]
pub(crate) struct Dialect {
    pub opaque_pointers: bool,
    /// bfloat travels as `i16`, since llc before 19 can neither pass nor convert it.
    pub bfloat_as_bits: bool,
}

impl Dialect {
    /// A module's own dialect, in which the rules write their repairs.
    pub fn of(module: &Module) -> Self {
        Self { opaque_pointers: module.has_opaque_pointers, bfloat_as_bits: false }
    }

    pub fn pointer(self, space: u32, pointee: Type) -> Type {
        Type::Pointer { space, pointee: (!self.opaque_pointers).then(|| pointee.into()) }
    }

    /// The type in which a value is passed.
    pub fn carrier(self, ty: &Type) -> Type {
        match ty {
            Type::Value(Scalar::BFloat, lanes) if self.bfloat_as_bits => Type::Value(Scalar::Int(16), *lanes),
            Type::Struct(members) => {
                Type::Struct(members.iter().map(|member| self.carrier(member)).collect())
            }
            _ => ty.clone(),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Value {
    pub ty: Type,
    pub name: String,
}

impl Value {
    pub fn constant(ty: &Type, spelling: impl ToString) -> Self {
        Self { ty: ty.clone(), name: spelling.to_string() }
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.name)
    }
}

/// Some items with commas between them.
pub(crate) fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

/// Takes a name without its `@`.
pub(crate) fn declaration(name: &str, signature: &Signature) -> String {
    let name = lex::encode('@', name.as_bytes());
    format!("declare {} {name}({})", signature.result, list(&signature.parameters))
}

/// A finished function that has no name yet. Its parameters are `%a0`, `%a1` and so on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Code {
    result: Type,
    parameters: String,
    /// Labels and instructions.
    lines: Vec<String>,
    /// The functions that it calls, which the module must declare.
    pub needs: Vec<(String, Signature)>,
    /// Inlining it would bring back the fault that it works around.
    pub is_out_of_line: bool,
}

impl Code {
    /// Its lines as a definition. `prefix` follows `define`, `name` has its `@`, and `attributes` follow the parameters.
    pub fn definition(&self, prefix: &str, name: &str, attributes: &str) -> Vec<String> {
        let header = format!("define {prefix}{} {name}({}){attributes} {{", self.result, self.parameters);
        let lines = self.lines.iter();
        let body = lines.map(|line| if line.ends_with(':') { line.clone() } else { format!("  {line}") });
        [header].into_iter().chain(body).chain(["}".to_owned()]).collect()
    }

    /// Defines it as a helper, which is internal and as a rule inlined. `convention` is empty, or ends in a space.
    pub fn helper(&self, convention: &str, name: &str) -> Vec<String> {
        let inlining = if self.is_out_of_line { " noinline" } else { " alwaysinline" };
        self.definition(&format!("internal {convention}"), &format!("@{name}"), inlining)
    }
}

/// What the name of each function that a repair adds starts with.
pub(crate) const HELPER_PREFIX: &str = "ptxfix_";

/// Takes typed values, and names those that it gives.
#[derive(Default)]
pub(crate) struct Builder {
    pub dialect: Dialect,
    parameters: String,
    lines: Vec<String>,
    needs: Vec<(String, Signature)>,
    /// What the name of each new value starts with, and the number that the next one gets.
    stem: &'static str,
    next: usize,
}

impl Builder {
    /// Opens a function that takes these types, and gives its parameters.
    pub fn new(dialect: Dialect, types: &[Type]) -> (Self, Vec<Value>) {
        let parameter = |(index, ty)| Value { ty: dialect.carrier(ty), name: format!("%a{index}") };
        let parameters = Vec::from_iter(types.iter().enumerate().map(parameter));
        (Self { dialect, parameters: list(&parameters), stem: "%v", ..Self::default() }, parameters)
    }

    /// Opens a function whose parameters may be passed by copy, and gives them.
    pub fn passing(dialect: Dialect, passed: &[Passed]) -> (Self, Vec<Value>) {
        let (builder, parameters) =
            Self::new(dialect, &Vec::from_iter(passed.iter().map(|own| own.ty.clone())));
        let named = |(own, value): (&Passed, &Value)| {
            if own.ty == Type::Variadic { own.to_string() } else { format!("{own} {}", value.name) }
        };
        let spelled = list(passed.iter().zip(&parameters).map(named));
        (Self { parameters: spelled, ..builder }, parameters)
    }

    /// Adds a last parameter, with a name that says what it is for.
    pub fn add_parameter(&mut self, ty: Type, name: &str) -> Value {
        let parameter = Value::constant(&ty, name);
        let separator = if self.parameters.is_empty() { "" } else { ", " };
        self.parameters += &format!("{separator}{parameter}");
        parameter
    }

    pub fn ret(&mut self, value: Option<&Value>) {
        self.statement(format!("ret {}", value.map_or("void".to_owned(), Value::to_string)));
    }

    /// Returns `result`, or nothing, and closes the function.
    pub fn finish(mut self, result: Option<Value>) -> Code {
        let result = result.filter(|value| value.ty != Type::Void);
        self.ret(result.as_ref());
        self.close(result.map_or(Type::Void, |value| value.ty))
    }

    /// Closes a function whose last block has its terminator already.
    pub fn close(self, result: Type) -> Code {
        Code {
            result,
            parameters: self.parameters,
            lines: self.lines,
            needs: self.needs,
            is_out_of_line: false,
        }
    }

    /// Adds a label, or an instruction that gives no value.
    pub fn statement(&mut self, line: String) {
        self.lines.push(line);
    }

    /// A value that no instruction defines yet. Since it has a name, no numbered value moves.
    pub fn temporary(&mut self, ty: Type) -> Value {
        self.next += 1;
        Value { ty, name: format!("{}{}", self.stem, self.next - 1) }
    }

    /// Adds an instruction that gives a value of some type. One of `void` must not be used.
    pub fn emit(&mut self, ty: Type, instruction: String) -> Value {
        if ty == Type::Void {
            self.statement(instruction);
            return Value::constant(&ty, "");
        }
        let value = self.temporary(ty);
        self.define(&value, instruction);
        value
    }

    /// Adds the instruction that gives a value whose name is chosen already.
    pub fn define(&mut self, value: &Value, instruction: String) {
        self.statement(format!("{} = {instruction}", value.name));
    }

    /// Copies a function of one block to this place, and gives what it returns.
    pub fn inline(&mut self, code: &Code, arguments: &[Value]) -> Value {
        let mut names = rustc_hash::FxHashMap::from_iter(
            (0..).map(|index| format!("%a{index}")).zip(arguments.iter().map(|given| given.name.clone())),
        );
        let mut returned = Value::constant(&code.result, "");
        for line in &code.lines {
            let (bytes, mut renamed, mut copied) = (line.as_bytes(), String::new(), 0);
            let tokens = lex::tokens(bytes, Span::new(0, bytes.len()));
            for local in tokens.filter(|token| token.kind == lex::Kind::Local) {
                let own = &line[local.span.range()];
                if local.span.start() == 0 {
                    names.insert(own.to_owned(), self.temporary(Type::Void).name);
                }
                // Any other `%name` is a type's.
                renamed =
                    renamed + &line[copied..local.span.start()] + names.get(own).map_or(own, String::as_str);
                copied = local.span.end();
            }
            renamed += &line[copied..];
            match renamed.strip_prefix(&format!("ret {}", code.result)) {
                Some(value) => returned.name = value.trim().to_owned(),
                None => self.statement(renamed),
            }
        }
        code.needs.iter().for_each(|(name, signature)| self.need(name, signature.clone()));
        returned
    }

    fn need(&mut self, callee: &str, signature: Signature) {
        if !self.needs.iter().any(|(known, _)| known == callee) {
            self.needs.push((callee.to_owned(), signature));
        }
    }

    /// Calls a function that the module then has to declare.
    pub fn call(&mut self, callee: &str, result: &Type, arguments: &[Value]) -> Value {
        let parameters = arguments.iter().map(|argument| argument.ty.clone()).collect();
        self.need(callee, Signature { result: result.clone(), parameters });
        self.call_defined(callee, result, arguments)
    }

    /// Calls a function that needs no declaration.
    pub fn call_defined(&mut self, callee: &str, result: &Type, arguments: &[Value]) -> Value {
        self.emit(result.clone(), format!("call {result} @{callee}({})", list(arguments)))
    }

    /// Calls a function, with the attributes that say how each argument is passed. `target` is what stands between
    /// `call` and the arguments.
    pub fn call_passing(
        &mut self,
        target: &str,
        result: &Type,
        passed: &[Passed],
        arguments: &[Value],
    ) -> Value {
        let arguments =
            list(passed.iter().zip(arguments).map(|(own, value)| format!("{own} {}", value.name)));
        self.emit(result.clone(), format!("call {target}({arguments})"))
    }

    pub fn pointer_to(&self, pointee: &Type) -> Type {
        self.dialect.pointer(0, pointee.clone())
    }

    /// Stores through a pointer to any type, in the pointer's own address space.
    pub fn store(&mut self, value: &Value, pointer: &Value, alignment: usize) {
        let to = self.dialect.pointer(pointer.ty.address_space().unwrap_or(0), value.ty.clone());
        let pointer = self.cast_pointer(pointer, &to);
        self.statement(format!("store {value}, {pointer}, align {alignment}"));
    }

    pub fn cast(&mut self, opcode: &str, value: &Value, to: Scalar) -> Value {
        self.cast_to(opcode, value, &Type::scalar(to))
    }

    pub fn cast_to(&mut self, opcode: &str, value: &Value, to: &Type) -> Value {
        self.emit(to.clone(), format!("{opcode} {value} to {to}"))
    }

    pub fn cast_pointer(&mut self, given: &Value, to: &Type) -> Value {
        let to = to.spelled(self.dialect.opaque_pointers);
        match given.ty.address_space() == to.address_space() {
            _ if given.ty.agrees_with(&to) => {
                Value { ty: given.ty.spelled(self.dialect.opaque_pointers), ..given.clone() }
            }
            true => self.cast_to("bitcast", given, &to),
            false => self.cast_to("addrspacecast", given, &to),
        }
    }

    pub fn binary(&mut self, opcode: &str, left: &Value, right: impl Display) -> Value {
        let ty =
            if opcode.contains("cmp") { Type::BOOL.with_lanes(left.ty.lanes()) } else { left.ty.clone() };
        self.emit(ty, format!("{opcode} {left}, {right}"))
    }

    pub fn select(&mut self, condition: &Value, then: &Value, otherwise: &Value) -> Value {
        self.emit(then.ty.clone(), format!("select {condition}, {then}, {otherwise}"))
    }

    /// Gives a value as it is. Unlike a `bitcast`, this takes an aggregate too.
    pub fn copy(&mut self, value: &Value) -> Value {
        self.select(&Value::constant(&Type::BOOL, true), value, value)
    }

    /// The members of a value that is a literal struct, or else that value.
    pub fn members(&mut self, whole: Value) -> Vec<Value> {
        let Type::Struct(members) = &whole.ty else { return vec![whole] };
        let members = members.iter().enumerate();
        members.map(|(index, ty)| self.emit(ty.clone(), format!("extractvalue {whole}, {index}"))).collect()
    }

    /// Joins some members, if `ty` is a literal struct. Any other type has one member, or none.
    pub fn join(&mut self, ty: &Type, mut members: Vec<Value>) -> Value {
        let undefined = Value::constant(ty, "undef");
        if !matches!(ty, Type::Struct(_)) {
            return members.pop().unwrap_or(undefined);
        }
        members.iter().enumerate().fold(undefined, |whole, (index, member)| {
            self.emit(ty.clone(), format!("insertvalue {whole}, {member}, {index}"))
        })
    }
}
