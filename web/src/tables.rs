//! The renamed symbols and the substitutions: filtered, a page at a time.

use ptxfix_view::protocol::{Page, RenameRow, Request, SubstitutionRow, Summary, Window};
use serde::de::DeserializeOwned;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::engine::{Answer, Run, use_answer};
use crate::text::prose;

const PAGE: usize = 100;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub run: Option<Run>,
    /// A newer run is on its way.
    pub is_busy: bool,
    /// Takes a line and a column.
    pub on_jump: Callback<(usize, usize)>,
    /// What stands below the rows.
    #[prop_or_default]
    pub footer: Option<Html>,
}

/// What differs between the two tables.
pub trait Entry: DeserializeOwned + 'static {
    const TITLE: &str;
    const FILTER: &str;
    const NONE: &str;
    const COLUMNS: &[&str];
    fn count(summary: &Summary) -> usize;
    fn request(filter: String, window: Window) -> Request;
    fn row(&self, on_jump: &Callback<(usize, usize)>) -> Html;
}

/// A click on the button reaches the row, so the keyboard can do what the mouse does.
fn row(
    class: Option<&'static str>,
    name: &str,
    below: Option<&String>,
    line: usize,
    on_jump: &Callback<(usize, usize)>,
    rest: Html,
) -> Html {
    html! {
        <tr {class} onclick={on_jump.reform(move |_| (line, 1))}>
            <td>
                <button class="place" title={format!("Go to line {line}")}><code>{name}</code></button>
                if let Some(below) = below { <small>{below}</small> }
            </td>
            {rest}
        </tr>
    }
}

impl Entry for RenameRow {
    const TITLE: &str = "Renamed symbols";
    const FILTER: &str = "Filter renames";
    const NONE: &str = "No symbol is renamed.";
    const COLUMNS: &[&str] = &["Old", "New", "Kind", "Uses", "Reason"];

    fn count(summary: &Summary) -> usize {
        summary.renames
    }

    fn request(filter: String, window: Window) -> Request {
        Request::Renames { filter, window }
    }

    fn row(&self, on_jump: &Callback<(usize, usize)>) -> Html {
        let rest = html! {
            <>
                <td><code>{&self.to}</code></td>
                <td class="short">
                    {&self.kind}
                    if self.is_exported {
                        {" "}<span class="badge warning" title="The host or the linker looks this name up">{"exported"}</span>
                    }
                </td>
                <td class="short">{self.uses}</td>
                <td>{prose(&self.reason)}</td>
            </>
        };
        row(
            self.is_exported.then_some("exported"),
            &self.from,
            self.demangled.as_ref(),
            self.line,
            on_jump,
            rest,
        )
    }
}

impl Entry for SubstitutionRow {
    const TITLE: &str = "libdevice substitutions";
    const FILTER: &str = "Filter substitutions";
    const NONE: &str = "No math call is replaced.";
    const COLUMNS: &[&str] = &["Old", "New", "Signature", "Calls", "Accuracy"];

    fn count(summary: &Summary) -> usize {
        summary.substitutions
    }

    fn request(filter: String, window: Window) -> Request {
        Request::Substitutions { filter, window }
    }

    fn row(&self, on_jump: &Callback<(usize, usize)>) -> Html {
        let rest = html! {
            <>
                <td><code>{&self.to}</code>if self.is_wrapped { <small>{"through a wrapper"}</small> }</td>
                <td class="signature">{&self.signature}</td>
                <td class="short">{self.calls}</td>
                <td>{self.note.as_deref().map(prose)}</td>
            </>
        };
        row(None, &self.from, None, self.line, on_jump, rest)
    }
}

#[component]
pub fn Table<T: Entry>(Props { run, is_busy, on_jump, footer }: &Props) -> Html {
    let (filter, first) = (use_state(String::new), use_state(|| 0));
    let Answer { value: page, is_stale } =
        use_answer::<Page<T>>(run, T::request((*filter).clone(), Window { first: *first, count: PAGE }));
    let count = run.as_ref().map_or(0, |run| T::count(&run.summary));
    let oninput = {
        let (filter, first) = (filter.setter(), first.setter());
        move |event: InputEvent| {
            filter.set(event.target_unchecked_into::<HtmlInputElement>().value());
            first.set(0);
        }
    };
    let turn = |label: &'static str, arrow: &str, to: Option<usize>| {
        let first = first.setter();
        html!(<button class="quiet" aria-label={label} disabled={to.is_none()} onclick={move |_| first.set(to.unwrap_or(0))}>{arrow}</button>)
    };
    html! {
        <section class={classes!("panel", "table", (count == 0).then_some("rowless"), (count == 0 && footer.is_none()).then_some("vacant"))} aria-label={T::TITLE}
            aria-busy={(*is_busy || is_stale).to_string()}>
            <header>
                <h2>{T::TITLE}</h2>
                <span class="badge">{count}</span>
                if count == 0 && run.is_some() { <span class="muted">{T::NONE}</span> }
                <div class="group full">
                    if let Some(page) = page.as_ref().filter(|page| page.total > PAGE) {
                        <span class="muted">{format!("{}–{} of {}", page.first + 1, page.first + page.rows.len(), page.total)}</span>
                        {turn("Previous page", "‹", page.first.checked_sub(PAGE))}
                        {turn("Next page", "›", Some(page.first + PAGE).filter(|&next| next < page.total))}
                    }
                    <input type="search" placeholder="Filter" aria-label={T::FILTER} value={(*filter).clone()} {oninput} />
                </div>
            </header>
            <div class="body" tabindex="0">
                if let Some(page) = page.filter(|page| page.total > 0) {
                    <table>
                        <thead><tr>{for T::COLUMNS.iter().map(|column| html!(<th scope="col">{*column}</th>))}</tr></thead>
                        <tbody>{for page.rows.iter().map(|entry| entry.row(on_jump))}</tbody>
                    </table>
                } else if count > 0 && !filter.is_empty() {
                    <p class="muted">{"No row matches the filter."}</p>
                }
            </div>
            {footer.clone()}
        </section>
    }
}
