//! Puts each row of the instruction table, and its near misses, to ptxas.
//!
//! `--nocapture` shows the agreement, and each kind of disagreement.
//! `PTXFIX_FORMS=10` makes ten times as many samples. `PTXFIX_MNEMONICS=ld,st` takes only those.

pub mod batch;
mod needs;
mod samples;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use ptxfix_isa::{Gpu, Toolchain, Version};
use regex::Regex;

use crate::support::options;
use batch::{Batch, REGISTERS, gpu};

/// Between them, these have every form.
const TARGETS: [&str; 7] = ["sm_107a", "sm_100a", "sm_120a", "sm_90a", "sm_103a", "sm_110a", "sm_101a"];

/// Disagreements, with one example of each kind.
#[derive(Default)]
struct Complaints(BTreeMap<(String, String), (usize, String)>);

impl Complaints {
    /// Complaints that differ only in names and numbers are of one kind.
    fn add(&mut self, line: &str, complaint: String) {
        static DETAILS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"`[^`]*`|\d+").unwrap());
        self.add_as(DETAILS.replace_all(&complaint, "").into_owned(), line, complaint);
    }

    fn add_exactly(&mut self, line: &str, complaint: String) {
        self.add_as(complaint.clone(), line, complaint);
    }

    fn add_as(&mut self, kind: String, line: &str, complaint: String) {
        let mnemonic = line.split(['.', ' ']).next().unwrap().to_owned();
        let example = format!("{line:.220}  <- {complaint:.170}");
        let known = self.0.entry((mnemonic, kind)).or_insert((0, example.clone()));
        *known = (known.0 + 1, std::cmp::min_by_key(example, known.1.clone(), String::len));
    }

    fn listed(&self) -> String {
        String::from_iter(self.0.values().map(|(count, example)| format!("{count} x {example}\n")))
    }

    #[track_caller]
    fn assert_none(&self, total: usize) {
        assert!(self.0.is_empty(), "of {total} instructions:\n{}", self.listed());
    }
}

/// For each line, the first target that has it, or else ptxas's complaint.
fn under_any_target(release: u32, version: Version, lines: &[&str]) -> Vec<Result<Gpu, String>> {
    let mut verdicts = vec![Err(".target".to_owned()); lines.len()];
    for target in TARGETS.map(gpu).into_iter().filter(|target| target.version() <= version) {
        let is_open = |&index: &usize| {
            verdicts[index].as_ref().is_err_and(|said| said.contains(".target") || said.contains("for arch"))
        };
        let open: Vec<usize> = (0..lines.len()).filter(is_open).collect();
        let said =
            Batch { release, version, target }.judge(&Vec::from_iter(open.iter().map(|&index| lines[index])));
        open.into_iter().zip(said).for_each(|(index, said)| verdicts[index] = said.map_or(Ok(target), Err));
    }
    verdicts
}

/// ptxfix's complaint about each line, under a target that it need not have.
fn found_by_ptxfix(batch: &Batch, cuda: &str, lines: &[&str]) -> Vec<Option<String>> {
    // Each has its own registers, or a declaration that few of them fit would get the blame.
    let enclosed = |line: &&str| {
        let used = REGISTERS.iter().filter(|name| line.contains(&format!("%{name}")));
        format!("{{ {}{line}; }} exit", String::from_iter(used.map(|name| format!(".reg .{name} %{name}; "))))
    };
    let enclosed = Vec::from_iter(lines.iter().map(enclosed));
    let (text, first) = batch.module(&Vec::from_iter(enclosed.iter().map(String::as_str)));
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
    let samples = samples::with_near_misses(version);
    let lines: Vec<&str> = samples.iter().map(|sample| &sample.line[..]).collect();
    let said = under_any_target(release, version, &lines);
    let found = found_by_ptxfix(&Batch { release, version, target: gpu("sm_100a") }, cuda, &lines);
    let (mut complaints, mut near_misses) = (Complaints::default(), Complaints::default());
    let (mut false_alarms, mut misses) = (0, 0);
    for ((sample, said), found) in samples.iter().zip(said).zip(found) {
        let is_excused = |said: &str| {
            sample.is_odd || is_too_new(&sample.line, version) || said.contains("without '.sync'")
        };
        let (complaint, count) = match (said, found) {
            (Ok(target), Some(found))
                if sample.is_a_row || (Batch { release, version, target }).builds(&sample.line) =>
            {
                (format!("FALSE ALARM {found}"), &mut false_alarms)
            }
            (Err(said), None) if !is_excused(&said) => (said, &mut misses),
            _ => continue,
        };
        *count += 1;
        if sample.is_a_row { &mut complaints } else { &mut near_misses }.add(&sample.line, complaint);
    }
    let total = lines.len();
    println!("{}", near_misses.listed());
    println!(
        "ptxas {cuda}: of {total} instructions, it takes {false_alarms} that ptxfix refuses, and refuses {misses} that ptxfix takes"
    );
    complaints.assert_none(total);
    // ptxas takes or refuses some nonsense by no rule that the table could follow.
    assert!(false_alarms * 500 <= total && misses * 500 <= total, "docs/limits.md claims 0.2% of each");
}

fn is_too_new(line: &str, version: Version) -> bool {
    let signatures = ptxfix_isa::signatures(line.split(' ').next().unwrap(), Toolchain::default()).unwrap();
    signatures.iter().any(|found| !samples::is_in(version, found.need))
}

#[test]
fn ptxas_13_takes_each_form_and_refuses_its_near_misses() {
    compare(13, "13.5", Version::NEWEST);
}

#[test]
fn ptxas_12_takes_each_form_and_refuses_its_near_misses() {
    compare(12, "12.9", Version(8, 8));
}
