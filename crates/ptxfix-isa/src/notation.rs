//! Reads the notation of the table. `table/README.md` describes it.
//!
//! The table is part of the program and a test reads all of it, so a slip in it is a panic.

use crate::form::{Clause, Condition, Consequence, Factor, Form, Pattern, Period, Slot, Template, TypeOf};
use crate::{Address, Constant, Limit, Need, Pair, Type, Value, Version};

/// Drops the comments, and replaces each `NAME` that a line `NAME = text` has defined.
pub(crate) fn expand(source: &str) -> String {
    let (mut definitions, mut expanded) = (Vec::<(&str, String)>::new(), String::new());
    let substitute = |line: &str, definitions: &[(&str, String)]| -> String {
        let is_name_letter = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        let mut done = String::new();
        for piece in line.split_inclusive(|letter| !is_name_letter(letter)) {
            let word = piece.trim_end_matches(|letter| !is_name_letter(letter));
            let is_name = word.starts_with(|letter: char| letter.is_ascii_uppercase());
            let defined = is_name.then(|| definitions.iter().rfind(|(name, _)| *name == word)).flatten();
            done += defined.map_or(word, |(_, text)| text);
            done += &piece[word.len()..];
        }
        done
    };
    for line in source.lines().filter(|line| !line.starts_with('#')) {
        match line.split_once(" = ") {
            Some((name, text)) => definitions.push((name, spell_out(&substitute(text, &definitions)))),
            None => expanded += &(substitute(line, &definitions) + "\n"),
        }
    }
    expanded
}

/// Turns each choice such as `n<8..24/8>k` into `n8k|n16k|n24k`.
fn spell_out(choices: &str) -> String {
    let spelled = |choice: &str| {
        let (before, rest) = choice.split_once('<')?;
        let (numbers, after) = rest.split_once('>')?;
        let (first, last, step) = range(numbers)?;
        let words = (first..=last).step_by(step as usize).map(|number| format!("{before}{number}{after}"));
        Some(words.collect::<Vec<_>>().join("|"))
    };
    let words = choices.split('|').map(|choice| spelled(choice).unwrap_or_else(|| choice.to_owned()));
    words.collect::<Vec<_>>().join("|")
}

/// Gives the rows of a paragraph, each up to the end of the line with its `;`, and its clauses.
pub(crate) fn paragraph(text: &'static str) -> (Vec<&'static str>, Vec<Clause>) {
    let (mut rows, mut clauses, mut rest) = (Vec::new(), Vec::new(), text.trim());
    while let Some(line) = rest.lines().next() {
        let mut end = line.len();
        match line.split_once("->") {
            Some((conditions, consequence)) => clauses.push(clause(conditions, consequence)),
            None => {
                let semicolon = rest.find(';').unwrap_or_else(|| panic!("no `;` after {line}"));
                end = rest[semicolon..].find('\n').map_or(rest.len(), |length| semicolon + length);
                rows.push(&rest[..end]);
            }
        }
        rest = rest[end..].trim_start();
    }
    (rows, clauses)
}

/// `add|sub {.sat}.s32 =d, a, b; 2.0 sm_20` gives a form for each of its names.
pub(crate) fn forms(row: &'static str, clauses: &'static [Clause]) -> impl Iterator<Item = Form> {
    let (syntax, needs) = row.split_once(';').unwrap_or((row, ""));
    let (names, mut rest) = first_word(syntax);
    let mut slots = Vec::new();
    while rest.starts_with('.') || rest.starts_with("{.") {
        let is_optional = rest.starts_with('{');
        let words = rest.trim_start_matches(['{', '.']);
        let end = words.find(['.', '{', '}', ' ', '\n']).unwrap_or(words.len());
        slots.push(Slot { words: words[..end].split('|').collect(), is_optional });
        rest = words[end..].trim_start_matches(['}', ' ', '\n']);
    }
    let (spelling, need) = (rest.trim(), need(needs));
    names.split('|').map(move |name| Form {
        name,
        slots: slots.clone(),
        operands: templates(spelling),
        need,
        clauses,
    })
}

fn first_word(text: &'static str) -> (&'static str, &'static str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

pub(crate) fn need(text: &str) -> Need {
    Need::parse(text).unwrap_or_else(|| panic!("`{text}` is no version and no target"))
}

fn conditions(text: &'static str) -> Vec<Condition> {
    let condition = |word: &'static str| {
        let plain = word.trim_start_matches('!');
        Condition {
            words: plain.trim_start_matches(['.', '@']).split('|').collect(),
            is_negated: word.starts_with('!'),
            is_about_operands: plain.starts_with('@'),
        }
    };
    text.split_whitespace().map(condition).collect()
}

fn clause(when: &'static str, then: &'static str) -> Clause {
    let (then, period) =
        then.split_once(',').map_or((then, Period::Always), |(then, text)| (then, period(text)));
    let consequence = match then.trim() {
        "never" => Consequence::Never,
        then => match then.split_once('.').map(|(verb, words)| (verb, words.split('|').collect())) {
            Some(("", words)) => Consequence::OneOf(words),
            Some(("ignores ", words)) => Consequence::Ignores(words),
            Some(("repeats ", words)) => Consequence::Repeats(words),
            _ => Consequence::Needs(need(then)),
        },
    };
    Clause { conditions: conditions(when), consequence, period }
}

fn period(text: &str) -> Period {
    let period = match text.split_whitespace().collect::<Vec<_>>()[..] {
        ["from", version] => Version::parse(version.as_bytes()).map(Period::FromVersion),
        ["from", "CUDA", major] => major.parse().ok().map(Period::FromCuda),
        ["before", "CUDA", major] => major.parse().ok().map(Period::BeforeCuda),
        _ => None,
    };
    period.unwrap_or_else(|| panic!("`{text}` is no period"))
}

/// Splits at each separator that stands outside brackets.
fn split_outside<'t>(text: &'t str, separator: &str) -> Vec<&'t str> {
    let is_outside = |at: usize| text[..at].matches('[').count() == text[..at].matches(']').count();
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, _) in text.match_indices(separator).filter(|&(at, _)| is_outside(at)) {
        parts.push(text[start..at].trim());
        start = at + separator.len();
    }
    parts.push(text[start..].trim());
    parts
}

fn templates(text: &'static str) -> Vec<Template> {
    let template = |text: &'static str| {
        let parts = split_outside(text, " if ");
        Template {
            alternatives: split_outside(parts[0].trim_end_matches(['?', '~']), " or ")
                .into_iter()
                .map(pattern)
                .collect(),
            is_optional: parts[0].ends_with('?'),
            is_unchecked: parts[0].trim_end_matches('?').ends_with('~'),
            conditions: parts.get(1).map_or_else(Vec::new, |text| conditions(text)),
        }
    };
    split_outside(text, ",").into_iter().filter(|text| !text.is_empty()).map(template).collect()
}

fn pattern(text: &'static str) -> (&'static str, Pattern) {
    if let Some(inner) = text.strip_prefix('[').and_then(|text| text.strip_suffix(']')) {
        return if inner.contains(',') { ("", Pattern::Group(templates(inner))) } else { address(inner) };
    }
    let (described, count) = text.split_at(text.find('*').unwrap_or(text.len()));
    let mut attributes = described.trim_start_matches('=').split(':');
    let name = attributes.next().unwrap_or_default();
    let pattern = match (name, attributes.clone().next()) {
        ("_", _) => Pattern::Sink,
        (_, Some("handle")) => Pattern::Handle,
        (_, Some("label")) => Pattern::Label,
        _ => {
            let (value, of_type) = value(text.starts_with('='), attributes);
            Pattern::Value { value, of_type, count: factors(count) }
        }
    };
    (name, pattern)
}

fn address(text: &'static str) -> (&'static str, Pattern) {
    let is_written = text.starts_with('=');
    let mut address = Address { space: None, needs_64_bits: false, is_tensor_memory: false, is_written };
    let (mut attributes, mut index) = (text.trim_start_matches('=').split(':'), 0);
    let name = attributes.next().unwrap_or_default();
    for attribute in attributes {
        match attribute {
            "second" => index = 1,
            "wide" => address.needs_64_bits = true,
            "tmem" => address.is_tensor_memory = true,
            "shared" | "global" => address.space = Some(attribute),
            _ => panic!("`{attribute}` is no attribute of an address"),
        }
    }
    (name, Pattern::Address(address, index))
}

fn value(is_result: bool, attributes: impl Iterator<Item = &'static str>) -> (Value, TypeOf) {
    let mut of_type = TypeOf::Spelled(0);
    let mut value = Value {
        of_type: Type::B32,
        is_spelled: true,
        is_result,
        may_be_wider: false,
        may_be_sink: false,
        has_optional_braces: false,
        takes_special_register: false,
        takes_symbol: false,
        takes_part: false,
        may_be_mixed: false,
        constant: if is_result { Constant::Never } else { Constant::Allowed },
        limit: None,
        pair: Pair::Never,
    };
    for attribute in attributes {
        match attribute {
            "second" => of_type = TypeOf::Spelled(1),
            "third" => of_type = TypeOf::Spelled(2),
            "fourth" => of_type = TypeOf::Spelled(3),
            "doubled" => of_type = TypeOf::Doubled,
            "wider" => value.may_be_wider = true,
            "sink" => value.may_be_sink = true,
            "braces" => value.has_optional_braces = true,
            "special" => value.takes_special_register = true,
            "symbol" => value.takes_symbol = true,
            "part" => value.takes_part = true,
            "mixed" => value.may_be_mixed = true,
            "reg" => value.constant = Constant::Never,
            "const" => value.constant = Constant::Required,
            "pair" => value.pair = Pair::Allowed,
            "paired" => value.pair = Pair::Required,
            _ => match Type::named(attribute.as_bytes()) {
                Some(fixed) => (of_type, value.is_spelled) = (TypeOf::Fixed(fixed), false),
                None => value.limit = Some(limit(attribute)),
            },
        }
    }
    (value, of_type)
}

/// `4|8|16`, or a range.
fn limit(text: &'static str) -> Limit {
    let is_list = || text.split('|').all(|value| value.parse::<i64>().is_ok());
    match range(text) {
        Some((first, last, step)) => Limit::Range { first, last, step },
        None if is_list() => Limit::OneOf(text),
        None => panic!("`{text}` is no attribute and no limit"),
    }
}

/// `0..15`, or `24..256/8` with a step.
fn range(text: &str) -> Option<(i64, i64, i64)> {
    let (first, rest) = text.split_once("..")?;
    let (last, step) = rest.split_once('/').unwrap_or((rest, "1"));
    Some((first.parse().ok()?, last.parse().ok()?, step.parse().ok()?))
}

/// `*x1|x2|x4*2` gives each term with the sign before it.
fn factors(text: &'static str) -> Vec<(char, Factor)> {
    const SIGNS: [char; 3] = ['*', '/', '-'];
    let factor = |term: &'static str| {
        term.parse().map_or_else(|_| Factor::NumberIn(term.split('|').collect()), Factor::Number)
    };
    text.chars().filter(|letter| SIGNS.contains(letter)).zip(text.split(SIGNS).skip(1).map(factor)).collect()
}
