//! What a wrong opcode may have been meant as.

use crate::{Form, Mismatch, Toolchain, signatures, table, words};

/// What C and LLVM mean where they name no rounding mode and no half of a product.
const DEFAULTS: [&str; 2] = ["rn", "lo"];

/// The valid opcodes that one correction gives, each with its distance. The nearest come first.
pub fn respellings(opcode: &str, mismatch: &Mismatch, toolchain: Toolchain) -> Vec<(usize, String)> {
    let words = words(opcode);
    let replaced = |wrong: &str, right: Option<&str>| {
        let at = words.iter().rposition(|word| *word == wrong).unwrap_or_default();
        [&words[..at], right.as_slice(), &words[at + 1..]].concat().join(".")
    };
    let near = |wrong: &str, known: Vec<&str>| -> Vec<(usize, String)> {
        known
            .into_iter()
            .filter_map(|right| Some((distance(wrong, right)?, replaced(wrong, Some(right)))))
            .collect()
    };
    let mut found = match mismatch {
        Mismatch::UnknownMnemonic => {
            let mut found = near(words[0], table::forms().into_iter().map(Form::mnemonic).collect());
            found.push((0, opcode.to_ascii_lowercase()));
            found
        }
        Mismatch::Unknown(word) => {
            near(word, table::forms_of(words[0]).iter().flat_map(Form::words).collect())
        }
        Mismatch::Repeated(word) => vec![(1, replaced(word, None))],
        Mismatch::Misplaced(name) => {
            let rest = words.iter().filter(|word| !name.split('.').any(|first| first == **word));
            vec![(1, rest.fold((*name).to_owned(), |opcode, word| opcode + "." + word))]
        }
        Mismatch::Missing { choices, .. } => {
            let likely = choices.iter().filter(|word| choices.len() == 1 || DEFAULTS.contains(word));
            let inserted = |word, at: usize| (1, [&words[..at], &[word], &words[at..]].concat().join("."));
            let is_valid = |(_, opcode): &(usize, String)| signatures(opcode, toolchain).is_ok();
            likely.filter_map(|&word| (1..=words.len()).map(|at| inserted(word, at)).find(is_valid)).collect()
        }
        Mismatch::Foreign(_) | Mismatch::Wrong { .. } | Mismatch::Conflict { .. } => Vec::new(),
    };
    found.sort();
    found.dedup();
    found.retain(|(_, opcode)| signatures(opcode, toolchain).is_ok());
    found
}

/// How many slips of the hand lie between two words, if they are few. Case does not count.
fn distance(wrong: &str, right: &str) -> Option<usize> {
    let most = if right.len() > 5 { 2 } else { 1 };
    let slips = || strsim::osa_distance(&wrong.to_ascii_lowercase(), &right.to_ascii_lowercase());
    (wrong.len().abs_diff(right.len()) <= most).then(slips).filter(|&slips| slips <= most)
}
