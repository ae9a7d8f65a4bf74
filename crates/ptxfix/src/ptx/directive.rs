//! The directives that declare nothing.

use super::fit::Position;
use super::module::{Header, Role, Slip, Undeclared};
use super::scan::Scanner;
use super::{features, lex};
use crate::span::Span;

impl Scanner<'_> {
    /// Reads a directive, and tells whether it is one that no `;` ends.
    pub(super) fn directive(&mut self) -> bool {
        let (text, start) = (self.module.text, self.at);
        let word_end = lex::word(text, start + 1);
        self.at = word_end;
        match &text[start + 1..word_end] {
            b"version" => self.header(start, Self::value, |header| &mut header.version),
            b"target" => self.header(start, Self::target, |header| &mut header.target),
            b"address_size" => self.header(start, Self::value, |header| &mut header.address_size),
            b"file" => self.file(),
            b"loc" => return self.location(),
            b"section" => self.section(),
            _ => {
                self.statement(start);
                return false;
            }
        }
        // One without its operand must not come to take what follows a `;` for it.
        self.at > word_end
    }

    fn header(
        &mut self,
        start: usize,
        read: fn(&mut Self) -> Span,
        slot: fn(&mut Header) -> &mut Option<Span>,
    ) {
        let (follows_header, operand) =
            (lex::trivia(self.module.text, self.module.header.end) == start, read(self));
        let header = &mut self.module.header;
        // Only another `.target` may follow a `.target`.
        let is_continued =
            follows_header && header.address_size.is_none() && self.module.text[start + 1] == b't';
        let is_joined = || self.module.slips.iter().any(|slip| matches!(slip, Slip::Header { .. }));
        if self.module.text[start + 1] == b'a' && header.address_size.is_none() && is_joined() {
            header.address_size = Some(operand);
        }
        match *slot(header) {
            Some(first) if !is_continued => {
                self.module.slips.push(Slip::Header { directive: Span::new(start, self.at), operand, first })
            }
            _ => {
                slot(header).get_or_insert(operand);
                header.end = self.at;
                header.is_nested |= self.scopes.depth() > 0;
            }
        }
    }

    fn statement(&mut self, start: usize) {
        let (text, word) = (self.module.text, Span::new(start, self.at));
        match &text[start + 1..self.at] {
            b"branchtargets" => self.branch_targets(),
            b"calltargets" => self.functions(),
            b"alias" => {
                self.syntax(features::ALIAS, word);
                let first = self.module.uses.len();
                self.functions();
                if let Some(alias) = self.module.uses.get(first) {
                    self.module.symbols[alias.symbol()].is_defined = true;
                }
            }
            b"pragma" => self.pragma(),
            b"callprototype" => self.skip_statement(),
            b"visible" | b"extern" | b"weak" | b"common" | b"entry" | b"func" | b"reg" | b"global"
            | b"shared" | b"const" | b"local" | b"param" | b"tex" => {
                self.at = start;
                self.declaration();
            }
            _ => {
                self.feature(word);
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

    /// The same, unless the next directive stands there.
    fn value(&mut self) -> Span {
        if self.peek().1 == b'.' { Span::at(self.at) } else { self.token() }
    }

    fn skip_statement(&mut self) {
        while self.next_operand_byte().is_some_and(|byte| byte != b'}') {
            self.at += 1;
        }
    }

    /// Reads up to so many. Nothing ends these directives, and a label after one may start with a digit too.
    /// Skips numbers, and tells how many.
    fn numbers(&mut self, most: usize) -> usize {
        (0..most).map_while(|_| self.peek().1.is_ascii_digit().then(|| self.token())).count()
    }

    fn target(&mut self) -> Span {
        let architecture = self.value();
        while let (comma, b',') = self.peek() {
            self.at = comma + 1;
            if self.token().of(self.module.text) == b"debug" && self.module.header.target.is_none() {
                self.module.header.debug = Some(Span::new(comma, self.at));
            }
        }
        architecture
    }

    pub(super) fn pragma(&mut self) {
        let text = self.module.text;
        while let Some(byte) = self.next_operand_byte().filter(|&byte| byte != b'}') {
            if byte == b'"' {
                self.feature(Span::new(self.at, lex::word(text, self.at + 1)));
            }
            self.at = if byte == b'"' { lex::string(text, self.at) } else { self.at + 1 };
        }
    }

    /// `.file 1 "name", timestamp, size`
    fn file(&mut self) {
        let start = self.peek().0;
        self.numbers(1);
        let index = Span::new(start, self.at.max(start));
        if lex::integer(index.of(self.module.text)).is_some_and(|index| !self.file_indexes.insert(index)) {
            self.module.slips.push(Slip::FileIndex(index));
        }
        if let Some(first) = self.file_name() {
            let second = self.file_name();
            if second.is_some() || first.end() > lex::string(self.module.text, first.start()) {
                self.module.slips.push(Slip::File { first, second });
            }
        }
        while self.eat(b',') {
            self.numbers(1);
        }
    }

    /// A string, in which `\"` is a quote only if the line makes no sense otherwise: `"C:\dir\"` is legal.
    fn file_name(&mut self) -> Option<Span> {
        let (text, (quote, b'"')) = (self.module.text, self.peek()) else { return None };
        let can_follow = |end: usize| {
            let next = end + text[end..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
            b"\r\n,;".contains(&lex::byte(text, next))
                || lex::comment(text, next).is_some()
                || next > end && text[next] == b'"'
        };
        self.at = lex::string(text, quote);
        if text[..self.at].ends_with(b"\\\"") && !can_follow(self.at) {
            let mut at = quote + 1;
            while !matches!(lex::byte(text, at), b'"' | b'\n') {
                at += if text[at] == b'\\' && lex::byte(text, at + 1) != b'\n' { 2 } else { 1 };
            }
            if lex::byte(text, at) == b'"' && can_follow(at + 1) {
                self.at = at + 1;
            }
        }
        Some(Span::new(quote, self.at))
    }

    /// `.loc 1 2 3, function_name label+4, inlined_at 1 2 3`. Tells whether it has its numbers.
    fn location(&mut self) -> bool {
        let mut is_whole = self.numbers(3) == 3;
        while self.eat(b',') {
            let word = self.token();
            if word.of(self.module.text) == b"function_name" {
                self.feature(word);
                self.debug_value();
            } else {
                is_whole &= self.numbers(3) == 3;
            }
        }
        is_whole
    }

    fn section(&mut self) {
        let text = self.module.text;
        let name = self.token();
        self.module.header.has_debug_section |= name.of(text) != b".debug_abbrev";
        if !self.eat(b'{') {
            return;
        }
        while !self.eat(b'}') {
            let (start, first) = self.peek();
            self.at = start;
            match first {
                _ if start == text.len() => return,
                _ if self.label(lex::opcode(text, start)) => {
                    self.syntax(features::SECTION_LABEL, Span::new(start, self.at))
                }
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
            let is_wrapped = self.eat(b'(');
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
            if is_wrapped {
                self.eat(b')');
            }
            if let (minus, b'-') = self.peek() {
                self.syntax(features::LABEL_DIFFERENCE, Span::new(minus, minus + 1));
            } else if !self.eat(b'+') {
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
