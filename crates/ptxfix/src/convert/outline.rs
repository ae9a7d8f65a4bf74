//! What the conversion of a statement has to know about the rest of the module. No body is read for it.

use std::borrow::Cow;

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{
    Attribute, Function, Owner, Parser, Signature, Statement, StatementKind, Type, keywords, lex,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::intrinsics::{self, Replacement};
use super::{Goal, INTRINSIC, floats};
use crate::analysis::ir::{Name, Types, expanded, is_kernel_convention, nodes_of_tuple};
use crate::fix::Context;
use crate::fix::calls::last_temporary;
use crate::target::math::libdevice;
use crate::text::lossy;

/// A variable, an alias or a function.
pub(super) struct Global {
    /// Its `@name`.
    pub name: Span,
    pub space: u32,
    /// What it points to, in the types of the output.
    pub pointee: Type,
    /// For an intrinsic.
    pub replacement: Option<Replacement>,
}

pub(super) struct Outline<'a> {
    pub cx: &'a Context<'a>,
    pub text: &'a [u8],
    pub goal: Goal,
    pub types: Types,
    globals: FxHashMap<Name<'a>, Global>,
    /// Where each function with a body starts.
    definitions: Vec<usize>,
    /// The members of each group of attributes, by its `#0`.
    groups: FxHashMap<&'a [u8], Vec<Attribute>>,
    /// What follows the number of each node of metadata, and the name of each list of them.
    pub nodes: FxHashMap<u32, Span>,
    pub lists: Vec<(&'a [u8], Span)>,
    /// The numbers of the nodes that `!nvvm.annotations` lists, and the functions that those call kernels.
    annotations: FxHashSet<u32>,
    listed_kernels: FxHashSet<Name<'a>>,
    pub triple: Option<Span>,
    pub data_layout: Option<Span>,
    pub first_statement: usize,
    /// Its debug info is rustc's.
    pub is_rust: bool,
    /// Its module flag `nvvm-reflect-ftz` asks libdevice to flush subnormals.
    pub libdevice_flushes: bool,
    /// The number of the last `%ptxfix.N` that the text has already.
    pub last_temporary: usize,
}

impl<'a> Outline<'a> {
    pub fn read(cx: &'a Context<'a>, text: &'a [u8], goal: Goal) -> Self {
        let mut outline = Self {
            cx,
            text,
            goal,
            types: Types::default(),
            globals: FxHashMap::default(),
            definitions: Vec::new(),
            groups: FxHashMap::default(),
            nodes: FxHashMap::default(),
            lists: Vec::new(),
            annotations: FxHashSet::default(),
            listed_kernels: FxHashSet::default(),
            triple: None,
            data_layout: None,
            first_statement: lex::tokens(text, Span::new(0, text.len()))
                .next()
                .map_or(0, |token| token.span.start()),
            is_rust: false,
            libdevice_flushes: false,
            last_temporary: last_temporary(text),
        };
        let mut parser = Parser::new(text);
        while let Some(statement) = parser.next() {
            if matches!(&statement.kind, StatementKind::Function(header) if header.has_body) {
                parser.skip_body();
            }
            outline.enter(statement);
        }
        outline.read_annotations();
        outline
    }

    fn read_annotations(&mut self) {
        let text = self.text;
        let lists = self.lists.iter().filter(|(name, _)| *name == b"nvvm.annotations");
        self.annotations = lists.flat_map(|&(_, list)| nodes_of_tuple(text, list)).collect();
        for &node in self.annotations.iter().filter_map(|number| self.nodes.get(number)) {
            if lex::tokens(text, node).any(|token| token.span.of(text) == b"\"kernel\"") {
                let subject = lex::tokens(text, node).find(|token| token.kind == lex::Kind::Global);
                self.listed_kernels.extend(subject.map(|token| Name::of(text, token.span)));
            }
        }
    }

    /// Whether a statement defines a node that `!nvvm.annotations` lists.
    pub fn is_annotation(&self, statement: Span) -> bool {
        let name = lex::token(self.text, statement.start()).span;
        nodes_of_tuple(self.text, name).next().is_some_and(|number| self.annotations.contains(&number))
    }

    pub fn is_listed_kernel(&self, header: &Function) -> bool {
        self.listed_kernels.contains(&Name::of(self.text, header.name))
    }

    pub fn is_kernel(&self, header: &Function) -> bool {
        header.convention.is_some_and(|word| is_kernel_convention(word.of(self.text)))
            || self.is_listed_kernel(header)
    }

    /// Some attributes, with each group's members in its place.
    pub fn expanded<'s>(&'s self, attributes: &'s [Attribute]) -> impl Iterator<Item = &'s Attribute> {
        expanded(self.text, &self.groups, attributes)
    }

    fn enter(&mut self, statement: Statement) {
        let text = self.text;
        self.types.define(text, &statement);
        match statement.kind {
            StatementKind::Triple(triple) => self.triple = Some(triple),
            StatementKind::DataLayout(layout) => self.data_layout = Some(layout),
            StatementKind::AttributeGroup(name) => {
                _ = self.groups.insert(name.of(text), statement.attributes)
            }
            StatementKind::Metadata(parts) => {
                self.is_rust |= parts.first().is_some_and(|language| language.of(text) == b"DW_LANG_Rust");
                self.libdevice_flushes |= floats::flush_flag(text, &parts).is_some();
                let name = lex::token(text, statement.span.start()).span;
                let (word, value) =
                    (name.of(text)[1..].trim_ascii(), Span::new(name.end(), statement.span.end()));
                match lex::number(word) {
                    Some(number) => _ = self.nodes.insert(number, value),
                    None => self.lists.push((word, value)),
                }
            }
            StatementKind::Global(global) => {
                let aliased = matches!(global.keyword.of(text), b"alias" | b"ifunc")
                    .then(|| Parser::type_at(text, lex::token(text, global.type_span.end()).span.end()));
                let space = if let Some(Some(Type::Pointer { space, .. })) = aliased {
                    space
                } else {
                    global.address_space
                };
                let entry = Global {
                    name: global.name,
                    space,
                    pointee: self.goal.spelled(&global.of),
                    replacement: None,
                };
                self.globals.insert(Name::of(text, global.name), entry);
            }
            StatementKind::Function(header) => self.function(statement.span, &header, &statement.attributes),
            _ => {}
        }
    }

    fn function(&mut self, span: Span, header: &Function, attributes: &[Attribute]) {
        let text = self.text;
        let name = lex::decode(text, header.name);
        let own = self.signature(&header.signature.result, header.signature.parameters.iter(), attributes);
        // The link would otherwise make each call one through a cast.
        let in_libdevice = str::from_utf8(&name)
            .ok()
            .and_then(|name| libdevice::function(name.strip_prefix(libdevice::PREFIX)?));
        let signature = match in_libdevice {
            Some((_, known)) if self.goal.has_byte_pointers() && known.spelled(true) == own.spelled(true) => {
                known.clone()
            }
            _ => own,
        };
        let intrinsic = name.strip_prefix(b"llvm.").filter(|_| self.cx.runs(INTRINSIC));
        let replacement =
            intrinsic.and_then(|name| intrinsics::replacement(self.goal, &lossy(name), &signature));
        let entry =
            Global { name: header.name, space: 0, pointee: Type::Function(signature.into()), replacement };
        self.globals.insert(Name::of(text, header.name), entry);
        self.definitions.extend(header.has_body.then_some(span.start()));
    }

    /// A signature in the types of the output. A typed pointer has to point to what `byval` and its kind name.
    pub fn signature<'t>(
        &self,
        result: &Type,
        parameters: impl Iterator<Item = &'t Type>,
        attributes: &[Attribute],
    ) -> Signature {
        let mut parameters = Vec::from_iter(parameters.map(|of| self.goal.spelled(of)));
        for attribute in attributes.iter().filter(|_| self.goal.has_byte_pointers()) {
            if let Owner::Parameter(index) = attribute.owner
                && keywords::is_attribute_of_pointee(attribute.name.of(self.text))
                && attribute.span != attribute.name
                && let Some(named) =
                    Parser::type_at(self.text, lex::token(self.text, attribute.name.end()).span.end())
                && let Some(Type::Pointer { pointee, .. }) = parameters.get_mut(index as usize)
            {
                *pointee = Some(self.goal.spelled(&named).into());
            }
        }
        Signature { result: self.goal.spelled(result), parameters }
    }

    /// The global that an `@name` stands for.
    pub fn global(&self, token: Span) -> Option<&Global> {
        self.globals.get(&Name::of(self.text, token))
    }

    pub fn named<'s>(&'s self, name: &'s str) -> Option<&'s Global> {
        let globals: &FxHashMap<Name<'_>, Global> = &self.globals;
        globals.get(&Name::Text(Cow::Borrowed(name.as_bytes())))
    }

    pub fn replaced(&self) -> FxHashMap<String, Vec<String>> {
        let replaced =
            self.globals.values().filter_map(|global| Some((global.name, global.replacement.as_ref()?)));
        replaced.map(|(name, by)| (lossy(&lex::decode(self.text, name)), by.externs())).collect()
    }

    /// Divides the text between functions, into at most so many parts of about one length.
    pub fn stretches(&self, count: usize) -> Vec<Span> {
        let start_from = |offset: usize| self.definitions.iter().copied().find(|&start| start >= offset);
        let inner = (1..count).filter_map(|index| start_from(self.text.len() / count * index));
        let mut bounds = Vec::from_iter([0].into_iter().chain(inner).chain([self.text.len()]));
        bounds.dedup();
        bounds.windows(2).map(|pair| Span::new(pair[0], pair[1])).collect()
    }
}
