//! Finds the forms that an opcode has, and works out their operands.

use crate::form::{Clause, Consequence, Factor, Form, Pattern, Template, TypeOf};
use crate::mismatch::{self, Mismatch};
use crate::{Address, Class, Need, Operand, Shape, Slot, Toolchain, Type, Value, table};

/// A list of operands that an opcode takes.
#[derive(Clone, Debug)]
pub struct Signature {
    pub form: &'static Form,
    pub operands: Vec<Operand>,
    pub need: Need,
    /// The opcode's first state space.
    pub space: Option<&'static str>,
}

/// The mnemonic of an opcode, and each modifier without its dot.
pub fn words(opcode: &str) -> Vec<&str> {
    let (mut words, mut rest) = (Vec::new(), opcode);
    loop {
        let end = rest.find(|letter: char| matches!(letter, '.' | '/') || letter.is_ascii_whitespace());
        let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
        words.push(word);
        match after_comments(after).strip_prefix('.') {
            Some(next) => rest = next,
            None => return words,
        }
    }
}

/// Blanks and comments may stand before a modifier.
fn after_comments(mut text: &str) -> &str {
    loop {
        text = text.trim_ascii_start();
        let end = match text.as_bytes() {
            [b'/', b'/', ..] => text.split_once(['\n', '\r']),
            [b'/', b'*', ..] => text[2..].split_once("*/"),
            _ => return text,
        };
        text = end.map_or("", |(_, rest)| rest);
    }
}

/// Every list of operands that an opcode takes. There is at least one.
///
/// # Errors
///
/// Says what is wrong with the opcode.
pub fn signatures(opcode: &str, toolchain: Toolchain) -> Result<Vec<Signature>, Mismatch> {
    let words = words(opcode);
    let modifiers = Modifier::all(&words);
    let (mut found, mut objection) = (Vec::new(), None);
    for form in table::forms_of(words[0]) {
        let Some(words) = form.spelled_by(&words, &modifiers) else { continue };
        let spelled = Spelled::new(&words);
        for operands in spelled.lists(&form.operands) {
            match form.judge(&words, &operands, toolchain) {
                Ok(need) => {
                    found.push(Signature { form, operands, need, space: spelled.spaces.first().copied() })
                }
                Err(clause) => _ = objection.get_or_insert(clause),
            }
        }
    }
    match objection {
        _ if !found.is_empty() => Ok(found),
        Some(clause) => Err(mismatch::of_clause(clause, &words)),
        None => Err(mismatch::of_spelling(&words)),
    }
}

/// A modifier, and which of the kinds whose order matters it has, as in `cvt.f32.s32` or `cp.async.shared.global`.
#[derive(Clone, Copy)]
pub(crate) struct Modifier<'w> {
    word: &'w str,
    kind: Option<Ordered>,
}

#[derive(Clone, Copy)]
enum Ordered {
    Type,
    Space,
    Layout,
}

impl<'w> Modifier<'w> {
    pub fn all(words: &[&'w str]) -> Vec<Self> {
        let kind = |word: &str| match word {
            "row" | "col" => Some(Ordered::Layout),
            _ if space(word).is_some() => Some(Ordered::Space),
            _ => Type::named(word.as_bytes()).map(|_| Ordered::Type),
        };
        words.iter().map(|&word| Self { word, kind: kind(word) }).collect()
    }
}

/// The `shared` of `shared::cta`.
fn space(word: &str) -> Option<&'static str> {
    let stem = word.split(':').next()?;
    ["global", "shared", "local", "const", "param"].into_iter().find(|&space| space == stem)
}

/// Which slot each modifier goes to.
pub(crate) struct Placement<'w> {
    /// By slot.
    pub filled: Vec<Option<&'w str>>,
    pub unplaced: Vec<&'w str>,
}

impl<'w> Placement<'w> {
    pub fn new(slots: &[Slot], modifiers: &[Modifier<'w>]) -> Self {
        let mut this = Self { filled: vec![None; slots.len()], unplaced: Vec::new() };
        // For each ordered kind, the slot after the last that a modifier of that kind has taken.
        let mut first_open = [0; 3];
        for &Modifier { word, kind } in modifiers {
            let first = kind.map_or(0, |kind| first_open[kind as usize]);
            match (first..slots.len())
                .find(|&at| this.filled[at].is_none() && slots[at].words.contains(&word))
            {
                Some(at) => {
                    this.filled[at] = Some(word);
                    kind.into_iter().for_each(|kind| first_open[kind as usize] = at + 1);
                }
                None => this.unplaced.push(word),
            }
        }
        this
    }

    /// The slots that need a modifier and have none.
    pub fn missing<'s>(&self, slots: &'s [Slot]) -> Vec<&'s Slot> {
        let open = slots.iter().zip(&self.filled).filter(|(slot, word)| word.is_none() && !slot.is_optional);
        open.map(|(slot, _)| slot).collect()
    }
}

impl Form {
    pub fn mnemonic(&self) -> &'static str {
        self.name.split('.').next().unwrap_or_default()
    }

    /// The words that may follow its mnemonic.
    pub fn words(&self) -> impl Iterator<Item = &'static str> {
        self.name.split('.').skip(1).chain(self.slots.iter().flat_map(|slot| slot.words.iter().copied()))
    }

    pub(crate) fn all_clauses(&self) -> impl Iterator<Item = &'static Clause> + use<> {
        self.clauses.iter().chain(table::general_clauses())
    }

    /// The words that count, if an opcode starts with the name and fills the slots. The clauses may still object.
    fn spelled_by<'w>(&self, words: &[&'w str], modifiers: &[Modifier<'w>]) -> Option<Vec<&'w str>> {
        let name = words
            .get(..self.name.split('.').count())
            .filter(|name| self.name.split('.').eq(name.iter().copied()))?;
        let placement = Placement::new(&self.slots, &modifiers[name.len()..]);
        let placed = || placement.filled.iter().flatten().copied();
        let is_passed_over = |word: &&str| {
            let mut clauses =
                self.all_clauses().filter(|clause| clause.conditions.iter().all(|found| found.holds(words)));
            clauses.any(|clause| match &clause.consequence {
                Consequence::Ignores(ignored) => {
                    ignored.contains(word) && !self.words().any(|own| own == *word)
                }
                Consequence::Repeats(repeated) => repeated.contains(word) && placed().any(|own| own == *word),
                _ => false,
            })
        };
        let fits = placement.missing(&self.slots).is_empty() && placement.unplaced.iter().all(is_passed_over);
        fits.then(|| name.iter().copied().chain(placed()).collect())
    }

    /// Gives what an instruction needs, or the clause that forbids it.
    fn judge(
        &self,
        words: &[&str],
        operands: &[Operand],
        toolchain: Toolchain,
    ) -> Result<Need, &'static Clause> {
        let names: Vec<&str> = operands.iter().map(|operand| operand.name).collect();
        let applies = |clause: &&Clause| {
            clause.period.covers(toolchain)
                && clause
                    .conditions
                    .iter()
                    .all(|found| found.holds(if found.is_about_operands { &names } else { words }))
        };
        self.all_clauses().filter(applies).try_fold(self.need, |need, clause| match &clause.consequence {
            Consequence::Needs(more) => Ok(need.and(*more)),
            Consequence::OneOf(choices) if choices.iter().any(|choice| words.contains(choice)) => Ok(need),
            Consequence::OneOf(_) | Consequence::Never => Err(clause),
            Consequence::Ignores(_) | Consequence::Repeats(_) => Ok(need),
        })
    }
}

/// What the operands depend on in an opcode.
struct Spelled<'w> {
    words: &'w [&'w str],
    types: Vec<Type>,
    spaces: Vec<&'static str>,
}

impl<'w> Spelled<'w> {
    fn new(words: &'w [&'w str]) -> Self {
        Self {
            words,
            types: words.iter().filter_map(|word| Type::named(word.as_bytes())).collect(),
            spaces: words.iter().copied().filter_map(space).collect(),
        }
    }

    /// Each combination of the optional operands and the alternatives, the shortest first.
    fn lists(&self, templates: &[Template]) -> Vec<Vec<Operand>> {
        let mut lists = vec![Vec::new()];
        let is_there = |template: &&Template| template.conditions.iter().all(|found| found.holds(self.words));
        for template in templates.iter().filter(is_there) {
            let choices: Vec<Operand> = (template.alternatives.iter())
                .flat_map(|&(name, ref pattern)| {
                    self.shapes(pattern).into_iter().map(move |shape| Operand {
                        name,
                        shape,
                        is_unchecked: template.is_unchecked,
                    })
                })
                .collect();
            let extended =
                |list: &Vec<Operand>, choice: &Operand| [&list[..], std::slice::from_ref(choice)].concat();
            let longer: Vec<_> = lists
                .iter()
                .flat_map(|list| choices.iter().map(move |choice| extended(list, choice)))
                .collect();
            lists.retain(|_| template.is_optional);
            lists.extend(longer);
        }
        lists
    }

    fn shapes(&self, pattern: &Pattern) -> Vec<Shape> {
        vec![match *pattern {
            Pattern::Group(ref parts) => return self.lists(parts).into_iter().map(Shape::Group).collect(),
            Pattern::Value { value, of_type, ref count } => {
                let value = Value { of_type: self.type_of(of_type), ..value };
                self.count(count).map_or(Shape::Scalar(value), |count| Shape::Vector(value, count))
            }
            Pattern::Address(address, index) => Shape::Address(Address {
                space: address.space.or(self.spaces.get(index).copied()),
                ..address
            }),
            Pattern::Handle => Shape::Handle,
            Pattern::Sink => Shape::Sink,
            Pattern::Label => Shape::Label,
        }]
    }

    fn type_of(&self, of_type: TypeOf) -> Type {
        let found = match of_type {
            TypeOf::Fixed(fixed) => Some(fixed),
            TypeOf::Spelled(index) => self.types.get(index).copied(),
            TypeOf::Doubled => self.types.first().and_then(|half| Type::of(Class::Integer, half.bits() * 2)),
        };
        found.unwrap_or_else(|| panic!("the table gives an operand of {:?} no type", self.words))
    }

    /// A vector's length. Without the modifier that it depends on, the operand is a scalar.
    fn count(&self, factors: &[(char, Factor)]) -> Option<usize> {
        factors.first()?;
        factors.iter().try_fold(1, |count: usize, (sign, factor)| {
            let number = match factor {
                Factor::Number(number) => *number,
                Factor::NumberIn(choices) => {
                    number_in(choices.iter().find(|word| self.words.contains(word))?)?
                }
            };
            Some(match sign {
                '*' => count * number,
                '/' => count.div_ceil(number),
                _ => count.saturating_sub(number),
            })
        })
    }
}

/// The last number in a word such as `x4` or `3d`, or the n of a shape such as `m64n8k16`.
fn number_in(word: &str) -> Option<usize> {
    let word = word.strip_prefix('m').and_then(|shape| shape.split('k').next()).unwrap_or(word);
    word.split(|letter: char| !letter.is_ascii_digit()).rfind(|digits| !digits.is_empty())?.parse().ok()
}
