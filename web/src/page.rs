//! The layout of the page. A demo has the same one, less what its style sheet hides.
//!
//! Each part that shows a result is `aria-busy` while the app is, and then until its own rows have come.

use ptxfix::Language;
use ptxfix_view::input_name;
use ptxfix_view::protocol::{RenameRow, SubstitutionRow, Summary};
use web_sys::HtmlInputElement;
use yew::html::Scope;
use yew::prelude::*;

use crate::app::{App, Msg};
use crate::diagnostics::Diagnostics;
use crate::diff::Diff;
use crate::notice::toast;
use crate::options::{self, OptionsBar};
use crate::tables::Table;
use crate::text::counted;
use crate::{examples, glue};

pub fn view(app: &App, link: &Scope<App>) -> Html {
    let (run, is_busy) = (app.run.clone().ok(), app.is_busy());
    let language = run.as_ref().map(|run| run.summary.language);
    let file =
        app.name.clone().unwrap_or_else(|| input_name(language.unwrap_or(Language::LlvmIr)).to_owned());
    let jump =
        |takes_focus: bool| link.callback(move |(line, column)| Msg::Jump { line, column, takes_focus });
    let on_copy = link.callback(|commands| Msg::Copy(commands, "link commands"));
    let ondrop = link.batch_callback(|event: DragEvent| {
        let file = event.data_transfer()?.files()?.get(0)?;
        event.prevent_default();
        Some(Msg::Open(file))
    });
    let ondragover = |event: DragEvent| {
        if event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0)) {
            event.prevent_default();
        }
    };
    let bar = OptionsBar {
        options: app.options.clone(),
        file,
        on_change: link.callback(Msg::Options),
        on_copy: link.callback(|command| Msg::Copy(command, "command line")),
    };
    html! {
        <div class="app" {ondrop} {ondragover}>
            {masthead(link)}
            {options::view(&bar)}
            <main>
                <div class="column">
                    <div class="panel input">
                        <header>
                            <h2>{"Input"}</h2>
                            <span class="muted name">
                                {app.name.as_ref().map(|name| format!("{name} · "))}
                                {language.map(|language| if language == Language::Ptx { "PTX" } else { "LLVM IR" })}
                            </span>
                            <div class="group">
                                <span role="status" aria-busy={is_busy.to_string()}>{run.as_ref().map(|run| verdict(&run.summary))}</span>
                                if let Some(href) = app.playground.clone() {
                                    <a {href} target="_blank">{"Open in playground"}</a>
                                }
                            </div>
                        </header>
                        {Html::VRef(app.editor_box.clone().into())}
                    </div>
                    <Diagnostics run={run.clone()} {is_busy} on_jump={jump(true)} on_reveal={jump(false)} />
                </div>
                <div class="column">
                    <Diff run={app.run.clone()} {is_busy} text_id={app.text_id} jump={app.jump}
                        on_export={link.callback(Msg::Export)} on_retry={app.is_held().then(|| link.callback(|()| Msg::Retry))} />
                    <Table<RenameRow> run={run.clone()} {is_busy} on_jump={jump(true)} on_copy={on_copy.clone()} />
                    <Table<SubstitutionRow> {run} {is_busy} on_jump={jump(true)} {on_copy} />
                </div>
            </main>
            {toast(app.notice.as_ref(), &link.callback(|()| Msg::Undo), &link.callback(|()| Msg::Dismiss))}
        </div>
    }
}

fn masthead(link: &Scope<App>) -> Html {
    let example = |(label, rule): (&str, &'static str)| html!(<button onclick={link.callback(move |_| Msg::Example(rule))}>{label}</button>);
    let onchange = link.batch_callback(|event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        let file = input.files()?.get(0);
        // Or picking the same file again would not be a change.
        input.set_value("");
        file.map(Msg::Open)
    });
    html! {
        <header class="masthead full">
            <h1>{"ptx"}<b>{"fix"}</b></h1>
            <p>{"Paste IR or PTX, get text that llc and ptxas accept. It never leaves your browser."}</p>
            <div class="group" role="group" aria-label="Examples">
                <span class="muted">{"Examples"}</span>
                <div class="segments">{for examples::BUTTONS.map(example)}</div>
            </div>
            <div class="group">
                <label class="button">{"Open file"}<input type="file" {onchange} /></label>
                <button onclick={link.callback(|_| Msg::Share)}>{"Share"}</button>
                <a href="rules.html">{"Reference"}</a>
                <button class="quiet" aria-label="Switch between light and dark" title="Light or dark" onclick={|_| glue::toggle_theme()}>{"◐"}</button>
            </div>
        </header>
    }
}

fn verdict(summary: &Summary) -> Html {
    let badge =
        |class: &'static str, text: String| html!(<span class={classes!("badge", class)}>{text}</span>);
    html! {
        <>
            if summary.repairs > 0 { {badge("fixed", counted(summary.repairs, "repair"))} }
            if summary.errors > 0 { {badge("error", format!("{} left", counted(summary.errors, "error")))} }
            if summary.warnings > 0 { {badge("warning", counted(summary.warnings, "warning"))} }
            if summary.repairs + summary.errors + summary.warnings == 0 { {badge("note", "no known fault".to_owned())} }
        </>
    }
}
