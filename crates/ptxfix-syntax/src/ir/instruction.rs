//! Instructions.

use super::keywords::{self, Form};
use super::lex::Kind;
use super::parser::Parser;
use super::syntax::{Instruction, Operand, Owner};
use super::types::Type;
use crate::error::Parsed;
use crate::{Problem, Span, SyntaxError};

impl Parser<'_> {
    #[inline]
    pub(super) fn instruction(&mut self) -> Parsed<Instruction> {
        let result = (self.token.kind == Kind::Local).then(|| self.advance());
        if result.is_some() {
            self.expect("`=`")?;
        }
        let start = self.token.span.start();
        if self.eat_if(|word| matches!(word, b"tail" | b"musttail" | b"notail")).is_some()
            && self.word() != b"call"
        {
            return Err(self.expected("`call`"));
        }
        let form = keywords::opcode(self.word()).ok_or_else(|| self.unknown_opcode(result.is_some()))?;
        let opcode = self.advance();
        let mut found = Instruction {
            result,
            opcode,
            body: opcode,
            modifiers: std::mem::take(&mut self.spare_modifiers),
            of: None,
            type_span: Span::default(),
            operands: std::mem::take(&mut self.spare_operands),
            alignment: None,
            address_space: 0,
            scope: None,
            call: None,
        };
        self.flags(&mut found, form);
        self.operands(&mut found, form)?;
        found.body = Span::new(start, self.last.end());
        while self.eat(b',') {
            self.attachment()?;
        }
        Ok(found)
    }

    fn unknown_opcode(&self, has_result: bool) -> SyntaxError {
        let is_c = matches!(self.word(), b"if" | b"else" | b"for" | b"while" | b"goto" | b"return");
        let mut ahead = Parser::starting_at(self.text, self.token.span.end());
        while ahead.eat_if(keywords::is_flag).is_some() {}
        match () {
            () if is_c && self.is_in_function => {
                SyntaxError { span: self.token.span, problem: Problem::CStatement }
            }
            // What has an instruction's shape may be a newer release's. Prose has not.
            () if (has_result || self.is_in_function) && ahead.is_at_type() => {
                self.unknown("instruction", "an instruction")
            }
            () => self.expected(if has_result || self.is_in_function {
                "an instruction"
            } else {
                "a definition or a declaration"
            }),
        }
    }

    fn flags(&mut self, found: &mut Instruction, form: Form) {
        while self.token.kind == Kind::Word {
            if keywords::is_flag(self.word()) {
                found.modifiers.push(self.advance());
            } else if !self.is_at_type()
                && is_followed_by_type(found.opcode.of(self.text), form)
                && self.is_at_new_word(Owner::Result)
            {
                let span = self.advance();
                self.noted.errors.push(SyntaxError { span, problem: Problem::Unknown("flag") });
            } else {
                break;
            }
        }
    }

    fn modifier(
        &mut self,
        found: &mut Instruction,
        is_wanted: fn(&[u8]) -> bool,
        what: &'static str,
    ) -> Parsed<()> {
        found.modifiers.push(self.eat_if(is_wanted).ok_or_else(|| self.expected(what))?);
        Ok(())
    }

    #[inline]
    fn own_type(&mut self, found: &mut Instruction) -> Parsed<()> {
        let (of, span) = self.placed_type()?;
        (found.of, found.type_span) = (Some(of), span);
        Ok(())
    }

    /// Reads so many operands, with commas between them.
    fn several(&mut self, found: &mut Instruction, count: u8) -> Parsed<()> {
        for index in 0..count {
            if index > 0 {
                self.expect("`,`")?;
            }
            found.operands.push(self.operand()?);
        }
        Ok(())
    }

    /// Takes a comma, unless attached metadata follows it.
    fn has_more(&mut self) -> bool {
        self.is_at(b',') && self.second().kind != Kind::Metadata && self.eat(b',')
    }

    pub(super) fn bracketed_operands(&mut self) -> Parsed<()> {
        self.expect("`[`")?;
        self.list(b']', Self::other_operand)
    }

    fn operands(&mut self, found: &mut Instruction, form: Form) -> Parsed<()> {
        match form {
            Form::Binary | Form::Comparison => {
                if form == Form::Comparison {
                    self.modifier(found, keywords::is_predicate, "a predicate such as `eq` or `olt`")?;
                }
                self.several(found, 1)?;
                self.expect("`,`")?;
                let Operand { ref of, type_span, .. } = found.operands[0];
                found.operands.push(Operand { of: of.clone(), type_span, value: self.value()? });
            }
            Form::Cast => {
                self.several(found, 1)?;
                self.expect("`to`")?;
                self.own_type(found)?;
            }
            Form::Operands(count) => self.several(found, count)?,
            Form::Indexed(count) => {
                self.several(found, count)?;
                self.expect("`,`")?;
                loop {
                    let index = self.number()?;
                    self.details.indexes.push(index);
                    if !self.has_more() {
                        break;
                    }
                }
            }
            Form::Call => self.call(found)?,
            Form::Special => match found.opcode.of(self.text) {
                b"load" | b"store" | b"alloca" | b"fence" | b"cmpxchg" | b"atomicrmw" => {
                    self.memory(found)?
                }
                b"ret" | b"br" | b"switch" | b"indirectbr" | b"phi" => self.control(found)?,
                b"getelementptr" => {
                    self.own_type(found)?;
                    self.expect("`,`")?;
                    self.several(found, 1)?;
                    while self.has_more() {
                        self.several(found, 1)?;
                    }
                }
                b"va_arg" => {
                    self.several(found, 1)?;
                    self.expect("`,`")?;
                    self.own_type(found)?;
                }
                _ => self.exception_handling(found)?,
            },
        }
        Ok(())
    }

    fn memory(&mut self, found: &mut Instruction) -> Parsed<()> {
        let (text, opcode) = (self.text, found.opcode.of(self.text));
        let is_atomic = u8::from(found.modifiers.iter().any(|word| word.of(text) == b"atomic"));
        let (operands, orderings) = match opcode {
            b"alloca" => (0, 0),
            b"load" => (1, is_atomic),
            b"store" => (2, is_atomic),
            b"fence" => (0, 1),
            b"atomicrmw" => (2, 1),
            _ => (3, 2),
        };
        if opcode == b"atomicrmw" {
            let operation = self.eat_if(keywords::is_atomic_operation);
            found
                .modifiers
                .push(operation.ok_or_else(|| self.unknown("operation", "an operation such as `add`"))?);
        } else if matches!(opcode, b"alloca" | b"load") {
            self.own_type(found)?;
            if operands > 0 {
                self.expect("`,`")?;
            }
        }
        self.several(found, operands)?;
        if orderings > 0 && self.eat_word("syncscope") {
            self.expect("`(`")?;
            found.scope = Some(self.string()?);
            self.expect("`)`")?;
        }
        for _ in 0..orderings {
            self.modifier(found, keywords::is_ordering, "an ordering such as `monotonic`")?;
        }
        while self.has_more() {
            match self.word() {
                b"align" => found.alignment = Some(self.expect("`align`").and_then(|_| self.alignment())?),
                b"addrspace" if opcode == b"alloca" => found.address_space = self.address_space()?,
                _ if opcode == b"alloca" && found.operands.is_empty() => self.several(found, 1)?,
                _ => return Err(self.expected("`align`")),
            }
        }
        Ok(())
    }

    fn control(&mut self, found: &mut Instruction) -> Parsed<()> {
        match found.opcode.of(self.text) {
            b"ret" => match self.placed_type()? {
                (Type::Void, _) => {}
                (of, type_span) => found.operands.push(Operand { value: self.value_of(&of)?, of, type_span }),
            },
            b"br" => {
                self.several(found, 1)?;
                if !matches!(found.operands[0].of, Type::Keyword("label")) {
                    self.expect("`,`")?;
                    self.several(found, 2)?;
                }
            }
            b"switch" => {
                self.several(found, 2)?;
                self.expect("`[`")?;
                while !self.eat(b']') {
                    self.several(found, 2)?;
                }
            }
            b"indirectbr" => {
                self.several(found, 1)?;
                self.expect("`,`")?;
                self.bracketed_operands()?;
            }
            _ => self.phi(found)?,
        }
        Ok(())
    }

    fn phi(&mut self, found: &mut Instruction) -> Parsed<()> {
        self.own_type(found)?;
        let mut has_more = self.is_at(b'[');
        while has_more {
            self.expect("`[`")?;
            self.other_value(found.of.clone().unwrap_or(Type::Void))?;
            self.expect("`,`")?;
            if self.token.kind != Kind::Local || self.is_at_definition() {
                return Err(self.expected("a block such as `%entry`"));
            }
            self.other_value(Type::Keyword("label"))?;
            self.expect("`]`")?;
            has_more = self.has_more();
        }
        Ok(())
    }

    fn exception_handling(&mut self, found: &mut Instruction) -> Parsed<()> {
        let opcode = found.opcode.of(self.text);
        if opcode == b"landingpad" {
            self.own_type(found)?;
            self.eat_word("cleanup");
            while self.eat_if(|word| matches!(word, b"catch" | b"filter")).is_some() {
                self.other_operand()?;
            }
            return Ok(());
        }
        self.expect(if opcode.ends_with(b"ret") { "`from`" } else { "`within`" })?;
        self.other_value(Type::Keyword("token"))?;
        match opcode {
            b"catchret" => return self.expect("`to`").and_then(|_| self.other_operand()),
            b"catchpad" | b"cleanuppad" => return self.bracketed_operands(),
            b"catchswitch" => self.bracketed_operands()?,
            _ => {}
        }
        self.expect("`unwind`")?;
        if self.eat_word("to") { self.expect("`caller`").map(drop) } else { self.other_operand() }
    }
}

/// Whether only flags stand between an opcode and its first type.
fn is_followed_by_type(opcode: &[u8], form: Form) -> bool {
    match form {
        Form::Call | Form::Comparison => false,
        Form::Special => {
            matches!(opcode, b"getelementptr" | b"load" | b"store" | b"alloca" | b"phi" | b"cmpxchg")
        }
        _ => true,
    }
}
