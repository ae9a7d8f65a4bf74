//! What both parsers promise: one true error for a slip, recovery after it, and no byte lost.

mod damage;
mod ir;
mod ptx;

use ptxfix_syntax::{Span, SyntaxError, SyntaxErrorKind};

/// What the statements of the two languages have in common.
struct Statement {
    span: Span,
    errors: Vec<SyntaxError>,
    is_unread: bool,
}

type Parse = fn(&[u8]) -> Vec<Statement>;

/// A text in a sound module, what it is replaced with, and the problem that results. A `→` in the
/// replacement marks the line that is to be blamed.
type Slip = (&'static str, &'static str, SyntaxErrorKind);

fn line_of(text: &str, offset: usize) -> usize {
    text[..offset].matches('\n').count() + 1
}

/// Each error's line and problem.
fn errors(parse: Parse, text: &str) -> Vec<(usize, SyntaxErrorKind)> {
    let errors = parse(text.as_bytes()).into_iter().flat_map(|statement| statement.errors);
    errors.map(|error| (line_of(text, error.span.start()), error.kind)).collect()
}

/// Gives the module with the slip in it, and the line to blame.
fn with_slip(module: &str, (old, new, _): &Slip) -> (String, usize) {
    assert_eq!(module.matches(old).count(), 1, "`{old}` must stand once in the module");
    let marked = module.replace(old, new);
    (marked.replace('→', ""), line_of(&marked, marked.find('→').unwrap()))
}

#[track_caller]
fn assert_one_error_each(parse: Parse, module: &str, slips: &[Slip]) {
    let complaint = |slip: &Slip| {
        let (text, line) = with_slip(module, slip);
        let (found, expected) = (errors(parse, &text), [(line, slip.2)]);
        (found != expected).then(|| format!("{:?} gives {found:?}, not {expected:?}", slip.1))
    };
    let complaints: Vec<String> = slips.iter().filter_map(complaint).collect();
    assert!(complaints.is_empty(), "\n{}", complaints.join("\n"));
}

/// Every statement that a slip does not touch is read as it is without the slip.
#[track_caller]
fn assert_recovery(parse: Parse, module: &str, slips: &[Slip]) {
    let mut complaints = Vec::new();
    for slip @ (old, new, _) in slips {
        let (text, start) = (with_slip(module, slip).0, module.find(old).unwrap());
        let mut read = parse(text.as_bytes()).into_iter().filter(|statement| !statement.is_unread);
        for Statement { span, .. } in parse(module.as_bytes()) {
            let is_untouched = span.end() <= start || span.start() >= start + old.len();
            let spelling = &module[span.range()];
            if is_untouched && !read.any(|statement| &text[statement.span.range()] == spelling) {
                complaints.push(format!("{new:?} loses {spelling:?}"));
                break;
            }
        }
    }
    assert!(complaints.is_empty(), "\n{}", complaints.join("\n"));
}
