use serde_json::json;

use crate::shell::{HEADER, Shell};

const BROKEN: &str = "@a.b = global i32 0\n";
const FIXED: &str = "@a_$_b = global i32 0\n";

#[test]
fn each_mode_has_its_output_and_its_status() {
    let unresolved =
        format!("{BROKEN}declare void @far()\ndefine void @f() {{\n  call void @far()\n  ret void\n}}\n");
    let shell = Shell::with(&[("k.ll", BROKEN), ("good.ll", FIXED), ("far.ll", &unresolved)]);
    assert_eq!(shell.expect("ptxfix k.ll", 0, "--> k.ll:1:1").out, FIXED);
    assert_eq!(shell.expect("ptxfix < k.ll", 0, "<stdin>").out, FIXED);
    assert!(shell.expect("ptxfix far.ll", 1, "error[unresolved-extern]").out.starts_with(FIXED));
    shell.expect("ptxfix far.ll --relocatable", 0, "");
    assert_eq!(shell.expect("ptxfix --check k.ll", 1, "").out, "");
    assert_eq!(shell.expect("ptxfix --check good.ll", 0, "").err, "");
    assert!(shell.expect("ptxfix --diff k.ll", 0, "").out.ends_with(&format!("-{BROKEN}+{FIXED}")));
    shell.expect("ptxfix k.ll -o out.ll", 0, "");
    assert_eq!((&shell.read("k.ll")[..], &shell.read("out.ll")[..]), (BROKEN, FIXED));
    shell.expect(
        "ln -s k.ll link.ll && chmod 640 k.ll && ptxfix --in-place link.ll && test -L link.ll",
        0,
        "",
    );
    assert_eq!(shell.read("k.ll"), FIXED);
    assert!(shell.run("ls -l k.ll").out.starts_with("-rw-r-----"));
}

#[test]
fn bad_usage_and_unreadable_input_give_2() {
    let shell = Shell::with(&[("k.ll", BROKEN), ("notes.txt", "Dear all")]);
    for (flags, says) in [
        ("k.ll --llvm 9", "14 to 22"),
        ("k.ll --skip nothing", "invalid value"),
        ("k.ll --diff --check", "cannot be used with"),
        ("k.ll k.ll -o out", "one input"),
        ("k.ll --report ./k.ll", "would overwrite"),
        ("k.ll --report r --sarif r", "would overwrite"),
        ("k.ll --rename-map notes.txt", "cannot read the rename map"),
        ("notes.txt", "does not look like"),
    ] {
        shell.expect(&format!("ptxfix {flags}"), 2, says);
    }
    assert_eq!(shell.expect("ptxfix missing.ll k.ll", 2, "cannot read missing.ll").out, FIXED);
    assert_eq!((&shell.read("k.ll")[..], &shell.read("notes.txt")[..]), (BROKEN, "Dear all"));
}

#[test]
fn the_report_has_the_promised_fields() {
    let shell = Shell::with(&[(
        "k.ll",
        "@a.b = global float 0.0\ndefine void @f(float %x) {\n  %y = call float @llvm.exp.f32(float %x)\n  store float %y, ptr @a.b\n  ret void\n}\n",
    )]);
    shell.expect("ptxfix k.ll --report r.json", 0, "llvm-link");
    let report = shell.json("r.json");
    let file = &report["files"][0];
    assert_eq!(
        [&report["schema"], &file["path"], &file["language"]],
        [&json!(1), &json!("k.ll"), &json!("llvm-ir")]
    );
    let promised = json!({
        "renames": {"from": "a.b", "to": "a_$_b", "kind": "variable", "exported": true, "line": 1, "uses": 1},
        "substitutions": {"from": "llvm.exp.f32", "to": "__nv_expf", "line": 3, "calls": 1},
        "diagnostics": {"rule": "illegal-name", "severity": "error", "fixed": true, "line": 1, "column": 1},
    });
    for (table, row) in promised.as_object().unwrap() {
        row.as_object().unwrap().iter().for_each(|(field, value)| assert_eq!(&file[table][0][field], value));
    }
    assert_eq!(file["next_steps"][0], "ptxfix k.ll -o k.fixed.ll");
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let shell =
        Shell::with(&[("k.ptx", &format!("{HEADER}.global .u32 a.b;\n{}", "// padding\n".repeat(100_000)))]);
    assert_eq!(shell.run("(ptxfix k.ptx 2>&1; echo $? > status) | true; cat status").out, "0\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_or_a_read_only_file_gives_2_and_loses_nothing() {
    let large = BROKEN.to_owned() + &"; padding\n".repeat(10_000);
    let shell = Shell::with(&[("k.ll", &large)]);
    shell.expect("ptxfix k.ll > /dev/full", 2, "No space left");
    shell.expect("ptxfix k.ll -o out.ll --report /dev/full", 2, "No space left");
    shell.expect("rm out.ll; trap '' XFSZ; ulimit -f 8; ptxfix --in-place k.ll", 2, "cannot write k.ll");
    shell.expect("chmod 444 k.ll; ptxfix --in-place k.ll", 2, "read-only");
    assert_eq!((shell.read("k.ll"), &shell.run("ls -A").out[..]), (large, "k.ll\n"));
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let shell = Shell::with(&[(
        "k\u{1B}[2J.ll",
        "@\"a\u{1B}]0;x\u{7}\\1B[31m\u{9B}\u{202E}\" = global i32 0 ; \u{1B}[2J\n",
    )]);
    let printed = shell.expect("ptxfix k*.ll missing\u{1B}.ll", 2, "illegal-name").err;
    assert!(!printed.contains(['\u{1B}', '\u{7}', '\u{9B}', '\u{202E}']), "{printed:?}");
}

#[test]
fn rules_are_explained_and_shells_complete_them() {
    let shell = Shell::with(&[]);
    assert!(shell.expect("ptxfix explain", 0, "").out.contains("not a full verifier"));
    let entry = shell.expect("ptxfix explain illegal-name", 0, "").out;
    assert!(entry.contains("@hit.count") && entry.contains("Parsing error near"));
    shell.expect("ptxfix explain illegal-nam", 2, "illegal-name");
    let completed = "bash -c 'eval \"$(ptxfix completions bash)\"; COMP_WORDS=(ptxfix --skip thr); COMP_CWORD=2; _ptxfix ptxfix thr --skip; echo $COMPREPLY'";
    assert_eq!(shell.run(completed).out, "thread-local\n");
}
