//! Labels, and instructions with the role of each operand.

use super::fit::Position;
use super::lex;
use super::module::{Kind, Role, Symbol};
use super::scan::Scanner;
use crate::span::Span;

impl Scanner<'_> {
    /// Reads a label, if one stands at the cursor. `end` is where an opcode there would end.
    #[inline]
    pub(super) fn label(&mut self, mut end: usize) -> bool {
        let (text, start) = (self.module.text, self.at);
        if lex::is_loose(lex::byte(text, end)) {
            end = lex::loose_name(text, start);
        }
        let colon = lex::blanks(text, end);
        let is_label = end > start && lex::byte(text, colon) == b':';
        if is_label {
            self.at = colon + 1;
            self.add(Symbol::new(&text[start..end], Span::new(start, end), Kind::Label), false);
        }
        is_label
    }

    /// Reads an instruction that is spaced as llc and NVCC do it, and starts with a register. The general
    /// path gives the same, after more questions.
    #[inline]
    pub(super) fn usual_instruction(&mut self, opcode_end: usize) -> bool {
        let (text, opcode) = (self.module.text, Span::new(self.at, opcode_end));
        let is_usual = matches!(text.get(opcode_end..), Some([b' ', b'\t', b'%', ..]))
            && text[self.at].is_ascii_lowercase()
            && !matches!((text[self.at], text[self.at + 1]), (b'b', b'r') | (b'c', b'a'));
        if is_usual {
            self.feature(opcode);
            self.at = opcode_end + 2;
            let role =
                if !self.has_lookalike && self.plain_operands() { Role::Source } else { Role::Destination };
            if lex::byte(text, self.at) == b';' {
                self.at += 1
            } else {
                self.operands(opcode, role, Role::Source)
            }
        }
        is_usual
    }

    pub(super) fn instruction(&mut self, mut opcode_end: usize) {
        let text = self.module.text;
        if text[self.at] == b'@' {
            self.at += 1;
            self.eat(b'!');
            self.at = self.peek().0;
            if self.at < text.len() {
                self.name(Position::new(Role::Guard));
            }
            self.at = self.peek().0;
            opcode_end = lex::opcode(text, self.at);
        }
        let start = std::mem::replace(&mut self.at, opcode_end);
        let is = |mnemonic: &[u8]| {
            text[start..opcode_end]
                .strip_prefix(mnemonic)
                .is_some_and(|rest| matches!(rest, [] | [b'.' | b':', ..]))
        };
        let (is_branch, is_call) = (is(b"bra"), is(b"call"));
        // Modifiers may stand apart, as in `mov .u32`. After `bra` or `call`, a dot may also start a name.
        while let (dot, b'.') = self.peek() {
            let end = lex::opcode(text, dot);
            if (is_branch || is_call) && &text[dot..end] != b".uni" {
                break;
            }
            self.at = end;
        }
        let opcode = Span::new(start, self.at);
        self.feature(opcode);
        if is_branch {
            self.branch_targets()
        } else if is_call {
            self.call_operands(opcode)
        } else {
            self.operands(opcode, Role::Destination, if is(b"brx") { Role::Table } else { Role::Source })
        }
    }

    /// Passes over a run of numbers and ordinary registers, which need no record. Tells whether a comma was among them.
    #[inline(always)]
    fn plain_operands(&mut self) -> bool {
        let (text, mut at, mut has_comma) = (self.module.text, self.at, false);
        while let Some(end) = self.scopes.plain.operand(text, at) {
            match (lex::byte(text, end), lex::byte(text, end + 1)) {
                (b',', b' ') => (at, has_comma) = (end + 2, true),
                (b';' | b',' | b']' | b'}' | b'+', _) => {
                    at = end;
                    break;
                }
                _ => break,
            }
        }
        self.at = at;
        has_comma
    }

    /// The next token of a statement's operands, or nothing once the statement has ended.
    #[inline]
    pub(super) fn next_operand_byte(&mut self) -> Option<u8> {
        let (at, byte) = self.peek();
        if at == self.module.text.len() {
            return None;
        }
        self.at = at + usize::from(byte == b';');
        (byte != b';').then_some(byte)
    }

    /// `role` is that of the operand at the cursor, and `later` that of the ones after it.
    fn operands(&mut self, opcode: Span, mut role: Role, later: Role) {
        let (mut brackets, mut braces) = (0u32, 0u32);
        loop {
            self.at = lex::blanks(self.module.text, self.at);
            if !self.has_lookalike && self.plain_operands() && brackets == 0 && braces == 0 {
                role = later;
            }
            let Some(byte) = self.next_operand_byte() else { return };
            match byte {
                b',' if brackets == 0 && braces == 0 => role = later,
                b'[' => brackets += 1,
                b'{' => braces += 1,
                b'}' if braces == 0 => return,
                b'}' => braces -= 1,
                b']' => {
                    brackets = brackets.saturating_sub(1);
                    if lex::byte(self.module.text, self.at + 1) == b'.' {
                        self.at = lex::opcode(self.module.text, self.at + 1) - 1; // `[a].unified`
                    }
                }
                b',' | b'(' | b')' | b'+' | b'|' | b'!' | b'=' => {}
                _ => {
                    let role = match (brackets, braces) {
                        (0, _) => role,
                        (_, 0) => Role::Address,
                        _ => Role::Source,
                    };
                    self.name(Position { role, opcode, is_grouped: braces > 0 });
                    continue;
                }
            }
            self.at += 1;
        }
    }

    /// `(results), callee, (arguments), table`
    fn call_operands(&mut self, opcode: Span) {
        let (mut outside, mut in_parentheses) = (Role::Callee, false);
        while let Some(byte) = self.next_operand_byte() {
            match byte {
                b'}' => return,
                b'(' | b')' => in_parentheses = byte == b'(',
                b',' => {}
                _ => {
                    let role = if in_parentheses {
                        Role::Argument
                    } else {
                        std::mem::replace(&mut outside, Role::Table)
                    };
                    self.name(Position { role, opcode, is_grouped: false });
                    continue;
                }
            }
            self.at += 1;
        }
    }

    /// The operand of `bra`, or the list of `.branchtargets`.
    pub(super) fn branch_targets(&mut self) {
        let text = self.module.text;
        while self.next_operand_byte().is_some_and(|byte| byte != b'}') {
            let start = self.at;
            let (name, range) = self.declared_name(true);
            match range {
                _ if name.is_empty() => self.at = start + 1,
                Some(_) => self.module.label_ranges.push(name.of(text)),
                None => self.branch_to(name),
            }
        }
    }
}
