//! LLVM IR, as releases 7 to 22 write it. Typed and opaque pointers may be mixed.

mod attribute;
mod call;
mod global;
mod instruction;
pub mod keywords;
pub mod lex;
mod metadata;
mod parser;
mod syntax;
mod type_grammar;
mod types;
mod value;

pub use parser::Parser;
pub use syntax::*;
pub use type_grammar::type_name;
pub use types::{Scalar, Signature, Type};
