//! Runs trials without a GPU. The repaired IR is compiled for the host, and the runner loads it through a mock
//! driver. That holds the kernels, the launches and the expected results against each other.

use std::fs;

use super::super::on_host;
use super::{Compiler, Program, Recipe, recipes, write_trial};
use crate::judge::{Bench, Verdict, about, check_all, ptxfix, require};
use crate::support::fix;

/// A folder in which `grid.bc` is a module linked with `host.c` and `grid.c`.
pub fn with_grid(module: &str) -> Verdict<Bench> {
    let bench = on_host(module)?;
    bench.write("grid.c", include_str!("grid.c")).run(
        "clang-22 -O1 -fPIC -c -emit-llvm grid.c -o own.bc \
         && llvm-link-22 --suppress-warnings all.bc --override own.bc -o grid.bc",
    )?;
    Ok(bench)
}

/// What the mock driver takes for a cubin.
fn shared_library(program: &Program, compiler: Compiler, arch: &str) -> Verdict<Vec<u8>> {
    let fixed = fix(&program.module, &program.flags(compiler, arch));
    require(!fixed.report.has_errors(), format!("{:?}", fixed.problems()))?;
    let bench = with_grid(&fixed.text)?;
    bench.run("llc-22 -O0 -relocation-model=pic -filetype=obj grid.bc && clang++-22 -shared -Wl,-Bsymbolic grid.o -o k.so")?;
    Ok(bench.read("k.so"))
}

/// One trial of each kind. Between them they have an old llc, the newest, and libNVVM.
const SAMPLE: [(&str, Compiler); 7] = [
    ("math-libm-float", Compiler::Llc(22)),
    ("lowering-odd-widths", Compiler::Llc(14)),
    ("printf-O2", Compiler::Libnvvm),
    ("atomics-updates-O2", Compiler::Llc(22)),
    ("ending-0-abort", Compiler::Llc(16)),
    ("ending-2-exit", Compiler::Llc(19)),
    ("ending-3-assert_fail", Compiler::Libnvvm),
];

#[test]
fn a_sample_of_the_trials_builds_and_passes_on_a_mock_driver() {
    let (recipes, bench) = (recipes(), Bench::new());
    fs::copy(ptxfix().with_file_name("ptxfix-gpu"), bench.path("run")).unwrap();
    check_all(&SAMPLE, |&(wanted, compiler)| {
        let Recipe { name, make, .. } = recipes.iter().find(|recipe| recipe.name == wanted).expect(wanted);
        about(name, || {
            let program = make()?;
            program.cubin(compiler, "sm_90")?;
            write_trial(&bench.path("trials").join(name), program, &[compiler], &["sm_90"], shared_library)
        })
    });
    bench.write("driver.c", include_str!("../../../../crates/ptxfix-gpu/tests/runner/driver.c"));
    bench.run("clang-22 -shared -fPIC driver.c -o libcuda.so.1").unwrap();
    let mut runner = bench.command(bench.path("run"));
    let done = runner.env("LD_LIBRARY_PATH", bench.path("")).env("MOCK_GPU", "90").output().unwrap();
    let printed = String::from_utf8([done.stderr, done.stdout].concat()).unwrap();
    assert!(
        done.status.success() && printed.ends_with(&format!("\n{} passed, 0 failed\n", SAMPLE.len())),
        "{printed}"
    );
}
