//! Text as people save and paste it.

use crate::support::{Fixed, TRIPLE, cases, fix, options};

fn refusal(input: impl AsRef<[u8]>) -> String {
    ptxfix::fix(input.as_ref(), &options("")).map(drop).unwrap_err().to_string()
}

#[test]
fn other_input_is_named_with_what_to_do() {
    let cubin = [&b"\x7FELF\x02\x01\x01"[..], &[0; 11], &[190, 0]].concat();
    let inputs: [(&[u8], &str); 12] = [
        (b" \n", "empty"),
        (b"BC\xC0\xDE\x35\x14", "llvm-dis"),
        (&cubin, "cubin"),
        (b"\x50\xED\x55\xBA\x01", "cuobjdump"),
        (b"\x01\x02\x03\x04\xFF", "binary"),
        (b"#include <cuda.h>\n__global__ void k(int *p) { p[0] = 1; }", "nvcc --ptx"),
        (b"asm volatile(\"{ .reg .pred p;\\n\"", "CUDA or C source"),
        (b"module {\n  llvm.func @k() {", "MLIR"),
        (b"%0 = arith.addf %a, %b : f32", "MLIR"),
        (b"ptxas k.ptx, line 5; fatal   : Parsing error near '.b': syntax error", "without the code"),
        (b"Dear all, it fails. Why?", "does not look like"),
        (b"d\0e\0f\0i\0n\0e\0", "UTF-16"),
    ];
    for (input, advice) in inputs {
        assert!(refusal(input).contains(advice), "{:?}: {}", String::from_utf8_lossy(input), refusal(input));
    }
}

#[test]
fn host_ir_is_named_and_left() {
    let text =
        "target triple = \"x86_64-pc-linux-gnu\"\n@a.b = global ptr @sin\ndeclare double @sin(double)\n";
    let fixed = fix(text, "");
    assert_eq!((fixed.problem_rules(), &fixed.text[..]), (vec!["host-triple"], text));
}

/// The findings, with lines counted from where the code starts.
fn findings(fixed: &Fixed, shift: usize) -> Vec<(&str, usize, &str, bool)> {
    let own =
        fixed.report.diagnostics.iter().filter(|found| !["pasted-text", "stray-bytes"].contains(&found.rule));
    own.map(|found| (found.rule, found.line - shift, &found.message[..], found.fixed)).collect()
}

fn clean_inputs() -> impl Iterator<Item = (String, String)> {
    let texts =
        cases().into_iter().filter_map(|case| Some((String::from_utf8(case.input()).ok()?, case.flags)));
    texts.filter(|(text, _)| !text.contains(['\r', '\0', '\u{FEFF}']))
}

#[test]
fn wrapped_text_gives_the_clean_result() {
    let utf16 =
        |text: &str| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let quote = |text: &str| {
        text.lines()
            .map(|line| if line.is_empty() { ">\n".to_owned() } else { format!("> {line}\n") })
            .collect::<String>()
    };
    let log = "ptxas k.ptx, line 5; fatal   : Parsing error near '.b': syntax error\nptxas fatal   : Ptx assembly aborted due to errors\n";
    for (text, flags) in clean_inputs() {
        let clean = fix(&text, &flags);
        let variants = [
            (format!("\u{FEFF}{text}").into_bytes(), 0),
            (utf16(&text), 0),
            (
                format!("It's broken; see @me:\n\n```\n{log}```\n```llvm\n{text}```\nAny \"ideas?")
                    .into_bytes(),
                7,
            ),
            (format!("~~~ text\n{text}").into_bytes(), 1),
            (format!("{text}```\nAny ideas?\n").into_bytes(), 0),
            (format!("You wrote:\n{}\nSo did I.\n", quote(&text)).into_bytes(), 1),
            (quote(&format!("```\n{text}```\n")).into_bytes(), 1),
            (format!("$ ptxas k.ptx\n{log}{text}").into_bytes(), 3),
            (format!("{text}{log}").into_bytes(), 0),
        ];
        for (index, (variant, shift)) in variants.iter().enumerate() {
            let fixed = fix(variant, &flags);
            assert_eq!(
                (&fixed.text, findings(&fixed, *shift)),
                (&clean.text, findings(&clean, 0)),
                "variant {index}"
            );
            assert!(fixed.report.diagnostics.iter().any(|found| found.rule == "pasted-text"));
        }
    }
}

#[test]
fn other_line_ends_and_spaces_give_the_same_findings() {
    for (text, flags) in clean_inputs() {
        let clean = fix(&text, &flags);
        let crlf = fix(text.replace('\n', "\r\n"), &flags);
        assert_eq!(
            (&crlf.text, findings(&crlf, 0)),
            (&clean.text.replace('\n', "\r\n"), findings(&clean, 0))
        );
        assert_eq!(findings(&fix(text.trim_end(), &flags), 0), findings(&clean, 0));
        let web = fix(text.replace("\n  ", "\n\u{A0}\u{A0}").replace("\n\t", "\n\u{A0}"), &flags);
        assert!(findings(&web, 0) == findings(&clean, 0) && !web.text.contains('\u{A0}'), "{}", web.text);
    }
}

#[test]
fn latin_1_in_a_comment_survives() {
    let text = [TRIPLE.as_bytes(), b"; caf\xE9\n@a.b = global i32 0\n"].concat();
    assert_eq!(fix(text, "").bytes, [TRIPLE.as_bytes(), b"; caf\xE9\n@a_$_b = global i32 0\n"].concat());
}

#[test]
fn in_place_keeps_the_wrapping_and_quotes_what_it_adds() {
    let text = "See:\n> ```\n> define void @f.g(float %x) {\n>   %y = frem float %x, %x\n>   ret void\n> }\n> ```\nThanks\n";
    assert_eq!(
        fix(text, "--in-place").text,
        "See:\n> ```\n> define void @f_$_g(float %x) {\n>   %y = call float @__nv_fmodf(float %x, float %x)\n>   ret void\n> }\n> \n> declare float @__nv_fmodf(float, float)\n> ```\nThanks\n"
    );
}

#[test]
fn an_excerpt_is_repaired_across_its_gaps() {
    let fixed = fix(
        ".version 7.8\n[...]\n.extern .func far();\n.global .u32 a.b;\n.entry one() {\n  call far;\n  ...\n.entry two() {\n[…]\nld.u32 %r1, [a.b];\n",
        "",
    );
    fixed.assert_has(&["[...]", "  ...\n", "[a_$_b]"]);
    assert!(!fixed.report.has_errors(), "{:?}", fixed.problems());
}

#[test]
fn a_fence_or_a_log_inside_a_comment_is_part_of_the_module() {
    let text = ".version 7.8\n/*\n```\n.reg .b32 x;\n```\nerror: this is only a comment\n*/\n.target sm_75\n";
    assert_eq!(fix(text, "").text, text);
}

#[test]
fn an_invisible_character_does_not_split_a_word() {
    for (text, flags) in
        clean_inputs().filter(|(text, _)| !text.contains(['/', '\\']) && !text.contains("asm"))
    {
        let break_words = |line: &str| match line.contains(['"', ';']) && !line.ends_with(';') {
            true => format!("{line}\n"),
            false => line.replace('_', "_\u{200B}").replace("exp", "e\u{FEFF}x\u{200B}\u{200B}p") + "\n",
        };
        let (clean, fixed) =
            (fix(&text, &flags), fix(text.lines().map(break_words).collect::<String>(), &flags));
        assert_eq!((&fixed.text, findings(&fixed, 0)), (&clean.text, findings(&clean, 0)));
    }
    assert_eq!(fix("@a.\u{200B}b = global ptr @a\u{200B}.b", "").text, "@a_$_b = global ptr @a_$_b");
}

#[test]
fn a_block_labelled_error_is_no_error_log() {
    let (ir, ptx) =
        (include_str!("../faults/valid/error-label.ll"), include_str!("../faults/valid/error-label.ptx"));
    for flags in ["--minimal", "--minimal --in-place"] {
        assert_eq!(fix(ir, flags).text, ir.replace("@a.b", "@a_$_b"));
        assert_eq!(fix(ptx, flags).text, ptx);
    }
}
