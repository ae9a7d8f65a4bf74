//! LLVM IR, as releases 7 to 22 write it. Typed and opaque pointers may be mixed.
//!
//! The functions that each operand passes through are inlined, except in the page, whose size counts more.

mod attribute;
mod call;
mod global;
mod instruction;
pub mod keywords;
pub mod lex;
mod metadata;
mod opcode;
mod parser;
mod skim;
mod syntax;
mod type_grammar;
mod types;
mod value;

pub use opcode::{Form, Opcode};
pub use parser::Parser;
pub use syntax::*;
pub use types::{Scalar, Signature, Type, WideFloat};
