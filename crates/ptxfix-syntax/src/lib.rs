//! Tolerant, lossless parsers for PTX and for LLVM IR 7 to 22: text in, statements and syntax errors out.
//!
//! Both parsers are iterators over statements, so memory does not grow with the text. Only blanks and
//! comments lie between two statements.
//! One that does not parse comes out as `Unread`, with one error, and parsing goes on at the next.
//!
//! This crate is a part of ptxfix, and its API changes with any release.

mod error;
pub mod ir;
pub mod mangling;
pub mod ptx;
pub mod span;
pub mod text;

pub use error::{StatementError, SyntaxError, SyntaxErrorKind};
pub use span::Span;
