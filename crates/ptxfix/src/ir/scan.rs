//! Reads the top level of a module, token by token. Function bodies are left to [`super::body`].

use super::lex::{self, Lexer, Token};
use super::module::{Asm, Declaration, Function, Kind, Linkage, Module, Reference, Role, Symbol, SymbolId};
use crate::span::Span;

pub(super) struct Scanner<'a> {
    pub module: Module<'a>,
    pub lexer: Lexer<'a>,
    /// The function whose body is being read.
    pub function: Option<u32>,
}

pub(crate) fn scan(text: &[u8]) -> Module<'_> {
    let mut scanner =
        Scanner { module: Module { text, ..Module::default() }, lexer: Lexer::new(text, 0), function: None };
    loop {
        let (token, span) = scanner.lexer.next();
        match (token, span.of(text)) {
            (Token::End, _) => return scanner.module,
            (Token::Word, b"define") => scanner.function(span, true),
            (Token::Word, b"declare") => scanner.function(span, false),
            (Token::Word, b"attributes") => scanner.attribute_group(),
            (Token::Word, b"target") if scanner.lexer.eat("triple") => {
                scanner.module.triple = scanner.string()
            }
            (Token::Word, b"target") if scanner.lexer.eat("datalayout") => {
                scanner.module.data_layout = scanner.string()
            }
            (Token::Word, b"module") if scanner.lexer.eat("asm") => {
                let asm = scanner.string().map(|span| Asm { span, is_module_level: true, function: None });
                scanner.module.asms.extend(asm);
            }
            (Token::Word, b"uselistorder" | b"uselistorder_bb") => {
                scanner.rest_of_entity(Role::UseListOrder, |_, _| {})
            }
            (Token::Global, _) if scanner.lexer.eat("=") => scanner.global(span),
            (Token::Metadata, _) if scanner.lexer.eat("=") => scanner.metadata(),
            _ => scanner.loose_token(token, span),
        }
    }
}

impl Scanner<'_> {
    fn intern(&mut self, token: Span) -> SymbolId {
        let Module { text, symbols, by_name, .. } = &mut self.module;
        *by_name.entry(lex::global_name(text, token)).or_insert_with_key(|name| {
            symbols.push(Symbol {
                name: name.clone(),
                declaration: None,
                references: Vec::new(),
                is_kernel: false,
            });
            symbols.len() - 1
        })
    }

    pub fn reference(&mut self, span: Span, role: Role) -> Option<SymbolId> {
        let id = (span.len() > 1).then(|| self.intern(span))?;
        self.module.symbols[id].references.push(Reference { span, role, function: self.function });
        Some(id)
    }

    /// A mention in an instruction.
    pub fn operand(&mut self, span: Span) {
        let is_called = Lexer::new(self.module.text, span.end()).peek().0 == Token::Mark(b'(');
        self.reference(span, if is_called { Role::Callee } else { Role::Operand });
    }

    fn declare(&mut self, declaration: Declaration) -> SymbolId {
        let id = self.intern(declaration.name);
        let symbol = &mut self.module.symbols[id];
        // LLVM refuses a second declaration. Both still get the same name, and a definition wins.
        let repeated = match &symbol.declaration {
            Some(first) if first.is_definition || !declaration.is_definition => Some(declaration),
            _ => symbol.declaration.replace(declaration),
        };
        symbol.references.extend(repeated.map(|repeated| Reference {
            span: repeated.name,
            role: Role::Metadata,
            function: None,
        }));
        id
    }

    /// Reads `= "..."` or `"..."`, and gives what stands between the quotes.
    fn string(&mut self) -> Option<Span> {
        self.lexer.eat("=");
        (self.lexer.peek().0 == Token::String).then(|| lex::inside(self.module.text, self.lexer.next().1))
    }

    /// Notes what a token says wherever it stands.
    #[inline]
    fn note(&mut self, token: Token, span: Span, role: Role) {
        let text = self.module.text;
        match token {
            Token::Global => drop(self.reference(span, role)),
            Token::Comdat => self.module.comdats.entry(lex::decode(text, span)).or_default().push(span),
            Token::Word => match span.of(text) {
                b"ptr" => self.module.has_opaque_pointers = true,
                b"range" | b"nofpclass" | b"initializes" => {
                    self.module.oldest_reader = self.module.oldest_reader.max(19)
                }
                b"captures" => self.module.oldest_reader = 22,
                _ => {}
            },
            _ => {}
        }
    }

    /// A token of a type or a comdat, or of an instruction that was pasted without its function.
    fn loose_token(&mut self, token: Token, span: Span) {
        match (token, span.of(self.module.text)) {
            (Token::Global, _) => self.operand(span),
            (Token::String, _) => self.maybe_asm(span),
            (Token::Word, b"call" | b"load" | b"store" | b"ret" | b"br") => self.module.is_fragment = true,
            _ => {
                self.note(token, span, Role::Operand);
                self.maybe_opcode(span.start());
            }
        }
    }

    /// Whether the next token starts another of the module's entities.
    #[inline]
    fn at_entity(&self, token: Token, span: Span) -> bool {
        let after = Lexer::new(self.module.text, span.end());
        match token {
            Token::End => true,
            Token::Global | Token::Local | Token::Comdat | Token::Metadata => {
                after.peek().0 == Token::Mark(b'=')
            }
            Token::Word => match span.of(self.module.text) {
                b"target" => matches!(after.upcoming(), b"triple" | b"datalayout"),
                // These are also the names of fields in debug metadata.
                b"define" | b"declare" | b"attributes" | b"module" | b"source_filename" | b"uselistorder"
                | b"uselistorder_bb" | b"call" | b"store" | b"tail" => after.peek().0 != Token::Mark(b':'),
                _ => false,
            },
            _ => false,
        }
    }

    fn next_in_entity(&mut self, role: Role) -> Option<(Token, Span)> {
        let (token, span) = self.lexer.peek();
        (!self.at_entity(token, span)).then(|| {
            self.lexer.at = span.end();
            self.note(token, span, role);
            (token, span)
        })
    }

    fn rest_of_entity(&mut self, role: Role, mut each: impl FnMut(Token, Span)) {
        while let Some((token, span)) = self.next_in_entity(role) {
            each(token, span);
        }
    }

    fn attribute_group(&mut self) {
        let (_, name) = self.lexer.next();
        self.rest_of_entity(Role::Metadata, |_, _| {});
        self.module.attribute_groups.insert(name.of(self.module.text), Span::new(name.end(), self.lexer.at));
    }

    fn metadata(&mut self) {
        let text = self.module.text;
        let mut subject = None;
        while let Some((token, span)) = self.next_in_entity(Role::Metadata) {
            match (token, span.of(text)) {
                (Token::Global, _) => {
                    subject = self.module.by_name.get(&lex::global_name(text, span)).copied()
                }
                // `!{ptr @k, !"kernel", i32 1}` in `nvvm.annotations`.
                (Token::String, b"\"kernel\"") if !text[span.end()..].starts_with(b", i32 0") => {
                    subject.into_iter().for_each(|id| self.module.symbols[id].is_kernel = true)
                }
                (Token::Word, b"FullDebug") => self.module.has_full_debug_info = true,
                _ => {}
            }
        }
    }

    fn global(&mut self, name: Span) {
        let text = self.module.text;
        let mut declaration = Declaration { is_definition: true, ..blank_declaration(Kind::Variable, name) };
        loop {
            declaration.address_space = self.lexer.address_space().unwrap_or(declaration.address_space);
            let Some((_, word)) = self.next_in_entity(Role::Initializer) else { break };
            declaration.keyword = word;
            match word.of(text) {
                b"global" | b"constant" => break,
                b"alias" | b"ifunc" => break declaration.kind = Kind::Alias,
                b"external" | b"extern_weak" => declaration.is_definition = false,
                b"thread_local" => declaration.is_thread_local = true,
                _ => note_linkage(&mut declaration, word, text),
            }
        }
        let is_list =
            matches!(name.of(text), b"@llvm.used" | b"@llvm.compiler.used" | b"@llvm.global.annotations");
        self.rest_of_entity(if is_list { Role::Mention } else { Role::Initializer }, |token, span| {
            match (token, span.of(text)) {
                (Token::String, b"\"llvm.metadata\"") => {
                    declaration.is_metadata |= text[..span.start()].trim_ascii_end().ends_with(b"section")
                }
                (Token::Metadata, b"!dbg") => declaration.has_debug_info = true,
                _ => {}
            }
        });
        declaration.is_definition |= declaration.kind == Kind::Alias;
        declaration.span = Span::new(name.start(), self.lexer.at);
        self.declare(declaration);
    }

    fn function(&mut self, keyword: Span, has_body: bool) {
        let text = self.module.text;
        let mut declaration =
            Declaration { is_definition: has_body, ..blank_declaration(Kind::Function, keyword) };
        let (mut is_kernel, mut spir_kernel, mut returns_value) = (false, None, true);
        loop {
            let (token, span) = self.lexer.peek();
            if self.at_entity(token, span) {
                return;
            }
            self.lexer.at = span.end();
            match (token, span.of(text)) {
                (Token::Global, _) => break declaration.name = span,
                (_, b"ptx_kernel") => is_kernel = true,
                (_, b"spir_kernel") => spir_kernel = Some(span),
                (_, b"cc") => is_kernel = self.lexer.upcoming() == b"71",
                (_, word) => {
                    self.note(token, span, Role::Mention);
                    note_linkage(&mut declaration, span, text);
                    returns_value = word != b"void";
                }
            }
        }

        let parameters = self.parameters();
        let after_parameters = self.lexer.at;
        let mut opens_body = false;
        while !opens_body
            && (has_body || self.lexer.stays_on_line() || self.lexer.upcoming().starts_with(b"#"))
        {
            let Some((token, _)) = self.next_in_entity(Role::Mention) else { break };
            opens_body = has_body && token == Token::Mark(b'{');
        }
        declaration.span = Span::new(keyword.start(), self.lexer.at);
        declaration.body = has_body.then_some(self.module.functions.len());
        let symbol = self.declare(declaration);
        self.module.symbols[symbol].is_kernel |= is_kernel;
        if has_body {
            let attributes = Span::new(after_parameters, self.lexer.at);
            self.function = Some(self.module.functions.len() as u32);
            self.module.functions.push(Function {
                symbol,
                parameters,
                returns_value,
                spir_kernel,
                attributes,
                has_alloca: false,
            });
            if opens_body {
                self.body();
            }
            self.function = None;
        }
    }

    /// Reads a parameter list, and counts it.
    fn parameters(&mut self) -> u32 {
        let (mut depth, mut count) = (0, 0);
        while let Some((token, _)) = self.next_in_entity(Role::Mention) {
            match token {
                Token::Mark(b'(' | b'{' | b'<' | b'[') if depth == 0 => depth = 1,
                Token::Mark(b')' | b'}' | b'>' | b']') => depth -= 1,
                Token::Mark(b',') if depth == 1 => count += 1,
                _ => {
                    (count, depth) = (
                        count.max(1),
                        depth + i32::from(matches!(token, Token::Mark(b'(' | b'{' | b'<' | b'['))),
                    )
                }
            }
            if depth <= 0 {
                break;
            }
        }
        count
    }
}

fn blank_declaration(kind: Kind, name: Span) -> Declaration {
    Declaration {
        kind,
        linkage: Linkage::External,
        is_definition: false,
        name,
        span: name,
        body: None,
        keyword: name,
        linkage_word: None,
        is_thread_local: false,
        address_space: 0,
        is_metadata: false,
        has_debug_info: false,
    }
}

fn note_linkage(declaration: &mut Declaration, word: Span, text: &[u8]) {
    declaration.linkage = match word.of(text) {
        b"private" | b"internal" => Linkage::Local,
        b"linkonce" | b"linkonce_odr" => Linkage::LinkOnce,
        b"weak" | b"weak_odr" | b"common" => Linkage::Weak,
        b"available_externally" => Linkage::AvailableExternally,
        _ => return,
    };
    declaration.linkage_word = Some(word);
}
