//! The layout of the page. A demo has the same one, less what its style sheet hides.
//!
//! Each part that shows a result is `aria-busy` while the app is, and then until its own rows have come.

use ptxfix::Language;
use ptxfix_view::protocol::{RenameRow, SubstitutionRow};
use ptxfix_view::{input_name, output_name};
use yew::html::Scope;
use yew::prelude::*;

use crate::app::{App, Msg};
use crate::diagnostics::Diagnostics;
use crate::diff::Diff;
use crate::error_box::LogReader;
use crate::export::{self, ExportBar};
use crate::finding::Actions;
use crate::loading::Source;
use crate::notice::toast;
use crate::options::{OptionsDialog, OptionsEditor};
use crate::tables::Table;
use crate::verdict::{Progress, Verdict};
use crate::{input_panel, libdevice, masthead};

pub fn view(app: &App, link: &Scope<App>) -> Html {
    let (input, run, is_busy) = (&app.input, app.runs.last.clone().ok(), app.is_busy());
    let language = run.as_ref().map(|run| run.summary.language);
    let default_name = input_name(language.unwrap_or(Language::LlvmIr));
    let jump =
        |takes_focus: bool| link.callback(move |(line, column)| Msg::Jump { line, column, takes_focus });
    let actions = Actions { on_jump: jump(true), on_set: link.callback(Msg::Set) };
    let ondrop = link.batch_callback(|event: DragEvent| {
        let file = event.data_transfer()?.files()?.get(0)?;
        event.prevent_default();
        Some(Msg::Load(Source::File(file)))
    });
    let ondragover = |event: DragEvent| {
        if event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0)) {
            event.prevent_default();
        }
    };
    let editor = OptionsEditor { options: input.options.clone(), on_change: link.callback(Msg::Options) };
    let options = OptionsDialog {
        editor: editor.clone(),
        file: input.name.clone().unwrap_or_else(|| default_name.to_owned()),
        links_libdevice: app.libdevice.is_linked,
        on_libdevice: link.callback(Msg::Libdevice),
        on_copy: link.callback(|command| Msg::Copy(command, "command line")),
    };
    let export_bar = ExportBar {
        summary: run.as_ref().map(|run| run.summary.clone()),
        name: input.name.clone(),
        default_name,
        on_name: link.callback(Msg::Name),
        on_export: link.callback(Msg::Export),
    };
    let file = output_name(input.name.as_deref(), language.unwrap_or(Language::LlvmIr));
    let may_link = !app.libdevice.is_linked && run.as_ref().is_some_and(|run| run.summary.lacks_libdevice);
    let log = app.error_log();
    let is_log = app.runs.last.as_ref().is_err_and(|failure| failure.answer.is_some());
    let is_long = is_busy && (input.loading.is_some() || input.is_large());
    let progress = is_busy.then(|| Progress {
        label: input.loading.clone().unwrap_or_else(|| "Repairing…".to_owned()),
        is_long,
    });
    html! {
        <div class={classes!("app", is_log.then_some("error-alone"), is_long.then_some("stale"))} {ondrop} {ondragover}>
            {input.history.as_ref().map(|history| masthead::view(history, &options, link))}
            <LogReader run={run.clone()} log={log.clone()}>
                <main>
                    <div class="column">
                        {input_panel::view(input, language, link)}
                        {splitter("Resize the diagnostics", "horizontal")}
                        <Diagnostics run={run.clone()} {is_busy} {log} on_log={link.callback(Msg::Log)}
                            {actions} on_reveal={jump(false)} />
                    </div>
                    {splitter("Resize the columns", "vertical")}
                    <div class="column">
                        <Verdict run={run.clone()} {is_log} {progress} {editor} {file}
                            on_copy={link.callback(|commands| Msg::Copy(commands, "commands"))}>
                            {export::bar(&export_bar)}
                        </Verdict>
                        <Diff run={run.clone()} {is_busy} text_id={input.id} jump={app.jump} wraps={app.wraps}
                            on_wrap={link.callback(Msg::Wrap)} on_notice={link.callback(Msg::Notify)}>
                            {no_result(app, link)}
                        </Diff>
                        {splitter("Resize the renamed symbols", "horizontal")}
                        <Table<RenameRow> run={run.clone()} {is_busy} on_jump={jump(true)} />
                        {splitter("Resize the substitutions", "horizontal")}
                        <Table<SubstitutionRow> {run} {is_busy} on_jump={jump(true)}
                            footer={may_link.then(|| libdevice::offer(&options.on_libdevice))} />
                    </div>
                </main>
            </LogReader>
            {toast(app.notice.as_ref(), &link.callback(|()| Msg::Dismiss))}
        </div>
    }
}

/// Why there is no result, and the button that may bring one.
fn no_result(app: &App, link: &Scope<App>) -> Html {
    let Err(failure) = &app.runs.last else { return Html::default() };
    if let Some(answer) = failure.answer.clone() {
        return html!(<div class="body" tabindex="0">{Html::VRef(answer)}</div>);
    }
    let mut detecting = app.input.options.clone();
    let has_language = detecting.language.take().is_some();
    html! {
        <div class="empty">
            <p role="status">{crate::text::prose(&failure.message)}</p>
            if !failure.is_refusal {
                <button onclick={link.callback(|_| Msg::Retry)}>{"Run it"}</button>
            } else if has_language {
                <button onclick={link.callback(move |_| Msg::Options(detecting.clone()))}>{"Detect the language"}</button>
            }
        </div>
    }
}

/// `web/glue/splitter.ts` makes it work.
fn splitter(label: &'static str, orientation: &'static str) -> Html {
    html!(<div class="splitter full" role="separator" tabindex="0" aria-label={label} aria-orientation={orientation} aria-valuenow="50" />)
}
