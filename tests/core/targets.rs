//! `.version`, `.target` and `--arch`.

use crate::support::{TRIPLE, fix, kernel};

const REDUX: &str = "redux.sync.add.u32 %v, %v, -1;";
const ELECT: &str = "elect.sync %v|%p, -1;";
const SPECIFIC: &str = "setmaxnreg.inc.sync.aligned.u32 128;";

/// The output's version and target, and the rules of the errors that remain.
fn outcome(header: &str, body: &str, flags: &str) -> String {
    let (version, target) = header.split_once(' ').unwrap();
    let fixed = fix(kernel("", body).replace("7.8", version).replace("sm_75", target), flags);
    let stated = fixed.text.lines().take(2).map(|line| line.split_once(' ').unwrap().1);
    let errors = fixed.problems().into_iter().filter(|found| found.severity == ptxfix::Severity::Error);
    Vec::from_iter(stated.chain(errors.map(|found| found.rule))).join(" ")
}

#[test]
fn the_target_is_raised_as_far_as_the_gpu_permits() {
    let both = format!("{REDUX}\n{ELECT}");
    let rows = [
        ("6.3 sm_75", REDUX, "", "6.3 sm_75 ptx-target"),
        ("6.3 sm_75", &both, "", "6.3 sm_75 ptx-target"),
        ("6.3 sm_75", REDUX, "--arch sm_90", "7.0 sm_80"),
        ("6.3 sm_75", &both, "--arch sm_90", "8.0 sm_90"),
        ("6.3 sm_75", &both, "--arch sm_86", "7.0 sm_80 ptx-target"),
        ("6.3 sm_75", "", "--arch sm_90", "6.3 sm_75"),
        ("7.8 sm_90", ELECT, "", "8.0 sm_90"),
        ("8.7 sm_120", SPECIFIC, "", "8.7 sm_120 ptx-target"),
        ("8.7 sm_120", SPECIFIC, "--allow ptx-target", "8.7 sm_120a"),
        ("8.7 sm_120", SPECIFIC, "--arch sm_120a", "8.7 sm_120a"),
    ];
    for (header, body, flags, expected) in rows {
        assert_eq!(outcome(header, body, flags), expected, "{body} {flags}");
    }
}

#[test]
fn a_module_that_cannot_run_on_the_gpu_is_an_error() {
    let rows = [
        ("7.8 sm_90", "--arch sm_80", "7.8 sm_90 ptx-target"),
        ("7.8 sm_90", "--arch sm_80 --allow ptx-target", "7.8 sm_80"),
        ("8.0 sm_90a", "--arch sm_100", "8.0 sm_90a ptx-target"),
        ("8.8 sm_100f", "--arch sm_103", "8.8 sm_100f"),
        ("8.8 sm_100f", "--arch sm_120", "8.8 sm_100f ptx-target"),
        ("7.8 sm_52", "--arch sm_52 --cuda 13.0", "7.8 sm_52 ptx-target"),
        ("7.8 sm_52", "--arch sm_75 --cuda 13.0", "7.8 sm_52"),
        ("7.8 sm_80", "--arch sm_120 --cuda 12.4", "7.8 sm_80 ptx-target"),
        ("7.8 sm_79", "", "7.8 sm_79 ptx-target"),
    ];
    for (header, flags, expected) in rows {
        assert_eq!(outcome(header, "", flags), expected, "{flags}");
    }
}

#[test]
fn the_commands_give_llc_what_inline_asm_needs() {
    let module = format!(
        "{TRIPLE}define void @f() {{\n  call void asm sideeffect \"fence.proxy.async;\", \"\"()\n  ret void\n}}\n"
    );
    assert_eq!(fix(&module, "--arch sm_80").problem_rules(), ["ptx-target"]);
    assert_eq!(fix(&module, "--arch sm_90 --llvm 14").problem_rules(), ["ptx-target", "ptx-version"]);
    for flags in ["--arch sm_90", "--arch sm_100 --llvm 19"] {
        let steps = fix(&module, flags).report.next_steps.join("\n");
        assert!(steps.contains("-mcpu=sm_90") && steps.contains("+ptx80"), "{steps}");
    }
}

#[test]
fn a_specific_target_is_built_under_the_gpus_own_number() {
    let module = kernel("", "").replace("7.8", "8.8").replace("sm_75", "sm_101a");
    assert!(fix(module, "--arch sm_110 --cuda 13.5").report.next_steps[0].contains("-arch=sm_110a"));
}

#[test]
fn the_default_gpu_is_one_that_the_toolkit_has() {
    let ir = format!("{TRIPLE}define ptx_kernel void @k() {{\n  ret void\n}}\n");
    let ptx = kernel(
        ".extern .func (.param .b32 r) __nv_expf(.param .b32 x);",
        "{\n.param .b32 x;\n.param .b32 r;\ncall (r), __nv_expf, (x);\n}",
    )
    .replace("7.8", "6.0")
    .replace("sm_75", "sm_35");
    let rows = [
        (&ir, "9.2", "-arch=sm_70"),
        (&ir, "10.2", "-arch=sm_75"),
        (&ir, "11.0", "-arch=sm_80"),
        (&ptx, "9.2", "-arch=sm_70"),
        (&ptx, "10.2", "+ptx65"),
    ];
    for (module, cuda, flag) in rows {
        let outcome =
            ptxfix::fix(module.as_bytes(), &crate::support::options(&format!("--cuda {cuda}"))).unwrap();
        let commands =
            Vec::from_iter(outcome.build_plan().unwrap().commands.iter().map(ToString::to_string)).join("\n");
        assert!(commands.contains(flag) && !outcome.report().has_errors(), "CUDA {cuda}: {commands}");
    }
}

#[test]
fn sm_89_converts_fp8_only_from_ptx_8_1() {
    let module = kernel("", ".reg .b16 %h; .reg .f32 %x; cvt.rn.satfinite.e4m3x2.f32 %h, %x, %x;");
    fix(module.replace("sm_75", "sm_89"), "").assert_has(&[".version 8.1"]);
    fix(module.replace("sm_75", "sm_90"), "").assert_has(&[".version 7.8"]);
}
