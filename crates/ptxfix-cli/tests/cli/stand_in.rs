//! The stand-in, against a mock ptxas. The toolchain tests use the real one.
#![cfg(target_os = "linux")]

use crate::shell::{HEADER, PTXAS, Shell};

/// Tells its process id, and runs until it is ended or the file `go` exists.
const WAITING: &str = r#"#!/bin/sh
[ "$1" = --version ] && exit
echo $$ > started; mv started pid
until test -e go; do sleep 0.01; done
"#;

fn broken() -> String {
    format!("{HEADER}.global .u32 a.b;\n")
}

#[test]
fn it_passes_arguments_output_and_status_through() {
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
fn it_repairs_a_copy_for_the_toolkit_that_it_finds() {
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
fn it_takes_the_gpu_from_the_arguments() {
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
fn a_slip_in_the_allowed_rules_does_not_switch_the_repair_off() {
    let shell = Shell::with(&[("bin/ptxas", PTXAS), ("k.ptx", &broken())]);
    let out = shell.run("PTXFIX_ALLOW='unknown-opcode, wrong-modifier,' ptxfix-ptxas k.ptx").out;
    assert!(out.contains("a_$_b"), "{out}");
    shell.expect("PTXFIX_ALLOW=bogus ptxfix-ptxas k.ptx", 2, "PTXFIX_ALLOW names `bogus`");
}

#[test]
fn it_renames_what_the_host_looks_up_only_when_asked() {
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
fn it_can_be_installed_as_ptxas_itself() {
    let shell = Shell::with(&[("cuda/bin/ptxas", PTXAS), ("k.ptx", HEADER)]);
    shell.expect(
        "mkdir bin; ln -s \"$(command -v ptxfix-ptxas)\" bin/ptxas; CUDA_HOME=cuda STATUS=5 ptxas k.ptx",
        5,
        "complaint",
    );
    shell.expect("PTXFIX_PTXAS=bin/ptxas ptxas k.ptx", 2, "cannot find the real ptxas");
}

#[test]
fn a_signal_ends_ptxas_too_and_leaves_no_copy() {
    for (signal, status) in [("TERM", 143), ("INT", 130), ("HUP", 129)] {
        for file in ["k.ptx", "valid.ptx"] {
            let shell = Shell::with(&[("bin/ptxas", WAITING), ("k.ptx", &broken()), ("valid.ptx", HEADER)]);
            let run = format!(
                "mkdir tmp; TMPDIR=$PWD/tmp env --default-signal ptxfix-ptxas {file} &
                until test -e pid; do :; done; kill -{signal} $!; wait $!"
            );
            shell.expect(&run, status, "");
            shell.expect("! kill -0 $(cat pid) && rmdir tmp", 0, "");
        }
    }
}

#[test]
fn ptxas_does_not_outlive_a_killed_stand_in() {
    let shell = Shell::with(&[("bin/ptxas", WAITING), ("k.ptx", HEADER)]);
    // The mock holds the shell's output open, so this returns only once it has ended.
    shell.expect("ptxfix-ptxas k.ptx & until test -e pid; do :; done; kill -KILL $!; wait $!", 137, "");
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let shell = Shell::with(&[("bin/ptxas", WAITING), ("k.ptx", &broken())]);
    shell.expect(
        "nohup ptxfix-ptxas k.ptx & until test -e pid; do :; done; kill -HUP $!; touch go; wait $!",
        0,
        "",
    );
}

#[test]
fn a_chosen_entry_follows_its_kernel() {
    let module = format!("{HEADER}.entry k.x() {{ ret; }}\n.entry plain() {{ ret; }}\n");
    let shell = Shell::with(&[("bin/ptxas", PTXAS), ("k.ptx", &module)]);
    for (given, passed) in [
        ("-e k.x", "[-e]\n[k_$_x]\n"),
        ("--entry=plain,k.x", "[--entry=plain,k_$_x]\n"),
        ("-o k.x -e=k.x", "[-o]\n[k.x]\n[-e=k_$_x]\n"),
    ] {
        let printed = shell.run(&format!("PTXFIX_RENAME_EXPORTED=1 ptxfix-ptxas {given} k.ptx")).out;
        assert!(printed.starts_with(passed), "{printed}");
    }
    assert!(shell.run("ptxfix-ptxas -e k.x k.ptx").out.starts_with("[-e]\n[k.x]\n"));
}

#[test]
fn a_pipe_is_repaired_or_passed_on_whole() {
    let shell = Shell::with(&[("bin/ptxas", PTXAS), ("k.ptx", &broken()), ("notes", "Dear all\n")]);
    for line in [
        "cat FILE | ptxfix-ptxas /dev/stdin",
        "bash -c 'ptxfix-ptxas <(cat FILE)'",
        "rm -f pipe; mkfifo pipe; cat FILE > pipe & ptxfix-ptxas pipe",
    ] {
        assert!(shell.expect(&line.replace("FILE", "k.ptx"), 0, "repaired").out.ends_with("a_$_b;\n"));
        assert!(shell.expect(&line.replace("FILE", "notes"), 0, "").out.ends_with("]\nDear all\n"));
    }
}

#[test]
fn standard_input_past_the_limit_reaches_ptxas() {
    let shell = Shell::with(&[("bin/ptxas", "#!/bin/sh\n[ \"$1\" = --version ] || wc -c < \"$1\"\n")]);
    let done =
        shell.expect("head -c 1073741825 /dev/zero | ptxfix-ptxas -", 0, "as it is: it is larger than 1 GiB");
    assert_eq!(done.out, "1073741825\n");
}

#[test]
fn the_path_of_ptxas_may_hold_any_character() {
    let shell = Shell::with(&[("a:b c/bin/ptxas", PTXAS), ("k.ptx", &broken())]);
    for setting in ["PTXFIX_PTXAS='a:b c/bin/ptxas'", "CUDA_HOME='a:b c'"] {
        assert!(shell.expect(&format!("{setting} ptxfix-ptxas k.ptx"), 0, "").out.ends_with("a_$_b;\n"));
    }
}
