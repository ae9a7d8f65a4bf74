//! What an error says, and where parsing goes on after it.

use memchr::memmem;

use super::instruction::is_bare_opcode;
use super::lex;
use super::parser::Parser;
use super::syntax::{Instruction, StatementKind};
use crate::error::Parsed;
use crate::span::line_end;
use crate::{Span, SyntaxError, SyntaxErrorKind};

impl Parser<'_> {
    /// A word, a string or a sign.
    pub(super) fn token_at(&self, start: usize) -> Span {
        let text = self.text;
        let end = match lex::byte(text, start) {
            b'"' => lex::string(text, start),
            0x80.. => start + text[start..].iter().take_while(|byte| !byte.is_ascii()).count(),
            b'%' | b'#' => lex::opcode(text, start + 1),
            _ => lex::opcode(text, start).max(start + 1),
        };
        Span::new(start, end.min(text.len()))
    }

    /// The word or the sign before the cursor.
    pub(super) fn last_token(&self) -> Span {
        let read = &self.text[self.start..self.at];
        let length = read.iter().rev().take_while(|&&byte| lex::is_loose(byte)).count();
        Span::new(self.at - length.max(1).min(read.len()), self.at)
    }

    #[inline]
    pub(super) fn is_on_same_line(&self) -> bool {
        let next = self.peek().0;
        next < self.text.len() && self.text[self.at..next].iter().all(|&byte| byte != b'\n')
    }

    /// The error for a place that lacks something. Where a line was cut short, it is on that line.
    #[cold]
    pub(super) fn expected(&self, what: &'static str) -> SyntaxError {
        let next = self.peek().0;
        let is_cut_short =
            !self.is_on_same_line() && (next == self.text.len() || self.starts_statement(next));
        if self.text[next..].starts_with(b"/*") {
            SyntaxError { span: Span::new(next, next + 2), kind: SyntaxErrorKind::Unclosed("comment") }
        } else if self.at > self.start && is_cut_short {
            SyntaxError { span: self.last_token(), kind: SyntaxErrorKind::Missing(what) }
        } else {
            SyntaxError { span: self.token_at(next), kind: SyntaxErrorKind::Expected(what) }
        }
    }

    /// Whether what stands at an offset can be nothing but the start of a statement.
    pub(super) fn starts_statement(&self, at: usize) -> bool {
        let text = self.text;
        let (word, end) = (lex::word(text, at), lex::opcode(text, at));
        let next = lex::byte(text, lex::trivia(text, end));
        let label_end = lex::loose_name(text, at);
        match lex::byte(text, at) {
            b'{' | b'}' | b'@' => true,
            _ if label_end > at && lex::byte(text, label_end) == b':' => true,
            b'.' => lex::byte(text, at + 1).is_ascii_lowercase(),
            b'a'..=b'z' => is_bare_opcode(&text[at..end]) || end > word && !b",)]}".contains(&next),
            _ => false,
        }
    }

    /// Reads the `;`. Where only a new statement can follow, a missing one is a slip.
    #[inline]
    pub(super) fn end_statement(&mut self) -> Parsed<()> {
        if self.eat(b';') { Ok(()) } else { self.end_without_semicolon() }
    }

    #[cold]
    fn end_without_semicolon(&mut self) -> Parsed<()> {
        let (next, byte) = self.peek();
        let is_complete = match byte {
            b'}' => self.closes_block(next),
            _ => next == self.text.len() || !self.is_on_same_line() && self.starts_statement(next),
        };
        if !is_complete {
            return Err(self.expected("`,` or `;`"));
        }
        self.slip(Span::new(self.start, self.at), SyntaxErrorKind::MissingSemicolon);
        Ok(())
    }

    #[cold]
    pub(super) fn recover(&mut self, error: SyntaxError) -> StatementKind {
        if let Some(kind) = self.first_line_alone() {
            return kind;
        }
        let (error, end) = match error.kind {
            SyntaxErrorKind::Unclosed("comment") => (error, self.text.trim_ascii_end().len()),
            SyntaxErrorKind::Missing(_) => (error, self.unread_end(error.span.end())),
            _ => self.error_on_first_line(error),
        };
        self.errors = vec![error];
        self.seek(end.max(self.start + 1));
        StatementKind::Unread
    }

    /// Reads the statement's first line as an instruction, if it went past that line and a statement starts the next.
    fn on_first_line(&mut self) -> Option<Parsed<Instruction>> {
        let (text, reached) = (self.text, self.at);
        let end = self.start + memchr::memchr(b'\n', &text[self.start..reached])?;
        if text[self.start] == b'.' || self.is_in_section || !self.starts_statement(lex::trivia(text, end)) {
            return None;
        }
        self.text = &text[..end];
        self.seek(self.start);
        self.errors.clear();
        let parsed = self.instruction(lex::opcode(self.text, self.start));
        self.text = text;
        self.seek(if parsed.is_err() { reached } else { self.at });
        Some(parsed)
    }

    /// An instruction without operands and without its `;` has taken the next opcode for an operand.
    fn first_line_alone(&mut self) -> Option<StatementKind> {
        self.on_first_line()?.ok().map(StatementKind::Instruction)
    }

    /// So has one that ends with a comma, and the error is then on its own line.
    fn error_on_first_line(&mut self, error: SyntaxError) -> (SyntaxError, usize) {
        let error = self.on_first_line().and_then(Result::err).unwrap_or(error);
        (error, self.unread_end(error.span.end()))
    }

    /// Where a statement ends that goes wrong at an offset. The braces of blocks are left out of it.
    fn unread_end(&self, error_end: usize) -> usize {
        let text = self.text;
        let is_declaration = text[self.start] == b'.' && !self.is_in_section;
        let before_error = &text[self.start..error_end.max(self.start)];
        let is_header = is_declaration
            && [".func", ".entry"].iter().any(|word| memmem::find(before_error, word.as_bytes()).is_some());
        let (mut end, mut braces, mut parentheses) = (self.start, 0usize, 0usize);
        loop {
            let at = lex::trivia(text, end);
            let Some(&byte) = text.get(at) else { return end };
            let (last, is_new_line) = (text[self.start..end].last(), text[end..at].contains(&b'\n'));
            let is_past_error = end >= error_end;
            let stops = match byte {
                _ if at == self.start => false,
                b'{' => braces == 0 && !matches!(last, Some(b'=' | b',')) && self.opens_block(at, last),
                b'}' => braces == 0 && self.closes_block(at),
                _ if last == Some(&b';') => {
                    is_past_error && (is_new_line || parentheses == 0 && self.starts_statement(at))
                }
                _ => {
                    is_past_error
                        && is_new_line
                        && !(is_declaration && parentheses > 0)
                        && self.starts_statement(at)
                        && !self.is_tuning(at)
                        && !(is_header && text[at..].starts_with(b".param"))
                }
            };
            if stops {
                return end;
            }
            match byte {
                b'{' => braces += 1,
                b'}' => braces = braces.saturating_sub(1),
                b'(' => parentheses += 1,
                b')' => parentheses = parentheses.saturating_sub(1),
                _ => {}
            }
            end = if text[at..].starts_with(b"/*") { line_end(text, at) } else { self.token_at(at).end() };
        }
    }

    /// Tells the `{` of a block from that of a vector.
    fn opens_block(&self, brace: usize, last: Option<&u8>) -> bool {
        let next = lex::trivia(self.text, brace + 1);
        last == Some(&b')') || self.text[brace..next].contains(&b'\n') || self.starts_statement(next)
    }

    /// Tells the `}` of a block from that of a vector which has lost its `{`.
    fn closes_block(&self, brace: usize) -> bool {
        !matches!(lex::byte(self.text, lex::trivia(self.text, brace + 1)), b',' | b']')
    }

    fn is_tuning(&self, at: usize) -> bool {
        super::declaration::tuning_takes_numbers(self.token_at(at).of(self.text)).is_some()
    }
}
