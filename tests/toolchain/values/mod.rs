//! What ptxfix supplies and lowers gives the host's own results. The input and the output both run under lli, the
//! output with `host.c` in place of the GPU.

mod complex;
mod expansions;
mod gpu;
mod integers;
mod long_double;
mod lowerings;
mod programs;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use ptxfix_gpu::Tolerance;
use regex::Regex;

use crate::dialects::with_plain_instructions;
use crate::judge::{Bench, RELEASES, Verdict, check_all, require};
use crate::support::{TRIPLE, fix};

/// Repairs with all that guesses, for the oldest llc. The pointers stay as they are.
fn repaired(module: &str, flags: &str) -> String {
    fix(module, &format!("--allow all --retarget --llvm 14 --skip typed-pointers {flags}")).text
}

/// A folder in which `all.bc` is a module linked with `host.c`, which stands in for what only a GPU has.
fn on_host(module: &str) -> Verdict<Bench> {
    static HOST: LazyLock<String> = LazyLock::new(|| {
        Bench::new()
            .write("host.c", include_str!("host.c"))
            .run("clang-22 -O1 -S -emit-llvm host.c -o -")
            .unwrap()
    });
    const STAND_INS: [(&str, &str); 7] = [
        (r"(?m)^target .*|ptx_kernel", ""),
        (r"@vprintf\(", "@gpu_vprintf("),
        (r"@__assertfail\(", "@gpu_assertfail("),
        (r"@llvm\.trap\(", "@gpu_trap("),
        (r"@llvm\.nvvm\.read\.ptx\.sreg\.(\w+)\.x\(", "@gpu_$1("),
        (r#"asm sideeffect "exit;", "[^"]*""#, "@gpu_exit"),
        ("@__nv_", "@"),
    ];
    let mut text = STAND_INS.iter().fold(with_plain_instructions(module), |text, (pattern, new)| {
        Regex::new(pattern).unwrap().replace_all(&text, *new).into_owned()
    });
    text += if text.contains("@gpu_exit") { "declare void @gpu_exit()\n" } else { "" };
    let bench = Bench::new();
    bench.write("module.ll", text).write("host.ll", &*HOST);
    bench.run("llvm-link-22 --suppress-warnings host.ll module.ll -o all.bc")?;
    Ok(bench)
}

/// Runs a module's `main` on the host.
fn interpret(module: &str, input: &[u8]) -> Verdict<String> {
    on_host(module)?.write("input", input).run("lli-22 -O0 all.bc < input 2>&1")
}

/// The same module with opaque pointers.
fn with_opaque_pointers(module: &str) -> String {
    Bench::new().write("in.ll", module).run("opt-16 -S in.ll").unwrap()
}

/// One operand, or one answer.
type Bytes = [u8; 32];

fn bytes(parts: &[&[u8]]) -> Bytes {
    let mut all = parts.concat();
    all.resize(32, 0);
    all.try_into().unwrap()
}

/// Some instructions that compute `%r` from `%a`, `%b`, `%c` and `%d`.
struct Subject {
    operands: Vec<String>,
    result: String,
    code: String,
    cases: Vec<Vec<Bytes>>,
}

impl Subject {
    fn new(operands: &[&str], result: &str, code: impl Into<String>, cases: Vec<Vec<Bytes>>) -> Self {
        let operands = operands.iter().map(|of| of.to_string()).collect();
        Self { operands, result: result.to_owned(), code: code.into(), cases }
    }

    fn function(&self, index: usize) -> String {
        let load = |((of, name), slot): ((&String, char), usize)| {
            format!(
                "  %{name}.at = getelementptr i8, i8* %in, i64 {}\n  %{name}.in = bitcast i8* %{name}.at to {of}*\n  \
                 %{name} = load {of}, {of}* %{name}.in, align 16\n",
                32 * slot
            )
        };
        let (loads, result) =
            (self.operands.iter().zip('a'..).zip(0..).map(load).collect::<String>(), &self.result);
        format!(
            "define void @subject{index}(i8* %in, i8* %out) personality i8* null {{\n{loads}  {}\n  %r.out = bitcast i8* %out to {result}*\n  \
             store {result} %r, {result}* %r.out, align 16\n  ret void\n}}\n",
            self.code
        )
    }
}

/// Subjects, and what they call.
struct Suite {
    around: String,
    subjects: Vec<Subject>,
    /// How far the answer to a subject's case may be from the host's.
    tolerance: fn(&Subject, &[Bytes]) -> Tolerance,
}

fn exact(_: &Subject, _: &[Bytes]) -> Tolerance {
    Tolerance::Exact
}

/// A subject's number and four operands.
type Record = [Bytes; 5];

impl Suite {
    fn module(&self) -> String {
        let functions: String =
            self.subjects.iter().enumerate().map(|(index, subject)| subject.function(index)).collect();
        format!("{TRIPLE}{}\n{functions}", self.around)
    }

    fn cases(&self) -> Vec<(&Subject, &[Bytes])> {
        let all = self.subjects.iter();
        all.flat_map(|subject| subject.cases.iter().map(move |case| (subject, &case[..]))).collect()
    }

    /// A [`Record`] for each case.
    fn input(&self) -> Vec<u8> {
        let mut input = Vec::new();
        for (subject, index) in self.subjects.iter().zip(0_u32..) {
            assert!(!subject.cases.is_empty(), "no case for {}", subject.code);
            for case in &subject.cases {
                let mut record = Record::default();
                record[0] = bytes(&[&index.to_le_bytes()]);
                record[1..][..case.len()].copy_from_slice(case);
                input.extend_from_slice(record.as_flattened());
            }
        }
        input
    }

    /// The answer to each case, from [`Self::module`] or a repair of it.
    fn answers(&self, module: &str) -> Verdict<Vec<Bytes>> {
        let list = Vec::from_iter((0..self.subjects.len()).map(|index| format!("ptr @subject{index}")));
        let main = format!(
            "@subjects = constant [{} x ptr] [{}]\ndeclare void @feed(ptr)\n\
             define i32 @main() {{\n  call void @feed(ptr @subjects)\n  ret i32 0\n}}\n",
            list.len(),
            list.join(", ")
        );
        let byte = |line: &str, at: usize| u8::from_str_radix(&line[2 * at..2 * at + 2], 16).unwrap();
        let printed = interpret(&(module.to_owned() + &main), &self.input())?;
        let answers = Vec::from_iter(printed.lines().filter(|line| line.len() == 64));
        // A trap ends the run early, and with success.
        let (count, last) = (self.cases().len(), printed.lines().last());
        require(answers.len() == count, format!("{} of {count} answers, then {last:?}", answers.len()))?;
        Ok(answers.iter().map(|line| std::array::from_fn(|at| byte(line, at))).collect())
    }

    /// Holds the answers of a repaired module against the host's.
    fn compare(&self, expected: &[Bytes], fixed: &str) -> Verdict<()> {
        let answers = self.cases().into_iter().zip(expected.iter().zip(self.answers(fixed)?));
        let wrong = answers
            .filter(|((subject, case), (host, own))| !(self.tolerance)(subject, case).admits(host, own));
        let wrong = Vec::from_iter(wrong.map(|((subject, case), (host, own))| {
            let operands = Vec::from_iter(case.iter().map(shown));
            format!(
                "{:.300}\n  of {operands:?}\n  host {}\n  ours {}",
                subject.code,
                shown(host),
                shown(&own)
            )
        }));
        let some = Vec::from_iter(wrong.iter().step_by(wrong.len() / 12 + 1).cloned());
        require(
            wrong.is_empty(),
            format!("{} of {} differ:\n{}", wrong.len(), expected.len(), some.join("\n")),
        )
    }

    /// Compares the answers before and after the repair, with typed and with opaque pointers, and has each llc build
    /// the repair.
    #[track_caller]
    fn check(&self) {
        let typed = self.module();
        let expected = self.answers(&typed).unwrap();
        check_all(&[typed.clone(), with_opaque_pointers(&typed)], |module| {
            let fixed = repaired(module, "");
            require(fixed != *module, "nothing was repaired")?;
            self.compare(&expected, &fixed)
        });
        check_all(&RELEASES, |&release| {
            let fixed = fix(&typed, &format!("--allow all --llvm {release}"));
            require(!fixed.report.has_errors(), format!("llc {release}: {:?}", fixed.problems()))?;
            // Each subject is a kernel here, so that ptxas keeps it.
            let kernels = fixed.text.replace("define void @subject", "define ptx_kernel void @subject");
            let tools = "--ptxas ptxas-12 --libdevice-path $LIBDEVICE";
            Bench::new()
                .write("k.ll", kernels)
                .run(&format!("ptxfix build k.ll -o k.cubin --llvm {release} {tools}"))
                .map(drop)
        });
    }
}

/// As four words, and the first two as doubles.
fn shown(bytes: &Bytes) -> String {
    let words = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes));
    format!("{words:x?} ({:e}, {:e})", f64::from_bits(words[0]), f64::from_bits(words[1]))
}

/// The same numbers on every run.
struct Random(u64);

impl Random {
    fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 ^ self.0 >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    }

    /// Every length is as likely.
    fn integer(&mut self) -> u128 {
        let value = (u128::from(self.word()) << 64 | u128::from(self.word())) >> (self.word() >> 57);
        if self.word() >> 62 == 0 { value.wrapping_neg() } else { value }
    }

    /// Of either sign, with a binary exponent of at most `most` either way.
    fn float(&mut self, most: u64) -> f64 {
        let exponent = 1023 - most + (self.word() >> 20) % (2 * most + 1);
        f64::from_bits(self.word() & !(0x7FF << 52) | exponent << 52)
    }
}

fn pairs<T: Copy>(values: &[T]) -> impl Iterator<Item = (T, T)> {
    values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b)))
}

#[test]
fn each_file_of_the_runtime_is_a_module_and_each_function_is_run() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/crates/ptxfix/runtime");
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files =
        Vec::from_iter(files.filter(|path| path.extension().is_some_and(|extension| extension == "ll")));
    let texts = Vec::from_iter(files.iter().map(|path| std::fs::read_to_string(path).unwrap()));
    check_all(&texts, |text| {
        RELEASES.iter().try_for_each(|release| {
            Bench::new().write("in.ll", text).run(&format!("llvm-as-{release} in.ll")).map(drop)
        })
    });

    let definition = Regex::new(r"(?m)^define .*@(ptxfix_\w+)\(").unwrap();
    let defined =
        |text: &str| BTreeSet::from_iter(definition.captures_iter(text).map(|found| found[1].to_owned()));
    let suites =
        [complex::suite(), integers::suite(), long_double::conversions()].map(|suite| suite.module());
    let run: String =
        suites.into_iter().chain(programs::modules()).map(|module| repaired(&module, "")).collect();
    assert_eq!(Vec::from_iter(defined(&texts.concat()).difference(&defined(&run))), [""; 0]);
}
