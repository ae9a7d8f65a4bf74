//! `cargo xtask`: builds, serves, tests and measures ptxfix, and installs what that takes.

mod bench;
mod compact;
mod dist;
mod gpu;
mod intrinsics;
mod judges;
mod nvvm;
mod pages;
mod process;
mod reference;
mod serve;
mod split;
mod test;
mod toolchain;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask", about)]
enum Task {
    /// Build the page and serve it on loopback
    Serve {
        #[arg(long, env = "PORT", default_value_t = 8080)]
        port: u16,
    },
    /// Write the static site to dist/ and the npm package to target/npm/
    Dist,
    /// Run the checks, and install their judges first
    Test {
        /// Run only these parts
        parts: Vec<test::Part>,
    },
    /// Put one rule's example to the real tools, before and after its repair
    Rule { id: String },
    /// Time ptxfix beside sed, llvm-as and ptxas, and in Chromium
    Bench,
    /// Write the table of `llvm.nvvm.*` intrinsics anew from each llc, which takes a quarter of an hour
    Nvvm,
    /// Write the table of the intrinsics' signatures anew from each release
    Intrinsics,
    /// Write the table of the intrinsics that libNVVM compiles anew
    Libnvvm,
    /// Write the table of the operations that each toolchain cannot compile anew, which takes half an hour
    Matrix,
}

fn main() -> Result<()> {
    let task = Task::parse();
    std::env::set_current_dir(process::root())?;
    match task {
        Task::Serve { port } => dist::build().and_then(|()| serve::serve(port)),
        Task::Dist => dist::build(),
        Task::Test { parts } => test::run(&parts),
        Task::Rule { id } => test::rule(&id),
        Task::Bench => bench::run(),
        Task::Nvvm => nvvm::run(),
        Task::Intrinsics => intrinsics::run(),
        Task::Libnvvm => nvvm::libnvvm::run(),
        Task::Matrix => test::matrix(),
    }
}
