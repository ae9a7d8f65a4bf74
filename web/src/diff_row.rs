//! The rows of the diff that are in view.

use ptxfix_view::protocol::{Line, Mode, Page, Piece, Row, View};
use yew::prelude::*;

use crate::scroll::Scroll;
use crate::text::{counted, css_class};

pub struct Sheet<'a> {
    /// The one that the page was made for.
    pub view: &'a View,
    pub page: &'a Page<Row>,
    pub scroll: Scroll,
    /// How far the box has scrolled sideways.
    pub left: i32,
    /// The top of the row to outline.
    pub current: Option<usize>,
    /// How many a line's number may have.
    pub digits: usize,
    pub on_unfold: Callback<usize>,
}

impl Sheet<'_> {
    pub fn view(&self) -> Html {
        let Self { view, page, scroll, left, digits, .. } = self;
        let widest = || page.rows.iter().flat_map(lines).map(|line| width(&line.pieces)).max().unwrap_or(0);
        let columns = view.wrap_at.unwrap_or_else(widest);
        let style = format!(
            "height:{}px;--columns:{columns};--digits:{digits};--left:{left}px",
            scroll.height() as i64
        );
        let mode = match view.mode {
            Mode::Unified => "unified",
            Mode::Split => "split",
            Mode::Output => "output",
        };
        let is_whole = page.rows.iter().map(Row::height).sum::<usize>() == page.total;
        html! {
            <div class={classes!("sheet", mode, view.wrap_at.map(|_| "wrapped"), is_whole.then_some("whole"))} {style}>
                <div class="rows" style={format!("translate:0 {}px", scroll.offset(page.first) as i64)}>
                    {for with_tops(page).map(|(top, row)| self.row(top, row))}
                </div>
            </div>
        }
    }

    fn row(&self, top: usize, row: &Row) -> Html {
        match *row {
            Row::Fold { index, lines, is_linked } => html! {
                <button class={classes!("row", "fold", is_linked.then_some("linked"))} data-row={top.to_string()} onclick={self.on_unfold.reform(move |_| index)}>
                    {format!("Show {}", counted(lines, if is_linked { "linked line" } else { "unchanged line" }))}
                </button>
            },
            Row::Lines { ref old, ref new, is_changed, height } => {
                let (removed, added) = if is_changed { ("removed", "added") } else { ("", "") };
                let cells = match self.view.mode {
                    Mode::Split => html!(<>{cell(&[old], old, removed)}{cell(&[new], new, added)}</>),
                    Mode::Unified if new.is_none() => cell(&[old, new], old, removed),
                    Mode::Unified => cell(&[old, new], new, added),
                    Mode::Output => cell(&[new], new, added),
                };
                // A selection finds its text by this, where the rows are the lines of the output.
                let index = new
                    .as_ref()
                    .filter(|_| self.view.mode == Mode::Output)
                    .map_or(top, |line| line.number - 1);
                let class = classes!("row", (self.current == Some(top)).then_some("current"));
                html!(<div {class} data-row={index.to_string()} style={(height > 1).then(|| format!("--height:{height}"))}>{cells}</div>)
            }
        }
    }
}

fn with_tops(page: &Page<Row>) -> impl Iterator<Item = (usize, &Row)> {
    page.rows.iter().scan(page.first, |next, row| Some((std::mem::replace(next, *next + row.height()), row)))
}

fn lines(row: &Row) -> impl Iterator<Item = &Line> {
    let sides =
        if let Row::Lines { old, new, .. } = row { [old.as_ref(), new.as_ref()] } else { [None, None] };
    sides.into_iter().flatten()
}

/// The most columns that some pieces take.
fn width(pieces: &[Piece]) -> usize {
    let columns = |letter: char| match letter {
        '\t' => 4,
        _ if letter.is_ascii() => 1,
        _ => 2,
    };
    pieces.iter().flat_map(|piece| piece.text.chars()).map(columns).sum()
}

/// The column of the first edit in the change that starts at a row.
pub fn first_edit(page: &Page<Row>, top: usize) -> Option<usize> {
    let rows = with_tops(page).skip_while(|&(own, _)| own < top).map(|(_, row)| row);
    let mut changed =
        rows.take_while(|row| matches!(row, Row::Lines { is_changed: true, .. })).flat_map(lines);
    changed.find_map(|Line { pieces, .. }| {
        Some(width(&pieces[..pieces.iter().position(|piece| piece.is_marked)?]))
    })
}

/// How many characters of code fit into a cell. The gutters are those of `code.css`, and widths are in pixels.
pub fn columns(mode: Mode, digits: usize, box_width: f64, letter: f64) -> usize {
    let (side, numbers) = match mode {
        Mode::Unified => (box_width, 2.0),
        Mode::Split => (box_width / 2.0, 1.0),
        Mode::Output => (box_width, 1.0),
    };
    let gutter = numbers * (digits as f64 * letter + 12.0) + 3.0 * letter;
    (((side - gutter) / letter) as usize).saturating_sub(1).max(8)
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
