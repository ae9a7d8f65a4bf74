//! Finds the code in a paste: inside a Markdown fence, behind `>` marks, or beside an error log.

use memchr::memmem;

use super::Census;
use super::detect::{Guess, guess, guess_line};
use crate::span::{Span, line_end, line_start, lines};

#[derive(Default)]
pub(crate) struct Wrapping {
    /// The lines that hold the code.
    pub code: Span,
    /// What stands before and after them.
    pub outside: Vec<Span>,
    /// What that is, for the message.
    pub what: &'static str,
    /// Further fenced blocks of code, which are not repaired.
    pub other_blocks: Vec<Span>,
    pub quote_marks: Vec<Span>,
    /// Lines such as `[...]`.
    pub gaps: Vec<Span>,
}

pub(super) fn find(text: &[u8], all: Span, census: Census) -> Wrapping {
    let mut blocks = if census.has_fence { fenced_blocks(text, all) } else { Vec::new() };
    // Where nothing is recognized, the user has named the language, and a block is still the best guess.
    let is_unknown = !blocks.is_empty() && guess(&unquoted(text, all)).is_none();
    blocks.retain(|&block| guess(&unquoted(text, block)).map_or(is_unknown, |found| found != Guess::Log));
    // A report often shows the source, the failing line and the module. The module is the longest code.
    let is_code = |block: &Span| matches!(guess(&unquoted(text, *block)), Some(Guess::Code(_)));
    let (code, what) =
        if let Some(&block) = blocks.iter().rev().max_by_key(|block| (is_code(block), block.len())) {
            (block, "a Markdown fence")
        } else if let Some(quote) = quoted_lines(text, all) {
            (quote, "other text")
        } else {
            (without_log(text, all), "an error log")
        };
    blocks.retain(|block| *block != code && is_code(block));

    let outside = [Span::new(all.start(), code.start()), Span::new(code.end(), all.end())];
    let marks = || lines(text, code).map(|line| quote_mark(text, line));
    let first = lines(text, code).find(|line| !line.of(text).trim_ascii().is_empty());
    let is_quoted = first.is_some_and(|line| !quote_mark(text, line).is_empty());
    Wrapping {
        code,
        outside: outside.into_iter().filter(|span| !span.is_empty()).collect(),
        what,
        other_blocks: blocks,
        quote_marks: if is_quoted { marks().filter(|mark| !mark.is_empty()).collect() } else { Vec::new() },
        gaps: gaps(text, code, census),
    }
}

/// The `> ` or `> > ` in front of a line.
fn quote_mark(text: &[u8], line: Span) -> Span {
    let lead = &line.of(text)[..line.of(text).iter().take_while(|byte| matches!(byte, b'>' | b' ')).count()];
    let length = lead.iter().rposition(|&byte| byte == b'>').map_or(0, |last| (last + 2).min(lead.len()));
    Span::new(line.start(), line.start() + length)
}

fn content(text: &[u8], line: Span) -> &[u8] {
    text[quote_mark(text, line).end()..line.end()].trim_ascii()
}

fn unquoted(text: &[u8], block: Span) -> Vec<u8> {
    lines(text, block)
        .take(2000)
        .flat_map(|line| &text[quote_mark(text, line).end()..line.end()])
        .copied()
        .collect()
}

/// Whether the text is code from its first line on, comments aside.
fn starts_as_code(text: &[u8], all: Span) -> bool {
    let is_comment = |line: &[u8]| line.is_empty() || line.starts_with(b"//") || line.starts_with(b";");
    let first = lines(text, all).map(|line| line.of(text).trim_ascii()).find(|line| !is_comment(line));
    first.is_some_and(|line| {
        line.starts_with(b"/*") || !line.starts_with(b">") && matches!(guess_line(line), Some(Guess::Code(_)))
    })
}

fn is_in_comment(before: &[u8]) -> bool {
    memmem::rfind(before, b"/*") > memmem::rfind(before, b"*/")
}

fn fenced_blocks(text: &[u8], all: Span) -> Vec<Span> {
    let mut blocks = Vec::new();

    let fence = |line: Span| {
        let content = content(text, line);
        let sign = *content.first().filter(|sign| matches!(sign, b'`' | b'~'))?;
        let label = &content[content.iter().take_while(|&&byte| byte == sign).count()..];
        (content.len() - label.len() >= 3 && !label.contains(&sign) && !label.contains(&b'^')).then_some(sign)
    };
    let (mut open, mut closed): (Option<(u8, Span)>, usize) = (None, all.start());
    for line in lines(text, all) {
        match (fence(line), open) {
            // This one is part of a comment.
            (Some(_), None)
                if blocks.is_empty() && starts_as_code(text, all) && is_in_comment(&text[..line.start()]) =>
            {
                return blocks;
            }
            (Some(sign), None) => open = Some((sign, line)),
            (Some(sign), Some((opened, opener))) => {
                blocks.push(Span::new(opener.end(), line.start()));
                closed = line.end();
                // A fence of the other kind opens an inner block.
                open = (sign != opened).then_some((sign, line));
            }
            _ => {}
        }
    }
    // Of a fence that lacks its partner, the code may be on either side.
    if let Some((_, lone)) = open {
        blocks.extend([Span::new(closed.min(lone.start()), lone.start()), Span::new(lone.end(), all.end())]);
    }
    blocks
}

/// The longest run of `>` lines, where that is code.
fn quoted_lines(text: &[u8], all: Span) -> Option<Span> {
    if starts_as_code(text, all) {
        return None;
    }
    let mut runs: Vec<Span> = Vec::new();
    for line in lines(text, all).filter(|&line| !quote_mark(text, line).is_empty()) {
        match runs.last_mut() {
            Some(run) if text[run.end()..line.start()].trim_ascii().is_empty() => {
                *run = Span::new(run.start(), line.end())
            }
            _ => runs.push(line),
        }
    }
    runs.into_iter().filter(|&run| guess(&unquoted(text, run)).is_some()).max_by_key(|run| run.len())
}

/// Leaves out a tool's messages where they stand before or after the code.
fn without_log(text: &[u8], all: Span) -> Span {
    const LONGEST_LOG: usize = 16 << 10;
    let is_log = |line: &Span| {
        guess_line(line.of(text)) == Some(Guess::Log) && !text[line.start()].is_ascii_whitespace()
    };
    let mut start = all.start();
    if !starts_as_code(text, all) {
        let is_start = |line: &Span| {
            let line = line.of(text);
            let indented = line.starts_with(b" ") || line.starts_with(b"\t");
            line.starts_with(b"//")
                || line.starts_with(b"; ")
                || line.starts_with(b"{")
                || !indented && matches!(guess_line(line), Some(Guess::Code(_)))
        };
        let head: Vec<Span> = lines(text, all).take_while(|line| !is_start(line)).take(500).collect();
        if let Some(last) = head.iter().rfind(|line| is_log(line)) {
            // An indented fragment has no line that surely starts it, so it starts where the messages end.
            let end = head[head.len() - 1].end();
            start = if end < all.end()
                && !head
                    .iter()
                    .any(|line| matches!(guess_line(line.of(text)), Some(Guess::Code(crate::Language::Ptx))))
            {
                end
            } else {
                last.end()
            };
        }
    }
    let tail = line_start(text, all.end().saturating_sub(LONGEST_LOG)).max(start);
    // Inside a function, `error:` is a label.
    let is_outside_braces = |line: &Span| {
        let count = |brace: u8| memchr::memchr_iter(brace, &text[start..line.start()]).count();
        let is_label = line.of(text).starts_with(b"error:");
        !is_label || count(b'{') == count(b'}') && !text[line.end()..].contains(&b'}')
    };
    let mut end = lines(text, Span::new(tail, all.end()))
        .find(|line| is_log(line) && is_outside_braces(line))
        .map_or(all.end(), Span::start);
    if is_in_comment(&text[tail..end]) || text[end..].trim_ascii_end().ends_with(b"}") {
        end = all.end();
    }
    if text[start..end].trim_ascii().is_empty() { all } else { Span::new(start, end) }
}

fn gaps(text: &[u8], code: Span, census: Census) -> Vec<Span> {
    let mut gaps = Vec::new();
    for dots in [census.has_dots.then_some("..."), census.has_odd_bytes.then_some("…")].into_iter().flatten()
    {
        let (finder, mut at) = (memmem::Finder::new(dots), code.start());
        while let Some(found) = finder.find(&text[at.min(code.end())..code.end()]) {
            let line = Span::new(line_start(text, at + found).max(code.start()), line_end(text, at + found));
            let inside = content(text, line);
            let inside = inside.strip_prefix(b"[").and_then(|rest| rest.strip_suffix(b"]")).unwrap_or(inside);
            let before = text[..line.start()].trim_ascii_end();
            // After a comma or a parenthesis, `...` is a variadic function's last parameter.
            if inside.trim_ascii() == dots.as_bytes() && !before.ends_with(b",") && !before.ends_with(b"(") {
                gaps.push(line);
            }
            at = line.end();
        }
    }
    gaps
}
