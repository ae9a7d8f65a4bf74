//! The link commands work as printed.

use std::os::unix::fs::symlink;

use crate::judge::{Bench, RELEASES, Verdict, about, check_all, home, libdevice, require};
use crate::support::{TRIPLE, cases};

/// A name that a shell would split, expand and take for a flag.
const FILE: &str = "-my kernel's $(name)";

/// Repairs a file on a machine with a toolkit in `CUDA_HOME`, and runs the commands that the report gives.
pub fn follow_steps(file: &str, text: &[u8], flags: &str, ptxas: u32) -> Verdict<Bench> {
    let bench = Bench::new();
    bench.write(file, text).run("mkdir -p bin 'cuda home/nvvm/libdevice'")?;
    symlink(libdevice(), bench.path("cuda home/nvvm/libdevice/libdevice.10.bc")).unwrap();
    symlink(home().join(format!("bin/ptxas-{ptxas}")), bench.path("bin/ptxas")).unwrap();
    let mut ptxfix = bench.command("ptxfix");
    ptxfix.env("CUDA_HOME", bench.path("cuda home")).args(flags.split_whitespace()).args([
        "--report",
        "report.json",
        "--",
        file,
    ]);
    require(ptxfix.output().unwrap().status.success(), "an error remains")?;
    let report: serde_json::Value = serde_json::from_slice(&bench.read("report.json")).unwrap();
    let steps = report["files"][0]["next_steps"].as_array().unwrap();
    require(steps.len() >= 2, "there are no link commands")?;
    let is_recognizable = |step: &serde_json::Value| !step.as_str().unwrap().contains("printf");
    require(
        !file.ends_with(".ll") || steps.len() <= 4 && steps.iter().all(is_recognizable),
        format!("{steps:#?}"),
    )?;
    steps.iter().try_for_each(|step| bench.run(step.as_str().unwrap()).map(drop))?;
    Ok(bench)
}

#[test]
fn for_each_math_case() {
    let mut cases = cases();
    cases.retain(|case| {
        case.path.parent().unwrap().ends_with("math")
            && ["same", "builds"].contains(&&case.expect[..])
            && !case.path.ends_with("sqrt-rint.ll")
    });
    check_all(&cases, |case| {
        let file = format!("{FILE}.{}", case.path.extension().unwrap().display());
        about(&case.path, || follow_steps(&file, &case.input(), &case.flags, case.ptxas).map(drop))
    });
}

#[test]
fn for_a_kernel_that_llvm_link_would_drop_and_with_debug_info() {
    let text = format!(
        "{TRIPLE}declare float @sinf(float)
define linkonce_odr ptx_kernel void @k(float* %p, float %x) !dbg !3 {{
  %y = call float @sinf(float %x), !dbg !5
  store float %y, float* %p, !dbg !5
  ret void, !dbg !5
}}
!llvm.dbg.cu = !{{!0}}
!llvm.module.flags = !{{!2}}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: \"k.c\", directory: \"/src\")
!2 = !{{i32 2, !\"Debug Info Version\", i32 3}}
!3 = distinct !DISubprogram(name: \"k\", file: !1, line: 1, type: !4, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DISubroutineType(types: !{{null}})
!5 = !DILocation(line: 2, scope: !3)
"
    );
    check_all(&RELEASES, |llvm| {
        let bench = follow_steps("k.ll", text.as_bytes(), &format!("--llvm {llvm} --in-place"), 13)?;
        require(
            String::from_utf8_lossy(&bench.read("k.linked.ptx")).contains(".entry k("),
            "the kernel is gone",
        )
    });
}

#[test]
fn for_ptx_under_each_llvm() {
    let case = cases().into_iter().find(|case| case.path.ends_with("extern-math-llc22.ptx")).unwrap();
    let text = String::from_utf8(case.input()).unwrap();
    let trials: Vec<(u32, &str)> = RELEASES.into_iter().zip(["sinf", "sqrtf", "rintf", "erfinvf"]).collect();
    check_all(&trials, |(llvm, function)| {
        follow_steps("k.ptx", text.replace("sinf", function).as_bytes(), &format!("--llvm {llvm}"), 12)
            .map(drop)
    });
}
