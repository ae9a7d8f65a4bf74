//! Finds code between delimiters: a Markdown fence, [tags](super::tags), or the quotes of a raw string.

use memchr::memmem;
use ptxfix_syntax::Span;
use ptxfix_syntax::span::{line_end, line_start};

use super::detect::{Guess, guess, guess_line};
use super::reading::Litter;
use super::{line, prefix, tags};
use crate::options::Language;

pub(super) struct Block {
    pub code: Span,
    pub surroundings: &'static str,
    /// Where each further block of code starts.
    pub others: Vec<usize>,
    /// What stands inside the code and is no part of it, such as the quotes between two strings.
    pub cuts: Vec<(Span, Litter)>,
    /// The first backslash of a string that has escapes.
    pub escape: Option<usize>,
}

pub(super) fn find(text: &[u8]) -> Option<Block> {
    in_fence(text).or_else(|| tags::find(text)).or_else(|| in_raw_string(text))
}

pub(super) fn is_code(text: &[u8]) -> bool {
    matches!(guess(text), Some(Guess::Code(_))) || prefix::find(text).is_some()
}

/// Whether a delimiter that follows this text is part of some code, or of a comment in it.
pub(super) fn is_in_code(before: &[u8]) -> bool {
    let own_line = &before[line_start(before, before.len())..];
    line::all(before).any(|line| matches!(guess_line(line), Some(Guess::Code(_))))
        || [Language::LlvmIr, Language::Ptx].iter().any(|&language| line::is_comment(own_line, language))
}

/// What stands between two delimiters, without the rest of their own lines where that is blank.
pub(super) fn without_edge_lines(text: &[u8], inside: Span) -> Span {
    let (mut start, mut end) = (inside.start(), inside.end());
    if matches!(text[start..line_end(&text[..end], start)].trim_ascii(), b"" | b"\\") {
        start = (line_end(text, start) + 1).min(end);
    }
    let last_line = start + line_start(&text[start..end], end - start);
    if text[last_line..end].trim_ascii().is_empty() {
        end = last_line;
    }
    Span::new(start, end)
}

fn in_fence(text: &[u8]) -> Option<Block> {
    memmem::find(text, b"```").or_else(|| memmem::find(text, b"~~~"))?;
    let mut blocks = fenced_blocks(text);
    // Where nothing is recognized, the user has named the language, and a block is still the best guess.
    let is_unknown = !blocks.is_empty() && guess(text).is_none() && !is_code(text);
    blocks.retain(|block| {
        is_code(block.of(text)) || guess(block.of(text)).map_or(is_unknown, |found| found != Guess::Log)
    });
    // A report often shows the source, the failing line and the module. The module is the longest code.
    let code = *blocks.iter().rev().max_by_key(|block| (is_code(block.of(text)), block.len()))?;
    let others = blocks.into_iter().filter(|block| *block != code && is_code(block.of(text)));
    let others = others.map(Span::start).collect();
    Some(Block { code, surroundings: "a Markdown fence", others, cuts: Vec::new(), escape: None })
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
        let comment = memmem::find(line.of(text), b"/*").map(|at| line.start() + at).filter(|&at| {
            let before = text[line.start()..at].trim_ascii();
            open.is_none()
                && at >= comment_end
                && matches!(before.last(), None | Some(b';' | b'{' | b'}' | b')'))
        });
        if let Some(at) = comment {
            comment_end = memmem::find(&text[at..], b"*/").map_or(0, |close| at + close);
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

/// A string, with its quotes and without.
#[derive(Clone, Copy)]
struct Literal {
    whole: Span,
    inside: Span,
}

/// The strings that have the same quotes as the first one. Their code may start on the line of the
/// opening quote, and end on that of the closing one.
fn literals(text: &[u8]) -> impl Iterator<Item = Literal> {
    let first =
        QUOTES.into_iter().filter_map(|quotes| Some((memmem::find(text, quotes.0.as_bytes())?, quotes)));
    let (mut from, (opener, closer)) = first.min().unwrap_or((text.len(), QUOTES[0]));
    std::iter::from_fn(move || {
        let quote = from + memmem::find(&text[from..], opener.as_bytes())?;
        let start = quote + opener.len();
        let end = start + memmem::find(&text[start..], closer.as_bytes())?;
        from = end + closer.len();
        Some(Literal {
            whole: Span::new(quote, from),
            inside: without_edge_lines(text, Span::new(start, end)),
        })
    })
}

fn in_raw_string(text: &[u8]) -> Option<Block> {
    let mut all = literals(text).peekable();
    let first = all.next()?;
    let before = &text[..first.whole.start()];
    if is_in_code(before) || !is_code(first.inside.of(text)) {
        return None;
    }
    let (mut last, mut cuts) = (first, Vec::new());
    while let Some(next) =
        all.next_if(|next| text[last.whole.end()..next.whole.start()].trim_ascii().is_empty())
    {
        cuts.push((Span::new(last.inside.end(), next.inside.start()), Litter::Interruption));
        last = next;
    }
    let code = first.inside.to(last.inside);
    let is_raw =
        !matches!(text[first.whole.start()], b'"' | b'\'') || matches!(before.last(), Some(b'r' | b'R'));
    let escape = memchr::memchr(b'\\', code.of(text)).filter(|_| !is_raw).map(|at| code.start() + at);
    let others =
        all.map(|other| other.inside).filter(|other| is_code(other.of(text))).map(Span::start).collect();
    Some(Block { code, surroundings: "the quotes of a string", others, cuts, escape })
}
