//! The panel around the editor: where a text can come from, and what the marks in its gutter mean.

use ptxfix::Language;
use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::html::Scope;
use yew::prelude::*;

use crate::app::{App, Msg};
use crate::examples;
use crate::input::Input;
use crate::loading::Source;
use crate::saves::Unsaved;

/// The class of each mark, as `code.css` draws it, and its meaning.
const MARKS: [(&str, &str); 4] =
    [("error", "error"), ("warning", "warning"), ("info", "note"), ("hint", "fixed")];

pub fn view(input: &Input, language: Option<Language>, link: &Scope<App>) -> Html {
    let unsaved = input.saves.unsaved.map(|why| match why {
        Unsaved::Failed => {
            "Not saved: the browser's storage is full or blocked. This text is gone once you leave."
        }
        Unsaved::Evicted => {
            "Not saved: newer texts pushed this one out of the history. Your next change saves it again."
        }
        Unsaved::Removed => {
            "Not saved: this text was removed from the history. Your next change saves it again."
        }
    });
    let mark = |(class, meaning): (&'static str, &str)| html!(<li><span class={classes!("mark", class)} />{meaning}</li>);
    html! {
        <div class="panel input">
            <header>
                <h2>{"Input"}</h2>
                <span class="muted name" aria-busy={input.is_saving().to_string()}>
                    {input.name.as_ref().map(|name| format!("{name} · "))}
                    {language.map(|language| if language == Language::Ptx { "PTX" } else { "LLVM IR" })}
                </span>
                if let Some(href) = input.playground.clone() {
                    <a {href} target="_blank">{"Open in playground"}</a>
                }
                if input.history.is_some() {
                    {sources(link)}
                }
            </header>
            if let Some(why) = unsaved {
                <p class="unsaved" role="alert">{why}</p>
            }
            // Or the first text could arrive between the user's Select All and their paste.
            if input.id > 0 || input.loading.is_none() {
                {Html::VRef(input.element.clone().into())}
            }
            <footer class="full">
                <ul class="legend" aria-label="Marks in the gutter">{for MARKS.map(mark)}</ul>
                <button class="link" title="Find and replace (Ctrl+F or ⌘+F)" onclick={link.callback(|_| Msg::Find)}>{"Find"}</button>
            </footer>
        </div>
    }
}

fn sources(link: &Scope<App>) -> Html {
    // Each control is emptied again, or picking the same thing twice would not be a change.
    let on_example = link.batch_callback(|event: Event| {
        let select: HtmlSelectElement = event.target_unchecked_into();
        let picked = examples::ALL.into_iter().find(|(label, _)| *label == select.value());
        select.set_value("");
        picked.map(|(_, text)| Msg::Load(Source::Example(text)))
    });
    let on_file = link.batch_callback(|event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        let file = input.files()?.get(0);
        input.set_value("");
        file.map(|file| Msg::Load(Source::File(file)))
    });
    html! {
        <div class="group">
            <select class="examples" aria-label="Examples" onchange={on_example}>
                <option value="" selected=true hidden=true>{"Examples"}</option>
                {for examples::ALL.map(|(label, _)| html!(<option>{label}</option>))}
            </select>
            <label class="button">{"Open file"}<input type="file" onchange={on_file} /></label>
            <button onclick={link.callback(|_| Msg::Clear)}>{"Clear"}</button>
        </div>
    }
}
