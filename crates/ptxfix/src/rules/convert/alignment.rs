//! `alignstack` on a parameter or a result. It sets the alignment of the `.param`, so it decides where a kernel finds
//! its arguments, and whether two modules link.

use ptxfix_syntax::ir::{Attribute, MetadataKind};

use super::NEWER;
use super::statements::Converter;
use super::tally::Subject;
use crate::rules::prelude::*;

/// Whether an attribute is such an `alignstack`, and the toolchain would ignore or refuse it.
pub(super) fn is_misread(toolchain: Toolchain, attribute: &Attribute) -> bool {
    attribute.name() == "alignstack"
        && match attribute.owner {
            Owner::Parameter(_) => !toolchain.supports(Feature::ParameterAlignment),
            Owner::Result => !toolchain.reads(Form::RESULT_ALIGNMENT),
            Owner::Whole => false,
        }
}

/// An `"align"` annotation has the parameter's number, or 0 for the result, above the alignment's 16 bits.
fn encoded(owner: Owner, bytes: u32) -> u32 {
    if let Owner::Parameter(index) = owner { (index + 1) << 16 | bytes } else { bytes }
}

/// Takes the `i32 65552` of an `"align"` annotation.
pub(super) fn is_annotation_misread(toolchain: Toolchain, value: MetadataKind) -> bool {
    !toolchain.supports(Feature::AnnotatedAlignment)
        && matches!(value, MetadataKind::Integer(number) if number >> 16 > 0)
}

/// What becomes of an `alignstack` that the toolchain would not follow.
enum Treatment {
    /// It makes no difference to the PTX.
    Idle,
    /// The `alignstack` of a kernel's `byval` parameter becomes its `align`.
    Align,
    Annotation,
    Impossible,
}

impl Converter<'_, '_> {
    /// Each such attribute of a header or a call, with its bytes.
    fn alignments<'s>(&self, statement: &'s Statement) -> Vec<(&'s Attribute, u32, Treatment)> {
        let misread = statement
            .attributes
            .iter()
            .filter(|attribute| is_misread(self.toolchain, attribute) && self.cx.runs(NEWER));
        misread
            .filter_map(|attribute| {
                let treatment = self.treatment(statement, attribute.owner, attribute.number?);
                Some((attribute, attribute.number?, treatment))
            })
            .collect()
    }

    fn treatment(&self, statement: &Statement, owner: Owner, bytes: u32) -> Treatment {
        let header = if let StatementKind::Function(header) = &statement.kind { Some(header) } else { None };
        let symbol = header.and_then(|header| Some(&self.module.symbols[self.module.named_by(header.name)?]));
        let (is_kernel, is_visible) =
            symbol.map_or((false, false), |own| (own.is_kernel, own.is_kernel || !own.is_local()));
        let types = &self.module.types;
        match statement.type_of(owner).map(|ty| types.resolved(ty)) {
            _ if statement.attribute(owner, "byval").is_some() => {
                if is_kernel {
                    Treatment::Align
                } else {
                    Treatment::Idle
                }
            }
            None | Some(Type::Pointer { .. }) => Treatment::Idle,
            _ if owner == Owner::Result || self.toolchain.supports(Feature::AnnotatedAlignment) => {
                Treatment::Annotation
            }
            Some(ty) if is_visible && types.alignment(ty) != Some(bytes) => Treatment::Impossible,
            Some(_) => Treatment::Idle,
        }
    }

    /// Converts those of a header or a call. A header's annotations come from [`Self::alignment_annotations`].
    pub(super) fn parameter_alignments(&mut self, statement: &Statement) {
        let mut annotated = Vec::new();
        for (attribute, bytes, treatment) in self.alignments(statement) {
            let mut help = Ok("now in the form that it follows, or dropped where it has no effect");
            match treatment {
                Treatment::Idle if !self.toolchain.is_libnvvm && attribute.owner != Owner::Result => continue,
                Treatment::Idle => {}
                Treatment::Align => {
                    let own = statement.attribute(attribute.owner, "align");
                    own.into_iter().for_each(|own| self.editor.remove(own.span));
                    self.editor.insert(attribute.span.end(), &format!(" align {bytes}"));
                }
                Treatment::Annotation => {
                    annotated.push(format!("i32 {}", encoded(attribute.owner, bytes)));
                }
                Treatment::Impossible => {
                    help = Err("the parameter would move; use llc 19 or later, or pass it `byval`")
                }
            }
            self.part.tally.add(NEWER, Subject::Word(b"alignstack"), attribute.word.span, help);
            if help.is_ok() {
                self.editor.remove(attribute.span);
            }
        }
        if matches!(statement.kind, StatementKind::Instruction(_)) && !annotated.is_empty() {
            self.editor.insert(statement.span.end(), &format!(", !callalign !{{{}}}", annotated.join(", ")));
        }
    }

    /// The pairs for `!nvvm.annotations` that stand for those of a header.
    pub(super) fn alignment_annotations(&self, header: &Statement) -> Vec<String> {
        let annotated =
            self.alignments(header).into_iter().filter(|(.., how)| matches!(how, Treatment::Annotation));
        annotated
            .map(|(attribute, bytes, _)| format!("!\"align\", i32 {}", encoded(attribute.owner, bytes)))
            .collect()
    }
}
