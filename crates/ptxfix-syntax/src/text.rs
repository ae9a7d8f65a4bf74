//! Names and lists as messages show them.

/// A name as the tables hold it.
pub fn lossy(name: &[u8]) -> String {
    String::from_utf8_lossy(name).into_owned()
}

/// A name as a message quotes it: between backticks, with control characters spelled out.
pub fn quoted(name: impl AsRef<[u8]>) -> String {
    const LONGEST: usize = 300;
    let name = name.as_ref();
    let mut shown = String::from("`");
    for letter in String::from_utf8_lossy(&name[..name.len().min(LONGEST)]).chars() {
        if letter.is_control() || letter == '`' {
            shown += &format!("\\{:02X}", letter as u32);
        } else {
            shown.push(letter);
        }
    }
    shown + if name.len() > LONGEST { "…`" } else { "`" }
}

/// `a, b or c`. A long list is cut short.
pub fn listed(items: &[String], conjunction: &str) -> String {
    const MOST: usize = 16;
    match items {
        [] => String::new(),
        [only] => only.clone(),
        _ if items.len() > MOST => {
            format!("{} {conjunction} {} more", items[..MOST].join(", "), items.len() - MOST)
        }
        [others @ .., last] => format!("{} {conjunction} {last}", others.join(", ")),
    }
}

/// `1 operand`, `2 operands`
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The word that a wrong one most likely stands for, if one is near.
pub fn nearest<'a>(word: &[u8], known: impl Iterator<Item = &'a [u8]>) -> Option<&'a [u8]> {
    const LONGEST: usize = 80;
    let (wanted, most) = (lossy(word), 1 + word.len() / 8);
    let near = known.filter(|known| known.len().abs_diff(word.len()) <= most && known.len() < LONGEST);
    let (slips, nearest) = near.map(|known| (strsim::osa_distance(&lossy(known), &wanted), known)).min()?;
    (slips <= most).then_some(nearest)
}

/// Whether a list with spaces between its words has a word.
pub fn lists(words: &str, word: impl AsRef<[u8]>) -> bool {
    words.split(' ').any(|own| own.as_bytes() == word.as_ref())
}
