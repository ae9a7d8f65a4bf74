//! One token of real IR is changed, and llvm-as says whether that is a fault.

use std::sync::Mutex;

use ptxfix::Severity;
use regex::Regex;

use super::assemble;
use crate::judge::{Bench, check_all, require};
use crate::mutations::Random;
use crate::support::options;

const SLIPS_OF_EACH: u64 = 250;

pub fn modules() -> Vec<String> {
    let compilers = [
        "clang-22 --target=nvptx64-nvidia-cuda -march=sm_80 -Xclang -target-feature -Xclang +ptx75 -O2 -S -emit-llvm -x cl -Xclang -finclude-default-header sources/kernel.cl -o -",
        "clang-22 -O0 -w -S -emit-llvm dialects/meaning.c -o -",
        "clang-22 -O3 -w -S -emit-llvm dialects/meaning.c -o -",
        "clang-22 -O1 -g -w -S -emit-llvm programs/strings.c -o -",
        "clang-16 -O2 -w -S -emit-llvm -Xclang -no-opaque-pointers programs/atomics.c -o -",
        "rustc --edition 2021 --crate-type lib -C opt-level=2 --emit=llvm-ir dialects/meaning.rs -o -",
    ];
    let host = Regex::new(r#"(?m)^target triple.*"#).unwrap();
    let compiled = |line| {
        Bench::new().run(&format!("cd '{}/tests/toolchain' && {line}", env!("CARGO_MANIFEST_DIR"))).unwrap()
    };
    compilers.map(|line| host.replace(&compiled(line), crate::support::TRIPLE.trim()).into_owned()).into()
}

/// The changed module, and the line of the change.
fn slip(module: &str, tokens: &[regex::Match<'_>], random: &mut Random) -> (String, usize) {
    let token = random.pick(tokens).unwrap();
    let old = token.as_str();
    let kind = |word: &str| {
        word.chars().next().map(|first| {
            if first.is_alphabetic() {
                'a'
            } else if first.is_numeric() {
                '0'
            } else {
                first
            }
        })
    };
    let new = match random.below(5) {
        0 => String::new(),
        1 => format!("{old} {old}"),
        2 if old.len() > 1 && !old.ends_with('"') => old[..old.len() - 1].to_owned(),
        2 | 3 if !old.ends_with('"') => format!("{old}{}", old.chars().last().unwrap()),
        _ => {
            let alike = Vec::from_iter(
                tokens
                    .iter()
                    .map(|other| other.as_str())
                    .filter(|other| kind(other) == kind(old) && *other != old),
            );
            random.pick(&alike).unwrap_or(",").to_owned()
        }
    };
    (
        [&module[..token.start()], &new, &module[token.end()..]].concat(),
        module[..token.start()].matches('\n').count() + 1,
    )
}

/// The right line is that of the slip, or the one that llvm-as names: a misspelled definition shows at its use.
#[test]
fn nearly_all_refused_slips_have_an_error_on_their_line_and_no_other_has_a_new_one() {
    let (token, place) = (
        Regex::new(r#";.*|[%@!c]?"[^"\n]*"|[%@!#]?[-\w$.+]+|\S"#).unwrap(),
        Regex::new(r"in\.ll:(\d+):").unwrap(),
    );
    let modules = modules();
    let (options, counts) = (options("--relocatable --llvm 22"), Mutex::new((0, 0, Vec::new())));
    let errors = |module: &str| {
        let outcome = ptxfix::fix(module.as_bytes(), &options).unwrap();
        let errors = outcome.report().diagnostics.iter().filter(|found| found.severity == Severity::Error);
        Vec::from_iter(errors.map(|found| (found.rule, found.line, found.message.clone())))
    };
    let ours = |rule: &str| {
        [
            "syntax-error",
            "undefined-value",
            "redefined-value",
            "wrong-type",
            "broken-block",
            "value-number",
            "bad-alignment",
            "bad-constant",
            "newer-syntax",
            "removed-syntax",
        ]
        .contains(&rule)
    };
    check_all(&modules, |module| {
        let before = errors(module);
        require(!before.iter().any(|(rule, ..)| ours(rule)), format!("{before:?}"))?;
        let tokens = Vec::from_iter(token.find_iter(module).filter(|token| !token.as_str().starts_with(';')));
        (0..SLIPS_OF_EACH).try_for_each(|seed| {
            let (slipped, line) = slip(module, &tokens, &mut Random(seed));
            let (found, shown) = (errors(&slipped), slipped.lines().nth(line - 1).unwrap());
            let mut new = found.iter().filter(|found| !before.contains(found));
            let mut counts = match assemble(22, "", &slipped) {
                Err(printed) if !printed.contains("ignoring") => {
                    let named = place.captures(&printed).map(|found| found[1].parse().unwrap());
                    let is_found = new.any(|&(_, own, _)| own == line || Some(own) == named);
                    let mut counts = counts.lock().unwrap();
                    counts.2.extend(
                        (!is_found).then(|| format!("{shown:.150}\n    {:.130}", printed.replace('\n', " "))),
                    );
                    counts.0 += 1;
                    return Ok(());
                }
                _ => counts.lock().unwrap(),
            };
            counts.1 += 1;
            let alarm = new.find(|(rule, ..)| ours(rule));
            require(alarm.is_none(), format!("a false alarm for {shown:.200}: {alarm:?}"))
        })
    });
    let (refused, accepted, missed) = counts.into_inner().unwrap();
    println!(
        "{} of {refused} refused slips are found, and {accepted} are accepted\n{}",
        refused - missed.len(),
        missed.join("\n")
    );
    // The README claims more than 95 in 100, and docs/limits.md has more than 97.
    assert!((refused - missed.len()) * 100 > refused * 97 && refused > 1000 && accepted > 100);
}
