//! What users and publishers do with the repository. These build the command anew, so `cargo xtask test` runs them.

use std::fs;
use std::path::Path;
use std::process::Command;

fn run(folder: &Path, line: &str) -> String {
    // One build folder for all runs keeps the dependencies built.
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("install");
    let done = Command::new("sh")
        .args(["-ec", line])
        .current_dir(folder)
        .env("CHECKOUT", env!("CARGO_MANIFEST_DIR"))
        .env("CARGO_TARGET_DIR", target)
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .output()
        .unwrap();
    assert!(done.status.success(), "`{line}`: {}", String::from_utf8_lossy(&done.stderr));
    String::from_utf8(done.stdout).unwrap()
}

/// A repository with the checkout's files as they stand, committed or not.
fn repository() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    run(
        folder.path(),
        r#"git init -q source
        git --git-dir=source/.git --work-tree="$CHECKOUT" add -A
        git -C source -c user.name=ptxfix -c user.email=ptxfix@example.org -c commit.gpgsign=false commit -qm Snapshot
        git -C source reset -q --hard"#,
    );
    folder
}

#[test]
fn cargo_install_gives_working_commands_without_node_or_wasm_tools() {
    let folder = repository();
    fs::write(folder.path().join("k.ll"), "@a.b = global i32 0\n").unwrap();
    // Cargo takes a git checkout for unchanging, so it would keep the last run's builds of these crates.
    run(
        &folder.path().join("source"),
        "cargo clean -p ptxfix-syntax -p ptxfix-ir -p ptxfix-isa -p ptxfix-bitcode -p ptxfix -p ptxfix-cli",
    );
    let printed = run(
        folder.path(),
        r#"mkdir absent
        for tool in node npm npx wasm-bindgen; do ln -s /bin/false absent/$tool; done
        PATH="$PWD/absent:$PATH" cargo install --debug --locked --git "file://$PWD/source" --root root ptxfix-cli \
            --config profile.dev.package.ptxfix.opt-level=0
        rm -rf source
        root/bin/ptxfix k.ll
        PTXFIX_PTXAS=echo root/bin/ptxfix-ptxas passed through"#,
    );
    assert_eq!(printed, "@a_$_b = global i32 0\npassed through\n");
}

#[test]
fn the_core_and_the_command_line_can_be_packaged() {
    let folder = repository();
    // Cargo takes a packaged version for unchanging, so a shared build folder would give it the last run's crates.
    let listing = run(
        &folder.path().join("source"),
        "cargo package --locked --target-dir ../built -p ptxfix-syntax -p ptxfix-ir -p ptxfix-isa -p ptxfix-bitcode -p ptxfix -p ptxfix-cli
        cargo package --list -p ptxfix",
    );
    assert!(
        ["README.md", "src/toolchain/math/libdevice.txt"]
            .iter()
            .all(|file| listing.lines().any(|line| line == *file)),
        "{listing}"
    );
}

#[test]
fn pip_installs_from_a_git_url_and_its_wheel_needs_no_rust() {
    let folder = repository();
    let printed = run(
        folder.path(),
        r#"export CARGO_TARGET_DIR="$PWD/built" MATURIN_PEP517_ARGS='--profile dev --config profile.dev.package.ptxfix.opt-level=0'
        python3 -m venv from_git
        from_git/bin/pip install --quiet --cache-dir cache "git+file://$PWD/source@$(git -C source rev-parse HEAD)"
        cp source/tests/install/package.py source/tests/core/bitcode/sample.bc .
        mv "$(find cache -name 'ptxfix-*-abi3-*.whl')" .
        rm -rf source built

        python3 -m venv from_wheel
        PATH=/usr/bin:/bin from_wheel/bin/pip install --quiet --no-index ptxfix-*.whl
        for environment in from_git from_wheel; do
            $environment/bin/python package.py
            printf '@a.b = global i32 0' | $environment/bin/ptxfix
            PTXFIX_PTXAS=echo $environment/bin/ptxfix-ptxas '' passed through
            $environment/bin/ptxfix missing.ll || echo "status $?"
        done"#,
    );
    assert_eq!(printed, "@a_$_b = global i32 0 passed through\nstatus 2\n".repeat(2));
}
