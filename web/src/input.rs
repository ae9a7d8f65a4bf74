//! The text in the editor with its name and options, and where it is kept.
//!
//! The user's own text is kept in the history. An example or a link's text is not, until it is edited: the
//! address holds it, with any change to its options.

use js_sys::Uint8Array;
use ptxfix::Options;
use ptxfix_view::stored::Work;
use wasm_bindgen::prelude::{Closure, JsValue};
use web_sys::Element;
use yew::html::Scope;

use crate::app::{App, Msg};
use crate::glue::{self, Editor, Engine};
use crate::history::History;
use crate::loading::{self, Origin, Source, Text};
use crate::saves::Saves;

/// From this size on, the work that an edit brings waits for a longer pause in the typing.
const LARGE: usize = 1 << 20;

const DISCARD_REPLACED: &str = "The text that you have just replaced could not be saved: the browser's storage is \
    full or blocked. Discard it? Cancel puts it back in place of the new text.";

/// How much of the text an edit has taken away, as `web/glue/extent.ts` measures it.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Part,
    /// The old text keeps its entry in the history. What is left keeps the file's name.
    Most,
    /// It is another text now.
    All,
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
    pub saves: Saves,
    /// In a demo: the address of its text in the playground.
    pub playground: Option<String>,
    is_own: bool,
    is_blank: bool,
    /// There are changes that no save has begun on.
    is_changed: bool,
    /// Counts the loads and the new texts. Only the newest of them may end up in the editor.
    newest_load: usize,
}

impl Input {
    pub fn new(link: &Scope<App>) -> Self {
        let (element, on_removed) = (glue::editor_box(), link.callback(Msg::Removed));
        let link = link.clone();
        let on_edit = Closure::<dyn Fn(String)>::new(move |extent: String| {
            link.send_message(Msg::Edited(match &extent[..] {
                "part" => Extent::Part,
                "most" => Extent::Most,
                _ => Extent::All,
            }))
        });
        Self {
            editor: Editor::new(&element, &on_edit.into_js_value()),
            element,
            name: None,
            options: Options::default(),
            id: 0,
            history: (!glue::is_embedded()).then(|| History::new(move |why| on_removed.emit(why))),
            loading: None,
            saves: Saves::default(),
            playground: None,
            is_own: false,
            is_blank: true,
            is_changed: false,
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
        self.is_changed || self.saves.is_pending()
    }

    /// Whether leaving now could lose the text. A closing page gets a small write through, and not a large one.
    fn is_at_risk(&self) -> bool {
        self.saves.is_only_in_editor() || self.saves.holds_last_copy() || self.is_large() && self.is_saving()
    }

    /// Sets whether the user is asked before the page is left, and before the text is replaced.
    pub fn guard(&self) {
        glue::ask_before_leaving(self.is_at_risk());
        self.editor.ask_before_replacing(self.saves.is_only_in_editor());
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

    /// Asks the user, if putting this text in would lose the present one. A rescue has had its own question.
    pub fn may_put(&self, text: &Text) -> bool {
        let may_put = matches!(text.origin, Origin::Rescued) || self.editor.may_replace();
        if !may_put {
            leave_link();
        }
        may_put
    }

    pub fn put(&mut self, link: &Scope<App>, Text { bytes, name, options, origin, .. }: Text) {
        self.save(link);
        if matches!(origin, Origin::Rescued) {
            self.saves.give_up();
        }
        self.forget_kernels();
        self.is_blank = matches!(origin, Origin::Example | Origin::LinkedExample) || bytes.length() == 0;
        self.editor.load(&bytes, self.is_blank && !glue::is_embedded());
        self.begin(if let Origin::History { entry, .. } = &origin { Some(entry) } else { None });
        self.name = name;
        self.options = options.unwrap_or_else(|| self.options.clone());
        self.is_own = matches!(origin, Origin::File | Origin::Rescued | Origin::History { .. });
        self.is_changed = matches!(origin, Origin::File | Origin::Rescued);
        if self.is_changed || matches!(origin, Origin::Example | Origin::History { is_picked: true, .. }) {
            leave_link();
        }
    }

    /// The kernels' names belong to the module that is about to leave the editor. Those that were given while it was
    /// blank are meant for the next one.
    fn forget_kernels(&mut self) {
        if !self.is_blank {
            self.options.kernel.clear();
        }
    }

    fn begin(&mut self, entry: Option<&JsValue>) {
        self.id += 1;
        self.name = None;
        self.turn_to(entry);
    }

    /// Leaves the entry that saving has written to as it is.
    fn turn_to(&mut self, entry: Option<&JsValue>) {
        self.saves.turn_away();
        self.history.iter().for_each(|history| history.turn_to(entry));
    }

    pub fn note_edit(&mut self, link: &Scope<App>, extent: Extent) {
        if extent != Extent::Part && self.is_changed && self.is_own {
            self.write(link, self.editor.bytes_before_edit());
        }
        match extent {
            Extent::Part => {}
            Extent::Most => self.turn_to(None),
            Extent::All => {
                self.forget_kernels();
                self.begin(None);
                self.newest_load += 1;
                self.loading = None;
            }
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
            let fragment = self.work().to_fragment().ok();
            fragment.iter().filter(|_| is_changed).for_each(|fragment| glue::set_fragment(fragment));
            self.playground = fragment.map(|fragment| glue::address(&format!("./#{fragment}")));
        } else if is_changed && self.is_own {
            self.write(link, self.editor.bytes());
        } else if is_changed && let Ok(fragment) = self.work().to_fragment() {
            glue::set_fragment(&fragment);
        }
    }

    fn write(&mut self, link: &Scope<App>, bytes: Uint8Array) {
        let Some(history) = &self.history else { return };
        let (number, name, options) = (self.saves.start(), self.name.clone(), self.options.clone());
        let saved = history.save(&bytes, name.clone(), &options);
        let text = Text { bytes, name, options: Some(options), origin: Origin::Rescued, is_held: false };
        link.send_future(async move { Msg::Saved { number, failed: saved.await.is_err().then_some(text) } });
    }

    /// Gives the text of a failed write back, if it has been replaced meanwhile and the user still wants it.
    pub fn end_save(&mut self, number: usize, failed: Option<Text>) -> Option<Text> {
        let failed = failed.filter(|text| text.bytes.length() > 0);
        let was_last_copy = self.saves.end(number, failed.is_some());
        failed.filter(|_| was_last_copy && !glue::ask(DISCARD_REPLACED))
    }
}

/// The link in the address bar no longer describes the text.
fn leave_link() {
    if !glue::is_embedded() && !glue::fragment().is_empty() {
        glue::set_fragment("");
    }
}
