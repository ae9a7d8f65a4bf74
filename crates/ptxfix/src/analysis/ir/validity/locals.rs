//! The values and labels of one function: their definitions, their uses and their numbers.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::lex::{self, Kind};
use ptxfix_syntax::ir::{Function, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::blocks::Flow;
use super::{Checker, Fault};
use crate::analysis::ir::Name;
use crate::target::dialects::Form;
use crate::text::{nearest, quoted};

pub(super) const LABEL: Type = Type::Keyword("label");

/// A function whose numbers are not 0, 1, 2 and so on.
pub(crate) struct Numbering {
    /// Where its header starts.
    pub function: usize,
    /// In the order of their definitions, so that each one's index is its right number.
    pub values: Vec<Numbered>,
    /// The first number that is above the expected one, and the first that is below it, each with that one.
    pub gap: Option<(Span, u32)>,
    pub setback: Option<(Span, u32)>,
    /// Each use has one definition.
    pub is_sound: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Numbered {
    pub number: u32,
    pub is_block: bool,
    /// Its number stands in the text. An unnamed value takes the one after the last.
    pub is_spelled: bool,
}

pub(super) struct Definition {
    /// Its name, or else what defines it.
    pub at: Span,
    /// Nothing where that is not known.
    of: Option<Type>,
    number: Option<u32>,
    is_spelled: bool,
    is_used: bool,
}

impl Definition {
    /// Its name as a use spells it.
    pub fn shown(&self, text: &[u8]) -> Vec<u8> {
        match (self.at.of(text), self.number) {
            (_, Some(number)) => format!("%{number}").into_bytes(),
            ([name @ .., b':'], _) => [b"%", name].concat(),
            (name, _) => name.to_vec(),
        }
    }
}

#[derive(Default)]
pub(super) struct Body<'a> {
    start: usize,
    pub result: Option<Type>,
    pub definitions: Vec<Definition>,
    /// The index of each numbered definition, while the numbers count up from 0. Most need no hashing so.
    by_number: Vec<usize>,
    by_name: FxHashMap<Name<'a>, usize>,
    next_number: u32,
    gap: Option<(Span, u32)>,
    setback: Option<(Span, u32)>,
    /// The uses that come before their definitions.
    ahead: Vec<(Span, Type)>,
    pub flow: Flow,
    /// How many defects the text above has.
    defects_above: usize,
    /// A statement did not parse, so a number or a terminator may be missing from these tables.
    pub has_unread: bool,
}

impl<'a> Body<'a> {
    #[inline]
    fn find(&self, name: &Name<'a>) -> Option<usize> {
        match *name {
            Name::Number(number) if (number as usize) < self.by_number.len() => {
                Some(self.by_number[number as usize])
            }
            _ => self.by_name.get(name).copied(),
        }
    }

    #[inline]
    fn enter(&mut self, name: Name<'a>, index: usize) {
        match name {
            Name::Number(number) if number as usize == self.by_number.len() => self.by_number.push(index),
            Name::Number(number) if (number as usize) < self.by_number.len() => {
                self.by_number[number as usize] = index
            }
            _ => _ = self.by_name.insert(name, index),
        }
    }

    /// The block that a `%name` stands for. A misnumbered value may have taken an unnamed one's number.
    pub fn block(&self, text: &'a [u8], token: Span) -> Option<usize> {
        let name = Name::of(text, token);
        let is_block = |index: &usize| self.definitions[*index].of == Some(LABEL);
        let unnamed = || {
            Some(self.flow.entry?)
                .filter(|&entry| self.definitions[entry].number.map(Name::Number) == Some(name.clone()))
        };
        self.find(&name).filter(is_block).or_else(unnamed)
    }
}

impl<'a> Checker<'a> {
    pub(super) fn start_function(&mut self, statement: Span, header: &Function) {
        let (start, result) = (statement.start(), Some(header.signature.result.clone()));
        self.body = Some(Body { start, result, defects_above: self.found.defects.len(), ..Body::default() });
        for (of, parameter) in header.signature.parameters.iter().zip(&header.parameters) {
            if *of != Type::VARIADIC {
                self.define(parameter.name, parameter.type_span, Some(of.clone()));
            }
        }
    }

    /// Enters a value with its `%name`, or a block with its `name:`. One without takes the next number.
    pub(super) fn define(&mut self, token: Option<Span>, otherwise: Span, of: Option<Type>) {
        let text = self.text;
        let Some(body) = &mut self.body else { return };
        let name = token.map_or(Name::Number(body.next_number), |token| Name::of(text, token));
        let (at, index, known) = (token.unwrap_or(otherwise), body.definitions.len(), body.find(&name));
        let number = if let Name::Number(number) = name { Some(number) } else { None };
        // A user who overlooks an unnamed value gives its number to the next one.
        let rival = known.map(|index| &body.definitions[index]);
        let first = rival
            .filter(|rival| rival.is_spelled || rival.is_used && rival.of != Some(LABEL))
            .map(|rival| rival.at);
        body.definitions.push(Definition { at, of, number, is_spelled: token.is_some(), is_used: false });
        if let Some(number) = number {
            let expected = std::mem::replace(&mut body.next_number, number.saturating_add(1));
            if number > expected {
                body.gap.get_or_insert((at, expected));
            } else if number < expected && first.is_none() {
                body.setback.get_or_insert((at, expected));
            }
        }
        match first {
            None => body.enter(name, index),
            Some(_) if token.is_none() => {}
            Some(first) => {
                let defect =
                    self.report(Fault::Redefined, at, format!("{} is defined twice", quoted(at.of(text))));
                defect.definition = first;
                defect.advise("give each value and each label a name of its own");
            }
        }
    }

    #[inline]
    pub(super) fn use_local(&mut self, token: Span, of: &Type) {
        let Some(body) = &mut self.body else { return };
        match body.find(&Name::of(self.text, token)) {
            Some(index) if body.definitions[index].of.as_ref() == Some(of) => {
                body.definitions[index].is_used = true
            }
            _ => body.ahead.push((token, of.clone())),
        }
    }

    /// What an unread statement seems to define has no known type. After an unread header, nothing is known.
    pub(super) fn unread(&mut self, statement: Span) {
        let text = self.text;
        let tokens = Vec::from_iter(lex::tokens(text, statement));
        self.defer_unread(&tokens);
        if statement.of(text).starts_with(b"define") {
            self.body = None;
        }
        for (token, next) in tokens.iter().zip(tokens.iter().skip(1)) {
            // The `=` itself may be what is missing.
            if token.kind == Kind::Local
                && (token.span.start() == statement.start() || next.kind == Kind::Mark(b'='))
                || token.kind == Kind::Label && token.starts_line
            {
                let is_new =
                    self.body.as_ref().is_some_and(|body| body.find(&Name::of(text, token.span)).is_none());
                if is_new {
                    self.define(Some(token.span), token.span, None);
                }
            }
        }
        if let Some(body) = &mut self.body {
            (body.has_unread, body.flow.is_in_doubt) = (true, true);
        }
    }

    pub(super) fn end_function(&mut self, brace: Span) {
        self.end_block(None, brace);
        let Some(body) = self.body.take() else { return };
        let text = self.text;
        let mut missing = FxHashSet::default();
        for (token, used_as) in &body.ahead {
            let name = Name::of(text, *token);
            let block = (*used_as == LABEL).then(|| body.block(text, *token)).flatten();
            match block.or(body.find(&name)).map(|index| &body.definitions[index]) {
                Some(Definition { at, of: Some(of), .. }) => self.agree(*token, used_as, *at, of),
                Some(_) => {}
                None if body.has_unread && (matches!(name, Name::Number(_)) || *used_as == LABEL) => {}
                None if missing.insert(name) => self.undefined(&body, *token, used_as, missing.len()),
                None => {}
            }
        }
        let is_sound = self.found.defects[body.defects_above..].iter().all(|defect| {
            !matches!(
                defect.fault,
                Fault::UndefinedLocal | Fault::Redefined | Fault::Disagreement | Fault::Unterminated(_)
            )
        });
        if body.has_unread {
            return;
        } else if is_sound {
            self.predecessors(&body);
        }
        if let Some((at, _)) = body.gap.filter(|_| body.setback.is_none()) {
            self.form(Form::VALUE_GAP, at);
        }
        if body.gap.or(body.setback).is_some() {
            let numbered = |found: &Definition| {
                Some(Numbered {
                    number: found.number?,
                    is_block: found.of == Some(LABEL),
                    is_spelled: found.is_spelled,
                })
            };
            let values = body.definitions.iter().filter_map(numbered).collect();
            let (function, gap, setback) = (body.start, body.gap, body.setback);
            self.found.numberings.push(Numbering { function, values, gap, setback, is_sound });
        }
    }

    /// `count` is how many names the function lacks so far.
    fn undefined(&mut self, body: &Body<'a>, token: Span, used_as: &Type, count: usize) {
        // Each search goes through the whole function.
        const MOST_SEARCHES: usize = 8;
        let (text, name) = (self.text, token.of(self.text));
        let fitting = body
            .definitions
            .iter()
            .filter(|found| found.number.is_none() && found.of.as_ref() == Some(used_as));
        let names = Vec::from_iter(
            (count <= MOST_SEARCHES).then_some(fitting).into_iter().flatten().map(|found| found.shown(text)),
        );
        let meant = nearest(name, names.iter().map(Vec::as_slice));
        let noun = if *used_as == LABEL { "label" } else { "value" };
        self.report(
            Fault::UndefinedLocal,
            token,
            format!("this function defines no {noun} {}", quoted(name)),
        )
        .suggest(meant);
    }

    /// Compares the type of a use with that of the definition.
    pub(super) fn agree(&mut self, token: Span, used_as: &Type, definition: Span, of: &Type) {
        if !self.types.are_alike(used_as, of) {
            let name = quoted(token.of(self.text));
            let message = format!("{name} is used as {}, and has the type {}", shown(used_as), shown(of));
            self.report(Fault::Disagreement, token, message).definition = definition;
        } else if !used_as.agrees_with(of) {
            self.loose_pointer(token, used_as, of);
        }
    }
}

pub(super) fn shown(of: &Type) -> String {
    quoted(of.to_string())
}
