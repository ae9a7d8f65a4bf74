//! The counts and the verdict of one outcome.

use ptxfix::{Language, Options, Outcome, Provider, Report, Severity};

use crate::protocol::Summary;
use crate::{tables, verdict};

pub fn of(outcome: &Outcome<'_>, options: &Options, changes: usize, lines: usize) -> Summary {
    let report = outcome.report();
    let remaining = report.diagnostics.iter().filter(|found| !found.fixed);
    Summary {
        language: report.language,
        lines,
        changes,
        repairs: report.diagnostics.iter().filter(|found| found.fixed && !found.is_minor()).count(),
        preventive_edits: report.diagnostics.iter().filter(|found| found.fixed && found.is_minor()).count(),
        warnings: remaining.filter(|found| found.severity == Severity::Warning).count(),
        findings: report.diagnostics.len(),
        renames: report.renames.len(),
        substitutions: report.substitutions.len(),
        providers: providers(report),
        commands: commands(outcome),
        lacks_libdevice: report.needs_libdevice && report.language == Language::LlvmIr,
        candidates: outcome.kernel_candidates().to_vec(),
        verdict: verdict::of(outcome, options),
        was_utf16: outcome.was_utf16(),
        is_wrapped: outcome.is_wrapped(),
        source_hint: report.source_hint.map(str::to_owned),
    }
}

/// The lines for a shell that build the output. There are none while an error remains.
pub fn commands(outcome: &Outcome<'_>) -> Vec<String> {
    let plan = outcome.build_plan().filter(|_| !outcome.report().has_errors());
    plan.iter().flat_map(|plan| &plan.commands).map(ToString::to_string).collect()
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
