//! Finds code between delimiters: a Markdown fence, or the quotes of a raw string.

use memchr::memmem;
use ptxfix_syntax::Span;
use ptxfix_syntax::span::{line_end, line_start};

use super::detect::{Guess, guess, guess_line};
use super::{line, prefix};

pub(super) struct Block {
    pub code: Span,
    pub surroundings: &'static str,
    /// Where each further block of code starts.
    pub others: Vec<usize>,
}

pub(super) fn find(text: &[u8]) -> Option<Block> {
    in_fence(text).or_else(|| in_raw_string(text))
}

fn is_code(text: &[u8]) -> bool {
    matches!(guess(text), Some(Guess::Code(_))) || prefix::find(text).is_some()
}

fn in_fence(text: &[u8]) -> Option<Block> {
    let mut blocks = fenced_blocks(text);
    // Where nothing is recognized, the user has named the language, and a block is still the best guess.
    let is_unknown = !blocks.is_empty() && guess(text).is_none() && !is_code(text);
    blocks.retain(|block| {
        is_code(block.of(text)) || guess(block.of(text)).map_or(is_unknown, |found| found != Guess::Log)
    });
    // A report often shows the source, the failing line and the module. The module is the longest code.
    let code = *blocks.iter().rev().max_by_key(|block| (is_code(block.of(text)), block.len()))?;
    let others = blocks.into_iter().filter(|block| *block != code && is_code(block.of(text)));
    Some(Block { code, surroundings: "a Markdown fence", others: others.map(Span::start).collect() })
}

/// The backtick or the tilde of a line that is a fence.
fn fence(line: &[u8]) -> Option<u8> {
    let line = line.trim_ascii();
    let sign = *line.first().filter(|sign| matches!(sign, b'`' | b'~'))?;
    let label = &line[line.iter().take_while(|&&byte| byte == sign).count()..];
    (line.len() - label.len() >= 3 && !label.contains(&sign) && !label.contains(&b'^')).then_some(sign)
}

fn fenced_blocks(text: &[u8]) -> Vec<Span> {
    let (mut blocks, mut open, mut closed) = (Vec::new(), None, 0);
    let mut comment_end = 0;
    for line in line::spans(text) {
        if open.is_none() && line.start() >= comment_end && line.of(text).trim_ascii().starts_with(b"/*") {
            comment_end = memmem::find(&text[line.start()..], b"*/").map_or(0, |close| line.start() + close);
        }
        match (fence(line.of(text)).filter(|_| line.start() >= comment_end), open) {
            (None, _) => {}
            (Some(sign), None) => open = Some((sign, line)),
            (Some(sign), Some((opened, opener))) => {
                blocks.push(Span::new(opener.end(), line.start()));
                closed = line.end();
                // A fence of the other kind opens an inner block.
                open = (sign != opened).then_some((sign, line));
            }
        }
    }
    // Of a fence that lacks its partner, the code may be on either side.
    if let Some((_, lone)) = open {
        blocks.extend([Span::new(closed.min(lone.start()), lone.start()), Span::new(lone.end(), text.len())]);
    }
    blocks
}

/// The raw strings of C++, Python and Rust.
const QUOTES: [(&str, &str); 4] = [("R\"(", ")\""), ("\"\"\"", "\"\"\""), ("'''", "'''"), ("r#\"", "\"#")];

/// The code may start on the line of the opening quote, and end on that of the closing one.
fn in_raw_string(text: &[u8]) -> Option<Block> {
    let find = |(opener, closer): (&str, &str)| {
        let quote = memmem::find(text, opener.as_bytes())?;
        let start = quote + opener.len();
        Some((quote, start, start + memmem::find(&text[start..], closer.as_bytes())?))
    };
    let (quote, mut start, mut end) = QUOTES.into_iter().filter_map(find).min()?;
    if matches!(text[start..line_end(text, start)].trim_ascii(), b"" | b"\\") {
        start = (line_end(text, start) + 1).min(end);
    }
    if text[line_start(text, end)..end].trim_ascii().is_empty() {
        end = line_start(text, end).max(start);
    }
    let is_inside_code =
        line::all(&text[..quote]).any(|line| matches!(guess_line(line), Some(Guess::Code(_))));
    let code = Span::new(start, end);
    (!is_inside_code && is_code(code.of(text))).then_some(Block {
        code,
        surroundings: "the quotes of a string",
        others: Vec::new(),
    })
}
