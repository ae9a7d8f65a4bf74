//! One outcome, with the indexes that answer the page's requests.

use std::ops::Range;
use std::sync::Arc;

use ptxfix::{Change, Error, Job, Language, Library, Options, Outcome, report_json};

use crate::layout::{LINKED_FOLD, Layout, Slot};
use crate::line::Side;
use crate::protocol::{Finding, Format, Page, Place, Reply, Request, Row, Summary, View, Window};
use crate::{LIBDEVICE, findings, hover, markdown, summary, tables};

pub struct Document {
    outcome: Outcome<'static>,
    job: Job,
    output: Vec<u8>,
    old: Side,
    new: Side,
    changes: Vec<Change>,
    /// The lines of the output that come from libdevice.
    linked: Option<Range<usize>>,
    /// The last one asked for.
    layout: Option<Layout>,
}

impl Document {
    /// `name` is the input's file name, if it has one.
    pub fn new(
        input: Vec<u8>,
        options: Options,
        name: Option<&str>,
        libdevice: Option<Arc<Library>>,
    ) -> Result<Self, Error> {
        let mut job = Job::new(options);
        job.setup.file = name.map(fixed_name);
        job.setup.finds_releases = true;
        job.libraries.extend(libdevice);
        let outcome = job.fix(input)?;
        let output = outcome.text();
        let (taken, given) = outcome.marks().into_iter().map(|mark| (mark.old, mark.new)).unzip();
        let (old, new) = (Side::new(outcome.source(), taken), Side::new(&output, given));
        let (changes, linked) = (outcome.changes(), outcome.linked_lines());
        Ok(Self { changes, linked, outcome, job, output, old, new, layout: None })
    }

    pub fn summary(&self) -> Summary {
        summary::of(
            &self.outcome,
            &self.job.options,
            self.changes.len(),
            self.old.lines().max(self.new.lines()),
        )
    }

    pub fn answer(&mut self, request: &Request) -> Reply {
        let report = self.outcome.report();
        match request {
            Request::Rows { view, window } => Reply::Rows(self.rows(view, *window)),
            Request::Locate { view, line } => Reply::Place(self.locate(view, line.saturating_sub(1))),
            Request::Change { view, index } => {
                Reply::Place(self.layout(view).change(*index).map(|top| Place { top, unfold: None }))
            }
            Request::Renames { filter, window } => Reply::Renames(tables::renames(report, filter, *window)),
            Request::Substitutions { filter, window } => {
                Reply::Substitutions(tables::substitutions(report, filter, *window))
            }
            Request::Findings { count } => {
                Reply::Findings(report.by_urgency().into_iter().take(*count).map(Finding::from).collect())
            }
            Request::Groups { widened } => Reply::Groups(findings::groups(report, widened)),
            Request::Explain { log } => {
                Reply::Log(findings::read_log(&self.outcome, &self.output, &self.job.options, log))
            }
            Request::Describe { line, column } => {
                Reply::Hover(hover::at(&self.outcome, &self.old, *line, *column))
            }
            Request::Export { format, name, log } => Reply::Bytes(match format {
                Format::Text => self.output.clone(),
                Format::Clipboard => for_clipboard(&self.output),
                Format::Patch => self.of_code_alone().as_ref().unwrap_or(&self.outcome).patch(name),
                Format::Report => {
                    serde_json::to_vec_pretty(&report_json([(&name[..], report)])).unwrap_or_default()
                }
                Format::Markdown => {
                    let alone = self.of_code_alone();
                    let patched = alone.as_ref().unwrap_or(&self.outcome);
                    markdown::bug_report(&self.outcome, patched, &self.job, name, log).into_bytes()
                }
            }),
        }
    }

    /// Where the code was pasted with a log or the like, the repair of the code alone. The user's file has only that,
    /// so a patch has to be of that.
    fn of_code_alone(&self) -> Option<Outcome<'static>> {
        self.outcome.is_wrapped().then(|| self.job.fix(self.outcome.unwrapped_source()).ok())?
    }

    fn layout(&mut self, view: &View) -> &Layout {
        self.layout.take_if(|layout| layout.view != *view);
        self.layout.get_or_insert_with(|| {
            let width = |old: Option<usize>, new: Option<usize>| {
                let old = old.map(|index| self.old.width(self.outcome.source(), index));
                old.max(new.map(|index| self.new.width(&self.output, index))).unwrap_or(0)
            };
            Layout::new(view, &self.changes, self.linked.as_ref(), self.old.lines(), width)
        })
    }

    fn locate(&mut self, view: &View, line: usize) -> Option<Place> {
        let unfold = self.layout(view).fold_around(line);
        let mut view = view.clone();
        view.unfolded.extend(unfold);
        Some(Place { top: self.layout(&view).locate(line)?, unfold })
    }

    fn rows(&mut self, view: &View, window: Window) -> Page<Row> {
        let Page { total, first, rows } = self.layout(view).slots(window);
        let language = self.outcome.report().language;
        let row = |(slot, height)| match slot {
            Slot::Fold { index, lines } => Row::Fold { index, lines, is_linked: index == LINKED_FOLD },
            Slot::Lines { old, new, is_changed } => Row::Lines {
                old: old.map(|index| self.old.line(self.outcome.source(), index, language)),
                new: new.map(|index| self.new.line(&self.output, index, language)),
                is_changed,
                height,
            },
        };
        Page { total, first, rows: rows.into_iter().map(row).collect() }
    }
}

/// A clipboard holds only Unicode. Any other byte is spelled `\E9`, which means the same in a string of IR.
fn for_clipboard(bytes: &[u8]) -> Vec<u8> {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().map(|byte| format!("\\{byte:02X}")));
    }
    text.into_bytes()
}

/// The command that repairs a file as the page does.
pub fn command_line(options: &Options, file: &str, links_libdevice: bool) -> String {
    let command = options.command_line(file);
    if links_libdevice { format!("{command} --link {LIBDEVICE}") } else { command }
}

/// What to call an input that has no name.
pub fn input_name(language: Language) -> &'static str {
    if language == Language::Ptx { "input.ptx" } else { "input.ll" }
}

/// What the download of the repair is called. The commands use the same name.
pub fn output_name(input: Option<&str>, language: Language) -> String {
    input.map_or_else(|| input_name(language).replace("input", "fixed"), fixed_name)
}

/// A name without the folders that a patch needs.
pub fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn fixed_name(input: &str) -> String {
    let input = base_name(input);
    match input.rsplit_once('.') {
        Some((stem, "bc")) => format!("{stem}.fixed.ll"),
        Some((stem, extension)) => format!("{stem}.fixed.{extension}"),
        None => format!("{input}.fixed"),
    }
}
