//! Turns what the checker of IR has found into findings.

use super::Rule;
use crate::analysis::ir::{Defect, Fault, Module};
use crate::fix::{Context, Finding};

/// The defects that are the text's own fault. What lines are left out of proves nothing about the others.
pub(super) fn blamed<'m>(
    cx: &Context<'_>,
    module: &'m Module<'_>,
) -> impl Iterator<Item = &'m Defect> + use<'m> {
    let is_excerpt = cx.is_excerpt;
    let stands_alone =
        |fault: &Fault| matches!(fault, Fault::Type | Fault::Alignment(_) | Fault::Literal(_) | Fault::Word);
    module.validity.defects.iter().filter(move |defect| !is_excerpt || stands_alone(&defect.fault))
}

/// Inlined, so that a check links only the id of its rule.
#[inline(always)]
pub(super) fn error(rule: &Rule, module: &Module<'_>, defect: &Defect) -> Finding {
    complete(rule.error(defect.at, &defect.message), module, defect)
}

fn complete(finding: Finding, module: &Module<'_>, defect: &Defect) -> Finding {
    let finding = finding.about(defect.at.of(module.text)).declared_at(defect.definition);
    defect.help.iter().fold(finding, Finding::advise)
}
