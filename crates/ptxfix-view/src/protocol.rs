//! The messages between the page and its worker.

use ptxfix::Class;
use ptxfix::{Diagnostic, Language, Setting, Severity};
use ptxfix_syntax::text::quoted;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// Gives a [`Page`] of [`Row`]s.
    Rows { view: View, window: Window },
    /// Gives the [`Place`] of a line of the input.
    Locate { view: View, line: usize },
    /// Gives the [`Place`] of the change with this index.
    Change { view: View, index: usize },
    /// Gives a [`Page`] of [`RenameRow`]s.
    Renames { filter: String, window: Window },
    /// Gives a [`Page`] of [`SubstitutionRow`]s.
    Substitutions { filter: String, window: Window },
    /// Gives so many [`Finding`]s, those that remain first.
    Findings { count: usize },
    /// Gives a [`Group`] for each rule. A rule is `widened` once for each time that more of it was asked for.
    Groups { widened: Vec<String> },
    /// Gives the [`LogReading`] of this log, and of the one pasted with the code.
    Explain { log: String },
    /// Gives the [`Hover`] at a place of the input, if there is one.
    Describe { line: usize, column: usize },
    /// Gives bytes. `log` is what the user has pasted into the error box, which the Markdown quotes.
    Export { format: Format, name: String, log: String },
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Reply {
    Rows(Page<Row>),
    Place(Option<Place>),
    Renames(Page<RenameRow>),
    Substitutions(Page<SubstitutionRow>),
    Findings(Vec<Finding>),
    Groups(Vec<Group>),
    Log(LogReading),
    Hover(Option<Hover>),
    Bytes(Vec<u8>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Format {
    Text,
    /// The text, as far as a clipboard can hold it.
    Clipboard,
    Patch,
    Report,
    Markdown,
}

/// What a run answers with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub language: Language,
    /// How many the longer of input and output has.
    pub lines: usize,
    pub changes: usize,
    /// Without the preventive edits.
    pub repairs: usize,
    pub preventive_edits: usize,
    pub warnings: usize,
    pub findings: usize,
    pub renames: usize,
    pub substitutions: usize,
    /// Who supplies the external functions, and the first few of each supplier's.
    pub providers: Vec<(String, usize, Vec<String>)>,
    /// The lines for a shell that build the output. There are none while an error remains.
    pub commands: Vec<String>,
    /// It is IR that calls libdevice, which the page would link if it had the file.
    pub lacks_libdevice: bool,
    /// Where the input has no kernel, the functions that could be one.
    pub candidates: Vec<String>,
    pub verdict: Verdict,
    /// No patch applies to such a file.
    pub was_utf16: bool,
    /// The input has more than its code. A patch is then of the code alone.
    pub is_wrapped: bool,
    /// The flag that would add line information.
    pub source_hint: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub tone: Tone,
    /// Such as "Builds for sm_80 with LLVM 15 to 22".
    pub headline: String,
    /// What could keep the output from building, though it is no error. Each completes "Unchecked:".
    pub unchecked: Vec<String>,
}

impl Verdict {
    pub fn in_doubt(unchecked: Vec<String>) -> Self {
        Self { tone: Tone::Doubt, headline: "No error found, but it may not build".to_owned(), unchecked }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Tone {
    Good,
    Doubt,
    Bad,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub first: usize,
    pub count: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Page<T> {
    pub total: usize,
    pub first: usize,
    pub rows: Vec<T>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct View {
    pub mode: Mode,
    /// The folds that are open. A fold has the index of the change after it.
    pub unfolded: Vec<usize>,
    /// How many columns a line has before it wraps.
    pub wrap_at: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Mode {
    #[default]
    Unified,
    Split,
    /// The whole output.
    Output,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Row {
    /// It hides unchanged lines, or else the linked code.
    Fold {
        index: usize,
        lines: usize,
        is_linked: bool,
    },
    Lines {
        old: Option<Line>,
        new: Option<Line>,
        is_changed: bool,
        height: usize,
    },
}

impl Row {
    /// How many lines it takes on the screen.
    pub fn height(&self) -> usize {
        if let Self::Lines { height, .. } = self { *height } else { 1 }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub number: usize,
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Piece {
    pub text: String,
    pub class: Option<Class>,
    /// An edit takes it away, or brings it.
    pub is_marked: bool,
}

/// How many lines on the screen are above a row, once `unfold` is open.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub top: usize,
    pub unfold: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RenameRow {
    pub from: String,
    pub to: String,
    pub demangled: Option<String>,
    pub kind: String,
    pub is_exported: bool,
    pub uses: usize,
    pub reason: String,
    pub line: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SubstitutionRow {
    pub from: String,
    pub to: String,
    pub is_wrapped: bool,
    pub signature: String,
    pub calls: usize,
    pub note: Option<String>,
    pub line: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub rule: String,
    /// `fixed`, or else the severity.
    pub level: String,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
    pub message: String,
    pub help: Option<String>,
    pub remedy: Option<Setting>,
    /// Its function and its place in the source, in words.
    pub origin: Option<String>,
    pub lasting_fix: Option<String>,
}

impl From<&Diagnostic> for Finding {
    fn from(found: &Diagnostic) -> Self {
        let level = match found.severity {
            _ if found.fixed => "fixed",
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
        };
        Self {
            rule: found.rule.to_owned(),
            level: level.to_owned(),
            line: found.line,
            column: found.column,
            end_line: found.end_line,
            end_column: found.end_column,
            message: found.message.clone(),
            help: found.help.clone(),
            remedy: found.remedy().cloned(),
            origin: origin(found),
            lasting_fix: found.lasting_fix.clone(),
        }
    }
}

/// The user's text stands between backticks.
fn origin(found: &Diagnostic) -> Option<String> {
    let parts = [
        found.source.as_ref().map(|source| quoted(source.to_string())),
        found.function.as_ref().map(|name| format!("in {}", quoted(name))),
        found.inlined_from.as_ref().map(|inner| format!("inlined from {}", quoted(inner.to_string()))),
    ];
    Some(Vec::from_iter(parts.into_iter().flatten()).join(", ")).filter(|origin| !origin.is_empty())
}

/// The first findings of one rule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub rule: String,
    pub total: usize,
    /// All are minor, and no more of them were asked for. One line shows them.
    pub is_brief: bool,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LogReading {
    pub explanations: Vec<Explanation>,
    /// What the log shows of the toolchain, and the options do not say yet.
    pub offers: Vec<Setting>,
    /// The releases that the log shows, such as `LLVM 19`, if they do not take the output.
    pub refusing_tools: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    /// The tool's message.
    pub message: String,
    /// The line of the input that it leads to.
    pub line: Option<usize>,
    /// The first of the findings that fit it equally well.
    pub findings: Vec<Finding>,
    /// How many more there are.
    pub more_findings: usize,
    /// The message says too little to be sure of those findings.
    pub is_doubtful: bool,
    /// What to give a tool that ran without a GPU's name.
    pub missing_flag: Option<String>,
    /// The text no longer has what it was about.
    pub is_outdated: bool,
    /// Its finding is no error for the chosen options, and is not repaired either.
    pub is_unresolved: bool,
    /// The rules that know the message.
    pub rules: Vec<String>,
}

/// What the editor shows for the word between two columns: lines of code, each with a remark.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hover {
    pub column: usize,
    pub end_column: usize,
    pub rows: Vec<(String, String)>,
}
