//! PTX. Names that ptxas would refuse, such as `a.b` or `v<int>`, are read as names.

mod declaration;
mod directive;
mod expression;
mod instruction;
pub mod lex;
mod name;
mod parser;
mod recovery;
mod syntax;

pub use declaration::starts_declaration;
pub use parser::Parser;
pub use syntax::*;
