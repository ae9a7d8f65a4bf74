use crate::support::{cases, options};

fn patch(text: &str) -> String {
    String::from_utf8(ptxfix::fix(text.as_bytes(), &options("")).unwrap().patch("k.ll")).unwrap()
}

#[test]
fn hunks_have_three_lines_of_context() {
    let text = format!("@a.b = global i32 0\n{}@c.d = global i32 0", "; same\n".repeat(7));
    let same = " ; same\n".repeat(3);
    let end = "\n\\ No newline at end of file\n";
    assert_eq!(
        patch(&text),
        format!(
            "--- a/k.ll\n+++ b/k.ll\n@@ -1,4 +1,4 @@\n-@a.b = global i32 0\n+@a_$_b = global i32 0\n{same}@@ -6,4 +6,4 @@\n{same}-@c.d = global i32 0{end}+@c_$_d = global i32 0{end}"
        )
    );
    assert_eq!(patch("@ab = global i32 0\n"), "");
}

#[test]
fn git_applies_every_cases_patch() {
    let folder = tempfile::tempdir().unwrap();
    let name = "a \"quoted\" né.txt";
    let inputs = cases().into_iter().flat_map(|case| {
        let input = case.input();
        let crlf = String::from_utf8_lossy(&input).replace('\n', "\r\n").into_bytes();
        [input.trim_ascii_end().to_vec(), crlf, [b"Look:\n```\n", &input[..], b"```"].concat(), input]
            .map(|input| (input, case.flags.clone()))
    });
    for (input, flags) in inputs {
        let outcome = ptxfix::fix(&input[..], &options(&flags)).unwrap();
        if outcome.is_changed() {
            std::fs::write(folder.path().join(name), &input).unwrap();
            std::fs::write(folder.path().join("patch"), outcome.patch(name)).unwrap();
            let applied = std::process::Command::new("git")
                .args(["-c", "core.autocrlf=false", "apply", "--whitespace=nowarn", "patch"])
                .current_dir(&folder)
                .output()
                .unwrap();
            assert!(
                applied.status.success(),
                "{}{}",
                String::from_utf8_lossy(&applied.stderr),
                String::from_utf8_lossy(&outcome.patch(name))
            );
            assert!(std::fs::read(folder.path().join(name)).unwrap() == outcome.text());
        }
    }
}
