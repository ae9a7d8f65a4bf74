//! Every check that CI runs.

use anyhow::{Context, Result};
use clap::ValueEnum;

use crate::process::{Run, command};
use crate::{dist, judges, toolchain};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Part {
    /// rustfmt, clippy, Biome and tsc
    Lint,
    /// What plain `cargo test` runs
    Rust,
    /// llc, ptxas, nvlink and clang judge the output
    Toolchain,
    /// The site in Chromium and Firefox, and the npm package
    Browser,
    /// `cargo install` and `cargo package`
    Install,
}

pub fn run(parts: &[Part]) -> Result<()> {
    for part in if parts.is_empty() { Part::value_variants() } else { parts } {
        match part {
            Part::Lint => lint()?,
            Part::Rust => command("cargo test --locked").run()?,
            Part::Toolchain => {
                let judges = judges::compilers()?;
                command("cargo build --locked").run()?;
                command("cargo test --locked --features judges --test toolchain")
                    .env("PTXFIX_JUDGES", judges)
                    .run()?;
            }
            Part::Browser => {
                let judges = [
                    ("CHROMIUM", judges::chromium()?),
                    ("FIREFOX", judges::firefox()?),
                    ("MDBOOK", judges::mdbook()?),
                    ("BUILDERS", judges::site_builders()?),
                ];
                dist::build()?;
                command("cargo build --locked").run()?;
                command("npx playwright test --config tests/browser").envs(judges).run()?;
            }
            Part::Install => command("cargo test --locked --features judges --test install").run()?,
        }
    }
    Ok(())
}

fn lint() -> Result<()> {
    toolchain::node_modules()?;
    // rustfmt does not follow the modules that the registry's macro declares.
    let rules = command("git ls-files -co --exclude-standard crates/ptxfix/src/rules/*/*.rs")
        .read()
        .context("cannot list the rules with git")?;
    command("rustfmt --check --edition 2024").args(rules.lines()).run()?;
    let lines = [
        "cargo fmt --all --check",
        "cargo clippy --locked --workspace --all-targets --all-features -- -D warnings",
        "npx biome ci --error-on-warnings",
        "npx tsc",
        "npx tsc -p web/offline",
    ];
    lines.into_iter().try_for_each(|line| command(line).run())
}
