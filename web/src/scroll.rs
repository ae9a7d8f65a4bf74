//! Where rows are in a scrolling box, when there may be more of them than a browser can lay out.

use ptxfix_view::protocol::Window;

/// In pixels, as in the style sheet.
pub const ROW_HEIGHT: f64 = 20.0;
/// Browsers clamp an element's height at 17 million pixels or more. Past this, a pixel of the
/// scroll bar stands for more than a pixel of rows.
const TALLEST: f64 = 8e6;
/// Rows that are rendered beyond each edge.
const SPARE: usize = 40;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Scroll {
    pub rows: usize,
    pub top: f64,
    pub viewport: f64,
}

impl Scroll {
    pub fn height(self) -> f64 {
        (self.rows as f64 * ROW_HEIGHT).min(TALLEST)
    }

    pub fn is_scaled(self) -> bool {
        self.height() >= TALLEST
    }

    fn scale(self) -> f64 {
        if self.is_scaled() {
            (self.rows as f64 * ROW_HEIGHT - self.viewport) / (TALLEST - self.viewport)
        } else {
            1.0
        }
    }

    pub fn window(self) -> Window {
        let visible = (self.top * self.scale() / ROW_HEIGHT) as usize;
        Window {
            first: (visible / SPARE * SPARE).saturating_sub(SPARE),
            count: (self.viewport / ROW_HEIGHT) as usize + 3 * SPARE,
        }
    }

    /// How far down the box this row is drawn.
    pub fn offset(self, row: usize) -> f64 {
        row as f64 * ROW_HEIGHT - self.top * (self.scale() - 1.0)
    }

    /// Scrolled so that the row is a third of the way down.
    pub fn showing(self, row: usize) -> Self {
        Self {
            top: ((row as f64 * ROW_HEIGHT - self.viewport / 3.0) / self.scale()).max(0.0).round(),
            ..self
        }
    }
}
