//! The counts and the verdict of one outcome.

use ptxfix::{Language, Options, Outcome, Provider, Report, Severity};

use crate::protocol::Summary;
use crate::tables;

pub fn of(outcome: &Outcome<'_>, options: &Options, changes: usize, lines: usize) -> Summary {
    let report = outcome.report();
    let remaining = |severity| {
        report.diagnostics.iter().filter(|found| !found.fixed && found.severity == severity).count()
    };
    Summary {
        language: report.language,
        lines,
        changes,
        repairs: report.diagnostics.iter().filter(|found| found.fixed && !found.is_minor()).count(),
        preventive_edits: report.diagnostics.iter().filter(|found| found.fixed && found.is_minor()).count(),
        errors: remaining(Severity::Error),
        warnings: remaining(Severity::Warning),
        findings: report.diagnostics.len(),
        renames: report.renames.len(),
        substitutions: report.substitutions.len(),
        providers: providers(report),
        next_steps: report.next_steps.clone(),
        lacks_libdevice: report.needs_libdevice && report.language == Language::LlvmIr,
        is_relocatable: options.relocatable,
        candidates: outcome.kernel_candidates().to_vec(),
        doubts: doubts(outcome, options),
        unchecked: unchecked(report.language, options),
        source_hint: report.source_hint.map(str::to_owned),
    }
}

fn providers(report: &Report) -> Vec<(String, usize, Vec<String>)> {
    const MOST_NAMED: usize = 12;
    let suppliers = [
        (Provider::Libdevice, "libdevice"),
        (Provider::Native, "native"),
        (Provider::CudaRuntime, "CUDA runtime"),
        (Provider::Unresolved, "unresolved"),
    ];
    let row = |(provider, label): (Provider, &str)| {
        let calls = || report.external_calls.iter().filter(move |call| call.provider == provider);
        let names = calls().take(MOST_NAMED).map(|call| tables::shortened(&call.name));
        calls().next().map(|_| (label.to_owned(), calls().count(), names.collect()))
    };
    suppliers.into_iter().filter_map(row).collect()
}

/// What ptxfix checks in no text of a language.
fn unchecked(language: Language, options: &Options) -> Option<String> {
    match language {
        Language::Ptx => options
            .cuda
            .is_none()
            .then(|| "whether your ptxas is new enough; choose CUDA for that".to_owned()),
        _ if options.llvm.is_some() || options.nvvm => None,
        _ => Some("what only your llc lacks; choose LLVM for that".to_owned()),
    }
}

/// Why this output may fail to build, even if no error remains.
fn doubts(outcome: &Outcome<'_>, options: &Options) -> Vec<String> {
    let mut reasons = Vec::new();
    if outcome.is_piece() {
        reasons.push("the rest of the module, since this text has no header or has gaps".to_owned());
    }
    let mut marked = outcome.report().diagnostics.iter().filter(|found| found.is_unchecked() && !found.fixed);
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
    reasons
}
