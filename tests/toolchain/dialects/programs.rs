//! Real compilers' output is converted for each older reader, and computes what it did.

use regex::Regex;

use super::{assemble, flags_for, with_libnvvm, with_plain_instructions};
use crate::judge::{Bench, Verdict, about, check_all, home, require};
use crate::support::fix;

fn compiled(line: &str) -> Verdict<String> {
    Bench::new().run(&line.replace("FOLDER", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/toolchain")))
}

#[test]
fn libclc_is_read_by_each_older_release_with_every_function() {
    let module = std::fs::read_to_string(home().join("corpus/libclc.ll")).unwrap();
    let definition = Regex::new(r"(?m)^define [^@]*(@[^(]*)\(").unwrap();
    let functions =
        |text: &str| Vec::from_iter(definition.captures_iter(text).map(|found| found[1].to_owned()));
    let own = functions(&module);
    check_all(&[19, 16, 14], |&release| {
        let fixed = fix(&module, &format!("--llvm {release} --relocatable"));
        require(fixed.problems().is_empty(), format!("{:?}", fixed.problems().first()))?;
        require(functions(&fixed.text).starts_with(&own), "a function is lost")?;
        assemble(release, "", &fixed.text)
    });
}

/// What a module's `main` prints on the host.
fn interpreted(release: u32, module: &str) -> Verdict<String> {
    let for_the_host = Regex::new(r#"(?m)^target triple.*|"target-(cpu|features)"="[^"]*""#).unwrap();
    Bench::new()
        .write("in.ll", with_plain_instructions(&for_the_host.replace_all(module, "")))
        .run(&format!("lli-{release} -O0 in.ll"))
}

#[test]
fn each_older_lli_prints_what_22_printed_before() {
    const RUST: &str = "rustc --edition 2021 --crate-type lib -C panic=abort -C overflow-checks=off -C debug-assertions=off --emit=llvm-ir FOLDER/dialects/meaning.rs -o -";
    let mut compilers = vec![format!("{RUST} -C opt-level=3"), format!("{RUST} -C opt-level=1 -g")];
    for level in ["-O0 -g", "-O2 -g", "-O3 -march=x86-64-v3"] {
        compilers.push(format!("clang-22 {level} -w -S -emit-llvm FOLDER/dialects/meaning.c -o -"));
        compilers.push(format!(
            "clang-22 {level} -w -S -emit-llvm -fno-exceptions -fno-rtti FOLDER/dialects/meaning.cpp -o -"
        ));
    }
    // Only the conversion runs, since the other repairs are for a GPU.
    let ours = ["newer-syntax", "removed-syntax", "typed-pointers", "newer-intrinsic", "value-number"];
    let skipped = String::from_iter(
        ptxfix::RULES
            .iter()
            .filter(|rule| !ours.contains(&rule.id))
            .map(|rule| format!(" --skip {}", rule.id)),
    );
    check_all(&compilers, |compiler| {
        about(compiler, || {
            let module = compiled(compiler)?;
            let expected = interpreted(22, &module)?;
            require(expected.lines().count() > 5, "it prints next to nothing")?;
            (14..22).try_for_each(|release| {
                let fixed = fix(&module, &format!("--llvm {release}{skipped}"));
                require(fixed.problems().is_empty(), format!("{:?}", fixed.problems()))?;
                assemble(release, "", &fixed.text)?;
                require(
                    fixed.text.matches("!DILocation(").count() == module.matches("!DILocation(").count(),
                    "a line is lost",
                )?;
                let printed = interpreted(release, &fixed.text)?;
                require(printed == expected, format!("lli-{release} prints\n{printed}and not\n{expected}"))
            })
        })
    });
}

#[test]
fn whole_programs_reach_a_cubin_by_llc_14_and_by_libnvvm() {
    let mut compilers = Vec::new();
    for level in ["-O0 -g", "-O2 -g"] {
        for name in ["checks.c", "strings.c", "complex.c", "atomics.c", "objects.cpp", "library.cpp"] {
            compilers.push(format!("clang-22 {level} -w -S -emit-llvm FOLDER/programs/{name} -o -"));
        }
    }
    for flags in ["-g", "-C opt-level=2 -g"] {
        compilers.push(format!(
            "rustc --edition 2021 --crate-type lib --emit=llvm-ir {flags} FOLDER/programs/slices.rs -o -"
        ));
    }
    const FLAGS: &str = "--kernel run --retarget --allow all";
    check_all(&compilers, |compiler| {
        about(compiler, || {
            let module = compiled(compiler)?;
            // The library has variadic calls, which llc 14 cannot make.
            let release = if compiler.contains("library") { 16 } else { 14 };
            Bench::new()
                .write("k.ll", &module)
                .build_cubin(&format!("{FLAGS} {}", flags_for(release)), "run")?;
            ["sm_80", "sm_100"].into_iter().try_for_each(|gpu| {
                let fixed = fix(&module, &format!("{FLAGS} --nvvm --arch {gpu}"));
                require(!fixed.report.has_errors(), format!("{gpu}: {:?}", fixed.problems()))?;
                let ptx = with_libnvvm(gpu, &fixed.text)?;
                require(
                    ptx.contains(".entry") && ptx.contains(".file") == compiler.contains(" -g"),
                    format!("{gpu}: the kernel or its lines are lost"),
                )
            })
        })
    });
}
