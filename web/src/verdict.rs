//! What heads the result: whether the output builds and for what, and what is unchecked.

use ptxfix_view::protocol::{self, LogReading, Summary, Tone};
use yew::prelude::*;

use crate::choice::Choice;
use crate::commands;
use crate::engine::Run;
use crate::error_box::{is_unexplained, use_reading};
use crate::options::OptionsEditor;
use crate::text::{counted, prose};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub run: Option<Run>,
    /// What the page is working on, while the run is stale.
    pub progress: Option<Progress>,
    /// The input is an error message, with no code.
    pub is_log: bool,
    pub editor: OptionsEditor,
    /// The name that the output is downloaded under.
    pub file: String,
    pub on_copy: Callback<String>,
    /// The buttons that take the result away.
    pub children: Html,
}

#[derive(Clone, PartialEq)]
pub struct Progress {
    pub label: String,
    /// It will take a while, so it shows at once.
    pub is_long: bool,
}

/// The engine's verdict, unless the user's log casts doubt on it.
fn with_log(mut verdict: protocol::Verdict, reading: &LogReading) -> protocol::Verdict {
    verdict.unchecked.extend(doubts_from_log(reading));
    match &reading.refusing_tools {
        _ if verdict.tone == Tone::Bad => verdict,
        Some(tools) => {
            let headline = format!("Does not build with {tools}, which your log shows");
            protocol::Verdict { tone: Tone::Bad, headline, ..verdict }
        }
        None if verdict.unchecked.is_empty() => verdict,
        None => protocol::Verdict::in_doubt(verdict.unchecked),
    }
}

fn doubts_from_log(reading: &LogReading) -> impl Iterator<Item = String> {
    let errors = || reading.explanations.iter();
    let counts = [
        (errors().filter(|error| is_unexplained(error)).count(), "which no finding explains"),
        (
            errors().filter(|error| error.is_unresolved && error.missing_flag.is_none()).count(),
            "whose cause is not repaired",
        ),
    ];
    let counts = counts.into_iter().filter(|&(count, _)| count > 0);
    counts.map(|(count, which)| format!("{} in your log, {which}", counted(count, "error")))
}

fn counts(summary: &Summary) -> String {
    let counts = [
        (summary.repairs, "repair"),
        (summary.warnings, "warning"),
        (summary.preventive_edits, "preventive edit"),
    ];
    let counts = counts.into_iter().filter(|&(count, _)| count > 0).map(|(count, noun)| counted(count, noun));
    Vec::from_iter(counts).join(", ")
}

/// The list of the functions that could be the kernel. It stays after a pick, so that another can follow.
fn kernel_picker(summary: &Summary, editor: &OptionsEditor) -> Html {
    let chosen = Some(editor.options.kernel.join("; ")).filter(|names| !names.is_empty());
    html! {
        <p class="picker">
            <Choice label="Make a kernel of" choices={summary.candidates.clone()}
                chosen={chosen.unwrap_or_else(|| "a function…".to_owned())}
                on_change={editor.setter(|options, name| options.kernel = vec![name])} />
        </p>
    }
}

#[component]
pub fn Verdict(Props { run, progress, is_log, editor, file, on_copy, children }: &Props) -> Html {
    let ((reading, is_stale), shows_commands) = (use_reading(), use_state(|| false));
    let summary = run.as_ref().map(|run| &*run.summary);
    let verdict = summary.map(|summary| with_log(summary.verdict.clone(), &reading));
    let tone = verdict.as_ref().map(|verdict| match verdict.tone {
        Tone::Good => "good",
        Tone::Doubt => "doubt",
        Tone::Bad => "bad",
    });
    let without_result = if *is_log { "An error, without its code" } else { "No result" };
    let (is_open, set_open) = (*shows_commands && summary.is_some(), shows_commands.setter());
    html! {
        <section class={classes!("panel", "verdict", tone)} aria-label="Result"
            aria-busy={(progress.is_some() || is_stale).to_string()}>
            <header>
                <div role="status">
                    <h2>{verdict.as_ref().map_or(without_result, |verdict| &verdict.headline)}</h2>
                    <small>{summary.map(counts)}</small>
                </div>
                <div class="group">
                    <button class="discloses" aria-expanded={is_open.to_string()} aria-controls="commands"
                        disabled={summary.is_none()} onclick={move |_| set_open.set(!is_open)}>{"Commands"}</button>
                    {children.clone()}
                </div>
                if let Some(Progress { label, is_long }) = progress {
                    <div class={classes!("progress", is_long.then_some("long"))} role="progressbar" aria-label={label.clone()}>{label}</div>
                }
            </header>
            if let Some(summary) = summary.filter(|summary| !summary.candidates.is_empty()) {
                {kernel_picker(summary, editor)}
            }
            if let Some(unchecked) = verdict.map(|verdict| verdict.unchecked).filter(|all| !all.is_empty()) {
                <p class="unchecked"><b>{"Unchecked: "}</b>{prose(&unchecked.join("; "))}{"."}</p>
            }
            if let Some(summary) = summary.filter(|_| is_open) {
                {commands::view(summary, file, on_copy)}
            }
        </section>
    }
}
