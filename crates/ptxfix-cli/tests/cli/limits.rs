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

#[test]
fn a_thousand_files_share_their_renames() {
    let shell = Shell::with(&[]);
    for file in 0..1000 {
        shell.write(
            &format!("{file}.ll"),
            String::from_iter((0..20).map(|name| format!("@v.{file}.{name} = global i8 0\n"))),
        );
    }
    assert_eq!(shell.expect(&format!("{CAPPED} *.ll 2> /dev/null | sort -u | wc -l"), 0, "").out, "20000\n");
}

#[test]
fn a_function_may_have_150_000_aliases() {
    let aliases =
        String::from_iter((0..150_000).map(|index| format!("@a{index} = internal alias void (), ptr @f\n")));
    let function = "define void @f() {\n  ret void\n}\n";
    let shell = Shell::with(&[("k.ll", &(aliases + function))]);
    assert_eq!(shell.expect(&format!("{CAPPED} k.ll 2> /dev/null"), 0, "").out, function);
}

#[test]
fn weak_aliases_do_not_go_through_the_mentions_of_local_ones() {
    let alias =
        |index: usize| format!("@a{index} = {} alias void (), ptr @f\n", ["internal", "weak"][index % 2]);
    let input = String::from_iter((0..40_000).map(alias)) + "define internal void @f() {\n  ret void\n}\n";
    let output = Shell::with(&[("k.ll", &input)]).expect(&format!("{CAPPED} k.ll 2> /dev/null"), 1, "").out;
    assert_eq!((output.matches("weak alias").count(), output.matches("internal alias").count()), (20_000, 0));
}

#[test]
fn sarif_is_written_result_by_result() {
    let functions = (0..50_000).map(|index| format!("define void @f.{index}() {{\n  ret void\n}}\n"));
    let shell = Shell::with(&[("k.ll", &String::from_iter(functions))]);
    let run = format!("{CAPPED} k.ll -o out --sarif - 2> /dev/null | grep -c illegal-name");
    assert_eq!(shell.expect(&run, 0, "").out, "50001\n");
}

#[test]
fn all_cores_give_what_one_gives() {
    let ir = |index| {
        format!(
            "define float @f{index}(float %x) {{\n  %y = call float @expf(float %x)\n  ret float %y\n}}\n"
        )
    };
    let ptx = |index| {
        format!(
            ".func f{index}()\n{{\n  .reg .b32 t;\n  ld.u32 t, [v];\n  add.s{} t, t, 1;\n}}\n",
            if index % 5000 == 0 { 64 } else { 32 }
        )
    };
    let shell = Shell::with(&[
        ("k.ll", &(String::from_iter((0..40_000).map(ir)) + "declare float @expf(float)\n")),
        ("k.ptx", &(format!("{HEADER}.global .u32 v;\n") + &String::from_iter((0..45_000).map(ptx)))),
    ]);
    for (arguments, status) in [("k.ll", 0), ("k.ll --llvm 14", 0), ("k.ptx", 1)] {
        let core = "$(taskset -pc $$ | grep -o '[0-9]*$')";
        let [all, one] = ["", &format!("taskset -c {core}")]
            .map(|pinned| shell.expect(&format!("{pinned} ptxfix {arguments}"), status, ""));
        assert!(all.out == one.out && all.err == one.err, "{arguments}");
    }
}

#[test]
fn a_wrapper_does_not_grow_with_its_vector() {
    let function = |lanes| {
        let of = format!("<{lanes} x float>");
        format!(
            "define {of} @f{lanes}({of} %x) {{\n  %y = call {of} @llvm.exp.v{lanes}f32({of} %x)\n  ret {of} %y\n}}\n"
        )
    };
    let input = String::from_iter((1..=1000).map(function));
    let output = Shell::with(&[("k.ll", &input)]).expect(&format!("{CAPPED} k.ll 2> /dev/null"), 0, "").out;
    assert!(output.len() < 12 * input.len() && !output.contains("@llvm.exp"), "{}", output.len());
}
