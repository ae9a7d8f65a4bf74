//! The files of the GPU tests. The toolchain tests write them, and the runner reads them on a machine with a GPU.

mod tolerance;
mod trial;

pub use tolerance::{Floats, Format, Tolerance};
pub use trial::{Answer, Cases, Ending, Launch, Plan, Trial};
