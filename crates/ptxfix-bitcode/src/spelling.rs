//! Strings and names, as IR spells them. The result is always ASCII.

fn push_escaped(text: &mut String, bytes: &[u8], is_plain: impl Fn(u8) -> bool) {
    for &byte in bytes {
        if is_plain(byte) {
            text.push(byte.into());
        } else {
            text.push_str(&format!("\\{byte:02X}"));
        }
    }
}

/// A string between quotes.
pub(crate) fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    push_escaped(&mut text, bytes, |byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\'));
    text + "\""
}

/// A name after its sigil, such as `@`. It has quotes if it needs them.
pub(crate) fn name(sigil: char, bytes: &[u8]) -> String {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"-._".contains(byte);
    if bytes.first().is_some_and(|first| !first.is_ascii_digit()) && bytes.iter().all(is_plain) {
        std::iter::once(sigil).chain(bytes.iter().copied().map(char::from)).collect()
    } else {
        format!("{sigil}{}", quoted(bytes))
    }
}

/// The name of named metadata or of an attachment, which has escapes and no quotes.
pub(crate) fn metadata_name(bytes: &[u8]) -> String {
    let is_letter = |byte: u8| byte.is_ascii_alphabetic() || b"-$._".contains(&byte);
    let (first, rest) = bytes.split_at(bytes.len().min(1));
    let mut text = String::from('!');
    push_escaped(&mut text, first, is_letter);
    push_escaped(&mut text, rest, |byte| is_letter(byte) || byte.is_ascii_digit());
    text
}

/// The text if the condition holds, and else nothing.
pub(crate) fn when(condition: bool, text: &str) -> &str {
    if condition { text } else { "" }
}

/// Joins texts with commas, or gives the first error among them.
pub(crate) fn list<T: std::fmt::Display, E>(
    items: impl IntoIterator<Item = Result<T, E>>,
) -> Result<String, E> {
    use std::fmt::Write;
    let mut text = String::new();
    for (index, item) in items.into_iter().enumerate() {
        // Writing to a `String` cannot fail.
        let _ = write!(text, "{}{}", when(index > 0, ", "), item?);
    }
    Ok(text)
}

/// The words for the set bits of a mask, and the bits that have no word. An earlier word takes its bits from later ones.
pub(crate) fn words_of_mask<'w>(
    mut mask: u64,
    words: impl IntoIterator<Item = (u64, &'w str)>,
) -> (Vec<&'w str>, u64) {
    let mut set = Vec::new();
    for (bits, word) in words {
        if mask & bits == bits {
            mask &= !bits;
            set.push(word);
        }
    }
    (set, mask)
}
