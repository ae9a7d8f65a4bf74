use ptxfix::RULES;

use crate::support::{cases, fix};

#[test]
fn every_case_is_reported_as_its_row_says() {
    for case in cases() {
        let (fixed, path) = (fix(case.input(), &case.flags), case.path.display());
        let is_mentioned =
            fixed.problems().iter().any(|found| found.message.contains(&case.mention) && found.line >= 1);
        match &case.expect[..] {
            "error" => assert!(is_mentioned && fixed.report.has_errors(), "{path}: {:?}", fixed.problems()),
            "warn" => assert!(is_mentioned, "{path}: {:?}", fixed.problems()),
            "clean" => {
                let minimal = fix(case.input(), &format!("{} --minimal", case.flags));
                assert!(
                    minimal.bytes == case.input() && minimal.problems().is_empty(),
                    "{path}: {:?}",
                    minimal.report.diagnostics
                );
            }
            _ => assert!(
                !fixed.report.has_errors() && fixed.bytes != case.input(),
                "{path}: {:?}",
                fixed.problems()
            ),
        }
    }
}

#[test]
fn each_rule_finds_its_example_and_can_be_skipped() {
    for rule in RULES {
        let found = |flags: &str| {
            fix(rule.example, flags).report.diagnostics.into_iter().find(|found| found.rule == rule.id)
        };
        assert_eq!(found(rule.options).map(|found| found.fixed), Some(rule.repairs), "{}", rule.id);
        assert!(found(&format!("{} --skip {}", rule.options, rule.id)).is_none(), "{}", rule.id);
    }
}

#[test]
fn skipping_every_rule_changes_nothing() {
    let flags: String = RULES.iter().map(|rule| format!(" --skip {}", rule.id)).collect();
    for case in cases() {
        let fixed = fix(case.input(), &flags);
        assert!(
            fixed.bytes == case.input() && fixed.report.diagnostics.is_empty(),
            "{}",
            case.path.display()
        );
    }
}
