//! Reads types.

use super::keywords;
use super::lex::{self, Kind};
use super::parser::Parser;
use super::types::{Scalar, Signature, Type};
use crate::Span;
use crate::error::{DEEPEST, Parsed};
use crate::{Problem, SyntaxError};

impl Parser<'_> {
    /// The type that starts at an offset, if one does.
    pub fn type_at(text: &[u8], start: usize) -> Option<Type> {
        Parser::starting_at(text, start).type_().ok()
    }

    pub(super) fn is_at_type(&self) -> bool {
        match self.token.kind {
            Kind::Local | Kind::Mark(b'<' | b'{' | b'[') => true,
            _ => keywords::starts_type(self.word()),
        }
    }

    #[inline(always)]
    pub(super) fn type_(&mut self) -> Parsed<Type> {
        let start = self.token.span.start();
        let base = self.base_type()?;
        let has_suffix = matches!(self.token.kind, Kind::Mark(b'*' | b'(')) || self.word() == b"addrspace";
        if has_suffix { self.suffixes(base, start).map(|(whole, _)| whole) } else { Ok(base) }
    }

    /// A type, and where it stands.
    #[inline(always)]
    pub(super) fn placed_type(&mut self) -> Parsed<(Type, Span)> {
        let start = self.token.span.start();
        self.type_().map(|of| (of, Span::new(start, self.last.end())))
    }

    /// Reads each `*` and each parameter list. Also gives where the last of them starts.
    pub(super) fn suffixes(&mut self, mut so_far: Type, type_start: usize) -> Parsed<(Type, usize)> {
        let mut last_start = self.last.end();
        for _ in 0..DEEPEST {
            let start = self.last.end();
            so_far = if self.eat(b'(') {
                let mut parameters = Vec::new();
                self.nested(|parser| {
                    parser.list(b')', |parser| parser.parameter_type().map(|of| parameters.push(of)))
                })?;
                Type::Function(Box::new(Signature { result: so_far, parameters }))
            } else if self.is_at(b'*') || self.word() == b"addrspace" {
                let space = self.address_space()?;
                self.expect("`*`")?;
                self.note_pointer(type_start, space);
                Type::Pointer { space, pointee: Some(Box::new(so_far)) }
            } else {
                return Ok((so_far, last_start));
            };
            last_start = start;
        }
        Err(SyntaxError { span: self.last, problem: Problem::TooDeep })
    }

    /// Notes the pointer type that ends here, in place of those inside it.
    fn note_pointer(&mut self, start: usize, space: u32) {
        while self.details.pointers.pop_if(|(inner, _)| inner.start() >= start).is_some() {}
        self.details.pointers.push((Span::new(start, self.last.end()), space));
    }

    pub(super) fn parameter_type(&mut self) -> Parsed<Type> {
        if self.token.kind == Kind::Dots {
            self.advance();
            return Ok(Type::VARIADIC);
        }
        self.type_()
    }

    /// Reads `addrspace(N)`, if it follows.
    pub(super) fn address_space(&mut self) -> Parsed<u32> {
        if !self.eat_word("addrspace") {
            return Ok(0);
        }
        self.expect("`(`")?;
        // `"A"`, `"G"` and `"P"` stand for the data layout's spaces, which are 0 on a GPU.
        let space = if self.token.kind == Kind::String { self.string().map(|_| 0)? } else { self.number()? };
        self.expect("`)`").map(|_| space)
    }

    #[inline(always)]
    pub(super) fn base_type(&mut self) -> Parsed<Type> {
        let word = self.word();
        let simple = match word {
            b"ptr" => {
                let (start, space) = (self.advance().start(), self.address_space()?);
                self.noted.has_opaque_pointer = true;
                self.note_pointer(start, space);
                return Ok(Type::Pointer { space, pointee: None });
            }
            b"void" => Some(Type::Void),
            _ => Scalar::named(word)
                .map(Type::scalar)
                .or_else(|| keywords::type_keyword(word).map(Type::Keyword)),
        };
        match simple {
            Some(simple) => {
                self.advance();
                Ok(simple)
            }
            None => self.nested(Self::compound_type),
        }
    }

    fn compound_type(&mut self) -> Parsed<Type> {
        let start = self.token.span.start();
        match self.token.kind {
            Kind::Local if !self.is_at_definition() => {
                let name = self.advance();
                self.details.named_types.push(name);
                return Ok(Type::Other(type_name(name.of(self.text))));
            }
            Kind::Word if self.word() == b"target" && self.second().kind == Kind::Mark(b'(') => {
                self.advance();
                self.parenthesized()?;
            }
            Kind::Mark(b'{') => return self.members().map(Type::Struct),
            Kind::Mark(b'[') => {
                self.advance();
                let (length, element) = self.length_and_element()?;
                return self.expect("`]`").map(|_| Type::Array(length.into(), Box::new(element)));
            }
            Kind::Mark(b'<') => {
                self.advance();
                if let Some(known) = self.in_angle_brackets()? {
                    return Ok(known);
                }
            }
            _ => return Err(self.expected("a type")),
        }
        Ok(Type::Other(lex::spelled(Span::new(start, self.last.end()).of(self.text))))
    }

    fn members(&mut self) -> Parsed<Vec<Type>> {
        let mut members = Vec::new();
        self.advance();
        self.list(b'}', |parser| parser.type_().map(|member| members.push(member))).map(|()| members)
    }

    fn length_and_element(&mut self) -> Parsed<(u32, Type)> {
        let length = self.number()?;
        self.expect("`x`")?;
        Ok((length, self.type_()?))
    }

    /// A packed struct or a vector. Gives nothing for a vector that is scalable, or whose lanes have another kind of type.
    fn in_angle_brackets(&mut self) -> Parsed<Option<Type>> {
        let known = if self.is_at(b'{') {
            Some(Type::PackedStruct(self.members()?))
        } else {
            let is_scalable = self.eat_word("vscale") && self.eat_word("x");
            match self.length_and_element()? {
                (lanes, Type::Value(scalar, None)) if !is_scalable => Some(Type::Value(scalar, Some(lanes))),
                (lanes, pointer @ Type::Pointer { .. }) if !is_scalable => {
                    Some(Type::Pointers(lanes, Box::new(pointer)))
                }
                _ => None,
            }
        };
        self.expect("`>`").map(|_| known)
    }
}

/// How [`Type::Other`] spells the `%name` of a type: without quotes that it does not need.
pub fn type_name(token: &[u8]) -> String {
    match token {
        [b'%', b'"', name @ .., b'"']
            if name.first().is_some_and(|first| !first.is_ascii_digit())
                && name.iter().all(|&byte| lex::is_name_byte(byte)) =>
        {
            format!("%{}", lex::spelled(name))
        }
        _ => lex::spelled(token),
    }
}
