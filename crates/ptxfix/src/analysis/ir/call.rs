//! How a call or a function's header passes its values.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Convention, Instruction, Opcode, Owner, Signature, Statement, StatementKind, Type};

use super::{Module, Reference, Symbol};

/// A call, or a header. Both have a result, a name and a list.
pub(crate) struct Call<'a> {
    pub statement: &'a Statement,
    /// A variadic one has `...` for its last parameter. A pointer that stands for a copy has a type of its own here,
    /// since it is not the pointer that a library function takes.
    pub signature: Signature,
    pub convention: Option<&'a Convention>,
    /// Each parameter's type, with the attributes that say how it is passed.
    pub passed: Vec<Passed>,
}

/// How one value is passed.
#[derive(Clone)]
pub(crate) struct Passed {
    pub ty: Type,
    /// Such as ` byval(%T) align 8`, or nothing.
    pub attributes: String,
    /// The `%T` of `byval(%T)`.
    pub copied: Option<Type>,
}

impl Passed {
    fn new(statement: &Statement, ty: &Type, owner: Owner) -> Self {
        let copy = statement.attribute(owner, "byval");
        let kept = statement.attributes_of(owner).iter().filter_map(|attribute| {
            match (attribute.name(), attribute.pointee()) {
                ("align", _) if copy.is_some() => Some(format!(" align {}", attribute.number?)),
                ("byval", Some(copied)) => Some(format!(" byval({copied})")),
                (name @ ("byval" | "signext" | "zeroext"), _) => Some(format!(" {name}")),
                _ => None,
            }
        });
        let copied = copy.and_then(|copy| copy.pointee().cloned());
        Self { ty: ty.clone(), attributes: kept.collect(), copied }
    }
}

impl std::fmt::Display for Passed {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}{}", self.ty, self.attributes)
    }
}

impl Module<'_> {
    /// The statement of the call that a mention is the callee of.
    pub fn call_to(&self, callee: &Reference) -> Option<Statement> {
        callee.called_as.and_then(|_| self.statement(callee.statement))
    }
}

impl<'a> Call<'a> {
    /// Nothing for a statement that is neither.
    pub fn new(statement: &'a Statement) -> Option<Self> {
        let (signature, convention) = match &statement.kind {
            StatementKind::Function(header) => (&header.signature, &header.convention),
            _ => statement.instruction()?.call.as_ref().map(|call| (&call.signature, &call.convention))?,
        };
        let (mut signature, mut passed) = (Signature::clone(signature), Vec::new());
        for (ty, owner) in signature.parameters.iter_mut().zip((0..).map(Owner::Parameter)) {
            passed.push(Passed::new(statement, ty, owner));
            let mut words = ["byval", "sret", "byref"].into_iter();
            if let Some(word) = words.find(|word| statement.attribute(owner, word).is_some()) {
                *ty = Type::Other(format!("{ty} {word}").into());
            }
        }
        Some(Self { statement, signature, convention: convention.as_ref(), passed })
    }

    pub fn header(symbol: &Symbol<'a>) -> Option<Self> {
        Self::new(symbol.declaration.as_ref()?.statement)
    }

    /// The instruction, if it is a `call` without bundles.
    pub fn plain(&self) -> Option<&'a Instruction> {
        let has_bundles = |call: &Instruction| call.call.as_ref().is_some_and(|call| call.has_bundles);
        self.statement.instruction().filter(|call| call.opcode == Opcode::Call && !has_bundles(call))
    }

    /// Its convention with a space after it, or nothing.
    pub fn convention_prefix(&self) -> String {
        self.convention.map_or(String::new(), |convention| format!("{} ", convention.name))
    }

    /// The uses of the function with this header, but for the calls that have another type.
    pub fn fitting_uses(&self, module: &Module, symbol: &Symbol) -> Vec<Span> {
        let has_type =
            |call: Statement| Call::new(&call).is_some_and(|call| call.signature == self.signature);
        let fitting = symbol.uses().filter(|mention| module.call_to(mention).is_none_or(has_type));
        fitting.map(|mention| mention.span).collect()
    }
}
