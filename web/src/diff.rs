//! The diff panel. It asks the worker for the rows in view.

use ptxfix_view::protocol::{Format, Mode, Page, Place, Request, Row, View};
use wasm_bindgen::JsValue;
use web_sys::Element;
use yew::prelude::*;

use crate::app::Jump;
use crate::diff_row::{self, Sheet};
use crate::engine::Run;
use crate::glue::{self, RowSelection, js_fn};
use crate::notice::Notice;
use crate::scroll::Scroll;
use crate::text::counted;

const TOO_LONG: &str = "Nothing was copied: the selection goes past the rows in view. Select in the Output view, \
    or take the patch from Export.";

#[derive(Properties, PartialEq)]
pub struct Props {
    pub run: Option<Run>,
    /// A newer run is on its way.
    pub is_busy: bool,
    /// Changes when another text replaces the input.
    pub text_id: usize,
    pub jump: Option<Jump>,
    pub wraps: bool,
    pub on_wrap: Callback<bool>,
    pub on_notice: Callback<Notice>,
    /// What stands in place of the rows while there is no run.
    pub children: Html,
}

pub enum Msg {
    /// The box has scrolled, or has another size.
    Moved,
    Mode(Mode),
    Unfold(usize),
    Step {
        is_forward: bool,
    },
    Go(Option<Place>),
    Rows(View, Option<Page<Row>>),
    /// The bytes of the whole output, for a selection to copy from.
    Output(JsValue),
}

#[derive(Default)]
pub struct Diff {
    view: View,
    /// The rows on screen, and the view that they were made for.
    page: Option<(View, Page<Row>)>,
    scroller: NodeRef,
    /// An element that is as wide as a hundred characters.
    ruler: NodeRef,
    selection: Option<RowSelection>,
    scroll: Scroll,
    left: i32,
    change: Option<usize>,
    /// The top of the row that a jump or a step has led to.
    current: Option<usize>,
    reveal: Reveal,
    /// How many requests the worker has yet to answer.
    unanswered: usize,
}

/// What is left to do to bring the current row into view. Each step waits for its rows.
#[derive(Clone, Copy, Default, PartialEq)]
enum Reveal {
    #[default]
    Done,
    Row,
    Edit,
}

impl Diff {
    fn ask<F>(&mut self, ctx: &Context<Self>, question: impl FnOnce(Run) -> F)
    where
        F: Future<Output = Msg> + 'static,
    {
        let Some(run) = ctx.props().run.clone() else { return };
        self.unanswered += 1;
        ctx.link().send_future(question(run));
    }

    fn fetch(&mut self, ctx: &Context<Self>) {
        let (view, request) =
            (self.view.clone(), Request::Rows { view: self.view.clone(), window: self.scroll.window() });
        self.ask(ctx, |run| async move { Msg::Rows(view, run.ask(&request).await) });
    }

    /// The rows are other ones now, so what was selected is gone.
    fn start_over(&mut self, ctx: &Context<Self>) {
        self.current = None;
        self.selection.iter().for_each(|selection| selection.reset(&JsValue::UNDEFINED));
        self.fetch(ctx);
        if self.view.mode == Mode::Output {
            let request =
                Request::Export { format: Format::Clipboard, name: String::new(), log: String::new() };
            self.ask(ctx, |run| async move { Msg::Output(run.ask_raw(&request).await) });
        }
    }

    fn go(&mut self, ctx: &Context<Self>, request: Request) {
        self.ask(ctx, |run| async move { Msg::Go(run.ask(&request).await) });
    }

    fn go_to_change(&mut self, ctx: &Context<Self>) {
        if let Some(index) = self.change {
            self.go(ctx, Request::Change { view: self.view.clone(), index });
        }
    }

    fn changes(ctx: &Context<Self>) -> usize {
        ctx.props().run.as_ref().map_or(0, |run| run.summary.changes)
    }

    fn digits(ctx: &Context<Self>) -> usize {
        ctx.props().run.as_ref().map_or(0, |run| run.summary.lines).to_string().len().max(2)
    }

    /// The width of a character in pixels, and how many fit into the code of one cell.
    fn measure(&self, ctx: &Context<Self>, scroller: &Element) -> (f64, usize) {
        let letter =
            self.ruler.cast::<Element>().map_or(1.0, |ruler| f64::from(ruler.client_width().max(1)) / 100.0);
        (letter, diff_row::columns(self.view.mode, Self::digits(ctx), scroller.client_width().into(), letter))
    }

    /// Tells whether anything has to be drawn anew.
    fn follow_box(&mut self, ctx: &Context<Self>) -> bool {
        let Some(scroller) = self.scroller.cast::<Element>() else { return false };
        let (before, left) = (self.scroll, self.left);
        self.scroll.top = scroller.scroll_top().into();
        self.scroll.viewport = scroller.client_height().into();
        self.left = scroller.scroll_left();
        let wrap_at = ctx.props().wraps.then(|| self.measure(ctx, &scroller).1);
        if wrap_at != self.view.wrap_at {
            (self.view.wrap_at, self.current) = (wrap_at, None);
            self.fetch(ctx);
            self.go_to_change(ctx);
        } else if self.scroll.window() != before.window() {
            self.fetch(ctx);
        } else {
            // Rows that are drawn to scale move with every pixel.
            return self.left != left || (self.scroll.is_scaled() && self.scroll != before);
        }
        true
    }

    fn reveal(&mut self, ctx: &Context<Self>, scroller: &Element) {
        let (Some(top), Some((_, page)), 0) = (self.current, &self.page, self.unanswered) else { return };
        match self.reveal {
            Reveal::Row => {
                scroller.set_scroll_top(self.scroll.showing(top).top as i32);
                self.reveal = Reveal::Edit;
                // Whether or not that has moved the box, another render follows.
                self.scroll.top = scroller.scroll_top().into();
                self.fetch(ctx);
            }
            Reveal::Edit => {
                let (letter, columns) = self.measure(ctx, scroller);
                let column = diff_row::first_edit(page, top).filter(|&column| column + 12 > columns);
                let left = column.map_or(0, |column| column.saturating_sub(columns / 3));
                scroller.set_scroll_left((left as f64 * letter) as i32);
                self.reveal = Reveal::Done;
            }
            Reveal::Done => {}
        }
    }
}

impl Component for Diff {
    type Message = Msg;
    type Properties = Props;

    fn create(_: &Context<Self>) -> Self {
        Self::default()
    }

    fn changed(&mut self, ctx: &Context<Self>, old: &Props) -> bool {
        let props = ctx.props();
        if props.text_id != old.text_id {
            self.view.unfolded.clear();
            self.scroller.cast::<Element>().inspect(|scroller| scroller.scroll_to_with_x_and_y(0.0, 0.0));
        }
        if props.run != old.run {
            self.change = None;
            self.page.take_if(|_| props.run.is_none());
            self.start_over(ctx);
        }
        if let Some(jump) = props.jump.filter(|_| props.jump != old.jump) {
            self.go(ctx, Request::Locate { view: self.view.clone(), line: jump.line });
        }
        true
    }

    fn update(&mut self, ctx: &Context<Self>, message: Msg) -> bool {
        match message {
            Msg::Moved => return self.follow_box(ctx),
            Msg::Mode(mode) => {
                self.view.mode = mode;
                self.start_over(ctx);
                self.go_to_change(ctx);
            }
            Msg::Unfold(index) => {
                self.view.unfolded.push(index);
                self.start_over(ctx);
                // The button is about to go, and the keyboard's place with it.
                self.scroller.cast::<web_sys::HtmlElement>().map(|scroller| scroller.focus());
            }
            Msg::Step { is_forward } => {
                let count = Self::changes(ctx).max(1);
                self.change = Some(match (self.change, is_forward) {
                    (Some(index), true) => (index + 1) % count,
                    (None, true) => 0,
                    (index, false) => (index.unwrap_or(0) + count - 1) % count,
                });
                self.go_to_change(ctx);
            }
            Msg::Go(place) => {
                self.unanswered -= 1;
                if let Some(Place { top, unfold }) = place {
                    self.view.unfolded.extend(unfold);
                    (self.current, self.reveal) = (Some(top), Reveal::Row);
                    self.fetch(ctx);
                }
            }
            Msg::Rows(view, page) => {
                self.unanswered -= 1;
                if let Some(page) = page.filter(|_| ctx.props().run.is_some()) {
                    self.scroll.rows = page.total;
                    self.page = Some((view, page));
                }
            }
            Msg::Output(bytes) => {
                self.unanswered -= 1;
                let selection = self.selection.as_ref().filter(|_| self.view.mode == Mode::Output);
                selection.inspect(|selection| selection.reset(&bytes));
            }
        }
        true
    }

    fn rendered(&mut self, ctx: &Context<Self>, is_first: bool) {
        let Some(scroller) = self.scroller.cast::<Element>() else { return };
        if is_first {
            let (link, on_notice) = (ctx.link().clone(), ctx.props().on_notice.clone());
            glue::on_resize(&scroller, &js_fn(move || link.send_message(Msg::Moved)));
            let on_too_long = js_fn(move || on_notice.emit(Notice::Problem(TOO_LONG.to_owned())));
            self.selection = Some(RowSelection::new(&scroller, &on_too_long));
        }
        self.reveal(ctx, &scroller);
        ctx.link().send_message(Msg::Moved);
    }

    fn view(&self, ctx: &Context<Self>) -> Html {
        let (props, changes) = (ctx.props(), Self::changes(ctx));
        let mode = |mode: Mode, label: &str| {
            let onclick = ctx.link().callback(move |_| Msg::Mode(mode));
            html!(<button aria-pressed={(self.view.mode == mode).to_string()} {onclick}>{label}</button>)
        };
        let step = |is_forward: bool, label: &'static str, arrow: &str| {
            let onclick = ctx.link().callback(move |_| Msg::Step { is_forward });
            html!(<button class="quiet" aria-label={label} title={label} disabled={changes == 0} {onclick}>{arrow}</button>)
        };
        let position = self
            .change
            .map_or_else(|| counted(changes, "change"), |index| format!("{} of {changes}", index + 1));
        let sheet = self.page.as_ref().map(|(view, page)| {
            let (digits, on_unfold) = (Self::digits(ctx), ctx.link().callback(Msg::Unfold));
            Sheet {
                view,
                page,
                scroll: self.scroll,
                left: self.left,
                current: self.current,
                digits,
                on_unfold,
            }
            .view()
        });
        let wraps = props.wraps;
        let is_busy =
            props.is_busy || self.unanswered > 0 || self.current.is_some() && self.reveal == Reveal::Row;
        html! {
            <section class="panel diff" aria-label="Diff" aria-busy={is_busy.to_string()}>
                <header>
                    <h2>{"Diff"}</h2>
                    <div class="segments">{mode(Mode::Unified, "Unified")}{mode(Mode::Split, "Side by side")}{mode(Mode::Output, "Output")}</div>
                    <button class="full" aria-pressed={wraps.to_string()} title="Wrap long lines"
                        onclick={props.on_wrap.reform(move |_| !wraps)}>{"Wrap"}</button>
                    <div class="group full">
                        <span class="muted">{position}</span>
                        {step(false, "Previous change", "↑")}{step(true, "Next change", "↓")}
                    </div>
                </header>
                if props.run.is_some() && changes == 0 {
                    <p class="unchanged">{"No edits: the output is the same as the input."}</p>
                }
                <div class="scroller" ref={&self.scroller} tabindex="0" role="group" aria-label="Lines" onscroll={ctx.link().callback(|_| Msg::Moved)}>
                    {sheet.filter(|_| props.run.is_some()).unwrap_or_else(|| props.children.clone())}
                </div>
                <div class="ruler" ref={&self.ruler} />
            </section>
        }
    }
}
