//! PTX. Names that ptxas would refuse, such as `a.b` or `v<int>`, are read as names.
//!
//! The functions that each operand passes through are inlined, except in the page, whose size counts more.

mod declaration;
mod directive;
mod expression;
mod foreign;
mod instruction;
pub mod lex;
mod literal;
mod name;
mod parser;
mod recovery;
mod syntax;

pub use declaration::starts_declaration;
pub use literal::Literal;
pub use parser::Parser;
pub use syntax::*;
