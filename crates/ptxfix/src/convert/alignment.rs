//! `alignstack` on a parameter or a result. It sets the alignment of the `.param`, so it decides where a kernel finds
//! its arguments, and whether two modules link.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Attribute, Owner, Statement, StatementKind, Type, lex};

use super::NEWER;
use super::statements::Converter;
use super::tally::Subject;
use crate::target::Reader;
use crate::target::dialects::Form;

/// Whether an attribute is such an `alignstack`, and the reader would ignore or refuse it.
pub(super) fn is_misread(reader: Reader, text: &[u8], attribute: &Attribute) -> bool {
    attribute.name.of(text) == b"alignstack"
        && match attribute.owner {
            Owner::Parameter(_) => !reader.reads_parameter_alignment(),
            Owner::Result => !Form::RESULT_ALIGNMENT.releases().has(reader.release),
            Owner::Whole => false,
        }
}

/// An `"align"` annotation has the parameter's number, or 0 for the result, above the alignment's 16 bits.
fn encoded(owner: Owner, bytes: u32) -> u32 {
    if let Owner::Parameter(index) = owner { (index + 1) << 16 | bytes } else { bytes }
}

/// Takes the `i32 65552` of an `"align"` annotation.
pub(super) fn is_annotation_misread(reader: Reader, value: &[u8]) -> bool {
    let number = value.strip_prefix(b"i32").and_then(|digits| lex::number(digits.trim_ascii()));
    !reader.reads_annotated_alignment() && number.is_some_and(|number| number >> 16 > 0)
}

/// What becomes of an `alignstack` that the reader would not follow.
enum Conversion {
    /// It makes no difference to the PTX.
    Idle,
    /// That of a kernel's `byval` becomes its `align`.
    Align,
    Annotation,
    Impossible,
}

impl Converter<'_> {
    /// Each such attribute of a header or a call, with its bytes.
    fn alignments<'s>(&self, statement: &'s Statement) -> Vec<(&'s Attribute, u32, Conversion)> {
        let text = self.text;
        let misread = statement.attributes.iter().filter(|found| is_misread(self.reader, text, found));
        let conversion = |attribute: &'s Attribute| {
            let bytes =
                lex::tokens(text, attribute.span).find_map(|token| lex::number(token.span.of(text)))?;
            Some((attribute, bytes, self.conversion(statement, attribute.owner, bytes)))
        };
        misread.filter(|_| self.outline.cx.runs(NEWER)).filter_map(conversion).collect()
    }

    fn conversion(&self, statement: &Statement, owner: Owner, bytes: u32) -> Conversion {
        let header = if let StatementKind::Function(header) = &statement.kind { Some(header) } else { None };
        let is_kernel = header.is_some_and(|header| self.outline.is_kernel(header));
        let is_local = |linkage: Span| matches!(linkage.of(self.text), b"internal" | b"private");
        let is_visible = is_kernel || header.is_some_and(|header| !header.linkage.is_some_and(is_local));
        let types = &self.outline.types;
        match statement.type_of(owner).map(|of| types.resolved(of)) {
            _ if self.sibling(statement, owner, b"byval").is_some() => {
                if is_kernel {
                    Conversion::Align
                } else {
                    Conversion::Idle
                }
            }
            None | Some(Type::Pointer { .. }) => Conversion::Idle,
            _ if owner == Owner::Result || self.reader.reads_annotated_alignment() => Conversion::Annotation,
            Some(of) if is_visible && types.alignment(of) != Some(bytes) => Conversion::Impossible,
            Some(_) => Conversion::Idle,
        }
    }

    /// Another attribute of the same parameter.
    fn sibling<'s>(&self, statement: &'s Statement, owner: Owner, name: &[u8]) -> Option<&'s Attribute> {
        statement.attributes.iter().find(|found| found.owner == owner && found.name.of(self.text) == name)
    }

    /// Converts those of a header or a call. A header's annotations come from [`Self::alignment_annotations`].
    pub(super) fn parameter_alignments(&mut self, statement: &Statement) {
        let mut annotated = Vec::new();
        for (attribute, bytes, conversion) in self.alignments(statement) {
            let mut help = Ok("now in the form that it follows, or dropped where it has no effect");
            match conversion {
                Conversion::Idle if !self.reader.is_libnvvm && attribute.owner != Owner::Result => continue,
                Conversion::Idle => {}
                Conversion::Align => {
                    let own = self.sibling(statement, attribute.owner, b"align");
                    own.into_iter().for_each(|own| self.draft.remove(own.span));
                    self.draft.insert(attribute.span.end(), &format!(" align {bytes}"));
                }
                Conversion::Annotation => {
                    annotated.push(format!("i32 {}", encoded(attribute.owner, bytes)));
                }
                Conversion::Impossible => {
                    help = Err("the parameter would move; use llc 19 or later, or pass it `byval`")
                }
            }
            self.part.tally.add(NEWER, Subject::Word(b"alignstack"), attribute.name, help);
            if help.is_ok() {
                self.draft.remove(attribute.span);
            }
        }
        if matches!(statement.kind, StatementKind::Instruction(_)) && !annotated.is_empty() {
            self.draft.insert(statement.span.end(), &format!(", !callalign !{{{}}}", annotated.join(", ")));
        }
    }

    /// The pairs for `!nvvm.annotations` that stand for those of a header.
    pub(super) fn alignment_annotations(&self, header: &Statement) -> Vec<String> {
        let annotated =
            self.alignments(header).into_iter().filter(|(.., how)| matches!(how, Conversion::Annotation));
        annotated
            .map(|(attribute, bytes, _)| format!("!\"align\", i32 {}", encoded(attribute.owner, bytes)))
            .collect()
    }
}
