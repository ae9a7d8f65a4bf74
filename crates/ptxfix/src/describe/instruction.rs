//! An opcode as it is written, and the forms of its instruction.

use ptxfix_isa::{Form, Toolchain};

const MOST_FORMS: usize = 10;

/// Gives nothing for a mnemonic that PTX does not have.
pub(super) fn rows(opcode: &str) -> Option<Vec<(String, String)>> {
    let mut rows = Vec::new();
    for signature in ptxfix_isa::signatures(opcode, Toolchain::default()).unwrap_or_default() {
        let need = format!("as written: {}", signature.need);
        if rows.iter().all(|(_, known)| *known != need) {
            rows.push((format!("{opcode} {signature}").trim_end().to_owned(), need));
        }
    }
    let closest = ptxfix_isa::closest_forms(opcode);
    let name = closest.first()?.name;
    let is_other = |form: &&Form| form.name == name && !closest.iter().any(|near| std::ptr::eq(*near, *form));
    let others = ptxfix_isa::forms_of(closest[0].mnemonic()).iter().filter(is_other);
    let forms: Vec<&Form> = closest.iter().copied().chain(others).collect();
    rows.extend(forms.iter().take(MOST_FORMS).map(|form| (form.to_string(), form.least_need().to_string())));
    rows.extend(
        (forms.len() > MOST_FORMS).then(|| (String::new(), format!("and {} more", forms.len() - MOST_FORMS))),
    );
    Some(rows)
}
