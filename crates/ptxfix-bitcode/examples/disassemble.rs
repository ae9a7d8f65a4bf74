//! Prints the IR of a bitcode file, as llvm-dis does. The benchmark times the reader alone with it.

use std::error::Error;
use std::io::Write;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: disassemble FILE.bc")?;
    let text = ptxfix_bitcode::to_text(&std::fs::read(path)?)?;
    Ok(std::io::stdout().write_all(text.as_bytes())?)
}
