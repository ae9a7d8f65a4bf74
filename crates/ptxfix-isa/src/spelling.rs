//! What a wrong opcode may have been meant as.

use std::cmp::Ordering;

use crate::{Form, Mismatch, Toolchain, signatures, table, words};

/// What C and LLVM mean where they name no rounding mode and no half of a product.
const DEFAULTS: [&str; 2] = ["rn", "lo"];

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Respelling {
    pub distance: usize,
    pub opcode: String,
    /// What was written may well name an operation of its own, as `nand` does beside `and`.
    pub is_doubtful: bool,
}

impl Respelling {
    fn new(distance: usize, opcode: String) -> Self {
        Self { distance, opcode, is_doubtful: false }
    }
}

/// The valid opcodes that one correction gives. The nearest come first.
pub fn respellings(opcode: &str, mismatch: &Mismatch, toolchain: Toolchain) -> Vec<Respelling> {
    let words = words(opcode);
    let replaced = |wrong: &str, right: Option<&str>| {
        let at = words.iter().rposition(|word| *word == wrong).unwrap_or_default();
        [&words[..at], right.as_slice(), &words[at + 1..]].concat().join(".")
    };
    let near = |wrong: &str, known: Vec<&str>| -> Vec<Respelling> {
        let respelling = |right| {
            let distance = distance(wrong, right)?;
            Some(Respelling {
                distance,
                opcode: replaced(wrong, Some(right)),
                is_doubtful: is_doubtful(wrong, right),
            })
        };
        known.into_iter().filter_map(respelling).collect()
    };
    let mut found = match mismatch {
        Mismatch::UnknownMnemonic => {
            let mut found = near(words[0], table::mnemonics().collect());
            found.push(Respelling::new(0, opcode.to_ascii_lowercase()));
            found
        }
        Mismatch::Unknown(word) => {
            near(word, table::forms_of(words[0]).iter().flat_map(Form::words).collect())
        }
        Mismatch::Repeated(word) => vec![Respelling::new(1, replaced(word, None))],
        Mismatch::Misplaced(name) => {
            let rest = words.iter().filter(|word| !name.split('.').any(|first| first == **word));
            vec![Respelling::new(1, rest.fold((*name).to_owned(), |opcode, word| opcode + "." + word))]
        }
        Mismatch::Missing { choices, .. } => {
            let with = |word: &&str| {
                let mut inserted =
                    (1..=words.len()).map(|at| [&words[..at], &[*word], &words[at..]].concat().join("."));
                let valid = inserted.find(|opcode| signatures(opcode, toolchain).is_ok())?;
                Some(Respelling::new(if DEFAULTS.contains(word) { 1 } else { 2 }, valid))
            };
            choices.iter().filter_map(with).collect()
        }
        Mismatch::Foreign(_) | Mismatch::Wrong { .. } | Mismatch::Conflict { .. } => Vec::new(),
    };
    found.sort_unstable();
    found.dedup();
    found.retain(|found| signatures(&found.opcode, toolchain).is_ok());
    found
}

/// How many slips of the hand lie between two words, if they are few. Case does not count.
fn distance(wrong: &str, right: &str) -> Option<usize> {
    let most = if right.len() > 5 { 2 } else { 1 };
    let slips = || strsim::osa_distance(&wrong.to_ascii_lowercase(), &right.to_ascii_lowercase());
    (wrong.len().abs_diff(right.len()) <= most).then(slips).filter(|&slips| slips <= most)
}

/// Short names differ by one letter, so only a letter that is doubled, dropped or out of place is a plain slip.
fn is_doubtful(wrong: &str, right: &str) -> bool {
    let [mut written, mut meant] = [wrong, right].map(|word| word.to_ascii_lowercase().into_bytes());
    match written.len().cmp(&meant.len()) {
        Ordering::Less => return wrong == "tan",
        Ordering::Equal => [&mut written, &mut meant].into_iter().for_each(|letters| letters.sort_unstable()),
        Ordering::Greater => [&mut written, &mut meant].into_iter().for_each(Vec::dedup),
    }
    right.len() <= 5 && written != meant
}
