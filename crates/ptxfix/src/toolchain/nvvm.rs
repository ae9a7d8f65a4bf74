//! Which `llvm.nvvm.*` intrinsics each llc has, and for which GPUs. `nvvm.txt` explains its own notation.

use std::sync::LazyLock;

use ptxfix_ir::dialects::OLDEST;
use ptxfix_isa::Gpu;
use rustc_hash::FxHashMap;

use super::Toolchain;

pub(crate) const PREFIX: &str = "llvm.nvvm.";

/// The cells of each name.
static TABLE: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let (mut table, mut cells) = (FxHashMap::default(), "");
    for line in include_str!("nvvm.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match line.strip_prefix("= ") {
            Some(heading) => cells = heading,
            None => _ = table.insert(line, cells),
        }
    }
    table
});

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
    let stems = name.rmatch_indices('.').map(|(at, _)| &name[..at]);
    let overloaded = || [name].into_iter().chain(stems).find_map(|stem| TABLE.get(&format!("{stem}.*")[..]));
    let cells = TABLE.get(name).or_else(overloaded).into_iter().flat_map(|cells| cells.split(' '));
    let need = |cell: &'static str| match cell.split_once('/') {
        Some((gpus, ptx)) => Need { gpus, ptx: ptx.parse().ok() },
        None => Need { gpus: cell, ptx: None },
    };
    let known = (OLDEST..).zip(cells).filter(|&(_, cell)| cell != "-");
    known.map(|(release, cell)| (release, need(cell))).collect()
}

/// Whether a toolchain knows an intrinsic. libNVVM has most of those of the llc that is nearest to its dialect.
pub(crate) fn is_known_to(toolchain: Toolchain, name: &str) -> bool {
    let is_lacking = match (name.split('.').next().unwrap_or_default(), toolchain.release) {
        _ if !toolchain.is_libnvvm => false,
        // It has the last three with other parameters.
        _ if matches!(name, "activemask" | "barrier" | "bar.sync" | "nanosleep") => true,
        ("atomic", 19) => name.starts_with("atomic.load.add"),
        // It knows the names of those for tensor cores, and compiles no call of them.
        (
            "cp" | "mbarrier" | "ldmatrix" | "mma" | "wmma" | "f2bf16" | "f2tf32" | "ff2bf16x2" | "ff2f16x2"
            | "redux",
            7,
        ) => true,
        ("shfl", 7) => name.ends_with('p'),
        _ => false,
    };
    !is_lacking && needs(name).iter().any(|&(release, _)| release == toolchain.release.max(OLDEST))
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
