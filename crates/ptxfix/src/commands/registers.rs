//! How many registers a function may use. nvlink refuses one that has more than a kernel that calls it.

/// What a kernel's header says about its registers.
pub(super) struct LaunchBounds {
    /// The product of the dimensions in `.maxntid` or `.reqntid`.
    pub threads: Option<u32>,
    /// `.minnctapersm`
    pub blocks: Option<u32>,
    /// `.maxnreg`
    pub registers: Option<u32>,
}

const WARP: u32 = 32;
/// A multiprocessor spreads its warps over this many register files.
const FILES: u32 = 4;
const REGISTERS_PER_FILE: u32 = 16 * 1024;
/// A thread gets its registers in multiples of this.
const GRANULE: u32 = 8;
/// ptxas raises a lower limit.
const FEWEST: u32 = 16;
const MOST: u32 = 255;

impl LaunchBounds {
    /// The registers that leave room for its threads.
    fn room(&self) -> Option<u32> {
        let warps = self.threads?.div_ceil(WARP).saturating_mul(self.blocks.unwrap_or(1).max(1));
        let registers = (REGISTERS_PER_FILE / WARP).checked_div(warps.div_ceil(FILES))?;
        Some(registers / GRANULE * GRANULE)
    }
}

/// The count that suits every kernel, if any of them limits it.
pub(super) fn limit(kernels: &[LaunchBounds]) -> Option<u32> {
    let limits = kernels.iter().flat_map(|kernel| [kernel.registers, kernel.room()]).flatten();
    limits.min().filter(|&count| count < MOST).map(|count| count.max(FEWEST))
}
