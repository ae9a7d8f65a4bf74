//! Makes a trial of a [`Suite`].

use ptxfix_gpu::{Cases, Floats, Format, Plan, Tolerance, Trial};

use super::super::{Bytes, Record, Subject, Suite, complex, expansions, integers, long_double, lowerings};
use super::math::LAST_BITS;
use super::{ALL, LLCS, Program, Recipe, launch};
use crate::judge::Verdict;

/// Numbers of blocks and of threads. One thread takes the cases in order, for a suite that keeps state.
pub const MANY_THREADS: (u32, u32) = (32, 64);
const ONE_THREAD: (u32, u32) = (1, 1);

pub fn recipes() -> Vec<Recipe> {
    let recipe = |name, suite: fn() -> Suite, grid| Recipe::new(name, ALL, move || suite().program(grid));
    vec![
        recipe("runtime-complex", || Suite { tolerance: complex, ..complex::suite() }, MANY_THREADS),
        recipe("runtime-int128", integers::suite, MANY_THREADS),
        recipe("runtime-long-double-bits", long_double::conversions, MANY_THREADS),
        recipe("runtime-long-double-arithmetic", long_double::arithmetic, MANY_THREADS),
        recipe("lowering-odd-widths", lowerings::odd_widths, ONE_THREAD),
        recipe("lowering-mistyped-calls", lowerings::mistyped_calls, ONE_THREAD),
        recipe("atomics-stack", lowerings::stack_atomics, MANY_THREADS),
        // libNVVM lacks some of these intrinsics, and ptxfix reports them.
        Recipe::new("math-constrained", LLCS, || {
            Suite { tolerance: constrained, ..lowerings::constrained() }.program(MANY_THREADS)
        }),
        // On a GPU, even `fabs` may give any NaN.
        recipe(
            "conversion-intrinsics",
            || Suite { tolerance: expansions::any_nan, ..expansions::suite() },
            MANY_THREADS,
        ),
    ]
}

/// libdevice's `hypot` can round the largest finite result up to an infinity.
fn complex(subject: &Subject, case: &[Bytes]) -> Tolerance {
    Tolerance::Floats(Floats { may_overflow: true, ..complex::bounds(subject, case) })
}

/// libdevice has its own last bits of three of the constrained operations.
fn constrained(subject: &Subject, case: &[Bytes]) -> Tolerance {
    if [".pow.", ".sin.", ".log."].iter().any(|name| subject.code.contains(name)) {
        Tolerance::Floats(Floats { ulps: LAST_BITS, ..Floats::exact(Format::Double) })
    } else {
        expansions::any_nan(subject, case)
    }
}

/// The comment that its code starts with, or else the code on one line.
fn summary(subject: &Subject) -> String {
    let lines = Vec::from_iter(subject.code.lines().map(str::trim));
    lines[0].strip_prefix("; ").map_or_else(|| lines.join(" | "), str::to_owned)
}

impl Suite {
    /// The expected answers come from `feed` in `host.c`, and do not depend on the kernel.
    pub(super) fn program(&self, (blocks, threads): (u32, u32)) -> Verdict<Program> {
        let mut cases = Vec::new();
        for (index, subject) in self.subjects.iter().enumerate() {
            let name = format!("subject {index} `{:.240}`", summary(subject));
            let tolerances = Vec::from_iter(subject.cases.iter().map(|case| (self.tolerance)(subject, case)));
            let alike = tolerances.chunk_by(PartialEq::eq);
            cases.extend(alike.map(|alike| Cases {
                name: name.clone(),
                count: alike.len(),
                tolerance: alike[0],
            }));
        }
        let plan = Plan { launches: vec![launch("run", blocks, threads)], cases, ..Plan::default() };
        let trial =
            Trial { plan, input: self.input(), answers: self.answers(&self.module())?, ..Trial::default() };
        Ok(Program { module: self.module() + &self.kernel(blocks, threads), allowed: "all", trial })
    }

    /// `@run`, whose threads take turns at the records, and give each to its subject.
    fn kernel(&self, blocks: u32, threads: u32) -> String {
        let (count, stride) = (self.cases().len(), blocks * threads);
        let (record_size, answer_size) = (size_of::<Record>(), size_of::<Bytes>());
        let (mut labels, mut calls) = (String::new(), String::new());
        for index in 0..self.subjects.len() {
            labels += &format!("    i32 {index}, label %call{index}\n");
            calls += &format!(
                "call{index}:\n  call void @subject{index}(i8* %operands, i8* %answer)\n  br label %step\n"
            );
        }
        format!(
            "declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()

define void @run(i8* %input, i8* %answers) {{
entry:
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %base = mul i32 %block, {threads}
  %first = add i32 %base, %thread
  br label %test
test:
  %case = phi i32 [ %first, %entry ], [ %next, %step ]
  %is_left = icmp ult i32 %case, {count}
  br i1 %is_left, label %choose, label %done
choose:
  %record.offset = mul i32 %case, {record_size}
  %record = getelementptr i8, i8* %input, i32 %record.offset
  %operands = getelementptr i8, i8* %record, i32 {answer_size}
  %answer.offset = mul i32 %case, {answer_size}
  %answer = getelementptr i8, i8* %answers, i32 %answer.offset
  %subject.at = bitcast i8* %record to i32*
  %subject = load i32, i32* %subject.at, align 4
  switch i32 %subject, label %step [
{labels}  ]
{calls}step:
  %next = add i32 %case, {stride}
  br label %test
done:
  ret void
}}
"
        )
    }
}
