//! The stand-in and `verify` against a mock ptxas. The toolchain tests use the real one.

use crate::shell::{HEADER, Shell};

/// Prints its arguments and the file in the last of them, and exits with `$STATUS`.
const PTXAS: &str = r#"#!/bin/sh
[ "$1" = --version ] && echo 'Cuda compilation tools, release 11.4, V11.4.1' && exit
for last; do echo "[$last]"; done
cat "$last"
echo complaint >&2
exit ${STATUS:-0}
"#;

#[test]
fn the_stand_in_passes_arguments_output_and_status_through() {
    let valid = HEADER.replace("7.8", "7.0") + ".entry k() { .reg .b32 bare; mov.b32 bare, 1; }\n";
    let shell = Shell::with(&[("bin/ptxas", PTXAS), ("k.ptx", &valid), ("old.o", HEADER)]);
    let done = shell.expect("STATUS=7 ptxfix-ptxas -h -- -o old.o 'two words' k.ptx", 7, "");
    assert_eq!(
        (done.out, &done.err[..]),
        (format!("[-h]\n[--]\n[-o]\n[old.o]\n[two words]\n[k.ptx]\n{valid}"), "complaint\n")
    );
    assert!(shell.expect("ptxfix-ptxas --version", 0, "").out.contains("release 11.4"));
    assert!(shell.run("ptxfix-ptxas -- k.ptx").out.starts_with("[--]\n"));
}

#[test]
fn the_stand_in_repairs_a_copy_for_the_toolkit_that_it_finds() {
    let broken = format!("{HEADER}.global .u32 a.b;\n");
    let shell = Shell::with(&[("cuda/bin/ptxas", PTXAS), ("k.ptx", &broken)]);
    let done = shell.expect(
        "mkdir tmp; TMPDIR=$PWD/tmp CUDA_HOME=cuda ptxfix-ptxas k.ptx && rmdir tmp",
        0,
        "illegal-name, ptx-version",
    );
    assert!(done.out.contains(".version 7.4") && done.out.ends_with("a_$_b;\n"));
    assert_eq!(shell.read("k.ptx"), broken);
    assert!(shell.run("CUDA_HOME=cuda ptxfix-ptxas -o - - < k.ptx").out.ends_with("a_$_b;\n"));
}

#[test]
fn the_stand_in_takes_the_gpu_from_the_arguments() {
    let body = ".entry k() { .reg .b32 %v; redux.sync.add.u32 %v, %v, -1; div.f32 %v, %v, %v; }\n";
    let shell = Shell::with(&[("bin/ptxas", PTXAS), ("k.ptx", &format!("{HEADER}{body}"))]);
    for flags in ["-arch=sm_86", "--gpu-name sm_86", "-arch sm_75 --gpu-name=sm_80"] {
        let out = shell.run(&format!("ptxfix-ptxas {flags} k.ptx")).out;
        assert!(out.contains(".target sm_80") && out.contains("div.f32"), "{flags}: {out}");
    }
    let out = shell.run("PTXFIX_ALLOW=wrong-modifier ptxfix-ptxas -arch=sm_75 k.ptx").out;
    assert!(out.contains(".target sm_75") && out.contains("div.rn.f32"), "{out}");
}

#[test]
fn the_stand_in_renames_what_the_host_looks_up_only_when_asked() {
    let shell = Shell::with(&[
        ("bin/ptxas", PTXAS),
        ("k.ptx", &format!("{HEADER}.visible .global .u32 v.1;\n.entry k.1() {{ ret; }}\n")),
    ]);
    let kept = shell.expect("STATUS=1 ptxfix-ptxas k.ptx", 1, "PTXFIX_RENAME_EXPORTED=1").out;
    assert!(kept.contains(" v.1;") && kept.contains(" k.1("));
    assert!(
        shell
            .expect("PTXFIX_RENAME_EXPORTED=1 ptxfix-ptxas k.ptx", 0, "kernel `k.1` is now")
            .out
            .contains(" k_$_1(")
    );
    shell.expect("PTXFIX_RENAME_MAP=map.json ptxfix-ptxas k.ptx", 0, "");
    assert_eq!(shell.json("map.json")["renames"][1]["to"], "k_$_1");
}

#[test]
fn the_stand_in_can_be_installed_as_ptxas_itself() {
    let shell = Shell::with(&[("cuda/bin/ptxas", PTXAS), ("k.ptx", HEADER)]);
    shell.expect(
        "mkdir bin; ln -s \"$(command -v ptxfix-ptxas)\" bin/ptxas; CUDA_HOME=cuda STATUS=5 ptxas k.ptx",
        5,
        "complaint",
    );
    shell.expect("PTXFIX_PTXAS=bin/ptxas ptxas k.ptx", 2, "cannot find the real ptxas");
}

#[test]
fn verify_names_a_missing_tool() {
    let needs_libdevice = format!(
        "{HEADER}.extern .func (.param .b32 r) sinf(.param .b32 x);\n.entry k() {{ call (r), sinf, (x); }}\n"
    );
    let shell =
        Shell::with(&[("tools/ptxas", PTXAS), ("k.ptx", &needs_libdevice), ("k.ll", "@a = global i8 0\n")]);
    let verify = |flags: &str, says: &str| {
        shell.expect(&format!("PATH=tools \"$(command -v ptxfix)\" verify {flags}"), 2, says)
    };
    verify("k.ll", "cannot find llc");
    verify("k.ptx --ptxas nowhere/ptxas", "cannot find nowhere/ptxas");
    verify("k.ptx --libdevice-path nowhere.bc", "cannot find libdevice");
}
