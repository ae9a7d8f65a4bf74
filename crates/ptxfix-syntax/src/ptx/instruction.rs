//! Instructions: a guard, an opcode and operands.

use super::lex;
use super::parser::Parser;
use super::syntax::{Instruction, Operand, OperandKind};
use crate::error::{DEEPEST, Parsed};
use crate::{Problem, Span, SyntaxError};

impl Parser<'_> {
    pub(super) fn instruction(&mut self) -> Parsed<Instruction> {
        let guard = if self.eat(b'@') {
            self.eat(b'!');
            Some(self.whole_name()?)
        } else {
            None
        };
        let (mnemonic, opcode) = self.opcode()?;
        let operands = match mnemonic.of(self.text) {
            b"if" | b"else" | b"for" | b"while" | b"do" | b"switch" | b"goto" | b"return" => {
                return Err(SyntaxError { span: mnemonic, problem: Problem::CStatement });
            }
            _ if matches!(self.peek().1, b';' | b'}' | 0) => Vec::new(),
            b"call" => self.call_operands()?,
            b"bra" => vec![self.label_or_callee()?],
            _ if self.is_at_next_instruction() => Vec::new(),
            _ => self.separated(|parser| parser.operand(0))?,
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
    fn is_at_next_instruction(&self) -> bool {
        if self.is_on_same_line() {
            return false;
        }
        let (text, (start, first)) = (self.text, self.peek());
        let modifiers = text[lex::word(text, start)..lex::opcode(text, start)].strip_prefix(b".");
        first.is_ascii_lowercase()
            && modifiers.is_some_and(|modifiers| lex::selector(modifiers).is_none())
            && self.spellings.at(text, start).is_none()
            && self.starts_statement(start)
    }

    /// Gives the mnemonic, and the same with its modifiers.
    fn opcode(&mut self) -> Parsed<(Span, Span)> {
        let (text, (start, first)) = (self.text, self.peek());
        let end = lex::opcode(text, start);
        if !(first.is_ascii_alphabetic() || first == b'_') || text[end - 1] == b'.' {
            return Err(self.expected("an instruction or a directive"));
        }
        let mnemonic = Span::new(start, lex::word(text, start));
        self.at = end;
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
            self.at = lex::opcode(text, word.start());
        }
        Ok((mnemonic, Span::new(start, self.at)))
    }

    fn operand(&mut self, depth: usize) -> Parsed<Operand> {
        let first = self.single_operand(depth)?;
        if !self.eat(b'|') {
            return Ok(first);
        }
        let second = self.single_operand(depth)?;
        Ok(Operand { span: first.span.to(second.span), kind: OperandKind::Pair(Box::new([first, second])) })
    }

    fn single_operand(&mut self, depth: usize) -> Parsed<Operand> {
        let (start, first) = self.peek();
        if depth > DEEPEST {
            return Err(SyntaxError { span: self.token_at(start), problem: Problem::TooDeep });
        }
        let kind = match first {
            _ if self.is_name_at(start) => {
                let name = self.operand_name()?;
                self.after_name(name, depth)?
            }
            b'[' => self.address(depth)?,
            b'{' => {
                self.at = start + 1;
                let elements = self.separated(|parser| parser.operand(depth + 1))?;
                self.expect(b'}', "`,` or `}`")?;
                OperandKind::Vector(elements)
            }
            b'!' | b'-' if self.is_name_at(lex::trivia(self.text, start + 1)) => {
                self.at = start + 1;
                OperandKind::Name(self.operand_name()?)
            }
            _ => match self.parenthesized_name() {
                Some(name) => self.after_name(name, depth)?,
                None => self.constant().map(|()| OperandKind::Constant)?,
            },
        };
        Ok(Operand { span: Span::new(start, self.at), kind })
    }

    fn after_name(&mut self, name: Span, depth: usize) -> Parsed<OperandKind> {
        if self.eat(b'[') {
            let index = self.operand(depth + 1)?;
            self.expect(b']', "`]`")?;
            return Ok(OperandKind::Element(name, Box::new(index)));
        }
        self.offset().map(|()| OperandKind::Name(name))
    }

    fn address(&mut self, depth: usize) -> Parsed<OperandKind> {
        self.eat(b'[');
        let parts = self.separated(|parser| parser.operand(depth + 1))?;
        if let ((minus, b'-'), [Operand { span, kind: OperandKind::Name(name) }]) = (self.peek(), &parts[..])
            && span == name
        {
            self.slip(Span::new(minus, minus + 1), Problem::SubtractedOffset);
            self.constant()?;
        }
        self.expect(b']', "`]`")?;
        if let Some(word) = self.peek_directive().filter(|word| word.of(self.text) == b".unified") {
            self.at = word.end();
        }
        Ok(OperandKind::Address(parts))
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
        self.at = at;
        self.errors.truncate(slips);
        is_callee
    }

    fn call_list(&mut self) -> Parsed<Operand> {
        let start = self.peek().0;
        self.at = start + 1;
        let values =
            if self.peek().1 == b')' { Vec::new() } else { self.separated(|parser| parser.operand(1))? };
        self.expect(b')', "`,` or `)`")?;
        Ok(Operand { span: Span::new(start, self.at), kind: OperandKind::List(values) })
    }
}

/// Whether an instruction of this name needs no modifier.
pub(super) fn is_bare_opcode(word: &[u8]) -> bool {
    matches!(word, b"ret" | b"exit" | b"trap" | b"brkpt" | b"bra" | b"call" | b"pmevent")
}
