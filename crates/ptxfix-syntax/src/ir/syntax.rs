//! The statements of LLVM IR. A function is a header, the statements of its body, and an end.

use super::types::{Signature, Type};
use crate::{Span, SyntaxError};

#[derive(Debug)]
pub struct Statement {
    pub span: Span,
    pub kind: StatementKind,
    pub errors: Vec<SyntaxError>,
    /// Each `@name` in it, but the one that it declares.
    pub globals: Vec<Span>,
    /// Each `$name`.
    pub comdats: Vec<Span>,
    pub attributes: Vec<Attribute>,
    /// It spells the type `ptr`.
    pub has_opaque_pointer: bool,
}

impl Statement {
    /// The type of the result or the parameter that an attribute is about.
    pub fn type_of(&self, owner: Owner) -> Option<&Type> {
        match (&self.kind, owner) {
            (StatementKind::Function(header), Owner::Result) => Some(&header.signature.result),
            (StatementKind::Function(header), Owner::Parameter(index)) => {
                header.signature.parameters.get(index as usize)
            }
            (StatementKind::Instruction(call), Owner::Result) => call.of.as_ref(),
            (StatementKind::Instruction(call), Owner::Parameter(index)) => {
                call.operands.get(index as usize).map(|argument| &argument.of)
            }
            _ => None,
        }
    }
}

#[derive(Debug)]
pub enum StatementKind {
    /// With what stands between the quotes, as in the next two.
    Triple(Span),
    DataLayout(Span),
    ModuleAsm(Span),
    /// `%name = type ...`. An opaque one has no body.
    TypeDefinition(Option<Type>),
    Global(Box<Global>),
    /// A declaration, or a header with the `{` of its body.
    Function(Box<Function>),
    Label,
    Instruction(Instruction),
    FunctionEnd,
    /// With its `#0`.
    AttributeGroup(Span),
    /// With the operands of the node, or the values of its fields.
    Metadata(Vec<Span>),
    /// `#dbg_value(...)` and its kind, with the operands.
    DebugRecord(Vec<Span>),
    UseListOrder,
    /// `source_filename`, a comdat, a summary, or the `}` of a C statement's block.
    Other,
    /// What did not parse.
    Unread,
}

/// What a statement has besides its kind, at any depth. The parser reuses these lists, so they cost no allocation.
#[derive(Debug, Default)]
pub struct Details {
    /// The typed values that the kind has no place for: a phi's values and blocks in turn, destinations, bundles,
    /// clauses, a personality, and what metadata wraps.
    pub operands: Vec<Operand>,
    /// Each pointer type that is no part of another, with its address space.
    pub pointers: Vec<(Span, u32)>,
    /// Each `%name` that stands for a type.
    pub named_types: Vec<Span>,
    /// Each `!0` but the one that the statement defines.
    pub node_numbers: Vec<Span>,
    /// Each node such as `!DIFile(...)`, inner ones first.
    pub nodes: Vec<Node>,
    pub fields: Vec<Field>,
    /// The name of each attachment such as `!dbg !5`, and all of it.
    pub attachments: Vec<(Span, Span)>,
    /// The number after each `align`.
    pub alignments: Vec<Span>,
    /// Those of an `extractvalue` or an `insertvalue`.
    pub indexes: Vec<u32>,
}

impl Details {
    #[inline]
    pub(super) fn clear(&mut self) {
        self.operands.clear();
        self.pointers.clear();
        self.named_types.clear();
        self.node_numbers.clear();
        self.nodes.clear();
        self.fields.clear();
        self.attachments.clear();
        self.alignments.clear();
        self.indexes.clear();
    }

    pub fn fields_of(&self, node: Node) -> impl Iterator<Item = Field> {
        self.fields.iter().copied().filter(move |field| field.node == node.name)
    }
}

/// A node of debug info.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// Without its `!`.
    pub name: Span,
    pub span: Span,
}

/// A `line: 5` of such a node, or an operand of a `DIExpression`.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// The name of its node.
    pub node: Span,
    /// Without its colon. An operand's is empty.
    pub name: Span,
    pub value: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attribute {
    /// With its arguments or its value.
    pub span: Span,
    /// A word, a group's `#0`, or a string with its quotes.
    pub name: Span,
    /// What stands between the quotes after `=`.
    pub value: Option<Span>,
    pub owner: Owner,
}

/// What an attribute is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Result,
    Parameter(u32),
    /// The function, the call, the variable or the group.
    Whole,
}

#[derive(Debug)]
pub struct Global {
    pub name: Span,
    pub linkage: Option<Span>,
    /// `global`, `constant`, `alias` or `ifunc`.
    pub keyword: Span,
    pub is_thread_local: bool,
    pub address_space: u32,
    pub of: Type,
    pub type_span: Span,
    /// The initializer, or what an alias stands for.
    pub value: Option<Value>,
    /// What stands between the quotes of `section`.
    pub section: Option<Span>,
    pub alignment: Option<u32>,
    pub has_debug_info: bool,
}

#[derive(Debug)]
pub struct Function {
    pub linkage: Option<Span>,
    pub convention: Option<Span>,
    pub name: Span,
    pub signature: Signature,
    /// The result's type.
    pub type_span: Span,
    pub parameters: Vec<Parameter>,
    pub has_body: bool,
}

#[derive(Debug)]
pub struct Parameter {
    pub type_span: Span,
    /// The `%x`, which a header may leave out.
    pub name: Option<Span>,
}

#[derive(Debug)]
pub struct Instruction {
    /// The `%x` of `%x =`.
    pub result: Option<Span>,
    pub opcode: Span,
    /// From a `tail` or the opcode on, without the metadata that is attached.
    pub body: Span,
    /// Flags, a predicate, an atomic's operation and orderings.
    pub modifiers: Vec<Span>,
    /// The type that it converts to, loads, allocates or indexes. For a call, the result's.
    pub of: Option<Type>,
    /// Where that is spelled. It is empty where there is none.
    pub type_span: Span,
    /// For a call, its arguments.
    pub operands: Vec<Operand>,
    pub alignment: Option<u32>,
    /// That of an `alloca`.
    pub address_space: u32,
    /// What stands between the quotes of `syncscope`.
    pub scope: Option<Span>,
    pub call: Option<Box<Call>>,
}

impl Instruction {
    /// Those of the operands, and then its own.
    #[inline]
    pub fn types(&self) -> impl Iterator<Item = &Type> {
        self.operands.iter().map(|operand| &operand.of).chain(&self.of)
    }
}

#[derive(Debug)]
pub struct Call {
    pub convention: Option<Span>,
    /// The `(ptr, ...)` between the result and the callee, with the space before it.
    pub function_type: Span,
    pub is_variadic: bool,
    pub callee: Value,
    pub has_bundles: bool,
}

#[derive(Debug)]
pub struct Operand {
    pub of: Type,
    /// The two operands of a binary instruction share one.
    pub type_span: Span,
    pub value: Value,
}

#[derive(Debug)]
pub struct Value {
    pub span: Span,
    pub kind: ValueKind,
}

#[derive(Debug)]
pub enum ValueKind {
    Local,
    Global,
    Number,
    /// `null`, `undef`, `true` and their kind.
    Keyword,
    /// An array, a struct, a vector or a string. A table can be most of a module, so its elements are not kept.
    /// [`Parser::elements_at`](super::Parser::elements_at) reads them again.
    Aggregate,
    /// A constant expression, a `blockaddress` or the like.
    Expression {
        opcode: Span,
        operands: Vec<Operand>,
        /// The type that it converts to or indexes.
        of: Option<Box<Type>>,
    },
    /// With what stands between the quotes.
    Asm {
        text: Span,
        constraints: Span,
    },
    Metadata,
}
