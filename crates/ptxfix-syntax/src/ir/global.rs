//! What stands outside functions: variables, aliases, headers and the module's settings.

use super::keywords;
use super::lex::Kind;
use super::parser::Parser;
use super::syntax::{Function, Global, Owner, Parameter, StatementKind, Value};
use super::types::{Signature, Type};
use crate::Span;
use crate::error::Parsed;

impl Parser<'_> {
    pub(super) fn entity(&mut self) -> Parsed<StatementKind> {
        let kind = self.token.kind;
        if kind == Kind::Word {
            return self.keyword_entity();
        }
        let is_name =
            matches!(kind, Kind::Global | Kind::Local | Kind::Comdat | Kind::Metadata | Kind::Summary);
        if !is_name || self.token.span.len() == 1 {
            return Err(self.expected("a statement"));
        }
        let name = self.advance();
        self.expect("`=`")?;
        match kind {
            Kind::Global => self.global(name).map(|global| StatementKind::Global(Box::new(global))),
            Kind::Local => {
                self.expect("`type`")?;
                let body = (!self.eat_word("opaque")).then(|| self.type_()).transpose()?;
                Ok(StatementKind::TypeDefinition(body))
            }
            Kind::Comdat => {
                self.expect("`comdat`")?;
                self.expect_kind(Kind::Word, "a kind such as `any`").map(|_| StatementKind::Other)
            }
            Kind::Metadata => self.metadata().map(StatementKind::Metadata),
            _ => {
                self.expect_kind(Kind::Label, "a summary")?;
                if self.is_at(b'(') {
                    self.parenthesized()?
                } else {
                    _ = self.number()?
                }
                Ok(StatementKind::Other)
            }
        }
    }

    fn keyword_entity(&mut self) -> Parsed<StatementKind> {
        match self.advance().of(self.text) {
            b"define" => self.function(true),
            b"declare" => self.function(false),
            b"target" if self.eat_word("triple") => self.setting().map(StatementKind::Triple),
            b"target" if self.eat_word("datalayout") => self.setting().map(StatementKind::DataLayout),
            b"target" => Err(self.expected("`triple` or `datalayout`")),
            b"source_filename" => self.setting().map(|_| StatementKind::Other),
            b"module" => self.expect("`asm`").and_then(|_| self.string()).map(StatementKind::ModuleAsm),
            b"attributes" => {
                if !matches!(self.token.span.of(self.text), [b'#', b'0'..=b'9', ..]) {
                    return Err(self.expected("a group such as `#0`"));
                }
                let name = self.advance();
                self.expect("`=`")?;
                self.expect("`{`")?;
                self.attributes(Owner::Whole)?;
                self.expect("`}`").map(|_| StatementKind::AttributeGroup(name))
            }
            b"deplibs" => {
                self.expect("`=`")?;
                self.expect("`[`")?;
                self.list(b']', |parser| parser.string().map(drop)).map(|()| StatementKind::Other)
            }
            keyword => self.use_list_order(keyword == b"uselistorder_bb"),
        }
    }

    fn setting(&mut self) -> Parsed<Span> {
        self.expect("`=`")?;
        self.string()
    }

    fn use_list_order(&mut self, is_of_block: bool) -> Parsed<StatementKind> {
        if is_of_block {
            self.value()?;
            self.expect("`,`")?;
            self.value()?;
        } else {
            self.operand()?;
        }
        self.expect("`,`")?;
        self.expect("`{`")?;
        self.list(b'}', |parser| parser.number().map(drop)).map(|()| StatementKind::UseListOrder)
    }

    /// The name that a statement declares is no mention.
    fn declares_last_global(&mut self) {
        self.noted.globals.pop();
    }

    fn linkage(&mut self) -> Option<Span> {
        let linkage = self.eat_if(keywords::is_linkage);
        let mut last = None;
        while Some(self.word()) != last
            && let Some(word) = self.eat_if(keywords::is_visibility)
        {
            last = Some(word.of(self.text));
        }
        linkage
    }

    fn unnamed_address(&mut self) {
        self.eat_if(|word| matches!(word, b"unnamed_addr" | b"local_unnamed_addr"));
    }

    fn global(&mut self, name: Span) -> Parsed<Global> {
        self.declares_last_global();
        let linkage = self.linkage();
        let is_thread_local = self.eat_word("thread_local");
        if is_thread_local && self.is_at(b'(') {
            self.parenthesized()?;
        }
        self.unnamed_address();
        let address_space = self.address_space()?;
        self.eat_word("externally_initialized");
        let keyword = self.eat_if(|word| matches!(word, b"global" | b"constant" | b"alias" | b"ifunc"));
        let keyword = keyword.ok_or_else(|| self.expected("`global` or `constant`"))?;
        let (of, type_span) = self.placed_type()?;
        let is_external =
            linkage.is_some_and(|word| matches!(word.of(self.text), b"external" | b"extern_weak"));
        let value = match keyword.of(self.text) {
            b"alias" | b"ifunc" => Some(self.aliasee()?),
            _ => (!is_external).then(|| self.value()).transpose()?,
        };
        let mut global = Global {
            name,
            linkage,
            keyword,
            is_thread_local,
            address_space,
            of,
            type_span,
            value,
            section: None,
            alignment: None,
            has_debug_info: false,
        };
        while self.eat(b',') {
            self.property(&mut global)?;
        }
        self.attributes(Owner::Whole).map(|()| global)
    }

    /// A cast or an offset needs no type in front.
    fn aliasee(&mut self) -> Parsed<Value> {
        self.expect("`,`")?;
        if self.is_at_type() { self.operand().map(|operand| operand.value) } else { self.value() }
    }

    fn property(&mut self, global: &mut Global) -> Parsed<()> {
        if self.token.kind == Kind::Metadata {
            global.has_debug_info |= self.attachment()?.of(self.text) == b"!dbg";
        } else if self.eat_word("section") {
            global.section = Some(self.string()?);
        } else if self.eat_word("align") {
            global.alignment = Some(self.alignment()?);
        } else if !self.placement()?
            && self
                .eat_if(|word| word.starts_with(b"sanitize_") || word.starts_with(b"no_sanitize"))
                .is_none()
        {
            return Err(self.unknown("property", "a property such as `align 4`"));
        }
        Ok(())
    }

    /// Reads one of the things that say where a variable or a function goes.
    fn placement(&mut self) -> Parsed<bool> {
        if self.eat_if(|word| matches!(word, b"section" | b"partition" | b"code_model" | b"gc")).is_some() {
            self.string()?;
        } else if !self.eat_word("comdat") {
            return Ok(false);
        } else if self.is_at(b'(') {
            self.parenthesized()?;
        }
        Ok(true)
    }

    fn function(&mut self, has_body: bool) -> Parsed<StatementKind> {
        while !has_body && self.token.kind == Kind::Metadata {
            self.attachment()?;
        }
        let linkage = self.linkage();
        let convention = self.convention()?;
        self.attributes(Owner::Result)?;
        let (result, type_span) = self.placed_type()?;
        let (mut signature, mut parameters) = (Signature { result, parameters: Vec::new() }, Vec::new());
        let name = self.expect_kind(Kind::Global, "a name such as `@f`")?;
        self.declares_last_global();
        self.expect("`(`")?;
        self.list(b')', |parser| {
            parser.parameter(&mut signature.parameters).map(|found| parameters.push(found))
        })?;
        self.unnamed_address();
        self.address_space()?;
        loop {
            self.attributes(Owner::Whole)?;
            if self.eat_if(|word| matches!(word, b"prefix" | b"prologue" | b"personality")).is_some() {
                self.other_operand()?;
            } else if has_body && self.token.kind == Kind::Metadata {
                self.attachment()?;
            } else if !self.placement()? {
                break;
            }
        }
        if has_body {
            self.expect("`{`")?;
        }
        Ok(StatementKind::Function(Box::new(Function {
            linkage,
            convention,
            name,
            signature,
            type_span,
            parameters,
            has_body,
        })))
    }

    fn parameter(&mut self, types: &mut Vec<Type>) -> Parsed<Parameter> {
        let (owner, start) = (Owner::Parameter(types.len() as u32), self.token.span.start());
        types.push(self.parameter_type()?);
        let type_span = Span::new(start, self.last.end());
        self.attributes(owner)?;
        Ok(Parameter { type_span, name: (self.token.kind == Kind::Local).then(|| self.advance()) })
    }
}
