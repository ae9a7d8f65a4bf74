//! Which finding explains an error that a tool printed.

use ptxfix_view::protocol::{Explanation, LogReading, Request};
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use crate::finding::{self, Actions};

/// What the user has pasted into the error box.
#[derive(Clone, Default, PartialEq)]
pub struct ErrorLog {
    pub text: String,
    /// Another text has since replaced the one that it was pasted for.
    pub is_old: bool,
}

impl ErrorLog {
    pub fn request(&self) -> Request {
        Request::Explain { log: if self.is_old { String::new() } else { self.text.clone() } }
    }
}

pub fn field(log: &ErrorLog, on_log: &Callback<String>) -> Html {
    let oninput =
        on_log.reform(|event: InputEvent| event.target_unchecked_into::<HtmlTextAreaElement>().value());
    html! {
        <textarea class="full" rows="1" wrap="off" spellcheck="false" aria-label="Error from llc or ptxas"
            placeholder="Paste an llc or ptxas error here" value={log.text.clone()} {oninput} />
    }
}

pub fn answers(log: &ErrorLog, reading: &LogReading, on_log: &Callback<String>, actions: &Actions) -> Html {
    let text = log.text.clone();
    html! {
        <>
            if log.is_old && !text.trim().is_empty() {
                <p class="offers">
                    {"That error was pasted for an earlier text."}
                    <button onclick={on_log.reform(move |_| text.clone())}>{"It is about this one"}</button>
                    <button onclick={on_log.reform(|_| String::new())}>{"Discard it"}</button>
                </p>
            }
            if !reading.offers.is_empty() {
                <p class="offers">
                    {"The log shows your toolchain."}
                    {for reading.offers.iter().map(|offer| finding::setting_button(offer, actions))}
                </p>
            }
            {for reading.explanations.iter().map(|found| explanation(found, !reading.offers.is_empty(), actions))}
            if reading.explanations.is_empty() && !log.is_old && !log.text.trim().is_empty() {
                <p>{"No finding explains this: it has no line that ptxfix knows as an error."}</p>
            }
        </>
    }
}

fn explanation(found: &Explanation, has_offers: bool, actions: &Actions) -> Html {
    let answer = match &found.finding {
        Some(cause) => html! {
            <>
                <p>{if found.is_doubtful { "It says too little to be sure. This may be the cause:" } else { "This finding explains it:" }}</p>
                {finding::view(cause, true, actions)}
            </>
        },
        None => html! {
            <>
                <p>
                    {"No finding explains this error. "}
                    if has_offers && !found.rules.is_empty() { {"One may, once the options name your toolchain. "} }
                    if let Some(line) = found.line {
                        <button onclick={actions.on_jump.reform(move |_| (line, 1))}>{format!("Go to line {line}")}</button>
                    }
                </p>
                <small>
                    {if found.rules.is_empty() { "No rule knows the message." } else { "These rules know the message: " }}
                    {for found.rules.iter().map(|rule| html!(<>{finding::rule_link(rule)}{" "}</>))}
                </small>
            </>
        },
    };
    html!(<div class="explanation"><samp>{&found.message}</samp>{answer}</div>)
}
