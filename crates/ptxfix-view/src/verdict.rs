//! Whether the output builds, for what, and what that leaves unchecked.

use ptxfix::{BuildPlan, Language, Options, Outcome, Severity};
use ptxfix_syntax::text::counted;

use crate::protocol::{Tone, Verdict};

pub fn of(outcome: &Outcome<'_>, options: &Options) -> Verdict {
    let (report, unchecked) = (outcome.report(), unchecked(outcome, options));
    let remaining = || report.diagnostics.iter().filter(|found| !found.fixed);
    let errors = remaining().filter(|found| found.severity == Severity::Error).count();
    let (tone, headline) = match outcome.build_plan() {
        _ if errors > 0 => (
            Tone::Bad,
            format!("{} {}", counted(errors, "error"), if errors == 1 { "remains" } else { "remain" }),
        ),
        Some(plan) if unchecked.is_empty() => {
            let target = format!("for {}{}", plan.gpu, tools(plan, options, report.language));
            match remaining().any(|found| found.rule == "no-kernel") {
                true => (Tone::Doubt, format!("Builds {target}, but has no kernel")),
                false if options.relocatable => (Tone::Good, format!("Compiles to an object file {target}")),
                false => (Tone::Good, format!("Builds {target}")),
            }
        }
        _ => return Verdict::in_doubt(unchecked),
    };
    Verdict { tone, headline, unchecked }
}

/// Such as " with LLVM 15 to 22". Nothing where the tables cannot say.
fn tools(plan: &BuildPlan, options: &Options, language: Language) -> String {
    let compiler = match plan.llvm {
        _ if options.nvvm && language == Language::LlvmIr => Some("libNVVM".to_owned()),
        Some((first, last)) if first == last => Some(format!("LLVM {first}")),
        range => range.map(|(first, last)| format!("LLVM {first} to {last}")),
    };
    let toolkit = match (options.cuda, plan.first_cuda, plan.last_cuda) {
        (Some(chosen), ..) => Some(format!("CUDA {chosen}")),
        (None, Some(first), Some(last)) => Some(format!("CUDA {first} to {last}")),
        (None, Some(first), None) => Some(format!("CUDA {first} or later")),
        (None, None, last) => last.map(|last| format!("CUDA up to {last}")),
    };
    let names = Vec::from_iter(compiler.into_iter().chain(toolkit));
    if names.is_empty() { String::new() } else { format!(" with {}", names.join(" and ")) }
}

/// Why the output may fail to build, even if no error remains.
fn unchecked(outcome: &Outcome<'_>, options: &Options) -> Vec<String> {
    let (report, mut reasons) = (outcome.report(), Vec::new());
    if outcome.is_piece() {
        reasons.push("the rest of the module, since this text has no header or has gaps".to_owned());
    }
    let mut marked = report.diagnostics.iter().filter(|found| found.is_unchecked() && !found.fixed);
    if let Some(first) = marked.next() {
        let others = match marked.count() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        reasons.push(format!("line {} ({}){others}", first.line, first.message));
    }
    if !options.skip.is_empty() {
        reasons.push(format!("what is switched off: {}", options.skip.join(", ")));
    }
    let needs_llc = report.language == Language::LlvmIr && !options.nvvm && !report.has_errors();
    if needs_llc && outcome.build_plan().is_some_and(|plan| plan.llvm.is_none()) {
        reasons
            .push("whether one llc has all that this text and its GPU need; choose LLVM for that".to_owned());
    }
    reasons
}
