//! The user's libdevice: picking it, keeping it in the browser, and removing it.

use ptxfix_view::LIBDEVICE;
use wasm_bindgen::prelude::{Closure, JsValue};
use web_sys::File;
use yew::prelude::*;

use crate::glue::{self, Engine};
use crate::notice::Notice;

/// Many times what any CUDA's libdevice has, even as text.
const LARGEST: f64 = 32e6;

pub enum Request {
    /// Link with the file that an earlier visit has kept, if there is one.
    Restore,
    Adopt(File),
    Remove,
}

/// How a request has ended.
pub struct Change {
    /// Whether the engine links with libdevice now. Nothing if that is as before.
    pub is_linked: Option<bool>,
    pub notice: Option<Notice>,
}

#[derive(Default)]
pub struct Libdevice {
    pub is_linked: bool,
    /// How many requests are under way.
    pub pending: usize,
}

/// Whether a file that is opened or dropped is libdevice, and so no text to repair.
pub fn is_named_so(file: &File) -> bool {
    let name = file.name();
    name.starts_with("libdevice") && name.ends_with(".bc")
}

impl Request {
    pub async fn perform(self, engine: Engine) -> Change {
        let problem = |message: String| Some(Notice::Problem(message));
        let reason = |thrown: JsValue| thrown.as_string().unwrap_or_default();
        let (is_linked, notice) = match self {
            Self::Restore => match glue::restore_libdevice(&engine).await {
                Ok(is_kept) => (is_kept.is_truthy().then_some(true), None),
                Err(thrown) => (None, problem(format!("Your {LIBDEVICE} is not linked. {}", reason(thrown)))),
            },
            Self::Adopt(file) if file.size() > LARGEST => {
                (None, problem(format!("{} is not libdevice.", file.name())))
            }
            Self::Adopt(file) => match glue::adopt_libdevice(&engine, &file)
                .await
                .map(|is_kept| is_kept.is_truthy())
            {
                Ok(true) => (Some(true), Some(Notice::Done(format!("{LIBDEVICE} is linked from now on.")))),
                Ok(false) => {
                    (Some(true), problem(format!("{LIBDEVICE} is linked until you leave: {NO_STORAGE}")))
                }
                Err(thrown) => (None, problem(format!("{} is not linked. {}", file.name(), reason(thrown)))),
            },
            Self::Remove => {
                let is_gone = glue::remove_libdevice(&engine).await.is_truthy();
                (
                    Some(false),
                    problem(format!("{LIBDEVICE} could not be deleted: {NO_STORAGE}")).filter(|_| !is_gone),
                )
            }
        };
        Change { is_linked, notice }
    }
}

const NO_STORAGE: &str = "the browser's storage is full or blocked.";

fn choose_button(label: &str, class: Option<&'static str>, on_request: &Callback<Request>) -> Html {
    let on_request = on_request.clone();
    let onclick = move |_| {
        let on_chosen = on_request.reform(Request::Adopt);
        glue::choose_file(&Closure::once_into_js(move |file: File| on_chosen.emit(file)));
    };
    html!(<button {class} {onclick}>{label}</button>)
}

/// The line below the substitutions, while the output still has to be linked.
pub fn offer(on_request: &Callback<Request>) -> Html {
    html! {
        <p class="offer full">
            {"The commands link libdevice. To have it linked here:"}
            {choose_button(&format!("Choose {LIBDEVICE}"), Some("link"), on_request)}
            <span>{"from CUDA’s "}<code>{"nvvm/libdevice"}</code></span>
        </p>
    }
}

/// The row of the options that chooses the file, or removes it.
pub fn option(is_linked: bool, on_request: &Callback<Request>) -> Html {
    html! {
        if is_linked {
            <button onclick={on_request.reform(|_| Request::Remove)}>{format!("Remove {LIBDEVICE}")}</button>
            <small>{"It is linked into IR that calls it, and stays in this browser."}</small>
        } else {
            {choose_button("Link libdevice…", None, on_request)}
            <small>
                {format!("With your {LIBDEVICE}, IR needs no linking. It is in ")}<code>{"nvvm/libdevice"}</code>
                {" of the CUDA toolkit, or of pip’s "}<code>{"nvidia-cuda-nvcc-cu12"}</code>{"."}
            </small>
        }
    }
}
