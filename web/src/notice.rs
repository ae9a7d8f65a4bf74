//! The one message that floats over the page.

use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::text::prose;

#[derive(Clone, PartialEq)]
pub enum Notice {
    /// It goes away by itself.
    Done(String),
    Problem(String),
    Link {
        message: String,
        address: String,
    },
}

pub fn toast(notice: Option<&Notice>, on_dismiss: &Callback<()>) -> Html {
    let select = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
    let body = notice.map(|notice| match notice {
        Notice::Done(message) => html!(<p>{message}</p>),
        Notice::Problem(message) => html!(<p role="alert">{prose(message)}</p>),
        Notice::Link { message, address } => html! {
            <p>{message}<input readonly=true aria-label="Share link" value={address.clone()} onfocus={select} /></p>
        },
    });
    html! {
        <div aria-live="polite">
            if let Some(body) = body {
                <div class={classes!("toast", matches!(notice, Some(Notice::Problem(_))).then_some("problem"))}>
                    {body}
                    <button class="quiet" aria-label="Dismiss" onclick={on_dismiss.reform(drop)}>{"×"}</button>
                </div>
            }
        </div>
    }
}
