//! The text in the editor with its name and options, and where it is kept.
//!
//! The user's own text is kept in the history. An example or a link's text is not, until it is edited: the
//! address holds it, with any change to its options.

use js_sys::Uint8Array;
use ptxfix::Options;
use ptxfix_view::stored::Work;
use wasm_bindgen::prelude::Closure;
use web_sys::Element;
use yew::html::Scope;

use crate::app::{App, Msg};
use crate::glue::{self, Editor, Engine};
use crate::history::History;
use crate::loading::{self, Origin, Source, Text};

/// From this size on, the work that an edit brings waits for a longer pause in the typing.
const LARGE: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Unsaved {
    Failed,
    Removed,
}

pub struct Input {
    pub editor: Editor,
    /// The element that the editor lives in.
    pub element: Element,
    pub name: Option<String>,
    pub options: Options,
    /// Changes when another text takes this one's place.
    pub id: usize,
    /// A demo has none.
    pub history: Option<History>,
    /// What the load in progress is doing.
    pub loading: Option<String>,
    /// Why the history lacks the user's text, if it does.
    pub unsaved: Option<Unsaved>,
    /// In a demo: the address of its text in the playground.
    pub playground: Option<String>,
    is_own: bool,
    is_blank: bool,
    /// There are changes that no save has begun on.
    is_changed: bool,
    pending_saves: usize,
    /// Counts the loads and the new texts. Only the newest of them may end up in the editor.
    newest_load: usize,
}

impl Input {
    pub fn new(link: &Scope<App>) -> Self {
        let (element, on_removed) = (glue::editor_box(), link.callback(|()| Msg::Removed));
        let link = link.clone();
        let on_edit =
            Closure::<dyn Fn(bool)>::new(move |is_new_text| link.send_message(Msg::Edited { is_new_text }));
        Self {
            editor: Editor::new(&element, &on_edit.into_js_value()),
            element,
            name: None,
            options: Options::default(),
            id: 0,
            history: (!glue::is_embedded()).then(|| History::new(move || on_removed.emit(()))),
            loading: None,
            unsaved: None,
            playground: None,
            is_own: false,
            is_blank: true,
            is_changed: false,
            pending_saves: 0,
            newest_load: 0,
        }
    }

    pub fn is_large(&self) -> bool {
        self.editor.size() > LARGE
    }

    /// Whether the text is empty or one of our examples, as of the last load or edit.
    pub fn is_blank(&self) -> bool {
        self.is_blank
    }

    pub fn is_saving(&self) -> bool {
        self.is_changed || self.pending_saves > 0
    }

    /// Whether leaving now could lose the text. A closing page gets a small write through, and not a large one.
    pub fn is_at_risk(&self) -> bool {
        self.unsaved == Some(Unsaved::Failed) || self.is_large() && self.is_saving()
    }

    pub fn work(&self) -> Work {
        Work { text: self.editor.bytes().to_vec(), name: self.name.clone(), options: self.options.clone() }
    }

    pub fn load(&mut self, link: &Scope<App>, source: Source, engine: &Engine) {
        // Going back from a link leads to the user's own text.
        let source = if matches!(source, Source::Link) && !self.is_own { Source::Start } else { source };
        self.newest_load += 1;
        self.loading = Some(source.progress());
        let (number, loaded) =
            (self.newest_load, loading::fetch(source, self.history.clone(), engine.clone()));
        link.send_future(async move { Msg::Loaded(number, loaded.await) });
    }

    /// Tells whether the load with this number is still wanted.
    pub fn end_load(&mut self, number: usize) -> bool {
        self.loading.take_if(|_| number == self.newest_load).is_some()
    }

    pub fn put(&mut self, link: &Scope<App>, Text { bytes, name, options, origin, .. }: Text) {
        self.save(link);
        self.is_blank = matches!(origin, Origin::Example | Origin::LinkedExample) || bytes.length() == 0;
        self.editor.load(&bytes, self.is_blank && !glue::is_embedded());
        self.begin(if let Origin::History { entry, .. } = &origin { Some(entry) } else { None });
        self.name = name;
        self.options = options.unwrap_or_else(|| self.options.clone());
        self.is_own = matches!(origin, Origin::File | Origin::History { .. });
        // Saving is what makes a text this tab's last, so it also follows a pick from the history.
        self.is_changed = matches!(origin, Origin::File | Origin::History { is_picked: true, .. });
        if matches!(origin, Origin::Example | Origin::File | Origin::History { is_picked: true, .. }) {
            leave_link();
        }
    }

    fn begin(&mut self, entry: Option<&wasm_bindgen::JsValue>) {
        self.id += 1;
        (self.name, self.unsaved) = (None, None);
        self.history.iter().for_each(|history| history.turn_to(entry));
    }

    pub fn note_edit(&mut self, link: &Scope<App>, is_new_text: bool) {
        if is_new_text {
            if self.is_changed && self.is_own {
                self.write(link, &self.editor.bytes_before_edit());
            }
            self.begin(None);
            self.newest_load += 1;
            self.loading = None;
        }
        leave_link();
        (self.is_own, self.is_changed, self.is_blank) = (true, true, self.editor.size() == 0);
        if !self.is_large() {
            self.save(link);
        }
    }

    pub fn set_options(&mut self, options: Options) {
        (self.options, self.is_changed) = (options, true);
    }

    pub fn set_name(&mut self, name: String) {
        (self.name, self.is_changed) = (Some(name).filter(|name| !name.trim().is_empty()), true);
    }

    pub fn save(&mut self, link: &Scope<App>) {
        let is_changed = std::mem::take(&mut self.is_changed);
        if self.history.is_none() {
            self.playground =
                self.work().to_fragment().ok().map(|fragment| glue::address(&format!("./#{fragment}")));
        } else if is_changed && self.is_own {
            self.write(link, &self.editor.bytes());
        } else if is_changed && let Ok(fragment) = self.work().to_fragment() {
            glue::set_fragment(&fragment);
        }
    }

    fn write(&mut self, link: &Scope<App>, bytes: &Uint8Array) {
        let Some(history) = &self.history else { return };
        self.pending_saves += 1;
        let saved = history.save(bytes, self.name.clone(), &self.options);
        link.send_future(async { Msg::Saved { has_failed: saved.await.is_err() } });
    }

    pub fn end_save(&mut self, has_failed: bool) {
        self.pending_saves -= 1;
        self.unsaved = has_failed.then_some(Unsaved::Failed);
    }
}

/// The link in the address bar no longer describes the text.
fn leave_link() {
    if !glue::is_embedded() && !glue::fragment().is_empty() {
        glue::set_fragment("");
    }
}
