//! One row of the diff.

use ptxfix_view::protocol::{Line, Mode, Piece, Row};
use yew::prelude::*;

use crate::text::{counted, css_class};

pub fn view(row: &Row, mode: Mode, is_current: bool, on_unfold: &Callback<usize>) -> Html {
    let class = classes!("row", is_current.then_some("current"));
    match *row {
        Row::Fold { index, lines } => html! {
            <button class="row fold" onclick={on_unfold.reform(move |_| index)}>{format!("Show {}", counted(lines, "unchanged line"))}</button>
        },
        Row::Lines { ref old, ref new, is_changed } => {
            let (removed, added) = if is_changed { ("removed", "added") } else { ("", "") };
            let cells = match mode {
                Mode::Split => html!(<>{cell(&[old], old, removed)}{cell(&[new], new, added)}</>),
                Mode::Unified if new.is_none() => cell(&[old, new], old, removed),
                Mode::Unified => cell(&[old, new], new, added),
                Mode::Output => cell(&[new], new, added),
            };
            html!(<div {class}>{cells}</div>)
        }
    }
}

/// How many columns the longest line takes.
pub fn width(rows: &[Row]) -> usize {
    let columns = |piece: &Piece| {
        piece
            .text
            .chars()
            .map(|letter| {
                if letter == '\t' {
                    4
                } else if letter.is_ascii() {
                    1
                } else {
                    2
                }
            })
            .sum::<usize>()
    };
    let lines = rows.iter().flat_map(|row| match row {
        Row::Lines { old, new, .. } => [old.as_ref(), new.as_ref()],
        Row::Fold { .. } => [None, None],
    });
    lines.flatten().map(|line| line.pieces.iter().map(columns).sum()).max().unwrap_or(0)
}

/// The numbers are drawn by the style sheet, so a selection holds only code.
fn cell(numbered: &[&Option<Line>], line: &Option<Line>, change: &'static str) -> Html {
    let number = |line: &&Option<Line>| html!(<span class="number" data-number={line.as_ref().map(|line| line.number.to_string())} />);
    let piece = |piece: &Piece| {
        let tag = match change {
            "removed" if piece.is_marked => "del",
            "added" if piece.is_marked => "ins",
            _ => "span",
        };
        html!(<@{tag} class={piece.class.map(css_class)}>{&piece.text}</@>)
    };
    html! {
        <div class={classes!("cell", if line.is_some() { change } else { "absent" })}>
            {for numbered.iter().map(number)}
            <code>{for line.iter().flat_map(|line| &line.pieces).map(piece)}</code>
        </div>
    }
}
