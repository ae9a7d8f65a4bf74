//! The findings, rule by rule, and those that explain a tool's errors.

use ptxfix::{Diagnostic, Options, Outcome, Report, Severity};

use crate::protocol::{Explanation, Finding, Group, LogReading};
use crate::setting;

/// How many findings a group shows at first, if errors remain in it and if none does.
const FIRST_ERRORS: usize = 20;
const FIRST_OTHERS: usize = 5;
/// How many more it shows each time that it is asked to.
const MORE: usize = 100;

/// Errors, warnings, repairs and then notes, each in the order of the text.
pub fn by_urgency(report: &Report) -> impl Iterator<Item = &Diagnostic> {
    let levels = [Some(Severity::Error), Some(Severity::Warning), None, Some(Severity::Note)];
    levels.into_iter().flat_map(|level| {
        report.diagnostics.iter().filter(move |found| (!found.fixed).then_some(found.severity) == level)
    })
}

/// `widened` has a rule once for each time that its group was asked for more.
pub fn groups(report: &Report, widened: &[String]) -> Vec<Group> {
    let mut groups: Vec<(Group, usize)> = Vec::new();
    for found in by_urgency(report) {
        let index = groups.iter().position(|(group, _)| group.rule == found.rule).unwrap_or(groups.len());
        if index == groups.len() {
            let has_errors = !found.fixed && found.severity == Severity::Error;
            let asked = widened.iter().filter(|rule| *rule == found.rule).count();
            let most = if has_errors { FIRST_ERRORS } else { FIRST_OTHERS } + asked * MORE;
            groups.push((Group { rule: found.rule.to_owned(), total: 0, findings: Vec::new() }, most));
        }
        let (group, most) = &mut groups[index];
        group.total += 1;
        if group.total <= *most {
            group.findings.push(found.into());
        }
    }
    groups.into_iter().map(|(group, _)| group).collect()
}

pub fn read_log(outcome: &Outcome<'_>, options: &Options, printed: &str) -> LogReading {
    let log = outcome.explain(printed);
    let explanations = log.errors.into_iter().map(|error| Explanation {
        message: error.message,
        line: error.line.or(error.cause.map(|found| found.line)),
        finding: error.cause.map(Finding::from),
        is_doubtful: error.is_doubtful,
        rules: error.rules.into_iter().map(str::to_owned).collect(),
    });
    let offers = log.toolchain.into_iter().filter(|offer| {
        let mut changed = options.clone();
        setting::apply(&mut changed, &offer.option, &offer.value).is_ok() && changed != *options
    });
    LogReading { explanations: explanations.collect(), offers: offers.collect() }
}
