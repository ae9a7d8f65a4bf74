//! The cursor, the outer loop, and where parsing goes on after an error.

use super::keywords;
use super::lex::{self, Kind, Token};
use super::syntax::{Attribute, Details, Operand, Statement, StatementKind};
use crate::error::{DEEPEST, Parsed};
use crate::{Problem, Span, SyntaxError};

/// Reads a module, or a piece of one, statement by statement.
pub struct Parser<'a> {
    pub(super) text: &'a [u8],
    /// The next token.
    pub(super) token: Token,
    /// The last one taken.
    pub(super) last: Span,
    /// Where the statement being read starts.
    pub(super) start: usize,
    pub(super) noted: Noted,
    pub(super) details: Details,
    /// Empty lists that have room already.
    pub(super) spare_operands: Vec<Operand>,
    pub(super) spare_modifiers: Vec<Span>,
    pub(super) is_in_function: bool,
    /// How deep in types and values the cursor is.
    depth: usize,
    /// The last statement was unread or out of place, so where the next one stands proves nothing.
    is_adrift: bool,
    /// How many blocks of C statements are open. Their `}` ends no function.
    c_blocks: usize,
}

/// What a statement has, wherever in it that stands.
#[derive(Default)]
pub(super) struct Noted {
    pub errors: Vec<SyntaxError>,
    pub globals: Vec<Span>,
    pub comdats: Vec<Span>,
    pub attributes: Vec<Attribute>,
    pub has_opaque_pointer: bool,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self::starting_at(text, 0)
    }

    /// Starts at a statement that an earlier parser has found.
    pub fn starting_at(text: &'a [u8], start: usize) -> Self {
        let (token, last, noted) = (lex::token(text, start), Span::at(start), Noted::default());
        Self {
            text,
            token,
            last,
            start,
            noted,
            details: Details::default(),
            spare_operands: Vec::new(),
            spare_modifiers: Vec::new(),
            is_in_function: false,
            depth: 0,
            is_adrift: false,
            c_blocks: 0,
        }
    }

    /// Where the last statement ends.
    pub fn offset(&self) -> usize {
        self.last.end()
    }

    /// Those of the last statement.
    pub fn details(&self) -> &Details {
        &self.details
    }

    /// Takes [`Details::operands`] of the last statement.
    pub fn take_operands(&mut self) -> Vec<super::Operand> {
        std::mem::take(&mut self.details.operands)
    }

    /// Takes the lists of the last statement back, so that the next one needs no allocation.
    #[inline]
    pub fn recycle(&mut self, statement: &mut Statement) {
        fn emptied<T>(list: &mut Vec<T>) -> Vec<T> {
            list.clear();
            std::mem::take(list)
        }
        self.noted.globals = emptied(&mut statement.globals);
        self.noted.attributes = emptied(&mut statement.attributes);
        if let StatementKind::Instruction(instruction) = &mut statement.kind {
            self.spare_operands = emptied(&mut instruction.operands);
            self.spare_modifiers = emptied(&mut instruction.modifiers);
        }
    }

    /// After a header, passes over the body at several times the speed of reading it. Its braces have to pair up.
    pub fn skip_body(&mut self) {
        let end = lex::closing_brace(self.text, self.last.end());
        *self = Self::starting_at(self.text, end);
    }

    /// The lexer is inlined here, and this is not, so that a token is written once and never copied.
    #[inline(never)]
    pub(super) fn advance(&mut self) -> Span {
        self.last = self.token.span;
        match self.token.kind {
            Kind::Global => self.noted.globals.push(self.last),
            Kind::Comdat => self.noted.comdats.push(self.last),
            _ => {}
        }
        self.token = lex::token(self.text, self.last.end());
        self.last
    }

    /// The token after the next.
    #[inline(never)]
    pub(super) fn second(&self) -> Token {
        lex::token(self.text, self.token.span.end())
    }

    /// The next token if it is a word, and else nothing.
    #[inline]
    pub(super) fn word(&self) -> &'a [u8] {
        if self.token.kind == Kind::Word { self.token.span.of(self.text) } else { &[] }
    }

    #[inline]
    pub(super) fn is_at(&self, mark: u8) -> bool {
        self.token.kind == Kind::Mark(mark)
    }

    #[inline]
    pub(super) fn eat(&mut self, mark: u8) -> bool {
        self.is_at(mark).then(|| self.advance()).is_some()
    }

    #[inline(always)]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        (self.word() == word.as_bytes()).then(|| self.advance()).is_some()
    }

    #[inline]
    pub(super) fn eat_if(&mut self, is_wanted: fn(&[u8]) -> bool) -> Option<Span> {
        (self.token.kind == Kind::Word && is_wanted(self.word())).then(|| self.advance())
    }

    /// Takes a mark or a word, which is given between backticks as a message quotes it.
    /// Inlined, the comparison is with a constant, and needs no call.
    #[inline(always)]
    pub(super) fn expect(&mut self, quoted: &'static str) -> Parsed<Span> {
        let is_next = *self.token.span.of(self.text) == quoted.as_bytes()[1..quoted.len() - 1];
        if is_next { Ok(self.advance()) } else { Err(self.expected(quoted)) }
    }

    pub(super) fn expect_kind(&mut self, kind: Kind, what: &'static str) -> Parsed<Span> {
        if self.token.kind == kind && !self.is_at_definition() {
            Ok(self.advance())
        } else {
            Err(self.expected(what))
        }
    }

    /// Gives what stands between the quotes.
    pub(super) fn string(&mut self) -> Parsed<Span> {
        self.expect_kind(Kind::String, "a string").map(|string| lex::inside(self.text, string))
    }

    /// One that is too large gives the largest.
    pub(super) fn number(&mut self) -> Parsed<u32> {
        self.expect_kind(Kind::Number, "a number").map(|digits| {
            lex::integer(digits.of(self.text)).and_then(|value| value.try_into().ok()).unwrap_or(u32::MAX)
        })
    }

    /// Reads what follows an `align`.
    pub(super) fn alignment(&mut self) -> Parsed<u32> {
        self.details.alignments.push(self.token.span);
        self.number()
    }

    /// Reads items with commas between them, and the bracket that closes the list.
    pub(super) fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if self.eat(close) {
                return Ok(());
            }
            if !self.eat(b',') {
                return Err(self.expected(match close {
                    b')' => "`,` or `)`",
                    b']' => "`,` or `]`",
                    b'}' => "`,` or `}`",
                    _ => "`,` or `>`",
                }));
            }
        }
    }

    /// Takes a `(` and whatever stands before its partner.
    pub(super) fn parenthesized(&mut self) -> Parsed<()> {
        self.expect("`(`")?;
        let mut open = 1;
        while open > 0 {
            match self.token.kind {
                Kind::End | Kind::Unclosed => return Err(self.expected("`)`")),
                Kind::Mark(b'(') => open += 1,
                Kind::Mark(b')') => open -= 1,
                _ if self.token.starts_line && self.is_at_definition() => return Err(self.expected("`)`")),
                _ => {}
            }
            self.advance();
        }
        Ok(())
    }

    /// Reads something that can hold more of its kind.
    #[inline]
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= DEEPEST {
            return Err(SyntaxError { span: self.token.span, problem: Problem::TooDeep });
        }
        self.depth += 1;
        let parsed = read(self);
        self.depth -= 1;
        parsed
    }

    /// Whether the next line starts with `name =`, so that the name is no operand of this statement.
    #[inline]
    pub(super) fn is_at_definition(&self) -> bool {
        self.token.starts_line
            && self.token.span.start() > self.start
            && self.second().kind == Kind::Mark(b'=')
    }

    /// Whether the next token can be nothing but the start of a statement.
    pub(super) fn is_at_statement(&self) -> bool {
        match self.token.kind {
            Kind::End | Kind::Label => true,
            Kind::Mark(b'}') => self.is_in_function && !matches!(self.second().kind, Kind::Mark(_)),
            Kind::Hash => self.token.span.of(self.text).starts_with(b"#dbg"),
            Kind::Word => keywords::starts_entity(self.word()) || keywords::starts_instruction(self.word()),
            _ => self.second().kind == Kind::Mark(b'='),
        }
    }

    /// The error for a place that lacks something. Where a line was cut short, it is on that line.
    #[cold]
    pub(super) fn expected(&self, what: &'static str) -> SyntaxError {
        let Token { kind, span, starts_line } = self.token;
        let is_cut_short = kind == Kind::End || starts_line && self.is_at_statement();
        let problem = match kind {
            Kind::Unclosed if self.text[span.start()] == b'/' => Problem::Unclosed("comment"),
            Kind::Unclosed => Problem::Unclosed("string"),
            _ if is_cut_short && self.last.end() > self.start => {
                return SyntaxError { span: self.last, problem: Problem::Missing(what) };
            }
            _ => Problem::Expected(what),
        };
        SyntaxError { span, problem }
    }

    /// The same, where a word that means nothing today could be a newer release's.
    pub(super) fn unknown(&self, what: &'static str, expected: &'static str) -> SyntaxError {
        if self.token.kind == Kind::Word && !keywords::is_reserved(self.word()) {
            SyntaxError { span: self.token.span, problem: Problem::Unknown(what) }
        } else {
            self.expected(expected)
        }
    }

    #[inline]
    fn statement(&mut self) -> Parsed<StatementKind> {
        let kind = match self.token.kind {
            Kind::Label => {
                self.advance();
                return Ok(StatementKind::Label);
            }
            Kind::Mark(b'}') if self.c_blocks > 0 => {
                self.advance();
                self.c_blocks -= 1;
                return Ok(StatementKind::Other);
            }
            Kind::Mark(b'}') => {
                self.advance();
                return Ok(StatementKind::FunctionEnd);
            }
            Kind::Local if !self.is_at_type_definition() => StatementKind::Instruction(self.instruction()?),
            Kind::Word if !keywords::starts_entity(self.word()) => {
                StatementKind::Instruction(self.instruction()?)
            }
            Kind::Hash => self.debug_record()?,
            _ => self.entity()?,
        };
        let has_body = matches!(&kind, StatementKind::Function(function) if function.has_body);
        if !self.token.starts_line && !has_body && !self.is_at_statement() {
            return Err(self.expected("the end of the statement"));
        }
        Ok(kind)
    }

    fn is_at_type_definition(&self) -> bool {
        !self.is_in_function && lex::token(self.text, self.second().span.end()).span.of(self.text) == b"type"
    }

    /// Passes over the rest of a statement that does not parse. Lines that start none go with it.
    #[cold]
    fn recover(&mut self, mut error: SyntaxError) {
        let text = self.text;
        (self.token, self.last, self.noted) =
            (lex::token(text, self.start), Span::at(self.start), Noted::default());
        self.details.clear();
        let is_header = self.word() == b"define";
        loop {
            // A stray quote pairs with one far below, and turns code into strings and strings into code.
            let token = self.token.span;
            if let Some(line_end) = memchr::memchr(b'\n', token.of(text)) {
                self.token.span = Span::new(token.start(), token.start() + line_end);
                error = SyntaxError { span: self.token.span, problem: Problem::Unclosed("string") };
            }
            self.advance();
            let is_past_error = self.last.end() >= error.span.end();
            if self.token.kind == Kind::End
                || is_past_error && self.token.starts_line && self.is_at_statement()
            {
                break;
            }
        }
        let braces = |brace: u8| memchr::memchr_iter(brace, &text[self.start..self.last.end()]).count();
        self.is_in_function = match is_header {
            true => braces(b'{') != braces(b'}') || braces(b'{') == 0,
            false => self.is_in_function && !(braces(b'}') > braces(b'{') && self.last.of(text) == b"}"),
        };
        if error.problem == Problem::CStatement {
            self.c_blocks += braces(b'{').saturating_sub(braces(b'}'));
        }
        self.noted.errors.push(error);
    }

    /// Follows the braces of functions, and notes a statement that cannot stand where it does.
    fn nest(&mut self, kind: &StatementKind, first: Span) {
        use StatementKind::*;
        let problem = match kind {
            Label | Instruction(_) | FunctionEnd => {
                (!self.is_in_function && !self.is_adrift).then_some(Problem::OutsideFunction)
            }
            Unread | DebugRecord(_) | UseListOrder | Other => None,
            Function(_) => self.is_in_function.then_some(Problem::NestedFunction),
            _ => self.is_in_function.then_some(Problem::InsideFunction),
        };
        self.noted.errors.extend(problem.map(|problem| SyntaxError { span: first, problem }));
        match kind {
            Unread => self.is_adrift = true,
            Label | Instruction(_) | DebugRecord(_) | UseListOrder | Other => {
                self.is_adrift |= problem.is_some()
            }
            Function(function) => {
                (self.is_in_function, self.is_adrift, self.c_blocks) = (function.has_body, false, 0)
            }
            _ => (self.is_in_function, self.is_adrift) = (false, problem.is_some()),
        }
        // Where the text ends inside a function, that is the last statement's one error.
        if self.is_in_function && self.token.kind == Kind::End {
            self.noted.errors = vec![SyntaxError { span: self.last, problem: Problem::StopsEarly }];
        }
    }
}

impl Iterator for Parser<'_> {
    type Item = Statement;

    #[inline]
    fn next(&mut self) -> Option<Statement> {
        let first = (self.token.kind != Kind::End).then_some(self.token.span)?;
        self.start = first.start();
        self.details.clear();
        let kind = self.statement().unwrap_or_else(|error| {
            self.recover(error);
            StatementKind::Unread
        });
        self.nest(&kind, first);
        let Noted { errors, globals, comdats, attributes, has_opaque_pointer } =
            std::mem::take(&mut self.noted);
        Some(Statement {
            span: Span::new(self.start, self.last.end()),
            kind,
            errors,
            globals,
            comdats,
            attributes,
            has_opaque_pointer,
        })
    }
}
