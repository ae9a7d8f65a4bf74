use crate::judge::{RELEASES, Toolchain, Verdict, check_all, require};
use crate::support::{fix, rejections};

/// An error is reported exactly where the tools fail, both before and after the repair.
fn agrees(module: &str, tools: &Toolchain) -> Verdict<()> {
    let llvm = tools.llvm.map_or(String::new(), |release| format!("--llvm {release}"));
    let flags = format!("--minimal --cuda {} {llvm}", if tools.ptxas == 12 { "12.9" } else { "13.5" });
    let fixed = fix(module, &flags);
    let after = tools.assemble(&fixed.bytes).map(drop);
    require(
        after.is_err() == fixed.report.has_errors(),
        format!("{flags}: {after:?}, but {:?} in\n{}", fixed.problem_rules(), fixed.text),
    )?;
    require(
        fixed.text == module || tools.assemble(module.as_bytes()).is_err(),
        format!("{flags}: valid, and edited:\n{module}"),
    )
}

#[test]
fn ptxas_agrees_on_every_sample() {
    // An opcode that ptxfix does not know is no error to it.
    let samples: Vec<_> = rejections::ptx()
        .into_iter()
        .flat_map(|(module, _)| [(module.clone(), 12), (module, 13)])
        .filter(|(module, ptxas)| *ptxas == 12 || !module.contains("future"))
        .collect();
    check_all(&samples, |(module, ptxas)| agrees(module, &Toolchain { ptxas: *ptxas, ..Toolchain::ptx() }));
}

#[test]
fn each_llc_agrees_on_every_sample() {
    let samples: Vec<_> = rejections::ir()
        .into_iter()
        .flat_map(|(module, _)| RELEASES.map(|release| (module.clone(), release)))
        .collect();
    check_all(&samples, |(module, release)| agrees(module, &Toolchain::ir(*release)));
}
