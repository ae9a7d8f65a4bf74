//! Finds the finding behind each error that llc or ptxas printed.

use ptxfix::{Diagnostic, Language, Outcome, RULES, Severity};

use crate::line::Side;
use crate::protocol::{Explanation, Finding};

const MOST_MESSAGES: usize = 20;

struct Message<'a> {
    text: &'a str,
    /// The line that it names, where that is a line of this input's code.
    line: Option<usize>,
    /// The name or token that it quotes.
    subject: Option<String>,
    /// The rules whose fault alone causes it.
    sure_causes: Vec<&'static str>,
    /// Those whose fault is one of several that do.
    causes: Vec<&'static str>,
}

pub fn explain(outcome: &Outcome<'_>, input: &Side, typed: &str) -> Vec<Explanation> {
    let (text, code, report) = (outcome.source(), outcome.code(), outcome.report());
    let lines_before = memchr::memchr_iter(b'\n', &text[..code.start]).count();
    let pasted = [&text[..code.start], &text[code.end..]].map(String::from_utf8_lossy);
    let mut messages: Vec<&str> = [typed, &pasted[0], &pasted[1]]
        .into_iter()
        .flat_map(str::lines)
        .map(str::trim)
        .filter(|line| is_error(line))
        .collect();
    if messages.is_empty() {
        messages.extend(typed.lines().map(str::trim).find(|line| !line.is_empty()));
    }
    let explain = |message: &str| {
        let mut message = Message::read(message, report.language);
        message.line = message
            .line
            .map(|line| line.saturating_add(lines_before))
            .filter(|line| (1..=input.lines()).contains(line));
        let line_text = message.line.map(|line| String::from_utf8_lossy(&text[input.range(text, line - 1)]));
        let scored =
            report.diagnostics.iter().map(|found| (message.score(found, line_text.as_deref()), found));
        let finding = scored
            .rev()
            .filter(|&(score, _)| score > 0)
            .max_by_key(|&(score, _)| score)
            .map(|(_, found)| found);
        Explanation {
            message: message.text.to_owned(),
            line: message.line.or(finding.map(|found| found.line)),
            finding: finding.map(Finding::from),
        }
    };
    messages.into_iter().take(MOST_MESSAGES).map(explain).collect()
}

fn is_error(line: &str) -> bool {
    let is_level = ["error:", "error  ", "error :", "fatal ", "fatal:", "ERROR:"]
        .iter()
        .any(|level| line.contains(level));
    is_level && !["aborted due to errors", "command failed"].iter().any(|summary| line.contains(summary))
}

impl<'a> Message<'a> {
    fn read(text: &'a str, language: Language) -> Self {
        let number_after = |marker: &str| {
            text.split_once(marker)?.1.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
        };
        // ptxas counts the lines of PTX, which says nothing about the IR that it came from.
        let line = if language == Language::Ptx {
            number_after("line ")
        } else {
            number_after(".ll:").or(number_after("<stdin>:"))
        };
        let quoted = |quote: char| text.replace("n't", "").split(quote).nth(1).map(str::to_owned);
        // llc names an operation by its own node: `fexp`, `fsin`.
        let node = ["available for ", " = "]
            .into_iter()
            .find_map(|marker| text.split_once(marker)?.1.split(' ').next());
        let node = node.map(|node| node.strip_prefix('f').unwrap_or(node).to_owned());
        Self {
            text,
            line,
            subject: quoted('\'').or_else(|| quoted('"')).or(node),
            sure_causes: RULES.iter().filter(|rule| rule.explains(text)).map(|rule| rule.id).collect(),
            causes: RULES.iter().filter(|rule| rule.may_explain(text)).map(|rule| rule.id).collect(),
        }
    }

    /// How well a finding explains this message. 0 is not at all.
    fn score(&self, found: &Diagnostic, line_text: Option<&str>) -> u32 {
        let name = found.subject.as_deref().unwrap_or_default();
        let is_on_line = self.line == Some(found.line);
        let is_named_on_line = !name.is_empty() && line_text.is_some_and(|text| text.contains(name));
        let is_subject = self.subject.as_deref().is_some_and(|subject| names(name, subject));
        // These two quote something other than the culprit, or nothing.
        let says_no_more =
            self.line.is_none() && (self.subject.is_none() || self.text.contains("instruction"));
        match () {
            () if found.severity != Severity::Error && found.rule != "link-libdevice" => 0,
            () if self.sure_causes.contains(&found.rule) => 5 + u32::from(is_on_line) + u32::from(is_subject),
            () if self.causes.contains(&found.rule) => {
                4 * u32::from(is_subject)
                    + 3 * u32::from(is_on_line)
                    + 2 * u32::from(is_named_on_line)
                    + u32::from(says_no_more)
            }
            () => u32::from(self.causes.is_empty() && is_on_line),
        }
    }
}

/// Whether a tool's word for something means the name in a finding.
fn names(name: &str, subject: &str) -> bool {
    let operation = name.strip_prefix("llvm.").and_then(|rest| rest.split('.').next());
    let as_libcall = |operation: &str| {
        [
            operation.to_owned(),
            format!("{operation}f"),
            format!("__{operation}sf2"),
            format!("__{operation}df2"),
        ]
    };
    name == subject
        || subject.starts_with(|first: char| !first.is_ascii_alphabetic() && first != '_') && name.contains(subject)
        // `powi` fails as `fpow`.
        || operation.is_some_and(|operation| as_libcall(operation).iter().any(|call| call == subject) || (operation, subject) == ("powi", "pow"))
}
