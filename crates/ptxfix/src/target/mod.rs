//! What the tools and the GPUs have, as tables.

pub(crate) mod features;
pub(crate) mod intrinsics;
pub(crate) mod math;
pub(crate) mod names;
mod releases;
pub(crate) mod runtime;
pub(crate) mod special;

pub(crate) use releases::{Llc, newest_ptx_of};

/// The triple of a module that names none of its own.
pub(crate) const TRIPLE: &str = "nvptx64-nvidia-cuda";

/// The 90 of `sm_90a`.
pub(crate) fn architecture(target: &[u8]) -> u32 {
    let digits = target.iter().filter(|byte| byte.is_ascii_digit());
    digits.fold(0, |sum: u32, digit| sum.saturating_mul(10).saturating_add(u32::from(digit - b'0')))
}
