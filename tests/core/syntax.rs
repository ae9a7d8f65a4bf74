//! One slip gives one error on its own line, or a repair.

use crate::support::{HEADER, TRIPLE, fix, kernel};

/// The rule and the text of the line of each error that remains.
fn errors(text: &str, flags: &str) -> Vec<(String, String)> {
    let fixed = fix(text, flags);
    let line = |number: usize| text.lines().nth(number - 1).unwrap().trim().to_owned();
    fixed.problems().iter().map(|found| (found.rule.to_owned(), line(found.line))).collect()
}

fn in_asm(strings: &[&str]) -> String {
    let calls: String =
        strings.iter().map(|asm| format!("call void asm sideeffect \"{asm}\", \"\"()\n")).collect();
    format!("{TRIPLE}define void @k() {{\n{calls}ret void\n}}\n")
}

#[test]
fn a_slip_in_ptx_gets_one_error_on_its_line() {
    let rows = [
        (kernel("", "if (%v > 1) mov.u32 %v, 1;"), "syntax-error", "if (%v > 1) mov.u32 %v, 1;"),
        (kernel("", "add.u32 %v, %v 1;"), "syntax-error", "add.u32 %v, %v 1;"),
        (kernel("", "bra DONE;\nDONE\nexit;"), "syntax-error", "DONE"),
        (kernel(".global .u32 t[2] = 1, 2;", ""), "broken-declaration", ".global .u32 t[2] = 1, 2;"),
        (kernel("", "").replace("sm_75", "sm_75 fast"), "syntax-error", ".target sm_75 fast"),
        (kernel("", "").replace("size 64", "size 46"), "syntax-error", ".address_size 46"),
        (kernel("", "").replace(")\n{", ")"), "broken-declaration", ".visible .entry k(.param .u64 out)"),
        (kernel("", "").replace("k(", "k\n.param .u32 n,\n"), "broken-declaration", ".visible .entry k"),
        (kernel("", "").replace("ret;\n}\n", ""), "syntax-error", "st.global.u32 [%a], %v;"),
    ];
    for (text, rule, line) in rows {
        assert_eq!(errors(&text, ""), [(rule.to_owned(), line.to_owned())], "{text}");
    }
}

#[test]
fn a_missing_semicolon_is_added_whatever_follows() {
    for body in ["mov.u32 %v, 1;\nmov.u32 %v, 2;", "membar.gl;\nret;", "@%p ret;\nexit;", "trap;\nL: ret;"] {
        let clean = kernel("", body);
        assert_eq!(fix(kernel("", &body.replacen(';', "", 1)), "").text, clean);
    }
    assert_eq!(fix(in_asm(&["membar.gl"]), "").text, in_asm(&["membar.gl;"]));
}

#[test]
fn a_slip_in_inline_asm_gets_its_error() {
    for asm in ["if (1) trap;", "{ membar.gl;", "membar.gl; }"] {
        assert_eq!(fix(in_asm(&[asm]), "").problem_rules(), ["syntax-error"], "{asm}");
    }
    assert!(!fix(in_asm(&["{ membar.gl;", "}"]), "").report.has_errors());
}

#[test]
fn an_offset_from_an_asm_operand_is_added() {
    let store = |constraint: &str| {
        in_asm(&["st.global.b32 [$0 - 4], 1;"]).replace("\"\"()", &format!("\"{constraint}\"(i64 8)"))
    };
    fix(store("l"), "").assert_has(&["[$0 +- 4]"]);
    assert_eq!(fix(store("n"), "").text, store("n"));
}

#[test]
fn a_misspelled_calling_convention_is_named() {
    let fixed = fix(in_asm(&[]).replace("define", "define ptx_kernal"), "");
    assert_eq!(fixed.problems()[0].help.as_deref(), Some("did you mean `ptx_kernel`?"));
}

#[test]
fn a_statement_may_go_on_in_the_next_asm() {
    for strings in [["bar.sync 1", ", 32;"], ["bar.sync 1,", "32;"], ["/* open", "close */"]] {
        let fixed = fix(in_asm(&strings), "");
        assert_eq!((fixed.problem_rules(), &fixed.text), (vec![], &in_asm(&strings)));
    }
}

#[test]
fn minimal_leaves_what_debug_data_takes_for_a_section() {
    let text = kernel(".global .u8 _$_str[1];", "") + ".section .debug_info\n{\n.b64 .str\n}\n";
    assert_eq!(fix(&text, "--minimal").text, text);
    fix(&text, "").assert_has(&[".b64 _$_str"]);
}

#[test]
fn modules_that_would_mean_something_else_as_one_are_not_merged() {
    let texts = [
        format!("{HEADER}.global .u32 v;\n{HEADER}.extern .global .u32 u, v;\n"),
        HEADER.replace("sm_75", "sm_75, texmode_independent") + HEADER,
    ];
    for text in texts {
        assert!(fix(&text, "--relocatable").problem_rules().contains(&"repeated-header"), "{text}");
    }
}
