//! Times whole processes side by side, and prints the tables of `docs/performance.md`.

mod faults;
mod growth;
mod timing;

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use self::timing::{FOLDER, PTXFIX, side_by_side};
use crate::process::{Run, command};
use crate::{dist, judges};

const ROUNDS: usize = 15;
/// The functions of libclc that make a module of about 5,000 lines.
const EXCERPT: &str = "^_Z3(exp|log|sin|cos|tan|pow|erf)(f|d|ff|dd|Dv[24]_f)$";

pub fn run() -> Result<()> {
    let (judges, chromium) = (judges::compilers()?, judges::chromium()?);
    command("cargo build --locked --release -p ptxfix-cli").run()?;
    // In a process of its own: a child's peak memory starts at its parent's.
    Command::new(std::env::current_exe()?).arg("dist").run()?;
    fs::create_dir_all(FOLDER)?;
    let (ir, ptx) = (format!("{FOLDER}/libclc.ll"), format!("{FOLDER}/libclc.ptx"));
    fs::copy(judges.join("corpus/libclc.ll"), &ir)?;
    side_by_side(&[&[PTXFIX, &ir, "-o", &format!("{FOLDER}/fixed.ll")]], 1)?;
    command(&format!("llc-22 -O0 -mcpu=sm_80 {FOLDER}/fixed.ll -o {ptx}")).run()?;
    command(&format!("llvm-extract-22 -S --recursive --rfunc={EXCERPT} {ir} -o {FOLDER}/excerpt.ll"))
        .run()?;
    dist::esbuild(&format!(
        "tests/browser/bench.ts --platform=node --format=esm --packages=external --outfile={FOLDER}/bench.mjs"
    ))?;

    let on_ir: [&[&str]; 5] = [
        &[PTXFIX, &ir],
        &["sed", "-E", r"s/@llvm\.(exp|sin|cos|log|pow)\.f32/@__nv_\1f/g", &ir],
        &["taskset", "1", PTXFIX, &ir],
        &["llvm-as-22", &ir, "-o", "-"],
        &["cat", &ir],
    ];
    let on_ptx: [&[&str]; 4] = [
        &[PTXFIX, &ptx],
        &["sed", "s/_Z10native_expf/x/g", &ptx],
        &["taskset", "1", PTXFIX, &ptx],
        &["cat", &ptx],
    ];
    println!("\n| Input | Program | Time | Against sed | Peak memory |\n|---|---|--:|--:|--:|");
    for (input, lines) in [(&ir, &on_ir[..]), (&ptx, &on_ptx)] {
        let name =
            format!("{}, {:.0} MB", &input[FOLDER.len() + 1..], fs::metadata(input)?.len() as f64 / 1e6);
        let costs = side_by_side(lines, ROUNDS)?;
        for (line, cost) in lines.iter().zip(&costs) {
            let program = match line[0] {
                PTXFIX => "ptxfix",
                "taskset" => "ptxfix on one core",
                other => other,
            };
            let ratio = cost.milliseconds / costs[1].milliseconds;
            println!(
                "| {name} | {program} | {:.0} ms | {ratio:.2} | {} MB |",
                cost.milliseconds,
                cost.peak_bytes / 1_000_000
            );
        }
    }

    faults::run(&ir, &ptx)?;
    conversions(&ir)?;
    bitcode(&judges)?;
    against_ptxas(&judges, &ptx)?;

    let printed =
        command(&format!("node {FOLDER}/bench.mjs {PTXFIX} {ir} {ptx} {FOLDER}/excerpt.ll {FOLDER}/output"))
            .env("CHROMIUM", chromium)
            .stderr(std::io::stderr())
            .read();
    let browser: Value = serde_json::from_str(&printed.context("the benchmark in Chromium failed")?)?;
    println!("\n| In Chromium | Time | Compared with | Its time | Ratio |\n|---|--:|---|--:|--:|");
    for row in browser.as_array().into_iter().flatten() {
        let (word, number) = (
            |index: usize| row[index].as_str().unwrap_or_default(),
            |index: usize| row[index].as_f64().unwrap_or(f64::NAN),
        );
        println!(
            "| {} | {:.0} ms | {} | {:.0} ms | {:.2} |",
            word(0),
            number(1),
            word(2),
            number(3),
            number(1) / number(3)
        );
    }
    growth::run()
}

fn conversions(ir: &str) -> Result<()> {
    let flags: [&[&str]; 5] = [&[], &["--llvm", "19"], &["--llvm", "16"], &["--llvm", "14"], &["--nvvm"]];
    let lines = flags.map(|flags| [&[PTXFIX, ir], flags].concat());
    let costs = side_by_side(&lines.each_ref().map(Vec::as_slice), ROUNDS)?;
    println!("\n| libclc.ll with | Time | Against the plain repair | Peak memory |\n|---|--:|--:|--:|");
    for (flags, cost) in flags.iter().zip(&costs).skip(1) {
        let (time, megabytes) = (cost.milliseconds, cost.peak_bytes / 1_000_000);
        println!(
            "| `{}` | {time:.0} ms | {:.2} | {megabytes} MB |",
            flags.join(" "),
            time / costs[0].milliseconds
        );
    }
    Ok(())
}

fn bitcode(judges: &Path) -> Result<()> {
    let (libdevice, kernel) =
        (judges.join("libdevice.bc").display().to_string(), format!("{FOLDER}/damp.ll"));
    fs::write(&kernel, ptxfix::MAIN_EXAMPLES[2])?;
    command("cargo build --locked --release -p ptxfix-bitcode --example disassemble").run()?;
    let lines: [(&str, &[&str]); 5] = [
        ("`llvm-dis-22` on libclc's bitcode", &["llvm-dis-22", judges::LIBCLC, "-o", "-"]),
        ("ptxfix's reader alone on the same", &["target/release/examples/disassemble", judges::LIBCLC]),
        ("`ptxfix` on the same: read, check and repair", &[PTXFIX, judges::LIBCLC]),
        ("the same on one core", &["taskset", "1", PTXFIX, judges::LIBCLC]),
        (
            "`ptxfix --link libdevice.10.bc` on a kernel with three math calls",
            &[PTXFIX, &kernel, "--link", &libdevice],
        ),
    ];
    println!("\n| Program | Time | Peak memory |\n|---|--:|--:|");
    for ((name, _), cost) in lines.iter().zip(side_by_side(&lines.map(|(_, line)| line), ROUNDS)?) {
        println!("| {name} | {:.0} ms | {} MB |", cost.milliseconds, cost.peak_bytes / 1_000_000);
    }
    Ok(())
}

/// For a `compute_` GPU, ptxas checks the text and makes no code.
fn against_ptxas(judges: &Path, ptx: &str) -> Result<()> {
    println!("\n| ptxas | Its time | ptxfix | Times faster |\n|---|--:|--:|--:|");
    for release in ["12.9", "13.5"] {
        let ptxas = judges.join(format!("bin/ptxas-{}", &release[..2])).display().to_string();
        // The run right after ptxas is slower by up to a half, so each round has a second.
        let costs =
            side_by_side(&[&[&ptxas, "-c", "-arch=compute_80", ptx], &[PTXFIX, ptx], &[PTXFIX, ptx]], 5)?;
        let (theirs, ours) = (costs[0].milliseconds, costs[2].milliseconds);
        println!("| {release} | {theirs:.0} ms | {ours:.0} ms | {:.1} |", theirs / ours);
    }
    Ok(())
}
