//! One outcome, with the indexes that answer the page's requests.

use ptxfix::{Change, Error, Job, Language, Options, Outcome, Provider, Severity, report_json};

use crate::layout::{Layout, Slot};
use crate::line::Side;
use crate::protocol::{Finding, Format, Page, Reply, Request, Row, Summary, View};
use crate::{hover, log, markdown, tables};

pub struct Document {
    outcome: Outcome<'static>,
    options: Options,
    output: Vec<u8>,
    old: Side,
    new: Side,
    changes: Vec<Change>,
    /// The last one asked for.
    layout: Option<Layout>,
}

impl Document {
    /// `name` is the input's file name, if it has one.
    pub fn new(input: Vec<u8>, options: Options, name: Option<&str>) -> Result<Self, Error> {
        let mut job = Job::new(options);
        job.setup.file = name.map(fixed_name);
        let outcome = job.fix(input)?;
        let output = outcome.text();
        let (taken, given) = outcome.marks().into_iter().map(|mark| (mark.old, mark.new)).unzip();
        let (old, new) = (Side::new(outcome.source(), taken), Side::new(&output, given));
        Ok(Self { changes: outcome.changes(), outcome, options: job.options, output, old, new, layout: None })
    }

    pub fn summary(&self) -> Summary {
        let report = self.outcome.report();
        let remaining = |severity| {
            report.diagnostics.iter().filter(|found| !found.fixed && found.severity == severity).count()
        };
        let suppliers = [
            (Provider::Libdevice, "libdevice"),
            (Provider::Native, "native"),
            (Provider::CudaRuntime, "CUDA runtime"),
            (Provider::Unresolved, "unresolved"),
        ];
        let providers = suppliers.into_iter().filter_map(|(provider, label)| {
            let names = || {
                report
                    .external_calls
                    .iter()
                    .filter(move |call| call.provider == provider)
                    .map(|call| tables::shortened(&call.name))
            };
            names().next().map(|_| (label.to_owned(), names().count(), names().take(12).collect()))
        });
        Summary {
            language: report.language,
            changes: self.changes.len(),
            repairs: report.diagnostics.iter().filter(|found| found.fixed).count(),
            errors: remaining(Severity::Error),
            warnings: remaining(Severity::Warning),
            findings: report.diagnostics.len(),
            renames: report.renames.len(),
            substitutions: report.substitutions.len(),
            providers: providers.collect(),
            needs_libdevice: report.needs_libdevice,
            next_steps: report.next_steps.clone(),
        }
    }

    pub fn answer(&mut self, request: &Request) -> Reply {
        let report = self.outcome.report();
        match request {
            Request::Rows { view, window } => {
                let layout = self.layout(view);
                let total = layout.rows();
                let first = window.first.min(total.saturating_sub(window.count));
                let slots: Vec<Slot> =
                    (first..total.min(first + window.count)).map(|row| layout.slot(row)).collect();
                Reply::Rows(Page {
                    total,
                    first,
                    rows: slots.into_iter().map(|slot| self.row(slot)).collect(),
                })
            }
            Request::Locate { view, line } => Reply::Place(self.layout(view).locate(line.saturating_sub(1))),
            Request::Change { view, index } => Reply::Place(self.layout(view).change(*index)),
            Request::Renames { filter, window } => Reply::Renames(tables::renames(report, filter, *window)),
            Request::Substitutions { filter, window } => {
                Reply::Substitutions(tables::substitutions(report, filter, *window))
            }
            Request::Findings { count } => {
                let mut sorted: Vec<_> = report.diagnostics.iter().collect();
                sorted.sort_by_key(|found| {
                    if found.fixed { (Severity::Note, false) } else { (found.severity, true) }
                });
                Reply::Findings(sorted.into_iter().take(*count).map(Finding::from).collect())
            }
            Request::Explain { log } => Reply::Explanations(log::explain(&self.outcome, &self.old, log)),
            Request::Describe { line, column } => {
                Reply::Hover(hover::at(&self.outcome, &self.old, *line, *column))
            }
            Request::Export { format, name } => Reply::Bytes(match format {
                Format::Text => self.output.clone(),
                Format::Patch => self.outcome.patch(name),
                Format::Report => {
                    serde_json::to_vec_pretty(&report_json([(&name[..], report)])).unwrap_or_default()
                }
                Format::Markdown => markdown::bug_report(&self.outcome, &self.options, name).into_bytes(),
            }),
        }
    }

    fn layout(&mut self, view: &View) -> &Layout {
        self.layout.take_if(|layout| layout.view != *view);
        self.layout.get_or_insert_with(|| Layout::new(view, &self.changes, self.old.lines()))
    }

    fn row(&self, slot: Slot) -> Row {
        let language = self.outcome.report().language;
        match slot {
            Slot::Fold { index, lines } => Row::Fold { index, lines },
            Slot::Lines { old, new, is_changed } => Row::Lines {
                old: old.map(|index| self.old.line(self.outcome.source(), index, language)),
                new: new.map(|index| self.new.line(&self.output, index, language)),
                is_changed,
            },
        }
    }
}

/// What to call an input that has no name.
pub fn input_name(language: Language) -> &'static str {
    if language == Language::Ptx { "input.ptx" } else { "input.ll" }
}

/// What the download of the repair is called. The link commands use the same name.
pub fn output_name(input: Option<&str>, language: Language) -> String {
    input.map_or_else(|| input_name(language).replace("input", "fixed"), fixed_name)
}

fn fixed_name(input: &str) -> String {
    input
        .rsplit_once('.')
        .map_or_else(|| format!("{input}.fixed"), |(stem, extension)| format!("{stem}.fixed.{extension}"))
}
