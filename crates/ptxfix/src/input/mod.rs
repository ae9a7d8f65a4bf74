//! From the bytes that the user gave to text that a scanner can read.
//!
//! Whatever is not code (prose, fences, `>` marks, gaps) is blanked in a copy of the same length.
//! Offsets therefore mean the same in both, and lines refer to what the user gave.

mod binary;
mod census;
mod detect;
mod spaces;
mod wrapping;

use std::borrow::Cow;

use crate::MAX_INPUT;
use crate::error::Error;
use crate::options::{Language, Options};
use crate::rules::pasted_text;
use crate::span::{Span, line_end};

pub(crate) use census::Census;
pub(crate) use wrapping::Wrapping;

const BOM: &[u8] = b"\xEF\xBB\xBF";

pub(crate) struct Source<'a> {
    /// The input, in which edits are made.
    pub given: Cow<'a, [u8]>,
    blanked: Option<Vec<u8>>,
    pub language: Language,
    pub census: Census,
    /// The input was UTF-16.
    pub converted: bool,
    pub bom: Option<Span>,
    pub wrapping: Wrapping,
    /// Characters in the code that look like a space, or like nothing, and are neither.
    pub false_spaces: Vec<(Span, &'static str)>,
    pub newline: &'static str,
}

impl Source<'_> {
    /// What the scanners read.
    pub fn code(&self) -> &[u8] {
        self.blanked.as_deref().unwrap_or(&self.given)
    }
}

pub(crate) fn read<'a>(input: Cow<'a, [u8]>, options: &Options) -> Result<Source<'a>, Error> {
    if input.len() > MAX_INPUT {
        return Err(Error::new(
            "The input is larger than 1 GiB, which is the limit. Split the module, with llvm-split for IR.",
        ));
    }
    let decoded = from_utf16(&input);
    let converted = decoded.is_some();
    let mut given = decoded.map_or(input, |text| Cow::Owned(text.into_bytes()));
    binary::refuse(&given)?;

    let bom = given.starts_with(BOM).then(|| Span::new(0, BOM.len()));
    let census = Census::of(&given);
    let wrapping = wrapping::find(&given, Span::new(bom.map_or(0, Span::end), given.len()), census);
    let mut code = Cow::Borrowed(&given[..]);
    blank(&mut code, bom.iter().chain(&wrapping.outside).chain(&wrapping.quote_marks).chain(&wrapping.gaps));
    let language = options.language.map_or_else(|| detect::language(&code), Ok)?;
    let mut false_spaces = if census.has_odd_bytes { spaces::find(&code, language) } else { Vec::new() };
    blank(&mut code, false_spaces.iter().map(|(span, _)| span));
    let mut blanked = if let Cow::Owned(blanked) = code { Some(blanked) } else { None };
    if let Some(code) = blanked.as_mut().filter(|_| !options.skip.iter().any(|id| id == pasted_text::RULE)) {
        spaces::move_out_of_words(&mut false_spaces, &mut given, code);
    }

    let crlf = given[..line_end(&given, wrapping.code.start())].ends_with(b"\r");
    let newline = if crlf { "\r\n" } else { "\n" };
    Ok(Source { given, blanked, language, census, converted, bom, wrapping, false_spaces, newline })
}

/// PowerShell's `>` writes UTF-16 with a byte order mark.
fn from_utf16(input: &[u8]) -> Option<String> {
    let (units, _) = input.as_chunks::<2>();
    let decode = match units.first()? {
        [0xFF, 0xFE] => u16::from_le_bytes,
        [0xFE, 0xFF] => u16::from_be_bytes,
        _ => return None,
    };
    Some(String::from_utf16_lossy(&units[1..].iter().copied().map(decode).collect::<Vec<_>>()))
}

fn blank<'a>(code: &mut Cow<'_, [u8]>, spans: impl Iterator<Item = &'a Span>) {
    for span in spans {
        code.to_mut()[span.range()].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
}
