//! Makes the outline of a module from the summaries of its items.

use std::sync::OnceLock;

use ptxfix_syntax::ir::{Attribute, MetadataKind, Owner, Statement, StatementKind, lex};
use ptxfix_syntax::{Span, SyntaxErrorKind};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::summary::Mention;
use crate::{
    Declaration, Function, Items, Module, Name, Reference, Role, Setting, Summary, Symbol, SymbolId, verify,
};

impl<'a> Module<'a> {
    /// Takes a text and its items.
    pub fn new(text: &'a [u8], items: &'a Items) -> Self {
        let mut module = Self {
            text,
            items: &items.summaries,
            types: &items.types,
            syntax_errors: Vec::new(),
            symbols: Vec::with_capacity(2 * items.summaries.len()),
            functions: Vec::new(),
            comdats: Default::default(),
            module_asm: Vec::new(),
            inline_asm: Vec::new(),
            triple: None,
            data_layout: None,
            attribute_groups: Default::default(),
            attributes: Vec::new(),
            compile_units: Vec::new(),
            verification: Default::default(),
            has_opaque_pointers: false,
            has_loose_pointers: false,
            has_more_than_bodies: false,
            is_fragment: false,
            by_name: FxHashMap::with_capacity_and_hasher(2 * items.summaries.len(), Default::default()),
            nodes: Default::default(),
            lists: Default::default(),
            bodies: items.summaries.iter().map(|_| OnceLock::new()).collect(),
        };
        let mut seen = FxHashSet::default();
        for item in &items.summaries {
            module.add_item(item);
            let spelled = item.outline.iter().flat_map(|statement| &statement.attributes);
            let telling = spelled.filter(|attribute| {
                attribute.owner == Owner::Whole && attribute.group().is_none()
                    || attribute.argument.is_some()
                    || attribute.name() == "alignstack"
            });
            // An empty value is kept as `None`, since glibc's `memcmp` is slow at the dangling address of an empty string.
            let value = |attribute: &'a Attribute| Some(attribute.value()).filter(|value| !value.is_empty());
            let new = telling.filter(|attribute| seen.insert((attribute.name(), value(attribute))));
            module.attributes.extend(new);
        }
        let has_loose_code =
            module.syntax_errors.iter().any(|broken| broken.error.kind == SyntaxErrorKind::OutsideFunction);
        module.is_fragment = has_loose_code && module.triple.is_none() && module.data_layout.is_none();
        (module.verification, module.has_loose_pointers) = verify::module(&module);
        module
    }

    fn add_item(&mut self, item: &'a Summary) {
        let (mut mentions, mut function, mut last) = (item.mentions.iter().peekable(), None, 0);
        for statement in &item.outline {
            while let Some(mention) = mentions.next_if(|mention| mention.span < statement.span) {
                last = self.add_mention(mention, None, last);
            }
            function = self.add_statement(item, statement);
        }
        for mention in mentions {
            last = self.add_mention(mention, function.filter(|_| mention.span >= item.body), last);
        }
        for &(token, node) in &item.kernels {
            let id = self.intern(token);
            (self.symbols[id].is_kernel, self.symbols[id].kernel_annotation) = (true, node);
        }
        item.comdats
            .iter()
            .for_each(|&token| self.comdats.entry(lex::decode(self.text, token)).or_default().push(token));
        self.inline_asm.extend(item.inline_asm.iter().map(|asm| (asm, function)));
        self.nodes.extend(item.nodes.iter().map(|node| (node.number, node)));
        self.syntax_errors.extend(&item.syntax_errors);
        self.compile_units.extend(&item.compile_units);
        self.has_opaque_pointers |= item.deferred.first_opaque.is_some();
        self.has_more_than_bodies |= item.has_nodes();
    }

    /// Gives the index in [`Self::functions`] if the statement is a header with a body.
    fn add_statement(&mut self, item: &'a Summary, statement: &'a Statement) -> Option<u32> {
        let setting = |span: Span| Some(Setting { span, value: span.of(self.text) });
        match &statement.kind {
            StatementKind::Function(header) if header.has_body => {
                let index = self.functions.len();
                let symbol = self.declare(Declaration::new(statement, Some(index))?);
                self.functions.push(Function { symbol, statement, header, summary: item, body: item.body });
                return Some(index as u32);
            }
            StatementKind::Function(_) | StatementKind::Global(_) => {
                _ = self.declare(Declaration::new(statement, None)?)
            }
            StatementKind::Triple(span) => self.triple = setting(*span),
            StatementKind::DataLayout(span) => self.data_layout = setting(*span),
            StatementKind::ModuleAsm(span) => self.module_asm.push(*span),
            StatementKind::AttributeGroup(number, _) => {
                _ = self.attribute_groups.insert(*number, &statement.attributes)
            }
            // A second statement of a list adds to the first.
            StatementKind::Metadata(list) => {
                let nodes = self.lists.entry(lex::decode(self.text, list.name)).or_default();
                for operand in &list.operands {
                    let number =
                        if let MetadataKind::Node(number) = operand.kind { Some(number) } else { None };
                    nodes.extend(number);
                }
            }
            _ => {}
        }
        self.has_more_than_bodies = true;
        None
    }

    fn intern(&mut self, token: Span) -> SymbolId {
        *self.by_name.entry(Name::of(self.text, token)).or_insert_with_key(|name| {
            let (name, references) = (name.clone(), Vec::new());
            let symbol =
                Symbol { name, declaration: None, references, is_kernel: false, kernel_annotation: None };
            self.symbols.push(symbol);
            self.symbols.len() - 1
        })
    }

    /// Takes the symbol of the item's last mention, and gives that of this one.
    fn add_mention(&mut self, mention: &'a Mention, function: Option<u32>, last: SymbolId) -> SymbolId {
        let &Mention { span, role, statement, is_block_address, is_repeat, ref called_as } = mention;
        let (id, called_as) = (if is_repeat { last } else { self.intern(span) }, called_as.as_deref());
        let reference = Reference { span, role, function, statement, is_block_address, called_as };
        self.symbols[id].references.push(reference);
        id
    }

    fn declare(&mut self, declaration: Declaration<'a>) -> SymbolId {
        let id = self.intern(declaration.name);
        let symbol = &mut self.symbols[id];
        let convention = declaration.header().and_then(|header| header.convention.as_ref());
        symbol.is_kernel |= convention.is_some_and(|convention| &*convention.name == "ptx_kernel");
        // LLVM refuses a second declaration. Both still get the same name, and a definition wins.
        let repeated = match &symbol.declaration {
            Some(first) if first.is_definition || !declaration.is_definition => Some(declaration),
            _ => symbol.declaration.replace(declaration),
        };
        symbol.references.extend(repeated.map(|repeated| Reference {
            span: repeated.name,
            role: Role::Redeclaration,
            function: None,
            statement: repeated.statement.span,
            is_block_address: false,
            called_as: None,
        }));
        id
    }
}
