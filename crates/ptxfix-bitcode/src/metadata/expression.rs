//! Spells a `DIExpression`.

use super::dwarf;
use crate::bitstream::Record;
use crate::error::{Error, Result};

pub(super) fn spell(record: &Record) -> Result<String> {
    const VERSION: u64 = 3;
    if record.get(0)? >> 1 < VERSION {
        return Err(Error::Unsupported("the debug info of a release before 5"));
    }
    let (mut elements, mut words) = (record.operands[1..].iter(), Vec::new());
    while let Some(&operator) = elements.next() {
        let operator = dwarf::word_or_number("OP", operator);
        let mut operands =
            Vec::from_iter(elements.by_ref().take(operand_count(&operator)).map(u64::to_string));
        if let ("DW_OP_LLVM_convert", [_size, encoding]) = (&*operator, &mut operands[..]) {
            *encoding = dwarf::word_or_number("ATE", encoding.parse().unwrap_or(0));
        }
        words.push(operator);
        words.extend(operands);
    }
    Ok(format!("!DIExpression({})", words.join(", ")))
}

/// How many numbers follow an operator. Whatever is taken for what, the text stands for the same list of numbers.
fn operand_count(operator: &str) -> usize {
    match operator.trim_start_matches("DW_OP_") {
        "LLVM_fragment" | "LLVM_convert" | "LLVM_extract_bits_sext" | "LLVM_extract_bits_zext" | "bregx" => 2,
        "plus_uconst" | "constu" | "consts" | "deref_size" | "regx" | "LLVM_tag_offset"
        | "LLVM_entry_value" | "LLVM_arg" => 1,
        _ => 0,
    }
}
