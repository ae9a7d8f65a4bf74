//! The dialog with the recent texts.

use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::history::{History, Removal, Row};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub history: History,
    /// Takes an entry's id.
    pub on_open: Callback<String>,
}

enum Listing {
    Awaited,
    Blocked,
    Rows(Vec<Row>),
}

fn size(bytes: usize) -> String {
    match bytes {
        ..1000 => format!("{bytes} bytes"),
        1000..1_000_000 => format!("{} KB", bytes / 1000),
        _ => format!("{} MB", bytes / 1_000_000),
    }
}

#[component]
pub fn HistoryList(Props { history, on_open }: &Props) -> Html {
    let (listing, is_asking) = (use_state(|| Listing::Awaited), use_state(|| false));
    let refresh = {
        let (history, listing, is_asking) = (history.clone(), listing.setter(), is_asking.setter());
        Callback::from(move |removal: Option<Removal>| {
            let (history, listing) = (history.clone(), listing.clone());
            is_asking.set(false);
            listing.set(Listing::Awaited);
            spawn_local(async move {
                if let Some(removal) = removal {
                    history.remove(removal).await;
                }
                listing.set(history.list().await.map_or(Listing::Blocked, Listing::Rows));
            });
        })
    };
    let row = |row: &Row| {
        let (id, removed) = (row.id.clone(), row.id.clone());
        let title = row.name.as_ref().unwrap_or(&row.preview);
        let place = match (row.is_current, row.is_own) {
            (true, _) => "in the editor",
            (false, true) => "this tab",
            (false, false) => "another tab",
        };
        html! {
            <li key={&row.id[..]}>
                <button class="entry" popovertarget="history" popovertargetaction="hide" onclick={on_open.reform(move |_| id.clone())}>
                    <code>{title}</code>
                    <small>{format!("{} · {} · {place}", row.when, size(row.size))}</small>
                </button>
                <button class="quiet" aria-label={format!("Remove {title}")} title="Remove"
                    onclick={refresh.reform(move |_| Some(Removal::One(removed.clone())))}>{"×"}</button>
            </li>
        }
    };
    let ask = {
        let is_asking = is_asking.setter();
        move |_| is_asking.set(true)
    };
    let (rows, remark) = match &*listing {
        Listing::Awaited => (&[][..], ""),
        Listing::Blocked => (&[][..], "The browser's storage is blocked, so nothing is kept."),
        Listing::Rows(rows) if rows.is_empty() => {
            (&[][..], "Nothing is kept. A text is saved with each change to it.")
        }
        Listing::Rows(rows) => (&rows[..], "These are kept in this browser, and nowhere else."),
    };
    html! {
        <>
            <button popovertarget="history" onclick={refresh.reform(|_| None)}>{"History"}</button>
            <div id="history" popover="auto" role="dialog" aria-label="History">
                <h3>{"History"}</h3>
                <ul class="entries">{for rows.iter().map(row)}</ul>
                <div class="group">
                    <p class="muted">{remark}</p>
                    if *is_asking {
                        <button class="danger" onclick={refresh.reform(|_| Some(Removal::All))}>{"Remove them all"}</button>
                    } else if !rows.is_empty() {
                        <button onclick={ask}>{"Clear history"}</button>
                    }
                </div>
            </div>
        </>
    }
}
