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

#[test]
fn the_tags_of_a_wiki_or_a_forum_are_left_out() {
    let tags = [
        ("<pre>", "</pre>"),
        ("<pre class=\"x\"><code class=\"language-llvm\">", "</code></pre>"),
        ("<syntaxhighlight lang=\"llvm\" line>", "</syntaxhighlight>"),
        ("[CODE=ptx]", "[/CODE]"),
        ("{code:title=k.ll}", "{code}"),
        ("{noformat}", "{noformat}"),
        ("{{{", "}}}"),
        ("#+BEGIN_SRC llvm\n", "#+END_SRC"),
        ("\\begin{verbatim}", "\\end{verbatim}"),
    ];
    let ptx = kernel(".global .u32 a.b[1][1][1] = {{{1}}};", "");
    for module in [ptx, format!("{TRIPLE}@a.b = internal global <2 x i32> zeroinitializer\n")] {
        let clean = fix(&module, "").text;
        for (open, close) in tags {
            let on_own_lines = format!("{}\n{module}{close}\n", open.trim_end());
            let in_prose = format!("This fails: {open}{}{close}\nWhy?\n", module.trim_end());
            for paste in [on_own_lines, in_prose] {
                let fixed = fix(&paste, "");
                assert_eq!(
                    (fixed.problem_rules(), fixed.text.trim_end()),
                    (vec![], clean.trim_end()),
                    "{paste}"
                );
                assert_eq!(fix(&paste, "--in-place").text, paste.replace("a.b", "a_$_b"));
            }
        }
    }
}

#[test]
fn entities_stand_for_characters_only_between_the_tags_of_html() {
    let module = format!("{TRIPLE}@a.b = global <2 x i32> zeroinitializer\n@c = global [4 x i8] c\"&lt;\"\n");
    let escaped =
        module.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    let clean = fix(&module, "").text;
    assert_eq!(fix(format!("<pre><code>{escaped}</code></pre>"), "").text, clean);
    assert_eq!(fix(format!("[code]{module}[/code]"), "").text, clean);
}

#[test]
fn tags_that_quote_a_line_do_not_hide_the_module() {
    let module = kernel(".global .u32 a.b;", "");
    let paste = format!("It stops at <code>.global .u32 a.b;</code> in this:\n{module}");
    assert_eq!(fix(paste, "").text, fix(&module, "").text);
}
