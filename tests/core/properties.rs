//! Seeded properties. `fix` itself checks that bytes outside the edits survive and that a second run changes nothing.
//!
//! `PTXFIX_PROPERTIES=100` tries a hundred times as many inputs.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngAlgorithm, TestError, TestRng, TestRunner};

use crate::support::{HEADER, TRIPLE, cases, check_any, fix, option_sets, options};

fn check<S: Strategy>(cases: u32, strategy: S, property: impl Fn(S::Value)) {
    let factor: u32 = std::env::var("PTXFIX_PROPERTIES").map_or(1, |factor| factor.parse().unwrap());
    let config = Config { cases: cases * factor, failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let holds = runner.run(&strategy, |value| {
        property(value);
        Ok(())
    });
    // The reason has the text. The input would be a list of bytes.
    if let Err(TestError::Fail(reason, _) | TestError::Abort(reason)) = holds {
        panic!("{reason}");
    }
}

/// A case or a rule's example, with options. The examples reach the repairs that wait for `--allow`.
fn input_and_flags() -> impl Strategy<Value = (Vec<u8>, String)> {
    const MORE: [&str; 4] =
        ["--minimal", "--llvm 14", "--llvm 22 --minimal --relocatable", "--libdevice always --cuda 12.9"];
    let examples = ptxfix::RULES.iter().map(|rule| rule.example.as_bytes().to_vec());
    let inputs = Vec::from_iter(cases().iter().map(|case| case.input()).chain(examples));
    (select(inputs), any::<Index>()).prop_map(|(input, choice)| {
        let flags = choice.get(&[option_sets(&input), MORE.map(str::to_owned).into()].concat()).clone();
        (input, flags)
    })
}

#[test]
fn distinct_symbols_stay_distinct() {
    check(300, prop::collection::btree_set(r"(a|1|_\$_|[.@-]){1,4}[12]?", 1..30), |names| {
        let ir = TRIPLE.to_owned()
            + &names.iter().map(|name| format!("@\"{name}\" = global i32 0\n")).collect::<String>();
        let ptx = HEADER.to_owned()
            + &names.iter().map(|name| format!(".global .u32 {name};\n")).collect::<String>();
        for text in [ir, ptx] {
            let fixed = fix(&text, "");
            let lines: BTreeSet<String> = fixed.text.lines().map(|line| line.replace('"', "")).collect();
            assert_eq!(lines.len(), text.lines().count());
            assert!(!fixed.report.has_errors());
        }
    });
}

#[test]
fn a_case_with_lines_moved_or_lost_is_still_repaired_once() {
    check(
        8000,
        (input_and_flags(), prop::collection::vec(any::<(Index, Index, bool)>(), 0..4)),
        |((input, flags), changes)| {
            let mut lines: Vec<&[u8]> = input.split_inclusive(|&byte| byte == b'\n').collect();
            for (from, to, is_copied) in changes {
                let (from, to) = (from.index(lines.len()), to.index(lines.len()));
                if is_copied || lines.len() == 1 {
                    lines.insert(to, lines[from])
                } else {
                    _ = lines.remove(from)
                }
            }
            if ptxfix::fix(lines.concat(), &options(&flags)).is_ok() {
                fix(lines.concat(), &flags);
            }
        },
    );
}

#[test]
fn damaged_text_never_panics_and_is_repaired_once() {
    let byte = prop_oneof![any::<u8>(), select(&b"{}()[]<>\"@%$.,;:=\\/*\n\0"[..])];
    check(
        8000,
        (input_and_flags(), prop::collection::vec((any::<Index>(), byte), 0..8), any::<Index>()),
        |((mut input, flags), damage, cut)| {
            for (at, byte) in damage {
                let at = at.index(input.len());
                input[at] = byte;
            }
            for input in [&input[..], &input[..cut.index(input.len())], &input[cut.index(input.len())..]] {
                if let Ok(outcome) = ptxfix::fix(input, &options(&flags)) {
                    assert_eq!(outcome.patch("k").is_empty(), outcome.text() == input);
                    check_any(
                        input,
                        if outcome.report().language == ptxfix::Language::Ptx { "ptx" } else { "ir" },
                    );
                }
            }
        },
    );
}
