//! Reads what llc, ptxas or nvlink printed, and finds the finding behind each error.

mod evidence;
mod message;
mod toolchain;

use crate::options::Setting;
use crate::report::Diagnostic;
use crate::rules::BARE_RULES;
use crate::rules::messages::captures;
use crate::run::Outcome;
use evidence::Evidence;

const MOST_ERRORS: usize = 20;

/// What a tool's output says about an input.
#[derive(Debug)]
#[non_exhaustive]
pub struct Log<'a> {
    /// Its first errors.
    pub errors: Vec<LoggedError<'a>>,
    /// The releases and the GPU that it shows the user to have.
    pub toolchain: Vec<Setting>,
}

/// One line of a [`Log`].
#[derive(Debug)]
#[non_exhaustive]
pub struct LoggedError<'a> {
    /// The tool's message.
    pub message: String,
    /// The line of the input that it names.
    pub line: Option<usize>,
    /// The finding whose rule knows the message, and whose subject and place agree with it.
    pub cause: Option<&'a Diagnostic>,
    /// The message has other causes too, and says too little to rule them out.
    pub is_doubtful: bool,
    /// The ids of the rules that know the message best.
    pub rules: Vec<&'static str>,
}

impl Outcome<'_> {
    /// Explains the errors in a tool's output, and those that were pasted around the code.
    pub fn explain(&self, printed: &str) -> Log<'_> {
        let (text, code) = (self.source(), self.code());
        let [above, below] = [&text[..code.start], &text[code.end..]].map(String::from_utf8_lossy);
        let lines = || [printed, &above, &below].into_iter().flat_map(str::lines).map(str::trim);
        let mut errors: Vec<&str> = Vec::new();
        for line in lines().filter(|line| message::is_error(line)) {
            if errors.len() < MOST_ERRORS && !errors.contains(&line) {
                errors.push(line);
            }
        }
        // People often copy only the words after `error:`, and a crash has none.
        let is_known = |line: &&str| BARE_RULES.iter().any(|rule| rule.closeness(line).is_some());
        if errors.is_empty() {
            let mut lines = printed.lines().map(str::trim);
            errors.extend(lines.find(|line| is_known(line) || message::is_crash(line)));
        }
        let errors = errors.into_iter().map(|error| self.explain_error(error));
        Log { errors: errors.collect(), toolchain: toolchain::shown_in(lines()) }
    }

    fn explain_error(&self, text: &str) -> LoggedError<'_> {
        let line = message::line(text, self);
        let rules = Vec::from_iter(BARE_RULES.iter().filter_map(|rule| Some((rule, rule.closeness(text)?))));
        let most = rules.iter().map(|&(_, closeness)| closeness).max();
        let closest = rules.iter().filter(|&&(_, closeness)| Some(closeness) == most);
        let closest = Vec::from_iter(closest.map(|(rule, _)| rule.id));
        let words = Vec::from_iter(rules.iter().map(|(rule, _)| {
            let words = rule.messages().filter_map(|pattern| captures(pattern, text)).flatten();
            (rule.id, Vec::from_iter(words))
        }));
        let weighed = self.report().diagnostics.iter().filter_map(|found| {
            let (_, words) = words.iter().find(|&&(rule, _)| rule == found.rule)?;
            Some((evidence::weigh(line, words, closest == [found.rule], found, self)?, found))
        });
        // Of equals, the first in the text is the one that a tool meets.
        let best =
            weighed.rev().max_by_key(|&(evidence, found)| (evidence, std::cmp::Reverse(found.severity)));
        let is_doubtful = best.is_some_and(|(evidence, _)| evidence == Evidence::Possible);
        LoggedError {
            message: text.to_owned(),
            line: line.map(|line| line.number),
            cause: best.map(|(_, found)| found),
            is_doubtful,
            rules: closest,
        }
    }
}
