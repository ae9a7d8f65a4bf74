//! The messages between the page and its worker.

use ptxfix::Class;
use ptxfix::{Diagnostic, Language, Severity};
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
    /// Gives an [`Explanation`] of each error in this log, and in the one pasted with the code.
    Explain { log: String },
    /// Gives the [`Hover`] at a place of the input, if there is one.
    Describe { line: usize, column: usize },
    /// Gives bytes.
    Export { format: Format, name: String },
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Reply {
    Rows(Page<Row>),
    Place(Option<Place>),
    Renames(Page<RenameRow>),
    Substitutions(Page<SubstitutionRow>),
    Findings(Vec<Finding>),
    Explanations(Vec<Explanation>),
    Hover(Option<Hover>),
    Bytes(Vec<u8>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Format {
    Text,
    Patch,
    Report,
    Markdown,
}

/// What a run answers with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub language: Language,
    pub changes: usize,
    pub repairs: usize,
    pub errors: usize,
    pub warnings: usize,
    pub findings: usize,
    pub renames: usize,
    pub substitutions: usize,
    /// Who supplies the external functions, and the first few of each supplier's.
    pub providers: Vec<(String, usize, Vec<String>)>,
    pub needs_libdevice: bool,
    pub next_steps: Vec<String>,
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
    Fold { index: usize, lines: usize },
    Lines { old: Option<Line>, new: Option<Line>, is_changed: bool },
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

/// A row, once `unfold` is open.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub row: usize,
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
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    /// The tool's message.
    pub message: String,
    /// The line of the input that it leads to.
    pub line: Option<usize>,
    pub finding: Option<Finding>,
}

/// What the editor shows for the word between two columns: lines of code, each with a remark.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hover {
    pub column: usize,
    pub end_column: usize,
    pub rows: Vec<(String, String)>,
}
