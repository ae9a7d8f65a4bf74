//! The cost of a process.

use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

pub const FOLDER: &str = "target/bench";
pub const PTXFIX: &str = "target/release/ptxfix";

pub struct Cost {
    /// The median wall time.
    pub milliseconds: f64,
    pub peak_bytes: u64,
}

/// Runs the commands in turn, round after round, so that a busy moment hits them alike. Each writes to a new file.
pub fn side_by_side(lines: &[&[&str]], rounds: usize) -> Result<Vec<Cost>> {
    with_statuses(lines, &vec![0; lines.len()], rounds)
}

/// The same for commands that must each exit with some status.
pub fn with_statuses(lines: &[&[&str]], statuses: &[i32], rounds: usize) -> Result<Vec<Cost>> {
    let output = format!("{FOLDER}/output");
    let mut samples = vec![(Vec::new(), 0); lines.len()];
    for _ in 0..rounds {
        for ((line, &status), (times, peak)) in lines.iter().zip(statuses).zip(&mut samples) {
            let (file, start) = (File::create(&output)?, Instant::now());
            let started = Command::new(line[0]).args(&line[1..]).stdout(file).stderr(Stdio::null()).spawn();
            let used = started.with_context(|| format!("cannot start {}", line[0]))?.wait4()?;
            times.push(start.elapsed());
            *peak = used.rusage.maxrss.max(*peak);
            ensure!(used.status.code() == Some(status), "`{}` ended with {}", line.join(" "), used.status);
            fs::remove_file(&output)?;
        }
    }
    let cost = |(mut times, peak_bytes): (Vec<std::time::Duration>, u64)| {
        times.sort();
        Cost { milliseconds: times[rounds / 2].as_secs_f64() * 1e3, peak_bytes }
    };
    Ok(samples.into_iter().map(cost).collect())
}
