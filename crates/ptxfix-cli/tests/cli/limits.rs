//! Large and hostile input, under a cap on memory. A run that is not linear would not end.
#![cfg(target_os = "linux")]

use crate::shell::{HEADER, Shell};

const CAPPED: &str = "ulimit -v 400000; ptxfix";

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    Shell::with(&[]).expect(&format!("truncate -s 1073741825 huge.ll; {CAPPED} huge.ll"), 2, "1 GiB");
}

#[test]
fn an_endless_pipe_is_refused_at_the_limit_or_when_memory_ends() {
    let shell = Shell::with(&[]);
    shell.expect("ulimit -v 2500000; ptxfix < /dev/zero", 2, "1 GiB");
    shell.expect(&format!("{CAPPED} < /dev/zero"), 2, "out of memory");
}

#[test]
fn deep_nesting_is_refused_or_passed_over() {
    let shell = Shell::with(&[("blocks.ptx", &format!("{HEADER}.entry k() {}", "{".repeat(1_000_000)))]);
    shell.expect(&format!("{CAPPED} blocks.ptx"), 2, "more than 1000 deep");
    for opener in ["{", "[1 x ", "<", "(", "ptr getelementptr (i8, "] {
        let nest = opener.repeat(200_000);
        shell.write("types.ll", format!("@s = addrspace(3) global {nest}\ndeclare {nest} @sinf({nest})\ndefine void @f() {{\n%a = frem {nest}\ncall void @sinf({nest})"));
        assert!([0, 1].contains(&shell.run(&format!("{CAPPED} --check types.ll")).status), "{opener}");
    }
}

#[test]
fn a_chain_of_100_000_initializers_is_sorted() {
    let chain: String =
        (0..100_000).map(|index| format!(".global .u64 v{index} = v{};\n", index + 1)).collect();
    let shell = Shell::with(&[("k.ptx", &format!("{HEADER}{chain}.global .u64 v100000;\n"))]);
    shell.expect(&format!("{CAPPED} k.ptx -o sorted.ptx 2> /dev/null && ptxfix --check sorted.ptx"), 0, "");
    assert!(
        shell
            .read("sorted.ptx")
            .starts_with(&format!("{HEADER}\n.global .u64 v100000;\n.global .u64 v99999 "))
    );
}

#[test]
fn ten_million_lines_go_through() {
    let body = "mov.b32 %r, 1;\n".repeat(10_000_000);
    let shell = Shell::with(&[(
        "k.ptx",
        &format!("{HEADER}.entry k() {{\n.reg .b32 %r;\n{body}}}\n.global .u32 a.b;\n"),
    )]);
    assert_eq!(
        shell.expect(&format!("{CAPPED} k.ptx | tail -n 1"), 0, "k.ptx:10000007:14").out,
        ".global .u32 a_$_b;\n"
    );
}
