//! Reads types.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::keywords;
use super::lex::{self, Kind};
use super::parser::Parser;
use super::syntax::PartKind;
use super::types::{Scalar, Signature, Type};
use crate::error::{DEEPEST, Parsed};
use crate::{Span, SyntaxError, SyntaxErrorKind};

/// One shared copy of each part of a type that a parser has met.
#[derive(Default)]
pub(super) struct Interner {
    types: FxHashSet<Arc<Type>>,
    members: FxHashSet<Arc<[Type]>>,
    pub signatures: FxHashSet<Arc<Signature>>,
    pub names: FxHashSet<Arc<str>>,
}

pub(super) fn intern<T: Hash + Eq + ?Sized>(
    known: &mut FxHashSet<Arc<T>>,
    value: impl Borrow<T> + Into<Arc<T>>,
) -> Arc<T> {
    known.get(value.borrow()).cloned().unwrap_or_else(|| {
        let shared = value.into();
        known.insert(Arc::clone(&shared));
        shared
    })
}

impl Parser<'_> {
    pub(super) fn is_at_type(&self) -> bool {
        match self.token.kind {
            Kind::Local | Kind::Mark(b'<' | b'{' | b'[') => true,
            _ => keywords::starts_type(self.word()),
        }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn type_(&mut self) -> Parsed<Type> {
        self.placed_type().map(|(ty, _)| ty)
    }

    /// A type, and where it stands.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn placed_type(&mut self) -> Parsed<(Type, Span)> {
        let start = self.token.span.start();
        let mut ty = self.base_type()?;
        if matches!(self.token.kind, Kind::Mark(b'*' | b'(')) || self.word() == b"addrspace" {
            ty = self.suffixes(ty, start)?.0;
        }
        self.note_rare_float(&ty, start);
        Ok((ty, self.since(start)))
    }

    /// Reads each `*` and each parameter list. Also gives where the last of them starts.
    pub(super) fn suffixes(&mut self, mut so_far: Type, type_start: usize) -> Parsed<(Type, usize)> {
        let mut last_start = self.last.end();
        for _ in 0..DEEPEST {
            let start = self.last.end();
            so_far = if self.eat(b'(') {
                let mut parameters = Vec::new();
                self.nested(|parser| {
                    parser.list(b')', |parser| parser.parameter_type().map(|ty| parameters.push(ty)))
                })?;
                Type::Function(intern(
                    &mut self.interner.signatures,
                    Signature { result: so_far, parameters },
                ))
            } else if self.is_at(b'*') || self.word() == b"addrspace" {
                let space = self.address_space()?;
                self.expect("`*`")?;
                self.note_outermost(PartKind::Pointer { space, is_typed: true }, type_start);
                Type::Pointer { space, pointee: Some(intern(&mut self.interner.types, so_far)) }
            } else {
                return Ok((so_far, last_start));
            };
            last_start = start;
        }
        Err(SyntaxError { span: self.last, kind: SyntaxErrorKind::TooDeep })
    }

    /// Notes the type that ends here, in place of those of its kind inside it.
    #[inline(never)]
    fn note_outermost(&mut self, kind: PartKind, start: usize) {
        let parts = &mut self.noted.parts;
        let inner = parts.len() - parts.iter().rev().take_while(|part| part.span.start() >= start).count();
        let of_kind = std::mem::discriminant(&kind);
        parts.extract_if(inner.., |part| std::mem::discriminant(&part.kind) == of_kind).for_each(drop);
        self.note(kind, self.since(start));
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn note_rare_float(&mut self, ty: &Type, start: usize) {
        if self.rare_float_end > start {
            self.note_outermost(PartKind::RareFloatType(Arc::new(ty.clone())), start);
        }
    }

    pub(super) fn parameter_type(&mut self) -> Parsed<Type> {
        if self.token.kind == Kind::Dots {
            self.advance();
            return Ok(Type::Variadic);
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

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn base_type(&mut self) -> Parsed<Type> {
        if self.is_at(b'<')
            && let Some(vector) = self.plain_vector()
        {
            return Ok(vector);
        }
        let simple = match self.word() {
            b"ptr" => {
                let (start, space) = (self.advance().start(), self.address_space()?);
                self.note(PartKind::Pointer { space, is_typed: false }, self.since(start));
                return Ok(Type::Pointer { space, pointee: None });
            }
            b"void" => Type::Void,
            b"label" => Type::Label,
            word if let Some(scalar) = Scalar::named(word) => {
                if matches!(scalar, Scalar::BFloat | Scalar::Wide(_)) {
                    self.rare_float_end = self.token.span.end();
                }
                Type::scalar(scalar)
            }
            b"metadata" => Type::Metadata,
            b"token" => Type::Token,
            _ => return self.nested(Self::compound_type),
        };
        self.advance();
        Ok(simple)
    }

    /// Reads a type such as `<4 x float>` in one step, if it is spaced so and needs no note. That spares the lexer
    /// four tokens.
    fn plain_vector(&mut self) -> Option<Type> {
        let start = self.token.span.end();
        let inside = &self.text[start..];
        let digits = inside.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let lanes = lex::number(&inside[..digits]).filter(|&lanes| lanes <= Type::MOST_LANES)?;
        let element = inside[digits..].strip_prefix(b" x ")?;
        let length = element.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        let scalar = Scalar::named(&element[..length])
            .filter(|scalar| !matches!(scalar, Scalar::BFloat | Scalar::Wide(_)))?;
        let close = (element.get(length) == Some(&b'>')).then_some(start + digits + " x ".len() + length)?;
        self.token.span = Span::new(close, close + 1);
        self.advance();
        Some(Type::Value(scalar, Some(lanes)))
    }

    fn compound_type(&mut self) -> Parsed<Type> {
        let start = self.token.span.start();
        match self.token.kind {
            Kind::Local if !self.is_at_definition() => {
                let token = self.advance();
                let name = self.type_name(token);
                self.note(PartKind::NamedType(Arc::clone(&name)), token);
                return Ok(Type::Named(name));
            }
            Kind::Word if matches!(self.word(), b"x86_mmx" | b"x86_amx") => _ = self.advance(),
            Kind::Word if self.word() == b"target" && self.second().kind == Kind::Mark(b'(') => {
                self.advance();
                self.parenthesized()?;
            }
            Kind::Mark(b'{') => return self.members().map(Type::Struct),
            Kind::Mark(b'[') => {
                self.advance();
                let (length, element) = self.length_and_element()?;
                self.expect("`]`")?;
                return Ok(Type::Array(length.into(), intern(&mut self.interner.types, element)));
            }
            Kind::Mark(b'<') => {
                self.advance();
                if let Some(known) = self.in_angle_brackets()? {
                    if known.lanes() > Some(Type::MOST_LANES) {
                        self.note(PartKind::HugeVector, self.since(start));
                    }
                    return Ok(known);
                }
            }
            _ => return Err(self.expected("a type")),
        }
        let spelling = lex::spelled(self.since(start).of(self.text));
        Ok(Type::Other(intern(&mut self.interner.names, spelling)))
    }

    fn members(&mut self) -> Parsed<Arc<[Type]>> {
        let mut members = Vec::new();
        self.advance();
        self.list(b'}', |parser| parser.type_().map(|member| members.push(member)))?;
        Ok(intern(&mut self.interner.members, members))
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
                    Some(Type::Pointers(lanes, intern(&mut self.interner.types, pointer)))
                }
                _ => None,
            }
        };
        self.expect("`>`").map(|_| known)
    }

    /// The one spelling of a type's `%name`.
    pub(super) fn type_name(&mut self, token: Span) -> Arc<str> {
        match str::from_utf8(token.of(self.text)) {
            Ok(plain) if !plain.ends_with('"') => intern(&mut self.interner.names, plain),
            _ => intern(&mut self.interner.names, lex::encode('%', &lex::decode(self.text, token))),
        }
    }
}
