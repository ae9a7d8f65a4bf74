//! The findings, and which of them explains an error that a tool printed.

use ptxfix_view::protocol::{Explanation, Finding, Request};
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use crate::engine::{Run, use_answer};
use crate::text::prose;

const BATCH: usize = 100;

/// Takes a line and a column.
type OnJump = Callback<(usize, usize)>;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub run: Option<Run>,
    /// A newer run is on its way.
    pub is_busy: bool,
    pub on_jump: OnJump,
    /// Like `on_jump`, but the keyboard stays where it is.
    pub on_reveal: OnJump,
}

#[component]
pub fn Diagnostics(Props { run, is_busy, on_jump, on_reveal }: &Props) -> Html {
    let (count, log) = (use_state(|| BATCH), use_state(String::new));
    let findings = use_answer::<Vec<Finding>>(run, Request::Findings { count: *count });
    let explanations = use_answer::<Vec<Explanation>>(run, Request::Explain { log: (*log).clone() });
    let is_busy = *is_busy || findings.is_stale || explanations.is_stale;
    let (findings, explanations) =
        (findings.value.unwrap_or_default(), explanations.value.unwrap_or_default());

    // Only a new message moves the editor: typing there shifts the line, and must not.
    let first = explanations.iter().find_map(|found| Some((found.message.clone(), found.line?)));
    let (line, on_reveal) = (first.as_ref().map(|first| first.1), on_reveal.clone());
    use_effect_with(first.map(|first| first.0), move |_| {
        line.inspect(|&line| on_reveal.emit((line, 1)));
    });

    let total = run.as_ref().map_or(0, |run| run.summary.findings);
    let oninput = {
        let log = log.setter();
        move |event: InputEvent| log.set(event.target_unchecked_into::<HtmlTextAreaElement>().value())
    };
    let show_more = {
        let count = count.clone();
        move |_| count.set(*count + BATCH)
    };
    html! {
        <section class={classes!("panel", "diagnostics", (total == 0).then_some("vacant"))} aria-label="Diagnostics"
            aria-busy={is_busy.to_string()}>
            <header>
                <h2>{"Diagnostics"}</h2>
                <span class="badge">{total}</span>
                <textarea class="full" rows="1" wrap="off" spellcheck="false" aria-label="Error from llc or ptxas"
                    placeholder="Paste an llc or ptxas error here" value={(*log).clone()} {oninput} />
            </header>
            <div class="body" tabindex="0">
                {for explanations.iter().map(|found| explanation(found, on_jump))}
                <ul class="findings">
                    {for findings.iter().map(|found| html!(<li>{finding(found, on_jump)}</li>))}
                </ul>
                if total > *count {
                    <p><button onclick={show_more}>{format!("Show more ({} left)", total - *count)}</button></p>
                }
                <p class="muted full">
                    if total == 0 && run.is_some() { {"No rule found a fault. "} }
                    {"ptxfix knows "}<a href="rules.html" target="_blank">{"these rules"}</a>
                    {" and is not a full verifier: llc and ptxas have the last word."}
                </p>
            </div>
        </section>
    }
}

fn finding(found: &Finding, on_jump: &OnJump) -> Html {
    let place = (found.line, found.column);
    html! {
        <div class="finding" onclick={on_jump.reform(move |_| place)}>
            <span class={classes!("badge", found.level.clone())}>{&found.level}</span>
            <div>
                <button class="place">{prose(&found.message)}</button>
                <small>
                    if let Some(help) = &found.help { {prose(help)}{" · "} }
                    {format!("line {} · ", found.line)}
                    <a href={format!("rules.html#{}", found.rule)} target="_blank" onclick={|event: MouseEvent| event.stop_propagation()}>{&found.rule}</a>
                </small>
            </div>
        </div>
    }
}

fn explanation(found: &Explanation, on_jump: &OnJump) -> Html {
    html! {
        <div class="explanation">
            <samp>{&found.message}</samp>
            if let Some(cause) = &found.finding {
                <p>{"This finding explains it:"}</p>
                {finding(cause, on_jump)}
            } else {
                <p>
                    {"No finding explains this error. "}
                    if let Some(line) = found.line {
                        <button onclick={on_jump.reform(move |_| (line, 1))}>{format!("Go to line {line}")}</button>
                    }
                </p>
            }
        </div>
    }
}
