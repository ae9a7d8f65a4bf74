//! Unwrapping a paste loses no code.

use crate::support::{HEADER, TRIPLE, fix, kernel};

const SECOND: &str = ".visible .entry two()\n{\nst.global.u32 [a.b], 1;\nret;\n}\n";

fn behind(prefix: &str, text: &str) -> String {
    text.lines().map(|line| format!("{prefix}{line}\n")).collect()
}

#[test]
fn code_goes_on_after_an_interruption() {
    let first = kernel(".global .u32 a.b;", "");
    let clean = fix(format!("{first}{SECOND}"), "").text;
    let stamp = "2025-03-01T10:00:01Z ";
    let pastes = [
        behind("> ", &first) + "and the second kernel:\n" + &behind("> ", SECOND),
        behind(stamp, &first) + "warning: unused variable\n" + &behind(stamp, SECOND),
        format!("const char *ptx = R\"(\n{first})\" R\"(\n{SECOND})\";\n"),
    ];
    for paste in pastes {
        assert_eq!(fix(&paste, "").text, clean);
        assert_eq!(fix(&paste, "--in-place").text, paste.replace("a.b", "a_$_b"));
    }
}

#[test]
fn a_second_module_is_named_as_unread() {
    let module = kernel("", "");
    let patch = format!("--- /dev/null\n+++ b/k.ptx\n@@ -0,0 +1,15 @@\n{}", behind("+", &module));
    let pastes = [
        format!("a = R\"(\n{module})\";\nb = R\"(\n{module})\";\n"),
        [behind("> ", &module), behind("> ", &module)].join("or this one:\n"),
        [&patch[..], &patch].join("diff --git a/k.ptx b/k.ptx\n"),
    ];
    for paste in pastes {
        let fixed = fix(&paste, "");
        assert_eq!((fixed.problem_rules(), &fixed.text), (vec!["pasted-text"], &module), "{paste}");
    }
}

#[test]
fn a_slip_does_not_make_a_comment_a_wrapper() {
    let modules = [
        kernel(".global .u32 v; /* as in:\n```\n.visible .entry example() { ret; }\n```\n*/", ""),
        format!("// ptx = \"\"\"\n{}", kernel(".global .u32 v; // up to \"\"\"", "")),
    ];
    for module in modules {
        assert_eq!(fix(module.replace("ret;\n}", "ret\n}"), "").text, module);
    }
}

#[test]
fn a_broken_first_or_last_line_stays_and_gets_an_error() {
    let tails =
        ["nvvm.annotations = !{!0}", "b = global i32 0", "define internal fastcc void", "@g", "attributes #"];
    let ir = tails.map(|tail| format!("{TRIPLE}@a = global i32 0\n{tail}\n"));
    let tails = [
        "visible entry k()",
        ".extern .func f\n(",
        ".global .u32 t[4] = {\n1, 2,\n3, 4",
        ".entry k(\n.param .u32 a\n)",
    ];
    let ptx = tails.map(|tail| format!("{HEADER}{tail}\n"));
    let heads =
        ["b = global i32 0", "target tripel \"nvptx64\""].map(|head| format!("{head}\n@a = global i32 0\n"));
    for text in ir.iter().chain(&ptx).chain(&heads) {
        let fixed = fix(text, "--llvm 22");
        assert!(fixed.report.has_errors() && fixed.text == *text, "{text}gives\n{}", fixed.text);
    }
}

#[test]
fn the_lines_that_are_kept_are_named() {
    let fixed = fix(format!("Hello,\nthis fails:\n{HEADER}Any ideas?\n"), "");
    assert_eq!(
        fixed.report.diagnostics[0].help.as_deref(),
        Some("the output is the code alone: lines 3 to 5")
    );
}

#[test]
fn a_patch_is_not_edited_in_place() {
    let patch = format!("@@ -0,0 +1,2 @@\n+{TRIPLE}+@a.b = global i32 0\n");
    let fixed = fix(&patch, "--in-place");
    assert!(fixed.report.has_errors() && fixed.text == patch);
}

#[test]
fn an_escape_in_a_python_string_is_an_error() {
    let string = format!("\"\"\"\n{TRIPLE}@s = constant [2 x i8] c\"a\\00\"\n\"\"\"\n");
    assert_eq!(fix(format!("ir = {string}"), "").problem_rules(), ["pasted-text"]);
    assert!(!fix(format!("ir = r{string}"), "").report.has_errors());
}
