//! Finds the end of a function without parsing it, so that it can be parsed later or on another core.

use super::lex;
use super::parser::Parser;
use crate::Span;

impl Parser<'_> {
    /// Passes over the next statements if they are a function in the regular layout, and gives its span. A parser that
    /// starts there reads what this one would have.
    pub fn skip_function(&mut self) -> Option<Span> {
        let start =
            (self.is_between_functions() && self.word() == b"define").then(|| self.token.span.start())?;
        let end = regular_function_end(self.text, start)?;
        self.jump_to(end);
        Some(Span::new(start, end))
    }
}

/// The offset past the `}` of the function at `start`. In the regular layout, the header is one line that ends with the
/// body's `{`, the `}` starts a line, and each string and each other pair of braces stays on one line. Compilers write
/// that, and a slip with a brace or a quote breaks it.
fn regular_function_end(text: &[u8], start: usize) -> Option<usize> {
    let body = body_start(text, start)?;
    // How many braces are open on the current line.
    let (mut at, mut open) = (body, 0_u32);
    loop {
        let mark = at + memchr::memchr3(b'"', b'{', b'}', &text[at..])?;
        let line_break = memchr::memrchr2(b'\n', b'\r', &text[at..mark]).map(|offset| at + offset);
        if line_break.is_some() && open > 0 {
            return None;
        }
        let before = &text[line_break.unwrap_or(at)..mark];
        at = mark + 1;
        match text[mark] {
            _ if before.contains(&b';') => at = lex::line_end(text, mark),
            b'"' => at = string_end(text, mark)?,
            b'{' => open += 1,
            _ if open > 0 => open -= 1,
            _ => {
                let starts_line = line_break.is_some() && before.trim_ascii().is_empty();
                // A brace in a block comment is none, and a brace before a comma ends a constant.
                let has_comment = memchr::memchr_iter(b'/', &text[start..mark])
                    .any(|slash| text[start + slash + 1] == b'*');
                let goes_on = matches!(lex::token(text, at).kind, lex::Kind::Mark(_));
                return (starts_line && !has_comment && !goes_on).then_some(at);
            }
        }
    }
}

/// The offset past the first `{` that follows the parameters, if that is on the header's line and ends it.
fn body_start(text: &[u8], start: usize) -> Option<usize> {
    let (mut at, mut is_named, mut parentheses) = (start, false, 0_u32);
    loop {
        match *text.get(at)? {
            b'\n' | b'\r' | b';' => return None,
            b'"' => at = string_end(text, at)? - 1,
            b'@' => is_named = true,
            b'(' => parentheses += 1,
            b')' => parentheses = parentheses.checked_sub(1)?,
            b'{' if is_named && parentheses == 0 => {
                let next = text[at + 1..].iter().find(|byte| !matches!(byte, b' ' | b'\t'));
                return matches!(next, None | Some(b'\n' | b'\r' | b';')).then_some(at + 1);
            }
            _ => {}
        }
        at += 1;
    }
}

/// The offset past the string that opens at `quote`, if it closes on its line.
fn string_end(text: &[u8], quote: usize) -> Option<usize> {
    let close = quote + 1 + memchr::memchr2(b'"', b'\n', &text[quote + 1..])?;
    (text[close] == b'"').then_some(close + 1)
}
