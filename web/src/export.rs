//! Copy, download and share.

use js_sys::Uint8Array;
use ptxfix_view::protocol::{Format, Request};
use ptxfix_view::stored::{LONG_LINK, Work};
use ptxfix_view::{input_name, output_name};
use wasm_bindgen::{JsCast, JsValue};
use yew::prelude::*;

use crate::engine::Run;
use crate::glue;
use crate::notice::Notice;

#[derive(Clone, Copy, PartialEq)]
pub enum Export {
    Copy(Format),
    Download(Format),
}

fn title(format: Format) -> &'static str {
    match format {
        Format::Text => "repaired text",
        Format::Patch => "patch",
        Format::Report => "JSON report",
        Format::Markdown => "Markdown",
    }
}

pub async fn copy(text: JsValue, what: &str) -> Notice {
    match glue::copy(text).await {
        Ok(()) => Notice::Done(format!("Copied the {what}.")),
        Err(_) => Notice::Problem(format!("The browser did not let the page copy the {what}.")),
    }
}

impl Export {
    pub async fn perform(self, run: Run, name: Option<String>) -> Notice {
        let (Self::Copy(format) | Self::Download(format)) = self;
        let output = output_name(name.as_deref(), run.summary.language);
        let name = name.unwrap_or_else(|| input_name(run.summary.language).to_owned());
        let bytes = run.ask_raw(&Request::Export { format, name: name.clone() }).await;
        let Some(array) = bytes.dyn_ref::<Uint8Array>() else {
            return Notice::Problem("The input changed meanwhile. Try again.".to_owned());
        };
        let file = match (self, format) {
            _ if array.length() == 0 => return Notice::Done(format!("The {} is empty.", title(format))),
            (Self::Copy(_), _) => return copy(bytes, title(format)).await,
            (_, Format::Text) => output,
            (_, Format::Patch) => name + ".patch",
            (_, Format::Report) => name + ".json",
            (_, Format::Markdown) => name + ".md",
        };
        glue::download(&file, array);
        Notice::Done(format!("Downloaded {file}."))
    }
}

pub async fn share(work: Work) -> Notice {
    let fragment = match work.to_fragment() {
        Ok(fragment) => fragment,
        Err(reason) => return Notice::Problem(reason.to_owned()),
    };
    let address = glue::address(&format!("#{fragment}"));
    let is_copied = glue::copy(JsValue::from_str(&address)).await.is_ok();
    let mut message = String::from(if is_copied { "Link copied." } else { "Copy this link." });
    message += &if address.len() > LONG_LINK {
        format!(
            " At {} characters it may be too long to post: chats and trackers cut long links.",
            address.len()
        )
    } else {
        " It holds the text and the options. Nothing was uploaded.".to_owned()
    };
    Notice::Link { message, address }
}

pub fn buttons(is_ready: bool, on_export: &Callback<Export>) -> Html {
    let button = |export: Export, class: &'static str, label: Option<String>| {
        let verb = if matches!(export, Export::Copy(_)) { "Copy" } else { "Download" };
        html!(<button {class} aria-label={label} disabled={!is_ready} onclick={on_export.reform(move |_| export)}>{verb}</button>)
    };
    let row = |(format, heading, use_): (Format, &str, &str)| {
        html! {
            <li>
                <span><b>{heading}</b><small>{use_}</small></span>
                {button(Export::Copy(format), "", Some(format!("Copy {}", title(format))))}
                {button(Export::Download(format), "", Some(format!("Download {}", title(format))))}
            </li>
        }
    };
    let formats = [
        (Format::Patch, "Patch", "for git apply"),
        (Format::Report, "JSON report", "as --report writes it"),
        (Format::Markdown, "Markdown", "for a bug report"),
    ];
    html! {
        <div class="group">
            {button(Export::Copy(Format::Text), "primary", None)}
            {button(Export::Download(Format::Text), "full", None)}
            <button class="full" popovertarget="exports" disabled={!is_ready}>{"Export…"}</button>
            <div id="exports" popover="auto" role="dialog" aria-label="Export">
                <h3>{"Export"}</h3>
                <ul class="formats">{for formats.map(row)}</ul>
            </div>
        </div>
    }
}
