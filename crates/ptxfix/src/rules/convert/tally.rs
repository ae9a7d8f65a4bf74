//! What a conversion has changed and what it could not. A kind of change is one finding, however often it is made.

use crate::rules::prelude::*;

/// What the toolchain does not take.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Subject<'a> {
    Word(&'a [u8]),
    /// A word on an opcode or in a node.
    Within(&'a [u8], &'a [u8]),
    /// The opcode of a constant expression.
    Constant(&'a [u8]),
    Described(&'static str),
    /// What the toolchain would do with text that it takes. It completes "llc 19 would".
    Misread(&'static str),
}

/// What was done, or else what the user can do.
pub(super) type Help = Result<&'static str, &'static str>;

struct Entry {
    rule: RuleId,
    first: Span,
    count: usize,
    help: Help,
}

#[derive(Default)]
pub(super) struct Tally<'a> {
    /// By the subject, and by whether it is converted.
    entries: FxHashMap<(Subject<'a>, bool), Entry>,
}

impl<'a> Tally<'a> {
    pub fn add(&mut self, rule: RuleId, subject: Subject<'a>, at: Span, help: Help) {
        let entry = self.entries.entry((subject, help.is_ok()));
        entry.or_insert(Entry { rule, first: at, count: 0, help }).count += 1;
    }

    pub fn append(&mut self, later: Self) {
        for (key, entry) in later.entries {
            self.entries.entry(key).and_modify(|own| own.count += entry.count).or_insert(entry);
        }
    }

    /// Tells whether the edits may be made.
    pub fn report(self, toolchain: Toolchain, out: &mut Findings) -> bool {
        let (mut entries, mut is_accepted) = (Vec::from_iter(self.entries), true);
        entries.sort_by_cached_key(|((subject, _), entry)| (entry.first, subject.described()));
        for ((subject, _), Entry { rule, first, count, help }) in entries {
            let others = if count > 1 {
                format!(", here or in {}", counted(count - 1, "more place"))
            } else {
                String::new()
            };
            let (severity, message) = match subject {
                Subject::Misread(what) => (Severity::Note, format!("would {what}")),
                _ => (Severity::Error, format!("does not take {}", subject.described())),
            };
            let finding = Finding::new(rule, severity, first, format!("{toolchain} {message}{others}"));
            let finding = match subject {
                Subject::Word(word) | Subject::Within(word, _) | Subject::Constant(word) => {
                    finding.about(word)
                }
                Subject::Misread(_) => finding.requested(),
                Subject::Described(_) => finding,
            };
            match help {
                Ok(how) => is_accepted &= out.add(finding.repair(how, Fix::default())),
                Err(advice) => _ = out.add(finding.advise(advice)),
            }
        }
        is_accepted
    }
}

impl Subject<'_> {
    fn described(self) -> String {
        match self {
            Self::Word(word) => quoted(word),
            Self::Within(word, owner) => format!("{} with {}", quoted(owner), quoted(word)),
            Self::Constant(word) => format!("{} in a constant", quoted(word)),
            Self::Described(words) | Self::Misread(words) => words.to_owned(),
        }
    }
}
