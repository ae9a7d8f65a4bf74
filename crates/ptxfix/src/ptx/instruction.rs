//! Labels, and instructions with the role of each operand.

use super::fit::Position;
use super::lex;
use super::module::{Kind, Role, Symbol};
use super::scan::Scanner;
use crate::span::Span;

impl Scanner<'_> {
    /// Reads a label, if one stands at the cursor.
    #[inline]
    pub(super) fn label(&mut self) -> bool {
        let (text, start) = (self.module.text, self.at);
        let mut end = lex::opcode(text, start);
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

    pub(super) fn instruction(&mut self) {
        let text = self.module.text;
        if self.eat(b'@') {
            self.eat(b'!');
            self.at = self.peek().0;
            if self.at < text.len() {
                self.name(Position::new(Role::Guard));
            }
            self.at = self.peek().0;
        }
        let start = self.at;
        let mnemonic = &text[start..lex::word(text, start)];
        let takes_symbol = matches!(mnemonic, b"bra" | b"call");
        self.at = lex::opcode(text, start);
        // Modifiers may stand apart, as in `mov .u32`. After `bra` or `call`, a dot may also start a name.
        while let (dot, b'.') = self.peek() {
            let end = lex::opcode(text, dot);
            if takes_symbol && &text[dot..end] != b".uni" {
                break;
            }
            self.at = end;
        }
        let opcode = Span::new(start, self.at);
        self.feature(opcode);
        match mnemonic {
            b"bra" => self.branch_targets(),
            b"call" => self.call_operands(opcode),
            _ => self.operands(opcode, if mnemonic == b"brx" { Role::Table } else { Role::Source }),
        }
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

    #[inline]
    fn operands(&mut self, opcode: Span, later: Role) {
        let (mut role, mut brackets, mut braces) = (Role::Destination, 0u32, 0u32);
        while let Some(byte) = self.next_operand_byte() {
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
