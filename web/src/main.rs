//! The page. It holds no large text: the editor has the input, and the worker has the outcome.

// The state.
mod app;
mod input;
mod libdevice;
mod loading;
mod runs;
mod saves;

// What is outside the app.
mod engine;
mod glue;
mod history;

// What it shows.
mod choice;
mod commands;
mod diagnostics;
mod dialog;
mod diff;
mod diff_row;
mod error_box;
mod examples;
mod export;
mod finding;
mod history_list;
mod input_panel;
mod masthead;
mod notice;
mod options;
mod page;
mod rules;
mod scroll;
mod tables;
mod text;
mod toolchain;
mod verdict;

fn main() {
    yew::Renderer::<app::App>::with_root(glue::root()).render();
}
