//! Byte offsets to lines and UTF-16 columns.

/// Resolves the offsets in one pass over the text, however long its lines are.
pub(crate) fn locate(text: &[u8], mut wanted: Vec<(usize, &mut usize, Option<&mut usize>)>) {
    crate::sort::by(&mut wanted, |(offset, ..)| *offset);
    let (mut reached, mut line, mut column) = (0, 1, 1);
    for (offset, line_slot, column_slot) in wanted {
        let mut passed = &text[reached..offset];
        if let Some(last) = memchr::memrchr(b'\n', passed) {
            line += memchr::memchr_iter(b'\n', passed).count();
            (passed, column) = (&passed[last + 1..], 1);
        }
        column += String::from_utf8_lossy(passed).encode_utf16().count();
        reached = offset;
        *line_slot = line;
        if let Some(slot) = column_slot {
            *slot = column;
        }
    }
}
