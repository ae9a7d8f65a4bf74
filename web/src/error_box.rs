//! Which finding explains an error that a tool printed, and what the error means where none does.

use std::cell::RefCell;
use std::rc::Rc;

use ptxfix_view::protocol::{Explanation, LogReading, Request};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::{HtmlTextAreaElement, Node};
use yew::prelude::*;

use crate::engine::{Run, use_answer};
use crate::finding::{self, Actions};
use crate::glue;
use crate::text::prose;

/// What the user has pasted into the error box.
#[derive(Clone, Default, PartialEq)]
pub struct ErrorLog {
    pub text: String,
    /// Another text has since replaced the one that it was pasted for.
    pub is_old: bool,
    /// The editor has no code of the user's. An example's findings explain nobody's error.
    pub is_alone: bool,
}

impl ErrorLog {
    /// The log, if it is about the code in the editor.
    pub fn for_code(&self) -> &str {
        if self.is_old || self.is_alone { "" } else { &self.text }
    }
}

/// The log as held against the newest run, and whether a newer reading is on its way.
type Reading = (Rc<LogReading>, bool);

#[derive(Properties, PartialEq)]
pub struct ReaderProps {
    pub run: Option<Run>,
    pub log: ErrorLog,
    pub children: Html,
}

/// Reads the log once for all the panels inside it. An error whose finding has gone since is marked as outdated.
#[component]
pub fn LogReader(ReaderProps { run, log, children }: &ReaderProps) -> Html {
    let text = log.for_code().to_owned();
    let once_explained = use_memo(text.clone(), |_| RefCell::new(Vec::new()));
    let answer = use_answer::<LogReading>(run, Request::Explain { log: text });
    let mut reading = answer.value.as_deref().cloned().unwrap_or_default();
    for error in reading.explanations.iter_mut().filter(|error| log.for_code().contains(&error.message)) {
        if once_explained.borrow().contains(&error.message) {
            error.is_outdated = error.findings.is_empty();
        } else if !error.findings.is_empty() && !error.is_doubtful && !answer.is_stale {
            once_explained.borrow_mut().push(error.message.clone());
        }
    }
    let context = (Rc::new(reading), answer.is_stale);
    html!(<ContextProvider<Reading> {context}>{children.clone()}</ContextProvider<Reading>>)
}

/// What the [`LogReader`] around a panel has read.
#[hook]
pub fn use_reading() -> Reading {
    use_context().unwrap_or_default()
}

pub fn is_unexplained(error: &Explanation) -> bool {
    error.findings.is_empty() && error.missing_flag.is_none() && !error.is_outdated
}

pub fn field(log: &ErrorLog, on_log: &Callback<String>) -> Html {
    let oninput =
        on_log.reform(|event: InputEvent| event.target_unchecked_into::<HtmlTextAreaElement>().value());
    html! {
        <textarea class="full" rows="1" wrap="off" spellcheck="false" aria-label="Error from llc or ptxas"
            placeholder="Paste an error here, with or without its code" value={log.text.clone()} {oninput} />
    }
}

pub fn answers(log: &ErrorLog, reading: &LogReading, on_log: &Callback<String>, actions: &Actions) -> Html {
    let (text, has_text) = (log.text.clone(), !log.text.trim().is_empty());
    if log.is_alone && has_text && !log.is_old {
        return html!(<Meaning log={text} has_code=false />);
    }
    let unexplained = reading.explanations.iter().filter(|error| is_unexplained(error));
    // The whole log shows the tool that the errors are from, but it must not bring back those that have a finding.
    let open = match Vec::from_iter(unexplained.map(|error| &error.message[..])) {
        open if open.len() == reading.explanations.len() && !log.for_code().is_empty() => text.clone(),
        open => open.join("\n"),
    };
    html! {
        <>
            if log.is_old && has_text {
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
            if reading.explanations.is_empty() && !log.is_old && has_text {
                <p>{"No finding explains this."}</p>
            }
            if !open.trim().is_empty() {
                <Meaning log={open} has_code=true />
            }
        </>
    }
}

fn explanation(found: &Explanation, has_offers: bool, actions: &Actions) -> Html {
    let heading = match (found.findings.len(), found.is_doubtful) {
        (1, false) => "This finding explains it:",
        (1, true) => "It says too little to be sure. This may be the cause:",
        _ => "It fits each of these findings, and does not say which:",
    };
    html! {
        <div class="explanation">
            <samp>{&found.message}</samp>
            if let Some(advice) = &found.missing_flag { <p>{prose(advice)}</p> }
            if !found.findings.is_empty() {
                <p>{heading}</p>
                {for found.findings.iter().map(|cause| finding::view(cause, true, actions))}
                if found.more_findings > 0 { <small>{format!("And {} more.", found.more_findings)}</small> }
            } else if found.is_outdated {
                <p>{"What this error was about is no longer in the text."}</p>
            } else if is_unexplained(found) {
                <p>
                    {"No finding explains this error. "}
                    if has_offers && !found.rules.is_empty() { {"One may, once the options name your toolchain. "} }
                    if let Some(line) = found.line {
                        <button onclick={actions.on_jump.reform(move |_| (line, 1))}>{format!("Go to line {line}")}</button>
                    }
                </p>
                if !found.rules.is_empty() {
                    <small>
                        {"These rules know the message: "}
                        {for found.rules.iter().map(|rule| html!(<>{finding::rule_link(rule)}{" "}</>))}
                    </small>
                }
            }
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct MeaningProps {
    log: String,
    has_code: bool,
}

/// What a log means on its own. `web/glue/answer.ts` draws it, as it does for the reference.
#[component]
fn Meaning(MeaningProps { log, has_code }: &MeaningProps) -> Html {
    let (question, drawn) = ((log.clone(), *has_code), use_state(|| None));
    let set_drawn = drawn.setter();
    use_effect_with(question.clone(), move |question| {
        let question = question.clone();
        spawn_local(async move {
            let node: Node = glue::show_answer(&question.0, question.1).await.unchecked_into();
            set_drawn.set(Some((question, node)));
        });
    });
    let is_busy = drawn.as_ref().is_none_or(|(answered, _)| *answered != question);
    html!(<div aria-busy={is_busy.to_string()}>{drawn.as_ref().map(|(_, node)| Html::VRef(node.clone()))}</div>)
}
