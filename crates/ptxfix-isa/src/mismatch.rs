//! Says what is wrong with an opcode that no form has, by the form that comes closest.

use crate::form::{Clause, Consequence, Form, Period};
use crate::opcode::{Modifier, Placement};
use crate::{Slot, Type, Version, table};

/// One fault of an opcode. Its words have no dots.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mismatch {
    UnknownMnemonic,
    /// No instruction takes this word.
    Unknown(String),
    /// This instruction takes it in no form.
    Foreign(String),
    Repeated(String),
    /// One of the choices should stand in its place.
    Wrong {
        word: String,
        choices: Vec<&'static str>,
    },
    /// The instruction takes it, but not with all those others.
    Conflict {
        word: String,
        others: Vec<String>,
        since: Option<Version>,
    },
    /// One of the choices is missing, which these words call for.
    Missing {
        choices: Vec<&'static str>,
        because: Vec<String>,
        since: Option<Version>,
    },
    /// The words of this name have to come first, and in order.
    Misplaced(&'static str),
}

pub(crate) fn of_clause(clause: &Clause, words: &[&str]) -> Mismatch {
    let present = clause.conditions.iter().filter(|found| !found.is_negated && !found.is_about_operands);
    let mut because: Vec<String> = (present
        .filter_map(|found| found.words.iter().find(|word| words[1..].contains(word))))
    .map(|&word| word.to_owned())
    .collect();
    let since = if let Period::FromVersion(version) = clause.period { Some(version) } else { None };
    match &clause.consequence {
        Consequence::OneOf(choices) => Mismatch::Missing { choices: choices.clone(), because, since },
        _ if because.is_empty() => Mismatch::Foreign(words[words.len() - 1].to_owned()),
        _ => Mismatch::Conflict { word: because.remove(0), others: because, since },
    }
}

/// An opcode laid over a form whose name counts as modifiers.
struct Attempt<'w> {
    form: &'static Form,
    slots: Vec<Slot>,
    placement: Placement<'w>,
}

impl<'w> Attempt<'w> {
    fn new(form: &'static Form, modifiers: &[Modifier<'w>]) -> Self {
        let name = form.name.split('.').skip(1).map(|word| Slot { words: [word].into(), is_optional: false });
        let slots: Vec<Slot> = name.chain(form.slots.iter().cloned()).collect();
        Self { form, placement: Placement::new(&slots, modifiers), slots }
    }

    fn missing(&self) -> Vec<&Slot> {
        self.placement.missing(&self.slots)
    }

    /// A word that stands in another's place is one slip. Between equals, the less telling word gets the blame.
    fn distance(&self) -> (usize, usize, usize) {
        let (unplaced, missing) = (&self.placement.unplaced, self.missing().len());
        (unplaced.len().max(missing), unplaced.len() + missing, unplaced.iter().copied().map(weight).sum())
    }
}

/// How much a word tells of what was meant: an operation or a shape most, then a type, then a detail.
fn weight(word: &str) -> usize {
    match word {
        "rn" | "rz" | "rm" | "rp" | "rni" | "rzi" | "rmi" | "rpi" | "row" | "col" => 0,
        _ if is_type(word) => 1,
        _ => 2,
    }
}

fn is_type(word: &str) -> bool {
    Type::named(word.as_bytes()).is_some()
}

fn closest<'w>(words: &[&'w str]) -> Vec<Attempt<'w>> {
    let (forms, modifiers) = (table::forms_of(words[0]), Modifier::all(&words[1..]));
    let mut attempts: Vec<Attempt<'_>> = forms.iter().map(|form| Attempt::new(form, &modifiers)).collect();
    let least = attempts.iter().map(Attempt::distance).min();
    attempts.retain(|attempt| Some(attempt.distance()) == least);
    attempts
}

/// The forms that an opcode has, or else those that take the fewest changes.
pub fn closest_forms(opcode: &str) -> Vec<&'static Form> {
    closest(&crate::words(opcode)).iter().map(|attempt| attempt.form).collect()
}

pub(crate) fn of_spelling(words: &[&str]) -> Mismatch {
    let (forms, modifiers, attempts) = (table::forms_of(words[0]), &words[1..], closest(words));
    let Some(unplaced) = attempts.first().map(|first| &first.placement.unplaced) else {
        return Mismatch::UnknownMnemonic;
    };
    let is_taken = |word: &str| forms.iter().flat_map(Form::words).any(|taken| taken == word);
    // A word that is wrong anywhere explains more than one that is wrong here.
    let worst =
        unplaced.iter().min_by_key(|word| (table::is_modifier(word) || is_type(word), is_taken(word)));

    let mut choices: Vec<&'static str> = Vec::new();
    for attempt in attempts.iter().filter(|attempt| attempt.placement.unplaced == *unplaced) {
        let is_alike = |slot: &&Slot| worst.is_none_or(|word| is_type(word) == is_type(slot.words[0]));
        for word in attempt.missing().into_iter().find(is_alike).iter().flat_map(|slot| slot.words.iter()) {
            if !choices.contains(word) {
                choices.push(word);
            }
        }
    }
    let Some(&word) = worst else {
        return if choices.is_empty() {
            Mismatch::Misplaced(attempts[0].form.name)
        } else {
            Mismatch::Missing { choices, because: Vec::new(), since: None }
        };
    };
    match word.to_owned() {
        word if !table::is_modifier(&word) && !is_type(&word) => Mismatch::Unknown(word),
        word if !choices.is_empty() && !choices.contains(&&word[..]) => Mismatch::Wrong { word, choices },
        word if !is_taken(&word) => Mismatch::Foreign(word),
        word if modifiers.iter().filter(|other| **other == word).count() > 1 => Mismatch::Repeated(word),
        word => Mismatch::Conflict { others: rivals(&word, &attempts[0], forms), word, since: None },
    }
}

/// The placed words that keep another out: the one in its slot, or one that no form has beside it, or all.
fn rivals(word: &str, attempt: &Attempt<'_>, forms: &[Form]) -> Vec<String> {
    let placed = || {
        attempt.slots.iter().zip(&attempt.placement.filled).filter_map(|(slot, word)| Some((slot, (*word)?)))
    };
    let has = |form: &Form, word: &str| form.words().any(|taken| taken == word);
    let in_its_slot = placed().find(|(slot, _)| slot.words.contains(&word));
    let never_beside =
        || placed().find(|(_, other)| !forms.iter().any(|form| has(form, word) && has(form, other)));
    match in_its_slot.or_else(never_beside) {
        Some((_, rival)) => vec![rival.to_owned()],
        None => placed().map(|(_, other)| other.to_owned()).collect(),
    }
}
