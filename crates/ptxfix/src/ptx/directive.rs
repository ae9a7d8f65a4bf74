//! The directives that declare nothing.

use super::fit::Position;
use super::lex;
use super::module::{Role, Undeclared};
use super::scan::Scanner;
use crate::span::Span;

impl Scanner<'_> {
    pub(super) fn directive(&mut self) {
        let (text, start) = (self.module.text, self.at);
        self.at = lex::word(text, start + 1);
        match &text[start + 1..self.at] {
            b"version" => {
                let number = self.token();
                self.module.header.version.get_or_insert(number);
            }
            b"target" => self.target(),
            b"address_size" => self.module.header.narrow_addresses = self.token().of(text) == b"32",
            b"file" => self.file(),
            b"loc" => self.location(),
            b"section" => self.section(),
            b"branchtargets" => self.branch_targets(),
            b"calltargets" => self.functions(),
            b"alias" => {
                let first = self.module.uses.len();
                self.functions();
                if let Some(alias) = self.module.uses.get(first) {
                    self.module.symbols[alias.symbol()].is_defined = true;
                }
            }
            b"pragma" | b"callprototype" => self.skip_statement(),
            b"visible" | b"extern" | b"weak" | b"common" | b"entry" | b"func" | b"reg" | b"global"
            | b"shared" | b"const" | b"local" | b"param" | b"tex" => {
                self.at = start;
                self.declaration();
            }
            _ => {
                self.at =
                    memchr::memchr2(b';', b'\n', &text[start..]).map_or(text.len(), |stop| start + stop + 1)
            }
        }
    }

    /// Reads a number or a dotted word.
    pub(super) fn token(&mut self) -> Span {
        let start = self.peek().0;
        let end = lex::opcode(self.module.text, start);
        if end > start {
            self.at = end;
        }
        Span::new(start, end)
    }

    pub(super) fn skip_statement(&mut self) {
        while let Some(byte) = self.next_operand_byte().filter(|&byte| byte != b'}') {
            self.at = if byte == b'"' { lex::string(self.module.text, self.at) } else { self.at + 1 };
        }
    }

    /// Reads up to so many. Nothing ends these directives, and a label after one may start with a digit too.
    fn numbers(&mut self, most: usize) {
        for _ in 0..most {
            if self.peek().1.is_ascii_digit() {
                self.token();
            }
        }
    }

    fn target(&mut self) {
        loop {
            let word = self.token();
            if matches!(word.of(self.module.text), [b's', b'm', b'_', ..] | [b'c', b'o', b'm', b'p', ..]) {
                self.module.header.target.get_or_insert(word);
            }
            if !self.eat(b',') {
                return;
            }
        }
    }

    /// `.file 1 "name", timestamp, size`
    fn file(&mut self) {
        self.numbers(1);
        while let (quote, b'"') = self.peek() {
            self.at = lex::string(self.module.text, quote);
        }
        while self.eat(b',') {
            self.numbers(1);
        }
    }

    /// `.loc 1 2 3, function_name label+4, inlined_at 1 2 3`
    fn location(&mut self) {
        self.numbers(3);
        while self.eat(b',') {
            if self.token().of(self.module.text) == b"function_name" {
                self.debug_value();
            } else {
                self.numbers(3);
            }
        }
    }

    fn section(&mut self) {
        let text = self.module.text;
        self.token();
        if !self.eat(b'{') {
            return;
        }
        while !self.eat(b'}') {
            let (start, first) = self.peek();
            self.at = start;
            match first {
                _ if start == text.len() => return,
                _ if self.label() => {}
                b'.' if lex::data_type(&text[start + 1..lex::word(text, start + 1)]).is_some() => {
                    self.token();
                    self.debug_value();
                    while self.eat(b',') {
                        self.debug_value();
                    }
                }
                _ => self.at = lex::loose_name(text, start).max(start + 1),
            }
        }
    }

    /// A number, `name`, `name+4` or `end-start`. It is bound once the whole module is known.
    fn debug_value(&mut self) {
        let text = self.module.text;
        loop {
            self.eat(b'-');
            let start = self.peek().0;
            let end = lex::loose_name(text, start);
            let end = (start..end).find(|&at| text[at] == b'+').unwrap_or(end);
            let word = &text[start..end];
            if !(word.is_empty()
                || lex::is_number(word)
                || word.starts_with(b".debug_")
                || word.starts_with(b".nv_debug_"))
            {
                self.module.undeclared.push(Undeclared {
                    span: Span::new(start, end),
                    role: Role::Debug,
                    asm: None,
                });
            }
            self.at = end;
            if !self.eat(b'+') && self.peek().1 != b'-' {
                return;
            }
        }
    }

    fn functions(&mut self) {
        while let Some(byte) = self.next_operand_byte().filter(|&byte| byte != b'}') {
            if byte == b',' { self.at += 1 } else { self.name(Position::new(Role::Function)) }
        }
    }
}
