//! What a rule consists of.

use ptxfix_syntax::Span;

use super::pass::{IrPass, PtxPass, Rewrite};
use super::{RULES, messages};
use crate::analysis::asm::Asm;
use crate::fix::{Context, Finding, Findings};
use crate::options::Language;
use crate::report::Severity;

/// A rule, with its entry in the reference. The tests run each example through the real tools.
#[derive(Debug)]
pub struct Rule {
    /// What reports and `--skip` call it.
    pub id: &'static str,
    /// The fault, in a few words.
    pub title: &'static str,
    /// Whether it repairs its example, or only explains.
    pub repairs: bool,
    /// What the toolchain prints for the example. Empty where it stays silent.
    pub rejection: &'static str,
    /// Paragraphs, with code between backticks.
    pub explanation: &'static str,
    /// A module with the fault.
    pub example: &'static str,
    /// The command-line options that go with the example.
    pub options: &'static str,
    /// What the tools print for its fault, as groups of [patterns](super::messages).
    pub(crate) messages: &'static [&'static [&'static str]],
    pub(crate) checks: &'static [(Phase, Check)],
}

/// When a check runs. The phases run in this order, and the checks of one phase in the order of the registry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    /// What was wrapped around the code.
    Input,
    /// Libraries give their definitions, which all later phases then see.
    Link,
    /// Functions become kernels, and what no kernel reaches goes.
    Kernels,
    /// What the module is: its triple, its headers, and slips that llvm-as would refuse. A finding may stop the run.
    Structure,
    /// IR that llc cannot lower becomes IR that the later phases can finish.
    Lowering,
    /// The formats of `printf` are respelled, now that the types of its arguments are settled.
    Formats,
    /// What the earlier phases have left unused goes, and aliases give way to their targets.
    Pruning,
    /// What the parsers found.
    Syntax,
    /// Opcodes are respelled. After this, it is known what the instructions need.
    Instructions,
    /// `.target` is settled, and then `.version`.
    Target,
    /// Calls go to other functions. After this, the module gets the declarations and wrappers that they need.
    Calls,
    /// Requests for new names. After this, the planner answers them, and the external calls are listed.
    Names,
    /// All that needs no place in the order, or needs the new names.
    Checks,
    /// Statements move, with the edits of all earlier phases.
    Layout,
}

impl Phase {
    pub const ALL: [Self; 14] = [
        Self::Input,
        Self::Link,
        Self::Kernels,
        Self::Structure,
        Self::Lowering,
        Self::Formats,
        Self::Pruning,
        Self::Syntax,
        Self::Instructions,
        Self::Target,
        Self::Calls,
        Self::Names,
        Self::Checks,
        Self::Layout,
    ];
}

/// A check, by what it runs on.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Check {
    /// The given text, in [`Phase::Input`].
    Paste(fn(&Context, Language, &mut Findings)),
    /// IR, in a phase before [`Phase::Syntax`]. Its edits are made at once, and the next check sees the result.
    Rewrite(fn(&mut Rewrite)),
    /// IR, from [`Phase::Syntax`] on. All of these see one text, and their edits are made together at the end.
    Ir(fn(&mut IrPass)),
    Ptx(fn(&mut PtxPass)),
    /// The inline asm of IR, after all phases of the IR itself.
    Asm(fn(&mut PtxPass, &Asm)),
    PtxAndAsm(fn(&mut PtxPass)),
}

impl Rule {
    /// Whether only this rule's fault makes llc, ptxas or nvlink print such a message.
    pub fn explains(&self, message: &str) -> bool {
        self.knows(message) && RULES.iter().all(|other| other.id == self.id || !other.knows(message))
    }

    /// Whether its fault is one of several that make them print it.
    pub fn may_explain(&self, message: &str) -> bool {
        self.knows(message) && !self.explains(message)
    }

    /// What the tools print for its fault. Braces stand for text that varies, as in `Unknown symbol '{name}'`.
    pub fn messages(&self) -> impl Iterator<Item = &'static str> {
        self.messages.iter().copied().flatten().copied()
    }

    /// Its [messages](Self::messages) without the groups that many rules share.
    pub(crate) fn own_messages(&self) -> impl Iterator<Item = &'static str> {
        let own = self.messages.iter().filter(|group| !messages::SHARED.contains(group));
        own.copied().flatten().copied()
    }

    fn knows(&self, message: &str) -> bool {
        self.closeness(message).is_some()
    }

    /// How much fixed text its closest pattern has, if any matches.
    pub(crate) fn closeness(&self, message: &str) -> Option<usize> {
        let matching = self.messages().filter(|pattern| messages::fit(pattern, message).is_some());
        matching.map(messages::fixed_length).max()
    }

    /// This and the methods for each severity are inlined, so that a check links only the id of its rule.
    #[inline(always)]
    pub(crate) fn finding(&self, severity: Severity, at: Span, message: impl Into<String>) -> Finding {
        Finding::new(self.id, severity, at, message)
    }

    #[inline(always)]
    pub(crate) fn error(&self, at: Span, message: impl Into<String>) -> Finding {
        self.finding(Severity::Error, at, message)
    }

    #[inline(always)]
    pub(crate) fn warning(&self, at: Span, message: impl Into<String>) -> Finding {
        self.finding(Severity::Warning, at, message)
    }

    #[inline(always)]
    pub(crate) fn note(&self, at: Span, message: impl Into<String>) -> Finding {
        self.finding(Severity::Note, at, message)
    }
}
