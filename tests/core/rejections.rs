use ptxfix::Severity;

use crate::support::{HEADER, TRIPLE, declarations, fix, kernel, rejections};

#[test]
fn each_sample_gets_the_errors_that_its_row_names() {
    let mut complaints = String::new();
    for (module, expected) in rejections::ptx().into_iter().chain(declarations::ptx()).chain(rejections::ir())
    {
        let report = fix(&module, "--llvm 16 --cuda 12.9").report;
        let errors = report.diagnostics.iter().filter(|found| found.severity == Severity::Error);
        let rules: Vec<String> =
            errors.map(|found| format!("{}{}", if found.fixed { "" } else { "!" }, found.rule)).collect();
        if rules.join(" ") != expected {
            complaints += &format!("expected [{expected}], found {rules:?} in\n{module}\n");
        }
    }
    assert!(complaints.is_empty(), "{complaints}");
}

#[test]
fn a_fragment_is_not_blamed_for_what_it_leaves_out() {
    let whole = kernel(".func f();", "call g;\nmov.u32 %v, %r9;").replace("sm_75", "sm_75, debug");
    assert_eq!(fix(&whole, "").problem_rules(), ["prototype-conflict", "undeclared-name", "undeclared-name"]);
    for part in [whole[whole.find(".func").unwrap()..].to_owned(), whole.replace("call g;", "[...]\ncall g;")]
    {
        let fixed = fix(&part, "");
        assert_eq!((fixed.problem_rules(), &fixed.text), (vec![], &part));
    }
}

#[test]
fn the_toolkit_decides_what_is_an_error() {
    let (comment, nul) = (format!("{HEADER}// é\n"), format!("{HEADER}\0"));
    assert_eq!(fix(&comment, "--minimal --cuda 13.5").text, comment);
    assert_eq!(fix(&comment, "--minimal --cuda 12.9").text, format!("{HEADER}// \\303\\251\n"));
    assert_eq!(fix(&nul, "--minimal --cuda 12.9").text, nul);
    assert_eq!(fix(&nul, "--minimal").text, HEADER);
    let newer = HEADER.replace("7.8", "8.7");
    assert_eq!(fix(&newer, "").text, newer);
    assert_eq!(fix(&newer, "--cuda 11.8").text, HEADER);
    assert_eq!(fix(&newer, "--cuda 10.1").text, HEADER.replace("7.8", "6.4"));
    assert_eq!(fix(&newer, "--cuda 9.2").problem_rules(), ["ptx-version"]);
}

#[test]
fn a_release_that_cannot_read_the_text_is_not_considered() {
    let module = |attribute: &str| {
        format!("{TRIPLE}define void @f(ptr {attribute} %p) {{\n  fence seq_cst\n  ret void\n}}\n")
    };
    fix(module("nocapture"), "").assert_has(&["call void @llvm.nvvm.membar.sys()"]);
    fix(module("captures(none)"), "").assert_has(&["fence seq_cst"]);
}

#[test]
fn what_llc_accepts_and_gets_wrong_is_a_warning() {
    let module = format!(
        "{TRIPLE}@t = thread_local global i32 0\n@s = addrspace(3) global [4 x i8] zeroinitializer\ndefine spir_kernel void @k() {{\n  store i32 1, ptr @t\n  ret void\n}}\n"
    );
    let fixed = fix(module, "--llvm 22");
    assert_eq!(fixed.problem_rules(), ["thread-local", "shared-initializer", "kernel-misuse"]);
    assert!(!fixed.report.has_errors());
}

#[test]
fn printf_packs_its_arguments_at_their_natural_offsets() {
    let call = "call i32 (ptr, ...) @printf(ptr %f, i32 1, i64 2, i32 3, float 4.0, ptr addrspace(1) null)";
    let fixed = fix(
        format!(
            "{TRIPLE}declare i32 @printf(ptr, ...)\ndefine void @f(ptr %f) {{\n  {call}\n  ret void\n}}\n"
        ),
        "",
    );
    let offsets: Vec<&str> =
        fixed.text.lines().filter_map(|line| Some(line.split_once("%buffer, i32 ")?.1)).collect();
    assert_eq!(offsets, ["0", "8", "16", "24", "32"]);
    fixed.assert_has(&[
        "alloca i8, i32 40, align 8",
        "fpext float",
        "addrspacecast",
        "call i32 @ptxfix_printf(ptr %f, i32 1",
    ]);
}

#[test]
fn retargeting_is_refused_where_the_layouts_differ() {
    let host = |triple: &str, layout: &str, text: &str| {
        fix(format!("target datalayout = \"{layout}\"\ntarget triple = \"{triple}\"\n{text}\n"), "--retarget")
    };
    let (linux, pair) = ("x86_64-unknown-linux-gnu", "%pair = type { i8, i128 }");
    host(linux, "e-i64:64-i128:128", pair).assert_has(&["nvptx64-nvidia-cuda", "v16:16"]);
    let refused = [
        host(linux, "e-i64:64", pair),
        host("i686-pc-linux-gnu", "e-p:32:32", ""),
        host("powerpc64-linux", "E-i64:64", ""),
        host("amdgcn-amd-amdhsa", "e", ""),
        host(linux, "e-i64:64", "module asm \"rdtsc\""),
    ];
    for fixed in refused {
        assert!(fixed.problem_rules() == ["host-triple"] && !fixed.text.contains("nvptx"), "{}", fixed.text);
    }
}

#[test]
fn a_moved_declaration_keeps_its_marker_and_the_line_ends() {
    let (start, marked) =
        (".entry k() { st.global.u32 [g], 1; }\n", "// BEGIN VAR DEF: g\n.global .u32 g;\n");
    let header = format!("// BEGIN PREAMBLE\n{HEADER}// END PREAMBLE\n");
    let crlf = |text: String| text.replace('\n', "\r\n");
    assert_eq!(
        fix(crlf(format!("{header}{start}{marked}")), "").text,
        crlf(format!("{header}\n{marked}{start}"))
    );
}
