//! What the releases of llc differ in.

use ptxfix_isa::Gpu;

use crate::options::LlvmVersion;

const MEASURED: [u32; 4] = [14, 16, 19, 22];

/// The measured releases between which the user's llc lies. One that was not
/// measured is assumed to have the faults of both its neighbours.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Llc {
    oldest: u32,
    newest: u32,
    is_chosen: bool,
}

impl Llc {
    pub fn new(version: Option<LlvmVersion>) -> Self {
        let (oldest, newest) = match version.map(|version| version.0) {
            None => (14, 22),
            Some(15) => (14, 16),
            Some(17 | 18) => (16, 19),
            Some(20 | 21) => (19, 22),
            Some(measured) => (measured, measured),
        };
        Self { oldest, newest, is_chosen: version.is_some() }
    }

    /// Unless the user has chosen, leaves out the measured releases that cannot read text for `release`.
    pub fn from(self, release: u32) -> Self {
        let first = MEASURED.into_iter().find(|&measured| measured >= release).unwrap_or(self.newest);
        if self.is_chosen { self } else { Self { oldest: first, ..self } }
    }

    pub fn may_predate(self, release: u32) -> bool {
        self.oldest < release
    }

    pub fn may_reach(self, release: u32) -> bool {
        self.newest >= release
    }
}

/// The 75 of the newest PTX 7.5 that a release's llc can write.
pub(crate) fn newest_ptx_of(release: LlvmVersion) -> u32 {
    const FROM_14: [u32; 9] = [75, 75, 78, 81, 83, 85, 87, 88, 90];
    FROM_14[release.0 as usize - 14]
}

/// Whether a release takes a GPU for `-mcpu`. One that was not measured is taken to know what the next does.
pub(crate) fn llc_knows(release: LlvmVersion, gpu: Gpu) -> bool {
    match (gpu.number(), gpu.suffix()) {
        (82 | 107, _) => false,
        (..=86, _) => true,
        (87 | 89 | 90, None) => release.0 > 14,
        (90, _) => release.0 > 16,
        _ => release.0 > 19,
    }
}

/// A GPU, or else the newest that a release knows and whose PTX runs on it.
pub(crate) fn known_to_llc(release: LlvmVersion, gpu: Gpu) -> Option<Gpu> {
    let older = Gpu::all().filter(|&older| older.suffix().is_none() && older.runs_on(gpu));
    let known = older.chain([gpu]).filter(|&older| llc_knows(release, older));
    known.max_by_key(|older| older.number())
}
