//! The lowest version and the targets of each form.

use std::collections::BTreeMap;
use std::sync::Mutex;

use ptxfix_isa::{Gpu, Gpus, Need, Toolchain, Version};

use super::batch::Batch;
use super::{Complaints, samples};
use crate::judge::check_all;

/// Each valid instruction and each special register, with what the table says that it needs.
fn needs() -> Vec<(String, Need)> {
    let registers =
        ptxfix_isa::features().into_iter().filter(|name| name.starts_with('%') && samples::is_wanted("mov"));
    let registers =
        registers.map(|name| (samples::reading(name), ptxfix_isa::feature(name.as_bytes()).unwrap()));
    samples::valid().into_iter().chain(registers).collect()
}

/// For each instruction, the batches in which ptxas takes it. A batch comes with the indices of its instructions.
fn takers<'b>(needs: &[(String, Need)], batches: &'b [(Batch, Vec<usize>)]) -> Vec<Vec<&'b Batch>> {
    let takers = Mutex::new(vec![Vec::new(); needs.len()]);
    check_all(&Vec::from_iter(batches), |(batch, indices)| {
        let said = batch.judge(&Vec::from_iter(indices.iter().map(|&index| &needs[index].0[..])));
        for (&index, said) in indices.iter().zip(said) {
            if said.is_none_or(|said| said.contains("without '.sync'") || said.contains(".minperctamemory")) {
                takers.lock().unwrap()[index].push(batch);
            }
        }
        Ok(())
    });
    takers.into_inner().unwrap()
}

fn exists_in(line: &str, version: Version) -> bool {
    let toolchain = Toolchain { version: Some(version), cuda: Some(13) };
    ptxfix_isa::signatures(line.split(' ').next().unwrap(), toolchain).is_ok()
}

fn targets() -> impl Iterator<Item = Gpu> {
    Gpu::all().filter(|target| target.number() >= 20)
}

#[test]
fn each_form_needs_the_targets_that_the_table_gives() {
    let (mut needs, mut complaints) = (needs(), Complaints::default());
    needs.retain(|(line, _)| exists_in(line, Version::NEWEST));
    let batch =
        |target| (Batch { release: 13, version: Version::NEWEST, target }, Vec::from_iter(0..needs.len()));
    let batches = Vec::from_iter(targets().map(batch));
    for ((line, need), takers) in needs.iter().zip(takers(&needs, &batches)) {
        let gpus = Gpus::from_iter(takers.iter().map(|batch| batch.target));
        let stated = need.gpus & targets().collect();
        if gpus != stated {
            let odd = Vec::from_iter(
                targets()
                    .filter(|&gpu| gpus.contains(gpu) != stated.contains(gpu))
                    .map(|gpu| gpu.to_string()),
            );
            complaints
                .add_exactly(line, format!("{} and not {need}: {}", Need { gpus, ..*need }, odd.join(" ")));
        }
    }
    complaints.assert_none(needs.len());
}

#[test]
fn each_form_needs_the_version_that_the_table_gives() {
    let (needs, mut complaints) = (needs(), Complaints::default());
    // ptxas gives 5.1, which no release has written, most of what 6.0 has.
    let versions =
        || Version::all().filter(|&version| version >= Version::OLDEST_CHECKED && version != Version(5, 1));
    let target = |need: &Need, version| {
        targets()
            .filter(|&gpu| need.gpus.contains(gpu) && gpu.version() <= version && gpu.number() != 82)
            .last()
    };
    let mut batches = BTreeMap::<(Version, Gpu), Vec<usize>>::new();
    for (index, (_, need)) in needs.iter().enumerate() {
        for (version, target) in versions().filter_map(|version| Some((version, target(need, version)?))) {
            batches.entry((version, target)).or_default().push(index);
        }
    }
    let batches = Vec::from_iter(
        batches
            .into_iter()
            .map(|((version, target), indices)| (Batch { release: 13, version, target }, indices)),
    );
    for ((line, need), takers) in needs.iter().zip(takers(&needs, &batches)) {
        let is_taken = |version| takers.iter().any(|batch| batch.version == version);
        let is_stated =
            |version| version >= need.version && target(need, version).is_some() && exists_in(line, version);
        // The samples have a texture or a surface in a register, which needs 3.1.
        let has_handle =
            ["tex.", "tld4", "txq", "suld", "sust", "sured", "suq"].iter().any(|name| line.starts_with(name));
        let judged = versions().filter(|&version| version >= Version(3, 1) || !has_handle);
        let odd = Vec::from_iter(judged.filter(|&version| is_taken(version) != is_stated(version)));
        if let Some((first, last)) = odd.first().zip(odd.last()) {
            let verdict = if is_taken(*first) { "taken" } else { "refused" };
            complaints.add_exactly(line, format!("{verdict} from {first} to {last}, and stated as {need}"));
        }
    }
    complaints.assert_none(needs.len());
}

#[test]
fn each_target_needs_the_version_that_the_table_gives() {
    // `-c` needs 3.1.
    for target in targets().filter(|target| target.version() >= Version(3, 1)) {
        let has_it = |&version: &Version| Batch { release: 13, version, target }.has_target();
        let first = Version::all().filter(|&version| version >= Version::OLDEST_CHECKED).find(has_it);
        assert_eq!(first, Some(target.version()), "{target}");
    }
}
