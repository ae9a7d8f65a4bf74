//! The compiler that will take the output, and what the releases of llc differ in.

use std::fmt;

use ptxfix_ir::dialects::{Form, NEWEST, OLDEST, Releases};
use ptxfix_ir::intrinsics::Description;
use ptxfix_isa::Gpu;
use ptxfix_syntax::text::lists;

use super::features::{Feature, LibNvvm, Llcs};
use crate::options::LlvmVersion;

const MEASURED: [u32; 4] = [14, 16, 19, 22];

/// A release of llc, a dialect of libNVVM, or else any of the releases of llc that the user may have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Toolchain {
    /// The first release of LLVM whose syntax it may read. That of libNVVM's older dialect is 7.
    pub(super) release: u32,
    is_chosen: bool,
    pub is_libnvvm: bool,
}

impl Toolchain {
    pub const ANY_LLC: Self = Self { release: OLDEST, is_chosen: false, is_libnvvm: false };

    pub fn llc(release: u32) -> Self {
        Self { release, is_chosen: true, is_libnvvm: false }
    }

    /// libNVVM has two compilers. The one for sm_100 and later lies between releases 19 and 20.
    pub fn libnvvm(capability: u32) -> Self {
        Self { release: if capability < 100 { 7 } else { 19 }, is_chosen: true, is_libnvvm: true }
    }

    /// Itself, if the user has chosen it. Only then is IR converted.
    pub fn chosen(self) -> Option<Self> {
        self.is_chosen.then_some(self)
    }

    /// Unless the user has chosen, leaves out the measured releases that are too old to read some text.
    pub fn reading(self, text: Releases) -> Self {
        let first = MEASURED.into_iter().find(|&measured| measured >= text.first).unwrap_or(NEWEST);
        if self.is_chosen { self } else { Self { release: first, ..self } }
    }

    /// Whether each release that it may be has a feature.
    pub fn supports(self, feature: Feature) -> bool {
        match feature.row() {
            (_, having) if self.is_libnvvm => {
                having == LibNvvm::Both || having == LibNvvm::Newer && self.release >= OLDEST
            }
            (Llcs::None, _) => true,
            (Llcs::Releases(first, last), _) => last < self.release || !self.may_reach(first),
        }
    }

    /// Whether the checks have allowed for a release of llc.
    pub fn may_be(self, release: u32) -> bool {
        self.release <= release && self.may_reach(release)
    }

    /// Whether its parser is one of some releases.
    pub fn is_among(self, releases: Releases) -> bool {
        releases.has(self.release)
    }

    /// Whether its parser is older than all of some releases.
    pub fn predates(self, releases: Releases) -> bool {
        self.release < releases.first
    }

    pub fn reads(self, form: Form) -> bool {
        self.is_among(form.releases())
    }

    /// Whether its verifier takes one of an intrinsic's signatures.
    pub fn takes(self, description: &Description) -> bool {
        description.is_taken_by(self.release)
    }

    /// For the table of math, in which libNVVM counts as the oldest llc.
    pub(super) fn may_predate(self, release: u32) -> bool {
        if self.is_libnvvm { OLDEST < release } else { self.release < release }
    }

    /// For the tables of features and of math.
    pub(super) fn may_reach(self, release: u32) -> bool {
        !self.is_libnvvm && release <= if self.is_chosen { self.release } else { NEWEST }
    }
}

impl fmt::Display for Toolchain {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self { is_libnvvm: true, .. } => f.write_str("libNVVM"),
            Self { is_chosen: true, release, .. } => write!(f, "llc {release}"),
            _ => f.write_str("llc"),
        }
    }
}

/// The 75 of the newest PTX 7.5 that a release's llc can write.
pub(crate) fn newest_ptx_of(release: LlvmVersion) -> u32 {
    const FROM_14: [u32; 9] = [75, 75, 78, 81, 83, 85, 87, 88, 90];
    FROM_14[release.0 as usize - 14]
}

/// The GPUs that each release has added to those that `-mcpu` takes, from sm_80 on.
const GPUS_SINCE: [(u32, &str); 6] = [
    (14, "80 86"),
    (16, "87 89 90"),
    (17, "90a"),
    (20, "100 100a 101 101a 120 120a"),
    (21, "100f 101f 103 103a 103f 120f 121 121a 121f"),
    (22, "88 110 110a 110f"),
];

/// Whether a release takes a GPU for `-mcpu`.
pub(crate) fn llc_knows(release: LlvmVersion, gpu: Gpu) -> bool {
    let name = gpu.to_string();
    gpu.number() < 80
        || GPUS_SINCE.iter().any(|&(since, names)| since <= release.0 && lists(names, &name["sm_".len()..]))
}

/// A GPU, or else the newest that a release knows and whose PTX runs on it.
pub(crate) fn known_to_llc(release: LlvmVersion, gpu: Gpu) -> Option<Gpu> {
    let older = Gpu::all().filter(|&older| older.suffix().is_none() && older.number() <= gpu.number());
    older.chain([gpu]).filter(|&older| llc_knows(release, older)).last()
}
