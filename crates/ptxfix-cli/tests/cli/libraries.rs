//! Bitcode as input, and `--link`.

use crate::shell::Shell;

const BITCODE: &[u8] = include_bytes!("../../../../tests/core/bitcode/sample.bc");
const MODULE: &str = "target triple = \"nvptx64-nvidia-cuda\"
declare void @f()
define ptx_kernel void @k() {
  call void @f()
  ret void
}
";
const LIBRARY: &str = "define void @f() {\n  ret void\n}\n";

#[test]
fn bitcode_is_input_and_is_never_replaced_by_text() {
    let shell = Shell::with(&[]);
    shell.write("k.bc", BITCODE);
    shell.write("copy.bc", BITCODE);
    let done = shell.expect("ptxfix --diff < k.bc", 0, "sample.cu:4:11");
    assert!(done.out.contains("\n-@hit.count = ") && done.out.contains("\n+@hit_$_count = "), "{}", done.out);
    shell.expect(
        "ptxfix --diff k.bc",
        0,
        "k.bc is bitcode, so this diff is of its text and no tool can apply it",
    );
    shell.expect("ptxfix --in-place k.bc", 2, "k.bc is bitcode");
    shell.expect("ptxfix k.bc -o ./k.bc", 2, "k.bc is bitcode");
    shell.expect("cmp k.bc copy.bc", 0, "");
    shell.expect("head -c 900 k.bc | ptxfix", 2, "it is cut short");
}

#[test]
fn a_library_is_linked_and_never_overwritten() {
    let shell = Shell::with(&[("k.ll", MODULE), ("my lib.ll", LIBRARY)]);
    let done = shell.expect("ptxfix k.ll --link 'my lib.ll'", 0, "linked 1 function from `my lib.ll`");
    assert!(done.out.contains("define internal void @f()"), "{}", done.out);
    for output in [
        "k.ll -o 'my lib.ll'",
        "k.ll --report 'my lib.ll'",
        "--in-place 'my lib.ll'",
        "build k.ll -o 'my lib.ll'",
    ] {
        shell.expect(&format!("ptxfix {output} --link 'my lib.ll'"), 2, "would be overwritten");
    }
    assert_eq!(shell.read("my lib.ll"), LIBRARY);
}

#[test]
fn a_library_that_cannot_be_read_is_named() {
    let shell = Shell::with(&[("k.ll", MODULE), ("notes.txt", "Dear all")]);
    shell.expect("ptxfix k.ll --link nowhere.bc", 2, "cannot read nowhere.bc");
    shell.expect("ptxfix k.ll --link notes.txt", 2, "cannot link notes.txt");
    shell.expect("ptxfix k.ll --link -", 2, "--link needs a file");
}
