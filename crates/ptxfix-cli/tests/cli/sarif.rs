//! The SARIF log.

use crate::shell::Shell;

#[test]
fn braces_are_doubled_and_each_rule_is_described() {
    let shell = Shell::with(&[("k.ll", include_str!("../../../../tests/faults/commands/sarif-braces.ll"))]);
    shell.expect("ptxfix --check --sarif o.sarif k.ll", 1, "");
    let run = &shell.json("o.sarif")["runs"][0];
    let text = |message: &serde_json::Value| message["text"].as_str().unwrap().to_owned();

    let results = run["results"].as_array().unwrap();
    let mut texts: Vec<String> = results.iter().map(|result| text(&result["message"])).collect();
    assert!(texts.iter().any(|text| text.contains("`{{0}}`")), "{texts:?}");
    for rule in run["tool"]["driver"]["rules"].as_array().unwrap() {
        texts.extend(["shortDescription", "fullDescription", "help"].map(|field| text(&rule[field])));
    }
    for text in texts {
        assert!(!text.is_empty() && !text.replace("{{", "").replace("}}", "").contains(['{', '}']), "{text}");
    }
}
