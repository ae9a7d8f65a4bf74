//! The dialog with the recent texts.

use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::dialog::dialog;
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
        ..10_000 => format!("{bytes} bytes"),
        10_000..10_000_000 => format!("{} KB", bytes / 1000),
        _ => format!("{} MB", bytes / 1_000_000),
    }
}

/// Ignores the second click of a double click, which lands on whatever the first has put under the pointer.
fn on_single_click<T: 'static>(
    callback: &Callback<T>,
    value: impl Fn() -> T + 'static,
) -> Callback<MouseEvent> {
    let callback = callback.clone();
    Callback::from(move |event: MouseEvent| {
        if event.detail() < 2 {
            callback.emit(value());
        }
    })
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
        let details = [Some(row.when.clone()), Some(size(row.size)), row.flags(), Some(place.to_owned())];
        html! {
            <li key={&row.id[..]}>
                <button class="entry" popovertarget="history" popovertargetaction="hide" onclick={on_single_click(on_open, move || id.clone())}>
                    <code>
                        if let Some(name) = &row.name { <b>{name}</b>{" · "} }
                        {&row.preview}
                    </code>
                    <small>{Vec::from_iter(details.into_iter().flatten()).join(" · ")}</small>
                </button>
                <button class="quiet" aria-label={format!("Remove {title}")} title="Remove"
                    onclick={on_single_click(&refresh, move || Some(Removal::One(removed.clone())))}>{"×"}</button>
            </li>
        }
    };
    let ask = {
        let (is_asking, was_asking) = (is_asking.setter(), *is_asking);
        on_single_click(&Callback::from(move |is_on| is_asking.set(is_on)), move || !was_asking)
    };
    let (rows, remark) = match &*listing {
        Listing::Awaited => (&[][..], ""),
        Listing::Blocked => (&[][..], "The browser's storage is blocked, so nothing is kept."),
        Listing::Rows(rows) if rows.is_empty() => {
            (&[][..], "Nothing is kept. A text is saved with each change to it.")
        }
        Listing::Rows(rows) => (&rows[..], "These are kept in this browser, and nowhere else."),
    };
    let body = html! {
        <>
            <ul class="entries">{for rows.iter().map(row)}</ul>
            <p class="muted">{remark}</p>
            if !rows.is_empty() {
                <div class="group">
                    // One button asks and cancels, so a second press in the same place removes nothing.
                    <button onclick={ask}>{if *is_asking { "Keep them all" } else { "Clear history" }}</button>
                    if *is_asking {
                        <button class="danger" onclick={on_single_click(&refresh, || Some(Removal::All))}>{"Remove them all"}</button>
                    }
                </div>
            }
        </>
    };
    html! {
        <>
            <button class="quiet" popovertarget="history" onclick={refresh.reform(|_| None)}>{"History"}</button>
            {dialog("history", "History", body)}
        </>
    }
}
