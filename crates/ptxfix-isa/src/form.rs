//! A row of the table.

use std::sync::Arc;

use crate::{Address, Need, Type, Value, Version};

/// One way to write an instruction.
#[derive(Debug)]
pub struct Form {
    /// `mul.wide`. The words of a name have a fixed order, and the modifiers after it do not.
    pub name: &'static str,
    pub slots: Vec<Slot>,
    pub(crate) operands: Vec<Template>,
    pub(crate) need: Need,
    pub(crate) clauses: &'static [Clause],
}

/// A place for one of several modifiers.
#[derive(Clone, Debug)]
pub struct Slot {
    /// Without their dots.
    pub words: Arc<[&'static str]>,
    pub is_optional: bool,
}

/// Holds if one of its words is there, or if negated, if none is.
#[derive(Clone, Debug)]
pub(crate) struct Condition {
    pub words: Vec<&'static str>,
    pub is_negated: bool,
    /// The words are the names of operands.
    pub is_about_operands: bool,
}

impl Condition {
    pub fn holds(&self, present: &[&str]) -> bool {
        self.words.iter().any(|word| present.contains(word)) != self.is_negated
    }
}

/// What follows where all of some conditions hold.
#[derive(Clone, Debug)]
pub(crate) struct Clause {
    pub conditions: Vec<Condition>,
    pub consequence: Consequence,
    pub period: Period,
}

#[derive(Clone, Debug)]
pub(crate) enum Consequence {
    Needs(Need),
    OneOf(Vec<&'static str>),
    Never,
    /// ptxas passes over these modifiers where no slot has them, though they mean nothing.
    Ignores(Vec<&'static str>),
    /// These may stand twice.
    Repeats(Vec<&'static str>),
}

/// Which toolchains enforce a clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Period {
    Always,
    FromVersion(Version),
    FromCuda(u32),
    BeforeCuda(u32),
}

/// What reads an opcode. What is left open is taken to be the most lenient.
#[derive(Clone, Copy, Debug, Default)]
pub struct Toolchain {
    pub version: Option<Version>,
    /// The major release.
    pub cuda: Option<u32>,
}

impl Period {
    pub fn covers(self, toolchain: Toolchain) -> bool {
        match self {
            Self::Always => true,
            Self::FromVersion(first) => toolchain.version.is_some_and(|version| version >= first),
            Self::FromCuda(first) => toolchain.cuda.is_some_and(|cuda| cuda >= first),
            Self::BeforeCuda(first) => toolchain.cuda.is_some_and(|cuda| cuda < first),
        }
    }
}

/// An operand, before the modifiers are known.
#[derive(Debug)]
pub(crate) struct Template {
    /// Each with its name.
    pub alternatives: Vec<(&'static str, Pattern)>,
    pub is_optional: bool,
    pub is_unchecked: bool,
    /// It is there only where these hold.
    pub conditions: Vec<Condition>,
}

#[derive(Debug)]
pub(crate) enum Pattern {
    Value {
        value: Value,
        of_type: TypeOf,
        count: Vec<(char, Factor)>,
    },
    /// With the index of its state space among the opcode's, unless it has a fixed one.
    Address(Address, usize),
    Group(Vec<Template>),
    Handle,
    Sink,
    Label,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum TypeOf {
    Fixed(Type),
    /// The index of one of the opcode's types.
    Spelled(usize),
    /// Twice as wide as the first.
    Doubled,
}

/// A term of a vector's length.
#[derive(Debug)]
pub(crate) enum Factor {
    Number(usize),
    /// The number in whichever of these modifiers is there.
    NumberIn(Vec<&'static str>),
}
