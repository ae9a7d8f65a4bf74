//! What most rules need. The types of statements are those of LLVM IR.

pub(super) use ptxfix_ir::dialects::Form;
pub(super) use ptxfix_syntax::ir::{
    Instruction, Opcode, Operand, Owner, Scalar, Signature, Statement, StatementKind, Type, ValueKind,
};
pub(super) use ptxfix_syntax::text::{counted, listed, lists, lossy, quoted};
pub(super) use ptxfix_syntax::{Span, SyntaxErrorKind};
pub(super) use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use crate::analysis::asm::Asm;
pub(super) use crate::analysis::{SymbolId, ir, ptx};
pub(super) use crate::fix::builder::{Builder, Code, Dialect, Place};
pub(super) use crate::fix::calls::Route;
pub(super) use crate::fix::names::Request;
pub(super) use crate::fix::{Context, Finding, Findings, Fix, Piece, RuleId};
pub(super) use crate::report::Severity;
pub(super) use crate::rules::{Check, IrPass, Phase, PtxPass, Rewrite, Rule, messages};
pub(super) use crate::toolchain::{Feature, Toolchain};
