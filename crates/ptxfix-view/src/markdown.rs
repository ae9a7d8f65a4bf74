//! An outcome as Markdown for a bug report. The user's text appears only inside code spans and fences.

use ptxfix::{Job, Outcome};

use crate::protocol::{Finding, Verdict};
use crate::{command_line, output_name, summary, verdict};

/// `patched` is the outcome whose diff is shown.
pub fn bug_report(outcome: &Outcome<'_>, patched: &Outcome<'_>, job: &Job, name: &str, log: &str) -> String {
    let (report, command) =
        (outcome.report(), command_line(&job.options, name, outcome.linked_lines().is_some()));
    let Verdict { headline, unchecked, .. } = verdict::of(outcome, &job.options);
    let mut text = format!("ptxfix {}: {}\n\n**{headline}**\n", env!("CARGO_PKG_VERSION"), code(&command));
    if !unchecked.is_empty() {
        text += &format!("\nUnchecked: {}.\n", unchecked.join("; "));
    }
    let mut section = |title: &str, body: String| {
        if !body.is_empty() {
            text += &format!("\n### {title}\n\n{body}");
        }
    };
    let errors = outcome.explain(log).errors.into_iter().map(|error| error.message + "\n");
    section("Errors", fenced("text", &String::from_iter(errors)));
    // A message has its names between backticks already, with any backtick in them spelled out.
    let finding = |found: Finding| {
        let origin = found.origin.map_or(String::new(), |origin| format!(" ({origin})"));
        let heading = if found.level == "fixed" { "Repair" } else { "Advice" };
        let advice = [(heading, found.help), ("Lasting fix", found.lasting_fix)].into_iter();
        let advice = String::from_iter(
            advice.filter_map(|(heading, text)| Some(format!("  - {heading}: {}\n", text?))),
        );
        format!(
            "- **{}** `{}`, line {}{origin}: {}\n{advice}",
            found.level, found.rule, found.line, found.message
        )
    };
    section("Findings", report.diagnostics.iter().map(Finding::from).map(finding).collect());
    let exported = |is_exported: bool| if is_exported { " (exported)" } else { "" };
    section(
        "Renamed symbols",
        report
            .renames
            .iter()
            .map(|row| format!("- {} → {}{}\n", code(&row.from), code(&row.to), exported(row.exported)))
            .collect(),
    );
    section(
        "libdevice substitutions",
        report
            .substitutions
            .iter()
            .map(|row| format!("- {} → {}\n", code(&row.from), code(&row.to)))
            .collect(),
    );
    let commands = String::from_iter(summary::commands(outcome).iter().map(|command| format!("{command}\n")));
    if !commands.is_empty() {
        let file = job.setup.file.clone().unwrap_or_else(|| output_name(None, report.language));
        section(
            "Commands",
            format!("With the output saved as {}:\n\n{}", code(&file), fenced("sh", &commands)),
        );
    }
    section("Diff", fenced("diff", &without_linked_code(patched, name)));
    text
}

/// The patch with only the first and the last line of the linked code. libdevice is not the user's to publish.
fn without_linked_code(outcome: &Outcome<'_>, name: &str) -> String {
    let patch = String::from_utf8_lossy(&outcome.patch(name)).into_owned();
    let Some(linked) = outcome.linked_lines() else { return patch };
    let output = String::from_utf8_lossy(&outcome.text()).into_owned();
    let added = output.split_inclusive('\n').take(linked.end - 1).skip(linked.start + 1);
    patch.replace(&String::from_iter(added.flat_map(|line| ["+", line])), "+; ...\n")
}

/// More backticks than any run in the text has.
fn ticks(text: &str, least: usize) -> String {
    "`".repeat(text.split(|letter| letter != '`').map(|run| run.len() + 1).fold(least, usize::max))
}

fn code(text: &str) -> String {
    let (ticks, text) = (ticks(text, 1), text.replace(char::is_control, "\u{FFFD}"));
    let space = if ticks.len() > 1 { " " } else { "" };
    format!("{ticks}{space}{text}{space}{ticks}")
}

fn fenced(label: &str, text: &str) -> String {
    let ticks = ticks(text, 3);
    if text.is_empty() { String::new() } else { format!("{ticks}{label}\n{text}{ticks}\n") }
}
