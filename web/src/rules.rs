//! The dialog that switches rules off and on, topic by topic.

use ptxfix::RULE_TOPICS;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::dialog::dialog;
use crate::options::{OptionsEditor, toggle};
use crate::text::prose;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub editor: OptionsEditor,
}

/// The row of the options that opens the dialog, and the dialog.
#[component]
pub fn Rules(Props { editor }: &Props) -> Html {
    let query = use_state(String::new);
    let (skipped, wanted) = (&editor.options.skip, query.to_lowercase());
    let is_off = |rule: &str| skipped.iter().any(|id| id == rule);
    let switch = |&(rule, title): &(&'static str, &'static str)| {
        let onchange = editor.setter(move |options, _: Event| toggle(&mut options.skip, rule));
        html! {
            <li key={rule}>
                <label><input type="checkbox" checked={!is_off(rule)} {onchange} /><b>{rule}</b>{" "}<small>{prose(title)}</small></label>
            </li>
        }
    };
    let topic = |&(heading, rules): &(&str, &[(&'static str, &'static str)])| {
        let matches = |(rule, title): &&(&str, &str)| {
            let words = format!("{heading} {rule} {title}").to_lowercase();
            wanted.split_whitespace().all(|word| words.contains(word))
        };
        let found = Vec::from_iter(rules.iter().filter(matches));
        let off = found.iter().filter(|(rule, _)| is_off(rule)).count();
        (!found.is_empty()).then(|| {
            html! {
                // A new key makes a new element, which opens even if the user has closed the old one.
                <details key={format!("{heading}{wanted}")} open={!wanted.is_empty()}>
                    <summary>
                        {heading}{" "}<span class="badge">{found.len()}</span>
                        if off > 0 { <span class="badge warning">{format!("{off} off")}</span> }
                    </summary>
                    <ul>{for found.into_iter().map(switch)}</ul>
                </details>
            }
        })
    };
    let topics = Vec::from_iter(RULE_TOPICS.iter().filter_map(topic));
    let set_query = query.setter();
    let oninput =
        move |event: InputEvent| set_query.set(event.target_unchecked_into::<HtmlInputElement>().value());
    let body = html! {
        <>
            <div class="group">
                <input type="search" placeholder="Search" aria-label="Search the rules" value={(*query).clone()} {oninput} />
                <button disabled={skipped.is_empty()} onclick={editor.setter(|options, _| options.skip.clear())}>{"Turn all on"}</button>
            </div>
            if topics.is_empty() {
                <p class="muted">{"No rule has these words."}</p>
            }
            <div class="topics">{for topics}</div>
        </>
    };
    let state =
        if skipped.is_empty() { "All are on.".to_owned() } else { format!("Off: {}.", skipped.join(", ")) };
    html! {
        <>
            <button popovertarget="rules">{"Rules…"}</button>
            <small>{state}</small>
            {dialog("rules", "Rules", body)}
        </>
    }
}
