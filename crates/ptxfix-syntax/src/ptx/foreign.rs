//! The directives of a CPU's assembler that change no code and no data.
//!
//! A PTX statement may follow one on its line, so each is read only as far as its own operands go.

use super::parser::Parser;
use super::syntax::StatementKind;
use crate::error::Parsed;
use crate::text::lists;
use crate::{Span, SyntaxErrorKind};

const WITHOUT_OPERANDS: &str = ".addrsig .text .cfi_startproc .cfi_endproc .cfi_remember_state .cfi_restore_state \
    .cfi_signal_frame .cfi_window_save .cfi_negate_ra_state .cfi_b_key_frame .cfi_mte_tagged_frame";
const WITH_OPERANDS: &str = ".addrsig_sym .ident .type .size .cfi_sections .cfi_personality .cfi_lsda .cfi_def_cfa \
    .cfi_def_cfa_register .cfi_def_cfa_offset .cfi_adjust_cfa_offset .cfi_llvm_def_aspace_cfa .cfi_offset \
    .cfi_val_offset .cfi_rel_offset .cfi_register .cfi_restore .cfi_undefined .cfi_same_value .cfi_return_column \
    .cfi_escape .cfi_label";

pub(super) fn is_directive(word: &[u8]) -> bool {
    lists(WITHOUT_OPERANDS, word) || lists(WITH_OPERANDS, word)
}

impl Parser<'_> {
    /// Reads the operands of the directive `name`, and the `;` after them if there is one.
    pub(super) fn foreign_directive(&mut self, name: &[u8]) -> Parsed<StatementKind> {
        if lists(WITH_OPERANDS, name) {
            self.foreign_operand()?;
            while self.is_on_same_line() && [b',', b'+', b'-'].into_iter().any(|sign| self.eat(sign)) {
                self.foreign_operand()?;
            }
        } else if name == b".cfi_startproc" && self.is_on_same_line() {
            let next = self.token_at(self.peek().0);
            if next.of(self.text) == b"simple" && self.text.get(next.end()) != Some(&b':') {
                self.seek(next.end());
            }
        }
        if self.is_on_same_line() {
            self.eat(b';');
        }
        self.slip(Span::new(self.start, self.at), SyntaxErrorKind::ForeignDirective);
        Ok(StatementKind::Empty)
    }

    /// Reads tokens that have no blank between them, such as `@function`, `-16` or `.Lend-f`.
    fn foreign_operand(&mut self) -> Parsed<()> {
        let goes_on = |parser: &Self| parser.is_on_same_line() && !b",;{}".contains(&parser.peek().1);
        if !goes_on(self) {
            return Err(self.expected("an operand"));
        }
        loop {
            let token = self.token_at(self.peek().0);
            self.seek(token.end());
            if !goes_on(self) || self.peek().0 > self.at || token.of(self.text).starts_with(b"\"") {
                return Ok(());
            }
        }
    }
}
