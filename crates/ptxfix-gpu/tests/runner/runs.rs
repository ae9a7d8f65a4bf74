use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use ptxfix_gpu::{Cases, Ending, Floats, Format, Launch, Plan, Tolerance, Trial};

/// The runner, with the mock driver and trials beside it.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with(trials: &[(&str, Trial)]) -> Self {
        let folder = Self(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
        // A fresh copy may not start while another test's child process still holds it open for writing.
        fs::hard_link(env!("CARGO_BIN_EXE_ptxfix-gpu"), folder.path("run")).unwrap();
        for (source, library) in [("driver.c", "libcuda.so.1"), ("kernels.c", "kernels.so")] {
            let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/runner").join(source);
            let mut compiler = Command::new("cc");
            compiler.args(["-shared", "-fPIC", "-o"]).args([folder.path(library), source]).arg("-ldl");
            assert!(compiler.status().unwrap().success());
        }
        fs::create_dir(folder.path("trials")).unwrap();
        for (name, trial) in trials {
            let own = folder.path("trials").join(name);
            trial.write(&own).unwrap();
            fs::create_dir(own.join("sm_80")).unwrap();
            fs::copy(folder.path("kernels.so"), own.join("sm_80/cc.cubin")).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Checks the exit status of a shell command, and that its output has each of some texts.
    #[track_caller]
    fn expect(&self, line: &str, status: i32, texts: &[&str]) {
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(&self.0).env("LD_LIBRARY_PATH", self.0.path());
        let done = shell.output().unwrap();
        let printed = String::from_utf8([done.stdout, done.stderr].concat()).unwrap();
        assert_eq!(done.status.code(), Some(status), "{printed}");
        for text in texts {
            assert!(printed.contains(text), "no {text:?} in\n{printed}");
        }
    }
}

fn launching(kernel: &str, ending: Ending, printed: &str) -> Trial {
    let launches = vec![Launch { kernel: kernel.to_owned(), blocks: 1, threads: 1 }];
    let plan = Plan { compilers: vec!["cc".to_owned()], launches, ending, ..Plan::default() };
    Trial { plan, printed: printed.to_owned(), ..Trial::default() }
}

fn asserting(message: &str) -> Trial {
    let mut trial = launching("fail", Ending::FailedAssertion, "");
    trial.plan.message = vec![message.to_owned()];
    trial
}

/// Halves the numbers from 0 to 5. The host's last answer is off by so many ulps, and may be off by 2.
fn halving(ulps: u64) -> Trial {
    let mut trial = launching("halve", Ending::Return, "");
    (trial.plan.launches[0].blocks, trial.plan.launches[0].threads) = (2, 3);
    for number in 0..6 {
        let half = (f64::from(number) / 2.0).to_bits() + if number == 5 { ulps } else { 0 };
        trial.input.extend(f64::from(number).to_le_bytes());
        trial.answers.push([half, 0, 0, 0].map(u64::to_le_bytes).as_flattened().try_into().unwrap());
    }
    let near = Tolerance::Floats(Floats { ulps: 2.0, ..Floats::exact(Format::Double) });
    trial.plan.cases = vec![
        Cases { name: "small".to_owned(), count: 4, tolerance: Tolerance::Exact },
        Cases { name: "large".to_owned(), count: 2, tolerance: near },
    ];
    trial
}

#[test]
fn the_hosts_results_pass() {
    let folder = Folder::with(&[
        ("answers", halving(2)),
        ("assertion", asserting("x > 0")),
        ("printing", launching("greet", Ending::Return, "hello\nworld\n")),
        ("trap", launching("trap", Ending::Trap, "")),
    ]);
    folder.expect(
        "MOCK_GPU=80 ./run",
        0,
        &["Mock GPU, sm_80", "ok      answers by cc", "4 passed, 0 failed"],
    );
    folder.expect("MOCK_GPU=89 ./run print trap", 0, &["2 passed, 0 failed"]);
    folder.expect("MOCK_GPU=120 ./run --arch", 0, &["sm_120\n"]);
}

#[test]
fn each_failure_is_explained_and_hides_no_later_result() {
    let failures = [
        (
            halving(3),
            "large: 1 wrong, first case 5\n      input [4014000000000000]\n      host  [4004000000000003,",
        ),
        (
            launching("greet", Ending::Return, "hello\nmoon\n"),
            "printed line 2\n      host  \"moon\\n\"\n      GPU   \"world\\n\"",
        ),
        (launching("greet", Ending::Return, "hello\n"), "printed line 2\n      host  nothing"),
        (
            launching("greet", Ending::Return, "hello\nworld\n!"),
            "printed line 3\n      host  \"!\"\n      GPU   nothing",
        ),
        (launching("trap", Ending::Return, "hello\n"), "it ends in a trap, not a return"),
        (launching("greet", Ending::Trap, ""), "it ends in a return, not a trap"),
        (
            launching("stray", Ending::Trap, ""),
            "error: cuCtxSynchronize gives CUDA_ERROR_ILLEGAL_ADDRESS (700)",
        ),
        (launching("absent", Ending::Trap, ""), "error: cuModuleGetFunction gives an unknown error (500)"),
        (launching("crash", Ending::Trap, ""), "(signal: 6"),
        (asserting("y > 0"), "the driver's message lacks \"y > 0\""),
    ];
    for (trial, text) in failures {
        let texts = [&format!("FAILED  a by cc\n    {text}"), "ok      b by cc", "1 passed, 1 failed"];
        Folder::with(&[("a", trial), ("b", halving(0))]).expect("MOCK_GPU=80 ./run", 1, &texts);
    }
}

#[test]
fn a_kernel_that_hangs_is_stopped() {
    let hanging = || launching("hang", Ending::Trap, "");
    let texts = ["FAILED  b by cc\n    it has not ended after 1 s", "0 passed, 2 failed"];
    Folder::with(&[("a", hanging()), ("b", hanging())]).expect(
        "MOCK_GPU=80 PTXFIX_GPU_SECONDS=1 ./run",
        1,
        &texts,
    );
}

#[test]
fn a_run_without_a_suitable_gpu_fails() {
    let folder = Folder::with(&[("answers", halving(0))]);
    folder.expect("./run", 1, &["there is no GPU", "Copy this program's folder", "CUDA_ERROR_NO_DEVICE"]);
    folder.expect("./run --arch", 1, &["there is no GPU"]);
    for capability in [75, 90] {
        let texts = [&format!("no cubin suits this GPU: it is sm_{capability}, and they are for sm_80")[..]];
        folder.expect(&format!("MOCK_GPU={capability} ./run"), 1, &texts);
    }
    fs::write(folder.path("libcuda.so.1"), "no library").unwrap();
    folder.expect("./run", 1, &["there is no GPU", "cannot load libcuda.so.1"]);
}

#[test]
fn a_run_that_would_check_nothing_fails() {
    Folder::with(&[]).expect("MOCK_GPU=80 ./run", 1, &["has no trial to run"]);
    let folder = Folder::with(&[("answers", halving(0)), ("idle", launching("greet", Ending::Return, ""))]);
    folder.expect("MOCK_GPU=80 ./run misspelled", 1, &["has no trial to run"]);
    folder.expect("MOCK_GPU=80 ./run idle", 1, &["the trial checks nothing"]);
    fs::remove_file(folder.path("trials/answers/sm_80/cc.cubin")).unwrap();
    folder.expect("MOCK_GPU=80 ./run answers", 1, &["cuModuleLoad gives"]);
    fs::write(folder.path("trials/answers/answers.zlib"), "").unwrap();
    folder.expect("MOCK_GPU=80 ./run answers", 1, &["answers.zlib is damaged"]);
}
