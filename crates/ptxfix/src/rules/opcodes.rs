//! What the two rules for opcodes share: finding the wrong ones, and guessing what was meant.

use ptxfix_isa::{Mismatch, Toolchain};
use ptxfix_syntax::Span;
use ptxfix_syntax::text::{listed, lossy, quoted};
use rustc_hash::FxHashMap;

use super::{PtxPass, Rule};
use crate::analysis::asm::before_operand;
use crate::analysis::ptx::{Bound, Demand};
use crate::fix::Fix;

const MOST_SUGGESTIONS: usize = 4;

/// An opcode that ptxas refuses.
pub(super) struct Wrong<'p> {
    pub opcode: String,
    pub mismatch: Mismatch,
    /// Each use, with its operands. Those that fit the opcode in another version are not kept.
    uses: Vec<(Span, Option<&'p Bound>)>,
}

pub(super) fn in_no_version<'p>(pass: &PtxPass<'p, '_>) -> Vec<Wrong<'p>> {
    let (module, mut uses) = (pass.module, FxHashMap::<&[u8], Vec<_>>::default());
    for suspect in module.suspects.iter().filter(|_| pass.has_table()) {
        let at = suspect.instruction.opcode;
        // An operand of inline asm may complete the opcode, as in `ld.v$1`.
        let is_unknown = module.opcodes[at.of(module.text)].signatures.is_empty();
        if is_unknown && before_operand(at.of(module.text)).is_none() {
            uses.entry(at.of(module.text)).or_default().push((at, Some(suspect)));
        }
    }
    uses.into_iter().filter_map(|(opcode, uses)| wrong(opcode, Toolchain::default(), || uses)).collect()
}

pub(super) fn in_other_versions<'p>(pass: &PtxPass<'p, '_>) -> Vec<Wrong<'p>> {
    let known =
        pass.module.opcodes.iter().filter(|(_, found)| pass.has_table() && !found.signatures.is_empty());
    let judged = known.filter_map(|(opcode, found)| {
        wrong(opcode, pass.toolchain(), || found.places.iter().flatten().map(|&at| (at, None)).collect())
    });
    judged.collect()
}

fn wrong<'p>(
    opcode: &[u8],
    toolchain: Toolchain,
    uses: impl FnOnce() -> Vec<(Span, Option<&'p Bound>)>,
) -> Option<Wrong<'p>> {
    let opcode = lossy(opcode);
    let mismatch = ptxfix_isa::signatures(&opcode, toolchain).err()?;
    Some(Wrong { opcode, mismatch, uses: uses() })
}

pub(super) fn report(rule: &Rule, pass: &mut PtxPass, wrong: &Wrong, message: &str, subject: &str) {
    if pass.may_be_newer() {
        let finding = rule.note(wrong.uses[0].0, message).about(subject);
        let finding = finding.at_each(wrong.uses.iter().map(|found| found.0));
        pass.out.add(finding.advise("a newer release may have it, so it goes unchecked").unchecked());
        pass.demands.extend(Demand::new(wrong.opcode.as_bytes(), None, &[wrong.uses[0].0]));
        return;
    }
    let toolchain = pass.toolchain();
    let respellings = ptxfix_isa::respellings(&wrong.opcode, &wrong.mismatch, toolchain);
    let respellings = Vec::from_iter(
        respellings
            .iter()
            .filter_map(|found| Some((found, ptxfix_isa::signatures(&found.opcode, toolchain).ok()?))),
    );
    let forms = valid_forms(&wrong.opcode);
    for &(at, bound) in &wrong.uses {
        let fitting = Vec::from_iter(respellings.iter().filter_map(|(found, signatures)| {
            let signature = bound.map_or(Ok(&signatures[0]), |bound| bound.find(pass.module, signatures));
            Some((*found, signature.ok()?.need))
        }));
        let is_alone = |distance| fitting.get(1).is_none_or(|(next, _)| next.distance > distance);
        let nearest = fitting.first().filter(|(found, _)| is_alone(found.distance) && !found.is_doubtful);
        let finding = rule.error(at, message).about(subject);
        let finding = match nearest {
            Some((found, _)) => finding
                .guess(format!("changed to {}", quoted(&found.opcode)), Fix::replacing(at, &found.opcode)),
            None if (1..=MOST_SUGGESTIONS).contains(&fitting.len()) => {
                let near = Vec::from_iter(fitting.iter().map(|(found, _)| quoted(&found.opcode)));
                finding.advise(format!("did you mean {}?", listed(&near, "or")))
            }
            None => forms.iter().fold(finding, |finding, forms| finding.advise(forms)),
        };
        let is_respelled = pass.out.add(finding);
        let demand = match nearest.filter(|_| is_respelled) {
            Some((found, need)) => Demand::new(found.opcode.as_bytes(), Some(*need), &[at]),
            None => Demand::new(wrong.opcode.as_bytes(), None, &[at]),
        };
        pass.demands.extend(demand);
    }
}

/// The forms that are most like a wrong opcode.
fn valid_forms(opcode: &str) -> Option<String> {
    let forms: Vec<String> =
        ptxfix_isa::closest_forms(opcode).iter().map(|form| format!("`{form}`")).collect();
    match &forms[..] {
        [] => None,
        [only] => Some(format!("the closest form is {only}")),
        forms => Some(format!("the closest forms are {}", listed(&forms[..forms.len().min(3)], "and"))),
    }
}
