//! Declarations of variables, registers and functions.

use super::lex;
use super::parser::Parser;
use super::syntax::{Declarator, Function, Linkage, Space, StatementKind, Storage, Tuning, Variables};
use crate::error::Parsed;
use crate::{Span, SyntaxError, SyntaxErrorKind};

/// What may stand between a function's parameters and its body, and whether it takes numbers.
pub(super) fn tuning_takes_numbers(word: &[u8]) -> Option<bool> {
    match word {
        b".maxnreg"
        | b".maxntid"
        | b".reqntid"
        | b".minnctapersm"
        | b".maxnctapersm"
        | b".reqnctapercluster"
        | b".maxclusterrank"
        | b".minperctamemory"
        | b".abi_preserve"
        | b".abi_preserve_control"
        | b".local_maxnreg" => Some(true),
        b".noreturn" | b".explicitcluster" | b".blocksareclusters" => Some(false),
        _ => None,
    }
}

fn linkage_named(word: &[u8]) -> Option<Linkage> {
    match word {
        b".visible" => Some(Linkage::Visible),
        b".extern" => Some(Linkage::Extern),
        b".weak" => Some(Linkage::Weak),
        b".common" => Some(Linkage::Common),
        _ => None,
    }
}

/// Whether a declaration can start with this directive.
pub fn starts_declaration(word: &[u8]) -> bool {
    linkage_named(word).is_some()
        || matches!(word, b".func" | b".entry" | b".reg" | b".align" | b".attribute")
        || word.strip_prefix(b".").and_then(Space::named).is_some()
}

impl Parser<'_> {
    pub(super) fn declaration(&mut self) -> Parsed<StatementKind> {
        let linkage = self.peek_directive().and_then(|word| Some((linkage_named(word.of(self.text))?, word)));
        self.seek(linkage.map_or(self.at, |(_, word)| word.end()));
        let is_kernel = self.eat_directive(".entry");
        if is_kernel || self.eat_directive(".func") {
            return self
                .function(linkage, is_kernel)
                .map(|function| StatementKind::Function(Box::new(function)));
        }
        let storage = self.storage()?;
        let first = self.peek().0;
        let declarators = self.separated(|parser| {
            // A compiler may give a variable a number for its name, and then declares it alone.
            if parser.peek().0 > first && !parser.starts_name(parser.peek().0) {
                return Err(parser.expected("a name"));
            }
            let mut declarator = parser.declarator()?;
            declarator.initializer = parser.eat(b'=').then(|| parser.initializer()).transpose()?;
            Ok(declarator)
        })?;
        self.end_statement()?;
        Ok(StatementKind::Variables(Variables { linkage, storage, declarators }))
    }

    fn storage(&mut self) -> Parsed<Storage> {
        let (mut storage, mut has_space) = (Storage::default(), false);
        while storage.data_type.is_empty() {
            let wanted =
                if has_space { "a type such as `.u32`" } else { "a state space such as `.reg` or `.global`" };
            let word = self.peek_directive().ok_or_else(|| self.expected(wanted))?;
            let name = &word.of(self.text)[1..];
            let before = self.at;
            self.seek(word.end());
            match name {
                b"align" => storage.alignment = Some(self.integer()?),
                b"attribute" => storage.attribute = Some(self.attribute()?),
                _ if !has_space && (name == b"reg" || Space::named(name).is_some()) => {
                    (storage.space, has_space) = (Space::named(name), true);
                    // PTX 1 numbers the banks of constant memory.
                    if name == b"const" && self.eat(b'[') {
                        self.integer()?;
                        self.expect(b']', "`]`")?;
                    }
                }
                [b'v', lanes @ (b'2' | b'4' | b'8')] if has_space => storage.lanes = Some(lanes - b'0'),
                _ if has_space && lex::data_type(name).is_some() => storage.data_type = word,
                _ => {
                    self.seek(before);
                    return Err(self.expected(wanted));
                }
            }
        }
        if storage.space == Some(Space::Param) {
            storage.is_pointer = self.peek_named(".ptr").is_some();
            self.pointer_attributes()?;
        }
        Ok(storage)
    }

    /// `.ptr .global .align 16`. After those, a dot starts the name.
    fn pointer_attributes(&mut self) -> Parsed<()> {
        if self.eat_directive(".ptr")
            && let Some(space) =
                self.peek_directive().filter(|word| Space::named(&word.of(self.text)[1..]).is_some())
        {
            self.seek(space.end());
        }
        if self.eat_directive(".align") {
            self.integer()?;
        }
        Ok(())
    }

    /// The `(.managed)` or `(.unified(1, 2))` after `.attribute`. Gives the first word.
    fn attribute(&mut self) -> Parsed<Span> {
        self.expect(b'(', "`(`")?;
        let words = self.separated(|parser| {
            let word = parser.peek_directive().ok_or_else(|| parser.expected("an attribute"))?;
            parser.seek(word.end());
            if parser.eat(b'(') {
                parser.separated(Self::integer)?;
                parser.expect(b')', "`)`")?;
            }
            Ok(word)
        })?;
        self.expect(b')', "`)`").map(|()| words[0])
    }

    /// A name that is missing must not be taken from the directive on the next line.
    fn check_for_name(&self) -> Parsed<()> {
        let is_directive = |word: Span| {
            let name = word.of(self.text);
            lex::loose_name(self.text, word.start()) == word.end()
                && (lex::data_type(&name[1..]).is_some() || starts_declaration(name) || name == b".loc")
                && lex::is_loose(lex::byte(self.text, lex::trivia(self.text, word.end())))
        };
        if self.peek_directive().is_some_and(is_directive) { Err(self.expected("a name")) } else { Ok(()) }
    }

    fn declarator(&mut self) -> Parsed<Declarator> {
        self.check_for_name()?;
        let (name, range) = self.name_or_range()?;
        self.spellings.insert(name.of(self.text));
        let mut dimensions = Vec::new();
        while range.is_none() && self.eat(b'[') {
            dimensions.push(if self.peek().1 == b']' && dimensions.is_empty() { 0 } else { self.integer()? });
            self.expect(b']', "`]`")?;
        }
        Ok(Declarator { name, range, dimensions, initializer: None })
    }

    fn function(&mut self, linkage: Option<(Linkage, Span)>, is_kernel: bool) -> Parsed<Function> {
        let attribute = self.eat_directive(".attribute").then(|| self.attribute()).transpose()?;
        let results = if is_kernel { Vec::new() } else { self.parameters()? };
        self.check_for_name()?;
        let name = self.whole_name()?;
        self.spellings.insert(name.of(self.text));
        if self.peek_named(".param").is_some() {
            return Err(self.expected("`(`"));
        }
        let parameters = self.parameters()?;
        let signature_end = self.at;
        let directives = self.tunings()?;
        let header_end = self.at;
        let mut has_body = self.eat(b'{');
        if !has_body && self.peek_named(".reg").is_some() {
            self.errors.push(self.expected("`{`"));
            has_body = true;
        }
        // ptxas lets a prototype go without its `;`.
        let is_followed = match self.peek_directive() {
            Some(word) => super::directive::starts_module_statement(word.of(self.text)),
            None => {
                self.peek().0 == self.text.len()
                    && linkage.is_some_and(|(linkage, _)| linkage == Linkage::Extern)
            }
        };
        if !has_body && !self.eat(b';') && !is_followed {
            return Err(self.expected("`{` or `;`"));
        }
        Ok(Function {
            linkage,
            is_kernel,
            attribute,
            results,
            name,
            parameters,
            signature_end,
            directives,
            header_end,
            has_body,
        })
    }

    fn parameters(&mut self) -> Parsed<Vec<(Storage, Declarator)>> {
        if !self.eat(b'(') || self.eat(b')') {
            return Ok(Vec::new());
        }
        let parameters = self.separated(|parser| Ok((parser.storage()?, parser.declarator()?)))?;
        self.expect(b')', "`,` or `)`").map(|()| parameters)
    }

    fn tunings(&mut self) -> Parsed<Vec<Tuning>> {
        let mut found = Vec::new();
        while let Some(word) = self.peek_directive() {
            let (name, values) = match (word.of(self.text), tuning_takes_numbers(word.of(self.text))) {
                (b".pragma", _) => {
                    self.seek(word.end());
                    (self.pragma()?[0], Vec::new())
                }
                (b".language", _) => {
                    self.seek(word.end());
                    self.separated(|parser| {
                        parser.string().map(drop).or_else(|_| parser.integer().map(drop))
                    })?;
                    (word, Vec::new())
                }
                (_, Some(takes_numbers)) => {
                    self.seek(word.end());
                    (word, if takes_numbers { self.separated(Self::integer)? } else { Vec::new() })
                }
                (name, None) if super::directive::starts_module_statement(name) => break,
                (b".loc" | b".reg", _) => break,
                _ => return Err(SyntaxError { span: word, kind: SyntaxErrorKind::Unknown("directive") }),
            };
            found.push(Tuning { span: Span::new(word.start(), self.at), name, values });
        }
        Ok(found)
    }

    /// What follows `.callprototype`: a header in which each name is `_`.
    pub(super) fn call_prototype(&mut self) -> Parsed<StatementKind> {
        let results = self.parameters()?;
        self.whole_name()?;
        let parameters = self.parameters()?;
        self.tunings()?;
        self.end_statement().map(|()| StatementKind::CallPrototype { results, parameters })
    }
}
