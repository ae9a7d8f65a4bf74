//! Builds the static site and the npm package.
//!
//! This calls wasm-bindgen as a library, and esbuild, where Trunk would be usual. Trunk downloads its
//! helpers from outside the package registries, and the library always matches `Cargo.lock`.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use lzma_rust2::{XzOptions, XzWriter};
use wasm_bindgen_cli_support::Bindgen;

use crate::compact::compact;
use crate::pages;
use crate::process::{Run, command};
use crate::split::{Parts, split};
use crate::toolchain::{self, WASM};

pub const GENERATED: &str = "target/web/generated";
const NPM: &str = "target/npm";

pub fn build() -> Result<()> {
    eprintln!("[1/3] Installing the npm packages and a Rust for wasm, where they are missing");
    toolchain::node_modules()?;
    let mut cargo = toolchain::wasm_cargo()?;
    eprintln!("[2/3] Compiling the page and the engine, which takes some minutes the first time");
    cargo
        .args([
            "build",
            "--locked",
            "--profile=web",
            "--target",
            WASM,
            "--target-dir=target/web",
            "-p=ptxfix-web",
            "-p=ptxfix-wasm",
            "-p=ptxfix-wasm-bitcode",
            "-p=ptxfix-wasm-explain",
        ])
        .arg(without_own_paths()?)
        .run_quietly()?;
    eprintln!("[3/3] Bundling the site and the npm package");
    let modules = [
        ("ptxfix-web", "app"),
        ("ptxfix_wasm", "engine"),
        ("ptxfix_wasm_bitcode", "bitcode"),
        ("ptxfix_wasm_explain", "explain"),
    ];
    for (built, name) in modules {
        Bindgen::new()
            .input_path(format!("target/web/{WASM}/web/{built}.wasm"))
            .out_name(name)
            .web(true)?
            .omit_default_module_path(true)
            .generate(GENERATED)?;
        let wasm = format!("{GENERATED}/{name}_bg.wasm");
        fs::write(&wasm, compact(&fs::read(&wasm)?)?)?;
    }
    site()?;
    package()
}

/// Panic messages name their source file. This option keeps the builder's folders out of the published wasm.
fn without_own_paths() -> Result<String> {
    let registries = fs::read_dir(home::cargo_home()?.join("registry/src"))?;
    let flags = registries.map(|folder| Ok(format!("--remap-path-prefix={}=", folder?.path().display())));
    let flags = serde_json::to_string(&flags.collect::<Result<Vec<_>>>()?)?;
    Ok(format!("--config=target.{WASM}.rustflags={flags}"))
}

pub fn esbuild(arguments: &str) -> Result<()> {
    let aliases = format!(
        "--alias:ptxfix-app=./{GENERATED}/app.js --alias:ptxfix-engine=./{GENERATED}/engine.js --alias:ptxfix-glue=./web/glue/index.ts \
         --alias:ptxfix-bitcode=./{GENERATED}/bitcode.js --alias:ptxfix-explain=./{GENERATED}/explain.js \
         --alias:@lezer/common=./web/lezer/index.ts"
    );
    command(&format!("npx esbuild {arguments} --bundle --log-level=warning --log-override:duplicate-object-key=silent {aliases}")).run_quietly()
}

fn start_afresh(folder: &str) -> Result<()> {
    if Path::new(folder).exists() {
        fs::remove_dir_all(folder)?;
    }
    Ok(fs::create_dir_all(folder)?)
}

/// Most static hosts compress only with gzip, which leaves wasm a quarter larger.
fn xz(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut writer = XzWriter::new(Vec::new(), XzOptions::with_preset(6))?;
    writer.write_all(bytes)?;
    Ok(writer.finish()?)
}

fn site() -> Result<()> {
    const DRAFT: &str = "dist/assets/draft";
    start_afresh("dist")?;
    esbuild(&format!(
        "web/glue/main.ts web/glue/reader.ts web/glue/search.ts web/glue/worker.ts --minify --format=esm --outdir={DRAFT}"
    ))?;
    esbuild(&format!(
        "web/glue/theme.ts web/style/style.css --minify --entry-names=[name] --outdir={DRAFT}"
    ))?;
    esbuild("web/glue/embed.ts --minify --outdir=dist")?;
    let Parts { first, rest } = split(&fs::read(format!("{GENERATED}/engine_bg.wasm"))?)?;
    let app = fs::read(format!("{GENERATED}/app_bg.wasm"))?;
    for (name, bytes) in [("app.wasm.xz", app), ("engine.wasm.xz", first), ("engine-rest.xz", rest)] {
        fs::write(format!("{DRAFT}/{name}"), xz(&bytes)?)?;
    }
    for name in ["bitcode", "explain"] {
        fs::copy(format!("{GENERATED}/{name}_bg.wasm"), format!("{DRAFT}/{name}.wasm"))?;
    }
    fs::copy("web/icon.svg", "dist/icon.svg")?;

    // One folder for each release, so that a page never mixes the files of two.
    let names = [
        "app.wasm.xz",
        "bitcode.wasm",
        "engine-rest.xz",
        "engine.wasm.xz",
        "explain.wasm",
        "main.js",
        "reader.js",
        "search.js",
        "style.css",
        "theme.js",
        "worker.js",
    ];
    let (pages, mut hasher) = (pages::read()?, DefaultHasher::new());
    (&pages, fs::read("dist/embed.js")?).hash(&mut hasher);
    for name in names {
        fs::read(format!("{DRAFT}/{name}"))?.hash(&mut hasher);
    }
    let release = format!("{:016x}", hasher.finish());
    let assets = format!("assets/{release}");
    fs::rename(DRAFT, format!("dist/{assets}"))?;
    for page in &pages {
        fs::write(format!("dist/{}", page.name), page.linked_to(&assets))?;
    }

    let fixed = ["./", "index.html", "embed.html", "rules.html", "embed.js", "icon.svg"].map(str::to_owned);
    let files = serde_json::to_string(&[&fixed[..], &names.map(|name| format!("{assets}/{name}"))].concat())?;
    esbuild(&format!(
        r#"web/offline/offline.ts --minify --outdir=dist --define:RELEASE="{release}" --define:FILES={files}"#
    ))
}

fn package() -> Result<()> {
    start_afresh(NPM)?;
    esbuild(&format!("npm/node.ts npm/browser.ts --format=esm --external:node:fs --outdir={NPM}"))?;
    // ES2020 is what Vite 5 builds for.
    esbuild(&format!(
        "npm/bundled.ts --format=esm --target=es2020 --loader:.wasm=binary \
         --alias:ptxfix-engine-bytes=./{GENERATED}/engine_bg.wasm \
         --alias:ptxfix-explain-bytes=./{GENERATED}/explain_bg.wasm --outdir={NPM}"
    ))?;
    fs::copy(format!("{GENERATED}/engine_bg.wasm"), format!("{NPM}/ptxfix.wasm"))?;
    fs::copy(format!("{GENERATED}/explain_bg.wasm"), format!("{NPM}/explain.wasm"))?;
    for file in ["npm/package.json", "npm/types.d.ts", "npm/README.md", "LICENSE-MIT", "LICENSE-APACHE"] {
        fs::copy(file, Path::new(NPM).join(file.trim_start_matches("npm/")))?;
    }
    Ok(())
}
