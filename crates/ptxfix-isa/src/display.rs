//! Forms and operands as a manual would print them.

use std::fmt;

use crate::form::{Consequence, Form, Pattern, Template};
use crate::{Limit, Need, Operand, Pair, Shape, Signature, Slot};

/// More choices than this are cut short.
const MOST_CHOICES: usize = 16;

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = match &self.words[..] {
            [first, second, .., last] if self.words.len() > MOST_CHOICES => {
                format!("{first}|{second}|…|{last}")
            }
            words => words.join("|"),
        };
        if self.is_optional { write!(f, "{{.{words}}}") } else { write!(f, ".{words}") }
    }
}

/// `add{.sat}.s32 d, a, b`
impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)?;
        self.slots.iter().try_for_each(|slot| slot.fmt(f))?;
        if self.operands.is_empty() { Ok(()) } else { write!(f, " {}", templates(&self.operands)) }
    }
}

fn templates(templates: &[Template]) -> String {
    let mut text = String::new();
    for template in templates {
        let mut choices: Vec<String> =
            template.alternatives.iter().map(|(name, found)| pattern(name, found)).collect();
        choices.dedup();
        let operand = if text.is_empty() { "" } else { ", " }.to_owned() + &choices.join(" or ");
        let is_optional = template.is_optional || !template.conditions.is_empty();
        let operand = if is_optional { format!("{{{operand}}}") } else { operand };
        // One operand may have a line for each modifier that it depends on.
        if !(is_optional && text.ends_with(&operand)) {
            text += &operand;
        }
    }
    text
}

fn pattern(name: &str, pattern: &Pattern) -> String {
    match pattern {
        Pattern::Value { value, .. } => paired(name, value.pair),
        Pattern::Address(..) => format!("[{name}]"),
        Pattern::Group(parts) => format!("[{}]", templates(parts)),
        Pattern::Handle | Pattern::Sink | Pattern::Label => name.to_owned(),
    }
}

fn paired(name: &str, pair: Pair) -> String {
    match pair {
        Pair::Never => name.to_owned(),
        Pair::Allowed => format!("{name}{{|q}}"),
        Pair::Required => format!("{name}|q"),
    }
}

impl Form {
    /// What its plainest spelling needs.
    pub fn least_need(&self) -> Need {
        let always_holds = |words: &[&str]| {
            let is_within =
                |slot: &Slot| !slot.is_optional && slot.words.iter().all(|word| words.contains(word));
            self.name.split('.').any(|word| words.contains(&word)) || self.slots.iter().any(is_within)
        };
        let certain = self.all_clauses().filter(|clause| {
            clause.conditions.iter().all(|found| !found.is_negated && always_holds(&found.words))
        });
        certain.fold(self.need, |need, clause| match clause.consequence {
            Consequence::Needs(more) => need.and(more),
            _ => need,
        })
    }
}

/// `{d0, d1}, [a]`
impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&list(&self.operands))
    }
}

fn list(operands: &[Operand]) -> String {
    operands.iter().map(Operand::to_string).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name;
        match self.shape {
            Shape::Scalar(value) => f.write_str(&paired(name, value.pair)),
            Shape::Vector(_, 1) => write!(f, "{{{name}}}"),
            Shape::Vector(_, 2) => write!(f, "{{{name}0, {name}1}}"),
            Shape::Vector(_, count) => write!(f, "{{{name}0, …, {name}{}}}", count.saturating_sub(1)),
            Shape::Address(_) => write!(f, "[{name}]"),
            Shape::Group(ref parts) => write!(f, "[{}]", list(parts)),
            Shape::Handle | Shape::Sink | Shape::Label => f.write_str(name),
        }
    }
}

/// `4, 8 or 16`
impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::OneOf(values) => match values.rsplit_once('|') {
                Some((others, last)) => write!(f, "{} or {last}", others.replace('|', ", ")),
                None => f.write_str(values),
            },
            Self::Range { first, last, step: 1 } => write!(f, "{first} to {last}"),
            Self::Range { last, step, .. } if last > i32::MAX.into() => write!(f, "a multiple of {step}"),
            Self::Range { first, last, step } => write!(f, "a multiple of {step} from {first} to {last}"),
        }
    }
}
