//! Attributes and calling conventions.

use super::keywords;
use super::lex::Kind;
use super::parser::Parser;
use super::syntax::{Attribute, Owner};
use crate::error::Parsed;
use crate::{Problem, Span, SyntaxError};

impl Parser<'_> {
    /// Reads as many attributes as there are.
    #[inline]
    pub(super) fn attributes(&mut self, owner: Owner) -> Parsed<()> {
        while matches!(self.token.kind, Kind::Word | Kind::String | Kind::Hash) && self.attribute(owner)? {}
        Ok(())
    }

    fn attribute(&mut self, owner: Owner) -> Parsed<bool> {
        let (name, mut value) = (self.token.span, None);
        match self.token.kind {
            Kind::Hash if !name.of(self.text).get(1).is_some_and(u8::is_ascii_digit) => return Ok(false),
            Kind::Hash => _ = self.advance(),
            Kind::String => {
                self.advance();
                value = self.eat(b'=').then(|| self.string()).transpose()?;
            }
            _ if keywords::is_attribute(self.word()) => self.attribute_word()?,
            _ if self.is_at_new_word(owner) => {
                self.noted.errors.push(SyntaxError { span: name, problem: Problem::Unknown("attribute") });
                self.attribute_word()?;
            }
            _ => return Ok(false),
        }
        self.noted.attributes.push(Attribute { span: name.to(self.last), name, value, owner });
        Ok(true)
    }

    fn attribute_word(&mut self) -> Parsed<()> {
        let word = self.advance().of(self.text);
        // In a group, a number may follow an `=`.
        if self.eat(b'=') {
            return self.number().map(drop);
        }
        let item: fn(&mut Self) -> Parsed<()> = match word {
            b"align" if !self.is_at(b'(') => return self.alignment().map(drop),
            b"align"
            | b"alignstack"
            | b"allocsize"
            | b"dereferenceable"
            | b"dereferenceable_or_null"
            | b"vscale_range" => |parser| parser.number().map(drop),
            b"memory" | b"captures" => Self::effect,
            b"allockind" => |parser| parser.string().map(drop),
            b"initializes" => |parser| {
                parser.expect("`(`").and_then(|_| parser.list(b')', |parser| parser.number().map(drop)))
            },
            b"range" => Self::bounds,
            b"nofpclass" => return self.parenthesized(),
            _ if !self.is_at(b'(') => return Ok(()),
            _ if keywords::is_attribute_of_pointee(word) => |parser| parser.type_().map(drop),
            _ if word == b"uwtable" || !keywords::is_attribute(word) => return self.parenthesized(),
            _ => return Ok(()),
        };
        self.expect("`(`")?;
        if self.is_at(b')') { item(self) } else { self.list(b')', item) }
    }

    /// `read`, or `argmem: read`.
    fn effect(&mut self) -> Parsed<()> {
        if self.token.kind == Kind::Label {
            self.advance();
        }
        self.expect_kind(Kind::Word, "a word such as `none`").map(drop)
    }

    /// `i8 0, 4`
    fn bounds(&mut self) -> Parsed<()> {
        self.type_()?;
        self.number()?;
        self.expect("`,`")?;
        self.number().map(drop)
    }

    /// Whether the next word is unknown, and stands where a newer release could have added one. Where
    /// it takes the place of a type or a value, it is a misspelled one.
    pub(super) fn is_at_new_word(&self, owner: Owner) -> bool {
        if self.token.kind != Kind::Word || self.token.starts_line || keywords::is_reserved(self.word()) {
            return false;
        }
        let next = self.second();
        match (owner, next.kind) {
            (Owner::Whole, _) | (_, Kind::Mark(b'(')) => true,
            // A header's parameter needs no name.
            (Owner::Parameter(_), Kind::Mark(b',' | b')')) => self.text[self.start..].starts_with(b"de"),
            (Owner::Parameter(_), _) => true,
            (Owner::Result, kind) => {
                !next.starts_line && matches!(kind, Kind::Word | Kind::Mark(b'<' | b'{' | b'['))
            }
        }
    }

    pub(super) fn convention(&mut self) -> Parsed<Option<Span>> {
        let Some(word) = self.eat_if(keywords::is_convention).or_else(|| self.eat_if(is_numbered_convention))
        else {
            return Ok(None);
        };
        if word.of(self.text) == b"cc" {
            self.number()?;
        } else if self.is_at(b'(') {
            self.parenthesized()?;
        }
        Ok(Some(word.to(self.last)))
    }
}

/// `cc71`, as older releases print a convention that has no name.
fn is_numbered_convention(word: &[u8]) -> bool {
    word.strip_prefix(b"cc").and_then(super::lex::number).is_some()
}
