//! What the tools and the GPUs have, as tables.

pub(crate) mod cuda;
mod features;
pub(crate) mod hints;
pub(crate) mod intrinsics;
mod libnvvm;
pub(crate) mod library;
pub(crate) mod limits;
pub(crate) mod math;
pub(crate) mod names;
pub(crate) mod nvvm;
pub(crate) mod operations;
pub(crate) mod panics;
pub(crate) mod properties;
pub(crate) mod ptx_features;
pub(crate) mod registers;
mod releases;
pub(crate) mod renamed;
pub(crate) mod runtime;
pub(crate) mod special;
pub(crate) mod supplied;

pub(crate) use features::Feature;
pub(crate) use releases::{Toolchain, known_to_llc, llc_knows, newest_ptx_of};

/// The triple of a module that names none of its own.
pub(crate) const TRIPLE: &str = "nvptx64-nvidia-cuda";

/// The 90 of `sm_90a`.
pub(crate) fn architecture(target: &[u8]) -> u32 {
    let digits = target.iter().filter(|byte| byte.is_ascii_digit());
    digits.fold(0, |sum: u32, digit| sum.saturating_mul(10).saturating_add(u32::from(digit - b'0')))
}
