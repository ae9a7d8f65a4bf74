//! The page. It holds no large text: the editor has the input, and the worker has the outcome.

mod app;
mod diagnostics;
mod diff;
mod diff_row;
mod engine;
mod examples;
mod export;
mod glue;
mod notice;
mod options;
mod page;
mod scroll;
mod storage;
mod tables;
mod text;

fn main() {
    yew::Renderer::<app::App>::with_root(glue::root()).render();
}
