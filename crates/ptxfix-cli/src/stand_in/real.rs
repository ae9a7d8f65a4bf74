//! Finds the real ptxas.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use ptxfix::CudaVersion;

use super::setting;
use crate::tools;

/// Lists each `ptxas` that has been tried. One that turns out to be this program picks the next.
const TRIED: &str = "PTXFIX_TRIED";

pub struct Ptxas {
    pub path: PathBuf,
    tried: String,
}

impl Ptxas {
    pub fn find() -> Result<Self> {
        // Encoded, since a path may hold any separator.
        let word = |path: &PathBuf| {
            percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC).to_string()
        };
        let tried = setting(TRIED).unwrap_or_default().to_string_lossy().into_owned();
        let candidates = setting("PTXFIX_PTXAS")
            .map_or_else(|| tools::in_cuda("ptxas").collect(), |chosen| vec![PathBuf::from(chosen)]);
        let path = candidates
            .into_iter()
            .find(|candidate| !tried.split(' ').any(|known| known == word(candidate)))
            .context("cannot find the real ptxas: put it on PATH, or set CUDA_HOME or PTXFIX_PTXAS")?;
        Ok(Self { tried: format!("{tried} {}", word(&path)), path })
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        command.env(TRIED, &self.tried);
        command
    }

    pub fn release(&self) -> Option<CudaVersion> {
        tools::version(&mut self.command(), tools::CUDA_MARKER).ok()?.parse().ok()
    }
}
