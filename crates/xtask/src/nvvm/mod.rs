//! Writes the table of `llvm.nvvm.*` intrinsics, by asking each llc to compile a call of each.

mod descriptions;
mod probe;
mod signatures;

use std::collections::BTreeMap;
use std::{fs, thread};

use anyhow::{Result, anyhow};

use crate::judges;
use probe::Llc;
use signatures::Intrinsic;

const TABLE: &str = "crates/ptxfix/src/target/nvvm.txt";
const RELEASES: [u32; 4] = [14, 16, 19, 22];

const HEADER: &str = "\
# Written by `cargo xtask nvvm`. The names follow `llvm.nvvm.`, and `.*` stands for a suffix of types.
# The line above them says what llc 14, 16, 19 and 22 need to compile a call:
#   -         the release does not know the name
#   ?         it does, and compiles the probe for no GPU, which may be the probe's fault
#   70        sm_70 or later; 0 is any GPU
#   <70       a GPU before sm_70
#   90a,100a  one of these GPUs
#   70/63     also `-mattr=+ptx63`, which is more than the GPU implies
";

pub fn run() -> Result<()> {
    judges::llvm_headers()?;
    // A release reads most names of those before it, and upgrades the calls.
    let mut known: BTreeMap<String, Intrinsic> = BTreeMap::from_iter(signatures::retired());
    let mut lists = Vec::new();
    for release in RELEASES {
        known.extend(signatures::of(release)?);
        lists.push((release, known.clone()));
    }
    let columns = thread::scope(|scope| {
        let workers =
            Vec::from_iter(lists.iter().map(|(release, list)| scope.spawn(|| column(*release, list))));
        let joined =
            workers.into_iter().map(|worker| worker.join().map_err(|_| anyhow!("a probe panicked"))?);
        joined.collect::<Result<Vec<_>>>()
    })?;

    let mut groups: BTreeMap<String, String> = BTreeMap::new();
    for name in known.keys() {
        let cells = Vec::from_iter(columns.iter().map(|column| column.get(name).map_or("-", String::as_str)));
        let is_overloaded =
            lists.iter().filter_map(|(_, list)| list.get(name)).any(|found| found.is_overloaded);
        *groups.entry(cells.join(" ")).or_default() +=
            &format!("{name}{}\n", if is_overloaded { ".*" } else { "" });
    }
    let groups = groups.iter().map(|(cells, names)| format!("\n= {cells}\n{names}"));
    Ok(fs::write(TABLE, HEADER.to_owned() + &groups.collect::<String>())?)
}

fn column(release: u32, list: &BTreeMap<String, Intrinsic>) -> Result<BTreeMap<String, String>> {
    let llc = Llc::new(release)?;
    eprintln!("llc {release}: {} intrinsics", list.len());
    list.iter().map(|(name, intrinsic)| Ok((name.clone(), llc.needs(&intrinsic.caller(name))?))).collect()
}
