//! What an editor shows for the word under the pointer: an instruction's forms, or a name's declaration.

mod instruction;
mod ir;
mod ptx;

use std::ops::Range;

use ptxfix_syntax::Span;
use ptxfix_syntax::span::{line_end, line_start};
use ptxfix_syntax::text::lossy;

use crate::input::{Given, Reading};
use crate::options::Language;
use crate::run::Outcome;

/// What there is to know about a word of the input.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Description {
    /// The word, in the bytes of [`Outcome::source`].
    pub span: Range<usize>,
    /// Lines of code, each with a remark. Either may be empty.
    pub rows: Vec<(String, String)>,
}

enum Meaning {
    Rows(Vec<(String, String)>),
    /// A name, by its place in its declaration.
    Declared(Span),
}

impl Outcome<'_> {
    /// Describes the instruction or the name at an offset of [`Self::source`].
    pub fn describe(&self, offset: usize) -> Option<Description> {
        // A restored reading looks for no odd bytes, so a hover need not scan the text.
        let given =
            Given { text: self.source().into(), was_utf16: false, was_bitcode: false, is_plain: false };
        let reading = Reading::restored(&given, &self.repair.layout);
        let at = reading.in_code(offset)?;
        let (word, meaning) = match self.report().language {
            Language::Ptx => ptx::word_at(&reading.code, at),
            Language::LlvmIr => ir::word_at(&self.repair.results.definitions, &reading.code, at),
        }?;
        let rows = match meaning {
            Meaning::Rows(rows) => rows,
            Meaning::Declared(name) => {
                let line =
                    1 + memchr::memchr_iter(b'\n', &given.text[..reading.locate(name).start()]).count();
                vec![(statement_around(&reading.code, name), format!("declared on line {line}"))]
            }
        };
        Some(Description { span: reading.locate(word).range(), rows })
    }
}

/// The part of a name's line that declares it, cut short where it is long.
fn statement_around(text: &[u8], name: Span) -> String {
    const MOST_AROUND: usize = 120;
    let (before, after) =
        (&text[line_start(text, name.start())..name.start()], &text[name.end()..line_end(text, name.end())]);
    let before = before.rsplit(|&byte| byte == b';').next().unwrap_or_default();
    let after = after.split_inclusive(|&byte| byte == b';').next().unwrap_or_default();
    let [start, end] = [before, after].map(|part| if part.len() > MOST_AROUND { "…" } else { "" });
    let shown =
        Span::new(name.start() - before.len().min(MOST_AROUND), name.end() + after.len().min(MOST_AROUND));
    format!("{start}{}{end}", lossy(shown.of(text)).split_whitespace().collect::<Vec<_>>().join(" "))
}
