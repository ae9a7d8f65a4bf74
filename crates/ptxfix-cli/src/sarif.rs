//! The diagnostics as SARIF 2.1.0, which code scanning services and editors read.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use ptxfix::{Diagnostic, RULES, Report, Rule};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn log<'a>(files: &'a [(&Path, &Report)], is_complete: bool) -> impl Serialize + 'a {
    let rules: Value = RULES.iter().copied().map(descriptor).collect();
    let run = Run {
        tool: json!({"driver": {"name": "ptxfix", "version": env!("CARGO_PKG_VERSION"), "rules": rules}}),
        invocations: json!([{"executionSuccessful": is_complete}]),
        column_kind: "utf16CodeUnits",
        results: files,
    };
    Log { schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] }
}

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<'a>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<'a> {
    tool: Value,
    invocations: Value,
    column_kind: &'static str,
    #[serde(serialize_with = "results")]
    results: &'a [(&'a Path, &'a Report)],
}

/// One at a time: as values, they would take hundreds of times the input's size.
fn results<S: Serializer>(files: &[(&Path, &Report)], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(
        files.iter().flat_map(|(path, report)| report.diagnostics.iter().map(|found| result(path, found))),
    )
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
