//! The words that instructions, constant expressions and globals share. An optional word starts with a space.

use crate::error::{Result, word};
use crate::spelling::words_of_mask;

fn flags(mask: u64, words: &[(u64, &str)]) -> String {
    words_of_mask(mask, words.iter().copied()).0.concat()
}

pub(crate) fn fast_math(mask: u64) -> String {
    // The lowest bit stood for all the flags until LLVM 6.
    let words = [
        (0xFE, " fast"),
        (0x80, " reassoc"),
        (0x02, " nnan"),
        (0x04, " ninf"),
        (0x08, " nsz"),
        (0x10, " arcp"),
        (0x20, " contract"),
        (0x40, " afn"),
    ];
    flags(if mask & 1 == 1 { 0xFE } else { mask }, &words)
}

const WRAPPING: &[(u64, &str)] = &[(1, " nuw"), (2, " nsw")];

/// The opcode of a binary operation, with its flags.
pub(crate) fn binary(code: u64, mask: u64, is_float: bool) -> Result<String> {
    const OF_INTEGERS: &[&str] =
        &["add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor"];
    const OF_FLOATS: &[&str] = &["fadd", "fsub", "fmul", "fdiv", "fdiv", "frem", "frem"];
    let opcode = word(if is_float { OF_FLOATS } else { OF_INTEGERS }, "binary operation", code)?;
    let flags = match opcode {
        _ if is_float => fast_math(mask),
        "add" | "sub" | "mul" | "shl" => flags(mask, WRAPPING),
        "or" => flags(mask, &[(1, " disjoint")]),
        _ => flags(mask, &[(1, " exact")]),
    };
    Ok(format!("{opcode}{flags}"))
}

/// The opcode of a cast, with its flags.
pub(crate) fn cast(code: u64, mask: u64) -> Result<String> {
    const CASTS: &[&str] = &[
        "trunc",
        "zext",
        "sext",
        "fptoui",
        "fptosi",
        "uitofp",
        "sitofp",
        "fptrunc",
        "fpext",
        "ptrtoint",
        "inttoptr",
        "bitcast",
        "addrspacecast",
        "ptrtoaddr",
    ];
    let opcode = word(CASTS, "cast", code)?;
    let flags = match opcode {
        "trunc" => flags(mask, WRAPPING),
        "fptrunc" | "fpext" => fast_math(mask),
        _ => flags(mask, &[(1, " nneg")]),
    };
    Ok(format!("{opcode}{flags}"))
}

/// `icmp` or `fcmp`, with its flags and its predicate.
pub(crate) fn comparison(predicate: u64, mask: u64) -> Result<String> {
    const OF_FLOATS: &[&str] = &[
        "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule",
        "une", "true",
    ];
    const OF_INTEGERS: &[&str] = &["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];
    Ok(match predicate.checked_sub(32) {
        Some(index) => {
            format!("icmp{} {}", flags(mask, &[(1, " samesign")]), word(OF_INTEGERS, "predicate", index)?)
        }
        None => format!("fcmp{} {}", fast_math(mask), word(OF_FLOATS, "predicate", predicate)?),
    })
}

/// The flags of `getelementptr`. `inbounds` implies `nusw`.
pub(crate) fn address(mask: u64) -> String {
    flags(mask, &[(3, " inbounds"), (1, " inbounds"), (2, " nusw"), (4, " nuw")])
}

/// An alignment after some separator. It is stored as its logarithm plus one, and 0 stands for none.
pub(crate) fn alignment(separator: &str, stored: u64) -> Result<String> {
    match stored {
        0 => Ok(String::new()),
        1..=33 => Ok(format!("{separator}align {}", 1u64 << (stored - 1))),
        _ => Err(crate::Error::Damaged("an alignment is too large")),
    }
}

/// An address space, which is left out if it is 0 and the data layout gives no other default.
pub(crate) fn address_space(space: u64, default: u64) -> String {
    if space == 0 && default == 0 { String::new() } else { format!(" addrspace({space})") }
}

/// Every release reads the numbers of conventions, so only those that GPU compilers write have their names here.
pub(crate) fn calling_convention(code: u64) -> String {
    match code {
        0 => String::new(),
        8 => " fastcc".to_owned(),
        9 => " coldcc".to_owned(),
        71 => " ptx_kernel".to_owned(),
        72 => " ptx_device".to_owned(),
        75 => " spir_func".to_owned(),
        76 => " spir_kernel".to_owned(),
        91 => " amdgpu_kernel".to_owned(),
        _ => format!(" cc {code}"),
    }
}
