//! Copy, download and share.

use std::rc::Rc;

use js_sys::{TypeError, Uint8Array};
use ptxfix_view::protocol::{Format, Request, Summary};
use ptxfix_view::stored::{LONG_LINK, Work};
use ptxfix_view::{base_name, input_name, output_name};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::dialog::dialog;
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
        Format::Text | Format::Clipboard => "output",
        Format::Patch => "patch",
        Format::Report => "JSON report",
        Format::Markdown => "Markdown",
    }
}

pub async fn copy(text: JsValue, what: &str) -> Notice {
    match glue::copy(text).await {
        Ok(()) => Notice::Done(format!("Copied the {what}.")),
        Err(reason) if reason.is_instance_of::<TypeError>() => Notice::Problem(format!(
            "The {what} has bytes that are not UTF-8, which a clipboard would change. Download it."
        )),
        Err(_) => Notice::Problem(format!("The browser did not let the page copy the {what}.")),
    }
}

impl Export {
    pub async fn perform(self, run: Run, name: Option<String>, log: String) -> Notice {
        let (Self::Copy(format) | Self::Download(format)) = self;
        let output = output_name(name.as_deref(), run.summary.language);
        let name = name.unwrap_or_else(|| input_name(run.summary.language).to_owned());
        let bytes = run.ask_raw(&Request::Export { format, name: name.clone(), log }).await;
        let Some(array) = bytes.dyn_ref::<Uint8Array>() else {
            return Notice::Problem("The input changed meanwhile. Try again.".to_owned());
        };
        let file = match (self, format) {
            _ if array.length() == 0 => return Notice::Done(format!("The {} is empty.", title(format))),
            (Self::Copy(_), _) => return copy(bytes, title(format)).await,
            (_, Format::Text | Format::Clipboard) => output,
            (_, Format::Patch) => format!("{}.patch", base_name(&name)),
            (_, Format::Report) => format!("{}.json", base_name(&name)),
            (_, Format::Markdown) => format!("{}.md", base_name(&name)),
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

pub struct ExportBar {
    /// Nothing while there is no result.
    pub summary: Option<Rc<Summary>>,
    /// The input's, and what it is called without one.
    pub name: Option<String>,
    pub default_name: &'static str,
    pub on_name: Callback<String>,
    pub on_export: Callback<Export>,
}

/// What a patch is good for, or why there is none.
fn use_of_patch(summary: &Summary, name: Option<&str>) -> Result<&'static str, &'static str> {
    if summary.was_utf16 {
        Err("No patch applies to a file in UTF-16. Download the output, which is UTF-8.")
    } else if name.is_some_and(|name| name.ends_with(".bc")) {
        Err("No patch applies to bitcode. Download the output, which is text.")
    } else if summary.is_wrapped {
        Ok("for git apply, on a file that has the code without what was pasted around it")
    } else {
        Ok("for git apply")
    }
}

pub fn bar(ExportBar { summary, name, default_name, on_name, on_export }: &ExportBar) -> Html {
    let oninput =
        on_name.reform(|event: InputEvent| event.target_unchecked_into::<HtmlInputElement>().value());
    let exporting = |export: Export| on_export.reform(move |_| export);
    let row = |(format, heading, purpose): (Format, &str, Result<&str, &str>)| {
        let (Ok(remark) | Err(remark), disabled) = (purpose, purpose.is_err());
        html! {
            <li>
                <span><b>{heading}</b><small>{remark}</small></span>
                <button {disabled} onclick={exporting(Export::Copy(format))}>{format!("Copy {}", title(format))}</button>
                <button {disabled} aria-label={format!("Download {}", title(format))} onclick={exporting(Export::Download(format))}>{"Download"}</button>
            </li>
        }
    };
    let formats = [
        (
            Format::Patch,
            "Patch",
            summary.as_ref().map_or(Err(""), |summary| use_of_patch(summary, name.as_deref())),
        ),
        (Format::Report, "JSON report", Ok("as --report writes it")),
        (Format::Markdown, "Markdown", Ok("for a bug report")),
    ];
    let body = html! {
        <>
            <label class="file">
                {"File name"}
                <input spellcheck="false" placeholder={*default_name} value={name.clone().unwrap_or_default()} {oninput} />
            </label>
            <small>{"A patch applies to this path, such as src/kernel.ll."}</small>
            <ul class="formats">{for formats.map(row)}</ul>
        </>
    };
    let disabled = summary.is_none();
    html! {
        <>
            <button class="full" {disabled} popovertarget="exports">{"Export…"}</button>
            {dialog("exports", "Export", body)}
            <button class="full" {disabled} onclick={exporting(Export::Download(Format::Text))}>{"Download"}</button>
            <button class="primary" title="Ctrl+Enter or ⌘+Enter" aria-keyshortcuts="Control+Enter Meta+Enter"
                {disabled} onclick={exporting(Export::Copy(Format::Clipboard))}>{"Copy output"}</button>
        </>
    }
}
