use std::fs;
use std::path::PathBuf;

use crate::judge::{Bench, Toolchain, about, check_all, home, require};
use crate::support::fix;

/// The PTX modules of GCC's nvptx runtime libraries. ptxas 12 accepts every one with `-c`.
pub fn gcc_modules() -> Vec<PathBuf> {
    let entries = |folder: PathBuf| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<PathBuf> = entries(home().join("corpus/gcc")).flat_map(entries).collect();
    paths.sort();
    assert!(paths.len() > 1000);
    paths
}

#[test]
fn valid_gcc_modules_come_back_byte_for_byte() {
    check_all(&gcc_modules(), |path| {
        let module = fs::read(path).unwrap();
        let fixed = fix(&module, "--minimal --relocatable");
        let is_untouched = fixed.bytes == module && fixed.problems().is_empty();
        about(path, || require(is_untouched, format!("{:?}", fixed.report.diagnostics.first())))
    });
}

#[test]
fn the_openmp_runtime_comes_back_byte_for_byte() {
    let module = fs::read(home().join("corpus/omptarget.ll")).unwrap();
    let fixed = fix(&module, "--minimal --relocatable --llvm 16 --skip atomic-ordering");
    assert!(fixed.bytes == module);
    // It is meant to be linked and optimized. Alone, it does not build, for its fences and for this.
    let mut rules = fixed.problem_rules();
    rules.dedup();
    assert_eq!(rules, ["shared-initializer"]);
    for (llvm, complaint) in [(16, "Atomic"), (22, "Module-scoped variables in .local")] {
        assert!(Toolchain::ir(llvm).relocatable().assemble(&module).err().unwrap().contains(complaint));
    }
}

#[test]
fn libclc_compiles_once_repaired_and_its_ptx_has_no_error() {
    let module = fs::read(home().join("corpus/libclc.ll")).unwrap();
    let fixed = fix(&module, "");
    assert_eq!(fixed.problem_rules(), [""; 0]);
    let bench = Bench::new();
    bench.write("fixed.ll", fixed.bytes).run("llc-22 -O0 -mcpu=sm_80 fixed.ll -o fixed.ptx").unwrap();
    let ptx = bench.read("fixed.ptx");
    let again = fix(&ptx, "--minimal --relocatable");
    assert!(again.bytes == ptx && again.problems().is_empty(), "{:?}", again.problems().first());
}
