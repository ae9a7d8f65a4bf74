//! Files that are not text, and how to get the text out of them.

use crate::error::Error;

const ELF_MACHINE_CUDA: u8 = 190;

pub(super) fn refuse(input: &[u8]) -> Result<(), Error> {
    let starts = |magics: &[&[u8]]| magics.iter().any(|magic| input.starts_with(magic));
    let head = &input[..input.len().min(1024)];
    // Bitcode gets here only in a build without its reader.
    let message = if starts(&[b"BC\xC0\xDE", b"\xDE\xC0\x17\x0B"]) {
        "This is LLVM bitcode. Turn it into text first: `llvm-dis input.bc -o input.ll`."
    } else if starts(&["BC\u{FFFD}".as_bytes(), "BCÀÞ".as_bytes()]) {
        "This is LLVM bitcode that was copied as text, which has damaged it. Give the `.bc` file itself, or the text \
         from `llvm-dis input.bc -o input.ll`."
    } else if starts(&[b"\x7FELF"]) && input.get(18) == Some(&ELF_MACHINE_CUDA) {
        "This is a cubin: machine code that ptxas has already made. Give the PTX or LLVM IR that it was built from."
    } else if starts(&[b"\x50\xED\x55\xBA"]) {
        "This is a CUDA fat binary. Take the PTX out first: `cuobjdump --extract-ptx all FILE`."
    } else if starts(&[b"\x7FELF", b"MZ\x90"]) {
        "This is a compiled program, library or cubin. If it embeds PTX, take that out first: `cuobjdump --extract-ptx all FILE`."
    } else if starts(&[b"!<arch>\n"]) {
        "This is an archive. Unpack it with `ar x FILE`, and give the members."
    } else if starts(&[b"\x1F\x8B", b"PK\x03\x04", b"\x28\xB5\x2F\xFD", b"\xFD7zXZ"]) {
        "This file is compressed. Unpack it, and give the LLVM IR or PTX inside."
    } else if starts(&[b"ML\xEFR"]) {
        "This is MLIR bytecode. Lower it to the llvm dialect, then run `mlir-translate --mlir-to-llvmir`."
    } else if head.len() >= 8 && head.iter().skip(1).step_by(2).all(|&byte| byte == 0) && head[0] != 0 {
        "This looks like UTF-16 without a byte order mark. Save it as UTF-8."
    } else if head.iter().filter(|byte| matches!(byte, 1..=8 | 14..=25)).count() > head.len() / 20 {
        "This is a binary file. Give LLVM IR (`.ll`) or PTX (`.ptx`) as text."
    } else {
        return Ok(());
    };
    Err(Error::new(message))
}
