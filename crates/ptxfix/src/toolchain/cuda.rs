//! The releases of CUDA, their drivers, and the generations of GPUs.

use ptxfix_isa::{Gpu, Version};

use crate::options::CudaVersion;

/// Each release from CUDA 9 on, with the first branch of the Linux driver that compiles its PTX, from NVIDIA's release
/// notes. 12.7 exists only as a driver.
#[rustfmt::skip]
const RELEASES: [(u32, u32, Option<u32>); 31] = [
    (9, 0, Some(384)), (9, 1, Some(390)), (9, 2, Some(396)), (10, 0, Some(410)), (10, 1, Some(418)), (10, 2, Some(440)),
    (11, 0, Some(450)), (11, 1, Some(455)), (11, 2, Some(460)), (11, 3, Some(465)), (11, 4, Some(470)),
    (11, 5, Some(495)), (11, 6, Some(510)), (11, 7, Some(515)), (11, 8, Some(520)),
    (12, 0, Some(525)), (12, 1, Some(530)), (12, 2, Some(535)), (12, 3, Some(545)), (12, 4, Some(550)),
    (12, 5, Some(555)), (12, 6, Some(560)), (12, 7, Some(565)), (12, 8, Some(570)), (12, 9, Some(575)),
    (13, 0, Some(580)), (13, 1, Some(590)), (13, 2, Some(595)), (13, 3, Some(610)), (13, 4, None), (13, 5, None),
];
const ONLY_A_DRIVER: CudaVersion = CudaVersion { major: 12, minor: 7 };

fn releases() -> impl DoubleEndedIterator<Item = CudaVersion> {
    RELEASES.iter().map(|&(major, minor, _)| CudaVersion { major, minor })
}

fn reads(release: CudaVersion) -> Option<Version> {
    Version::read_by(release.major, release.minor)
}

/// The release that brought a version of PTX.
pub(crate) fn first_reading(version: Version) -> Option<CudaVersion> {
    releases().find(|&release| reads(release) == Some(version))
}

/// The first toolkit from CUDA 9 on whose ptxas takes a version of PTX.
pub(crate) fn first_assembling(version: Version) -> Option<CudaVersion> {
    releases().find(|&release| release != ONLY_A_DRIVER && reads(release) >= Some(version))
}

/// The first toolkit that builds for a GPU, for those from sm_70 on.
pub(crate) fn first_for(gpu: Gpu) -> Option<CudaVersion> {
    first_assembling(gpu.version()).filter(|_| gpu.number() >= 70)
}

/// The last release before a major one.
pub(crate) fn last_before(major: u32) -> Option<CudaVersion> {
    const BEFORE_9: CudaVersion = CudaVersion { major: 8, minor: 0 };
    releases().rfind(|release| release.major < major).or((major == 9).then_some(BEFORE_9))
}

pub(crate) fn driver_of(release: CudaVersion) -> Option<u32> {
    RELEASES.iter().find(|&&(major, minor, _)| release == CudaVersion { major, minor })?.2
}

/// The name of a GPU's generation, with its best-known cards. It takes the 90 of `sm_90a`.
pub(crate) fn generation(number: u32) -> Option<&'static str> {
    Some(match number {
        10..20 => "Tesla",
        20..30 => "Fermi",
        30..50 => "Kepler",
        50..60 => "Maxwell",
        60 => "Pascal, P100",
        61..70 => "Pascal, GTX 10",
        70 => "Volta, V100",
        72 => "Volta, Jetson Xavier",
        75 => "Turing, T4 and RTX 20",
        80 => "Ampere, A100",
        86 => "Ampere, RTX 30",
        87 => "Ampere, Jetson Orin",
        89 => "Ada, RTX 40 and L40",
        90 => "Hopper, H100",
        100 => "Blackwell, B200",
        101 | 110 => "Blackwell, Jetson Thor",
        103 => "Blackwell, B300",
        120 => "Blackwell, RTX 50",
        121 => "Blackwell, GB10",
        _ => return None,
    })
}
