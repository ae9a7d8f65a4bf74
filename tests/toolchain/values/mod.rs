//! What ptxfix supplies and lowers gives the host's own results. The input and the output both run under lli, the
//! output with `host.c` in place of the GPU.

mod complex;
mod expansions;
mod integers;
mod long_double;
mod lowerings;
mod programs;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::judge::{Bench, RELEASES, Verdict, check_all, require};
use crate::support::{TRIPLE, fix};

/// Repairs with all that guesses, for the oldest llc. The pointers stay as they are.
fn repaired(module: &str, flags: &str) -> String {
    fix(module, &format!("--allow all --retarget --llvm 14 --skip typed-pointers {flags}")).text
}

/// Runs a module's `main` on the host.
fn interpret(module: &str, input: &[u8]) -> Verdict<String> {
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
        (r"@llvm\.nvvm\.membar\.gl\(", "@gpu_membar("),
        (r#"asm sideeffect "exit;", "[^"]*""#, "@gpu_exit"),
        ("@__nv_", "@"),
    ];
    let mut text = STAND_INS.iter().fold(module.to_owned(), |text, (pattern, new)| {
        Regex::new(pattern).unwrap().replace_all(&text, *new).into_owned()
    });
    text += if text.contains("@gpu_exit") { "declare void @gpu_exit()\n" } else { "" };
    let bench = Bench::new();
    bench.write("module.ll", text).write("host.ll", &*HOST).write("input", input);
    bench
        .run("llvm-link-22 --suppress-warnings host.ll module.ll -o all.bc && lli-22 -O0 all.bc < input 2>&1")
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
}

impl Suite {
    fn module(&self) -> String {
        let functions: String =
            self.subjects.iter().enumerate().map(|(index, subject)| subject.function(index)).collect();
        format!("{TRIPLE}{}\n{functions}", self.around)
    }

    fn answers(&self, module: &str) -> Verdict<Vec<Bytes>> {
        let list = Vec::from_iter((0..self.subjects.len()).map(|index| format!("ptr @subject{index}")));
        let main = format!(
            "@subjects = constant [{} x ptr] [{}]\ndeclare void @feed(ptr)\n\
             define i32 @main() {{\n  call void @feed(ptr @subjects)\n  ret i32 0\n}}\n",
            list.len(),
            list.join(", ")
        );
        let mut input = Vec::new();
        for (subject, index) in self.subjects.iter().zip(0_u32..) {
            for case in &subject.cases {
                let record = [bytes(&[&index.to_le_bytes()])]
                    .into_iter()
                    .chain(case.iter().copied())
                    .chain([[0; 32]; 4]);
                input.extend(record.take(5).flatten());
            }
        }
        let byte = |line: &str, at: usize| u8::from_str_radix(&line[2 * at..2 * at + 2], 16).unwrap();
        let printed = interpret(&(module.to_owned() + &main), &input)?;
        Ok(printed.lines().map(|line| std::array::from_fn(|at| byte(line, at))).collect())
    }

    /// Compares the answers before and after the repair, with typed and with opaque pointers, and has each llc build
    /// the repair.
    #[track_caller]
    fn check(&self, agree: impl Fn(&Subject, &[Bytes], &Bytes, &Bytes) -> bool + Sync) {
        let typed = self.module();
        let expected = self.answers(&typed).unwrap();
        let cases = Vec::from_iter(
            self.subjects.iter().flat_map(|subject| subject.cases.iter().map(move |case| (subject, case))),
        );
        assert_eq!(expected.len(), cases.len());
        check_all(&[typed.clone(), with_opaque_pointers(&typed)], |module| {
            let fixed = repaired(module, "");
            require(fixed != *module, "nothing was repaired")?;
            let answers = cases.iter().zip(expected.iter().zip(self.answers(&fixed)?));
            let wrong = answers.filter(|((subject, case), (host, own))| !agree(subject, case, host, own));
            let wrong = Vec::from_iter(wrong.map(|((subject, case), (host, own))| {
                let operands = Vec::from_iter(case.iter().map(shown));
                format!(
                    "{:.90}\n  of {operands:?}\n  host {}\n  ours {}",
                    subject.code,
                    shown(host),
                    shown(&own)
                )
            }));
            let some = Vec::from_iter(wrong.iter().step_by(wrong.len() / 12 + 1).cloned());
            require(
                wrong.is_empty(),
                format!("{} of {} differ:\n{}", wrong.len(), cases.len(), some.join("\n")),
            )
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
