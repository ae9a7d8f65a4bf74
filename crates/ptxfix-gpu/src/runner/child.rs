//! Runs one cubin in a process of its own. A trap ruins the driver's state for a whole process, only the end of
//! the process stops a kernel that hangs, and the driver prints straight to the standard output.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, Command, ExitCode, ExitStatus};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, bail};
use ptxfix_gpu::{Answer, Ending, Trial};

use crate::driver::{DriverError, Gpu};

/// The flag by which the runner starts itself as a child.
pub const FLAG: &str = "--child";

/// Each way in which a kernel can stop, with the child's exit status for it, and the driver's statuses.
/// A trap is a launch failure or an illegal instruction, depending on the GPU and the driver.
const STOPS: [(Ending, u8, &[i32]); 2] =
    [(Ending::Trap, 10, &[715, 719]), (Ending::FailedAssertion, 11, &[710])];

pub struct Outcome {
    pub ending: Ending,
    /// Empty unless the kernels have returned.
    pub answers: Vec<Answer>,
    pub stdout: String,
    pub stderr: String,
}

/// The parent's side.
pub fn run(trial: &Path, cubin: &Path, limit: Duration) -> Result<Outcome> {
    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let [answers, stdout, stderr] = ["answers", "stdout", "stderr"].map(|name| scratch.path().join(name));
    let child = Command::new(env::current_exe()?)
        .arg(FLAG)
        .args([trial, cubin, &answers])
        .stdout(File::create(&stdout)?)
        .stderr(File::create(&stderr)?)
        .spawn()?;
    let status = wait(child, limit)?;
    let text = |path| fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let (stdout, stderr) = (text(stdout)?, text(stderr)?);
    let (ending, answers) = match STOPS.iter().find(|&&(_, code, _)| status.code() == Some(code.into())) {
        Some(&(ending, ..)) => (ending, Vec::new()),
        None if status.success() => (Ending::Return, fs::read(answers)?.as_chunks().0.to_vec()),
        None => bail!("{stderr}({status})"),
    };
    Ok(Outcome { ending, answers, stdout, stderr })
}

fn wait(mut child: Child, limit: Duration) -> Result<ExitStatus> {
    let start = Instant::now();
    while start.elapsed() < limit {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        thread::sleep(Duration::from_millis(5));
    }
    child.kill()?;
    child.wait()?;
    bail!("it has not ended after {} s; PTXFIX_GPU_SECONDS sets that limit", limit.as_secs())
}

/// The child's side.
pub fn main(trial: &Path, cubin: &Path, answers: &Path) -> Result<ExitCode> {
    let error = match launch(&Trial::read(trial)?, cubin) {
        Ok(found) => return Ok(fs::write(answers, found).map(|()| ExitCode::SUCCESS)?),
        Err(error) => error.downcast::<DriverError>()?,
    };
    let Some(&(_, code, _)) = STOPS.iter().find(|(.., statuses)| statuses.contains(&error.status)) else {
        return Err(error.into());
    };
    eprintln!("{error}");
    Ok(code.into())
}

fn launch(trial: &Trial, cubin: &Path) -> Result<Vec<u8>> {
    let gpu = Gpu::open()?;
    let module = gpu.load(cubin)?;
    let mut found = vec![0; trial.answers.as_flattened().len()];
    let (input, output) = (gpu.upload(&trial.input)?, gpu.upload(&found)?);
    for launch in &trial.plan.launches {
        gpu.launch(&module, launch, [input, output])?;
    }
    gpu.download(output, &mut found)?;
    Ok(found)
}
