//! One program of the GPU tests, with what the host computes and prints for it.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::decompress_to_vec_zlib;
use serde::{Deserialize, Serialize};

use crate::Tolerance;

/// What a kernel writes for one case.
pub type Answer = [u8; 32];

#[derive(Default)]
pub struct Trial {
    pub plan: Plan,
    /// One record for each answer, all of one size.
    pub input: Vec<u8>,
    pub answers: Vec<Answer>,
    /// The host's standard output.
    pub printed: String,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Plan {
    /// Each has built the cubin `sm_NN/COMPILER.cubin` in the trial's folder, for each architecture.
    pub compilers: Vec<String>,
    /// They run in order, in one context.
    pub launches: Vec<Launch>,
    pub ending: Ending,
    /// Texts that the driver has to print as it reports a failed assertion.
    pub message: Vec<String>,
    /// They describe the answers, in order.
    pub cases: Vec<Cases>,
}

/// A kernel gets two pointers: to the input, and to zeroed room for the answers. It need not declare them.
#[derive(Clone, Serialize, Deserialize)]
pub struct Launch {
    pub kernel: String,
    pub blocks: u32,
    pub threads: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    #[default]
    Return,
    Trap,
    FailedAssertion,
}

/// Consecutive answers of one operation, with one tolerance.
#[derive(Serialize, Deserialize)]
pub struct Cases {
    pub name: String,
    pub count: usize,
    pub tolerance: Tolerance,
}

impl Trial {
    pub fn write(&self, folder: &Path) -> Result<()> {
        fs::create_dir_all(folder)?;
        fs::write(folder.join("plan.json"), serde_json::to_vec(&self.plan)?)?;
        fs::write(folder.join("input.zlib"), compress_to_vec_zlib(&self.input, 6))?;
        fs::write(folder.join("answers.zlib"), compress_to_vec_zlib(self.answers.as_flattened(), 6))?;
        Ok(fs::write(folder.join("printed.txt"), &self.printed)?)
    }

    pub fn read(folder: &Path) -> Result<Self> {
        let read = |name: &str| fs::read(folder.join(name)).with_context(|| format!("cannot read {name}"));
        let inflate = |name: &str| {
            decompress_to_vec_zlib(&read(name)?).map_err(|error| anyhow!("{name} is damaged: {error}"))
        };
        let trial = Self {
            plan: serde_json::from_slice(&read("plan.json")?).context("plan.json is damaged")?,
            input: inflate("input.zlib")?,
            answers: inflate("answers.zlib")?.as_chunks().0.to_vec(),
            printed: String::from_utf8(read("printed.txt")?).context("printed.txt is damaged")?,
        };
        let Plan { compilers, launches, ending, cases, .. } = &trial.plan;
        let described: usize = cases.iter().map(|cases| cases.count).sum();
        ensure!(described == trial.answers.len(), "{described} cases have {} answers", trial.answers.len());
        let expects_something = described > 0 || !trial.printed.is_empty() || *ending != Ending::Return;
        ensure!(
            !compilers.is_empty() && !launches.is_empty() && expects_something,
            "the trial checks nothing"
        );
        Ok(trial)
    }
}
