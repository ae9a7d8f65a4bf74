//! Instructions: a guard, an opcode and operands.

use super::lex;
use super::parser::Parser;
use super::syntax::{Instruction, Operand, OperandKind, Statement, StatementKind};
use crate::error::{DEEPEST, Parsed};
use crate::{Span, SyntaxError, SyntaxErrorKind};

impl Parser<'_> {
    /// `word_end` is where the statement's first word ends, with its dots.
    #[inline]
    pub(super) fn instruction(&mut self, word_end: usize) -> Parsed<Instruction> {
        let guard = if self.eat(b'@') {
            self.eat(b'!');
            Some(self.whole_name()?)
        } else {
            None
        };
        let (mnemonic, opcode) =
            self.opcode(if guard.is_some() { lex::opcode(self.text, self.peek().0) } else { word_end })?;
        let operands = match mnemonic.of(self.text) {
            b"if" | b"else" | b"for" | b"while" | b"do" | b"switch" | b"goto" | b"return" => {
                return Err(SyntaxError { span: mnemonic, kind: SyntaxErrorKind::CStatement });
            }
            _ if matches!(self.peek().1, b';' | b'}' | 0) => Vec::new(),
            b"call" => self.call_operands()?,
            b"bra" => vec![self.label_or_callee()?],
            _ if self.is_at_next_instruction() => Vec::new(),
            _ => self.operands(0)?,
        };
        // Two words of prose have the shape of an instruction, and no `;` is missing after them.
        if mnemonic != opcode || is_bare_opcode(mnemonic.of(self.text)) {
            self.end_statement()?;
        } else {
            self.expect(b';', "`;`")?;
        }
        Ok(Instruction { guard, opcode, mnemonic, operands })
    }

    /// Whether the next line starts with an opcode. `st.u32 [a], b` also has the shape of two operands.
    #[inline]
    fn is_at_next_instruction(&self) -> bool {
        if self.is_on_same_line() {
            return false;
        }
        let (text, (start, first)) = (self.text, self.peek());
        let modifiers = text[lex::word(text, start)..lex::opcode(text, start)].strip_prefix(b".");
        let is_bare =
            || [&b"ret;"[..], b"exit;", b"trap;"].iter().any(|bare| text[start..].starts_with(bare));
        first.is_ascii_lowercase()
            && modifiers.map_or_else(is_bare, |modifiers| lex::selector(modifiers).is_none())
            && self.spellings.at(text, start).is_none()
            && self.starts_statement(start)
    }

    /// Gives the mnemonic, and the same with its modifiers.
    fn opcode(&mut self, end: usize) -> Parsed<(Span, Span)> {
        let (text, (start, first)) = (self.text, self.peek());
        if !(first.is_ascii_alphabetic() || first == b'_') || text[end - 1] == b'.' {
            return Err(self.expected("an instruction or a directive"));
        }
        let mnemonic = Span::new(start, lex::word(text, start));
        self.seek(end);
        // Modifiers may stand apart, as in `mov .u32`. After `bra` or `call`, a dot may also start a name.
        while let Some(word) = self.peek_directive() {
            let is_modifier = match word.of(text) {
                b".uni" => true,
                b".reg" | b".loc" | b".pragma" | b"." => false,
                _ => !matches!(mnemonic.of(text), b"bra" | b"call"),
            };
            if !is_modifier {
                break;
            }
            self.seek(lex::opcode(text, word.start()));
        }
        Ok((mnemonic, Span::new(start, self.at)))
    }

    /// Reads one operand or more, with commas between them.
    fn operands(&mut self, depth: usize) -> Parsed<Vec<Operand>> {
        let mut operands = self.spare_operands.pop().unwrap_or_default();
        loop {
            self.operand(depth, &mut operands)?;
            if self.eat(b'|') {
                self.operand(depth, &mut operands)?;
                let pair: Box<[Operand]> = operands.split_off(operands.len() - 2).into();
                operands.push(Operand { span: pair[0].span.to(pair[1].span), kind: OperandKind::Pair(pair) });
            }
            if !self.eat(b',') {
                return Ok(operands);
            }
        }
    }

    /// Adds an operand to a list. Returning it would cost as much as reading it.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn operand(&mut self, depth: usize, operands: &mut Vec<Operand>) -> Parsed<()> {
        let (start, first) = self.peek();
        let name = match first {
            _ if self.is_name_at(start) => self.operand_name()?,
            b'[' | b'{' => return self.bracketed(depth).map(|kind| operands.push(self.since(start, kind))),
            b'!' | b'-' if self.is_name_at(lex::trivia(self.text, start + 1)) => {
                self.seek(start + 1);
                self.operand_name()?
            }
            b'(' if let Some(name) = self.parenthesized_name() => name,
            _ => return self.constant().map(|()| operands.push(self.since(start, OperandKind::Constant))),
        };
        if self.peek().1 == b'[' {
            let index = self.inside(depth, b']', "`]`")?;
            operands.push(self.since(start, OperandKind::Element(name, index.into())));
        } else {
            self.added_offset()?;
            operands.push(self.since(start, OperandKind::Name(name)));
        }
        Ok(())
    }

    fn since(&self, start: usize, kind: OperandKind) -> Operand {
        Operand { span: Span::new(start, self.at), kind }
    }

    /// Reads from the next token, which is a bracket, to its partner.
    fn inside(&mut self, depth: usize, close: u8, what: &'static str) -> Parsed<Vec<Operand>> {
        let open = self.peek().0;
        if depth >= DEEPEST {
            return Err(SyntaxError { span: self.token_at(open), kind: SyntaxErrorKind::TooDeep });
        }
        self.seek(open + 1);
        let parts = self.operands(depth + 1)?;
        if let ((minus, b'-'), b']', [Operand { span, kind: OperandKind::Name(name) }]) =
            (self.peek(), close, &parts[..])
            && span == name
        {
            self.slip(Span::new(minus, minus + 1), SyntaxErrorKind::SubtractedOffset);
            self.constant()?;
        }
        self.expect(close, what).map(|()| parts)
    }

    fn bracketed(&mut self, depth: usize) -> Parsed<OperandKind> {
        if self.peek().1 == b'{' {
            return self.inside(depth, b'}', "`,` or `}`").map(OperandKind::Vector);
        }
        let parts = self.inside(depth, b']', "`]`")?;
        self.eat_directive(".unified");
        Ok(OperandKind::Address(parts))
    }

    /// Takes a statement's operands back, so that the next instruction needs no allocation.
    #[inline]
    pub fn recycle(&mut self, statement: &mut Statement) {
        if let StatementKind::Instruction(Instruction { operands, .. }) = &mut statement.kind {
            self.recycle_list(std::mem::take(operands));
        }
    }

    fn recycle_list(&mut self, mut operands: Vec<Operand>) {
        const MOST_SPARES: usize = 8;
        for operand in &mut operands {
            if let OperandKind::Address(parts) | OperandKind::Vector(parts) = &mut operand.kind {
                self.recycle_list(std::mem::take(parts));
            }
        }
        operands.clear();
        if operands.capacity() > 0 && self.spare_operands.len() < MOST_SPARES {
            self.spare_operands.push(operands);
        }
    }

    fn label_or_callee(&mut self) -> Parsed<Operand> {
        let name = self.parenthesized_name().map_or_else(|| self.whole_name(), Ok)?;
        Ok(Operand { span: name, kind: OperandKind::Name(name) })
    }

    /// `(results), callee, (arguments), table`
    fn call_operands(&mut self) -> Parsed<Vec<Operand>> {
        let mut operands = Vec::new();
        if self.peek().1 == b'(' && !self.is_at_parenthesized_callee() {
            operands.push(self.call_list()?);
            self.expect(b',', "`,`")?;
        }
        operands.push(self.label_or_callee()?);
        while self.eat(b',') {
            operands.push(if self.peek().1 == b'(' { self.call_list()? } else { self.label_or_callee()? });
        }
        Ok(operands)
    }

    /// Tells `($f), (a)` from the result in `($r), f`.
    fn is_at_parenthesized_callee(&mut self) -> bool {
        let (at, slips) = (self.at, self.errors.len());
        let is_callee = self.parenthesized_name().is_some()
            && (!self.eat(b',') || self.peek().1 == b'(' && self.parenthesized_name().is_none());
        self.seek(at);
        self.errors.truncate(slips);
        is_callee
    }

    fn call_list(&mut self) -> Parsed<Operand> {
        let start = self.peek().0;
        self.seek(start + 1);
        let values = if self.peek().1 == b')' { Vec::new() } else { self.operands(1)? };
        self.expect(b')', "`,` or `)`")?;
        Ok(Operand { span: Span::new(start, self.at), kind: OperandKind::List(values) })
    }
}

/// Whether an instruction of this name needs no modifier.
pub(super) fn is_bare_opcode(word: &[u8]) -> bool {
    matches!(word, b"ret" | b"exit" | b"trap" | b"brkpt" | b"bra" | b"call" | b"pmevent")
}
