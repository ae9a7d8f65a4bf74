//! Gets a text from wherever the user has pointed: an example, a link, a file or the history.

use js_sys::Uint8Array;
use ptxfix::Options;
use ptxfix_view::MAX_PAGE_INPUT;
use ptxfix_view::stored::{Linked, Work};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::File;

use crate::engine::Failure;
use crate::examples;
use crate::glue::{self, Engine};
use crate::history::History;
use crate::notice::Notice;
use crate::runs::TOO_LARGE;

/// Where earlier releases kept their one draft.
const DRAFT: &str = "ptxfix.draft";
/// Set while the tab starts on a kept text. If it is still there on the next start, the tab died.
const STARTING: &str = "ptxfix.starting";
/// A text of this size may be what the tab died of, even without a run.
const RISKY: u32 = 16 << 20;

pub enum Source {
    /// The link in the address bar, or else the tab's last text, or else the tour.
    Start,
    Example(&'static str),
    Link,
    File(File),
    /// The id of an entry of the history.
    Kept(String),
}

pub enum Origin {
    Example,
    Link,
    /// An example, in a link with other options.
    LinkedExample,
    File,
    /// It was replaced while it was being saved, and the save failed.
    Rescued,
    /// Unless the user has picked the entry, the page has started on it.
    History {
        entry: JsValue,
        is_picked: bool,
    },
}

pub struct Text {
    pub bytes: Uint8Array,
    pub name: Option<String>,
    /// Without any, those that are set stay.
    pub options: Option<Options>,
    pub origin: Origin,
    /// It is not to be run unasked.
    pub is_held: bool,
}

#[derive(Default)]
pub struct Loaded {
    pub text: Option<Text>,
    pub notice: Option<Notice>,
}

impl Source {
    pub fn progress(&self) -> String {
        if let Self::File(file) = self {
            format!("Opening {}…", file.name())
        } else {
            "Loading…".to_owned()
        }
    }
}

impl Text {
    fn of(Work { text, name, options }: Work, origin: Origin) -> Self {
        Self { bytes: text[..].into(), name, options: Some(options), origin, is_held: false }
    }
}

impl From<Result<Text, String>> for Loaded {
    fn from(text: Result<Text, String>) -> Self {
        match text {
            Ok(text) => Self { text: Some(text), notice: None },
            Err(reason) => Self { text: None, notice: Some(Notice::Problem(reason)) },
        }
    }
}

pub async fn fetch(source: Source, history: Option<History>, engine: Engine) -> Loaded {
    match (source, history) {
        (Source::Start, Some(history)) => start(&history).await,
        (Source::Start, None) => {
            // A demo never shows our sample in place of the author's code.
            let Loaded { text, notice } = link();
            Loaded { text: text.or_else(|| Some(Text::of(Work::default(), Origin::Link))), notice }
        }
        (Source::Example(text), _) => Ok(Text::of(examples::of(text), Origin::Example)).into(),
        (Source::Link, _) => link(),
        (Source::File(file), _) => open(&file, &engine)
            .await
            .map_err(|reason| format!("{} was not opened. {reason}", file.name()))
            .into(),
        (Source::Kept(id), Some(history)) => history.read(&id, true).await.into(),
        (Source::Kept(_), None) => Loaded::default(),
    }
}

fn link() -> Loaded {
    match Work::from_fragment(&glue::fragment()) {
        Ok(Some(Linked { work, problem })) => {
            let origin = if examples::has(&work.text) { Origin::LinkedExample } else { Origin::Link };
            Loaded { text: Some(Text::of(work, origin)), notice: problem.map(Notice::Problem) }
        }
        Ok(None) => Loaded::default(),
        Err(reason) => Err(reason.to_owned()).into(),
    }
}

async fn open(file: &File, engine: &Engine) -> Result<Text, String> {
    if file.size() > MAX_PAGE_INPUT as f64 {
        return Err(TOO_LARGE.to_owned());
    }
    // The editor holds the page up while it takes in a large text.
    glue::painted().await;
    let bytes = glue::bytes_of(file).await.map_err(|_| "The browser could not read it. Is it a folder?")?;
    let mut bytes: Uint8Array = bytes.unchecked_into();
    if glue::is_bitcode(&bytes) {
        let text =
            glue::bitcode_to_text(&bytes).await.map_err(|refusal| refusal.as_string().unwrap_or_default())?;
        bytes = text.unchecked_into();
        if bytes.length() as usize > MAX_PAGE_INPUT {
            return Err(TOO_LARGE.to_owned());
        }
    } else if glue::may_be_binary(&bytes) {
        // The core knows what it is, and what to do with it.
        engine.try_out(&bytes).await.map_err(|failure| Failure::from(failure).message)?;
    }
    Ok(Text { bytes, name: Some(file.name()), options: None, origin: Origin::File, is_held: false })
}

async fn start(history: &History) -> Loaded {
    let (draft, linked) = (migrate_draft(history).await, link());
    let notice = linked.notice.or(draft.notice);
    if linked.text.is_some() {
        return Loaded { text: linked.text, notice };
    }
    let last = match (draft.text, history.last().await) {
        (Some(draft), _) => Ok(draft).into(),
        (None, Some(id)) => guarded(history.read(&id, false).await).into(),
        (None, None) => Loaded::default(),
    };
    // Like a link, so that a bad one stays in the address bar with its message.
    let tour = || Text::of(examples::tour(), Origin::LinkedExample);
    Loaded { text: Some(last.text.unwrap_or_else(tour)), notice: notice.or(last.notice) }
}

/// Moves the draft into the history. Gives its text only where that fails.
async fn migrate_draft(history: &History) -> Loaded {
    let Some(draft) = glue::recall("local", DRAFT) else { return Loaded::default() };
    match Work::from_draft(&draft) {
        Ok(work) if history.adopt(&work).await => {
            glue::keep("local", DRAFT, None);
            Loaded::default()
        }
        Ok(work) => Ok(Text::of(work, Origin::Link)).into(),
        Err(reason) => Err(reason.to_owned()).into(),
    }
}

/// Keeps a text that took the tab down from doing so again.
fn guarded(text: Result<Text, String>) -> Result<Text, String> {
    let (text, has_died) = (text?, glue::recall("session", STARTING).is_some());
    if has_died && text.bytes.length() > RISKY {
        return Err("The page stopped while it last opened your text. It is in History.".to_owned());
    }
    glue::keep("session", STARTING, Some("1"));
    Ok(Text { is_held: has_died, ..text })
}

/// The start has got as far as a result.
pub fn end_start() {
    if !glue::is_embedded() {
        glue::keep("session", STARTING, None);
    }
}
