//! What a syntax error says.

use ptxfix_syntax::{Problem, Span};

use crate::text::quoted;

/// The message and the help for a problem at a token, unless another rule repairs it.
pub(super) fn of(problem: Problem, token: &[u8]) -> Option<(String, Option<&'static str>)> {
    let found = if token.is_empty() { "the end of the text".to_owned() } else { quoted(token) };
    Some(match problem {
        Problem::Expected(wanted) => (format!("expected {wanted}, and found {found}"), None),
        Problem::Missing(wanted) => (format!("expected {wanted} after {found}"), None),
        Problem::Unknown(kind) => (format!("{found} is no {kind} that ptxfix knows"), None),
        Problem::Unclosed(kind) => (format!("this {kind} is never closed"), None),
        Problem::CStatement => (
            format!("{found} is a statement of C"),
            Some("compare, and then branch to a label; a function ends with `ret`"),
        ),
        Problem::TooDeep => ("brackets nest deeper here than ptxfix follows".to_owned(), None),
        Problem::StopsEarly => (
            "the text stops before the closing brace".to_owned(),
            Some("it may have been cut off; give all of it, or mark what is left out with a `[...]` line"),
        ),
        Problem::NestedFunction => (
            "this function starts inside the one before it".to_owned(),
            Some("add the `}` that ends that one"),
        ),
        Problem::OutsideFunction => (
            format!("{found} stands outside any function"),
            Some("there may be a `}` too many above it, or a `{` too few"),
        ),
        Problem::InsideFunction => (
            format!("{found} belongs to the module, and stands inside a function"),
            Some("move it out, or add the `}` that ends the function"),
        ),
        Problem::MissingSemicolon
        | Problem::StraySemicolon
        | Problem::DoublePercent
        | Problem::ParenthesizedName
        | Problem::SubtractedOffset
        | Problem::FolderAndName(_)
        | Problem::EscapedQuote
        | Problem::ForeignDirective => return None,
    })
}

/// Grows a span that ends inside a character of UTF-8.
pub(super) fn whole_characters(text: &[u8], span: Span) -> Span {
    let rest = text[span.end()..].iter().take(3).take_while(|byte| matches!(byte, 0x80..0xC0)).count();
    Span::new(span.start(), span.end() + rest)
}
