//! Values: names, constants, constant expressions and inline asm.

use super::keywords::{self, Form};
use super::lex::Kind;
use super::parser::Parser;
use super::syntax::{Operand, Value, ValueKind};
use super::types::Type;
use crate::Span;
use crate::error::Parsed;

impl Parser<'_> {
    /// Goes through the elements of the aggregate that starts at an offset. A string or a word has none.
    pub fn elements_at(text: &[u8], start: usize, mut visit: impl FnMut(Operand)) {
        let mut parser = Parser::starting_at(text, start);
        if matches!(parser.token.kind, Kind::Mark(_)) {
            _ = parser.aggregate(&mut visit);
        }
    }

    /// Reads an operand that the statement's kind has no place for.
    pub(super) fn other_operand(&mut self) -> Parsed<()> {
        self.operand().map(|operand| self.details.operands.push(operand))
    }

    /// The same for one whose type is known, and is not spelled.
    pub(super) fn other_value(&mut self, of: Type) -> Parsed<()> {
        let value = self.value()?;
        self.details.operands.push(Operand { of, type_span: Span::at(value.span.start()), value });
        Ok(())
    }

    /// A type and a value.
    #[inline(always)]
    pub(super) fn operand(&mut self) -> Parsed<Operand> {
        let (of, type_span) = self.placed_type()?;
        Ok(Operand { value: self.value_of(&of)?, of, type_span })
    }

    #[inline(always)]
    pub(super) fn value_of(&mut self, of: &Type) -> Parsed<Value> {
        if matches!(of, Type::Keyword("metadata")) {
            let start = self.token.span.start();
            self.metadata()?;
            return Ok(Value { span: Span::new(start, self.last.end()), kind: ValueKind::Metadata });
        }
        self.value()
    }

    #[inline(always)]
    pub(super) fn value(&mut self) -> Parsed<Value> {
        let kind = match self.token.kind {
            Kind::Local | Kind::Global if self.is_at_definition() => return Err(self.expected("a value")),
            Kind::Local => ValueKind::Local,
            Kind::Global => ValueKind::Global,
            Kind::Number => ValueKind::Number,
            Kind::Word if keywords::is_constant(self.word()) => ValueKind::Keyword,
            _ => {
                let start = self.token.span.start();
                let kind = self.nested(Self::compound_value)?;
                return Ok(Value { span: Span::new(start, self.last.end()), kind });
            }
        };
        Ok(Value { span: self.advance(), kind })
    }

    fn compound_value(&mut self) -> Parsed<ValueKind> {
        match (self.token.kind, self.word()) {
            (Kind::Mark(b'[' | b'{' | b'<'), _) => self.aggregate(&mut drop).map(|()| ValueKind::Aggregate),
            (_, b"c") => {
                self.advance();
                self.string().map(|_| ValueKind::Aggregate)
            }
            (_, b"asm") => {
                self.advance();
                while self
                    .eat_if(|word| {
                        matches!(word, b"sideeffect" | b"alignstack" | b"inteldialect" | b"unwind")
                    })
                    .is_some()
                {}
                let text = self.string()?;
                self.expect("`,`")?;
                Ok(ValueKind::Asm { text, constraints: self.string()? })
            }
            (_, b"dso_local_equivalent" | b"no_cfi") => {
                let opcode = self.advance();
                self.expect_kind(Kind::Global, "a function").map(|_| ValueKind::Expression {
                    opcode,
                    operands: Vec::new(),
                    of: None,
                })
            }
            (_, b"blockaddress") => {
                let opcode = self.advance();
                self.parenthesized().map(|()| ValueKind::Expression {
                    opcode,
                    operands: Vec::new(),
                    of: None,
                })
            }
            (_, b"splat" | b"ptrauth") => self.expression(),
            (_, word)
                if keywords::opcode(word).is_some_and(|form| form != Form::Call)
                    && self.is_at_expression() =>
            {
                self.expression()
            }
            _ => Err(self.expected("a value")),
        }
    }

    /// Tells `bitcast (...)` from the instruction on the next line.
    fn is_at_expression(&self) -> bool {
        let mut ahead = Parser::starting_at(self.text, self.token.span.end());
        while ahead.eat_if(|word| keywords::is_flag(word) || keywords::is_predicate(word)).is_some() {}
        ahead.is_at(b'(') || ahead.word() == b"inrange"
    }

    fn aggregate(&mut self, visit: &mut dyn FnMut(Operand)) -> Parsed<()> {
        let element = |parser: &mut Self| parser.operand().map(&mut *visit);
        match self.advance().of(self.text) {
            b"[" => self.list(b']', element),
            b"{" => self.list(b'}', element),
            _ if self.eat(b'{') => self.list(b'}', element).and_then(|()| self.expect("`>`").map(drop)),
            _ => self.list(b'>', element),
        }
    }

    fn expression(&mut self) -> Parsed<ValueKind> {
        let opcode = self.advance();
        while self.eat_if(|word| keywords::is_flag(word) || keywords::is_predicate(word)).is_some() {}
        if self.eat_word("inrange") {
            self.parenthesized()?;
        }
        self.expect("`(`")?;
        let mut of = None;
        if opcode.of(self.text) == b"getelementptr" {
            of = Some(Box::new(self.type_()?));
            self.expect("`,`")?;
        }
        let mut operands = Vec::new();
        self.list(b')', |parser| {
            // The indexes of `extractvalue` have no type.
            if parser.token.kind == Kind::Number {
                return parser.number().map(drop);
            }
            parser.eat_word("inrange");
            operands.push(parser.operand()?);
            if parser.eat_word("to") {
                of = Some(Box::new(parser.type_()?));
            }
            Ok(())
        })?;
        Ok(ValueKind::Expression { opcode, operands, of })
    }
}
