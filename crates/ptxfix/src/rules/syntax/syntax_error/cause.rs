//! The likely cause of a syntax error.

use memchr::memmem;
use ptxfix_syntax::SyntaxError;
use ptxfix_syntax::SyntaxErrorKind;
use ptxfix_syntax::ir::keywords;
use ptxfix_syntax::ptx::lex;

use crate::analysis::StatementError;

/// What a statement holds, and what that shows about the way that the text has come.
const SIGNS: [(&[&str], &str); 5] = [
    (&["\x1B["], "the text has a terminal's colour codes; save it without colour, or strip them"),
    (
        &["&lt;", "&gt;", "&amp;", "&quot;", "&#"],
        "the text has HTML entities such as `&lt;`; copy it from the page as shown, or from its raw form",
    ),
    (
        &["“", "”", "‘", "’", "–", "—"],
        "a word processor has put in smart quotes or dashes; type them again, or copy the text from its file",
    ),
    (
        &["\\n", "\\t"],
        "the text has the `\\n` escapes of a string; print the string, and give what that shows",
    ),
    (
        &[")_param_", ")(\n", ")(\r", ")()"],
        "the names look demangled; in Compiler Explorer, switch off \"Demangle identifiers\"",
    ),
];

pub(super) fn of(text: &[u8], broken: &StatementError) -> Option<&'static str> {
    let statement = broken.statement.of(text);
    let shows = |signs: &[&str]| signs.iter().any(|sign| memmem::find(statement, sign.as_bytes()).is_some());
    let sign = SIGNS.iter().find(|(signs, _)| broken.is_unread && shows(signs));
    sign.map(|&(_, help)| help).or_else(|| habit(text, broken.error))
}

/// What C or a CPU's assembler would take for a number.
fn habit(text: &[u8], error: SyntaxError) -> Option<&'static str> {
    let is_offset = text[..error.span.start()].trim_ascii_end().ends_with(b"+");
    let word = &text[error.span.start()..lex::number(text, error.span.start())];
    match error.kind {
        SyntaxErrorKind::Expected("a number") if is_offset && error.span.of(text).starts_with(b"%") => {
            Some("an offset has to be a constant; add the two registers first")
        }
        SyntaxErrorKind::Expected("a number") if word.contains(&b'.') && word.ends_with(b"f") => {
            Some("a float has no `f` at its end")
        }
        _ => None,
    }
}

/// The word of LLVM IR that an unknown one is one slip away from.
pub(super) fn keyword_near(text: &[u8], error: SyntaxError) -> Option<Vec<u8>> {
    const LONGEST_KEYWORD: usize = 40;
    let is_known: fn(&[u8]) -> bool = match error.kind {
        _ if error.span.len() > LONGEST_KEYWORD => return None,
        SyntaxErrorKind::Unknown("instruction") => keywords::starts_instruction,
        SyntaxErrorKind::Unknown("operation") => |word| keywords::atomic_operation(word).is_some(),
        SyntaxErrorKind::Unknown(_) => |word| {
            keywords::attribute(word).is_some()
                || keywords::is_reserved(word)
                || keywords::visibility(word).is_some()
                || word == b"ptx_kernel"
        },
        _ => return None,
    };
    let word = error.span.of(text);
    let slips_at = |at: usize| {
        let (before, rest) = word.split_at(at);
        let after = rest.get(1..).unwrap_or_default();
        let next = after.get(..1).unwrap_or_default();
        let swapped = [before, next, &rest[..rest.len().min(1)], after.get(1..).unwrap_or_default()];
        let others = (b'a'..=b'z')
            .chain([b'_'])
            .flat_map(move |letter| [after, rest].map(|tail| [before, &[letter], tail].concat()));
        [swapped.concat(), [before, after].concat()].into_iter().chain(others)
    };
    (0..=word.len()).flat_map(slips_at).chain([word.to_ascii_lowercase()]).find(|near| is_known(near))
}
