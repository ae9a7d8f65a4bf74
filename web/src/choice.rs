//! A labelled `select`.

use web_sys::HtmlSelectElement;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct ChoiceProps {
    pub label: &'static str,
    pub choices: Vec<String>,
    pub chosen: AttrValue,
    pub on_change: Callback<String>,
}

#[component]
pub fn Choice(ChoiceProps { label, choices, chosen, on_change }: &ChoiceProps) -> Html {
    let select = use_node_ref();
    // Once the user has picked an option, a `select` ignores the `selected` attribute.
    use_effect_with((select.clone(), chosen.clone()), |(select, chosen)| {
        select.cast::<HtmlSelectElement>().inspect(|select| select.set_value(chosen));
    });
    let unlisted = Some(chosen.to_string()).filter(|chosen| !choices.contains(chosen));
    let onchange =
        on_change.reform(|event: Event| event.target_unchecked_into::<HtmlSelectElement>().value());
    html! {
        <label class="choice">
            <span>{*label}</span>
            <select ref={select} aria-label={*label} {onchange}>
                {for choices.iter().chain(&unlisted).map(|choice| html!(<option>{choice}</option>))}
            </select>
        </label>
    }
}
