//! The top of the playground: the toolchain, the other options, and the links.

use yew::html::Scope;
use yew::prelude::*;

use crate::app::{App, Msg};
use crate::history::History;
use crate::history_list::HistoryList;
use crate::loading::Source;
use crate::options::{self, OptionsDialog};
use crate::{glue, toolchain};

pub fn view(history: &History, options: &OptionsDialog, link: &Scope<App>) -> Html {
    html! {
        <header class="masthead">
            <h1>{"ptx"}<b>{"fix"}</b></h1>
            <div class="group settings">
                {toolchain::view(&options.editor)}
                {options::view(options)}
            </div>
            <p>{"Paste IR or PTX for a repair, or an error for its cause. It never leaves your browser."}</p>
            <div class="group links">
                <HistoryList history={history.clone()} on_open={link.callback(|id| Msg::Load(Source::Kept(id)))} />
                <button class="quiet" onclick={link.callback(|_| Msg::Share)}>{"Share"}</button>
                <a class="button quiet" href="rules.html">{"Reference"}</a>
                <button class="quiet" aria-label="Switch between light and dark" title="Light or dark" onclick={|_| glue::toggle_theme()}>{"◐"}</button>
            </div>
        </header>
    }
}
