//! Makes one slip in valid PTX, and holds ptxfix's verdict against ptxas's.
//!
//! `PTXFIX_SLIPS=5000` sets the number for each test. `--nocapture` shows the agreement.

use std::collections::BTreeMap;
use std::fs;
use std::sync::{LazyLock, Mutex};

use ptxfix::Severity;
use regex::Regex;

use crate::corpus::gcc_modules;
use crate::judge::{Bench, check_all};
use crate::mutations::Random;
use crate::parsers::compile;
use crate::support::fix;

const TYPES: &str = ".b8 .b16 .b32 .b64 .u16 .u32 .u64 .s32 .s64 .f16 .f16x2 .bf16 .f32 .f64 .pred";
const MODIFIERS: &str =
    ".rn .rz .rni .ftz .sat .approx .lo .hi .wide .sync .v2 .v4 .global .shared .volatile";
const OPCODES: &str = "add mul mad fma div neg min and not shl mov cvt setp selp sqrt ld st";
const TYPE: &str = r"\.([busf]\d+|pred)\b";
const INSTRUCTION: &str = r"^\s*(@\S+\s+)?[a-z][\w.:]*\s+[^;/]*;\s*$";
const OPERAND: &str = r"%[a-z]+\d+\b";

/// The lines that a slip can be in, what it replaces there, and the words to choose from.
/// `SAME` stands for what is replaced, and `OTHER` for a register of the module.
const SLIPS: [(&str, &str, &str); 14] = [
    (INSTRUCTION, OPERAND, "OTHER"),
    (INSTRUCTION, OPERAND, "SAME,OTHER"),
    (INSTRUCTION, OPERAND, "1 1.5 0f3F800000"),
    (INSTRUCTION, r",\s*%\w+", ""),
    (INSTRUCTION, r"\[[^\]]*\]", "OTHER"),
    (INSTRUCTION, TYPE, TYPES),
    (INSTRUCTION, r"\.[\w:]+", ""),
    (INSTRUCTION, r"\.[\w:]+", "SAMEs"),
    (INSTRUCTION, r"\.[\w:]+", MODIFIERS),
    (INSTRUCTION, r"^\s*[a-z]+", OPCODES),
    (INSTRUCTION, "[,;]", ""),
    (r"^\s*\.reg [^;]*;\s*$", TYPE, TYPES),
    (r"^\s*\.reg [^;]*;\s*$", ".+", ""),
    (r"^\s*\.target", r"sm_\w+", "sm_50 sm_60 sm_75 sm_80"),
];

/// The module with one slip, and the number of the line that has it.
pub fn slip(module: &str, random: &mut Random) -> Option<(String, usize)> {
    static PATTERNS: LazyLock<[[Regex; 2]; SLIPS.len()]> = LazyLock::new(|| {
        SLIPS.map(|(line, part, _)| [line, part].map(|pattern| Regex::new(pattern).unwrap()))
    });
    let kind = random.below(SLIPS.len());
    let [is_suitable, part] = &PATTERNS[kind];
    let mut lines = Vec::from_iter(module.lines().map(str::to_owned));
    // Each mnemonic is as likely as another.
    let mut by_mnemonic = BTreeMap::<&str, Vec<usize>>::new();
    for (index, line) in module.lines().enumerate().filter(|(_, line)| is_suitable.is_match(line)) {
        by_mnemonic.entry(line.trim().split(['.', ' ', '\t']).next()?).or_default().push(index);
    }
    let suitable = random.pick(&Vec::from_iter(by_mnemonic.values()))?;
    let index = random.pick(suitable)?;
    let old = random.pick(&Vec::from_iter(part.find_iter(&lines[index])))?;
    let register = random.pick(&Vec::from_iter(PATTERNS[0][1].find_iter(module)))?;
    let new = random.pick(&Vec::from_iter(SLIPS[kind].2.split(' ')))?;
    let (new, old) = (new.replace("SAME", old.as_str()).replace("OTHER", register.as_str()), old.range());
    lines[index].replace_range(old, &new);
    Some((lines.join("\n") + "\n", index + 1))
}

/// Whether ptxas accepts a module, and the lines that it blames. Nothing if it crashes.
fn judge(module: &[u8], release: u32) -> Option<(bool, Vec<usize>)> {
    static BLAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"line (\d+); (?:error|fatal)").unwrap());
    let arch = if String::from_utf8_lossy(module).contains("sm_90") { "-arch=sm_90" } else { "-arch=sm_80" };
    let bench = Bench::new();
    let done = bench
        .write("in.ptx", module)
        .command(format!("ptxas-{release}"))
        .args(["-c", "-O0", arch, "in.ptx"])
        .output()
        .unwrap();
    let blamed =
        BLAME.captures_iter(str::from_utf8(&done.stderr).unwrap()).map(|found| found[1].parse().unwrap());
    Some((done.status.code()? == 0, blamed.collect()))
}

#[derive(Debug, Default)]
struct Tally {
    valid: usize,
    rejected: usize,
    caught: usize,
    with_one_error: usize,
}

fn check_slips(modules: &[String], release: u32, cuda: &str) {
    let count = std::env::var("PTXFIX_SLIPS").map_or(400, |count| count.parse().unwrap());
    let mut random = Random(release.into());
    let slips = std::iter::repeat_with(|| slip(&modules[random.below(modules.len())], &mut random));
    let tally = Mutex::new(Tally::default());
    check_all(&Vec::from_iter(slips.flatten().take(count)), |(module, line)| {
        let Some((is_valid, blamed)) = judge(module.as_bytes(), release) else { return Ok(()) };
        let fixed = fix(module, &format!("--minimal --relocatable --cuda {cuda}"));
        let errors =
            Vec::from_iter(fixed.report.diagnostics.iter().filter(|found| found.severity == Severity::Error));
        let is_repaired = !errors.is_empty() && !fixed.report.has_errors();
        let complaint = |what: &str| Err(format!("{what} on line {line}: {errors:?}\n{module}"));
        if is_repaired && judge(&fixed.bytes, release).is_some_and(|(is_valid, _)| !is_valid) {
            return complaint("still rejected");
        }
        let mut tally = tally.lock().unwrap();
        if is_valid {
            tally.valid += 1;
            return if errors.is_empty() && fixed.text == *module {
                Ok(())
            } else {
                complaint("false alarm")
            };
        }
        let is_caught =
            is_repaired || errors.iter().any(|found| found.line == *line || blamed.contains(&found.line));
        tally.rejected += 1;
        tally.caught += usize::from(is_caught);
        tally.with_one_error += usize::from(errors.len() == 1);
        Ok(())
    });
    let tally = tally.into_inner().unwrap();
    println!("ptxas {cuda}: {tally:?}");
    assert!((tally.valid + tally.rejected) * 100 >= count * 99, "ptxas crashes too often: {tally:?}");
    // The README claims more than 99 in 100.
    assert!(tally.valid > 0 && tally.caught * 100 > tally.rejected * 99, "{tally:?}");
    // The lowest share in docs/limits.md, which rounds to whole percents.
    assert!((100.0 * tally.with_one_error as f64 / tally.rejected as f64).round() >= 93.0, "{tally:?}");
}

fn with_both_releases(modules: &[String]) {
    check_slips(modules, 12, "12.9");
    check_slips(modules, 13, "13.5");
}

#[test]
fn slips_in_gccs_modules_are_caught() {
    let modules = gcc_modules().into_iter().map(|path| fs::read_to_string(path).unwrap());
    with_both_releases(&Vec::from_iter(modules.filter(|module| module.len() < 12_000)));
}

#[test]
fn slips_in_llcs_output_are_caught() {
    let flags = "-O2 -S --cuda-device-only --cuda-gpu-arch=sm_90 --cuda-feature=+ptx81 -nocudainc -nocudalib";
    let kernels = ["HALF", "ATOMICS", "WARP", "MATRIX", "ASYNC", "CALLS"];
    with_both_releases(
        &kernels.map(|kernel| compile(&format!("clang-22 {flags} -D{kernel}"), "kernels.cu").unwrap()),
    );
}

#[test]
fn slips_in_a_module_of_typed_registers_are_caught() {
    with_both_releases(&[include_str!("sources/typed.ptx").to_owned()]);
}
