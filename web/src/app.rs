//! Takes the page's messages to the parts of its state: the input, the runs and the notice.

use ptxfix::{Options, Setting};
use ptxfix_view::protocol::Format;
use ptxfix_view::setting;
use yew::prelude::*;

use crate::engine::{Failure, Run};
use crate::error_box::ErrorLog;
use crate::export::{self, Export};
use crate::glue::{self, js_fn};
use crate::input::{Extent, Input};
use crate::libdevice::{self, Libdevice};
use crate::loading::{Loaded, Source, Text};
use crate::notice::Notice;
use crate::page;
use crate::runs::Runs;
use crate::saves::Unsaved;

const WRAP: &str = "ptxfix.wrap";

/// A line of the input to show in the diff. Each request differs from the one before.
#[derive(Clone, Copy, PartialEq)]
pub struct Jump {
    pub line: usize,
    serial: usize,
}

pub enum Msg {
    Load(Source),
    /// The load with this number has ended.
    Loaded(usize, Loaded),
    Edited(Extent),
    /// No edit has come since the one with this number.
    Settled(usize),
    Clear,
    Find,
    Options(Options),
    Set(Setting),
    Name(String),
    /// The write with this number has ended. If it has failed, this is its text.
    Saved {
        number: usize,
        failed: Option<Text>,
    },
    /// The history no longer has the text.
    Removed(Unsaved),
    Finished(usize, Result<Option<Run>, Failure>),
    /// The worker died, and the outcome with it.
    Failed(Failure),
    Retry,
    Libdevice(libdevice::Request),
    LibdeviceChanged(libdevice::Change),
    Log(String),
    Export(Export),
    Copy(String, &'static str),
    Share,
    Jump {
        line: usize,
        column: usize,
        takes_focus: bool,
    },
    Wrap(bool),
    Notify(Notice),
    Expire(Notice),
    Dismiss,
    Leave,
}

pub struct App {
    pub input: Input,
    pub runs: Runs,
    pub libdevice: Libdevice,
    log: ErrorLog,
    pub notice: Option<Notice>,
    pub jump: Option<Jump>,
    pub wraps: bool,
    /// It was asked for while the result was stale.
    waiting_export: Option<Export>,
}

impl App {
    /// Whether the result and the editor's marks belong to an earlier input or to other options.
    pub fn is_busy(&self) -> bool {
        self.runs.is_stale() || self.input.loading.is_some() || self.libdevice.pending > 0
    }

    /// What the error box holds, and how that relates to the text in the editor.
    pub fn error_log(&self) -> ErrorLog {
        ErrorLog { is_alone: self.input.is_blank() || self.runs.last.is_err(), ..self.log.clone() }
    }

    /// The text, its name or the options have changed, so a link that was made before no longer fits.
    fn note_change(&mut self) {
        self.notice.take_if(|notice| matches!(notice, Notice::Link { .. }));
    }

    fn set_options(&mut self, ctx: &Context<Self>, options: Options) {
        self.input.set_options(options);
        self.rerun(ctx);
    }

    fn rerun(&mut self, ctx: &Context<Self>) {
        self.note_change();
        self.runs.start(ctx.link(), &self.input);
        self.input.save(ctx.link());
    }

    fn take_in(&mut self, ctx: &Context<Self>, Loaded { text, notice }: Loaded) {
        if let Some(text) = text.filter(|text| self.input.may_put(text)) {
            let is_held = text.is_held;
            self.log.is_old |= !self.input.is_blank();
            self.notice = None;
            self.input.put(ctx.link(), text);
            if is_held { self.runs.hold() } else { self.rerun(ctx) }
        }
        notice.into_iter().for_each(|notice| ctx.link().send_message(Msg::Notify(notice)));
    }

    fn request_libdevice(&mut self, ctx: &Context<Self>, request: libdevice::Request) {
        self.libdevice.pending += 1;
        let change = request.perform(self.runs.engine.clone());
        ctx.link().send_future(async { Msg::LibdeviceChanged(change.await) });
    }

    fn change_libdevice(
        &mut self,
        ctx: &Context<Self>,
        libdevice::Change { is_linked, notice }: libdevice::Change,
    ) {
        self.libdevice.pending -= 1;
        self.libdevice.is_linked = is_linked.unwrap_or(self.libdevice.is_linked);
        if is_linked.is_some() && self.runs.has_started() {
            self.runs.start(ctx.link(), &self.input);
        }
        notice.into_iter().for_each(|notice| ctx.link().send_message(Msg::Notify(notice)));
    }

    fn export(&mut self, ctx: &Context<Self>, export: Export) {
        match self.runs.last.clone() {
            _ if self.is_busy() => self.waiting_export = Some(export),
            Ok(run) => {
                let (name, log) = (self.input.name.clone(), self.error_log().for_code().to_owned());
                ctx.link().send_future(async move { Msg::Notify(export.perform(run, name, log).await) });
            }
            Err(_) => self.notice = Some(Notice::Problem("There is no result to take.".to_owned())),
        }
    }
}

impl Component for App {
    type Message = Msg;
    type Properties = ();

    fn create(ctx: &Context<Self>) -> Self {
        let sending = |message: fn() -> Msg| {
            let link = ctx.link().clone();
            js_fn(move || link.send_message(message()))
        };
        glue::listen("hashchange", &sending(|| Msg::Load(Source::Link)));
        glue::listen("pagehide", &sending(|| Msg::Leave));
        glue::on_copy_key(&sending(|| Msg::Export(Export::Copy(Format::Clipboard))));

        let wraps = !glue::is_embedded() && glue::recall("local", WRAP).is_some();
        let (mut input, runs) = (Input::new(ctx.link()), Runs::new(ctx.link()));
        input.editor.wrap(wraps);
        input.load(ctx.link(), Source::Start, &runs.engine);
        let (libdevice, log) = Default::default();
        let mut app =
            Self { input, runs, libdevice, log, notice: None, jump: None, wraps, waiting_export: None };
        // A demo shows every reader the same result.
        if !glue::is_embedded() {
            app.request_libdevice(ctx, libdevice::Request::Restore);
        }
        app
    }

    fn update(&mut self, ctx: &Context<Self>, message: Msg) -> bool {
        let link = ctx.link();
        match message {
            Msg::Load(Source::File(file)) if libdevice::is_named_so(&file) && !glue::is_embedded() => {
                self.request_libdevice(ctx, libdevice::Request::Adopt(file))
            }
            Msg::Load(source) => self.input.load(link, source, &self.runs.engine),
            Msg::Loaded(number, loaded) => {
                if self.input.end_load(number) {
                    self.take_in(ctx, loaded);
                }
            }
            Msg::Edited(extent) => {
                self.log.is_old |= extent == Extent::All && !self.input.is_blank();
                self.note_change();
                self.input.note_edit(link, extent);
                self.runs.await_pause(link, &self.input);
            }
            Msg::Settled(revision) if self.runs.is_newest(revision) => self.rerun(ctx),
            Msg::Finished(revision, run) if self.runs.is_newest(revision) => {
                self.runs.finish(run, &self.input.editor)
            }
            Msg::Settled(_) | Msg::Finished(..) => return false,
            Msg::Failed(failure) => self.runs.show(Err(failure), &self.input.editor),
            Msg::Retry => self.rerun(ctx),
            Msg::Clear => {
                if self.input.editor.clear() {
                    self.log = ErrorLog::default();
                }
            }
            Msg::Find => self.input.editor.find(),
            Msg::Options(options) => self.set_options(ctx, options),
            Msg::Set(Setting { option, value, .. }) => {
                let mut options = self.input.options.clone();
                match setting::apply(&mut options, &option, &value) {
                    Ok(()) => self.set_options(ctx, options),
                    Err(reason) => self.notice = Some(Notice::Problem(reason)),
                }
            }
            Msg::Name(name) => {
                self.input.set_name(name);
                self.rerun(ctx);
            }
            Msg::Saved { number, failed } => {
                let text = self.input.end_save(number, failed);
                self.take_in(ctx, Loaded { text, notice: None });
            }
            Msg::Removed(why) => self.input.saves.unsaved = Some(why),
            Msg::Libdevice(request) => self.request_libdevice(ctx, request),
            Msg::LibdeviceChanged(change) => self.change_libdevice(ctx, change),
            Msg::Log(text) => self.log = ErrorLog { text, ..ErrorLog::default() },
            Msg::Export(export) => self.export(ctx, export),
            Msg::Copy(text, what) => {
                link.send_future(async move { Msg::Notify(export::copy(text.into(), what).await) });
            }
            Msg::Share => {
                let work = self.input.work();
                link.send_future(async { Msg::Notify(export::share(work).await) });
            }
            Msg::Jump { line, column, takes_focus } => {
                self.input.editor.go_to(line, column, takes_focus);
                self.jump = Some(Jump { line, serial: self.jump.map_or(0, |jump| jump.serial + 1) });
            }
            Msg::Wrap(wraps) => {
                self.wraps = wraps;
                self.input.editor.wrap(wraps);
                glue::keep("local", WRAP, wraps.then_some("1"));
            }
            Msg::Notify(notice) => {
                self.notice = Some(notice.clone());
                if matches!(notice, Notice::Done(_)) {
                    link.send_future(async {
                        glue::after(4000).await;
                        Msg::Expire(notice)
                    });
                }
            }
            Msg::Expire(notice) => _ = self.notice.take_if(|shown| *shown == notice),
            Msg::Dismiss => self.notice = None,
            Msg::Leave => {
                self.input.save(link);
                // Leaving is no crash.
                crate::loading::end_start();
            }
        }
        self.input.guard();
        let is_ready = !self.is_busy();
        if let Some(export) = self.waiting_export.take_if(|_| is_ready) {
            self.export(ctx, export);
        }
        true
    }

    fn view(&self, ctx: &Context<Self>) -> Html {
        page::view(self, ctx.link())
    }
}
