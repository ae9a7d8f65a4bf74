//! The rule reference, for a terminal.

use ptxfix::{RULES, Rule};

const WIDTH: usize = 90;

/// One rule's entry, or the list of all.
pub fn text(id: Option<&str>) -> String {
    RULES.iter().find(|rule| Some(rule.id) == id).map_or_else(list, |rule| entry(rule))
}

fn list() -> String {
    let row = |rule: &&Rule| {
        format!("{:23}{:10}{}\n", rule.id, if rule.repairs { "repairs" } else { "explains" }, rule.title)
    };
    RULES.iter().map(row).collect::<String>()
        + "\n`ptxfix explain RULE` says more. ptxfix knows these rules, and is not a full verifier.\n"
}

fn entry(rule: &Rule) -> String {
    let paragraphs: Vec<String> =
        rule.explanation.lines().map(|paragraph| textwrap::fill(paragraph, WIDTH)).collect();
    let example: String = rule
        .example
        .lines()
        .map(|line| format!("    {}", line.replace('\0', "␀")).trim_end().to_owned() + "\n")
        .collect();
    let options = if rule.options.is_empty() { String::new() } else { format!(", with {}", rule.options) };
    let verdict = match rule.rejection {
        "" => "The toolchain accepts it without a word.".to_owned(),
        rejection => format!("The toolchain says:\n\n    {rejection}"),
    };
    format!(
        "{}: {}\n\n{}\n\nExample{options}:\n\n{example}\n{verdict}\n",
        rule.id,
        rule.title,
        paragraphs.join("\n")
    )
}
