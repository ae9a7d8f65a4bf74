//! `ptxfix._core`, the native part of the Python package. Results cross as JSON, and `python/ptxfix` makes objects of them.

use std::ffi::OsString;
use std::fmt::Display;
use std::sync::Arc;

use ptxfix::{Job, Library, Options};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde_json::{Map, Value, json};

fn refusal(message: impl Display) -> PyErr {
    PyValueError::new_err(message.to_string())
}

fn read_options(options: &str) -> PyResult<Options> {
    let options: Map<String, Value> = serde_json::from_str(options).map_err(refusal)?;
    // Each is read alone first, since the deserializer does not name a bad one.
    for (name, value) in &options {
        let alone = serde_json::from_value::<Options>(json!({ name: value }));
        alone.map_err(|error| refusal(format!("Bad options: `{name}`: {error}")))?;
    }
    serde_json::from_value(options.into()).map_err(refusal)
}

/// Gives the report and the repaired text. Each library is a path and the file's contents.
#[pyfunction]
fn fix(
    python: Python,
    input: &[u8],
    options: &str,
    libraries: Vec<(String, Vec<u8>)>,
) -> PyResult<(String, Vec<u8>)> {
    let mut job = Job::new(read_options(options)?);
    python.detach(|| {
        for (path, contents) in &libraries {
            let library = Library::new(path, contents)
                .map_err(|error| refusal(format!("cannot link {path}: {error}")))?;
            job.libraries.push(Arc::new(library));
        }
        let outcome = job.fix(input).map_err(refusal)?;
        Ok((serde_json::to_string(outcome.report()).map_err(refusal)?, outcome.text()))
    })
}

/// Gives the answer, and the same as `ptxfix explain` prints it.
#[pyfunction]
fn explain(python: Python, log: &[u8]) -> PyResult<(String, String)> {
    let answer = python.detach(|| ptxfix::explain(log));
    Ok((serde_json::to_string(&answer).map_err(refusal)?, answer.to_string()))
}

#[pyfunction]
fn main(words: Vec<OsString>, own_command: Vec<OsString>) -> u8 {
    ptxfix_cli::main(words, own_command)
}

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::{explain, fix, main};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
