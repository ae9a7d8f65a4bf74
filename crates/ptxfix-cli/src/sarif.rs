//! The diagnostics as SARIF 2.1.0, which code scanning services and editors read.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use ptxfix::{Diagnostic, Report};
use ptxfix::{RULES, Rule};
use serde_json::{Value, json};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn log(files: &[(&Path, Report)], is_complete: bool) -> Value {
    let rules = RULES.iter().copied().map(descriptor);
    let results =
        files.iter().flat_map(|(path, report)| report.diagnostics.iter().map(|found| result(path, found)));
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "ptxfix", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Value>()}},
            "invocations": [{"executionSuccessful": is_complete}],
            "columnKind": "utf16CodeUnits",
            "results": results.collect::<Value>(),
        }],
    })
}

fn descriptor(rule: &Rule) -> Value {
    let first_paragraph = rule.explanation.split("\n\n").next().unwrap_or_default();
    json!({
        "id": rule.id,
        "shortDescription": message(rule.title),
        "fullDescription": message(first_paragraph),
        "help": message(rule.explanation),
    })
}

/// A single brace would start a placeholder (SARIF 3.11.5).
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}")})
}

fn result(path: &Path, found: &Diagnostic) -> Value {
    let scheme = if path.has_root() { "file://" } else { "" };
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let text = [Some(&found.message[..]), found.help.as_deref()]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join("; ");
    json!({
        "ruleId": found.rule,
        "ruleIndex": RULES.iter().position(|rule| rule.id == found.rule),
        "level": found.severity,
        // In a SARIF message, brackets make a link.
        "message": message(&text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]")),
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": format!("{scheme}{}", percent_encode(path.as_bytes(), ESCAPED))},
            "region": {"startLine": found.line, "startColumn": found.column, "endLine": found.end_line, "endColumn": found.end_column},
        }}],
        "properties": {"fixed": found.fixed},
    })
}
