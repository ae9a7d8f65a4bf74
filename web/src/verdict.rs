//! What heads the result: whether the output builds, by which commands, and what is unchecked.

use ptxfix_view::protocol::{LogReading, Summary};
use yew::prelude::*;

use crate::engine::Run;
use crate::error_box::{is_unexplained, use_reading};
use crate::libdevice;
use crate::options::Choice;
use crate::text::{counted, prose};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub run: Option<Run>,
    /// What the page is working on, while the run is stale.
    pub progress: Option<Progress>,
    /// The input is an error message, with no code.
    pub is_log: bool,
    pub on_copy: Callback<String>,
    /// Takes the name of the function that is to be the kernel.
    pub on_kernel: Callback<String>,
    /// Nothing once the page has libdevice.
    pub on_libdevice: Option<Callback<libdevice::Request>>,
    /// The buttons that take the result away.
    pub children: Html,
}

#[derive(Clone, PartialEq)]
pub struct Progress {
    pub label: String,
    /// It will take a while, so it shows at once.
    pub is_long: bool,
}

/// The CSS class and the words of the headline.
fn headline(summary: &Summary, is_in_doubt: bool) -> (&'static str, String) {
    match summary.errors {
        0 if is_in_doubt => ("doubt", "No error found, but it may not build".to_owned()),
        0 if !summary.candidates.is_empty() => ("doubt", "Builds, but has no kernel".to_owned()),
        0 if !summary.next_steps.is_empty() => ("good", "Builds by these commands".to_owned()),
        0 if summary.is_relocatable => ("good", "Builds with ptxas -c".to_owned()),
        0 => ("good", "Builds".to_owned()),
        1 => ("bad", "1 error remains".to_owned()),
        errors => ("bad", format!("{errors} errors remain")),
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

fn commands(steps: &[String], on_copy: &Callback<String>) -> Option<Html> {
    let script = steps.join("\n");
    (!steps.is_empty()).then(|| html! {
        <div class="commands">
            <pre tabindex="0" role="group" aria-label="Commands">{&script}</pre>
            <button class="link" aria-label="Copy link commands" onclick={on_copy.reform(move |_| script.clone())}>{"Copy"}</button>
        </div>
    })
}

#[component]
pub fn Verdict(Props { run, progress, is_log, on_copy, on_kernel, on_libdevice, children }: &Props) -> Html {
    let (reading, is_stale) = use_reading();
    let summary = run.as_ref().map(|run| &*run.summary);
    let mut unchecked = summary.map_or(Vec::new(), |summary| summary.doubts.clone());
    unchecked.extend(doubts_from_log(&reading));
    let (tone, words) = match summary {
        Some(summary)
            if summary.errors == 0
                && let Some(tools) = &reading.refusing_tools =>
        {
            ("bad", format!("Does not build with {tools}, which your log shows"))
        }
        Some(summary) => headline(summary, !unchecked.is_empty()),
        None if *is_log => ("", "An error, without its code".to_owned()),
        None => ("", "No result".to_owned()),
    };
    unchecked.extend(summary.and_then(|summary| summary.unchecked.clone()));
    let commands = summary.and_then(|summary| commands(&summary.next_steps, on_copy));
    html! {
        <section class={classes!("panel", "verdict", tone)} aria-label="Result"
            aria-busy={(progress.is_some() || is_stale).to_string()}>
            <header>
                <div role="status">
                    <h2>{words}</h2>
                    <span class="muted">{summary.map(counts)}</span>
                </div>
                {children.clone()}
                if let Some(Progress { label, is_long }) = progress {
                    <div class={classes!("progress", is_long.then_some("long"))} role="progressbar" aria-label={label.clone()}>{label}</div>
                }
            </header>
            if let Some(summary) = summary.filter(|summary| !summary.candidates.is_empty()) {
                <p class="picker">
                    <Choice label="Make a kernel of" choices={summary.candidates.clone()} chosen="a function…" on_change={on_kernel} />
                </p>
            }
            if summary.is_some_and(|summary| summary.errors == 0) {
                {commands}
            } else if let Some(commands) = commands {
                <details><summary>{"The commands for when no error remains"}</summary>{commands}</details>
            }
            if let Some(on_request) = on_libdevice.as_ref().filter(|_| summary.is_some_and(|own| own.lacks_libdevice)) {
                {libdevice::offer(on_request)}
            }
            if !unchecked.is_empty() {
                <p class="unchecked"><b>{"Unchecked: "}</b>{prose(&unchecked.join("; "))}{"."}</p>
            }
        </section>
    }
}
