//! Runs the engine on the input, and holds the newest result.

use ptxfix::{Language, highlight};
use ptxfix_view::MAX_PAGE_INPUT;
use wasm_bindgen::prelude::*;
use yew::html::Scope;

use crate::app::{App, Msg};
use crate::engine::{Failure, Run, to_js};
use crate::glue::{self, Editor, Engine};
use crate::input::Input;
use crate::loading;
use crate::text::css_class;

pub const TOO_LARGE: &str =
    "The page takes up to 128 MiB. For more, use the command line: `ptxfix FILE -o OUT`.";
const HELD: &str = "The page stopped while it last worked on this text, so it has not run it again.";

pub struct Runs {
    pub engine: Engine,
    /// The last run, or why there is none.
    pub last: Result<Run, Failure>,
    /// Counts the changes to the input and the options.
    revision: usize,
    finished_revision: usize,
    coloured_as: Option<Language>,
}

impl Runs {
    pub fn new(link: &Scope<App>) -> Self {
        let link = link.clone();
        let on_failure = Closure::<dyn Fn(JsValue)>::new(move |failure: JsValue| {
            link.send_message(Msg::Failed(failure.into()))
        });
        Self {
            engine: Engine::new(&on_failure.into_js_value()),
            last: Err(Failure::refusal("Starting…")),
            revision: 0,
            finished_revision: 0,
            coloured_as: None,
        }
    }

    pub fn is_stale(&self) -> bool {
        self.revision != self.finished_revision
    }

    /// It is false until the first text has come, and while that is held back.
    pub fn has_started(&self) -> bool {
        self.revision > 0
    }

    pub fn is_newest(&self, revision: usize) -> bool {
        revision == self.revision
    }

    /// Waits for the user to stop typing, unless the text is small and the engine idle.
    pub fn await_pause(&mut self, link: &Scope<App>, input: &Input) {
        let can_start = !self.is_stale() && !input.is_large();
        self.revision += 1;
        let (revision, pause) = (self.revision, if input.is_large() { 400 } else { 40 });
        if can_start {
            return link.send_message(Msg::Settled(revision));
        }
        link.send_future(async move {
            glue::after(pause).await;
            Msg::Settled(revision)
        });
    }

    pub fn start(&mut self, link: &Scope<App>, input: &Input) {
        self.revision += 1;
        let revision = self.revision;
        if input.editor.size() > MAX_PAGE_INPUT {
            return link.send_message(Msg::Finished(revision, Err(Failure::refusal(TOO_LARGE))));
        }
        let run =
            Run::start(self.engine.clone(), input.editor.bytes(), input.options.clone(), input.name.clone());
        link.send_future(async move { Msg::Finished(revision, run.await) });
    }

    pub fn hold(&mut self) {
        self.last = Err(Failure::passing(HELD.to_owned()));
    }

    /// Takes nothing for a run that a newer one has superseded.
    pub fn finish(&mut self, run: Result<Option<Run>, Failure>, editor: &Editor) {
        let Some(run) = run.transpose() else { return };
        loading::end_start();
        // Not sooner, or the offline copy would share the connection with what the user is waiting for.
        if self.finished_revision == 0 && !glue::is_embedded() {
            glue::keep_offline();
        }
        self.finished_revision = self.revision;
        self.show(run, editor);
    }

    pub fn show(&mut self, run: Result<Run, Failure>, editor: &Editor) {
        self.last = run;
        let Ok(run) = &self.last else { return editor.mark(&js_sys::Array::new()) };
        let language = run.summary.language;
        if self.coloured_as.replace(language) != Some(language) {
            editor.colour(
                &Closure::<dyn Fn(String) -> JsValue>::new(move |line: String| colours(&line, language))
                    .into_js_value(),
            );
        }
        editor.mark(&run.marks);
        editor.describe_with(&run.describer());
    }
}

/// The coloured stretches of a line, as the editor counts them: in UTF-16 units.
fn colours(line: &str, language: Language) -> JsValue {
    let units = |offset: usize| {
        if line.is_ascii() { offset } else { line[..line.ceil_char_boundary(offset)].encode_utf16().count() }
    };
    let stretches = highlight(line.as_bytes(), language)
        .into_iter()
        .map(|(range, class)| (units(range.start), units(range.end), css_class(class)));
    to_js(&stretches.filter(|(start, end, _)| start < end).collect::<Vec<_>>())
}
