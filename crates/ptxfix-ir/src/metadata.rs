//! What the outline knows about metadata.

use std::borrow::Cow;

use ptxfix_syntax::ir::{MetadataKind, MetadataOperand, Statement, StatementKind, lex};

use crate::Module;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    /// A `DILocalVariable` or a `DILabel`.
    LocalName,
    /// A `DILocation`.
    Location,
    Other,
}

impl NodeKind {
    pub(crate) fn of(text: &[u8], definition: &Statement) -> Self {
        match definition.nodes.last().map(|node| node.name.of(text)) {
            Some(b"DILocalVariable" | b"DILabel") => Self::LocalName,
            Some(b"DILocation") => Self::Location,
            _ => Self::Other,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct CompileUnit {
    pub emission: Emission,
    pub is_rust: bool,
}

/// How much debug info a compile unit asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Emission {
    None,
    DirectivesOnly,
    LineTablesOnly,
    Full,
}

impl CompileUnit {
    pub(crate) fn read(text: &[u8], definition: &Statement) -> Option<Self> {
        let node = definition.nodes.last().filter(|node| node.name.of(text) == b"DICompileUnit")?;
        let field = |name: &[u8]| {
            Some(node.fields.iter().find(|field| field.name.of(text) == name)?.value.span.of(text))
        };
        let emission = match field(b"emissionKind") {
            Some(b"FullDebug" | b"1") => Emission::Full,
            Some(b"LineTablesOnly" | b"2") => Emission::LineTablesOnly,
            Some(b"DebugDirectivesOnly" | b"3") => Emission::DirectivesOnly,
            _ => Emission::None,
        };
        Some(Self { emission, is_rust: field(b"language") == Some(b"DW_LANG_Rust") })
    }
}

pub(crate) fn string<'a>(text: &'a [u8], operand: MetadataKind) -> Option<Cow<'a, [u8]>> {
    if let MetadataKind::String(token) = operand { Some(lex::decode(text, token)) } else { None }
}

/// Whether a tuple is an annotation such as `!{ptr @k, !"kernel", i32 1}`.
pub(crate) fn marks_kernel(text: &[u8], operands: &[MetadataOperand]) -> bool {
    let marks = |pair: &[MetadataOperand]| {
        string(text, pair[0].kind).is_some_and(|key| *key == *b"kernel")
            && pair[1].kind != MetadataKind::Integer(0)
    };
    operands.windows(2).any(marks)
}

impl<'a> Module<'a> {
    /// The bytes of an operand such as `!"kernel"`.
    pub fn string(&self, operand: MetadataKind) -> Option<Cow<'a, [u8]>> {
        string(self.text, operand)
    }

    pub fn node_kind(&self, number: u32) -> Option<NodeKind> {
        self.nodes.get(&number).map(|&(kind, _)| kind)
    }

    /// The operands of a node, if it is a tuple.
    pub fn tuple(&self, number: u32) -> Vec<MetadataOperand> {
        let definition = self.nodes.get(&number).and_then(|&(_, span)| self.statement(span));
        match definition.map(|statement| statement.kind) {
            Some(StatementKind::Metadata(node)) => node.operands,
            _ => Vec::new(),
        }
    }

    /// The numbers of the nodes in named metadata such as `nvvm.annotations`. Nothing where the module lacks that.
    pub fn named_metadata(&self, name: &str) -> Option<&[u32]> {
        self.lists.get(name.as_bytes()).map(Vec::as_slice)
    }

    pub fn metadata_names(&self) -> impl Iterator<Item = &[u8]> {
        self.lists.keys().map(|name| &name[..])
    }

    /// The number that a new node can take, like all above it.
    pub fn next_node_number(&self) -> u64 {
        self.nodes.keys().max().map_or(0, |&last| u64::from(last) + 1)
    }

    /// Whether the tuple that a function's `retainedNodes` names has more than variables and labels.
    pub fn retains_entity(&self, tuple: u32) -> bool {
        let is_entity = |member: &MetadataOperand| matches!(member.kind, MetadataKind::Node(number) if self.node_kind(number).is_some_and(|kind| kind != NodeKind::LocalName));
        self.tuple(tuple).iter().any(is_entity)
    }
}
