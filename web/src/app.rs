//! The page's state, and what changes it.

use ptxfix::highlight;
use ptxfix::{Language, Options};
use ptxfix_view::MAX_PAGE_INPUT;
use ptxfix_view::stored::Work;
use wasm_bindgen::prelude::*;
use web_sys::{Element, File};
use yew::prelude::*;

use crate::engine::{Run, to_js};
use crate::export::{self, Export};
use crate::glue::{self, Editor, Engine};
use crate::notice::Notice;
use crate::text::css_class;
use crate::{examples, page, storage};

const TOO_LARGE: &str = "The page takes up to 128 MiB. For more, use the command line: `ptxfix FILE -o OUT`.";
const HELD: &str = "The page stopped while it last worked on this text, so it has not run it again.";

/// A line of the input to show in the diff. Each request differs from the one before.
#[derive(Clone, Copy, PartialEq)]
pub struct Jump {
    pub line: usize,
    serial: usize,
}

pub enum Msg {
    Edited {
        is_new_text: bool,
    },
    /// No edit has come since the one with this number.
    Settled(usize),
    Finished(usize, Result<Option<Run>, String>),
    /// The worker died, and the outcome with it.
    Crashed(String),
    Retry,
    Options(Options),
    Example(&'static str),
    FollowLink,
    Open(File),
    Opened(String, Replaced),
    /// A file that did not open.
    Refused(String),
    Undo,
    Export(Export),
    Copy(String, &'static str),
    Share,
    Jump {
        line: usize,
        column: usize,
        takes_focus: bool,
    },
    Notify(Notice),
    Expire(Notice),
    Dismiss,
    Leave,
}

/// What a load replaced.
pub struct Replaced {
    snapshot: JsValue,
    name: Option<String>,
    options: Options,
}

pub struct App {
    engine: Engine,
    editor: Editor,
    /// The element that the editor lives in.
    pub editor_box: Element,
    pub name: Option<String>,
    pub options: Options,
    /// The last run, or why there is none.
    pub run: Result<Run, String>,
    pub notice: Option<Notice>,
    pub jump: Option<Jump>,
    pub text_id: usize,
    /// In a demo: the address of its text in the playground.
    pub playground: Option<String>,
    /// Counts the changes to the input and the options.
    revision: usize,
    finished_revision: usize,
    /// How many files are being read. Each one ends in a new run.
    opening: usize,
    /// The text is an example or a link's, as it came. It is not saved over the draft.
    is_borrowed: bool,
    replaced: Option<Replaced>,
    waiting_export: Option<Export>,
    coloured_as: Option<Language>,
}

pub fn listen(event: &str, callback: impl Fn() + 'static) {
    glue::listen(event, &Closure::<dyn Fn()>::new(callback).into_js_value());
}

impl App {
    /// Whether `run` and the editor's marks belong to an earlier input or to other options.
    pub fn is_busy(&self) -> bool {
        self.revision != self.finished_revision || self.opening > 0
    }

    pub fn is_held(&self) -> bool {
        self.run.as_ref().is_err_and(|reason| reason == HELD)
    }

    fn work(&self) -> Work {
        Work { text: self.editor.text(), name: self.name.clone(), options: self.options.clone() }
    }

    fn current(&self) -> Replaced {
        Replaced { snapshot: self.editor.snapshot(), name: self.name.clone(), options: self.options.clone() }
    }

    fn put(&mut self, Work { text, name, options }: Work) {
        self.editor.load(&text);
        (self.name, self.options) = (name, options);
        self.text_id += 1;
    }

    /// Offers to undo a load. After several in a row, the user's own text is the one to come back.
    fn offer_undo(&mut self, replaced: Replaced, message: String) {
        if !self.is_borrowed || self.replaced.is_none() {
            self.replaced = Some(replaced);
        }
        self.notice = Some(Notice::Undoable(message));
    }

    fn borrow(&mut self, ctx: &Context<Self>, work: Work, what: &str) {
        self.save();
        self.offer_undo(self.current(), format!("Loaded {what}."));
        self.put(work);
        self.is_borrowed = true;
        self.start(ctx);
    }

    /// The text is now the user's own, and the link in the address bar no longer describes it.
    fn adopt(&mut self) {
        self.is_borrowed = false;
        if !glue::is_embedded() && !glue::fragment().is_empty() {
            glue::set_fragment("");
        }
    }

    fn save(&self) {
        if !self.is_borrowed && self.editor.size() <= storage::LARGEST_DRAFT {
            storage::save(&self.work());
        }
    }

    fn start(&mut self, ctx: &Context<Self>) {
        self.revision += 1;
        let revision = self.revision;
        if self.editor.size() > MAX_PAGE_INPUT {
            return ctx.link().send_message(Msg::Finished(revision, Err(TOO_LARGE.to_owned())));
        }
        let run =
            Run::start(self.engine.clone(), self.editor.source(), self.options.clone(), self.name.clone());
        ctx.link().send_future(async move { Msg::Finished(revision, run.await) });
        self.save();
        if glue::is_embedded() {
            self.playground =
                self.work().to_fragment().ok().map(|fragment| glue::address(&format!("./#{fragment}")));
        }
    }

    fn finish(&mut self, ctx: &Context<Self>, run: Result<Run, String>) {
        storage::end_start();
        // Not sooner, or the offline copy would share the connection with what the user is waiting for.
        if self.finished_revision == 0 && !glue::is_embedded() {
            glue::keep_offline();
        }
        self.finished_revision = self.revision;
        self.show(run);
        if let Some(export) = self.waiting_export.take().filter(|_| self.run.is_ok()) {
            ctx.link().send_message(Msg::Export(export));
        }
    }

    fn show(&mut self, run: Result<Run, String>) {
        self.run = run;
        let Ok(run) = &self.run else { return self.editor.mark(&js_sys::Array::new()) };
        let language = run.summary.language;
        if self.coloured_as.replace(language) != Some(language) {
            self.editor.colour(
                &Closure::<dyn Fn(String) -> JsValue>::new(move |line: String| colours(&line, language))
                    .into_js_value(),
            );
        }
        self.editor.mark(&run.marks);
        self.editor.describe_with(&run.describer());
    }

    fn open(&mut self, ctx: &Context<Self>, file: File) {
        self.opening += 1;
        self.save();
        let (editor, engine, replaced) = (self.editor.clone(), self.engine.clone(), self.current());
        let opened = async move {
            if file.size() > MAX_PAGE_INPUT as f64 {
                return Err(TOO_LARGE.to_owned());
            }
            let unreadable = |_| "The browser could not read it. Is it a folder?".to_owned();
            if glue::may_be_binary(&file).await.map_err(unreadable)?.is_truthy() {
                // The core knows what it is, and what to do with it.
                Run::start(engine, file.clone().into(), Options::default(), None).await?;
            }
            editor.open(&file).await.map_err(unreadable)?;
            Ok(Msg::Opened(file.name(), replaced))
        };
        ctx.link().send_future(async {
            opened.await.unwrap_or_else(|reason| Msg::Refused(format!("The file was not opened. {reason}")))
        });
    }

    /// Loads the link in the address bar, and tells whether it held any work.
    fn follow_link(&mut self, ctx: &Context<Self>) -> bool {
        match Work::from_fragment(&glue::fragment()) {
            Ok(Some(work)) => {
                self.borrow(ctx, work, "the link's text and options");
                return true;
            }
            Ok(None) => {}
            Err(reason) => self.notice = Some(Notice::Problem(reason.to_owned())),
        }
        false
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

impl Component for App {
    type Message = Msg;
    type Properties = ();

    fn create(ctx: &Context<Self>) -> Self {
        let on_edit = ctx.link().callback(|is_new_text| Msg::Edited { is_new_text });
        let editor_box = glue::editor_box();
        let editor = Editor::new(
            &editor_box,
            &Closure::<dyn Fn(bool)>::new(move |is_new_text| on_edit.emit(is_new_text)).into_js_value(),
        );
        let on_crash = ctx.link().callback(Msg::Crashed);
        let engine =
            Engine::new(&Closure::<dyn Fn(String)>::new(move |reason| on_crash.emit(reason)).into_js_value());
        let (on_link, on_leave) =
            (ctx.link().callback(|()| Msg::FollowLink), ctx.link().callback(|()| Msg::Leave));
        listen("hashchange", move || on_link.emit(()));
        listen("pagehide", move || on_leave.emit(()));

        let mut app = Self {
            engine,
            editor,
            editor_box,
            name: None,
            options: Options::default(),
            run: Err("Starting…".to_owned()),
            notice: None,
            jump: None,
            text_id: 0,
            playground: None,
            revision: 0,
            finished_revision: 0,
            opening: 0,
            is_borrowed: true,
            replaced: None,
            waiting_export: None,
            coloured_as: None,
        };
        let was_clean = storage::begin_start();
        let draft = storage::draft().and_then(|draft| {
            draft.inspect_err(|reason| app.notice = Some(Notice::Problem((*reason).to_owned()))).ok()
        });
        let has_draft = draft.is_some();
        app.put(draft.unwrap_or_else(examples::tour));
        if app.follow_link(ctx) {
            app.notice.take_if(|_| !has_draft);
        } else if was_clean || !has_draft {
            app.start(ctx);
        } else {
            app.run = Err(HELD.to_owned());
        }
        app
    }

    fn update(&mut self, ctx: &Context<Self>, message: Msg) -> bool {
        match message {
            Msg::Edited { is_new_text } => {
                self.adopt();
                if is_new_text {
                    self.name = None;
                    self.text_id += 1;
                }
                self.revision += 1;
                let (revision, pause) = (self.revision, if self.editor.size() > 1 << 20 { 400 } else { 40 });
                ctx.link().send_future(async move {
                    glue::after(pause).await;
                    Msg::Settled(revision)
                });
            }
            Msg::Settled(revision) if revision == self.revision => self.start(ctx),
            Msg::Finished(revision, run) if revision == self.revision => {
                // Only a look at a binary file supersedes the newest run, and a run follows that.
                let Some(run) = run.transpose() else { return false };
                self.finish(ctx, run);
            }
            Msg::Settled(_) | Msg::Finished(..) => return false,
            Msg::Crashed(reason) => self.show(Err(reason)),
            Msg::Retry => self.start(ctx),
            Msg::Options(options) => {
                self.options = options;
                // Trying options on an example is no reason to lose the draft.
                if self.replaced.is_none() {
                    self.adopt();
                }
                glue::set_fragment("");
                self.start(ctx);
            }
            Msg::Example(rule) => {
                glue::set_fragment("");
                self.borrow(ctx, examples::of(rule), "the example");
            }
            Msg::FollowLink => _ = self.follow_link(ctx),
            Msg::Open(file) => self.open(ctx, file),
            Msg::Opened(name, replaced) => {
                self.opening -= 1;
                self.offer_undo(replaced, format!("Opened {name}."));
                self.name = Some(name);
                self.text_id += 1;
                self.adopt();
                self.start(ctx);
            }
            Msg::Refused(reason) => {
                self.opening -= 1;
                self.notice = Some(Notice::Problem(reason));
                self.start(ctx);
            }
            Msg::Undo => {
                let Some(Replaced { snapshot, name, options }) = self.replaced.take() else { return false };
                self.editor.restore(&snapshot);
                (self.name, self.options, self.notice) = (name, options, None);
                self.text_id += 1;
                self.adopt();
                self.start(ctx);
            }
            Msg::Export(export) => match self.run.clone() {
                Ok(run) if !self.is_busy() => {
                    let name = self.name.clone();
                    ctx.link().send_future(async move { Msg::Notify(export.perform(run, name).await) });
                }
                _ => self.waiting_export = Some(export),
            },
            Msg::Copy(text, what) => {
                ctx.link().send_future(async move { Msg::Notify(export::copy(text.into(), what).await) })
            }
            Msg::Share => {
                let work = self.work();
                ctx.link().send_future(async { Msg::Notify(export::share(work).await) });
            }
            Msg::Jump { line, column, takes_focus } => {
                self.editor.go_to(line, column, takes_focus);
                self.jump = Some(Jump { line, serial: self.jump.map_or(0, |jump| jump.serial + 1) });
            }
            Msg::Notify(notice) => {
                self.notice = Some(notice.clone());
                if matches!(notice, Notice::Done(_)) {
                    ctx.link().send_future(async {
                        glue::after(3000).await;
                        Msg::Expire(notice)
                    });
                }
            }
            Msg::Expire(notice) => _ = self.notice.take_if(|shown| *shown == notice),
            Msg::Dismiss => self.notice = None,
            Msg::Leave => {
                if self.is_busy() {
                    self.save();
                }
                // Leaving is no crash.
                storage::end_start();
            }
        }
        true
    }

    fn view(&self, ctx: &Context<Self>) -> Html {
        page::view(self, ctx.link())
    }
}
