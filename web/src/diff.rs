//! The diff panel. It asks the worker for the rows in view.

use ptxfix_view::protocol::{Mode, Page, Place, Request, Row, View};
use web_sys::Element;
use yew::prelude::*;

use crate::app::Jump;
use crate::diff_row;
use crate::engine::Run;
use crate::export::{self, Export};
use crate::scroll::Scroll;
use crate::text::{counted, prose};

#[derive(Properties, PartialEq)]
pub struct Props {
    /// The run, or why there is none.
    pub run: Result<Run, String>,
    /// A newer run is on its way.
    pub is_busy: bool,
    /// Changes when another text replaces the input.
    pub text_id: usize,
    pub jump: Option<Jump>,
    pub on_export: Callback<Export>,
    pub on_retry: Option<Callback<()>>,
}

pub enum Msg {
    Scrolled,
    Mode(Mode),
    Unfold(usize),
    Step { is_forward: bool },
    Go(Option<Place>),
    Rows(Mode, Option<Page<Row>>),
}

#[derive(Default)]
pub struct Diff {
    view: View,
    /// The rows on screen, and the mode that they were made for.
    page: Option<(Mode, Page<Row>)>,
    scroller: NodeRef,
    scroll: Scroll,
    left: i32,
    change: Option<usize>,
    current_row: Option<usize>,
    /// A row to scroll to, once the box is tall enough to hold it.
    wanted_row: Option<usize>,
    /// How many requests the worker has yet to answer.
    unanswered: usize,
}

impl Diff {
    fn fetch(&mut self, ctx: &Context<Self>) {
        let Ok(run) = ctx.props().run.clone() else { return };
        let (mode, request) =
            (self.view.mode, Request::Rows { view: self.view.clone(), window: self.scroll.window() });
        self.unanswered += 1;
        ctx.link().send_future(async move { Msg::Rows(mode, run.ask(&request).await) });
    }

    fn go(&mut self, ctx: &Context<Self>, request: Request) {
        let Ok(run) = ctx.props().run.clone() else { return };
        self.unanswered += 1;
        ctx.link().send_future(async move { Msg::Go(run.ask(&request).await) });
    }

    fn changes(ctx: &Context<Self>) -> usize {
        ctx.props().run.as_ref().map_or(0, |run| run.summary.changes)
    }

    fn rows(&self, ctx: &Context<Self>, mode: Mode, page: &Page<Row>) -> Html {
        let on_unfold = ctx.link().callback(Msg::Unfold);
        let row = |(index, row): (usize, &Row)| {
            diff_row::view(row, mode, self.current_row == Some(page.first + index), &on_unfold)
        };
        let last_number = page.rows.iter().rev().find_map(|row| match row {
            Row::Lines { old, new, .. } => [old, new].into_iter().flatten().map(|line| line.number).max(),
            Row::Fold { .. } => None,
        });
        let style = format!(
            "height:{}px;--columns:{};--digits:{};--left:{}px",
            self.scroll.height() as i64,
            diff_row::width(&page.rows),
            last_number.unwrap_or(0).to_string().len().max(2),
            self.left
        );
        let class = match mode {
            Mode::Unified => "unified",
            Mode::Split => "split",
            Mode::Output => "output",
        };
        html! {
            <div class={classes!("sheet", class)} {style}>
                <div class="rows" style={format!("translate:0 {}px", self.scroll.offset(page.first) as i64)}>
                    {for page.rows.iter().enumerate().map(row)}
                </div>
            </div>
        }
    }
}

impl Component for Diff {
    type Message = Msg;
    type Properties = Props;

    fn create(ctx: &Context<Self>) -> Self {
        let link = ctx.link().clone();
        crate::app::listen("resize", move || link.send_message(Msg::Scrolled));
        Self::default()
    }

    fn changed(&mut self, ctx: &Context<Self>, old: &Props) -> bool {
        let props = ctx.props();
        if props.text_id != old.text_id {
            self.view.unfolded.clear();
            self.scroller.cast::<Element>().inspect(|scroller| scroller.scroll_to_with_x_and_y(0.0, 0.0));
        }
        if props.run != old.run {
            (self.change, self.current_row) = (None, None);
            self.page.take_if(|_| props.run.is_err());
            self.fetch(ctx);
        }
        if let Some(jump) = props.jump.filter(|_| props.jump != old.jump) {
            self.go(ctx, Request::Locate { view: self.view.clone(), line: jump.line });
        }
        true
    }

    fn update(&mut self, ctx: &Context<Self>, message: Msg) -> bool {
        match message {
            Msg::Scrolled => {
                let Some(scroller) = self.scroller.cast::<Element>() else { return false };
                let (before, left) = (self.scroll, self.left);
                self.scroll.top = scroller.scroll_top().into();
                self.scroll.viewport = scroller.client_height().into();
                self.left = scroller.scroll_left();
                if self.scroll.window() == before.window() {
                    // Rows that are drawn to scale move with every pixel.
                    return self.left != left || (self.scroll.is_scaled() && self.scroll != before);
                }
                self.fetch(ctx);
            }
            Msg::Mode(mode) => {
                (self.view.mode, self.current_row) = (mode, None);
                self.fetch(ctx);
                if let Some(index) = self.change {
                    self.go(ctx, Request::Change { view: self.view.clone(), index });
                }
            }
            Msg::Unfold(index) => {
                self.view.unfolded.push(index);
                self.current_row = None;
                self.fetch(ctx);
                // The button is about to go, and the keyboard's place with it.
                self.scroller.cast::<web_sys::HtmlElement>().map(|scroller| scroller.focus());
            }
            Msg::Step { is_forward } => {
                let count = Self::changes(ctx).max(1);
                let index = match (self.change, is_forward) {
                    (Some(index), true) => (index + 1) % count,
                    (None, true) => 0,
                    (index, false) => (index.unwrap_or(0) + count - 1) % count,
                };
                self.change = Some(index);
                self.go(ctx, Request::Change { view: self.view.clone(), index });
            }
            Msg::Go(place) => {
                self.unanswered -= 1;
                if let Some(Place { row, unfold }) = place {
                    self.view.unfolded.extend(unfold);
                    (self.current_row, self.wanted_row) = (Some(row), Some(row));
                    self.fetch(ctx);
                }
            }
            Msg::Rows(mode, page) => {
                self.unanswered -= 1;
                if let Some(page) = page.filter(|_| ctx.props().run.is_ok()) {
                    self.scroll.rows = page.total;
                    self.page = Some((mode, page));
                }
            }
        }
        true
    }

    fn rendered(&mut self, ctx: &Context<Self>, _: bool) {
        let (rows, Some(scroller)) = (self.scroll.rows, self.scroller.cast::<Element>()) else { return };
        if let Some(row) = self.wanted_row.take_if(|row| self.unanswered == 0 && *row < rows) {
            scroller.set_scroll_top(self.scroll.showing(row).top as i32);
        }
        ctx.link().send_message(Msg::Scrolled);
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
        html! {
            <section class="panel diff" aria-label="Diff" aria-busy={(props.is_busy || self.unanswered > 0).to_string()}>
                <header>
                    <h2>{"Diff"}</h2>
                    <div class="segments">{mode(Mode::Unified, "Unified")}{mode(Mode::Split, "Side by side")}{mode(Mode::Output, "Output")}</div>
                    <div class="group full">
                        {step(false, "Previous change", "↑")}{step(true, "Next change", "↓")}
                        <span class="muted">{position}</span>
                    </div>
                    {export::buttons(props.run.is_ok(), &props.on_export)}
                </header>
                if props.is_busy {
                    <div class="progress" role="progressbar" aria-label="Repairing"><span>{"Repairing…"}</span></div>
                }
                if props.run.is_ok() && changes == 0 {
                    <p class="unchanged">{"No edits: the output is the same as the input."}</p>
                }
                <div class="scroller" ref={&self.scroller} tabindex="0" role="group" aria-label="Lines" onscroll={ctx.link().callback(|_| Msg::Scrolled)}>
                    if let Err(reason) = &props.run {
                        <div class="empty">
                            <p role="status">{prose(reason)}</p>
                            if let Some(on_retry) = &props.on_retry {
                                <button onclick={on_retry.reform(drop)}>{"Run it"}</button>
                            }
                        </div>
                    } else if let Some((mode, page)) = &self.page {
                        {self.rows(ctx, *mode, page)}
                    }
                </div>
            </section>
        }
    }
}
