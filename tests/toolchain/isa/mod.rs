//! Puts each row of the instruction table, and its near misses, to ptxas.
//!
//! `PTXFIX_FORMS=10` makes ten times as many samples. `PTXFIX_MNEMONICS=ld,st` takes only those.

mod batch;
mod samples;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use ptxfix_isa::{Gpu, Need, Toolchain, Version};
use regex::Regex;

use crate::support::options;
use batch::{Batch, gpu};
use samples::Sample;

/// Between them, these have every form.
const TARGETS: [&str; 7] = ["sm_107a", "sm_100a", "sm_120a", "sm_90a", "sm_103a", "sm_110a", "sm_101a"];

/// Disagreements, with one example of each kind.
#[derive(Default)]
struct Complaints(BTreeMap<(String, String), (usize, String)>);

impl Complaints {
    fn add(&mut self, line: &str, complaint: String) {
        let mnemonic = line.split(['.', ' ']).next().unwrap().to_owned();
        static DETAILS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"`[^`]*`|\d+").unwrap());
        let kind = DETAILS.replace_all(&complaint, "").into_owned();
        let example = format!("{line:.220}  <- {complaint:.170}");
        let known = self.0.entry((mnemonic, kind)).or_insert((0, example.clone()));
        *known = (known.0 + 1, std::cmp::min_by_key(example, known.1.clone(), String::len));
    }

    #[track_caller]
    fn assert_none(&self, total: usize) {
        let list: Vec<String> =
            self.0.values().map(|(count, example)| format!("{count} x {example}")).collect();
        assert!(list.is_empty(), "of {total} instructions:\n{}", list.join("\n"));
        println!("ptxas agrees on {total} instructions");
    }
}

/// ptxas's complaint about each line, unless some target has it.
fn under_any_target(release: u32, version: Version, lines: &[&str]) -> Vec<Option<String>> {
    let mut verdicts = vec![Some(".target".to_owned()); lines.len()];
    for target in TARGETS.map(gpu).into_iter().filter(|target| target.version() <= version) {
        let is_open = |&index: &usize| {
            verdicts[index].as_ref().is_some_and(|said| said.contains(".target") || said.contains("for arch"))
        };
        let open: Vec<usize> = (0..lines.len()).filter(is_open).collect();
        let said =
            Batch { release, version, target }.judge(&Vec::from_iter(open.iter().map(|&index| lines[index])));
        open.into_iter().zip(said).for_each(|(index, said)| verdicts[index] = said);
    }
    verdicts
}

/// ptxfix's complaint about each line, under a target that it need not have.
fn found_by_ptxfix(batch: &Batch, cuda: &str, lines: &[&str]) -> Vec<Option<String>> {
    let (text, first) = batch.module(lines);
    let flags = format!(
        "--minimal --cuda {cuda} --skip ptx-target --skip ptx-version --skip unsynced-warp --skip address-size"
    );
    let outcome = ptxfix::fix(text.as_bytes(), &options(&flags)).unwrap();
    let mut found = vec![None; lines.len()];
    // ptxas sees a 32-bit address only when it makes code.
    let is_narrow =
        |message: &str| message.contains("the address of") || message.contains("an address of 64 bits");
    for diagnostic in &outcome.report().diagnostics {
        if diagnostic.severity == ptxfix::Severity::Error && !is_narrow(&diagnostic.message) {
            assert!(diagnostic.line >= first, "{}", diagnostic.message);
            found[diagnostic.line - first] = Some(diagnostic.message.clone());
        }
    }
    found
}

fn compare(release: u32, cuda: &str, version: Version) {
    let samples = samples::with_near_misses();
    let lines: Vec<&str> = samples.iter().map(|sample| &sample.line[..]).collect();
    let said = under_any_target(release, version, &lines);
    let found = found_by_ptxfix(&Batch { release, version, target: gpu("sm_100a") }, cuda, &lines);
    let mut complaints = Complaints::default();
    for ((sample, said), found) in samples.iter().zip(said).zip(found) {
        let is_too_new = || {
            let signatures =
                ptxfix_isa::signatures(sample.line.split(' ').next().unwrap(), Toolchain::default());
            signatures.unwrap().iter().any(|found| {
                found.need.version > version || found.need.gpus.iter().all(|gpu| gpu.version() > version)
            })
        };
        match (said, found) {
            (None, Some(found)) => complaints.add(&sample.line, format!("FALSE ALARM {found}")),
            (Some(said), None) if !sample.is_odd && !is_too_new() && !said.contains("without '.sync'") => {
                complaints.add(&sample.line, said)
            }
            _ => {}
        }
    }
    complaints.assert_none(lines.len());
}

#[test]
fn ptxas_13_takes_each_form_and_refuses_its_near_misses() {
    compare(13, "13.5", Version::NEWEST);
}

#[test]
fn ptxas_12_takes_each_form_and_refuses_its_near_misses() {
    compare(12, "12.9", Version(8, 8));
}

/// Each valid instruction and each feature, with what the table says that it needs.
fn needs() -> Vec<(Sample, Need)> {
    let mut needs = samples::valid();
    let registers =
        ptxfix_isa::features().into_iter().filter(|name| name.starts_with('%') && samples::is_wanted("mov"));
    needs.extend(
        registers.map(|name| (samples::reading(name), ptxfix_isa::feature(name.as_bytes()).unwrap())),
    );
    needs
}

fn compare_needs(batch: &Batch, samples: &[&(Sample, Need)], complaints: &mut Complaints) {
    let said = batch.judge(&Vec::from_iter(samples.iter().map(|(sample, _)| &sample.line[..])));
    for ((sample, need), said) in samples.iter().zip(said) {
        let toolchain = Toolchain { version: Some(batch.version), cuda: Some(batch.release) };
        let opcode = sample.line.split(' ').next().unwrap();
        let has_it = need.version <= batch.version
            && need.gpus.contains(batch.target)
            && ptxfix_isa::signatures(opcode, toolchain).is_ok();
        match said {
            None if !has_it => complaints
                .add(&sample.line, format!("needs less than {need}: {} {}", batch.version, batch.target)),
            Some(said) if has_it && !said.contains("without '.sync'") => {
                complaints.add(&sample.line, format!("{need}: {said}"))
            }
            _ => {}
        }
    }
}

#[test]
fn each_form_needs_the_targets_that_the_table_gives() {
    let (needs, mut complaints) = (needs(), Complaints::default());
    for target in Gpu::all().filter(|target| target.number() >= 20) {
        compare_needs(
            &Batch { release: 13, version: Version::NEWEST, target },
            &Vec::from_iter(&needs),
            &mut complaints,
        );
    }
    complaints.assert_none(needs.len());
}

#[test]
fn each_form_needs_the_version_that_the_table_gives() {
    let (needs, mut complaints) = (needs(), Complaints::default());
    for version in Version::all().filter(|&version| version >= Version::OLDEST_CHECKED) {
        let mut by_target = BTreeMap::<Gpu, Vec<_>>::new();
        for sample in &needs {
            let target =
                sample.1.gpus.iter().filter(|gpu| gpu.version() <= version && gpu.number() != 82).last();
            target.into_iter().for_each(|target| by_target.entry(target).or_default().push(sample));
        }
        for (target, samples) in by_target {
            compare_needs(&Batch { release: 13, version, target }, &samples, &mut complaints);
        }
    }
    complaints.assert_none(needs.len());
}

#[test]
fn each_target_needs_the_version_that_the_table_gives() {
    let versions: Vec<Version> = Version::all().collect();
    for target in Gpu::all().filter(|target| target.number() >= 20) {
        let before = versions[versions.binary_search(&target.version()).unwrap() - 1];
        let [own, earlier] =
            [target.version(), before].map(|version| Batch { release: 13, version, target }.has_target());
        assert!(own && !earlier, "{target}");
    }
}
