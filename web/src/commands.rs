//! The commands that build the output, and who supplies the functions that it calls.

use ptxfix_view::protocol::Summary;
use yew::prelude::*;

/// `file` is the name that the commands expect the output under.
pub fn view(summary: &Summary, file: &str, on_copy: &Callback<String>) -> Html {
    let script = summary.commands.join("\n");
    let provider = |(label, count, names): &(String, usize, Vec<String>)| {
        let more = (*count > names.len()).then(|| format!(" and {} more", count - names.len()));
        html!(<li>{label}{": "}<code>{names.join(", ")}</code>{more}</li>)
    };
    html! {
        <div class="commands" id="commands" tabindex="0" role="group" aria-label="Commands">
            if script.is_empty() {
                <p>{"The commands follow once no error remains."}</p>
            } else {
                <div class="group">
                    <p>{"Save the output as "}<code>{file}</code>{", and run:"}</p>
                    <button onclick={on_copy.reform({ let script = script.clone(); move |_| script.clone() })}>{"Copy commands"}</button>
                </div>
                <pre>{script}</pre>
            }
            if !summary.providers.is_empty() {
                <ul class="providers"><li><b>{"External calls"}</b></li>{for summary.providers.iter().map(provider)}</ul>
            }
        </div>
    }
}
