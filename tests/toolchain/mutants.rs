//! Real modules are mutated, and the real tools judge each mutant. One that they accept must come back
//! from `--minimal` byte for byte, and keep its machine code under the default repair.
//!
//! `PTXFIX_MUTANTS` is their number. A mutant's index is its seed, so it is the same in every run.

use std::fs;
use std::panic::catch_unwind;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use regex::Regex;

use crate::corpus::gcc_modules;
use crate::judge::{Toolchain, Verdict, about, check_all, libdevice_calls, require};
use crate::mutations::{IR, Mutator, PTX, Random};
use crate::parsers::{CUDA, PTX_VERSION, compile};
use crate::support::{Fixed, cases, fix};

const DEFAULT_COUNT: usize = 300;
/// In bytes. The tools take most of the time, and more for a larger module.
const LARGEST_ORIGINAL: usize = 3000;
/// These change code on purpose.
const SKIPS: &str = "--skip libdevice-math --skip inexact-frem --skip printf-call --skip memory-call";

/// On such a kernel parameter, ptxas crashes or reads zero. Which of the two cannot be told from the text.
static SPECIAL_PARAMETER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)\.entry[^{]*%(tid|laneid|clock)\b.*ld\.param[^;]*%(tid|laneid|clock)\b").unwrap()
});

struct Original {
    name: String,
    text: String,
    tools: Toolchain,
}

impl Original {
    /// Tells ptxfix which tools judge.
    fn flags(&self) -> String {
        let Toolchain { llvm, ptxas, ptxas_flags } = &self.tools;
        let cuda = if *ptxas == 12 { "12.9" } else { "13.5" };
        let llvm = llvm.map_or(String::new(), |llvm| format!("--llvm {llvm}"));
        let relocatable = if ptxas_flags.contains(" -c") { "--relocatable" } else { "" };
        format!("--cuda {cuda} {llvm} {relocatable}")
    }

    fn mutant(&self, seed: usize) -> String {
        let grammar = if self.tools.llvm.is_some() { &IR } else { &PTX };
        let mut mutator = Mutator { text: self.text.clone(), grammar, random: Random(seed as u64) };
        let mut wanted = 1 + mutator.random.below(3);
        while wanted > 0 || mutator.text == self.text {
            wanted = wanted.saturating_sub(usize::from(mutator.mutate().is_some()));
        }
        mutator.text
    }
}

/// The valid inputs and the references, but for those that take the time to link libdevice.
fn from_cases() -> Vec<Original> {
    let valid = cases().into_iter().filter_map(|case| {
        let text = match &case.expect[..] {
            "clean" => case.input(),
            "same" | "builds" => case.reference(),
            _ => return None,
        };
        (text.len() <= LARGEST_ORIGINAL && libdevice_calls(&text).is_empty()).then(|| Original {
            name: case.path.file_name().unwrap().display().to_string(),
            text: String::from_utf8(text).unwrap(),
            tools: Toolchain { llvm: case.llvm, ptxas: case.ptxas, ptxas_flags: case.ptxas_flags },
        })
    });
    valid.collect()
}

fn from_gcc() -> Vec<Original> {
    let small = gcc_modules().into_iter().filter_map(|path| {
        let text = fs::read_to_string(&path).unwrap();
        (text.len() <= LARGEST_ORIGINAL && text.contains("ret;")).then(|| Original {
            name: path.file_name().unwrap().display().to_string(),
            text,
            tools: Toolchain::ptx().relocatable(),
        })
    });
    small.step_by(40).collect()
}

fn from_clang() -> Vec<Original> {
    let outputs = [16, 22].into_iter().flat_map(|release| {
        [(release, "-S", Toolchain::ptx()), (release, "-S -emit-llvm", Toolchain::ir(release))]
    });
    let compiled = outputs.map(|(release, output, tools)| Original {
        name: format!("clang-{release} {output} device.cu"),
        text: compile(&format!("clang-{release} -O2 {CUDA} {PTX_VERSION} {output}"), "device.cu").unwrap(),
        tools,
    });
    compiled.collect()
}

/// The first few changed lines of each text, with their numbers.
fn short_diff(old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.split('\n')));
    let same = |(old, new): &(&&str, &&str)| old == new;
    let head = old.iter().zip(&new).take_while(same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(same).count();
    let [old, new] = [&old, &new].map(|lines| &lines[head..lines.len() - tail]);
    let side = |sign: char, lines: &[&str], others: &[&str]| -> String {
        let is_new = |line: &str| !others.iter().any(|other| other.trim() == line.trim());
        let changed = lines
            .iter()
            .enumerate()
            .filter(|&(index, line)| index == 0 || index + 1 == lines.len() || is_new(line));
        changed.take(8).map(|(index, line)| format!("{sign}{:4} {line:.160}\n", head + index + 1)).collect()
    };
    side('-', old, new) + &side('+', new, old)
}

fn repair(mutant: &str, flags: &str) -> Verdict<Fixed> {
    catch_unwind(|| fix(mutant, flags)).map_err(|_| format!("`{flags}` panics, as printed above"))
}

#[derive(Default)]
struct Counts {
    accepted_ptx: AtomicUsize,
    accepted_ir: AtomicUsize,
    repaired: AtomicUsize,
    disassembled: AtomicUsize,
    /// The tools accept them and write wrong code, which is no reference.
    miscompiled: AtomicUsize,
}

fn judge(original: &Original, mutant: &str, counts: &Counts) -> Verdict<()> {
    let (tools, flags) = (&original.tools, original.flags());
    let count = |counter: &AtomicUsize| _ = counter.fetch_add(1, Ordering::Relaxed);
    // The property says nothing of a rejected mutant. The test's last lines bound their share.
    let Ok(before) = tools.assemble(mutant.as_bytes()) else { return Ok(()) };
    count(if tools.llvm.is_some() { &counts.accepted_ir } else { &counts.accepted_ptx });

    if SPECIAL_PARAMETER.is_match(mutant) {
        count(&counts.miscompiled);
        return Ok(());
    }

    let minimal = repair(mutant, &format!("{flags} --minimal"))?;
    require(minimal.text == mutant, format!("`--minimal` edits it:\n{}", short_diff(mutant, &minimal.text)))?;
    require(!minimal.report.has_errors(), format!("`--minimal` finds {:?}", minimal.problems()))?;

    let repaired = repair(mutant, &format!("{flags} {SKIPS}"))?;
    if repaired.text == mutant {
        return Ok(());
    }
    count(&counts.repaired);
    // ptxas confuses a parameter with a variable of its name. `confusion.rs` checks the repair of that.
    if minimal.problems().iter().any(|found| found.message.contains("ptxas can silently")) {
        count(&counts.miscompiled);
        return tools.assemble(&repaired.bytes).map(drop);
    }
    about(format!("the repair\n{}gives", short_diff(mutant, &repaired.text)), || {
        // Disassembling is slow, and is needed only where a name in the cubin has changed.
        if tools.assemble(&repaired.bytes)?.read("out") == before.read("out") {
            return Ok(());
        }
        count(&counts.disassembled);
        require(
            tools.build(&repaired.bytes)?.code == tools.build(mutant.as_bytes())?.code,
            "other machine code",
        )
    })
}

#[test]
fn what_the_tools_accept_is_left_alone_and_keeps_its_machine_code() {
    let total = std::env::var("PTXFIX_MUTANTS").map_or(DEFAULT_COUNT, |count| count.parse().unwrap());
    let originals: Vec<Original> = [from_clang(), from_cases(), from_gcc()].into_iter().flatten().collect();
    check_all(&originals, |original| {
        about(&original.name, || original.tools.assemble(original.text.as_bytes()).map(drop))
    });

    let counts = Counts::default();
    let outcome = catch_unwind(|| {
        check_all(&Vec::from_iter(0..total), |&index| {
            let original = &originals[index % originals.len()];
            let mutant = original.mutant(index);
            judge(original, &mutant, &counts).map_err(|complaint| {
                let mutation = short_diff(&original.text, &mutant);
                format!(
                    "mutant {index}, of {} with `{}`:\n{mutation}{complaint}\n",
                    original.name,
                    original.flags()
                )
            })
        })
    });
    let Counts { accepted_ptx, accepted_ir, repaired, disassembled, miscompiled } = counts;
    let [ptx, ir, repaired, disassembled, miscompiled] =
        [accepted_ptx, accepted_ir, repaired, disassembled, miscompiled].map(AtomicUsize::into_inner);
    println!(
        "{total} mutants of {} modules: the tools accept {ptx} in PTX and {ir} in IR, \
         the default repair edits {repaired}, and {disassembled} of those are disassembled; \
         ptxas miscompiles {miscompiled}",
        originals.len()
    );
    assert!(outcome.is_ok(), "mutants fail, as printed above");
    assert!(ptx * 5 >= total && ir * 10 >= total, "too few mutants are valid to prove much");
    assert!(miscompiled * 100 <= total, "too many mutants are excused");
    assert!(repaired * 50 >= total, "too few mutants are repaired to prove much");
}
