//! What the page is built with: a Rust that targets wasm, and the npm packages.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::{Run, command, has, path_with, tools};

pub const WASM: &str = "wasm32-unknown-unknown";

/// The `bin` of a project-local conda-forge environment, if there is a program that can make one.
pub fn conda_forge(name: &str, packages: &str) -> Option<Result<PathBuf>> {
    let prefix = tools().join(name);
    let (stamp, bin) = (prefix.join("installed"), prefix.join("bin"));
    if fs::read_to_string(&stamp).is_ok_and(|installed| installed == packages) {
        return Some(Ok(bin));
    }
    let conda = ["micromamba", "mamba", "conda"].into_iter().find(|program| has(program))?;
    let mut create = command(&format!(
        "{conda} create --quiet --yes --override-channels --channel conda-forge {packages} --prefix"
    ));
    Some(create.arg(&prefix).run().and_then(|()| Ok(fs::write(stamp, packages).map(|()| bin)?)))
}

/// A `cargo` command that can build for wasm.
pub fn wasm_cargo() -> Result<Command> {
    let libraries = command(&format!("rustc --print target-libdir --target {WASM}")).read();
    if libraries.is_some_and(|folder| Path::new(&folder).is_dir()) {
        return Ok(command("cargo"));
    }
    // conda-forge has no wasm library for 1.95.
    match conda_forge("rust", &format!("rust=1.96 rust-std-{WASM}=1.96")) {
        Some(Ok(bin)) => {
            let mut cargo = Command::new(bin.join("cargo"));
            cargo.env("PATH", path_with(&bin)?).env_remove("RUSTC").env_remove("LD_LIBRARY_PATH");
            return Ok(cargo);
        }
        Some(Err(error)) => eprintln!("{error:#}; trying rustup"),
        None => {}
    }
    command(&format!("rustup target add {WASM}")).run().with_context(|| {
        format!(
            "the page needs Rust's {WASM} target: install it, or rustup or micromamba, and run this again"
        )
    })?;
    Ok(command("cargo"))
}

pub fn node_modules() -> Result<()> {
    let (wanted, stamp) = (fs::read("package-lock.json")?, "node_modules/.installed-lock");
    if fs::read(stamp).is_ok_and(|installed| installed == wanted) {
        return Ok(());
    }
    command("npm ci --no-audit --no-fund --ignore-scripts")
        .run()
        .context("the page needs Node 20 or later, with npm")?;
    Ok(fs::write(stamp, wanted)?)
}
