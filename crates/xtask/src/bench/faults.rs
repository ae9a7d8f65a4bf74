//! What one syntax error or three repairs cost in a large module, against the same module without them.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Write};

use anyhow::{Result, ensure};

use super::ROUNDS;
use super::timing::{FOLDER, PTXFIX, with_statuses};

/// A name, and the functions that are put into the module at even distances.
type Fault = (&'static str, &'static [&'static str]);

const IN_IR: [Fault; 2] = [
    ("one syntax error", &["define void @broken(ptr %p) {\n  store i32 0 ptr %p\n  ret void\n}"]),
    (
        "three repairs",
        &[
            "define void @with.dots() {\n  ret void\n}",
            "define i32 @on_stack() {\n  %own = alloca i32\n  %old = atomicrmw add ptr %own, i32 1 monotonic\n  ret i32 %old\n}",
            "declare float @expf(float)\ndefine float @math(float %x) {\n  %y = call float @expf(float %x)\n  ret float %y\n}",
        ],
    ),
];

const IN_PTX: [Fault; 2] = [
    ("one syntax error", &[".func broken()\n{\n.reg .b32 %r;\nmov.u32 %r 0;\nret;\n}"]),
    (
        "three repairs",
        &[
            ".visible .func with.dots()\n{\nret;\n}",
            ".func no_semicolon()\n{\n.reg .b32 %r;\nmov.u32 %r, 0\nret;\n}",
            ".func late()\n{\ncall with.dots;\nst.global.u8 [flag], 0;\nret;\n}\n.global .u8 flag;",
        ],
    ),
];

/// Copies a module line by line, since a child's peak memory starts at its parent's.
fn with_functions(clean: &str, path: &str, functions: &[&str]) -> Result<()> {
    let distance = std::fs::metadata(clean)?.len() as usize / (functions.len() + 1);
    let (mut file, mut functions, mut copied) = (BufWriter::new(File::create(path)?), functions.iter(), 0);
    for line in BufReader::new(File::open(clean)?).lines() {
        let line = line?;
        writeln!(file, "{line}")?;
        copied += line.len() + 1;
        if line == "}"
            && copied >= distance
            && let Some(function) = functions.next()
        {
            writeln!(file, "{function}")?;
            copied -= distance;
        }
    }
    ensure!(functions.next().is_none(), "{clean} has too few functions");
    Ok(file.flush()?)
}

pub fn run(ir: &str, ptx: &str) -> Result<()> {
    println!("\n| libclc | With | Time | Against the clean run | Peak memory |\n|---|---|--:|--:|--:|");
    for (language, module, faults) in [("IR", ir, IN_IR), ("PTX", ptx, IN_PTX)] {
        let clean = &format!("{FOLDER}/clean-{language}");
        with_statuses(&[&[PTXFIX, module, "-o", clean]], &[0], 1)?;
        let paths = [0, 1].map(|index| format!("{FOLDER}/faulty-{language}-{index}"));
        for (path, (_, functions)) in paths.iter().zip(faults) {
            with_functions(clean, path, functions)?;
        }
        let costs = with_statuses(
            &[&[PTXFIX, clean], &[PTXFIX, &paths[0]], &[PTXFIX, &paths[1]]],
            &[0, 1, 0],
            ROUNDS,
        )?;
        for (name, cost) in ["no fault", faults[0].0, faults[1].0].iter().zip(&costs) {
            let (time, megabytes) = (cost.milliseconds, cost.peak_bytes / 1_000_000);
            println!(
                "| {language} | {name} | {time:.0} ms | {:.2} | {megabytes} MB |",
                time / costs[0].milliseconds
            );
        }
    }
    Ok(())
}
