//! The text of bitcode is the same module to LLVM, and gives the same machine code.

use std::fs;
use std::path::Path;

use regex::Regex;

use crate::dialects::{EVERY_RELEASE, assemble, samples};
use crate::judge::{Bench, LIBCLC, OPENMP, Verdict, about, check_all, home, libdevice, require};
use crate::parsers::{CUDA, PTX_VERSION};
use crate::support::{TRIPLE, fix};
use crate::sweep::sample;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/toolchain");
const FOR_THE_GPU: &str = "-mtriple=nvptx64-nvidia-cuda -mcpu=sm_70 -mattr=+ptx60";

/// Reads `theirs.bc`, and has a release make `ours.bc` of the text. Its llvm-dis has to print the same for both.
fn read_back(bench: &Bench, release: u32) -> Verdict<()> {
    bench.write(
        "ours.ll",
        ptxfix_bitcode::to_text(&bench.read("theirs.bc")).map_err(|error| error.to_string())?,
    );
    let warnings = bench.run(&format!("llvm-as-{release} < ours.ll 2>&1 > ours.bc"))?;
    require(warnings.is_empty(), warnings)?;
    // Comments have the file's name and the order of use lists. `^0` and so on are ThinLTO's summary.
    let beside_the_module = Regex::new(r"(?m)^[;^].*\n|^source_filename.*\n| +; preds.*|^\n").unwrap();
    let dis = format!("\"$(dirname \"$(realpath \"$(command -v llvm-as-{release})\")\")/llvm-dis\"");
    // llvm-dis's own text goes through llvm-as too, which drops the flags of a `phi` that has an attachment.
    let [theirs, ours] =
        [format!("{dis} < theirs.bc | llvm-as-{release} | {dis}"), format!("{dis} < ours.bc")]
            .map(|line| bench.run(&line).map(|text| beside_the_module.replace_all(&text, "").into_owned()));
    let (theirs, ours) = (theirs?, ours?);
    let difference = theirs.lines().zip(ours.lines()).find(|(one, other)| one != other);
    require(theirs == ours, format!("llvm-dis-{release} prints {difference:#.300?}"))
}

/// Compiles both files of [`read_back`] with a command that reads bitcode from standard input.
fn same_code(bench: &Bench, compile: &str) -> Verdict<()> {
    let [theirs, ours] = ["theirs", "ours"].map(|name| bench.run(&format!("cat {name}.bc | {compile}")));
    let (theirs, ours) = (theirs?, ours?);
    let difference = theirs.lines().zip(ours.lines()).find(|(one, other)| one != other);
    require(theirs.lines().count() > 30, "there is next to no code")?;
    require(theirs == ours, format!("`{compile}` writes {difference:?}"))
}

fn with_file(path: impl AsRef<Path>) -> Bench {
    let bench = Bench::new();
    bench.write("theirs.bc", fs::read(path).unwrap());
    bench
}

#[test]
fn libclc() {
    let bench = with_file(LIBCLC);
    read_back(&bench, 22).unwrap();
    // All of it takes llc some minutes.
    let whole = std::env::var_os("PTXFIX_WHOLE_SWEEP").is_some();
    let functions = if whole { "^_Z" } else { "^_Z[3-6][a-p].*[^_].$" };
    let extract = format!("llvm-extract-22 --recursive --rfunc='{functions}'");
    same_code(&bench, &format!("{extract} | llc-22 -O0 -mcpu=sm_80")).unwrap();
}

#[test]
fn the_openmp_runtime() {
    let bench = with_file(OPENMP);
    read_back(&bench, 16).unwrap();
    // llc 16 cannot compile its atomics. ptxas refuses its one `.local` variable, which no plain kernel reaches.
    let llc = r"llc-22 -mcpu=sm_80 -mattr=+ptx75 | sed '/ThreadDSTPtr/s/\.local/.global/'";
    same_code(&bench, &format!("{llc} > k.ptx && ptxas-12 -c -arch=sm_80 k.ptx -o k.o && od -x k.o"))
        .unwrap();
}

#[test]
fn the_libdevice_of_each_cuda() {
    check_all(&[libdevice(), home().join("cuda13/nvidia/cu13/nvvm/libdevice/libdevice.10.bc")], |path| {
        let bench = with_file(path);
        bench.write("ours.ll", ptxfix_bitcode::to_text(&bench.read("theirs.bc")).unwrap());
        // LLVM upgrades old intrinsics in another order in text than in bitcode, so llvm-dis cannot compare them.
        EVERY_RELEASE.iter().try_for_each(|&release| assemble(release, "", bench.read("ours.ll")))?;
        bench.run("llvm-as-19 < ours.ll > ours.bc")?;
        same_code(&bench, &format!("llc-19 {FOR_THE_GPU}"))
    });
}

#[test]
fn clangs_and_rustcs_output() {
    let mut compilers = Vec::new();
    for level in ["-O0 -g", "-O2"] {
        for release in [16, 22] {
            let clang = format!("clang-{release} {level} -w -c -emit-llvm");
            let for_the_gpu = [
                format!("{clang} {CUDA} {PTX_VERSION} {FOLDER}/sources/device.cu"),
                format!(
                    "{clang} --target=nvptx64-nvidia-nvcl -march=sm_80 {PTX_VERSION} {FOLDER}/sources/kernel.cl"
                ),
            ];
            compilers.extend(for_the_gpu.map(|line| (line, release, "-mcpu=sm_80 -mattr=+ptx75")));
            compilers.push((format!("{clang} {FOLDER}/programs/library.cpp"), release, ""));
        }
        compilers.push((format!("clang-22 {level} -w -c -emit-llvm {FOLDER}/dialects/meaning.c"), 22, ""));
    }
    for level in ["-g", "-C opt-level=2"] {
        let rustc = format!("rustc --edition 2021 --crate-type lib --emit=llvm-bc {level}");
        compilers.extend(
            ["dialects/meaning.rs", "programs/slices.rs"]
                .map(|file| (format!("{rustc} {FOLDER}/{file}"), 22, "")),
        );
    }
    check_all(&compilers, |(compiler, release, flags)| {
        about(compiler, || {
            let bench = Bench::new();
            bench.run(&format!("{compiler} -o theirs.bc"))?;
            read_back(&bench, *release)?;
            same_code(&bench, &format!("llc-{release} {flags}"))
        })
    });
}

/// clang 22's output is converted for each release, which then writes it as bitcode.
#[test]
fn the_bitcode_of_each_release() {
    let compile = |level| {
        Bench::new().run(&format!(
            "clang-22 {level} {CUDA} {PTX_VERSION} -S -emit-llvm {FOLDER}/sources/device.cu -o -"
        ))
    };
    let modules = ["-O0 -g", "-O2 -g"].map(|level| compile(level).unwrap());
    check_all(&EVERY_RELEASE, |&release| {
        modules.iter().try_for_each(|module| {
            let flags = if release == 7 { "--nvvm".to_owned() } else { format!("--llvm {release}") };
            let bench = Bench::new();
            bench
                .write("in.ll", fix(module, &flags).text)
                .run(&format!("llvm-as-{release} < in.ll > theirs.bc"))?;
            read_back(&bench, release)?;
            same_code(&bench, &format!("llc-{release} {FOR_THE_GPU}"))
        })
    });
}

#[test]
fn each_form_of_ir_in_each_release_that_has_it() {
    let forms =
        [samples(include_str!("dialects/forms.txt")), samples(include_str!("dialects/kernels.txt"))].concat();
    check_all(&forms, |(heading, body)| {
        let bench = Bench::new();
        bench.write("in.ll", format!("{TRIPLE}{body}"));
        let is_written = |release: &u32| {
            bench.run(&format!("llvm-as-{release} < in.ll 2>&1 > theirs.bc")) == Ok(String::new())
        };
        let releases =
            sample(Vec::from(EVERY_RELEASE.map(|own| (own, own.to_string()))), 3, heading, |(_, key)| key);
        about(heading, || {
            releases
                .into_iter()
                .map(|(release, _)| release)
                .filter(is_written)
                .try_for_each(|release| read_back(&bench, release))
        })
    });
}
