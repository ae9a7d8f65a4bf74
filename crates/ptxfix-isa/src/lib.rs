//! The PTX instruction set as ptxas 12.9 and 13.5 take it. `table/README.md` explains the notation.
//!
//! [`signatures`] gives the operands that an opcode can have, or says what is wrong with it. This crate
//! knows no module: the caller holds the operands against their declarations.

mod display;
mod form;
mod gpu;
mod mismatch;
mod need;
mod notation;
mod opcode;
mod operand;
mod spelling;
mod table;
mod types;
mod version;

pub use form::{Form, Slot, Toolchain};
pub use gpu::{Gpu, Gpus};
pub use mismatch::{Mismatch, closest_forms};
pub use need::Need;
pub use opcode::{Signature, signatures, words};
pub use operand::{Address, Constant, Limit, Operand, Pair, Shape, Value};
pub use spelling::{Respelling, respellings};
pub use table::{feature, features, forms, forms_of};
pub use types::{Class, Type};
pub use version::Version;
