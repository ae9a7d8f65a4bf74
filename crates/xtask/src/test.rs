//! Every check that CI runs, and the one that needs a GPU.

use std::path::PathBuf;
use std::thread;

use anyhow::{Result, anyhow};
use clap::ValueEnum;

use crate::process::{Run, command};
use crate::{dist, gpu, judges, toolchain};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Part {
    /// rustfmt, clippy, Biome, tsc, Ruff and mypy
    Lint,
    /// What plain `cargo test` runs
    Rust,
    /// llc, ptxas, nvlink and clang judge the output
    Toolchain,
    /// The site in Chromium and Firefox, and the npm package
    Browser,
    /// `cargo install`, `cargo package` and `pip install`
    Install,
    /// Repaired programs run on an NVIDIA GPU; only if it is named
    Gpu,
}

pub fn run(parts: &[Part]) -> Result<()> {
    let by_default = Vec::from_iter(Part::value_variants().iter().copied().filter(|&part| part != Part::Gpu));
    let parts = if parts.is_empty() { &by_default } else { parts };
    if parts.contains(&Part::Lint) || parts.contains(&Part::Browser) {
        toolchain::node_modules()?;
    }
    // Downloads and the wasm's link leave a core idle. No test starts before the last tool is there.
    let judges = thread::scope(|scope| {
        let judges = scope.spawn(|| judges_for(parts));
        parts.iter().try_for_each(|&part| without_judges(part))?;
        judges.join().map_err(|_| anyhow!("the installation has panicked"))?
    })?;
    for part in parts {
        let run = |line| command(line).envs(judges.clone()).run();
        match part {
            Part::Lint => {}
            Part::Rust => run("cargo test --locked")?,
            Part::Toolchain => run("cargo test --locked --features judges --test toolchain")?,
            Part::Browser => run("npx playwright test --config tests/browser")?,
            Part::Install => run("cargo test --locked --features judges --test install")?,
            Part::Gpu => gpu::run(&judges)?,
        }
    }
    Ok(())
}

/// Installs what some parts need, and gives the variables by which their tests find it.
fn judges_for(parts: &[Part]) -> Result<Vec<(&'static str, PathBuf)>> {
    let mut judges = Vec::new();
    if [Part::Toolchain, Part::Browser, Part::Gpu].iter().any(|part| parts.contains(part)) {
        judges.push(("PTXFIX_JUDGES", judges::compilers()?));
    }
    if parts.contains(&Part::Browser) {
        judges.extend([
            ("CHROMIUM", judges::chromium()?),
            ("FIREFOX", judges::firefox()?),
            ("MDBOOK", judges::mdbook()?),
            ("BUILDERS", judges::site_builders()?),
        ]);
        dist::build()?;
    }
    Ok(judges)
}

/// As much of a part as can run while the judges are installed.
fn without_judges(part: Part) -> Result<()> {
    match part {
        Part::Lint => lint(),
        Part::Rust => command("cargo test --locked --no-run").run(),
        Part::Toolchain | Part::Browser | Part::Gpu => command("cargo build --locked").run(),
        Part::Install => Ok(()),
    }
}

fn lint() -> Result<()> {
    let lines = [
        "cargo fmt --all --check",
        "cargo clippy --locked --workspace --all-targets --all-features -- -D warnings",
        "npx biome ci --error-on-warnings",
        "npx tsc",
        "npx tsc -p web/offline",
    ];
    lines.into_iter().try_for_each(|line| command(line).run())?;
    command("python3 -m ruff check --no-cache")
        .env("PYTHONPATH", judges::python_tool("ruff", "0.17.8")?)
        .run()?;
    // Where a stub stands beside its source, mypy takes only the stub, unless the source is named.
    let mypy = judges::python_tool("mypy", "2.5.0")?;
    ["", "crates/ptxfix-python/python/ptxfix/__init__.py"].into_iter().try_for_each(|file| {
        command(&format!("python3 -m mypy --cache-dir target/mypy {file}")).env("PYTHONPATH", &mypy).run()
    })
}

/// Puts one rule's example to the real tools, before and after its repair.
pub fn rule(id: &str) -> Result<()> {
    let judges = judges::compilers()?;
    command("cargo build --locked").run()?;
    let test = "cargo test --locked --features judges --test toolchain examples::";
    command(test).env("PTXFIX_JUDGES", judges).env("PTXFIX_RULE", id).run()
}

/// Writes the table of operations anew. The test that checks the table has the matrix, so it writes it too.
pub fn matrix() -> Result<()> {
    let judges = judges::compilers()?;
    command("cargo build --locked").run()?;
    let test = "cargo test --locked --features judges --test toolchain write_table -- --ignored --nocapture";
    command(test).env("PTXFIX_JUDGES", judges).run()
}
