//! The diagnostics and the diff of each rule's example, and of each case. After an intended change, run the tests with
//! `INSTA_UPDATE=always`, and review the changed files under `snapshots/`.

use std::fmt::Write;

use ptxfix::RULES;

use crate::support::{cases, fix, options};

fn assert_snapshot(folder: &str, name: &str, input: &[u8], flags: &str) {
    let mut shown = String::new();
    for found in fix(input, flags).report.diagnostics {
        let state =
            if found.fixed { "fixed".to_owned() } else { format!("{:?}", found.severity).to_lowercase() };
        writeln!(shown, "{}:{}: {state}[{}]: {}", found.line, found.column, found.rule, found.message)
            .unwrap();
        found.help.iter().for_each(|help| writeln!(shown, "    help: {help}").unwrap());
    }
    let patch = ptxfix::fix(input, &options(flags)).unwrap().patch("input");
    shown += &format!("\n{}", String::from_utf8_lossy(&patch));
    insta::with_settings!({
        snapshot_path => format!("snapshots/{folder}"),
        description => format!("ptxfix {flags}").trim_end(),
        prepend_module_to_snapshot => false,
        omit_expression => true,
    }, { insta::assert_snapshot!(name, shown) });
}

#[test]
fn each_example() {
    for rule in RULES {
        assert_snapshot("examples", rule.id, rule.example.as_bytes(), rule.options);
    }
}

#[test]
fn each_case() {
    let cases = cases();
    for (index, case) in cases.iter().enumerate() {
        let folder = case.path.parent().unwrap().file_name().unwrap().display();
        // A file has several rows where it is tried with several toolchains.
        let row = cases[..index].iter().filter(|other| other.path == case.path).count();
        let suffix = if row > 0 { format!("-{}", row + 1) } else { String::new() };
        let name = format!("{}{suffix}", case.path.file_name().unwrap().display());
        assert_snapshot(&format!("cases/{folder}"), &name, &case.input(), &case.flags);
    }
}
