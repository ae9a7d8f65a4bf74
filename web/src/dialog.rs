//! The frame that all dialogs share. The browser opens and closes them, as popovers.

use yew::prelude::*;

/// A button with `popovertarget` set to `id` opens it.
pub fn dialog(id: &'static str, title: &'static str, body: Html) -> Html {
    html! {
        <div {id} popover="auto" role="dialog" aria-label={title}>
            <header>
                <h3>{title}</h3>
                <button class="quiet" popovertarget={id} popovertargetaction="hide" aria-label={format!("Close {title}")} title="Close">{"×"}</button>
            </header>
            {body}
        </div>
    }
}
