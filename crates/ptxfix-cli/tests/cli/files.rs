//! No run loses a byte of the user's, whatever else happens meanwhile.
#![cfg(target_os = "linux")]

use crate::shell::Shell;

const BROKEN: &str = "@a.b = global i32 0\n";
const FIXED: &str = "@a_$_b = global i32 0\n";

/// Its diagnostics are more than a pipe holds, so a run stalls between reading and writing until they are read.
fn talkative() -> String {
    (0..3000).map(|index| format!("@v.{index} = global i8 0\n")).collect()
}

#[test]
fn an_open_file_is_added_to() {
    let shell = Shell::with(&[("k.ll", BROKEN)]);
    for (path, redirect) in
        [("/dev/stdout", ">>"), ("/proc/self/fd/1", ">>"), ("alias", ">>"), ("/dev/fd/3", "3>>")]
    {
        shell.expect(
            &format!("ln -sf /dev/stdout alias; echo old > log; ptxfix k.ll -o {path} {redirect} log"),
            0,
            "",
        );
        assert_eq!(shell.read("log"), format!("old\n{FIXED}"), "{path}");
    }
    shell.expect("{ echo old; ptxfix k.ll -o /dev/stdout; echo new; } > log", 0, "");
    assert_eq!(shell.read("log"), format!("old\n{FIXED}new\n"));
    shell.expect("echo old > log; ptxfix k.ll -o out --report /dev/stderr 2>> log", 0, "");
    assert!(shell.read("log").starts_with("old\nfixed[") && shell.read("log").contains("\"schema\""));
}

#[test]
fn two_outputs_never_share_a_file() {
    let shell = Shell::with(&[("k.ll", BROKEN), ("old", "old")]);
    shell.expect("ln -s out link; ln -s . here; ln old twin; ln k.ll same.ll", 0, "");
    for flags in [
        "k.ll -o out --report ./out",
        "k.ll -o out --report link",
        "k.ll -o here/out --sarif out",
        "k.ll -o old --report twin",
        "k.ll --rename-map out --report here/out",
        "k.ll --rename-map ./out -o out",
        "k.ll --report out --sarif out",
        "k.ll --report ./k.ll",
        "k.ll --report same.ll",
        "k.ll --report old >> old",
        "k.ll --check --report - --sarif old >> old",
        "--report k.ll < k.ll",
        "k.ll >> k.ll",
    ] {
        shell.expect(&format!("ptxfix {flags}"), 2, "would overwrite");
        shell.expect("test ! -e out", 0, "");
        assert_eq!([shell.read("k.ll"), shell.read("old")], [BROKEN, "old"], "{flags}");
    }
    shell.expect(
        "ptxfix k.ll -o /dev/null --report /dev/null && ptxfix k.ll --report /dev/stdout > both",
        0,
        "",
    );
    assert!(shell.read("both").starts_with(FIXED) && shell.read("both").contains("\"schema\""));
}

#[test]
fn a_new_file_follows_the_umask_and_a_link() {
    let shell = Shell::with(&[("k.ll", BROKEN)]);
    let done = shell.expect(
        "ln -s out link; umask 027; ptxfix k.ll -o link && test -L link && stat -c %a out",
        0,
        "",
    );
    assert_eq!([done.out, shell.read("out")], ["640\n", FIXED]);
    shell.expect("ln -s loop loop; ptxfix k.ll -o loop", 2, "loop");
    shell.expect("ptxfix k.ll -o folder/", 2, "cannot write folder/");
}

#[test]
fn what_an_editor_saves_meanwhile_stays() {
    let same_size = "sed s/i8/i9/ k.ll > new; touch -r k.ll new; cp -p new k.ll";
    for save in ["echo new >> k.ll", ": > k.ll", "echo new > new; mv new k.ll", same_size] {
        for flags in ["--in-place", "-o ./k.ll"] {
            let shell = Shell::with(&[("k.ll", &talkative())]);
            let run = format!(
                "(ptxfix k.ll {flags} 2>&1; echo $?) | (read first; {save}; cp k.ll saved; tail -n 2)"
            );
            let printed = shell.run(&run).out;
            assert!(
                printed.contains("changed it meanwhile") && printed.ends_with("\n2\n"),
                "{save}: {printed}"
            );
            shell.expect("cmp k.ll saved && ! ls .ptxfix*", 0, "");
        }
    }
}

#[test]
fn a_large_input_that_shrinks_meanwhile_is_repaired_as_it_was_read() {
    let shell = Shell::with(&[("k.ll", &(talkative() + &"; padding\n".repeat(300_000)))]);
    shell.expect("ptxfix k.ll -o whole.ll", 0, "");
    let printed = shell.run("(ptxfix k.ll -o out.ll 2>&1; echo $?) | (read first; : > k.ll; tail -n 1)").out;
    assert_eq!((&printed[..], shell.read("out.ll")), ("0\n", shell.read("whole.ll")));
}

#[test]
fn only_a_regular_file_is_repaired_in_place() {
    let shell = Shell::with(&[("k.ll", BROKEN)]);
    shell.expect("mkfifo pipe; ptxfix --in-place pipe k.ll", 2, "needs a regular file, and pipe is none");
    assert_eq!(shell.read("k.ll"), FIXED);
    shell.expect("ptxfix --in-place /dev/stdin < k.ll", 2, "needs a regular file");
    shell.expect("ptxfix k.ll --rename-map pipe", 2, "has to be a file");
    assert_eq!(shell.run("cat pipe & ptxfix k.ll -o pipe; wait").out, FIXED);
}

#[test]
fn a_replaced_file_keeps_its_owner_and_its_other_names() {
    let shell = Shell::with(&[("k.ll", BROKEN), ("long.ll", "\u{FEFF}@c = global i8 0\n")]);
    // Only root can give a file away. Any other user's stays their own.
    let owner = shell.run("chown 12:34 k.ll; chmod 2660 k.ll; stat -c '%u %g %a' k.ll").out;
    assert_eq!(shell.run("ptxfix --in-place k.ll && stat -c '%u %g %a' k.ll").out, owner);

    shell.write("k.ll", BROKEN);
    shell.expect(
        "ln k.ll twin.ll; ln long.ll short.ll; ptxfix --in-place k.ll twin.ll ./k.ll long.ll",
        0,
        "",
    );
    shell.expect("test k.ll -ef twin.ll && test long.ll -ef short.ll && ! ls .ptxfix*", 0, "");
    assert_eq!([shell.read("twin.ll"), shell.read("short.ll")], [FIXED, "@c = global i8 0\n"]);
}

#[test]
fn a_full_disk_or_a_read_only_file_gives_2_and_loses_nothing() {
    let large = BROKEN.to_owned() + &"; padding\n".repeat(10_000);
    let shell = Shell::with(&[("k.ll", &large), ("old.ll", "old")]);
    shell.expect("ptxfix k.ll > /dev/full", 2, "No space left");
    shell.expect("ptxfix k.ll --check --report /dev/full", 2, "No space left");
    shell.expect("ln k.ll twin.ll", 0, "");
    for flags in ["-o new.ll", "-o old.ll", "--in-place"] {
        shell.expect(&format!("ulimit -f 8; ptxfix k.ll {flags}"), 2, "cannot write");
    }
    shell.expect("chmod 444 k.ll; ptxfix --in-place k.ll", 2, "read-only");
    assert_eq!([shell.read("k.ll"), shell.read("old.ll")], [&large, "old"]);
    assert_eq!(shell.run("ls -A").out, "k.ll\nold.ll\ntwin.ll\n");
}

#[test]
fn an_interrupted_run_leaves_the_whole_file_or_none() {
    let shell =
        Shell::with(&[("k.ll", &(BROKEN.to_owned() + &format!(";{}\n", "-".repeat(999)).repeat(100_000)))]);
    for signal in ["INT", "TERM", "HUP"] {
        // A shell starts a background job with Ctrl-C ignored.
        shell.run(&format!(
            "rm -f out; env --default-signal ptxfix k.ll -o out &
            until set -- .ptxfix* out; test -e $1 || test -e out; do :; done; kill -{signal} $!; wait"
        ));
        shell.expect("! ls .ptxfix* && { test ! -e out || ptxfix k.ll | cmp - out; }", 0, "");
    }
}
