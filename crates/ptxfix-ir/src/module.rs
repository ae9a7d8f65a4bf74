//! The outline of a module, and the way from there to its bodies.

use std::borrow::Cow;
use std::sync::OnceLock;

use ptxfix_syntax::ir::{self, Attribute, Opcode, Owner, Parser, Statement, Type, Value, ValueKind};
use ptxfix_syntax::{Span, StatementError};
use rustc_hash::FxHashMap;

use crate::constraints::{self, Constraint};
use crate::metadata::NodeSummary;
use crate::summary::{gives_function, is_unusual_alloca};
use crate::{
    Body, CompileUnit, Declaration, InlineAsm, InstructionRef, Name, Reference, Summary, Symbol, SymbolId,
    Types, Verification,
};

pub struct Module<'a> {
    /// What the spans refer to.
    pub text: &'a [u8],
    /// Each function with a body, and each run of other statements.
    pub items: &'a [Box<Summary>],
    pub types: &'a Types,
    pub syntax_errors: Vec<StatementError>,
    /// In the order of their first mentions.
    pub symbols: Vec<Symbol<'a>>,
    /// The functions that have a body.
    pub functions: Vec<Function<'a>>,
    /// Every `$name` token, by decoded name.
    pub comdats: FxHashMap<Cow<'a, [u8]>, Vec<Span>>,
    /// What stands between the quotes of each `module asm`.
    pub module_asm: Vec<Span>,
    /// Each with the index in [`Self::functions`] of the body that has it.
    pub inline_asm: Vec<(&'a InlineAsm, Option<u32>)>,
    pub triple: Option<Setting<'a>>,
    pub data_layout: Option<Setting<'a>>,
    /// The members of each `attributes #N = { ... }`.
    pub attribute_groups: FxHashMap<u32, &'a [Attribute]>,
    /// The first attribute with each name and value that a group, a header or a variable spells. Of a parameter's plain
    /// keywords, which are most of all attributes, only `alignstack` counts. A group's `#0` is not among them.
    pub attributes: Vec<&'a Attribute>,
    pub compile_units: Vec<CompileUnit>,
    pub verification: Verification,
    /// It spells `ptr`, so LLVM 14 cannot read it.
    pub has_opaque_pointers: bool,
    /// Only a release that takes each pointer for `ptr` reads its pointers.
    pub has_loose_pointers: bool,
    /// It has metadata, attributes, types, variables or declarations, which a piece of a module seldom has.
    pub has_more_than_bodies: bool,
    /// It is a piece of a module, with instructions outside any function.
    pub is_fragment: bool,
    pub(crate) by_name: FxHashMap<Name<'a>, SymbolId>,
    pub(crate) nodes: FxHashMap<u32, &'a NodeSummary>,
    pub(crate) lists: FxHashMap<Cow<'a, [u8]>, Vec<u32>>,
    /// The bodies that have been asked for, by item.
    pub(crate) bodies: Vec<OnceLock<Box<Body>>>,
}

/// The triple or the data layout.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    /// What stands between the quotes.
    pub span: Span,
    pub value: &'a [u8],
}

impl<'a> Setting<'a> {
    /// What stands between the dashes.
    pub fn parts(self) -> impl Iterator<Item = &'a [u8]> {
        self.value.split(|&byte| byte == b'-')
    }
}

/// A function that has a body.
pub struct Function<'a> {
    pub symbol: SymbolId,
    pub statement: &'a Statement,
    pub header: &'a ir::Function,
    pub summary: &'a Summary,
    /// From after the `{` to after the `}`. It is empty where the text stops before that.
    pub body: Span,
}

impl Function<'_> {
    pub fn returns_value(&self) -> bool {
        self.header.signature.result != Type::Void
    }
}

impl<'a> Module<'a> {
    pub fn find(&self, name: &[u8]) -> Option<SymbolId> {
        let by_name: &FxHashMap<Name<'_>, SymbolId> = &self.by_name;
        by_name.get(&Name::Text(Cow::Borrowed(name))).copied()
    }

    /// The symbol that an `@name` token stands for.
    pub fn named_by(&self, token: Span) -> Option<SymbolId> {
        self.by_name.get(&Name::of(self.text, token)).copied()
    }

    /// The symbol that a value is, without a cast or an offset.
    pub fn symbol_of(&self, value: &Value) -> Option<SymbolId> {
        matches!(value.kind, ValueKind::Global).then(|| self.named_by(value.span))?
    }

    /// The symbol that a call names as its callee.
    pub fn callee(&self, call: &ir::Instruction) -> Option<&Symbol<'a>> {
        Some(&self.symbols[self.symbol_of(&call.call.as_ref()?.callee)?])
    }

    /// Each symbol that has a declaration, with it.
    pub fn declarations(&self) -> impl Iterator<Item = (&Symbol<'a>, &Declaration<'a>)> {
        self.symbols.iter().filter_map(|symbol| Some((symbol, symbol.declaration.as_ref()?)))
    }

    /// The globals whose names are numbers, in the order of their declarations.
    pub fn numbered_globals(&self) -> Vec<&Symbol<'a>> {
        let declared = self.declarations().map(|(symbol, _)| symbol);
        let mut numbered = Vec::from_iter(declared.filter(|symbol| symbol.text().is_none()));
        numbered.sort_by_cached_key(|symbol| symbol.span());
        numbered
    }

    /// The name and the place of each use of a symbol whose name has a prefix.
    pub fn uses_of(&self, prefix: &'static str) -> impl Iterator<Item = (&[u8], Span)> {
        let named = self.symbols.iter().filter(move |symbol| symbol.starts_with(prefix));
        named.flat_map(|symbol| {
            symbol.uses().map(move |mention| (symbol.text().unwrap_or_default(), mention.span))
        })
    }

    /// The statements that declare something, but for numbered nodes of metadata.
    pub fn outline(&self) -> impl Iterator<Item = &'a Statement> + use<'a> {
        self.items.iter().flat_map(|item| &item.outline)
    }

    /// The place before the first statement.
    pub fn top(&self) -> Span {
        Span::at(self.items.first().map_or(0, |first| first.span.start()))
    }

    /// The symbol of the function that a body belongs to.
    pub fn owner_of(&self, body: &Body) -> Option<&Symbol<'a>> {
        body.function.map(|index| &self.symbols[self.functions[index as usize].symbol])
    }

    /// Whether a function's body is `available_externally`, so that it never reaches the output.
    pub fn is_borrowed(&self, function: Option<u32>) -> bool {
        let linkage = function.and_then(|index| self.functions[index as usize].header.linkage);
        linkage.is_some_and(|word| word.text == "available_externally")
    }

    /// Whether all of it parsed, so that its tables miss nothing.
    pub fn is_read_whole(&self) -> bool {
        self.syntax_errors.iter().all(|broken| !broken.is_unread && !broken.error.kind.is_about_nesting())
    }

    /// Some attributes, with each group's members in its place.
    pub fn expanded<'s>(&'s self, attributes: &'s [Attribute]) -> impl Iterator<Item = &'s Attribute> {
        attributes.iter().flat_map(|attribute| {
            let members = attribute.group().and_then(|number| self.attribute_groups.get(&number).copied());
            members.unwrap_or(std::slice::from_ref(attribute))
        })
    }

    /// Whether one of [`Self::attributes`] has a name. A string's name has its quotes.
    pub fn has_attribute(&self, name: &str) -> bool {
        self.attributes.iter().any(|attribute| attribute.name() == name)
    }

    /// The value of an attribute of a whole function or call, which is empty for a word. A string's name has its quotes.
    pub fn attribute<'s>(&'s self, statement: &'s Statement, name: &str) -> Option<&'s str> {
        let mut own = self.expanded(statement.attributes_of(Owner::Whole));
        own.find(|attribute| attribute.name() == name).map(Attribute::value)
    }

    /// The functions with a body that have an attribute, each with its value.
    pub fn functions_with(&self, name: &str) -> impl Iterator<Item = (&Function<'a>, &str)> {
        let searched = if self.has_attribute(name) { &self.functions[..] } else { &[] };
        searched.iter().filter_map(move |own| Some((own, self.attribute(own.statement, name)?)))
    }

    /// The bytes of one word or literal, such as the name of a field of debug info.
    pub fn spelling(&self, token: Span) -> &'a [u8] {
        token.of(self.text)
    }

    /// Lowers one statement, without the cost of its whole body. Its locals are not bound.
    pub fn statement(&self, span: Span) -> Option<Statement> {
        self.statements([span]).next()
    }

    /// Lowers some statements in turn, as [`Self::statement`] does each. They share their interned types.
    pub fn statements(&self, spans: impl IntoIterator<Item = Span>) -> impl Iterator<Item = Statement> {
        let mut parser = Parser::starting_at(self.text, self.text.len());
        spans.into_iter().filter_map(move |span| {
            parser.jump_to(span.start());
            parser.next()
        })
    }

    /// The index in [`Self::items`] of the one that has a place.
    fn item_at(&self, place: Span) -> usize {
        self.items.partition_point(|item| item.span.end() <= place.start())
    }

    /// Lowers the items with some spans in turn. Nothing of them is kept, so this suits a pass over the whole module.
    pub fn lower<'s>(
        &'s self,
        items: impl IntoIterator<Item = Span> + 's,
    ) -> impl Iterator<Item = Body> + 's {
        let mut parser = Parser::new(self.text);
        items.into_iter().map(move |item| {
            let mut body = Body::default();
            body.read(self.text, &mut parser, item, self.types);
            let function = self.functions.binary_search_by_key(&item, |function| function.summary.span);
            body.function = function.ok().map(|index| index as u32);
            body
        })
    }

    /// The body of the item that has a place. It is lowered once, and then kept.
    pub fn body_at(&self, place: Span) -> &Body {
        let index = self.item_at(place);
        self.bodies[index]
            .get_or_init(|| Box::new(self.lower([self.items[index].span]).next().unwrap_or_default()))
    }

    /// The instruction that has a mention, in its body.
    pub fn user(&self, mention: &Reference) -> Option<InstructionRef<'_>> {
        let body = self.body_at(mention.span);
        body.instruction(body.statement_at(mention.span.start()))
    }

    /// All instructions of the items whose summaries pass a test.
    fn instructions_in(
        &self,
        is_wanted: impl Fn(&Summary) -> bool,
    ) -> impl Iterator<Item = InstructionRef<'_>> {
        let wanted = self.items.iter().filter(move |item| is_wanted(item));
        wanted.flat_map(|item| self.body_at(item.span).instructions())
    }

    /// The instructions that have one of some opcodes, in the order of the text.
    pub fn instructions<'s>(&'s self, opcodes: &'s [Opcode]) -> impl Iterator<Item = InstructionRef<'s>> {
        let candidates = self.instructions_in(|item| opcodes.iter().any(|&opcode| item.has(opcode)));
        candidates.filter(|instruction| opcodes.contains(&instruction.opcode))
    }

    /// Each `alloca` whose count is no small constant, which has a flag, or which is not in the generic address space.
    pub fn unusual_allocas(&self) -> impl Iterator<Item = InstructionRef<'_>> {
        self.instructions_in(|item| item.has_unusual_alloca)
            .filter(|instruction| is_unusual_alloca(instruction))
    }

    /// Each call whose result is a typed pointer to a function.
    pub fn calls_giving_functions(&self) -> impl Iterator<Item = InstructionRef<'_>> {
        self.instructions_in(|item| item.has_call_giving_function).filter(|call| gives_function(call))
    }

    /// Visits each constraint of inline asm that has an operand, with the operand's type, and its value if it is an input.
    pub fn asm_operands(&self, visit: &mut dyn FnMut(Constraint, &Type, Option<&Value>)) {
        let emitted = || {
            self.inline_asm.iter().filter(|(_, function)| !self.is_borrowed(*function)).map(|(asm, _)| asm)
        };
        for (asm, statement) in emitted().zip(self.statements(emitted().map(|asm| asm.call))) {
            let Some((call, result)) =
                statement.instruction().and_then(|call| Some((call, call.ty.as_ref()?)))
            else {
                continue;
            };
            let all = || constraints::read(self.text, asm.constraints);
            let results = all().filter(Constraint::is_result).zip(self.types.resolved(result).members());
            results.for_each(|(constraint, ty)| visit(constraint, ty, None));
            let arguments = all().filter(Constraint::is_argument).zip(&call.operands);
            arguments
                .for_each(|(constraint, argument)| visit(constraint, &argument.ty, Some(&argument.value)));
        }
    }

    /// Each statement that is an atomic instruction.
    pub fn atomics(&self) -> impl Iterator<Item = Statement> {
        self.statements(self.items.iter().flat_map(|item| &item.atomics).copied())
    }

    /// Each opcode with each type that it takes or gives, but for the common types: `i8` to `i64`, `half`, `float`,
    /// `double`, vectors of those, `i1` as a condition, and pointers in the address spaces up to 5. Some of those are not
    /// common in a few places: the address of an atomic update unless it is global or shared, that of a store to
    /// constant space, a cast between two specific spaces, and a vector of `half` or `double` in an `fpext`.
    pub fn operations(&self) -> impl Iterator<Item = &'a (Opcode, Type)> + use<'a> {
        self.items.iter().flat_map(|item| &item.operations)
    }

    /// The instructions that do one of the [operations](Self::operations) which pass a test.
    pub fn instructions_on(
        &self,
        is_wanted: impl Fn(Opcode, &Type) -> bool + Copy,
    ) -> impl Iterator<Item = InstructionRef<'_>> {
        let candidates = self
            .instructions_in(move |item| item.operations.iter().any(|(opcode, ty)| is_wanted(*opcode, ty)));
        candidates.filter(move |instruction| instruction.types().any(|ty| is_wanted(instruction.opcode, ty)))
    }
}
