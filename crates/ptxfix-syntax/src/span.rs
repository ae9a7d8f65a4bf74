//! Byte ranges of a text.

use std::ops::Range;

/// A half-open byte range. A text is shorter than 4 GiB, so 32 bits suffice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    #[inline]
    pub fn new(start: usize, end: usize) -> Self {
        debug_assert!(start <= end);
        Self { start: start as u32, end: end as u32 }
    }

    #[inline]
    pub fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    #[inline]
    pub fn start(self) -> usize {
        self.start as usize
    }

    #[inline]
    pub fn end(self) -> usize {
        self.end as usize
    }

    #[inline]
    pub fn len(self) -> usize {
        self.end() - self.start()
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start()..self.end()
    }

    #[inline]
    pub fn of(self, text: &[u8]) -> &[u8] {
        &text[self.range()]
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// From the start of this span to the end of a later one.
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }

    /// Grows to the whole line and its line end, where only blanks stand beside the span.
    pub fn with_line(self, text: &[u8]) -> Self {
        let blank = |byte: &&u8| matches!(byte, b' ' | b'\t' | b'\r');
        let start = self.start() - text[..self.start()].iter().rev().take_while(blank).count();
        let end = self.end() + text[self.end()..].iter().take_while(blank).count();
        match (text[..start].last(), text.get(end)) {
            (None | Some(b'\n'), Some(b'\n')) => Self::new(start, end + 1),
            (None | Some(b'\n'), None) => Self::new(start, end),
            _ => self,
        }
    }
}

/// The offset of the `\n` that ends the line around `from`, or the end of the text.
pub fn line_end(text: &[u8], from: usize) -> usize {
    memchr::memchr(b'\n', &text[from..]).map_or(text.len(), |at| from + at)
}

/// The offset at which the line around `from` starts.
pub fn line_start(text: &[u8], from: usize) -> usize {
    memchr::memrchr(b'\n', &text[..from]).map_or(0, |at| at + 1)
}

/// Each line, with its line end.
pub fn lines(text: &[u8], within: Span) -> impl Iterator<Item = Span> {
    let text = &text[..within.end()];
    let mut start = within.start();
    std::iter::from_fn(move || {
        let line =
            (start < text.len()).then(|| Span::new(start, (line_end(text, start) + 1).min(text.len())))?;
        start = line.end();
        Some(line)
    })
}
