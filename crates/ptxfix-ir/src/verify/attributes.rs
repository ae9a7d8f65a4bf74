//! Attributes and alignments.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Attribute, Owner, Statement, keywords, lex};
use ptxfix_syntax::text::quoted;

use super::{ErrorKind, Verifier};
use crate::dialects::Form;

impl Verifier<'_> {
    pub(super) fn attribute(&mut self, statement: &Statement, attribute: &Attribute) {
        let (name, at) = (attribute.word.text, attribute.word.span);
        if name.is_empty() || !self.word(b"attribute", name.as_bytes(), at) {
            return;
        }
        match name {
            "uwtable" if attribute.has_arguments() => self.form(Form::UWTABLE_KIND, attribute.span),
            "nofpclass" if statement.type_of(attribute.owner).is_some_and(|ty| self.types.is_struct(ty)) => {
                self.form(Form::STRUCT_FLOAT_CLASS, at)
            }
            "alignstack" if attribute.owner == Owner::Result => self.form(Form::RESULT_ALIGNMENT, at),
            _ if !attribute.has_arguments() && keywords::is_attribute_of_pointee(name) => {
                self.form(Form::UNTYPED_ATTRIBUTE, at)
            }
            _ => {}
        }
        let effects = attribute.effects().iter();
        for word in effects.flat_map(|effect| effect.location.into_iter().chain([effect.access])) {
            self.known_word(name.as_bytes(), word, || format!("part of {}", quoted(name)));
        }
    }

    pub(super) fn alignment(&mut self, number: Span) {
        let digits = number.of(self.text);
        if !lex::integer(digits).is_some_and(|bytes| bytes.is_power_of_two() && bytes <= 1 << 32) {
            let message = format!("the alignment {} is no power of two up to 2^32", quoted(digits));
            self.report(ErrorKind::Alignment(None), number, message)
                .advise("give the bytes that the address is a multiple of, or leave `align` out");
        }
    }
}
