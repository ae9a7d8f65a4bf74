//! One call or one function header, in full.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Attribute, Owner, Parser, Signature, Statement, StatementKind, Type};

use super::module::Module;
use super::symbol::{Reference, Role, Symbol};
use crate::text::lossy;

/// A call, or a header. Both have a result, a name and a list.
pub(crate) struct Call {
    /// A variadic one has `...` for its last parameter.
    pub signature: Signature,
    /// The calling convention with the space after it, unless it is C's.
    pub convention: Option<Span>,
    pub attributes: Vec<Attribute>,
    /// From the statement's start to the end of the call, without attached metadata.
    pub span: Span,
    /// The `%x` of `%x =`.
    pub result: Option<Span>,
    /// It is a `call` without bundles, and no `invoke` or header.
    pub is_plain: bool,
    /// The `(ptr, ...)` between the result and the callee, with the space before it.
    pub function_type: Span,
    /// The `afn` or `fast` flag allows an approximation.
    pub may_approximate: bool,
    /// Each argument without its type and attributes.
    pub arguments: Vec<Span>,
    /// Each parameter's type, with the attributes that say how it is passed.
    pub passed: Vec<Passed>,
}

/// How one value is passed.
#[derive(Clone)]
pub(crate) struct Passed {
    pub of: Type,
    /// Such as ` byval(%T) align 8`, or nothing.
    pub attributes: String,
    /// The `%T` of `byval(%T)`.
    pub copied: Option<Type>,
}

impl Passed {
    fn new(text: &[u8], of: &Type, own: &[&Attribute]) -> Self {
        let copy = own.iter().find(|found| found.name.of(text) == b"byval");
        let is_kept = |found: &&&Attribute| match found.name.of(text) {
            b"align" => copy.is_some(),
            name => matches!(name, b"byval" | b"signext" | b"zeroext"),
        };
        Self {
            of: of.clone(),
            attributes: own
                .iter()
                .filter(is_kept)
                .map(|found| format!(" {}", lossy(found.span.of(text))))
                .collect(),
            copied: copy.and_then(|found| Parser::type_at(text, found.name.end() + 1)),
        }
    }
}

impl std::fmt::Display for Passed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.of, self.attributes)
    }
}

impl Call {
    /// The call that a mention is the callee of.
    pub fn to(module: &Module<'_>, callee: &Reference) -> Option<Self> {
        (callee.role == Role::Callee)
            .then(|| Self::read(module.text, module.statement_at(callee.statement)?))?
    }

    pub fn header(module: &Module<'_>, symbol: &Symbol<'_>) -> Option<Self> {
        Self::read(module.text, module.statement_at(symbol.declaration.as_ref()?.span.start() as u32)?)
    }

    /// The uses of the function with this header, but for the calls that have another type.
    pub fn fitting_uses(&self, module: &Module<'_>, symbol: &Symbol<'_>) -> Vec<Span> {
        let fits = |found: &&Reference| {
            found.role != Role::Callee
                || Self::to(module, found).is_some_and(|call| call.signature == self.signature)
        };
        symbol.uses().filter(fits).map(|found| found.span).collect()
    }

    fn read(text: &[u8], statement: Statement) -> Option<Self> {
        let blank = |signature, convention| Self {
            signature,
            convention,
            attributes: Vec::new(),
            span: statement.span,
            result: None,
            is_plain: false,
            function_type: Span::default(),
            may_approximate: false,
            arguments: Vec::new(),
            passed: Vec::new(),
        };
        let mut found = match statement.kind {
            StatementKind::Function(header) => blank(header.signature, header.convention),
            StatementKind::Instruction(instruction) => {
                let call = instruction.call?;
                let (mut parameters, arguments): (Vec<_>, _) =
                    instruction.operands.into_iter().map(|operand| (operand.of, operand.value.span)).unzip();
                parameters.extend(call.is_variadic.then_some(Type::VARIADIC));
                Self {
                    span: statement.span.to(instruction.body),
                    result: instruction.result,
                    is_plain: instruction.opcode.of(text) == b"call" && !call.has_bundles,
                    function_type: call.function_type,
                    may_approximate: instruction
                        .modifiers
                        .iter()
                        .any(|flag| matches!(flag.of(text), b"afn" | b"fast")),
                    arguments,
                    ..blank(Signature { result: instruction.of?, parameters }, call.convention)
                }
            }
            _ => return None,
        };
        let with_space = |span: Span| {
            Span::new(span.start(), span.end() + usize::from(text[span.end()..].starts_with(b" ")))
        };
        found.convention = found.convention.filter(|span| span.of(text) != b"ccc").map(with_space);
        for (of, index) in found.signature.parameters.iter().zip(0..) {
            let own = statement.attributes.iter().filter(|found| found.owner == Owner::Parameter(index));
            found.passed.push(Passed::new(text, of, &Vec::from_iter(own)));
        }
        // A pointer that stands for a copy is not the pointer that a library function takes.
        for attribute in &statement.attributes {
            if let (Owner::Parameter(index), word @ (b"byval" | b"sret" | b"byref")) =
                (attribute.owner, attribute.name.of(text))
                && let Some(parameter) = found.signature.parameters.get_mut(index as usize)
            {
                *parameter = Type::Other(format!("{parameter} {}", lossy(word)));
            }
        }
        Some(Self { attributes: statement.attributes, ..found })
    }
}
