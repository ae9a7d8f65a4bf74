//! Finds the module in what the user gave, and maps offsets back to that. It changes nothing.

mod binary;
mod block;
mod detect;
mod line;
mod prefix;
mod reading;
mod spaces;
mod stretch;
mod tags;
mod unwrap;

use std::borrow::Cow;

use crate::error::Error;

pub(crate) use detect::without_colours;
pub(crate) use reading::{Layout, Litter, Reading};
pub(crate) use unwrap::{as_it_stands, unwrapped};

/// The largest input that [`fix`](crate::fix) takes, in bytes.
pub const MAX_INPUT: usize = 1 << 30;

/// The input as text. Edits and positions refer to this.
pub(crate) struct Given<'a> {
    pub text: Cow<'a, [u8]>,
    pub was_utf16: bool,
    pub was_bitcode: bool,
    /// It is all ASCII, with no NUL and no vertical tab, so no check has to search it for odd bytes.
    pub is_plain: bool,
}

impl<'a> Given<'a> {
    pub fn new(text: Cow<'a, [u8]>) -> Self {
        // Piece by piece, the second search finds its bytes in the cache.
        let is_plain =
            |piece: &[u8]| piece.is_ascii() && memchr::memchr2(0, spaces::VERTICAL_TAB, piece).is_none();
        Self { is_plain: text.chunks(1 << 15).all(is_plain), text, was_utf16: false, was_bitcode: false }
    }
}

pub(crate) fn decode(input: Cow<'_, [u8]>) -> Result<Given<'_>, Error> {
    if input.len() > MAX_INPUT {
        return Err(Error::new(
            "The input is larger than 1 GiB, which is the limit. Split the module, with llvm-split for IR.",
        ));
    }
    #[cfg(feature = "bitcode")]
    if ptxfix_bitcode::is_bitcode(&input) {
        let text = ptxfix_bitcode::to_text(&input).map_err(|error| Error(error.to_string()))?;
        return Ok(Given { was_bitcode: true, ..decode(text.into_bytes().into())? });
    }
    let given = match from_utf16(&input) {
        Some(text) => Given { was_utf16: true, ..Given::new(text.into_bytes().into()) },
        None => Given::new(input),
    };
    binary::refuse(&given.text).map(|()| given)
}

/// PowerShell's `>` writes UTF-16 with a byte order mark.
pub(crate) fn from_utf16(input: &[u8]) -> Option<String> {
    let (units, _) = input.as_chunks::<2>();
    let decode = match units.first()? {
        [0xFF, 0xFE] => u16::from_le_bytes,
        [0xFE, 0xFF] => u16::from_be_bytes,
        _ => return None,
    };
    Some(String::from_utf16_lossy(&units[1..].iter().copied().map(decode).collect::<Vec<_>>()))
}
