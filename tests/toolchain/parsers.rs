//! The parsers read what real compilers write, with no syntax error.

use std::fs;

use ptxfix_syntax::{SyntaxError, ir, ptx, span};

use crate::corpus::gcc_modules;
use crate::judge::{Bench, Verdict, about, check_all, home, require};

const CLANGS: [u32; 2] = [16, 22];
const CLANG_LEVELS: [&str; 2] = ["-O0 -g", "-O2"];
/// Without a toolkit, clang would choose a version that is too old for the GPU.
pub const PTX_VERSION: &str = "-Xclang -target-feature -Xclang +ptx75";
pub const CUDA: &str = "--cuda-device-only --cuda-gpu-arch=sm_80 -nocudainc -nocudalib";

/// Runs a compiler on a file of `sources/`, and gives what it wrote.
pub fn compile(command: &str, source: &str) -> Verdict<String> {
    let text = fs::read(format!("{}/tests/toolchain/sources/{source}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    Bench::new().write(source, text).run(&format!("{command} {source} -o -"))
}

/// Takes each statement's errors.
fn has_no_error(text: &[u8], statements: impl Iterator<Item = Vec<SyntaxError>>) -> Verdict<()> {
    let mut statements = statements.peekable();
    require(statements.peek().is_some(), "there is no statement")?;
    let Some(error) = statements.flatten().next() else { return Ok(()) };
    let at = error.span.start();
    let line = String::from_utf8_lossy(&text[span::line_start(text, at)..span::line_end(text, at)]);
    Err(format!("{:?} at `{}` in `{line:.300}`", error.kind, error.span.of(text).escape_ascii()))
}

fn reads_ir(text: &[u8]) -> Verdict<()> {
    has_no_error(text, ir::Parser::new(text).map(|statement| statement.errors))
}

fn reads_ptx(text: &[u8]) -> Verdict<()> {
    has_no_error(text, ptx::Parser::new(text).map(|statement| statement.errors))
}

/// Takes sources with their flags, and compiles each with every release, at every level.
fn check_clang(sources: &[(&str, &str)], reads: fn(&[u8]) -> Verdict<()>, shared_flags: &str) {
    let mut runs = Vec::new();
    for (source, flags) in sources {
        for release in CLANGS {
            runs.extend(
                CLANG_LEVELS.map(|level| (format!("clang-{release} {level} {flags} {shared_flags}"), source)),
            );
        }
    }
    check_all(&runs, |(command, source)| {
        about(format!("{command} {source}"), || reads(compile(command, source)?.as_bytes()))
    });
}

const FOR_THE_GPU: [(&str, &str); 4] = [
    ("plain.c", "--target=nvptx64-nvidia-cuda -march=sm_80"),
    ("classes.cpp", "--target=nvptx64-nvidia-cuda -march=sm_80 -std=c++17 -fno-exceptions"),
    ("device.cu", CUDA),
    // For this target clang would give `.file` a folder and a name, which ptxas rejects.
    ("kernel.cl", "--target=nvptx64-nvidia-nvcl -march=sm_80 -fno-dwarf-directory-asm"),
];

#[test]
fn gccs_modules() {
    check_all(&gcc_modules(), |path| about(path, || reads_ptx(&fs::read(path).unwrap())));
}

#[test]
fn the_openmp_runtime_and_libclc() {
    check_all(&["corpus/omptarget.ll", "corpus/libclc.ll"], |file| {
        about(file, || reads_ir(&fs::read(home().join(file)).unwrap()))
    });
}

#[test]
fn clangs_ir_for_hosts() {
    let sources = [
        ("plain.c", "--target=x86_64-linux-gnu"),
        ("host.c", "--target=x86_64-linux-gnu"),
        ("classes.cpp", "--target=x86_64-linux-gnu -std=c++17"),
        // Windows has its own instructions for exceptions, and names that need quotes.
        ("classes.cpp", "--target=x86_64-windows-msvc -std=c++17"),
    ];
    check_clang(&sources, reads_ir, "-S -emit-llvm");
}

#[test]
fn clangs_ir_for_the_gpu() {
    check_clang(&FOR_THE_GPU, reads_ir, &format!("{PTX_VERSION} -S -emit-llvm"));
}

#[test]
fn clangs_ptx() {
    check_clang(&FOR_THE_GPU, reads_ptx, &format!("{PTX_VERSION} -S"));
}

#[test]
fn rustcs_ir() {
    check_all(&["-C opt-level=0 -g", "-C opt-level=2"], |level| {
        let command = format!("rustc --edition 2021 --crate-type lib --emit=llvm-ir {level}");
        about(&command, || reads_ir(compile(&command, "program.rs")?.as_bytes()))
    });
}
