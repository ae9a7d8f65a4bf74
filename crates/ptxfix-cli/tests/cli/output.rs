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
        ("k.ll --rename-map notes.txt", "cannot read the rename map"),
        ("notes.txt", "does not look like"),
    ] {
        shell.expect(&format!("ptxfix {flags}"), 2, says);
    }
    assert_eq!(shell.expect("ptxfix missing.ll k.ll", 2, "cannot read missing.ll").out, FIXED);
    assert_eq!((&shell.read("k.ll")[..], &shell.read("notes.txt")[..]), (BROKEN, "Dear all"));
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let shell =
        Shell::with(&[("k.ptx", &format!("{HEADER}.global .u32 a.b;\n{}", "// padding\n".repeat(100_000)))]);
    assert_eq!(shell.run("(ptxfix k.ptx 2>&1; echo $? > status) | true; cat status").out, "0\n");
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
