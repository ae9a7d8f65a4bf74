//! Reads types. Only rules do, for the few calls that they rewrite.

use super::lex::{self, Lexer, Token};
use crate::findings::lossy;
use crate::math::{Scalar, Type};

const DEEPEST: usize = 16;

pub(crate) fn starts_type(lexer: &Lexer<'_>) -> bool {
    match lexer.peek().0 {
        Token::Local | Token::Mark(b'<' | b'{' | b'[') => true,
        Token::Word => {
            matches!(lexer.upcoming(), b"void" | b"ptr" | b"metadata" | b"token" | b"...")
                || Scalar::named(lexer.upcoming()).is_some()
        }
        _ => false,
    }
}

/// Reads a type, but not the parameter list that would make it a function's.
pub(crate) fn parse(lexer: &mut Lexer<'_>) -> Option<Type> {
    nested(lexer, 0)
}

fn nested(lexer: &mut Lexer<'_>, depth: usize) -> Option<Type> {
    if !starts_type(lexer) || depth > DEEPEST {
        return None;
    }
    let (start, before) = (lexer.peek().1.start(), *lexer);
    let other = |lexer: &Lexer<'_>| Type::Other(lossy(&lexer.text[start..lexer.at]));
    let mut parsed = plain(lexer, depth).unwrap_or_else(|| {
        *lexer = before;
        lexer.skip();
        other(lexer)
    });
    for level in 0.. {
        let mut ahead = *lexer;
        let is_function = ahead.peek().0 == Token::Mark(b'(');
        if is_function {
            ahead.skip();
        }
        let space = ahead.address_space().unwrap_or(0);
        if !ahead.eat("*") {
            break;
        }
        *lexer = ahead;
        parsed = if is_function || level > DEEPEST {
            other(lexer)
        } else {
            Type::Pointer { space, pointee: Some(Box::new(parsed)) }
        };
    }
    Some(parsed)
}

fn plain(lexer: &mut Lexer<'_>, depth: usize) -> Option<Type> {
    let text = lexer.text;
    match lexer.next().1.of(text) {
        b"void" => Some(Type::Void),
        b"ptr" => Some(Type::Pointer { space: lexer.address_space().unwrap_or(0), pointee: None }),
        b"<" => {
            let lanes = lex::number(lexer.next().1.of(text)).filter(|_| lexer.eat("x"))?;
            let scalar = Scalar::named(lexer.next().1.of(text))?;
            lexer.eat(">").then_some(Type::Value(scalar, Some(lanes)))
        }
        b"{" => {
            let mut members = vec![nested(lexer, depth + 1)?];
            while lexer.eat(",") {
                members.push(nested(lexer, depth + 1)?);
            }
            lexer.eat("}").then_some(Type::Struct(members))
        }
        word => Scalar::named(word).map(Type::scalar),
    }
}

/// Reads the type of an instruction's first operand, past the flags or the predicate before it.
pub(crate) fn after_flags(lexer: &mut Lexer<'_>) -> Option<Type> {
    const MOST_FLAGS: usize = 10;
    for _ in 0..MOST_FLAGS {
        if starts_type(lexer) || lexer.next().0 != Token::Word {
            break;
        }
    }
    parse(lexer)
}
