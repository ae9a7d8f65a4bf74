//! Reads one call or one function header in full.

use super::lex::{self, Lexer, Token};
use super::types;
use crate::findings::lossy;
use crate::math::{Signature, Type};
use crate::span::Span;

/// A call, or a header. Both are a keyword, a result, a name and a list.
pub(crate) struct Call {
    /// The `call`, `invoke`, `declare` or `define`.
    pub keyword: Span,
    pub signature: Signature,
    /// The calling convention with the space after it, unless it is C's.
    pub convention: Option<Span>,
    /// The `(ptr, ...)` between the result and the callee, with the space before it.
    pub function_type: Span,
    /// The `afn` or `fast` flag allows an approximation.
    pub may_approximate: bool,
    /// Each argument without its type and attributes.
    pub arguments: Vec<Span>,
    /// Each `immarg` with the space before it. Only an intrinsic may have one.
    pub immargs: Vec<Span>,
    /// Past the closing parenthesis.
    pub end: usize,
}

impl Call {
    /// The call of the `@name` token at `callee`.
    pub fn to(text: &[u8], callee: Span) -> Option<Self> {
        const FARTHEST: usize = 1024;
        let starts_keyword = |&at: &usize| {
            matches!(text[at], b'c' | b'i')
                && (at == 0 || !lex::is_word_byte(text[at - 1]) && text[at - 1] != b'%')
                && matches!(&text[at..lex::word_end(text, at)], b"call" | b"invoke")
        };
        let keyword = (callee.start().saturating_sub(FARTHEST)..callee.start()).rev().find(starts_keyword)?;
        Self::read(text, keyword, callee)
    }

    /// Reads from the keyword at `start`, provided that this leads to `name`.
    pub fn read(text: &[u8], start: usize, name: Span) -> Option<Self> {
        let mut lexer = Lexer::new(text, start);
        let (_, keyword) = lexer.next();
        let is_header = keyword.of(text).starts_with(b"d");
        let (mut convention, mut may_approximate) = (None, false);
        while !types::starts_type(&lexer) {
            let (token, span) = lexer.peek();
            if token == Token::End || span.start() >= name.start() {
                return None;
            }
            lexer.skip();
            let word = span.of(text);
            may_approximate |= matches!(word, b"afn" | b"fast");
            if word == b"cc" {
                lexer.next();
            }
            if word != b"ccc"
                && (word.ends_with(b"cc") || word.starts_with(b"spir_") || word.starts_with(b"ptx_"))
            {
                convention = Some(Span::new(span.start(), lexer.peek().1.start().max(span.end())));
            }
        }
        let result = types::parse(&mut lexer)?;
        let type_start = lexer.at;
        if lexer.peek().0 == Token::Mark(b'(') {
            lexer.skip();
        }
        let function_type = Span::new(type_start, lexer.at);
        let is_variadic = function_type.of(text).windows(3).any(|dots| dots == b"...");
        if lexer.next().1 != name || !lexer.eat("(") {
            return None;
        }

        let signature = Signature { result, parameters: Vec::new() };
        let mut call = Self {
            keyword,
            signature,
            convention,
            function_type,
            may_approximate,
            arguments: Vec::new(),
            immargs: Vec::new(),
            end: 0,
        };
        while !lexer.eat(")") {
            call.argument(&mut lexer, is_header)?;
            lexer.eat(",");
        }
        if is_variadic {
            call.signature.parameters.push(Type::Other("...".to_owned()));
        }
        call.end = lexer.at;
        Some(call)
    }

    fn argument(&mut self, lexer: &mut Lexer<'_>, is_header: bool) -> Option<()> {
        const MOST_ATTRIBUTES: usize = 64;
        let text = lexer.text;
        let mut parsed = types::parse(lexer)?;
        // The value is the last item: a token or a group, or a keyword and what it applies to.
        let mut value = Span::at(lexer.at);
        let mut is_expression = false;
        for _ in 0..MOST_ATTRIBUTES {
            let (before, (token, span)) = (lexer.at, lexer.peek());
            match token {
                Token::End => return None,
                Token::Mark(b',' | b')') => {
                    self.signature.parameters.push(parsed);
                    self.arguments.extend((!is_header).then_some(value));
                    return Some(());
                }
                _ => lexer.skip(),
            }
            match span.of(text) {
                b"immarg" => self.immargs.push(Span::new(before, span.end())),
                b"byval" | b"sret" | b"byref" => {
                    parsed = Type::Other(format!("{parsed} {}", lossy(span.of(text))))
                }
                _ => {}
            }
            let continues = is_expression || token == Token::Mark(b'(');
            value = Span::new(if continues { value.start() } else { span.start() }, lexer.at);
            is_expression |= span.of(text) == b"getelementptr";
        }
        None
    }
}

/// Reads an operand that has no attributes.
pub(crate) fn value(lexer: &mut Lexer<'_>) -> Option<Span> {
    let (token, first) = lexer.peek();
    if !matches!(token, Token::Word | Token::Local | Token::Mark(b'<')) {
        return None;
    }
    lexer.skip();
    if token == Token::Word && lexer.peek().0 == Token::Mark(b'(') {
        lexer.skip();
    }
    Some(Span::new(first.start(), lexer.at))
}
