//! Valid modules get illegal names, and the repair must assemble to the original's machine code.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use proptest::strategy::Strategy;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use regex::{Captures, Regex};

use crate::corpus::gcc_modules;
use crate::judge::{Toolchain, Verdict, about, check_all, home, require};
use crate::support::{cases, fix};

/// Few enough letters that names collide, before and after cleaning.
const IR_NAMES: &str = r#"[a1_$]?([.@<>:é %"\\-]|_\$_){1,2}[a1]?|WARP_SZ|A7|_|function_name|inlined_at|[0-9]d|%tid|k_param_0|param0|retval0|func_retval0"#;
/// PTX has no quoting, so these are the names that still stand as one operand.
const PTX_NAMES: &str = r"[a1]([.@é-]|_\$_|<t>|::){1,2}q[0-9]?|\.str(\.[0-9])?|A7|function_name|inlined_at|[0-9]st|min\.u32|tid\.x";

/// New names for about three in four of the old, all distinct. The runner's seed is fixed.
fn spoil(names: BTreeSet<String>, pattern: &str, runner: &mut TestRunner) -> BTreeMap<String, String> {
    let strategy = proptest::option::weighted(0.75, proptest::string::string_regex(pattern).unwrap());
    let mut taken = names.clone();
    let mut draw = || strategy.new_tree(runner).unwrap().current().filter(|name| taken.insert(name.clone()));
    names.into_iter().filter_map(|name| Some((name, draw()?))).collect()
}

fn is_provided(name: &str) -> bool {
    name.starts_with("llvm.")
        || name.starts_with("__nv")
        || ["vprintf", "malloc", "free", "__assertfail"].contains(&name)
}

fn spoil_ir(text: &str, runner: &mut TestRunner) -> String {
    let token = Regex::new(r#";.*|"[^"]*"|([@$])([A-Za-z_$.][\w$.]*)"#).unwrap();
    let in_asm = |name: &str| {
        text.lines()
            .any(|line| line.contains(" asm ") && line.contains(&name.replace('.', "_$_").replace('$', "$$")))
    };
    let names = token
        .captures_iter(text)
        .filter_map(|found| Some(found.get(2)?.as_str().to_owned()))
        .collect::<BTreeSet<_>>();
    let spoiled = spoil(
        names.into_iter().filter(|name| !is_provided(name) && !in_asm(name)).collect(),
        IR_NAMES,
        runner,
    );
    let mut mentions = 0;
    let respell = |found: &Captures<'_>| match found.get(2).and_then(|name| spoiled.get(name.as_str())) {
        Some(name) => {
            // Every other mention spells the same name in escapes alone.
            mentions += 1;
            let spell = |byte: u8| {
                if mentions % 2 == 0 && byte.is_ascii() && !b"\"\\".contains(&byte) {
                    char::from(byte).to_string()
                } else {
                    format!("\\{byte:02X}")
                }
            };
            format!("{}\"{}\"", &found[1], name.bytes().map(spell).collect::<String>())
        }
        None => found[0].to_owned(),
    };
    token.replace_all(text, respell).into_owned()
}

fn spoil_ptx(text: &str, runner: &mut TestRunner) -> String {
    let declaration = r"(?m)^(?:\.\w+ )*\.(?:func|entry)\s+(?:\([^)]*\)\s*)?([\w$]+)|^(?:\.\w+ )*\.(?:global|const|shared) (?:\.\w+ |\d+ )+([\w$]+)[\[ ;]|(?m)^\s*(\$L[\w$]+):";
    let names = Regex::new(declaration)
        .unwrap()
        .captures_iter(text)
        .map(|found| found.iter().skip(1).flatten().next().unwrap().as_str().to_owned())
        .collect::<BTreeSet<_>>();
    // A name that is also an opcode or an operator cannot be told from it by this test's simple replacing.
    let is_safe = |name: &String| {
        !is_provided(name)
            && !Regex::new(&format!(r"(?m)(^|\s|:){}([.(;]|\s+[\w%(])", regex::escape(name)))
                .unwrap()
                .find_iter(text)
                .any(|found| {
                    name.len() < 9 && !found.as_str().ends_with(['(', ';'])
                        || ["exit", "generic", "call"].contains(&&name[..])
                })
    };
    let spoiled = spoil(names.into_iter().filter(is_safe).collect(), PTX_NAMES, runner);
    let respell = |found: &Captures<'_>| {
        let (name, suffix) = found[0].split_at(found[0].rfind("_param_").unwrap_or(found[0].len()));
        spoiled.get(name).map_or(found[0].to_owned(), |new| format!("{new}{suffix}"))
    };
    Regex::new(r"[.%]?[\w$]+").unwrap().replace_all(text, respell).into_owned()
}

struct Trial {
    name: String,
    original: String,
    spoiled: Vec<String>,
    tools: Toolchain,
}

impl Trial {
    fn new(
        name: impl ToString,
        original: String,
        tools: Toolchain,
        rounds: usize,
        runner: &mut TestRunner,
    ) -> Self {
        let spoiled = (0..rounds)
            .map(|_| {
                if tools.llvm.is_some() { spoil_ir(&original, runner) } else { spoil_ptx(&original, runner) }
            })
            .collect();
        Self { name: name.to_string(), original, spoiled, tools: tools.relocatable() }
    }

    fn judge(&self) -> Verdict<()> {
        let expected = self.tools.build(self.original.as_bytes())?;
        for (round, spoiled) in self.spoiled.iter().enumerate() {
            let llvm = self.tools.llvm.map_or(String::new(), |llvm| format!("--llvm {llvm}"));
            // The math rule would turn a call of `rint` into an instruction.
            let fixed = fix(
                spoiled,
                &format!(
                    "--relocatable --skip libdevice-math {llvm} {}",
                    if round % 2 == 1 { "--minimal" } else { "" }
                ),
            );
            about(format!("{}, spoiled to\n{spoiled:.1500}", self.name), || {
                require(
                    !fixed.report.has_errors(),
                    format!(
                        "{:?}",
                        fixed
                            .report
                            .diagnostics
                            .iter()
                            .find(|found| !found.fixed && found.severity == ptxfix::Severity::Error)
                    ),
                )?;
                let built = self.tools.build(&fixed.bytes)?;
                require(built.exported.len() == expected.exported.len(), "symbols were merged or lost")?;
                require(built.code == expected.code, "the machine code differs")
            })?;
        }
        Ok(())
    }
}

#[test]
fn spoiled_cases_assemble_to_their_originals() {
    let mut runner = TestRunner::deterministic();
    let mut trials = Vec::new();
    for case in cases().into_iter().filter(|case| {
        ["same", "clean"].contains(&&case.expect[..]) && !case.path.parent().unwrap().ends_with("math")
    }) {
        let original =
            String::from_utf8(if case.expect == "clean" { case.input() } else { case.reference() }).unwrap();
        let tools = Toolchain {
            llvm: case.llvm,
            ptxas: case.ptxas,
            ptxas_flags: case.ptxas_flags.replace(" -c", ""),
        };
        trials.push(Trial::new(case.path.display(), original, tools, 2, &mut runner));
    }
    assert!(trials.iter().filter(|trial| trial.spoiled[0] != trial.original).count() * 2 > trials.len());
    check_all(&trials, Trial::judge);
}

/// Takes every 50th of GCC's modules, or all of them with `PTXFIX_WHOLE_CORPUS` set.
#[test]
fn the_spoiled_corpus_assembles_to_the_original() {
    let mut runner = TestRunner::deterministic();
    // Its one variable in local memory would keep it from assembling.
    let openmp = fs::read_to_string(home().join("corpus/omptarget.ll"))
        .unwrap()
        .replace("addrspace(5)", "addrspace(1)");
    let mut trials = vec![Trial::new("omptarget.ll", openmp, Toolchain::ir(22), 1, &mut runner)];
    let step = if std::env::var_os("PTXFIX_WHOLE_CORPUS").is_some() { 1 } else { 50 };
    for path in gcc_modules().iter().step_by(step) {
        trials.push(Trial::new(
            path.display(),
            fs::read_to_string(path).unwrap(),
            Toolchain::ptx(),
            1,
            &mut runner,
        ));
    }
    check_all(&trials, Trial::judge);
}
