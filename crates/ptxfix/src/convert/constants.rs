//! Values: `splat`, `poison`, and the constant expressions that newer releases have only as instructions.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::lex::{self, Kind};
use ptxfix_syntax::ir::{Operand, Parser, Type, Value, ValueKind, keywords};

use super::REMOVED;
use super::statements::{Converter, DROPPED};
use super::tally::Subject;
use crate::fix::RuleId;
use crate::target::dialects::Form;

/// Where a value stands, which says where an instruction that computes it can go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    /// Right before its user.
    Instruction,
    /// At the top of the function, since nothing may stand before a `phi`.
    Phi,
    /// Nowhere: it has to stay a constant.
    Global,
}

impl Converter<'_> {
    #[inline]
    pub(super) fn operand(&mut self, operand: &Operand, place: Place) {
        self.value(&operand.of, &operand.value, place);
    }

    /// Tells whether a constant has become the value of an instruction.
    #[inline]
    pub(super) fn value(&mut self, of: &Type, value: &Value, place: Place) -> bool {
        let (text, at) = (self.text, value.span);
        match &value.kind {
            ValueKind::Local => self.local(at),
            ValueKind::Global => self.global(at),
            ValueKind::Keyword
                if at.of(text) == b"poison"
                    && self.converts(Form::POISON, at, "now `undef`, which promises no less") =>
            {
                self.draft.replace(at, "undef")
            }
            // Most tables hold only numbers, and need no second reading.
            ValueKind::Aggregate if memchr::memchr3(b'(', b'@', b'p', at.of(text)).is_some() => {
                Parser::elements_at(text, at.start(), |element| self.operand(&element, Place::Global))
            }
            ValueKind::Expression { opcode, operands, of: own } => {
                return self.expression(of, at, *opcode, operands, own.as_deref(), place);
            }
            _ => {}
        }
        false
    }

    fn expression(
        &mut self,
        of: &Type,
        at: Span,
        opcode: Span,
        operands: &[Operand],
        own: Option<&Type>,
        place: Place,
    ) -> bool {
        let (text, name) = (self.text, opcode.of(self.text));
        let inner = if name == b"splat" { Place::Global } else { place };
        let has_instruction = operands
            .iter()
            .fold(false, |so_far, operand| self.value(&operand.of, &operand.value, inner) | so_far);
        let lacked = self.lacks(b"constant", name);
        let is_instruction = has_instruction || lacked == Some(REMOVED) && place != Place::Global;
        let bracket = self.expression_words(opcode, at, operands, is_instruction);
        let exact = match (name, own, operands) {
            (b"getelementptr", Some(indexed), [base, indexes @ ..]) => {
                self.indexing(indexed, base, indexes, place)
            }
            _ => None,
        };
        match (lacked, name, operands) {
            (Some(rule), b"splat", [lane]) => {
                let lanes = self.outline.types.resolved(of).lanes().unwrap_or(1) as usize;
                let lane = self.draft.take(lane.type_span.to(lane.value.span));
                self.changed(rule, opcode, "now a list of its lanes");
                self.draft
                    .replace(at, format!("<{}{lane}>", format!("{lane}, ").repeat(lanes.saturating_sub(1))));
            }
            (Some(rule), b"ptrtoaddr", _) => self.address_of_pointer(rule, opcode),
            (Some(rule), ..) => {
                let help = if is_instruction {
                    Ok("now an instruction")
                } else {
                    Err("no instruction can stand here; compute it in a function")
                };
                self.part.tally.add(rule, Subject::Constant(name), opcode, help);
            }
            (None, b"dso_local_equivalent" | b"no_cfi", _) => {
                self.as_bytes(at, lex::token(text, opcode.end()).span)
            }
            _ => {}
        }
        if is_instruction {
            let instruction = self.as_instruction(at, opcode, bracket, operands);
            let value = self.emit(place, instruction);
            self.draft.replace(at, value);
        }
        if let Some(exact) = exact {
            let value = self.draft.take(at);
            let value = self.cast(value, &exact, &self.outline.goal.spelled(of), place);
            self.draft.replace(at, value);
        }
        is_instruction
    }

    /// `ptrtoaddr` differs from `ptrtoint` only in promising more.
    pub(super) fn address_of_pointer(&mut self, rule: RuleId, opcode: Span) {
        self.changed(rule, opcode, "now `ptrtoint`");
        self.draft.replace(opcode, "ptrtoint");
    }

    /// Drops the flags and the `inrange` that the reader lacks, or that no instruction has. Gives the opening bracket.
    fn expression_words(
        &mut self,
        opcode: Span,
        whole: Span,
        operands: &[Operand],
        is_instruction: bool,
    ) -> Span {
        let text = self.text;
        let mut token = lex::token(text, opcode.end());
        while token.kind == Kind::Word {
            let mut word = token.span;
            if word.of(text) == b"inrange" {
                let close = lex::tokens(text, word.to(whole)).find(|token| token.kind == Kind::Mark(b')'));
                word = word.to(close.map_or(word, |close| close.span));
                if self.converts(Form::INRANGE_OFFSETS, word, DROPPED) || is_instruction {
                    self.draft.remove(word);
                }
            } else {
                self.flag(opcode, word);
            }
            token = lex::token(text, word.end());
        }
        for operand in operands {
            if let Some(rest) = text[..operand.type_span.start()].trim_ascii_end().strip_suffix(b"inrange") {
                let word = Span::new(rest.len(), rest.len() + "inrange".len());
                if self.converts(Form::INRANGE_INDEX, word, DROPPED) || is_instruction {
                    self.draft.remove(word);
                }
            }
        }
        token.span
    }

    /// An instruction has no brackets, and one type for two operands.
    fn as_instruction(&mut self, whole: Span, opcode: Span, bracket: Span, operands: &[Operand]) -> String {
        if let (Some(keywords::Form::Binary | keywords::Form::Comparison), [_, second]) =
            (keywords::opcode(opcode.of(self.text)), operands)
        {
            self.draft.remove(second.type_span);
        }
        let head = self.draft.take(Span::new(whole.start(), bracket.start()));
        format!("{} {}", head.trim_end(), self.draft.take(Span::new(bracket.end(), whole.end() - 1)).trim())
    }
}
