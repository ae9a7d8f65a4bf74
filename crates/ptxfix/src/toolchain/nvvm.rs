//! Which `llvm.nvvm.*` intrinsics each llc has, and for which GPUs, and which ones libNVVM has. `nvvm.txt` and
//! `libnvvm.txt` explain their own notation.

use std::sync::LazyLock;

use ptxfix_ir::dialects::OLDEST;
use ptxfix_isa::Gpu;
use rustc_hash::FxHashMap;

use super::Toolchain;

pub(crate) const PREFIX: &str = "llvm.nvvm.";

/// For each name, the heading that it stands under.
type Table = FxHashMap<&'static str, &'static str>;

static TABLE: LazyLock<Table> = LazyLock::new(|| read(include_str!("nvvm.txt")));
static OF_LIBNVVM: LazyLock<Table> = LazyLock::new(|| read(include_str!("libnvvm.txt")));

fn read(text: &'static str) -> Table {
    let (mut table, mut cells) = (Table::default(), "");
    for line in text.lines().filter(|line| !line.starts_with('#')) {
        match line.strip_prefix("= ") {
            Some(heading) => cells = heading,
            None => table.extend(line.split_whitespace().map(|name| (name, cells))),
        }
    }
    table
}

/// The cells in the heading of a name, which may end in types.
fn cells(table: &'static Table, name: &str) -> impl Iterator<Item = &'static str> + use<> {
    let stems = name.rmatch_indices('.').map(|(at, _)| &name[..at]);
    let overloaded = || [name].into_iter().chain(stems).find_map(|stem| table.get(&format!("{stem}.*")[..]));
    table.get(name).or_else(overloaded).into_iter().flat_map(|cells| cells.split(' '))
}

/// What one release needs to compile a call.
#[derive(Clone, Copy)]
pub(crate) struct Need {
    gpus: &'static str,
    /// The 63 of `+ptx63`.
    pub ptx: Option<u32>,
}

impl Need {
    /// Whether it compiles for a GPU, as far as the table knows.
    pub fn is_met_by(self, gpu: Gpu) -> bool {
        match self.gpus.parse::<u32>() {
            Ok(oldest) => gpu.number() >= oldest,
            // The forms without `.sync` have a rule of their own, and no family was probed.
            Err(_) if self.gpus.starts_with(['?', '<']) || gpu.suffix() == Some('f') => true,
            Err(_) => self.listed().any(|own| own == gpu),
        }
    }

    fn listed(self) -> impl Iterator<Item = Gpu> {
        self.gpus.split(',').filter_map(|name| Gpu::named(format!("sm_{name}").as_bytes()))
    }

    pub fn oldest_gpu(self) -> Option<Gpu> {
        self.listed().next()
    }

    /// Such as "sm_70 or later".
    pub fn described(self) -> String {
        let names = Vec::from_iter(self.listed().map(|gpu| gpu.to_string()));
        ptxfix_syntax::text::listed(&names, "or") + if self.gpus.ends_with('a') { "" } else { " or later" }
    }
}

/// Each release that knows an intrinsic, with what it needs. The name is without [`PREFIX`].
pub(crate) fn needs(name: &str) -> Vec<(u32, Need)> {
    let need = |cell: &'static str| match cell.split_once('/') {
        Some((gpus, ptx)) => Need { gpus, ptx: ptx.parse().ok() },
        None => Need { gpus: cell, ptx: None },
    };
    let known = (OLDEST..).zip(cells(&TABLE, name)).filter(|&(_, cell)| cell != "-");
    let mut needs = Vec::from_iter(known.map(|(release, cell)| (release, need(cell))));
    for index in (1..needs.len()).rev() {
        let (next, own) = (needs[index].1, &mut needs[index - 1].1);
        match own.gpus {
            // The probe compiled for no GPU, so the release needs at least what the next one does.
            "?" => own.gpus = next.gpus,
            // The release writes the instruction for any GPU, and leaves it to ptxas to refuse that.
            "0" if next.oldest_gpu().is_some() => *own = next,
            _ => {}
        }
    }
    needs
}

pub(crate) fn is_known_to(toolchain: Toolchain, name: &str) -> bool {
    match toolchain.is_libnvvm {
        true => cells(&OF_LIBNVVM, name).any(|dialect| dialect.parse() == Ok(toolchain.release)),
        false => needs(name).iter().any(|&(release, _)| release == toolchain.release),
    }
}

/// The name that a wrong one most likely stands for.
pub(crate) fn nearest(name: &str) -> Option<&'static str> {
    // CUDA's own words for the special registers.
    const SYNONYMS: [(&str, &str); 6] = [
        ("threadIdx", "tid"),
        ("blockIdx", "ctaid"),
        ("blockDim", "ntid"),
        ("gridDim", "nctaid"),
        ("thread", "tid"),
        ("block", "ctaid"),
    ];
    let own_word =
        |word| SYNONYMS.iter().find(|(cuda, _)| cuda.eq_ignore_ascii_case(word)).map_or(word, |row| row.1);
    let wanted = Vec::from_iter(name.split('.').map(own_word)).join(".");
    let rows = TABLE.iter().filter(|(_, cells)| cells.split(' ').any(|cell| cell != "-"));
    let known = rows.map(|(name, _)| name.trim_end_matches(".*"));
    str::from_utf8(ptxfix_syntax::text::nearest(wanted.as_bytes(), known.map(str::as_bytes))?).ok()
}
